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

// The first key of our advisory locks, "tbgc" in ASCII. The second is one of those below.
// The two keys after it are for leases on what LOCK cannot take, with its OID as the second.
inline constexpr int kAdvisoryKey = 0x74626763;
inline constexpr int kBatchSlot = 0;
inline constexpr int kRestoreSlot = 1 << 20;
inline constexpr int kArchiveSlot = kRestoreSlot + 1;
inline constexpr int kLoadingSlot = kRestoreSlot + 2;       // For a whole restore from archives,
inline constexpr int kLoadingPieceSlot = kRestoreSlot + 3;  // and for each of its transactions.
inline constexpr int kMigrationSlot = -1;

// One open transaction on a borrowed connection. It rolls back unless it was committed.
class Session {
 public:
  static absl::StatusOr<std::unique_ptr<Session>> Begin(Pool& pool, const std::string& conninfo,
                                                        TransactionMode mode, bool nested = false);
  ~Session();

  const Bounds& bounds() const { return bounds_; }
  // They reach the server with the next statement.
  void SetBounds(const Bounds& bounds);

  absl::Status Query(const std::string& sql, const Params& params, RowReader read);
  absl::Status Execute(const std::string& sql, const Params& params = {});
  absl::Status Commit();

  // Statements without parameters or rows, which may take all that is left of Bounds::total.
  absl::Status ExecuteAll(const std::vector<std::string>& statements);
  // The same for statements that fire event triggers. Those get the role's own search_path after
  // pg_catalog, so the statements must name with its schema all that is not in pg_catalog.
  absl::Status ExecuteDdl(std::vector<std::string> statements);
  // Makes a transaction that has failed since that savepoint usable again.
  absl::Status RollBackTo(std::string_view savepoint);

  void HangUp() { loan_.MarkBroken(); }

  // Runs `body` with the role's own settings, under a shorter limit on each statement, unable to
  // write, and then undoes whatever it has done. Its own failure goes to `inner`, and leaves the
  // transaction usable.
  absl::Status Aside(absl::Duration time_limit, absl::Status& inner,
                     absl::FunctionRef<absl::Status()> body);

  // Runs the DDL statements that a query returns.
  absl::Status ExecuteEach(const std::string& sql, const Params& params);

  // One value for each row.
  template <typename Read, typename T = std::invoke_result_t<Read, Row&>>
  absl::StatusOr<std::vector<T>> All(const std::string& sql, const Params& params, Read read) {
    std::vector<T> values;
    RETURN_IF_ERROR(
        Query(sql, params, [&](Row& row) { values.push_back(std::invoke(read, row)); }));
    return values;
  }

  // For a query that always has one row.
  template <typename Read, typename T = std::invoke_result_t<Read, Row&>>
  absl::StatusOr<T> One(const std::string& sql, const Params& params, Read read) {
    ASSIGN_OR_RETURN(std::vector<T> values, All(sql, params, read));
    if (values.empty()) return absl::DataLossError("a row is missing from the tablegc schema");
    return T(std::move(values.front()));
  }

 private:
  Session(Pool::Loan loan, TransactionMode mode) : loan_(std::move(loan)), mode_(mode) {}

  // The statements that bring the server's timeouts up to date.
  std::string TakeBounds();
  absl::Duration TimeLeft() const { return deadline_ - clock_.Now(); }

  Pool::Loan loan_;
  const TransactionMode mode_;
  Bounds bounds_;
  std::string bounds_sent_;
  const SteadyClock clock_;
  absl::Time deadline_ = absl::InfiniteFuture();
  absl::Duration share_ =
      absl::InfiniteDuration();              // Of the time left, for a query and for a pause.
  std::optional<std::string> trigger_path_;  // Read before the first DDL. Empty without triggers.
  bool open_ = true;
  bool failed_ = false;
};

// The synchronous standbys, if a commit of ours has waited for them for at least this long. The row
// is that of queries/stalled_commits.sql.
std::string StalledBy(Row& row, absl::Duration at_least);

}  // namespace tablegc::postgres
