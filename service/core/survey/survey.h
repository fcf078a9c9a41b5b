#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "service/core/database/database.h"
#include "service/core/database/mentions.h"
#include "service/core/policy/policy.h"
#include "service/core/policy/stored.h"
#include "service/core/survey/protections.h"
#include "service/core/survey/verdict.h"

namespace tablegc {

// What gets one verdict, and goes or returns as one thing: a tree, a table with the views that it
// takes along, or a schema. docs/trees.md and docs/schemas.md have the rules.
struct Unit {
  std::vector<Oid> tables;  // Each after its parents, so the root is the first.
  int64_t lost = 0;  // Tables that have been dropped already, if the survey has all the rest.
  std::vector<std::string> links;  // For a blocked schema: all that keeps it, as sentences.
};

// A parent or a schema that is selected, but does not take all of its descendants as members.
struct PartedTree {
  std::vector<Oid> witnesses;  // The descendants that show why.
  bool due = false;            // By its own facts.
};

// Some tables at one moment, with their verdicts. It includes the ancestors and the schema of each,
// managed or not.
struct Survey {
  std::shared_ptr<const Policy> policy;
  std::shared_ptr<const Configurations> configurations;  // Null if none is stored.
  ControlState control;
  std::vector<Schema> schemas;  // All that there are, after SurveySchemas().
  std::vector<Entry> entries;   // In order of OID.

  absl::btree_map<Oid, Unit> units;         // By root.
  absl::btree_map<Oid, PartedTree> parted;  // By parent.
  // For each family under `keep_last`, the tables whose existence makes the others due.
  std::map<std::string, std::vector<Oid>> newest;

  // For each rule with a registry or `on_collect` that has been consulted, by its name.
  struct Consultation {
    std::string doubt;      // Why the rule takes nothing. Empty if all is well.
    std::vector<Oid> live;  // A few that `unless_in` names, which show that it is not empty.
  };
  std::map<std::string, Consultation> registries;
  // The standbys whose reads no configured connection can count. Set if a rule has `idle_for`.
  struct UnseenStandbys {
    std::vector<std::string>
        streaming;       // Those that are connected now, also if nobody reads there.
    std::string latest;  // Of those where someone may read, the one that was seen last,
    absl::Time until = absl::InfinitePast();  // and when. InfiniteFuture() if it is connected now.
  };
  std::optional<UnseenStandbys> unseen_standbys;
  std::optional<Mentions> mentions;  // They are read when they are first needed.
  bool asked_for_vetoes = false;  // A registry has been asked about tables that it does not select.

  std::map<std::string, int64_t> budgeted_bytes;  // What each rule with `keep_size` selects.
  std::map<Oid, std::string> would_block;         // Obstacles of tables whose rule only reports.

  Policies policies() const {
    return configurations ? Policies(*policy, configurations->others) : Policies(*policy);
  }
  bool asked_registries() const { return asked_for_vetoes || !registries.empty(); }
  // Null if it is not among them.
  const Entry* Find(Oid oid) const;
  Entry* Find(Oid oid);

  // The tables of the entry's unit, or just its own.
  Oids TablesWith(const Entry& entry) const;
  // Null unless the entry is a unit's root.
  const Unit* UnitUnder(const Entry& entry) const;
};

// Reads the time and the stored configurations into the survey, and judges nothing.
absl::Status ReadControl(Store& store, Survey& survey);

// Reads and judges the given tables. It reads the evidence that the policy needs, and `extra`.
absl::StatusOr<Survey> SurveyTables(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                    Oids tables, Wanted extra = {});

// Adds tables to a survey, and judges all anew.
absl::Status SurveyMore(Transaction& transaction, Survey& survey, Oids tables, Wanted extra = {});

// Like SurveyTables(), with the tables' descendants, the contents of those schemas that may be
// units, and the whole of any unit in quarantine.
absl::StatusOr<Survey> SurveyUnits(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                   Oids tables, Wanted extra = {});

// The same for every table in the schemas whose name `wanted` accepts.
absl::StatusOr<Survey> SurveySchemas(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                     absl::FunctionRef<bool(std::string_view)> wanted,
                                     Wanted extra = {});

// The same for the managed schemas and the quarantine.
absl::StatusOr<Survey> SurveyManaged(Transaction& transaction,
                                     const std::shared_ptr<const Policy>& policy,
                                     Wanted extra = {});

// Adds the tables that need the surveyed ones, since their verdicts matter too. No verdict
// changes, and none of the added tables is due.
absl::Status SurveyDependents(Transaction& transaction, Survey& survey, std::span<const Tie> ties);

// Reads the marks and the time again, and judges anew on the catalog facts that it already has.
absl::Status Rejudge(Store& store, Survey& survey);

// Stores the sightings that are new or have changed.
absl::Status RecordSightings(Store& store, const Survey& survey);

}  // namespace tablegc
