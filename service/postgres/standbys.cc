#include "service/postgres/standbys.h"

#include <algorithm>
#include <map>

#include "service/postgres/session.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {

Standbys::Standbys(Pool& pool, const std::vector<std::string>& conninfos) : pool_(pool) {
  for (const std::string& conninfo : conninfos) nodes_.push_back({conninfo});
}

std::vector<std::string> Standbys::Ask(const std::string& sql, const Params& params,
                                       RowReader read) {
  using std::chrono::steady_clock;
  std::vector<std::string> failures;
  for (Node& node : nodes_) {
    std::unique_lock lock(mutex_);
    if (node.retry_at <= steady_clock::now()) {
      lock.unlock();
      const steady_clock::time_point asked = steady_clock::now();
      const auto session =
          Session::Begin(pool_, node.conninfo, TransactionMode::kRead, /*nested=*/true);
      const absl::Status status =
          session.ok() ? (*session)->Query(sql, params, read) : session.status();
      if (status.ok()) continue;
      lock.lock();
      node.failure = fmt::format("standby {}: {}", &node - nodes_.data() + 1, Message(status));
      // This delay ensures that we spend at most a tenth of the time waiting for a failed standby.
      node.retry_at = asked + (steady_clock::now() - asked) * 10;
    }
    failures.push_back(node.failure);
  }
  return failures;
}

absl::StatusOr<std::vector<std::string>> Standbys::FindUnseen(Session& primary) {
  // The names of the streaming standbys, by sender process. The configuration may name a standby
  // twice, and its senders must count only once.
  std::map<int64_t, std::string> senders;
  // For each configured standby, the name under which it streams. The key is the standby's start
  // time.
  std::map<std::string, std::string> ours;
  const auto add_sender = [&](Row& row) { senders.insert({row.Int(), row.Text()}); };
  RETURN_IF_ERROR(primary.Query(sql::kStreamingStandbys, {}, add_sender));
  if (senders.empty() || !Ask(sql::kStreamingStandbys, {}, add_sender).empty() ||
      !Ask(sql::kNameUpstream, {}, [&](Row& row) {
         ours.insert({row.Text(), row.Text()});
       }).empty()) {
    return std::vector<std::string>();
  }
  std::vector<std::string> unseen;
  unseen.reserve(senders.size());
  for (const auto& [process, name] : senders) unseen.push_back(name);
  size_t nameless = 0;
  for (const auto& [started, name] : ours) {
    nameless += name.empty();
    if (const auto found = std::ranges::find(unseen, name); found != unseen.end())
      unseen.erase(found);
  }
  // If our role may not see the names of the configured standbys, we can only tell whether more
  // standbys are streaming than are configured.
  if (unseen.size() <= nameless) unseen.clear();
  return unseen;
}

absl::Status Standbys::ReadProgress(Session& primary, ServerLoad& server_load) {
  using std::chrono::steady_clock;
  if (const std::lock_guard lock(mutex_); steady_clock::now() < refused_until_) {
    server_load.replicas_hidden = refusal_;
    return absl::OkStatus();
  }
  std::vector<Replica>& replicas = server_load.replicas;
  absl::Status status =
      primary.Query("SAVEPOINT progress; SELECT pg_current_wal_flush_lsn() - '0/0'", {},
                    [&](Row& row) { server_load.log_position = row.Int(); });
  if (status.ok()) {
    status = primary.Query(sql::kReplicas, {}, [&](Row& row) {
      replicas.push_back({row.Text(), row.Bool(), row.Bool(), row.OptionalInt(), row.OptionalInt(),
                          row.Duration()});
    });
  }
  if (absl::IsUnknown(status) || absl::IsPermissionDenied(status)) {
    RETURN_IF_ERROR(primary.RollBackTo("progress"));
    const std::lock_guard lock(mutex_);
    server_load.replicas_hidden = refusal_ = Message(status);
    refused_until_ = steady_clock::now() + std::chrono::minutes(10);
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(primary.Execute("RELEASE progress"));

  // If the primary hides a standby's progress from our role, we ask the standbys, which show their
  // own replay position to any role.
  if (std::ranges::any_of(replicas, [](const Replica& r) { return !r.slot && !r.flushed; })) {
    Ask("SELECT coalesce(nullif(current_setting('cluster_name'), ''), 'walreceiver'), "
        "pg_last_wal_replay_lsn() - '0/0'",
        {},
        [&](Row& row) { replicas.push_back({.name = row.Text(), .applied = row.OptionalInt()}); });
  }
  return absl::OkStatus();
}

}  // namespace tablegc::postgres
