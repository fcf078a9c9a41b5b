#include "service/postgres/registry.h"

#include <algorithm>
#include <set>

#include "common/status.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// A longer name is cut between two characters, of up to four bytes.
constexpr size_t kMayBeCutFrom = kMaxIdentifierBytes - 3;
// Up to here, a list is compared with each row. The planner pushes that into any query, but before
// version 14 it searches the list from its start each time.
constexpr size_t kShortList = 5000;

const std::string& OwnName(const TableName& name) {
  return name.table.empty() ? name.schema : name.table;
}

struct Shape {
  bool with_schema = false;
  bool of_type_name = false;  // A cast to text would keep its index from answering.
  bool hashes_lists = false;
};

// As a subquery it is one statement that writes nothing. The line break ends any comment.
absl::StatusOr<Shape> ReadShape(Session& session, const std::string& query) {
  const auto without_rows = [&](std::string_view columns, std::string_view aliases) {
    return fmt::format(
        "SELECT {} FROM (SELECT $1::pg_catalog.int4) one LEFT JOIN (\n{}\n) r{} ON false", columns,
        query, aliases);
  };
  ASSIGN_OR_RETURN(const size_t width,
                   session.One(without_rows("r.*", ""), {0}, &Row::fields_left));
  if (width != 1 && width != 2) {
    return Invalid("it gives {} columns. It must give names in one, or schemas and names in two",
                   width);
  }
  return session.One(
      without_rows("pg_catalog.pg_typeof(name), pg_catalog.current_setting('server_version_num')",
                   width == 1 ? "(name)" : "(schema, name)"),
      {0}, [&](Row& row) { return Shape{width == 2, row.Text() == "name", row.Int() >= 140000}; });
}

// Of one column, the schemas in the result are empty.
absl::Status ReadNamed(Session& session, const Question& question, const Shape& shape,
                       std::set<TableName>& named) {
  const auto read = [&](const std::vector<std::string>& names, std::string_view value,
                        std::string_view type) {
    const bool listed = shape.hashes_lists && names.size() <= kShortList;
    const std::string list =
        fmt::format(fmt::runtime(listed ? "$1::pg_catalog.{}[]"
                                        : "SELECT pg_catalog.unnest($1::pg_catalog.{}[])"),
                    type);
    return session.Query(
        fmt::format(
            "SELECT {0}, {1} FROM (\n{2}\n) r({3}name) WHERE {1} OPERATOR(pg_catalog.=) ANY ({4})",
            shape.with_schema ? "schema::pg_catalog.text" : "''", value, question.query,
            shape.with_schema ? "schema, " : "", list),
        {names}, [&](Row& row) { named.insert(row.Name()); });
  };
  std::vector<std::string> all;
  std::vector<std::string> long_ones;
  for (const TableName& name : question.names) {
    all.push_back(OwnName(name));
    if (question.also_cut_short && all.back().size() >= kMayBeCutFrom)
      long_ones.push_back(all.back());
  }
  if (shape.of_type_name) return read(all, "name", "name");
  RETURN_IF_ERROR(read(all, "name::pg_catalog.text", "text"));
  return long_ones.empty() ? absl::OkStatus()
                           : read(long_ones, "name::pg_catalog.text::pg_catalog.name", "name");
}

absl::Status SetParameters(Session& session, const std::string& statement,
                           std::span<const TableName> names) {
  std::vector<std::string> own;
  std::vector<std::string> schemas;
  for (const TableName& name : names) {
    own.push_back(OwnName(name));
    schemas.push_back(name.schema);
  }
  return session.Execute(
      "SELECT pg_catalog.set_config('tablegc.statement', $1, true), "
      "pg_catalog.set_config('tablegc.names', $2, true),"
      " pg_catalog.set_config('tablegc.schemas', $3, true)",
      {statement, own, schemas});
}

}  // namespace

absl::StatusOr<Answer> PostgresRegistry::Ask(const Question& question) {
  Shape shape;
  std::set<TableName> named;
  absl::Status failure;
  RETURN_IF_ERROR(session_.Aside(question.time_limit, failure, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(shape, ReadShape(session_, question.query));
    if (shape.with_schema && !question.names.empty() && question.names.front().table.empty()) {
      return Invalid("for whole schemas it must give one column, with their names");
    }
    return ReadNamed(session_, question, shape, named);
  }));
  if (!failure.ok()) return Answer{.doubt = Message(failure)};
  Answer answer;
  for (const TableName& name : question.names)
    answer.named.push_back(named.contains({shape.with_schema ? name.schema : "", OwnName(name)}));
  return answer;
}

absl::StatusOr<std::optional<std::string>> PostgresRegistry::Rehearse(
    const std::string& statement) {
  static constexpr LazyRE2 kExplainable = {
      R"((?is)\s*(with|select|insert|update|delete|merge)\b[^;]*)"};
  if (!RE2::FullMatch(statement, *kExplainable)) return std::nullopt;
  absl::Status failure;
  RETURN_IF_ERROR(session_.Aside(session_.bounds().statement, failure, [&]() -> absl::Status {
    RETURN_IF_ERROR(SetParameters(session_, "EXPLAIN " + statement, {}));
    return session_.Execute(sql::kOnCollect);
  }));
  return failure.ok() ? std::nullopt : std::optional(Message(failure));
}

absl::Status PostgresRegistry::Notify(const std::string& statement,
                                      std::span<const TableName> names) {
  RETURN_IF_ERROR(SetParameters(session_, statement, names));
  // Deferred triggers would otherwise run in the commit, which nothing bounds.
  return session_.ExecuteAll({sql::kRolesOwnSettings, sql::kOnCollect,
                              "SET CONSTRAINTS ALL IMMEDIATE", sql::kOwnSettings});
}

}  // namespace tablegc::postgres
