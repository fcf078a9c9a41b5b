#include "client/cli/invocation.h"

#include <cstdio>
#include <utility>

#include <atomic>
#include <future>
#include <mutex>
#include <semaphore>
#include <thread>
#include "absl/strings/cord.h"
#include "client/cli/advice.h"
#include "client/cli/terminal.h"
#include "client/client.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

constexpr const char* kUsagePayload = "tablegc/wrong-usage";

ExitStatus ExitStatusOf(const absl::Status& error) {
  return error.GetPayload(kUsagePayload) ? kWrongUsage : kFailed;
}

Result LeftAlone() {
  return absl::CancelledError(
      Interrupted() ? "this database was left alone after Ctrl-C."
                    : "this database was left alone, since the service does not answer.");
}

ExitStatus Worse(ExitStatus a, ExitStatus b) {
  for (const ExitStatus status : {kFailed, kWrongUsage, kTablesRemain}) {
    if (a == status || b == status) return status;
  }
  return kDone;
}

struct Failure {
  std::string database;
  absl::Status error;
};

void Complain(const Failure& failure, Reader reader) {
  const auto& [database, error] = failure;
  const std::string message =
      error.message().empty() ? absl::StatusCodeToString(error.code()) : InWords(error, reader);
  Write(stderr, {(database.empty() ? "tablegc: " : "tablegc: " + database + ": ") + message});
}

void WriteErrors(JsonWriter& json, const std::vector<Failure>& failures) {
  json.Key("errors").BeginArray();
  for (const auto& [database, error] : failures) {
    const std::string code = absl::StatusCodeToString(error.code());
    json.BeginObject().Key("database").String(database).Key("code").String(code);
    json.Key("message").String(error.message().empty() ? code : std::string(error.message()));
    if (const std::optional<v1::Advice> advice = client::AdviceOf(error))
      json.Key("advice").Object(*advice);
    json.EndObject();
  }
  json.EndArray();
}

}  // namespace

absl::Status UsageError(const std::string& message) {
  absl::Status error = absl::InvalidArgumentError(message);
  error.SetPayload(kUsagePayload, absl::Cord());
  return error;
}

Invocation::Invocation(const absl::StatusOr<client::Client>& client, std::string database,
                       bool json, std::string program, Reader reader)
    : client_(client.ok() ? std::make_unique<client::Client>(*client) : nullptr),
      database_(std::move(database)),
      json_(json),
      program_(std::move(program)),
      reader_(reader) {
  document_.BeginObject();
}

Invocation::~Invocation() = default;

std::string Invocation::Command(const std::string& arguments) const {
  return program_ + (database_.empty() ? " " : " --database " + ShellWord(database_) + " ") +
         arguments;
}

void Invocation::Say(const Lines& lines) const {
  if (!json_) Write(stdout, lines);
}

void Invocation::WarnOfOldRules() const {
  const auto status = client_->GetStatus(NewRequest<v1::GetStatusRequest>());
  if (!status.ok()) return;  // The command itself has succeeded, so this error is ignored.
  for (const std::string& warning : status->warnings()) Write(stderr, {"tablegc: " + warning});
}

Report Invocation::ForEachDatabase(
    std::string_view key, absl::FunctionRef<Result(const std::string& database)> command) const {
  return Gather(key, Databases(), [&](const std::string& database) {
    return Interrupted() ? LeftAlone() : command(database);
  });
}

Report Invocation::SideBySide(std::string_view key,
                              const absl::StatusOr<std::vector<std::string>>& named,
                              const Concurrent& command) const {
  const std::vector<std::string> databases = named.value_or(std::vector<std::string>());
  constexpr int kAtOnce = 3;
  constexpr int kWaitingAtOnce = 32;  // Each waiting command keeps a WatchRun stream open.
  std::counting_semaphore<> working(kAtOnce);
  std::counting_semaphore<> unfinished(kWaitingAtOnce);
  std::vector<std::promise<Result>> results(databases.size());
  std::atomic<bool> lost = false;

  const auto work = [&](size_t i) {
    std::once_flag once;
    const auto give_way = [&] { std::call_once(once, [&] { working.release(); }); };
    Result result = Interrupted() || lost ? LeftAlone() : command(databases[i], give_way);
    if (client::ServiceIsAway(result.status())) lost = true;
    results[i].set_value(std::move(result));
    give_way();
    unfinished.release();
  };
  const std::jthread starter([&] {
    std::vector<std::future<void>> started;
    for (size_t i = 0; i < databases.size(); ++i) {
      unfinished.acquire();
      working.acquire();
      std::erase_if(started, [](const auto& one) {
        return one.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      });
      started.push_back(std::async(std::launch::async, work, i));
    }
  });
  size_t next = 0;
  return Gather(key, named, [&](const std::string&) { return results[next++].get_future().get(); });
}

Report Invocation::Gather(std::string_view key,
                          const absl::StatusOr<std::vector<std::string>>& databases,
                          absl::FunctionRef<Result(const std::string& database)> command) const {
  document_.Key(key).BeginArray();
  std::vector<Failure> failures;
  ExitStatus exit_status = kDone;
  const auto fail = [&](const absl::Status& error, const std::string& database) {
    Complain(failures.emplace_back(Failure{database, error}), reader_);
    exit_status = Worse(exit_status, ExitStatusOf(error));
  };

  if (!databases.ok()) fail(databases.status(), "");
  for (bool printed = false;
       const std::string& database : databases.value_or(std::vector<std::string>())) {
    if (std::exchange(printed, false)) Say({""});
    const Result result = command(database);
    absl::Status status = result.status();
    if (result.ok()) {
      Say(result->text);
      printed = !result->text.empty();
      exit_status = Worse(exit_status, result->exit_status);
      for (const JsonMembers& members : json_ ? result->json : std::vector<JsonMembers>()) {
        status.Update(members(document_.BeginObject()));
        document_.EndObject();
      }
    }
    if (!status.ok()) fail(status, database);
    if (client::ServiceIsAway(status)) break;
  }
  document_.EndArray();
  WriteErrors(document_, failures);
  return {.exit_status = exit_status};
}

ExitStatus Invocation::Finish(const Result& result) const {
  Report report = result.value_or(Report{});
  absl::Status status = result.status();
  for (const JsonMembers& members : report.json) {
    if (json_) status.Update(members(document_));
  }
  if (!status.ok()) {
    Complain({database_, status}, reader_);
    WriteErrors(document_, {{database_, status}});
    report.exit_status = ExitStatusOf(status);
  }
  if (json_) document_.EndObject().Flush();
  Write(stdout, json_ ? Lines{""} : report.text);
  if (std::ferror(stdout) == 0) return report.exit_status;
  Write(stderr, {"tablegc: the output could not be written in full."});
  return kFailed;
}

absl::StatusOr<std::vector<std::string>> Invocation::Databases() const {
  if (!database_.empty()) return std::vector{database_};
  v1::GetStatusRequest request;
  request.set_names_only(true);
  const absl::StatusOr<v1::GetStatusResponse> status = client_->GetStatus(request);
  if (!status.ok()) return status.status();
  std::vector<std::string> names;
  for (const v1::DatabaseStatus& database : status->databases()) names.push_back(database.name());
  return names;
}

}  // namespace tablegc::cli
