#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/name.h"
#include "service/embedded/bound.h"

namespace tablegc::embedded {

class Session;
struct DatabaseState;

struct TableShape {
  int indexes = 0;  // The first is a primary key.
  bool toast = false;
  bool sequence = false;
  int pages = 0;
  Partitioning partitioning = Partitioning::kNone;  // A partitioned table has no pages or TOAST.
};

// The parents of a new table. With a bound, the table is a partition of its only parent. Without a
// bound, the table inherits from each parent.
struct Ancestry {
  std::vector<TableName> parents;
  std::optional<Bound> bound;
};

// Plays the application's part in one embedded database. Each call is a transaction of its own, and
// waits up to five seconds for each lock that PostgreSQL would take. Errors name the table, and
// have the codes of core/database/database.h. Thread-safe.
class Sandbox {
 public:
  explicit Sandbox(DatabaseState& database);
  ~Sandbox();

  // Creates all of the tables or none, however many there are. Creates schemas as needed, as do
  // Rename() and AddView(). A name with an empty `table` creates only the schema. If several
  // partitions are created, they get their bounds from Bound::InSeries(). Without an `owner`, the
  // new objects belong to the server's own role.
  absl::Status CreateTables(std::span<const TableName> names, const TableShape& shape,
                            const Ancestry& ancestry = {}, const std::string& owner = "");

  // Both accept a table or a view. The new name may be in another schema. Dropping a table drops
  // its partitions too, but not its inheritance children.
  absl::Status Rename(const TableName& name, const TableName& new_name);
  absl::Status Drop(const TableName& name);

  // Unlike PostgreSQL, this call locks every relation in the schema, because the embedded catalog
  // stores the schema's name in each relation's name.
  absl::Status RenameSchema(const std::string& name, const std::string& new_name);

  // Reads or writes the table's first pages through the pool, and counts as use. Writing extends
  // the table; reading stops at its end, and reads its descendants too. No rows are routed, so a
  // partitioned table cannot be written.
  absl::Status Touch(const TableName& name, int pages, bool write);

  absl::Status AddView(const TableName& table, const TableName& view);
  // Neither table may be partitioned.
  absl::Status AddForeignKey(const TableName& referencing, const TableName& target);

  // Holds a reader's lock, and an entry of the lock table, on the table and each descendant until
  // ReleaseLock(). Returns the pid that Catalog::Blockers() reports.
  absl::StatusOr<int> AcquireLock(const TableName& name);
  absl::Status ReleaseLock(int pid);

 private:
  DatabaseState& database_;
  std::mutex mutex_;  // Guards `readers_`.
  std::map<int, std::unique_ptr<Session>> readers_;
};

}  // namespace tablegc::embedded
