#include "service/postgres/archive/watched_connection.h"

#include "common/status.h"
#include "common/text/secrets.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

absl::Status WatchedConnection::Connect() {
  if (connection_) return connection_->Connect();
  login_ = {access_.direct.ForProgram(access_.database, kArchiveApplication),
            access_.direct.password()};
  if (!access_.password_file.empty()) {
    ASSIGN_OR_RETURN(login_.password, text::ReadPassword(access_.password_file));
  }
  const std::string conninfo =
      access_.direct.For(access_.database) + Keyword("application_name", kArchiveApplication) +
      (login_.password.empty() ? "" : Keyword("password", login_.password));
  watcher_.emplace(conninfo, max_stall_);
  connection_.emplace(conninfo, [this] { return GoOn(); });
  absl::Status status = connection_->Connect();
  if (status.ok()) status = CheckThatItIsTheSameDatabase();
  if (status.ok()) status = watcher_->Start();
  if (!status.ok()) connection_.reset();
  return status;
}

absl::Status WatchedConnection::GoOn() const {
  RETURN_IF_ERROR(checkpoint_());
  return watcher_ ? watcher_->status() : absl::OkStatus();
}

absl::Status WatchedConnection::Explain(const absl::Status& error) {
  return absl::IsCancelled(error) ? error : watcher_->Explain(error);
}

// A dump of a copy or of a standby would pass its proof against that copy, so the proof cannot
// catch a direct connection that leads to another database than the pooled connections do.
absl::Status WatchedConnection::CheckThatItIsTheSameDatabase() {
  constexpr char kWhichDatabase[] =
      "SELECT concat(date_part('epoch', pg_postmaster_start_time())::numeric, '/', oid)"
      " FROM pg_database WHERE datname = current_database()";
  ASSIGN_OR_RETURN(const std::vector<std::string> direct, connection_->Texts(kWhichDatabase));
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session,
                   Session::Begin(access_.pool, access_.pooled, TransactionMode::kRead));
  ASSIGN_OR_RETURN(const std::vector<std::string> pooled,
                   session->All(kWhichDatabase, {}, &Row::Text));
  return direct == pooled ? absl::OkStatus()
                          : Invalid(
                                "direct_postgres leads to another server than the setting postgres "
                                "does. Point both settings at the same server");
}

}  // namespace tablegc::postgres
