#include "service/postgres/cluster.h"

#include <atomic>

#include "service/postgres/archive/dumper.h"
#include "service/postgres/detacher.h"
#include "service/postgres/session.h"
#include "service/postgres/sql.h"
#include "service/postgres/standbys.h"
#include "service/postgres/transaction.h"

namespace tablegc::postgres {
namespace {

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(DirectAccess access, const std::vector<std::string>& standbys,
                   OtherDatabases others, HeadroomGauge& gauge)
      : access_(std::move(access)),
        standbys_(access_.pool, standbys),
        others_(others),
        dumper_(MakeDumper(access_)),
        gauge_(gauge) {}

  Dumper& dumper() override { return *dumper_; }

  absl::StatusOr<std::unique_ptr<Detacher>> OpenDetacher(DetachLimits limits) override {
    return MakeDetacher(access_, std::move(limits));
  }

  absl::StatusOr<std::unique_ptr<Transaction>> Begin(TransactionMode mode) override {
    ASSIGN_OR_RETURN(std::unique_ptr<Session> session,
                     Session::Begin(access_.pool, access_.pooled, mode));
    return MakeTransaction(std::move(session), standbys_, gauge_, mentions_, others_, version_);
  }

  // VACUUM cannot run in a transaction, so this function changes no settings: they would stay
  // behind on the connection.
  absl::Status VacuumCatalogs() override {
    ASSIGN_OR_RETURN(Pool::Loan loan, access_.pool.Borrow(access_.pooled, Pool::Use::kWrite));
    bool may = false;
    RETURN_IF_ERROR(
        loan.Query(sql::kMayVacuum, {}, [&](Row& row) { may = row.Bool(); }, absl::Minutes(1)));
    if (!may)
      return absl::PermissionDeniedError("only the database's owner may vacuum its catalogs");
    return loan.Query(sql::kVacuum, {}, [](Row&) {}, absl::Hours(1));
  }

 private:
  const DirectAccess access_;
  Standbys standbys_;
  const OtherDatabases others_;
  const std::unique_ptr<Dumper> dumper_;
  HeadroomGauge& gauge_;
  MentionReader mentions_;
  std::atomic<int64_t> version_ = 0;
};

Pool::Options ReserveForStandbys(Pool::Options pool, bool has_standbys) {
  pool.for_nested = has_standbys ? 1 : 0;
  return pool;
}

}  // namespace

Cluster::Cluster(Conninfo primary, std::vector<Conninfo> standbys, Pool::Options pool,
                 std::optional<Conninfo> direct)
    : primary_(std::move(primary)),
      direct_(std::move(direct).value_or(primary_)),
      standbys_(std::move(standbys)),
      password_file_(pool.password_file),
      pool_(ReserveForStandbys(std::move(pool), !standbys_.empty())),
      registry_pool_({.password_file = password_file_}) {}

absl::StatusOr<std::vector<ListedDatabase>> Cluster::List() {
  const auto ask =
      [this](const std::string& database) -> absl::StatusOr<std::vector<ListedDatabase>> {
    ASSIGN_OR_RETURN(const std::unique_ptr<Session> session,
                     Session::Begin(pool_, primary_.For(database), TransactionMode::kRead));
    return session->All(sql::kDatabases, {},
                        [](Row& row) { return ListedDatabase{row.Text(), row.Id(), row.Bool()}; });
  };
  if (!primary_.database().empty()) {
    if (auto listed = ask(primary_.database()); listed.ok() || absl::IsUnavailable(listed.status()))
      return listed;
  }
  return ask("postgres");
}

std::unique_ptr<Database> Cluster::Open(const std::string& database) {
  std::vector<std::string> standbys;
  standbys.reserve(standbys_.size());
  for (const Conninfo& standby : standbys_) standbys.push_back(standby.For(database));
  return std::make_unique<PostgresDatabase>(DirectAccess{.pool = pool_,
                                                         .pooled = primary_.For(database),
                                                         .direct = direct_,
                                                         .database = database,
                                                         .password_file = password_file_},
                                            standbys, OtherDatabases{registry_pool_, primary_},
                                            gauge_);
}

}  // namespace tablegc::postgres
