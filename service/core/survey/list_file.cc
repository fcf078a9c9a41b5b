#include "service/core/survey/list_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "common/status.h"
#include "common/text/file.h"
#include "common/text/name_list.h"
#include "nlohmann/json.hpp"
#include "service/core/judge/evidence.h"
#include "service/core/policy/spellings.h"

namespace tablegc {
namespace {

using nlohmann::json;

constexpr size_t kMaxListBytes = size_t{512} << 20;

// Most of a manifest is code and documentation, which is left out while parsing to save memory.
// Depth 1 has the sections, depth 2 their nodes, and depth 3 the fields of a node.
bool IsNeededOfManifest(int depth, json::parse_event_t event, const json& parsed) {
  if (event != json::parse_event_t::key || depth == 2) return true;
  if (depth == 1)
    return parsed == "metadata" || parsed == "nodes" || parsed == "sources" || parsed == "disabled";
  return parsed == "schema" || parsed == "alias" || parsed == "identifier" || parsed == "name" ||
         parsed == "resource_type";
}

void AddListedName(const TableName& name, ListFile& list) {
  AddMeanings(name, list.names);
  AddMeanings({text::Composed(name.schema), text::Composed(name.table)}, list.names);
}

void AddManifestNode(const json& node, ListFile& list) {
  const std::string schema = node.at("schema");
  const std::string name = node.at(node.contains("identifier") ? "identifier"
                                   : node.contains("alias")    ? "alias"
                                                               : "name");
  AddListedName({schema, name}, list);
  // Sources and snapshots often have the same schema for every target, so they show nothing of the
  // target.
  if (const std::string type = node.value("resource_type", ""); type != "model" && type != "seed")
    return;
  for (const std::string& spelling : {schema, absl::AsciiStrToLower(schema)})
    list.schemas->insert(spelling);
}

// Every node counts, whatever its type or its database, because an extra name can only keep a
// table. A disabled model counts too, since it may be enabled for another target or in another run.
absl::Status ReadManifest(const std::string& text, ListFile& list) {
  try {
    const json manifest = json::parse(text, IsNeededOfManifest);
    const json metadata = manifest.value("metadata", json::object());
    if (metadata.value("dbt_schema_version", "").find("/manifest/") == std::string::npos)
      return Invalid("it is JSON, but not dbt's manifest.json");
    // A copy of the file has a new time, but knows no more than the original.
    if (absl::Time generated; absl::ParseTime(
            absl::RFC3339_full, metadata.value("generated_at", ""), &generated, nullptr))
      list.written = std::min(list.written, generated);
    list.schemas.emplace();
    for (const char* section : {"nodes", "sources"}) {
      for (const json& node : manifest.at(section)) AddManifestNode(node, list);
    }
    const json disabled = manifest.value("disabled", json());
    for (const json& variants : disabled) {
      for (const json& node : variants) {
        if (node.is_object() && node.contains("schema")) AddManifestNode(node, list);
      }
    }
    return absl::OkStatus();
  } catch (const json::exception& error) {
    return Invalid("it is not a whole manifest: {}", Clip(error.what(), 200));
  }
}

absl::Status ParseListFile(const std::string& path, ListFile& list) {
  ASSIGN_OR_RETURN(const std::string content, text::ReadFile(path, kMaxListBytes));
  ASSIGN_OR_RETURN(const std::string decoded, text::ToUtf8(content));
  std::string heading;
  if (absl::StripLeadingAsciiWhitespace(decoded).substr(0, 1) == "{") {
    RETURN_IF_ERROR(ReadManifest(decoded, list));
  } else {
    ASSIGN_OR_RETURN(const std::vector<std::string> lines, text::ParseNameList(decoded, &heading));
    for (const std::string& line : lines) {
      AddListedName({"", line}, list);
      list.has_bare_names |= line.find('.') == std::string::npos;
      if (const absl::StatusOr<TableName> name = ParseTableName(line); name.ok())
        list.names.insert(*name);
    }
  }
  if (list.names.empty()) return Invalid("it names nothing");
  // What was skipped as a header may be a live table that is called `names`, for example.
  if (!heading.empty()) AddListedName({"", heading}, list);
  return absl::OkStatus();
}

}  // namespace

// A schema is live if the file names the schema or anything in it.
bool ListFile::Names(const TableName& name) const {
  if (!name.table.empty()) return names.contains(name) || names.contains({"", name.table});
  const auto first = names.lower_bound(name);
  return names.contains({"", name.schema}) ||
         (first != names.end() && first->schema == name.schema);
}

ListReach::ListReach(const ListFile& list, const Rule* schemas_rule)
    : list_(list), about_schemas_(schemas_rule != nullptr) {
  if (!schemas_rule || !list.schemas) return;
  of_other_target_ = std::ranges::none_of(*list.schemas, [&](const std::string& schema) {
    return AnyMatches(schemas_rule->tables, schema);
  });
}

// A manifest that was made for another dbt target builds in other schemas, and must not make this
// target's models look like orphans. A table in quarantine has passed the test of its age already.
ListGap ListReach::GapFor(const Table& table) const {
  if (of_other_target_) return ListGap::kOtherSchemas;
  if (!about_schemas_ && table.kind != Kind::kSchema && list_.schemas &&
      !list_.schemas->contains(table.known_as().schema))
    return ListGap::kNothingInSchema;
  return !table.quarantine() && BestAge(table).since > list_.written ? ListGap::kNewer
                                                                     : ListGap::kNone;
}

absl::StatusOr<std::shared_ptr<const ListFile>> ReadListFile(const std::string& path) {
  using Version = std::tuple<ino_t, off_t, absl::Time>;
  static std::mutex mutex;
  static std::map<std::string, std::pair<Version, std::shared_ptr<const ListFile>>> parsed;

  struct stat file = {};
  if (stat(path.c_str(), &file) != 0)
    return text::InFile(path, absl::ErrnoToStatus(errno, "cannot read it"));
  if (!S_ISREG(file.st_mode)) return text::InFile(path, Invalid("it is not a regular file"));
  ListFile list = {.written = absl::TimeFromTimespec(file.st_mtim)};
  if (list.written > absl::Now() + absl::Minutes(1))
    return text::InFile(path, Invalid("its modification time is in the future, so tablegc cannot "
                                      "tell which tables are newer than the file"));
  const Version version = {file.st_ino, file.st_size, absl::TimeFromTimespec(file.st_ctim)};

  const std::lock_guard lock(mutex);
  auto& [known_version, known] = parsed[path];
  if (known && known_version == version) return known;
  if (const absl::Status status = ParseListFile(path, list); !status.ok())
    return text::InFile(path, status);
  known_version = version;
  return known = std::make_shared<const ListFile>(std::move(list));
}

}  // namespace tablegc
