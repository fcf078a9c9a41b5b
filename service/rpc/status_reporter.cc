#include "service/rpc/status_reporter.h"

#include "service/core/collect/pause.h"
#include "service/rpc/convert.h"

namespace tablegc::rpc {
namespace {

// With more databases than this, GetStatus reports their last known state, because each check takes
// a new connection.
constexpr size_t kMostAsked = 20;
constexpr std::chrono::seconds kPatience(3);

void AddCondition(const Condition& condition, v1::DatabaseStatus& status) {
  status.set_state(ToEnum<v1::DatabaseState>(condition.availability));
  status.set_message(condition.message);
  status.set_paused(condition.paused);
  if (condition.server) status.set_server_version(condition.server->version);
  if (condition.tally) {
    *status.mutable_survey_time() = ToProto(condition.tally->at);
    AddCounts(*condition.tally, *status.mutable_counts(), *status.mutable_other_counts());
  }
}

bool IsAnswered(const std::shared_future<Condition>& question,
                std::chrono::steady_clock::time_point by = {}) {
  return question.wait_until(by) == std::future_status::ready;
}

}  // namespace

std::vector<Condition> StatusReporter::Ask(const Members& members) {
  std::vector<std::shared_future<Condition>> asked;
  if (members.size() <= kMostAsked) {
    const std::lock_guard lock(mutex_);
    std::erase_if(questions_, [](const auto& question) { return IsAnswered(question.second); });
    for (const auto& member : members) {
      std::shared_future<Condition>& question = questions_[member->database.name()];
      // The thread releases the member as soon as the check ends. Otherwise the future would keep
      // the member alive for as long as the answer is stored.
      const auto ask = [own = member]() mutable {
        return CheckCondition(std::exchange(own, nullptr)->database);
      };
      if (!question.valid()) question = std::async(std::launch::async, ask);
      asked.push_back(question);
    }
  }
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::vector<Condition> conditions;
  for (size_t i = 0; i < members.size(); ++i) {
    const bool answered = !asked.empty() && IsAnswered(asked[i], deadline);
    conditions.push_back(answered ? asked[i].get() : members[i]->database.condition().Get());
    if (answered || asked.empty() || conditions.back().availability == Availability::kRefused)
      continue;
    conditions.back().availability = Availability::kUnavailable;
    conditions.back().message = fmt::format("it has not answered within {} s", kPatience.count());
  }
  return conditions;
}

absl::Status StatusReporter::Describe(const Call& call, const v1::GetStatusRequest& request,
                                      v1::GetStatusResponse& response) {
  RETURN_IF_ERROR(fleet_.trouble());
  Members members = fleet_.members(call.databases);
  if (!request.database().empty()) {
    ASSIGN_OR_RETURN(const std::shared_ptr<Member> only,
                     fleet_.Find(request.database(), call.databases));
    members = {only};
  }
  for (const auto& member : members) {
    response.add_databases()->set_name(member->database.name());
    std::optional<Run> active = member->runner.Active();
    if (!active) continue;
    active->listed.clear();  // A worker may call GetStatus, but is not allowed to list tables.
    *response.add_active_runs() = ToProto(*active, member->database.name());
  }
  if (!response.active_runs().empty()) *response.mutable_active_run() = response.active_runs(0);
  if (members.empty()) return absl::OkStatus();
  if (const std::string problem = members.front()->database.policy()->reload_problem;
      !problem.empty())
    response.add_warnings(problem);
  if (request.names_only()) return absl::OkStatus();
  for (int i = 0; const Condition& condition : Ask(members))
    AddCondition(condition, *response.mutable_databases(i++));
  return absl::OkStatus();
}

}  // namespace tablegc::rpc
