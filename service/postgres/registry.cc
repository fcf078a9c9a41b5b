#include "service/postgres/registry.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/status.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "service/core/policy/spellings.h"
#include "service/postgres/literals.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// A list of up to this many names is passed as an array that each row is compared with. The planner
// can push that comparison down into any query. Before version 14 the server searches the array
// from its start for each row, so there the list is always passed as a subquery.
constexpr size_t kShortList = 5000;

// The key of a name is what follows its last dot, in lower case and without double quotes. The
// server picks out the rows that have the same key as a table, and we then work out which tables
// each of those rows could mean. docs/registries.md shows an index on this expression.
constexpr char kSpellingKey[] =
    "pg_catalog.reverse(pg_catalog.split_part(pg_catalog.reverse(pg_catalog.replace("
    "pg_catalog.lower(name::pg_catalog.text COLLATE pg_catalog.\"C\"), '\"', '')), '.', 1))"
    "::pg_catalog.name";

std::string SpellingKey(const std::string& name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name.substr(name.rfind('.') + 1)), {{"\"", ""}});
}

const std::string& OwnName(const TableName& name) {
  return name.table.empty() ? name.schema : name.table;
}

struct Shape {
  bool with_schema = false;
  // The column has the type `name`. A cast to text would prevent the use of its index.
  bool of_type_name = false;
  bool hashes_lists = false;
};

// The query is wrapped as a subquery, so it can only be one statement that writes nothing. The line
// break after the query ends any comment in it.
absl::StatusOr<Shape> ReadShape(Session& session, const std::string& query) {
  const auto without_rows = [&](std::string_view columns, std::string_view aliases) {
    return fmt::format(
        "SELECT {} FROM (SELECT $1::pg_catalog.int4) one LEFT JOIN (\n{}\n) r{} ON false", columns,
        query, aliases);
  };
  ASSIGN_OR_RETURN(const size_t width,
                   session.One(without_rows("r.*", ""), {0}, &Row::fields_left));
  if (width != 1 && width != 2) {
    return Invalid(
        "the query returns {} columns. It must return either one column with names, or two columns "
        "with schemas and names",
        width);
  }
  return session.One(
      without_rows("pg_catalog.pg_typeof(name), pg_catalog.current_setting('server_version_num')",
                   width == 1 ? "(name)" : "(schema, name)"),
      {0}, [&](Row& row) { return Shape{width == 2, row.Text() == "name", row.Int() >= 140000}; });
}

// Reads the rows of the query that may be about one of the question's names. If the query has one
// column, the schemas in the result are empty.
absl::Status ReadNamed(Session& session, const Question& question, const Shape& shape,
                       std::set<TableName>& named, PostgresRegistry::Asked& asked) {
  std::set<std::string> distinct;
  for (const TableName& name : question.names)
    distinct.insert(question.any_spelling ? SpellingKey(OwnName(name)) : OwnName(name));
  const bool as_name = question.any_spelling || shape.of_type_name;
  const char* value = question.any_spelling ? kSpellingKey
                      : as_name             ? "name"
                                            : "name::pg_catalog.text";
  const bool listed = shape.hashes_lists && distinct.size() <= kShortList;
  const std::string list =
      fmt::format(fmt::runtime(listed ? "$1::pg_catalog.{}[]"
                                      : "SELECT pg_catalog.unnest($1::pg_catalog.{}[])"),
                  as_name ? "name" : "text");
  asked.names.assign(distinct.begin(), distinct.end());
  asked.sql = fmt::format(
      "SELECT {}, name::pg_catalog.text FROM (\n{}\n) r({}name) WHERE {} "
      "OPERATOR(pg_catalog.=) ANY ({})",
      shape.with_schema ? "schema::pg_catalog.text" : "''", question.query,
      shape.with_schema ? "schema, " : "", value, list);
  return session.Query(asked.sql, {asked.names}, [&](Row& row) {
    const TableName given = row.Name();
    asked.rows.push_back(given.schema + "." + given.table);
    named.insert(given);
    if (question.any_spelling) AddMeanings(given, named);
  });
}

absl::Status SetParameters(Session& session, const std::string& statement,
                           std::span<const TableName> names, const std::string& if_it_fails) {
  std::vector<std::string> own;
  std::vector<std::string> schemas;
  for (const TableName& name : names) {
    own.push_back(OwnName(name));
    schemas.push_back(name.schema);
  }
  return session.Execute(
      "SELECT pg_catalog.set_config('tablegc.statement', $1, true), "
      "pg_catalog.set_config('tablegc.names', $2, true),"
      " pg_catalog.set_config('tablegc.schemas', $3, true),"
      " pg_catalog.set_config('tablegc.if_it_fails', $4, true)",
      {statement, own, schemas, if_it_fails});
}

absl::StatusOr<Answer> AskIn(Session& session, const Question& question,
                             std::vector<PostgresRegistry::Asked>& answered) {
  PostgresRegistry::Asked asked;
  Shape shape;
  std::set<TableName> named;
  bool empty = false;
  absl::Status failure;
  RETURN_IF_ERROR(
      session.RunReadOnlyAndRollBack(question.time_limit, failure, [&]() -> absl::Status {
        ASSIGN_OR_RETURN(shape, ReadShape(session, question.query));
        if (shape.with_schema && !question.names.empty() && question.names.front().table.empty()) {
          return Invalid(
              "for whole schemas, the query must return one column, with the names of the schemas");
        }
        RETURN_IF_ERROR(ReadNamed(session, question, shape, named, asked));
        if (!question.any_spelling || !named.empty()) return absl::OkStatus();
        ASSIGN_OR_RETURN(
            empty, session.One(
                       fmt::format("SELECT NOT EXISTS (SELECT $1::pg_catalog.int4 FROM (\n{}\n) r)",
                                   question.query),
                       {0}, &Row::Bool));
        return absl::OkStatus();
      }));
  if (!failure.ok()) return Answer{.doubt = Message(failure)};
  answered.push_back(std::move(asked));
  Answer answer = {.empty = empty};
  for (const TableName& name : question.names)
    answer.named.push_back(named.contains({name.schema, OwnName(name)}) ||
                           (!shape.with_schema && named.contains({"", OwnName(name)})));
  return answer;
}

}  // namespace

absl::StatusOr<Answer> PostgresRegistry::Ask(const Question& question) {
  if (question.database.empty()) return AskIn(session_, question, asked_);
  // Trouble with the other database puts only this question in doubt.
  const auto session =
      Session::Begin(others_.pool, others_.server.For(question.database), TransactionMode::kRead);
  std::vector<Asked> elsewhere;
  absl::StatusOr<Answer> answer =
      session.ok() ? AskIn(**session, question, elsewhere) : session.status();
  return answer.ok() ? answer : Answer{.doubt = Message(answer.status())};
}

absl::StatusOr<std::optional<std::string>> PostgresRegistry::Rehearse(
    const std::string& statement) {
  static constexpr LazyRE2 kExplainable = {
      R"((?is)\s*(with|select|insert|update|delete|merge)\b[^;]*)"};
  if (!RE2::FullMatch(statement, *kExplainable)) return std::nullopt;
  absl::Status failure;
  RETURN_IF_ERROR(
      session_.RunReadOnlyAndRollBack(session_.bounds().statement, failure, [&]() -> absl::Status {
        RETURN_IF_ERROR(SetParameters(session_, "EXPLAIN " + statement, {}, ""));
        return session_.Execute(sql::kOnCollect);
      }));
  return failure.ok() ? std::nullopt : std::optional(Message(failure));
}

absl::Status PostgresRegistry::Notify(const std::string& statement,
                                      std::span<const TableName> names,
                                      const std::string& if_it_fails) {
  RETURN_IF_ERROR(SetParameters(session_, statement, names, if_it_fails));
  return session_.ExecuteAll({sql::kRolesOwnSettings, sql::kOnCollect, sql::kOwnSettings});
}

absl::Status PostgresRegistry::ExpectSameAnswers(const std::string& otherwise) {
  for (const auto& [query, names, rows] : asked_) {
    RETURN_IF_ERROR(session_.Execute(DoBlock(
        WithLiterals(sql::kSameAnswer, {sql::kRolesOwnSettings, query, names, rows, otherwise}))));
  }
  return absl::OkStatus();
}

}  // namespace tablegc::postgres
