#include "service/postgres/mentions.h"

#include <utility>

#include "absl/strings/str_replace.h"
#include "fmt/format.h"
#include "service/postgres/names_in_code.h"
#include "service/postgres/sql.h"

namespace tablegc::postgres {
namespace {

void Add(MentionIndex& index, MentionIndex::Source source, const std::set<TableName>& names) {
  for (const TableName& name : names)
    index.by_name[name.table].push_back({name.schema, index.sources.size()});
  index.sources.push_back(std::move(source));
}

// If a function has its own search_path, an unqualified name in its body may refer to any schema on
// that path.
void AddSearchPath(const std::string& path, std::set<TableName>& names) {
  for (const TableName& schema : FindNames(path, /*is_sql=*/true)) {
    if (schema.table.starts_with("pg_")) continue;
    std::vector<TableName> qualified;
    for (const TableName& name : names) {
      if (name.schema.empty()) qualified.push_back({schema.table, name.table});
    }
    names.insert(qualified.begin(), qualified.end());
  }
}

// pg_partman stores a name as schema.table, with no quotes.
absl::Status AddPartman(Session& session, const std::string& schema, MentionIndex& index,
                        std::map<TableName, std::string>& retentions) {
  return session.Query(
      fmt::format(
          "SELECT unnest(ARRAY[parent_table, template_table]), retention FROM {}.part_config",
          Quote(schema)),
      {}, [&](Row& row) {
        const std::string text = row.Text();
        const size_t dot = text.find('.');
        if (dot == std::string::npos) return;
        const TableName name = {text.substr(0, dot), text.substr(dot + 1)};
        Add(index, {"pg_partman's part_config"}, {name});
        if (!row.IsNull()) retentions[name] = row.Text();
      });
}

absl::Status AddCronJobs(Session& session, MentionIndex& index) {
  return session.Query(
      "SELECT jobid, command FROM cron.job WHERE database = current_database()", {}, [&](Row& row) {
        const int64_t job = row.Int();
        Add(index, {fmt::format("job {} of pg_cron", job)}, FindNames(row.Text(), /*is_sql=*/true));
      });
}

absl::Status AddTriggerArguments(Session& session, MentionIndex& index) {
  return session.Query(sql::kTriggerArguments, {}, [&](Row& row) {
    MentionIndex::Source source = {"an argument of " + row.Text(), row.Id(), row.Text()};
    const std::string own_table = row.Text();
    std::set<TableName> names = FindNames(row.Text(), /*is_sql=*/false);
    names.erase({"", own_table});
    names.erase({source.schema, own_table});
    Add(index, std::move(source), names);
  });
}

struct Sources {
  std::string version_of_functions;
  std::string partman_schema;
  bool may_read_partman = false;
  bool may_read_cron = false;
  std::string role;
};

}  // namespace

absl::StatusOr<MentionIndex> ReadStatementMentions(Session& session) {
  MentionIndex index;
  ASSIGN_OR_RETURN(const std::vector<std::string> schemas,
                   session.All("SELECT extnamespace::regnamespace FROM pg_extension WHERE extname "
                               "= 'pg_stat_statements'",
                               {}, &Row::Text));
  if (schemas.empty()) return index;
  // The view fails if its library is not loaded, or if our role may not read it. It then shows
  // nothing, as if it were not installed.
  absl::Status unreadable;
  RETURN_IF_ERROR(session.RunReadOnlyAndRollBack(session.bounds().statement, unreadable, [&] {
    return session.Query(
        absl::StrReplaceAll(sql::kRecordedStatements,
                            {{"STATEMENTS", schemas.front() + ".pg_stat_statements"}}),
        {}, [&](Row& row) {
          Add(index, {"a statement in pg_stat_statements"}, FindNames(row.Text(), /*is_sql=*/true));
        });
  }));
  return index;
}

absl::StatusOr<Mentions> MentionReader::Read(Session& session) {
  ASSIGN_OR_RETURN(const Sources sources, session.One(sql::kMentionSources, {}, [](Row& row) {
    return Sources{row.Text(), row.Text(), row.Bool(), row.Bool(), row.Text()};
  }));
  Mentions mentions;
  ASSIGN_OR_RETURN(mentions.indexes.emplace_back(),
                   OfFunctions(session, sources.version_of_functions));
  MentionIndex others;
  RETURN_IF_ERROR(AddTriggerArguments(session, others));
  if (sources.may_read_partman) {
    RETURN_IF_ERROR(
        AddPartman(session, sources.partman_schema, others, mentions.partman_retention));
  } else if (!sources.partman_schema.empty()) {
    mentions.partman_schema = sources.partman_schema;
    mentions.partman_grant =
        fmt::format("GRANT USAGE ON SCHEMA {0} TO {1}; GRANT SELECT ON {0}.part_config TO {1};",
                    Display(sources.partman_schema), Display(sources.role));
  }
  if (sources.may_read_cron) RETURN_IF_ERROR(AddCronJobs(session, others));
  mentions.indexes.push_back(std::make_shared<const MentionIndex>(std::move(others)));
  return mentions;
}

absl::StatusOr<std::shared_ptr<const MentionIndex>> MentionReader::OfFunctions(
    Session& session, const std::string& version) {
  if (const std::lock_guard lock(mutex_); functions_ && version == version_) return functions_;
  constexpr uint32_t kFunctionCatalog = 1255;  // pg_proc, on every server.
  MentionIndex index;
  RETURN_IF_ERROR(session.Query(sql::kFunctionBodies, {}, [&](Row& row) {
    MentionIndex::Source source = {"the body of " + row.Text(), MakeOid(kFunctionCatalog, row.Id()),
                                   row.Text()};
    const bool is_sql = row.Bool();
    std::set<TableName> names = FindNames(row.Text(), is_sql);
    AddSearchPath(row.Text(), names);
    Add(index, std::move(source), names);
  }));
  const std::lock_guard lock(mutex_);
  version_ = version;
  return functions_ = std::make_shared<const MentionIndex>(std::move(index));
}

}  // namespace tablegc::postgres
