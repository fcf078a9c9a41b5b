#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "common/clock.h"
#include "common/status.h"
#include "service/core/database/database.h"
#include "service/postgres/pool.h"

namespace tablegc::postgres {

// The first key of our advisory locks, "tbgc" in ASCII. The second key is one of the slots below.
// kAdvisoryKey + 1 and kAdvisoryKey + 2 are the first keys for leases on relations and schemas that
// LOCK cannot take. The second key is then the object's OID.
inline constexpr int kAdvisoryKey = 0x74626763;
inline constexpr int kBatchSlot = 0;
inline constexpr int kRestoreSlot = 1 << 20;
inline constexpr int kArchiveSlot = kRestoreSlot + 1;
inline constexpr int kLoadingSlot = kRestoreSlot + 2;  // Held for a whole restore from archives.
// Held by each transaction of such a restore.
inline constexpr int kLoadingPieceSlot = kRestoreSlot + 3;
inline constexpr int kFirstPlaceSlot = kRestoreSlot + 4;  // The second place is the next slot.
inline constexpr int kDetachSlot = kRestoreSlot + 6;
inline constexpr int kMigrationSlot = -1;

// One open transaction on a borrowed connection. It rolls back unless it was committed.
class Session {
 public:
  static absl::StatusOr<std::unique_ptr<Session>> Begin(Pool& pool, const std::string& conninfo,
                                                        TransactionMode mode, bool nested = false);
  ~Session();

  const Bounds& bounds() const { return bounds_; }
  // The new bounds reach the server with the next statement.
  void SetBounds(const Bounds& bounds) { bounds_ = bounds; }

  // From now on, the methods that return no rows only add their statements to a script. Query() and
  // Commit() send that script first. See Transaction::Gather().
  absl::Status Gather(const Bounds& bounds, absl::Duration total);
  const std::optional<Timing>& gathered_timing() const { return gathered_timing_; }

  absl::Status Query(const std::string& sql, const Params& params, RowReader read);
  // `sql` must be tablegc's own text, since its parameters may be filled in as literals.
  absl::Status Execute(const std::string& sql, const Params& params = {});
  // Returns Aborted with the words `otherwise`, unless the SQL expression `condition` is true.
  absl::Status Expect(const std::string& condition, const Params& params,
                      const std::string& otherwise);
  absl::Status Commit();

  // Runs statements that have no parameters and return no rows.
  absl::Status ExecuteAll(const std::vector<std::string>& statements);
  // Like ExecuteAll(), for statements that fire event triggers. For the triggers' sake the role's
  // own search_path is appended to pg_catalog, so the statements must qualify every name that is
  // not in pg_catalog.
  absl::Status ExecuteDdl(std::vector<std::string> statements);
  // Makes a transaction that has failed since that savepoint usable again.
  absl::Status RollBackTo(std::string_view savepoint);

  void HangUp() { loan_.MarkBroken(); }

  // Runs `body` read-only, with the role's own settings and with `time_limit` for each statement,
  // and then rolls back whatever `body` has done. An error from `body` is stored in `inner`, and
  // leaves the transaction usable.
  absl::Status RunReadOnlyAndRollBack(absl::Duration time_limit, absl::Status& inner,
                                      absl::FunctionRef<absl::Status()> body);

  // Runs the DDL statements that a query returns.
  absl::Status ExecuteEach(const std::string& sql, const Params& params);

  // Runs the query, and returns the value that `read` makes of each row.
  template <typename Read, typename T = std::invoke_result_t<Read, Row&>>
  absl::StatusOr<std::vector<T>> All(const std::string& sql, const Params& params, Read read) {
    std::vector<T> values;
    RETURN_IF_ERROR(
        Query(sql, params, [&](Row& row) { values.push_back(std::invoke(read, row)); }));
    return values;
  }

  // Like All(), for a query that always returns one row.
  template <typename Read, typename T = std::invoke_result_t<Read, Row&>>
  absl::StatusOr<T> One(const std::string& sql, const Params& params, Read read) {
    ASSIGN_OR_RETURN(std::vector<T> values, All(sql, params, read));
    if (values.empty()) return absl::DataLossError("a row is missing from the tablegc schema");
    return T(std::move(values.front()));
  }

 private:
  Session(Pool::Loan loan, TransactionMode mode, bool nested)
      : loan_(std::move(loan)), mode_(mode), nested_(nested) {}

  // The statements that bring the server's timeouts up to date.
  std::string TakeBounds();
  absl::Status ReadTriggerPath();
  void AddToScript(const std::string& statements);
  absl::Status SendScript();
  absl::Status CommitScript(absl::Duration patience);
  bool has_time_limit() const { return total_ != absl::InfiniteDuration(); }
  absl::Duration Spent() const {
    return started_ ? clock_.Now() - *started_ : absl::ZeroDuration();
  }
  absl::Duration TimeLeft() const { return total_ - Spent(); }

  Pool::Loan loan_;
  const TransactionMode mode_;
  const bool nested_;
  Bounds bounds_;
  std::string bounds_sent_;
  const SteadyClock clock_;
  bool gathering_ = false;
  std::string script_;  // The statements that have been gathered and not sent yet.
  // The limit that Gather() has set, and when the first statement under that limit was sent.
  absl::Duration total_ = absl::InfiniteDuration();
  std::optional<absl::Time> started_;
  std::optional<Timing> gathered_timing_;
  // The part of the remaining time that one query may take. The pause after the query may take as
  // much again.
  absl::Duration share_ = absl::InfiniteDuration();
  // The search_path for event triggers, which is read before the first DDL statement. It is an
  // empty string if there are no event triggers.
  std::optional<std::string> trigger_path_;
  bool open_ = true;
  bool failed_ = false;
};

// Returns the synchronous standbys if one of our commits has waited for them for `at_least`, and
// otherwise an empty string. `row` comes from queries/stalled_commits.sql.
std::string StalledBy(Row& row, absl::Duration at_least);

}  // namespace tablegc::postgres
