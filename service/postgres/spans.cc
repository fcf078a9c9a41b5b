#include "service/postgres/spans.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

namespace tablegc::postgres {
namespace {

// A table with a key, a sequence and a TOAST table uses about a dozen OIDs.
constexpr Oid kLargestGap = 20;

}  // namespace

std::vector<Span> SpansOf(Oids oids) {
  std::vector<Oid> sorted(oids.size());
  std::ranges::transform(oids, sorted.begin(), Bare);
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  std::vector<Span> spans;
  for (Oid oid : sorted) {
    if (spans.empty() || oid - spans.back().high > kLargestGap) spans.push_back({oid, oid});
    spans.back().high = oid;
  }
  return spans;
}

Columns SpanColumns(Oids oids) {
  Columns columns(2);
  for (const auto& [low, high] : SpansOf(oids)) columns.AddRow(low, high);
  return columns;
}

absl::Status QuerySpans(Session& session, const std::string& sql, Oids oids, RowReader read,
                        const Params& more) {
  const absl::flat_hash_set<Oid> asked(oids.begin(), oids.end());
  return session.Query(sql, {SpanColumns(oids), more}, [&](Row& row) {
    if (asked.contains(Row(row).Id())) read(row);
  });
}

}  // namespace tablegc::postgres
