#include "service/postgres/signposts.h"

#include <set>

#include "service/postgres/objects.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

constexpr char kNamed[] =
    " WHERE (moved_to, table_name) IN (SELECT * FROM unnest($1::name[], $2::name[]))";

}  // namespace

absl::Status PostgresSignposts::Order(std::span<const std::pair<TableName, std::string>> tables) {
  Columns rows(3);
  for (const auto& [moved, origin] : tables) rows.AddRow(moved.schema, moved.table, origin);
  return session_.Execute(
      "INSERT INTO tablegc.signposts (moved_to, table_name, schema_name, counter)"
      " SELECT *, 'signpost_' || md5(concat(moved_to, '.', name))"
      " FROM unnest($1::name[], $2::name[], $3::name[]) t(moved_to, name, origin)",
      {rows});
}

absl::StatusOr<std::vector<std::pair<TableName, Signpost>>> PostgresSignposts::Read(
    std::span<const TableName> tables) {
  using Found = std::pair<TableName, Signpost>;
  if (version_ == 0) return std::vector<Found>();
  const auto read = [](Row& row) {
    return Found{row.Name(),
                 {row.OptionalTime().value_or(absl::InfiniteFuture()), row.Bool(), row.Text()}};
  };
  ASSIGN_OR_RETURN(std::vector<Found> found,
                   session_.All(sql::kReadSignposts, {NameColumns(tables)}, read));
  if (found.empty()) return found;
  // We can ignore a standby that does not answer. The tables' own use is unknown then too, which
  // keeps them in quarantine.
  std::set<TableName> asked_on_standby;
  standbys_.Ask(sql::kReadSignposts, {NameColumns(tables)}, [&](Row& row) {
    if (const auto [name, signpost] = read(row); signpost.asked) asked_on_standby.insert(name);
  });
  for (auto& [name, signpost] : found) signpost.asked |= asked_on_standby.contains(name);
  return found;
}

absl::StatusOr<std::vector<SignpostChore>> PostgresSignposts::FindChores() {
  if (version_ == 0) return std::vector<SignpostChore>();
  return session_.All(sql::kSignpostChores, {}, [](Row& row) {
    return SignpostChore{row.Name(), row.Text(), row.Bool(), row.Text()};
  });
}

absl::Status PostgresSignposts::PutUp(std::span<const TableName> tables) {
  const Columns names = NameColumns(tables);
  RETURN_IF_ERROR(session_.Execute(sql::kForgetBlockedSignposts, {names}));
  RETURN_IF_ERROR(session_.ExecuteEach(sql::kPutUpSignposts, {names}));
  return session_.Execute(
      fmt::format("UPDATE tablegc.signposts SET placed_at = clock_timestamp(), failure = NULL{}"
                  " AND placed_at IS NULL",
                  kNamed),
      {names});
}

absl::Status PostgresSignposts::TakeDown(std::span<const TableName> tables) {
  RETURN_IF_ERROR(session_.ExecuteEach(sql::kTakeDownSignposts, {NameColumns(tables)}));
  return session_.Execute(fmt::format("DELETE FROM tablegc.signposts{}", kNamed),
                          {NameColumns(tables)});
}

absl::Status PostgresSignposts::NoteFailure(const TableName& table, const std::string& failure) {
  return session_.Execute(fmt::format("UPDATE tablegc.signposts SET failure = $3{}", kNamed),
                          {NameColumns({&table, 1}), failure});
}

absl::Status PostgresSignposts::FreeNames(std::span<const TableName> names) {
  if (names.empty()) return absl::OkStatus();
  return session_.ExecuteEach(sql::kFreeSignpostNames, {NameColumns(names)});
}

}  // namespace tablegc::postgres
