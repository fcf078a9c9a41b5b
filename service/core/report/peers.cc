#include "service/core/report/peers.h"

#include "service/core/report/names.h"

namespace tablegc {
namespace {

// Unrelated tables with fewer columns than this often have the same columns.
constexpr int64_t kTellingColumns = 3;
constexpr size_t kMostOriginals = 100;

std::string OutlineOfBoth(const TableName& name) {
  return Outline(name.schema).Glob() + "." + Outline(name.table).Glob();
}

const Table* LookUp(const auto& tables, const auto& key) {
  const auto found = tables.find(key);
  return found == tables.end() ? nullptr : found->second;
}

}  // namespace

void Peers::Add(const Table& table, const Activity& activity) {
  const std::string& name = table.name.table;
  by_name_[{table.schema, name}] = &table;
  if (!activity.is_read) return;
  in_use_.insert(table.id.oid);
  busy_owners_.emplace(table.owner);
  by_name_alone_.try_emplace(name, &table);
  by_outline_.try_emplace(OutlineOfBoth(table.name), &table);
  if (auto& same = by_columns_[inventory_.ProfileOf(table.id.oid).columns];
      same.size() < kMostOriginals)
    same.push_back(&table);
  const auto [stem, number] = SplitVersion(name);
  const Table*& newest = newest_versions_[{table.schema, stem}];
  if (newest == nullptr || SplitVersion(newest->name.table).number < number) newest = &table;
}

const Table* Peers::FindNamesake(const Table& table) const {
  for (const std::string& name : NamesOfOriginal(table.name.table)) {
    if (const Table* beside = LookUp(by_name_, std::pair(table.schema, name))) return beside;
    if (const Table* elsewhere = LookUp(by_name_alone_, name)) return elsewhere;
  }
  return nullptr;
}

const Table* Peers::FindOriginal(const Table& table) const {
  const Profile& profile = inventory_.ProfileOf(table.id.oid);
  const auto same = by_columns_.find(profile.columns);
  if (profile.has_key || profile.column_count == 0 || same == by_columns_.end()) return nullptr;
  for (const Table* original : same->second) {
    if (table.name.table.find(original->name.table) != std::string::npos) return original;
  }
  return profile.column_count >= kTellingColumns ? same->second.front() : nullptr;
}

const Table* Peers::FindNewerVersion(const Table& table) const {
  if (newest_versions_.empty()) return nullptr;
  const auto [stem, number] = SplitVersion(table.name.table);
  const Table* newest = LookUp(newest_versions_, std::pair(table.schema, stem));
  return newest && SplitVersion(newest->name.table).number > number ? newest : nullptr;
}

const Table* Peers::FindSibling(const Table& table) const {
  return by_outline_.empty() ? nullptr : LookUp(by_outline_, OutlineOfBoth(table.name));
}

}  // namespace tablegc
