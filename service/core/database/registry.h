#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/name.h"

namespace tablegc {

struct Answer {
  std::vector<bool> named;  // For each name in the question, whether the query returns it.
  std::string doubt;        // If not empty, why there is no answer.
  // The query returns no row at all. This is set only for a question with `any_spelling`.
  bool empty = false;
};

struct Question {
  const std::string& query;  // Returns names in one column, or schemas and names in two.
  std::span<const TableName> names;
  absl::Duration time_limit;
  // A name from the query counts for every table that it could mean: as stored, folded to lower
  // case, quoted, cut short by the server, or with its schema in front.
  bool any_spelling = false;
  // The database to ask, if it is not the transaction's own. No lock of the transaction protects
  // the answer of another database.
  std::string database;
};

// Runs the SQL of the configuration file, within one Transaction and its bounds, with the role's
// own settings. A row that row security would hide is an error.
class Registry {
 public:
  virtual ~Registry() = default;

  // The query cannot change anything, and its locks are released afterwards. If the query fails,
  // the transaction remains usable.
  virtual absl::StatusOr<Answer> Ask(const Question& question) = 0;

  // Tries the statement without running it, and returns the error that Notify() would meet before
  // changing a row, if the trial finds one. Like Ask(), this changes nothing and leaves the
  // transaction usable.
  virtual absl::StatusOr<std::optional<std::string>> Rehearse(const std::string& statement) = 0;

  // The statement gets the names as $1, and their schemas as $2. If it fails, the server's message
  // follows `if_it_fails`.
  virtual absl::Status Notify(const std::string& statement, std::span<const TableName> names,
                              const std::string& if_it_fails) = 0;
};

}  // namespace tablegc
