#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "service/core/database/catalog.h"
#include "service/core/database/control_state.h"
#include "service/core/database/mentions.h"
#include "service/core/judge/protections.h"
#include "service/core/judge/verdict.h"
#include "service/core/policy/policy.h"
#include "service/core/policy/stored.h"
#include "service/core/units/unit.h"

namespace tablegc {

using Entries = std::vector<Entry*>;

// What a survey stores for each unit that is more than a single table. Survey::UnitOf() reads it.
struct UnitRecord {
  std::vector<Oid> members;
  int64_t lost = 0;
  std::vector<Obstruction> obstructions;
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

  absl::btree_map<Oid, UnitRecord> units;   // By root.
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

  // The result points into this survey, and is valid until the survey is judged again.
  Unit UnitOf(const Entry& entry) const;
};

}  // namespace tablegc
