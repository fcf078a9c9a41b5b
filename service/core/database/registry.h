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
  std::vector<bool> named;  // For each name that was asked about, whether the query gives it.
  std::string doubt;        // If not empty, why there is no answer.
  bool empty =
      false;  // The query gives no row at all. Only a question with `any_spelling` finds that out.
};

struct Question {
  const std::string& query;  // Gives names in one column, or schemas and names in two.
  std::span<const TableName> names;
  absl::Duration time_limit;
  // A name from the query counts for every table that it could mean: as stored, folded to lower
  // case, quoted, cut short by the server, or with its schema in front.
  bool any_spelling = false;
};

// Runs the SQL of the configuration file, within one Transaction and its bounds, with the role's
// own settings. A row that row security would hide is an error.
class Registry {
 public:
  virtual ~Registry() = default;

  // The query can change nothing, and keeps no lock. Its failure leaves the transaction usable.
  virtual absl::StatusOr<Answer> Ask(const Question& question) = 0;

  // The same for the error that Notify() would meet before it changes a row, if one is seen.
  virtual absl::StatusOr<std::optional<std::string>> Rehearse(const std::string& statement) = 0;

  // The statement gets the names as $1, and their schemas as $2.
  virtual absl::Status Notify(const std::string& statement, std::span<const TableName> names) = 0;
};

}  // namespace tablegc
