#include "service/postgres/archive/writer.h"

#include <map>
#include <set>

#include "common/chunks.h"
#include "re2/re2.h"
#include "service/postgres/archive/clients.h"
#include "service/postgres/archive/dump_reader.h"
#include "service/postgres/archive/program.h"
#include "service/postgres/archive/shelf.h"
#include "service/postgres/objects.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

constexpr size_t kAlternativesPerPattern = 200;

// The shortest of pg_dump's patterns that matches `name` and none of `wanted`. Within double
// quotes, no character of a pattern is special.
std::string PatternFor(std::string_view name, const std::set<std::string>& wanted) {
  for (size_t length = 1; length <= name.size(); ++length) {
    const std::string prefix(Clip(name, length));
    const auto next = wanted.lower_bound(prefix);
    if (!prefix.empty() && (next == wanted.end() || !next->starts_with(prefix)))
      return Quote(prefix) + "*";
  }
  return Quote(name);
}

// pg_dump writes a table's statistics objects, and the statement that creates its schema, only if
// it is asked for the whole schema. So we ask for that, and exclude the other relations.
absl::StatusOr<std::vector<std::string>> Selection(DirectConnection& connection,
                                                   std::span<const ArchivedTable> tables) {
  std::map<std::string, std::set<std::string>> wanted;  // By schema.
  std::vector<Oid> oids;
  for (const ArchivedTable& table : tables) {
    wanted[table.name.schema];
    if (IsRelation(table.id.oid) || CatalogOf(table.id.oid) == kRelationCatalog)
      oids.push_back(Bare(table.id.oid));
  }
  std::vector<std::string> schemas;
  schemas.reserve(wanted.size());
  for (const auto& [schema, names] : wanted) schemas.push_back(schema);
  std::vector<TableName> others;
  RETURN_IF_ERROR(connection.Query(sql::kRelationsBeside, {schemas, oids}, [&](Row& row) {
    TableName name = row.Name();
    if (row.Bool()) {
      wanted[name.schema].insert(name.table);
    } else {
      others.push_back(std::move(name));
    }
  }));

  std::map<std::string, std::set<std::string>> exclusions;
  for (const TableName& other : others)
    exclusions[other.schema].insert(PatternFor(other.table, wanted[other.schema]));
  std::vector<std::string> arguments;
  for (const std::string& schema : schemas) {
    arguments.push_back("--schema=" + Quote(schema));
    const std::vector<std::string> patterns(exclusions[schema].begin(), exclusions[schema].end());
    for (const auto some : Chunks<std::string>(patterns, kAlternativesPerPattern))
      arguments.push_back(
          fmt::format("--exclude-table={}.({})", Quote(schema), fmt::join(some, "|")));
  }
  return arguments;
}

absl::Status Dump(DirectConnection& connection, const ProgramLogin& login, const File& draft,
                  std::span<const ArchivedTable> tables, Heartbeat heartbeat) {
  const absl::StatusOr<std::string> program =
      ChoosePgDump(connection.server_major(), ClientFolders(), heartbeat);
  if (absl::IsFailedPrecondition(program.status()))
    return absl::UnknownError(program.status().message());
  RETURN_IF_ERROR(program.status());
  ASSIGN_OR_RETURN(std::vector<std::string> arguments, Selection(connection, tables));
  arguments.insert(
      arguments.begin(),
      {*program, "--format=custom", "--encoding=" + connection.encoding(), "--lock-wait-timeout=5s",
       "--strict-names", "--no-password", "--dbname=" + login.conninfo + connection.Address()});
  const absl::Status status = Execute(
      {.arguments = std::move(arguments), .output = &draft, .password = login.password}, heartbeat);
  const bool by_a_table =
      absl::IsUnknown(status) &&
      RE2::PartialMatch(Message(status), R"(\b(table|TABLE|sequence|COPY)\b)") &&
      !RE2::PartialMatch(Message(status), "could not write");
  return by_a_table ? absl::FailedPreconditionError(status.message()) : status;
}

// pg_dump can lose its last write without noticing, so this function has pg_restore read every row.
absl::Status ReadBack(const File& dump, std::span<const ArchivedTable> tables,
                      Heartbeat heartbeat) {
  const auto listed = ListDump(dump, heartbeat);
  const absl::Status read = listed.ok()
                                ? Execute({{listed->first, "--file=/dev/null"}, &dump}, heartbeat)
                                : listed.status();
  if (absl::IsUnknown(read))
    return absl::UnknownError("the dump cannot be read back. Is the disk full? " + Message(read));
  RETURN_IF_ERROR(read);
  const Contents contents(listed->second);
  for (const ArchivedTable& table : tables) {
    if (IsRelation(table.id.oid) && contents.FindRelation(Bare(table.id.oid)) == nullptr)
      return Refused("the dump lacks {}", Display(table.origin));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ArchiveFile> WriteArchive(DirectConnection& connection, const ProgramLogin& login,
                                         const std::string& place,
                                         std::span<const ArchivedTable> tables,
                                         Heartbeat heartbeat) {
  ASSIGN_OR_RETURN(const File draft, Draft(place));
  RETURN_IF_ERROR(Dump(connection, login, draft, tables, heartbeat));
  RETURN_IF_ERROR(ReadBack(draft, tables, heartbeat));
  ASSIGN_OR_RETURN(const File::Digest digest, draft.Measure(heartbeat));
  RETURN_IF_ERROR(Shelve(draft, digest, place, heartbeat));
  return ArchiveFile{place, digest.bytes, digest.sha256};
}

}  // namespace tablegc::postgres
