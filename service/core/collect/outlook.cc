#include "service/core/collect/outlook.h"

#include <limits>
#include <tuple>

#include "absl/hash/hash.h"
#include "common/chunks.h"

namespace tablegc {
namespace {

record::Prospect ProspectOf(const Entry& entry) {
  const Verdict& verdict = entry.verdict;
  return {&entry.table,
          Name(verdict.state),
          verdict.reason,
          verdict.rule || Acts(verdict.action) ? std::optional(verdict.action) : std::nullopt,
          verdict.rule ? std::string_view(verdict.rule->name) : "",
          verdict.due_at};
}

size_t DigestOf(const Survey& survey) {
  size_t digest = absl::ToUnixSeconds(survey.control.now) / 3600;
  for (const Entry& entry : survey.entries) {
    const auto [table, state, reason, action, rule, due_at] = ProspectOf(entry);
    const auto parts =
        std::tuple(digest, entry.oid(), std::string_view(table->name.schema),
                   std::string_view(table->name.table), state, reason, entry.verdict.action, rule,
                   due_at, table->stored_marks != nullptr);
    digest = absl::Hash<std::remove_const_t<decltype(parts)>>()(parts);
  }
  return digest;
}

}  // namespace

absl::Status PublishOutlook(ManagedDatabase& database, const Survey& survey) {
  if (survey.policy->is_sweep || !database.ReplaceOutlook(DigestOf(survey)))
    return absl::OkStatus();
  absl::Status status =
      database.Transact(TransactionMode::kWrite, [&](Transaction& transaction) -> absl::Status {
        Oid after = 0;
        for (std::span<const Entry> chunk : Chunks<Entry>(survey.entries)) {
          std::vector<record::Prospect> prospects;
          for (const Entry& entry : chunk) {
            if (entry.is_tracked() && entry.table.kind != Kind::kOther)
              prospects.push_back(ProspectOf(entry));
          }
          RETURN_IF_ERROR(
              transaction.store().Write(record::SaveOutlook{after, chunk.back().oid(), prospects}));
          after = chunk.back().oid();
        }
        return transaction.store().Write(
            record::SaveOutlook{after, std::numeric_limits<int64_t>::max()});
      });
  if (!status.ok()) database.ReplaceOutlook(0);
  return status;
}

}  // namespace tablegc
