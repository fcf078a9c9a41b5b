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
#include "service/core/database/notices.h"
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

// A parent or a schema that is selected, but whose unit leaves out some of its
// descendants or contents.
struct PartedTree {
  std::vector<Oid> witnesses;  // The descendants that caused the split.
  bool due = false;            // The parent is due by its own facts.
};

// Some tables at one moment, with their verdicts. A survey also includes the ancestors and the
// schema of each table, even if they are not managed.
struct Survey {
  std::shared_ptr<const Policy> policy;
  std::shared_ptr<const Configurations> configurations;  // Null if none is stored.
  ControlState control;
  std::vector<Schema> schemas;  // Every schema of the database. SurveySchemas() sets this.
  std::vector<Entry> entries;   // In order of OID.

  absl::btree_map<Oid, UnitRecord> units;   // By root.
  absl::btree_map<Oid, PartedTree> parted;  // By parent.
  // For each family under `keep_last`, the tables whose existence makes the others due.
  std::map<std::string, std::vector<Oid>> newest;

  // The result of consulting a rule's registry or rehearsing its `on_collect`. `registries` has one
  // for each rule that has been consulted, by the rule's name.
  struct Consultation {
    std::string doubt;  // Why the rule takes nothing. Empty if all is well.
    // A few tables that `unless_in` names. They prove that the registry is not empty.
    std::vector<Oid> live;
  };
  std::map<std::string, Consultation> registries;
  // The standbys whose reads no configured connection can count. Set if a rule has `idle_for`.
  struct UnseenStandbys {
    // The standbys that are connected now, including those that nobody reads from.
    std::vector<std::string> streaming;
    std::string latest;  // The most recently seen of the standbys that someone may read from.
    // When `latest` was last seen. InfiniteFuture() if it is connected now.
    absl::Time until = absl::InfinitePast();
  };
  std::optional<UnseenStandbys> unseen_standbys;
  std::optional<Mentions> mentions;  // Read on first use, by ReadMentions().
  bool asked_for_vetoes = false;  // A registry has been asked about tables that it does not select.

  // The total size of the tables that each rule with `keep_size` selects.
  std::map<std::string, int64_t> budgeted_bytes;
  std::map<Oid, std::string> would_block;  // Obstacles of tables whose rule only reports.

  absl::btree_multimap<Oid, Notice> notices;  // Read only if the policy has `notify`.
  // The tables that would be due if their owners had been told. AwaitNotices() sets this.
  std::vector<Oid> unannounced;
  // A role that can drop nothing is reviewing the rules, so its own privileges block no table.
  bool is_review = false;

  Policies policies() const {
    return configurations ? Policies(*policy, configurations->others) : Policies(*policy);
  }
  bool asked_registries() const { return asked_for_vetoes || !registries.empty(); }
  // Returns null if the survey has no such entry.
  const Entry* Find(Oid oid) const;
  Entry* Find(Oid oid);

  // The result points into this survey, and is valid until the survey is judged again.
  Unit UnitOf(const Entry& entry) const;
};

}  // namespace tablegc
