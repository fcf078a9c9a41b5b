// What all commands share: the service, the global options, and the way that results come out.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/json.h"
#include "client/cli/layout.h"
#include "common/remedy.h"

namespace tablegc::client {
class Client;
}  // namespace tablegc::client

namespace tablegc::cli {

enum ExitStatus { kDone = 0, kFailed = 1, kWrongUsage = 2, kTablesRemain = 3 };

// Writes the members of one JSON object. If it fails, what it has written is still well formed.
using JsonMembers = std::function<absl::Status(JsonWriter&)>;

template <typename Message>
JsonMembers FieldsOf(Message message) {
  return [own = std::move(message)](JsonWriter& json) {
    json.Fields(own);
    return absl::OkStatus();
  };
}

// A command's output. The command need fill in only `text` or `json`, whichever was asked for.
struct Report {
  Lines text;
  // If the command runs on each of several databases, each element becomes an object in the list of
  // results. Otherwise all elements write into the document's top-level object.
  std::vector<JsonMembers> json;
  ExitStatus exit_status = kDone;
};

using Result = absl::StatusOr<Report>;

// Makes an error whose exit status is kWrongUsage. Any other error exits with kFailed.
absl::Status UsageError(const std::string& message);

// One use of the command line. Not thread-safe.
class Invocation {
 public:
  // Without a client, only Finish() may be called.
  Invocation(const absl::StatusOr<client::Client>& client, std::string database, bool json,
             std::string program = "tablegc", Reader reader = Reader::kCommand);
  ~Invocation();

  const client::Client& client() const { return *client_; }
  bool json() const { return json_; }
  Reader reader() const { return reader_; }

  // A line for the reader to paste, which reaches the same database.
  std::string Command(const std::string& arguments) const;

  // A request for the database that the user named, if any.
  template <typename Request>
  Request NewRequest() const {
    Request request;
    request.set_database(database_);
    return request;
  }

  // Reports a response as JSON, or as the lines that `view` makes of it.
  template <typename Response, typename View>
  Result Present(const absl::StatusOr<Response>& response, View view) const {
    if (!response.ok()) return response.status();
    return json_ ? Report{.json = {FieldsOf(*response)}} : Report{.text = view(*response)};
  }

  // Prints text ahead of the report, unless the output is JSON.
  void Say(const Lines& lines) const;

  // Warns on standard error if the rules in force are not those in the service's configuration
  // file. Commands that can make tables due call this.
  void WarnOfOldRules() const;

  // Runs `command` on the database that the user named, or else on each in turn, printing text and
  // errors as they come. Only Ctrl-C or the loss of the service ends the round early. The JSON is
  // {key: [...], "errors": [...]}, and the exit status is the worst.
  Report ForEachDatabase(std::string_view key,
                         absl::FunctionRef<Result(const std::string& database)> command) const;

  // SideBySide is like ForEachDatabase, but runs a few commands at once, each on its own thread.
  // The commands must print nothing. A command that calls `give_way` frees its slot, so that the
  // next command can start. Results are printed in order.
  using Concurrent =
      std::function<Result(const std::string& database, const std::function<void()>& give_way)>;
  Report SideBySide(std::string_view key, const absl::StatusOr<std::vector<std::string>>& named,
                    const Concurrent& command) const;

  // The database that the user named, or else all databases.
  absl::StatusOr<std::vector<std::string>> Databases() const;

  // Prints the result, as one document if the output is JSON.
  ExitStatus Finish(const Result& result) const;

 private:
  Report Gather(std::string_view key, const absl::StatusOr<std::vector<std::string>>& databases,
                absl::FunctionRef<Result(const std::string& database)> command) const;

  std::unique_ptr<const client::Client> client_;
  std::string database_;
  bool json_;
  std::string program_;  // The program's name with its options.
  Reader reader_;
  mutable JsonWriter document_;  // The top-level object stays open until Finish().
};

}  // namespace tablegc::cli
