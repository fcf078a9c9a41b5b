#include "service/postgres/session.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_join.h"
#include "service/core/database/errand.h"
#include "service/postgres/literals.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

// How long an answer may be overdue before the connection counts as lost.
constexpr absl::Duration kSlack = absl::Seconds(10);
// None of the server's timeouts applies to a commit, so we wait only this long for the answer. The
// commit of a large batch takes longest.
constexpr absl::Duration kDurableCommit = absl::Seconds(30);
constexpr absl::Duration kOtherCommit = absl::Minutes(2);

constexpr std::string_view kSafePath = "SET LOCAL search_path = pg_catalog, pg_temp";

void Ignore(Row& /*row*/) {}

std::string_view Durability(TransactionMode mode) {
  if (mode != TransactionMode::kDurable) return "SET LOCAL synchronous_commit = local;";
  return "SELECT set_config('synchronous_commit', 'on', true)"
         " WHERE current_setting('synchronous_commit') = 'off';";
}

// Returns at least 1, because a timeout of zero would mean no limit.
int64_t Millis(absl::Duration duration) {
  return std::max<int64_t>(1, absl::ToInt64Milliseconds(duration));
}

std::string SetPath(const std::string& path) {
  return fmt::format("SELECT pg_catalog.set_config('search_path', {}, true)", Literal(path));
}

// Returns a statement that limits the next statement, and the pause after it, to what is left of
// `total` by the server's clock. statement_timestamp() is the time at which the whole string of
// statements arrived.
std::string SpendFrom(absl::Duration total, const Bounds& bounds) {
  return fmt::format(
      "SELECT pg_catalog.set_config('statement_timeout', least(ms, {})::text, true),"
      " pg_catalog.set_config('idle_in_transaction_session_timeout', least(ms, {})::text, true)"
      " FROM (SELECT greatest(1, {} - (1000::float8 * pg_catalog.date_part('epoch'::text,"
      " pg_catalog.clock_timestamp() - pg_catalog.statement_timestamp()))::int)) t(ms)",
      Millis(bounds.statement), Millis(bounds.idle), Millis(total));
}

}  // namespace

std::string StalledBy(Row& row, absl::Duration at_least) {
  return row.Duration() >= at_least ? row.Text() : "";
}

absl::StatusOr<std::unique_ptr<Session>> Session::Begin(Pool& pool, const std::string& conninfo,
                                                        TransactionMode mode, bool nested) {
  const bool reads = mode == TransactionMode::kRead;
  const Pool::Use use = nested ? Pool::Use::kNested : reads ? Pool::Use::kRead : Pool::Use::kWrite;
  while (true) {
    ASSIGN_OR_RETURN(Pool::Loan loan, pool.Borrow(conninfo, use));
    std::unique_ptr<Session> session(new Session(std::move(loan), mode, nested));
    const bool durable = mode == TransactionMode::kDurable;
    const std::string begin =
        fmt::format("{}{}{}{}", sql::kBegin, session->TakeBounds(), Durability(mode),
                    reads     ? "SET LOCAL transaction_read_only = on"
                    : durable ? sql::kStalledCommits
                              : "");
    std::string stalled_by;
    absl::Status status = session->loan_.Query(
        begin, {}, [&](Row& row) { stalled_by = StalledBy(row, kDurableCommit); }, kSlack);
    // A backend that waits for a standby does not notice that we have given up on it. Each further
    // try would take one more of the server's connections.
    if (!stalled_by.empty()) return absl::UnavailableError(DescribeStall(stalled_by));
    if (status.ok()) return session;
    // An idle connection dies when its server stops. The server may be back by now, so in that case
    // we try another connection.
    if (!session->loan_.broken() || !session->loan_.reused()) return status;
  }
}

Session::~Session() {
  if (open_ && !loan_.broken() && !loan_.Query("ROLLBACK", {}, Ignore, kSlack).ok()) {
    loan_.MarkBroken();
  }
}

absl::Status Session::Gather(const Bounds& bounds, absl::Duration total) {
  RETURN_IF_ERROR(SendScript());
  RETURN_IF_ERROR(ReadTriggerPath());
  gathering_ = true;
  bounds_ = bounds;
  total_ = total;
  started_.reset();
  return absl::OkStatus();
}

void Session::AddToScript(const std::string& statements) {
  script_ += TakeBounds();
  if (has_time_limit()) script_ += SpendFrom(TimeLeft(), bounds_) + ";\n";
  script_ += statements + "\n;";
}

absl::Status Session::SendScript() {
  if (script_.empty()) return absl::OkStatus();
  if (has_time_limit()) {  // This limits the pause after the script.
    script_ += SpendFrom(TimeLeft(), bounds_);
    bounds_sent_.clear();
  }
  if (!started_) started_ = clock_.Now();
  absl::Status status =
      loan_.Query(std::exchange(script_, ""), {}, Ignore, bounds_.statement + kSlack);
  failed_ = !status.ok();
  return status;
}

// If this process freezes, the server may wait out both the statement timeout and the idle timeout,
// so the two together must fit into the time that is left. Each gets a little less than half, so
// that most queries need no extra round trip to set new values.
std::string Session::TakeBounds() {
  if (2 * share_ > TimeLeft()) share_ = TimeLeft() * 0.45;
  std::string statements = fmt::format(
      "SET LOCAL lock_timeout = {}; SET LOCAL statement_timeout = {};"
      "SET LOCAL idle_in_transaction_session_timeout = {};",
      Millis(bounds_.lock_wait), Millis(std::min(bounds_.statement, share_)),
      Millis(std::min(bounds_.idle, share_)));
  if (statements == bounds_sent_) return "";
  bounds_sent_ = statements;
  return statements;
}

absl::Status Session::Query(const std::string& sql, const Params& params, RowReader read) {
  // A failure of a nested session would be blamed on the standby that it asks.
  if (mode_ == TransactionMode::kRead && !nested_) RETURN_IF_ERROR(Errand::CheckWanted());
  RETURN_IF_ERROR(SendScript());
  std::string prefix = TakeBounds();
  absl::Status status;
  if (!prefix.empty() && !params.values().empty()) {
    status = loan_.Query(std::exchange(prefix, ""), {}, Ignore, kSlack);
  }
  if (status.ok()) status = loan_.Query(prefix + sql, params, read, bounds_.statement + kSlack);
  failed_ = !status.ok();
  return status;
}

absl::Status Session::Execute(const std::string& sql, const Params& params) {
  if (!gathering_) return Query(sql, params, Ignore);
  AddToScript(WithLiterals(sql, params));
  return absl::OkStatus();
}

absl::Status Session::Expect(const std::string& condition, const Params& params,
                             const std::string& otherwise) {
  if (gathering_) {
    return Execute(DoBlock(fmt::format(
        "BEGIN IF ({}\n) IS NOT TRUE THEN RAISE transaction_rollback USING MESSAGE = {};"
        " END IF; END",
        WithLiterals(condition, params), Literal(otherwise))));
  }
  ASSIGN_OR_RETURN(const bool holds,
                   One(fmt::format("SELECT ({}\n)", condition), params, &Row::Bool));
  return holds ? absl::OkStatus() : absl::AbortedError(otherwise);
}

absl::Status Session::ExecuteAll(const std::vector<std::string>& statements) {
  if (!gathering_) return Execute(absl::StrJoin(statements, ";\n"));
  for (const std::string& statement : statements) AddToScript(statement);
  return absl::OkStatus();
}

absl::Status Session::ReadTriggerPath() {
  if (trigger_path_) return absl::OkStatus();
  trigger_path_.emplace();
  return Query(sql::kPathForEventTriggers, {}, [this](Row& row) { trigger_path_ = row.Text(); });
}

absl::Status Session::ExecuteDdl(std::vector<std::string> statements) {
  if (statements.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(ReadTriggerPath());
  if (!trigger_path_->empty()) {
    statements.insert(statements.begin(), SetPath(*trigger_path_));
    statements.emplace_back(kSafePath);
  }
  return ExecuteAll(statements);
}

absl::Status Session::ExecuteEach(const std::string& sql, const Params& params) {
  if (!gathering_) {
    ASSIGN_OR_RETURN(std::vector<std::string> statements, All(sql, params, &Row::Text));
    return ExecuteDdl(std::move(statements));
  }
  const std::string run =
      trigger_path_->empty()
          ? "EXECUTE ddl"
          : fmt::format("EXECUTE {}; EXECUTE ddl; {}", Literal(SetPath(*trigger_path_)), kSafePath);
  return Execute(
      DoBlock(fmt::format("DECLARE ddl text; BEGIN FOR ddl IN EXECUTE {} LOOP {}; END LOOP; END",
                          Literal(WithLiterals(sql, params)), run)));
}

absl::Status Session::RunReadOnlyAndRollBack(absl::Duration time_limit, absl::Status& inner,
                                             absl::FunctionRef<absl::Status()> body) {
  RETURN_IF_ERROR(Query(fmt::format("SAVEPOINT aside; SET LOCAL transaction_read_only = on; {}",
                                    sql::kRolesOwnSettings),
                        {}, Ignore));
  const absl::Duration usual = std::exchange(bounds_.statement, time_limit);
  inner = body();
  bounds_.statement = usual;
  const absl::Status undone = RollBackTo("aside");
  return failed_ && !inner.ok() ? absl::UnavailableError(inner.message()) : undone;
}

absl::Status Session::RollBackTo(std::string_view savepoint) {
  bounds_sent_.clear();  // The rollback may also undo the timeouts that we have set.
  const absl::Status undone =
      loan_.Query(fmt::format("ROLLBACK TO {0}; RELEASE {0}", savepoint), {}, Ignore, kSlack);
  failed_ = !undone.ok();
  return undone;
}

absl::Status Session::CommitScript(absl::Duration patience) {
  if (!has_time_limit()) return loan_.Query(script_ + "COMMIT", {}, Ignore, patience);
  // The server times the script, because our own clock would include any pause of this process.
  return loan_.Query(
      script_ + SpendFrom(TimeLeft(), bounds_) + ";\n" + sql::kTimedCommit, {},
      [this, earlier = Spent()](Row& row) {
        const std::array times = {row.Time(), row.Time(), row.Time()};
        gathered_timing_ = {earlier + times[1] - times[0], times[2] - times[1]};
      },
      patience);
}

absl::Status Session::Commit() {
  // The server would answer COMMIT with a rollback, and no error.
  if (failed_) return absl::InternalError("a failed transaction cannot commit");
  // An event trigger may have written to tables with deferred triggers. Those triggers run in the
  // commit, and need the same search_path.
  if (trigger_path_ && !trigger_path_->empty()) RETURN_IF_ERROR(Execute(SetPath(*trigger_path_)));
  RETURN_IF_ERROR(CommitScript(mode_ == TransactionMode::kDurable ? kDurableCommit : kOtherCommit));
  open_ = false;
  return absl::OkStatus();
}

}  // namespace tablegc::postgres
