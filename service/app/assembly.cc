#include "service/app/assembly.h"

#include <unistd.h>

#include "client/credentials.h"
#include "common/text/secrets.h"
#include "service/postgres/archive/program.h"

namespace tablegc {
namespace {

// Only one process at a time can listen on a fixed address, so the address identifies the instance.
// Without a fixed address, only the process id tells instances apart.
std::string InstanceName(const Config& config) {
  const std::string listen = config.listen.empty() ? "" : config.listen.front();
  const bool fixed = !listen.empty() && !listen.ends_with(":0");
  return fmt::format("{} {}", HostName(), fixed ? listen : fmt::format("pid {}", getpid()));
}

absl::Status RunUsersProgram(const std::vector<std::string>& command, const std::string& input,
                             absl::FunctionRef<absl::Status()> go_on) {
  ASSIGN_OR_RETURN(const postgres::File file, postgres::File::InMemory(input));
  return postgres::Execute({.arguments = command, .input = &file, .is_users = true}, go_on);
}

absl::Status ForKey(std::string_view key, const absl::Status& status) {
  return status.ok() ? status : Invalid("{}: {}", key, Message(status));
}

absl::StatusOr<postgres::Conninfo> Parse(std::string_view key, const std::string& text) {
  auto conninfo = postgres::Conninfo::Parse(text);
  return conninfo.ok() ? conninfo : ForKey(key, conninfo.status());
}

absl::StatusOr<std::vector<std::string>> DatabasesOf(const Config& config,
                                                     const postgres::Conninfo& primary) {
  if (!config.databases.empty()) return config.databases;
  if (!primary.database().empty()) return std::vector{primary.database()};
  return Invalid("no database is named: list it in `databases`, or in the connection string");
}

}  // namespace

Assembly::Assembly(const Config& config)
    : policy_(config.policy),
      context_{clock_, policy_, InstanceName(config), config.start_paused, RunUsersProgram},
      metrics_(config.cluster_name),
      tls_(config.tls, metrics_.service()) {}

absl::StatusOr<std::vector<std::string>> Assembly::OpenPostgres(const Config& config) {
  ASSIGN_OR_RETURN(const postgres::Conninfo primary, Parse("postgres", config.postgres));
  ASSIGN_OR_RETURN(
      const postgres::Conninfo direct,
      config.direct_postgres.empty() ? primary : Parse("direct_postgres", config.direct_postgres));
  const auto standbys = postgres::Conninfo::ParseAll(config.standbys);
  RETURN_IF_ERROR(ForKey("standbys", standbys.status()));
  if (!config.password_file.empty()) {
    RETURN_IF_ERROR(ForKey("password_file", text::ReadPassword(config.password_file).status()));
  }
  postgres_ = std::make_unique<postgres::Cluster>(
      primary, *standbys,
      postgres::Pool::Options{
          .size = config.total_connections,
          .for_urgent = !config.listen.empty() && config.spares_a_connection() ? 1 : 0,
          .password_file = config.password_file,
          .on_wait = [this](absl::Duration wait) { metrics_.service().WaitedForConnection(wait); }},
      direct);
  return DatabasesOf(config, primary);
}

Fleet::Source Assembly::SourceOfDatabases(const Config& config) {
  Fleet::Source source = {
      .open =
          [this](const std::string& name) {
            return postgres_ ? postgres_->Open(name) : embedded_->Open(name);
          },
      .observe = [this](const std::string& name) { return metrics_.Add(name); }};
  if (postgres_ && config.policy.from_file) source.list = [this] { return postgres_->List(); };
  if (embedded_) source.list = [this] { return embedded_->List(); };
  return source;
}

absl::StatusOr<std::unique_ptr<Assembly>> Assembly::Create(const Config& config, BackEnd back_end) {
  std::unique_ptr<Assembly> parts(new Assembly(config));
  RETURN_IF_ERROR(ForKey("tls", client::CheckTlsFiles(config.tls)));
  RETURN_IF_ERROR(parts->authenticator_.Set(config.callers));
  std::vector<std::string> names = config.databases;
  if (back_end == BackEnd::kPostgres) {
    ASSIGN_OR_RETURN(names, parts->OpenPostgres(config));
  } else {
    const embedded::Options options = {config.embedded.shared_buffers,
                                       config.embedded.max_locks_per_transaction};
    ASSIGN_OR_RETURN(parts->embedded_, embedded::Cluster::Create(options, parts->clock_));
  }

  parts->driver_ = std::make_unique<Driver>(parts->SourceOfDatabases(config), parts->context_);
  parts->driver_->fleet().Want(names);
  return parts;
}

absl::StatusOr<std::vector<std::string>> StillNamed(const Config& started, const Config& now) {
  ASSIGN_OR_RETURN(const postgres::Conninfo before, Parse("postgres", started.postgres));
  ASSIGN_OR_RETURN(const postgres::Conninfo after, Parse("postgres", now.postgres));
  if (!before.SameServerAs(after)) return std::vector<std::string>();
  return DatabasesOf(now, after);
}

absl::StatusOr<rpc::Server*> Assembly::Serve(const Config& config, const std::string& caller) {
  RETURN_IF_ERROR(ForKey("tls", tls_.Start()));
  ASSIGN_OR_RETURN(server_, rpc::Server::Start(config.listen, tls_.copies(),
                                               {*driver_, context_, authenticator_,
                                                metrics_.service(), embedded_.get(), caller,
                                                /*open_to_all=*/embedded_ != nullptr ||
                                                    config.allow_remote_without_authentication}));
  return server_.get();
}

Assembly::~Assembly() {
  if (driver_) driver_->Close();
  if (postgres_) postgres_->Close();
}

}  // namespace tablegc
