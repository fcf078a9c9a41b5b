#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "client/client.h"
#include "tests/faults/history.h"
#include "tests/faults/site.h"

namespace tablegc::testing {

struct JobTable {
  TableOid oid = 0;
  std::string name;
};

// A client of the service. A job repeats each request, to any instance, until it gets an answer,
// and records the answers in a journal. Nobody else touches the job's tables. Only one thread may
// use a job at a time.
class Job {
 public:
  // The names of the job's tables start with `prefix`.
  Job(Site& site, std::string prefix, uint32_t seed);

  const Journal& journal() const { return journal_; }

  // Create() and MoveOutOfReach() use SQL instead of the service, and do not retry.
  enum class Shape : uint8_t { kPlain, kPartition, kReferencing };
  std::optional<JobTable> Create(Shape shape = Shape::kPlain);
  void MoveOutOfReach(const JobTable& table);
  // Drops the table of this name, if any, and in the same transaction creates and leases another.
  void Recreate(const std::string& suffix, absl::Duration ttl);

  // The table may already be dropped when these methods run. The owner of each lease is named after
  // the leased table.
  void Register(const JobTable& table);
  void Renew(const JobTable& table, bool by_owner);
  void Release(const JobTable& table);
  void Hold(const JobTable& table);
  void UnholdAllBut(size_t kept);

  // Starts a run unless one is active, and watches the run until it ends or its instance dies.
  void Collect();
  // Restores the most recently quarantined table or, with `whole_run`, all tables of that table's
  // run. Only one job of a site may call this.
  void Restore(bool whole_run);

  // Repeats a recent request that has already succeeded.
  void Replay();

 private:
  template <typename Request, typename Response>
  using Method = absl::StatusOr<Response> (client::Client::*)(const Request&) const;

  template <typename Request, typename Response>
  std::optional<Response> Send(Method<Request, Response> method, Request request);
  bool UntilAnswered(const std::function<absl::Status(const client::Client&)>& attempt);

  std::optional<std::vector<std::string>> TryQuery(const std::string& sql);
  std::vector<std::string> Query(const std::string& sql);

  void NoteHold(const JobTable& table, absl::Time from);
  void EndPromises(TableOid table, const std::string& why);

  const Site& site_;
  const std::string prefix_;
  std::mt19937 random_;
  std::vector<client::Client> clients_;
  std::optional<Sql> sql_;
  std::string sql_error_;

  Journal journal_;
  int attempts_ = 0;
  std::map<TableOid, std::string> held_;
  std::map<std::string, TableOid> recreated_;
  std::vector<std::function<absl::Status(const client::Client&)>> succeeded_;
};

}  // namespace tablegc::testing
