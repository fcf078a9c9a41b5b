#include "tests/faults/site.h"

#include <semaphore.h>
#include <sys/mman.h>

#include <csignal>
#include <filesystem>
#include <stdexcept>

#include "absl/time/clock.h"
#include "fmt/core.h"
#include "tests/faults/witness.h"

namespace tablegc::testing {
namespace {

constexpr const char* kSettings = R"(
track_commit_timestamp = on
shared_buffers = 32MB
min_wal_size = 32MB
max_wal_size = 32MB
log_line_prefix = '%m %u '
)";

// The small share of the lock table cuts each run into several batches.
constexpr const char* kConfig = R"(
postgres: {conninfo}
managed_schemas: [scratch]
rules:
  - {{name: tmp, tables: 'tmp_*', older_than: 0s, action: drop}}
  - {{name: old, tables: 'old_*', older_than: 0s, action: quarantine, keep_for: {keep_for}}}
lease_grace: 1s
limits: {{connections: 3, lock_share: 5%, max_stall: 200ms, retry_for: 2s, vacuum_after_tables: 20}}
{timers}
)";

constexpr const char* kBystanders = R"(
CREATE TABLE scratch.live (a int) PARTITION BY LIST (a);
CREATE TABLE scratch.target (a int PRIMARY KEY);
CREATE TABLE public.tmp_0 ();
CREATE TABLE public.old_0 ();
)";

Service::Arguments WithFalseClock(const std::string& file) {
  return {"env",
          "LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1",
          "FAKETIME_TIMESTAMP_FILE=" + file,
          "FAKETIME_CACHE_DURATION=1",
          "FAKETIME_DONT_FAKE_MONOTONIC=1",
          "ASAN_OPTIONS=verify_asan_link_order=0"};
}

// libfaketime removes its semaphore and shared memory only when the process exits normally.
void RemoveFalseClock(pid_t pid) {
  sem_unlink(fmt::format("/faketime_sem_{}", pid).c_str());
  shm_unlink(fmt::format("/faketime_shm_{}", pid).c_str());
}

// Whether the last line of the log was written within a minute of `time`.
bool EndsAround(const std::string& log, absl::Time time) {
  const size_t line = log.rfind('\n', log.size() - 2) + 1;
  absl::Time stamp;
  return absl::ParseTime(absl::RFC3339_full, log.substr(line, log.find(' ', line) - line), &stamp,
                         nullptr) &&
         absl::AbsDuration(stamp - time) < absl::Minutes(1);
}

}  // namespace

Instance::Instance(int server_port, const Layout& layout)
    : proxy_(server_port),
      service_(Config(layout.timers), {},
               layout.false_clock ? WithFalseClock(files_.Write("clock", "+0\n"))
                                  : Service::Arguments()) {}

Instance::~Instance() { RemoveFalseClock(service_.process().pid()); }

std::string Instance::Config(bool timers) const {
  return fmt::format(
      fmt::runtime(kConfig), fmt::arg("conninfo", proxy_.Conninfo()),
      fmt::arg("keep_for", timers ? "1s" : "0s"),
      fmt::arg("timers", timers ? "interval: 1s\nsurvey_interval: 1s" : "survey_interval: 1h"));
}

void Instance::StartTimers() { service_.Reload(Config(true)); }

void Instance::Kill() {
  service_.process().Signal(SIGKILL);
  const Ended ended = service_.process().Wait();
  RemoveFalseClock(service_.process().pid());
  if (ended.status != 128 + SIGKILL) {
    throw std::runtime_error(fmt::format("tablegcd ended with {}:\n{}", ended.status, ended.err));
  }
}

void Instance::AwaitReady() const {
  if (!Eventually([this] { return service_.Cli({"plan"}).status == 0; })) {
    throw std::runtime_error("tablegcd is not ready:\n" + service_.log());
  }
}

void Instance::SetClock(absl::Duration offset) {
  std::filesystem::rename(files_.Write("next", fmt::format("{:+}\n", absl::ToInt64Seconds(offset))),
                          files_ / "clock");
  const auto jumped = [&] {
    service_.process().Signal(SIGHUP);  // A reload makes the service log a line with its time.
    absl::SleepFor(absl::Milliseconds(100));
    return EndsAround(service_.log(), absl::Now() + offset);
  };
  if (!Eventually(jumped)) {
    throw std::runtime_error("the clock has not jumped. Is libfaketime there?\n" + service_.log());
  }
}

Site::Site(const Layout& layout)
    : server_(std::make_unique<PostgresServer>(kSettings)), port_(server_->port()) {
  if (layout.small_disk) {
    server_->Stop();
    disk_.emplace(server_->data());
    server_->Start();
  }
  if (layout.standby) {
    server_->Set("synchronous_standby_names", "standby");
    AddStandby();
  }
  Sql app = server_->Connect();
  app(kBystanders);
  for (const std::string& oid : app.Column(
           "SELECT oid FROM pg_class WHERE relowner = 'app'::regrole AND relkind IN ('r', 'p')")) {
    bystanders_.promises.push_back({static_cast<TableOid>(std::stoul(oid)), "unmanaged"});
  }
  while (std::ssize(instances_) < layout.instances) instances_.emplace_back(port_, layout);
  for (const Instance& instance : instances_) instance.AwaitReady();
  Sql admin = server_->Connect("postgres");
  if (!layout.timers) instances_.front().service().AwaitCalibration();
  InstallWitness(admin);
}

std::string Site::AppConninfo() const {
  return fmt::format("host=127.0.0.1 port={} user=app dbname=app", port_.load());
}

void Site::AddStandby() {
  // On rare occasions a copy of a busy, newly promoted server does not come up.
  for (int tries = 1; !standby_; ++tries) {
    try {
      standby_ = std::make_unique<PostgresServer>(*server_, "standby", "");
    } catch (const std::runtime_error& error) {
      if (tries == 3) throw;
      fmt::print(stderr, "Making the standby again: {}\n", error.what());
    }
  }
  Sql admin = server_->Connect("postgres");
  if (!Eventually(
          [&] { return admin.Text("SELECT sync_state FROM pg_stat_replication") == "sync"; })) {
    throw std::runtime_error("the standby does not follow:\n" + standby_->log());
  }
}

void Site::StallStandby() {
  Sql admin = standby_->Connect("postgres");
  admin("ALTER SYSTEM SET primary_conninfo = ''");
  admin("SELECT pg_reload_conf()");
  if (!Eventually([&] { return admin.Int("SELECT count(*) FROM pg_stat_wal_receiver") == 0; })) {
    throw std::runtime_error("the standby still follows:\n" + standby_->log());
  }
}

void Site::FailOver() {
  server_->Crash();
  server_ = std::move(standby_);
  port_ = server_->port();
  for (Instance& instance : instances_) instance.proxy().Retarget(port_);
  if (server_->Connect("postgres").Text("SELECT pg_promote()") != "t") {
    throw std::runtime_error("the standby has not been promoted:\n" + server_->log());
  }
  failed_over_ = true;
  AddStandby();
}

Evidence Site::ReadEvidence() {
  Sql admin = server_->Connect("postgres");
  Evidence evidence = testing::ReadEvidence(admin);
  evidence.failed_over = failed_over_;
  return evidence;
}

std::vector<std::string> Site::Settle(Journal journal) {
  journal.Add(bystanders_);
  for (Instance& instance : instances_) instance.StartTimers();
  std::vector<std::string> violations;
  Eventually(
      [&] {
        absl::SleepFor(absl::Milliseconds(300));
        violations = Violations(journal, ReadEvidence());
        return violations.empty();
      },
      absl::Seconds(40));
  return violations;
}

}  // namespace tablegc::testing
