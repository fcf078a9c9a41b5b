#include "service/core/report/old_partitions.h"

#include <algorithm>
#include <limits>
#include <map>

#include "service/core/judge/evidence.h"
#include "service/core/report/names.h"

namespace tablegc {
namespace {

constexpr absl::Duration kOldPartition = absl::Hours(30 * 24);

// The bound of a partition, or the first upper limit that a child's CHECK constraints set.
const KeyRange* RangeOf(const Table& table) {
  if (table.range) return &*table.range;
  return table.uncommon && !table.uncommon->checks.empty() ? &table.uncommon->checks.front().range
                                                           : nullptr;
}

Suspect AsPartition(const Table& table, const std::optional<DateFormat>& format) {
  Suspect suspect = {.members = {table.id.oid}, .look = Look::kPartitions, .date_format = format};
  if (!table.range && RangeOf(table)) suspect.bound_column = table.uncommon->checks.front().column;
  return suspect;
}

// Returns the format that reads the bounds of the siblings as dates of this century, if those
// bounds are numbers.
std::optional<DateFormat> FindBoundFormat(std::span<const Table* const> siblings, absl::Time now) {
  std::vector<std::string> bounds;
  for (const Table* table : siblings) {
    if (AgeOf(AsPartition(*table, std::nullopt), *table).evidence == Evidence::kPartitionBound)
      return std::nullopt;
    const KeyRange* range = RangeOf(*table);
    if (range && range->rank && *range->rank < 9e18)
      bounds.push_back(fmt::format("{:.0f}", *range->rank));
  }
  return CommonDateFormat(std::vector<std::string_view>(bounds.begin(), bounds.end()), now);
}

}  // namespace

std::vector<Suspect> FindOldPartitions(const Inventory& inventory, const Activities& activities,
                                       Oids tree) {
  std::map<Oid, std::vector<const Table*>> by_parent;
  for (Oid oid : tree.subspan(1))
    by_parent[inventory.TableOf(oid).parent()].push_back(&inventory.TableOf(oid));
  const Table& root = inventory.TableOf(tree.front());
  std::vector<Suspect> suspects;
  for (const auto& [parent, siblings] : by_parent) {
    const std::optional<DateFormat> format = FindBoundFormat(siblings, inventory.now());
    for (const Table* table : siblings) {
      Suspect suspect = AsPartition(*table, format);
      suspect.activity = activities.Of(table->id.oid);
      const Age age = AgeOf(suspect, *table);
      if (age.evidence == Evidence::kPartitionBound) {
        if (age.since > inventory.now() - kOldPartition) continue;
        suspect.sign = Sign::kSome;
        suspect.evidence = "its range ended over 30 days ago";
        suspect.regex = Outline(table->name.table).Regex();
      } else {
        // Whatever the bound means, a partition is old if it has rows that nobody reads or adds to.
        const Activity& activity = suspect.activity;
        if (!activities.any_read || !activity.counted || activity.is_read || activity.is_written ||
            table->link == Link::kCatchAll || !inventory.ProfileOf(table->id.oid).has_rows)
          continue;
        suspect.date_format.reset();
      }
      suspect.schema_glob = table->name.schema;
      suspect.glob = root.name.table;
      suspect.caution =
          fmt::format("a query on {} would lack its rows, and get no error", Display(root.name));
      suspects.push_back(std::move(suspect));
    }
  }
  return suspects;
}

}  // namespace tablegc
