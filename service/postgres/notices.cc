#include "service/postgres/notices.h"

#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

Columns ColumnsOf(std::span<const Topic> topics) {
  Columns columns(3);
  for (const Topic& topic : topics) columns.AddRow(topic.table, topic.news, topic.details);
  return columns;
}

}  // namespace

absl::StatusOr<std::vector<Notice>> PostgresNoticeRecords::Read(Oids tables) {
  if (version_ == 0) return std::vector<Notice>();
  return session_.All(
      "SELECT id, news, details, rule, date_part('epoch', promised), date_part('epoch', told_at),"
      " date_part('epoch', tried_at), failure"
      " FROM tablegc.notices WHERE id = ANY (ARRAY(SELECT unnest($1::bigint[])))",
      {tables}, [](Row& row) {
        return Notice{{row.Id(), row.Enum<News>().value_or(News::kFlagged), row.Text(), row.Text(),
                       row.Duration()},
                      row.OptionalTime().value_or(absl::InfiniteFuture()),
                      row.Time(),
                      row.Text()};
      });
}

absl::StatusOr<std::vector<Oid>> PostgresNoticeRecords::Reserve(std::span<const Topic> topics,
                                                                absl::Time known_until,
                                                                absl::Duration lasting) {
  Columns terms(2);
  for (const Topic& topic : topics) terms.AddRow(topic.rule, topic.promised);
  return session_.All(sql::kReserveNotices, {ColumnsOf(topics), terms, known_until, lasting},
                      &Row::Id);
}

absl::Status PostgresNoticeRecords::Settle(std::span<const Topic> topics,
                                           const std::string& failure) {
  return session_.Execute(sql::kSettleNotices, {ColumnsOf(topics), failure});
}

absl::Status PostgresNoticeRecords::Withdraw(std::span<const Topic> topics) {
  return session_.Execute(
      "DELETE FROM tablegc.notices WHERE (id, news, details)"
      " IN (SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[]))",
      {ColumnsOf(topics)});
}

}  // namespace tablegc::postgres
