#include "service/postgres/expectations.h"

#include <algorithm>

#include "service/postgres/literals.h"
#include "service/postgres/objects.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// A transaction otherwise keeps seeing the sessions and the counters that it saw first.
constexpr char kLookAgain[] = "SELECT pg_stat_clear_snapshot()";

struct ExpectationChecker {
  absl::Status operator()(const expect::Gone& gone) const {
    RETURN_IF_ERROR(session.Expect(
        "NOT EXISTS (SELECT FROM pg_class WHERE oid = ANY (ARRAY(SELECT unnest($1::oid[]))))"
        " AND NOT EXISTS (SELECT FROM pg_namespace WHERE oid = ANY ($2::oid[]))",
        {Relations(gone.objects), BareSchemas(gone.objects)}, otherwise));
    const std::vector<Oid> others = OtherObjects(gone.objects);
    if (others.empty()) return absl::OkStatus();
    return session.Expect(fmt::format("NOT EXISTS ({})", WithObjects(sql::kObjects)),
                          {ByCatalog(others)}, otherwise);
  }

  absl::Status operator()(const expect::Named& named) const {
    if (named.names.empty()) return absl::OkStatus();
    return session.Expect(
        fmt::format("ARRAY(SELECT coalesce(id, 0) FROM ({}) f(id)) = $3::bigint[]",
                    sql::kFindTables),
        {NameColumns(named.names), named.objects}, otherwise);
  }

  absl::Status operator()(const expect::NoDump& /*no_dump*/) const {
    RETURN_IF_ERROR(session.Execute(kLookAgain));
    return session.Expect(fmt::format("({}) IS NULL", sql::kDumpPid), {}, otherwise);
  }

  absl::Status operator()(const expect::Intact& intact) const {
    RETURN_IF_ERROR(session.Execute(kLookAgain));
    return session.Expect(intact.seal.condition, {}, otherwise);
  }

  absl::Status operator()(const expect::SameAnswers& /*same*/) const {
    return registry.ExpectSameAnswers(otherwise);
  }

  Session& session;
  PostgresRegistry& registry;
  const std::string& otherwise;
};

}  // namespace

absl::Status CheckExpectation(Session& session, PostgresRegistry& registry,
                              const Expectation& condition, const std::string& otherwise) {
  return std::visit(ExpectationChecker{session, registry, otherwise}, condition);
}

absl::StatusOr<Seals> ReadSeals(Session& session, const SealScope& scope) {
  const std::string tables =
      WithLiterals(sql::kSealTables,
                   {Relations(scope.defined), Relations(scope.removed), Relations(scope.watched)});
  const std::string marks = WithLiterals(
      sql::kSealMarks, {Relations(scope.marked), BareSchemas(scope.marked), scope.all_holds});
  return session.One(fmt::format("{}; SELECT ({}), ({})", kLookAgain, tables, marks), {},
                     [&](Row& row) {
                       const auto seal = [&row](const std::string& query) {
                         return Seal{fmt::format("({}) = {}", query, Literal(row.Text()))};
                       };
                       return Seals{seal(tables), seal(marks)};
                     });
}

}  // namespace tablegc::postgres
