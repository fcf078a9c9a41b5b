#include "service/postgres/archive/dumper.h"

#include <algorithm>
#include <set>

#include "absl/time/clock.h"
#include "common/status.h"
#include "common/text/secrets.h"
#include "re2/re2.h"
#include "service/postgres/archive/contents.h"
#include "service/postgres/archive/program.h"
#include "service/postgres/archive/shelf.h"

namespace tablegc::postgres {
namespace {

const std::string kUseList = fmt::format("--use-list={}", kMoreFile);

absl::Status GoOn() { return absl::OkStatus(); }

// For a program that should be quick.
auto Within(absl::Duration limit) {
  return [deadline = absl::Now() + limit] {
    return absl::Now() < deadline
               ? absl::OkStatus()
               : absl::DeadlineExceededError("the store does not answer in time");
  };
}

absl::StatusOr<Contents> ListContents(const File& dump, Heartbeat heartbeat) {
  ASSIGN_OR_RETURN(const std::string listing,
                   Capture({{"pg_restore", "--list", "--verbose"}, &dump}, heartbeat));
  return Contents(listing);
}

// pg_restore has read every row once this returns.
absl::Status ReadBack(const File& dump, std::span<const ArchivedTable> tables,
                      Heartbeat heartbeat) {
  const absl::Status read = Execute({{"pg_restore", "--file=/dev/null"}, &dump}, heartbeat);
  // pg_dump can lose its last write without noticing.
  if (absl::IsUnknown(read))
    return absl::UnknownError("the dump cannot be read back. Is the disk full? " + Message(read));
  RETURN_IF_ERROR(read);
  ASSIGN_OR_RETURN(const Contents contents, ListContents(dump, heartbeat));
  for (const ArchivedTable& table : tables) {
    if (IsRelation(table.id.oid) && !contents.Has(table))
      return Refused("the dump lacks {}", Display(table.origin));
  }
  return absl::OkStatus();
}

// Those of `tables`, from a script of foreign keys.
std::vector<DeferredKey> ParseKeys(const std::string& script,
                                   std::span<const ArchivedTable> tables) {
  static const std::string kName = R"((?:"(?:[^"]|"")+"|[^\s".]+))";
  static const RE2 kKey(fmt::format(
      R"(\n(ALTER TABLE (?:ONLY )?({0}\.{0})\n    ADD CONSTRAINT ({0}) FOREIGN KEY (?:[^";]|"[^"]*")*);)",
      kName));
  std::set<TableName> own;
  for (const ArchivedTable& table : tables) own.insert(table.name);
  std::vector<DeferredKey> keys;
  re2::StringPiece rest(script);
  for (std::string statement, table, name;
       RE2::FindAndConsume(&rest, kKey, &statement, &table, &name);) {
    const absl::StatusOr<TableName> on = ParseTableName(table);
    const absl::StatusOr<TableName> called = ParseSchemaName(name);
    if (on.ok() && called.ok() && own.contains(*on))
      keys.push_back({*on, called->schema, statement});
  }
  return keys;
}

class ProgramDumper final : public Dumper {
 public:
  explicit ProgramDumper(ProgramLogin login) : login_(std::move(login)) {}

  absl::StatusOr<ArchiveFile> Write(const std::string& place, std::span<const ArchivedTable> tables,
                                    std::span<const TableName> left_out,
                                    Heartbeat heartbeat) override {
    absl::Time next_beat = absl::Now() + absl::Seconds(1);
    const auto now_and_then = [&] {
      if (absl::Now() < next_beat) return absl::OkStatus();
      next_beat = absl::Now() + absl::Seconds(1);
      return heartbeat();
    };
    absl::StatusOr<ArchiveFile> file = WriteOrLeaveADraft(place, tables, left_out, now_and_then);
    // It may be what has filled the disk. If this fails, a later round removes it.
    if (!file.ok() && place.starts_with('/')) Remove(place).IgnoreError();
    return file;
  }

  absl::StatusOr<Loaded> Load(const ArchiveFile& file, std::span<const ArchivedTable> tables,
                              bool only_keys) override {
    ASSIGN_OR_RETURN(const File dump, Fetch(file.place, GoOn));
    ASSIGN_OR_RETURN(const File::Digest digest, dump.Measure(GoOn));
    if (digest != File::Digest{file.bytes, file.sha256}) {
      return absl::DataLossError(
          fmt::format("{} is not the file that was written: its checksum differs", file.place));
    }
    ASSIGN_OR_RETURN(const Contents contents, ListContents(dump, GoOn));
    const Contents::Selection selection = contents.Select(tables);
    Loaded loaded;
    // The rows matter more than a grant or an index that cannot be made again.
    if (!only_keys && !Restore(dump, selection.all_but_keys, /*all_or_none=*/true).ok()) {
      if (const absl::Status status = Restore(dump, selection.essentials, /*all_or_none=*/true);
          !status.ok()) {
        return Refused(
            "its rows are still in {}, but it cannot be made as it was. If something that it used "
            "has gone, create that and try again. {}",
            file.place, Message(status));
      }
      loaded.left_out = Message(Restore(dump, selection.extras, /*all_or_none=*/false));
    }
    if (selection.keys.empty()) return loaded;
    ASSIGN_OR_RETURN(const File list, File::Temporary(selection.keys));
    ASSIGN_OR_RETURN(const std::string script,
                     Capture({{"pg_restore", "--file=-", kUseList}, &dump, nullptr, &list}, GoOn));
    loaded.keys = ParseKeys(script, tables);
    return loaded;
  }

  absl::Status Verify(const ArchiveFile& file) override {
    ASSIGN_OR_RETURN(const int64_t bytes, SizeAt(file.place, Within(absl::Minutes(1))));
    return bytes == file.bytes ? absl::OkStatus()
                               : absl::DataLossError(file.place + " is missing, or has changed");
  }

  absl::Status Check(const std::string& destination, int server_major) override {
    const auto soon = Within(absl::Seconds(20));
    for (const char* program : {"pg_dump", "pg_restore"}) {
      ASSIGN_OR_RETURN(const std::string version, Capture({{program, "--version"}}, soon));
      if (int major = 0;
          !RE2::PartialMatch(version, R"(\) (\d+))", &major) || major < server_major) {
        return Refused(
            "{} is of version {}, and the server of {}. Put a newer one first in tablegcd's PATH",
            program, major, server_major);
      }
    }
    const std::string place =
        fmt::format("{}{}check-{}", destination, destination.ends_with(':') ? "" : "/",
                    absl::ToUnixNanos(absl::Now()));
    ASSIGN_OR_RETURN(const File draft, Draft(place));
    ASSIGN_OR_RETURN(const File::Digest digest, draft.Measure(soon));
    RETURN_IF_ERROR(Shelve(draft, digest, place, soon));
    return Discard(place, soon);
  }

  absl::Status Remove(const std::string& place) override {
    return Discard(place, Within(absl::Minutes(1)));
  }

 private:
  absl::StatusOr<Program> Connected(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--no-password", "--dbname=" + login_.conninfo});
    Program program = {.arguments = std::move(arguments), .password = login_.password};
    if (!login_.password_file.empty()) {
      ASSIGN_OR_RETURN(program.password, text::ReadPassword(login_.password_file));
    }
    return program;
  }

  absl::Status Restore(const File& dump, const std::string& items, bool all_or_none) const {
    ASSIGN_OR_RETURN(const File list, File::Temporary(items));
    ASSIGN_OR_RETURN(Program restore, Connected({"pg_restore", kUseList}));
    if (all_or_none) restore.arguments.emplace_back("--single-transaction");
    restore.input = &dump;
    restore.more = &list;
    return Execute(restore, GoOn);
  }

  absl::Status Dump(const File& draft, std::span<const ArchivedTable> tables,
                    std::span<const TableName> left_out, Heartbeat heartbeat) const {
    // Within double quotes, no character of a pattern is special.
    std::vector<std::string> arguments = {"pg_dump", "--format=custom", "--encoding=UTF8",
                                          "--lock-wait-timeout=5s", "--strict-names"};
    std::set<std::string> schemas;
    for (const ArchivedTable& table : tables) schemas.insert(table.name.schema);
    for (const std::string& schema : schemas) arguments.push_back("--schema=" + Quote(schema));
    for (const TableName& table : left_out) arguments.push_back("--exclude-table=" + Quote(table));
    ASSIGN_OR_RETURN(Program dump, Connected(std::move(arguments)));
    dump.output = &draft;
    const absl::Status status = Execute(dump, heartbeat);
    const bool by_a_table =
        absl::IsUnknown(status) &&
        RE2::PartialMatch(Message(status), R"(\b(table|TABLE|sequence|COPY)\b)") &&
        !RE2::PartialMatch(Message(status), "could not write");
    return by_a_table ? absl::FailedPreconditionError(status.message()) : status;
  }

  absl::StatusOr<ArchiveFile> WriteOrLeaveADraft(const std::string& place,
                                                 std::span<const ArchivedTable> tables,
                                                 std::span<const TableName> left_out,
                                                 Heartbeat heartbeat) const {
    ASSIGN_OR_RETURN(const File draft, Draft(place));
    RETURN_IF_ERROR(Dump(draft, tables, left_out, heartbeat));
    RETURN_IF_ERROR(ReadBack(draft, tables, heartbeat));
    ASSIGN_OR_RETURN(const File::Digest digest, draft.Measure(heartbeat));
    RETURN_IF_ERROR(Shelve(draft, digest, place, heartbeat));
    return ArchiveFile{place, digest.bytes, digest.sha256};
  }

  const ProgramLogin login_;
};

}  // namespace

std::unique_ptr<Dumper> MakeDumper(ProgramLogin login) {
  return std::make_unique<ProgramDumper>(std::move(login));
}

}  // namespace tablegc::postgres
