// Compares a table with the tables that are in use.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "service/core/report/activity.h"
#include "service/core/report/inventory.h"

namespace tablegc {

class Peers {
 public:
  explicit Peers(const Inventory& inventory) : inventory_(inventory) {}

  // Call this for every table that is not a partition, before any other method. For a parent,
  // `activity` covers its whole tree.
  void Add(const Table& table, const Activity& activity);

  bool IsInUse(const Table& table) const { return in_use_.contains(table.id.oid); }
  bool OwnsTableInUse(const Table& table) const {
    return busy_owners_.contains(std::string(table.owner));
  }

  // Each of the other methods returns null if it finds no table.

  // The table whose name is this table's name without a word such as `bak` or `tmp`.
  const Table* FindNamesake(const Table& table) const;
  // A table in use that has the same columns, if this table has no key of its own.
  const Table* FindOriginal(const Table& table) const;
  // A table in use that has the same name with a higher version.
  const Table* FindNewerVersion(const Table& table) const;
  // A table in use whose name and schema differ only in their numbers, as shards and tenants do.
  const Table* FindSibling(const Table& table) const;

 private:
  const Inventory& inventory_;
  absl::flat_hash_set<Oid> in_use_;
  absl::flat_hash_set<std::string> busy_owners_;
  absl::flat_hash_map<std::pair<Oid, std::string>, const Table*> by_name_;  // With the schema.
  // The other maps have only tables that are in use.
  absl::flat_hash_map<std::string, const Table*> by_name_alone_;
  absl::flat_hash_map<int64_t, std::vector<const Table*>> by_columns_;
  absl::flat_hash_map<std::pair<Oid, std::string>, const Table*> newest_versions_;  // By stem.
  absl::flat_hash_map<std::string, const Table*> by_outline_;
};

}  // namespace tablegc
