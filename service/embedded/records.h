#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "service/core/database/store.h"
#include "service/embedded/relations.h"

namespace tablegc::embedded {

// What the `tablegc` schema holds on a real server.
struct Records {
  struct Request {
    absl::Time at;
    std::vector<Oid> tables;
  };

  struct SavedRun {
    Run run;
    absl::Time saved_at;
  };

  // Identifies the ledger's rows about one tree: the root, the run, the run that a restore undid,
  // and the event.
  using TreeKey = std::tuple<Oid, RunId, RunId, Event>;
  struct TreeRows {
    int64_t newest_id = 0;
    int64_t bytes = 0;
    int64_t members = 0;
    bool has_root = false;
    Kind kind = Kind::kTable;  // Of the root.
  };

  // Stores the table's mark of this kind, or removes it if the table has none.
  void SaveMark(MarkKind kind, const MarkedTable& table);
  // Does for one table what record::TightenQuarantines describes.
  void Tighten(Oid table, const Quarantine& stricter);
  // Returns the tables that `owner` has leased, without released leases and dropped tables.
  std::vector<Oid> LeasedBy(const std::string& owner, const Relations& relations) const;
  std::vector<Oid> FindMarked(const MarkQuery& query, const Relations& relations) const;
  // Returns the time to which the owner's last heartbeat has extended all of the owner's leases.
  absl::Time HeartbeatOf(const std::string& owner) const;

  void Append(LedgerEntry entry);
  std::vector<LedgerEntry> History(const HistoryQuery& query, absl::Time now) const;
  void Interrupt(Run& run) const;
  void Tidy(const Relations& relations, absl::Time now, absl::Duration retention);

  ControlState control;  // Without the times that the server itself knows.
  std::map<std::string, StoredConfiguration> configurations;
  std::optional<StoredModel> model;

  absl::btree_map<Oid, MarkedTable> marks;
  // Only the leases that have not been released.
  absl::btree_set<std::pair<std::string, Oid>> leases_by_owner;
  absl::btree_map<std::string, absl::Time> heartbeats;
  absl::btree_map<Oid, StoredSighting> sightings;
  std::map<std::string, absl::Time> surveys;
  absl::btree_map<std::string, Request> requests;

  absl::btree_map<RunId, SavedRun> runs;
  std::deque<LedgerEntry> ledger;  // Oldest first.
  absl::btree_set<std::tuple<RunId, Event, Oid>> ledger_by_run;
  absl::btree_map<TreeKey, TreeRows> ledger_by_tree;
  int64_t last_ledger_id = 0;
};

}  // namespace tablegc::embedded
