#include "service/postgres/profiles.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "service/postgres/mentions.h"
#include "service/postgres/objects.h"
#include "service/postgres/spans.h"
#include "service/postgres/sql.h"
#include "service/postgres/usage.h"

namespace tablegc::postgres {

absl::StatusOr<Profiles> ReadProfilesOf(Session& session, Standbys& standbys, Oids objects) {
  Profiles profiles;
  const auto add_dumps = [&](Row& row) {
    profiles.dumps += row.Int();
    profiles.last_dump =
        std::max(profiles.last_dump, row.OptionalTime().value_or(absl::InfinitePast()));
  };
  ASSIGN_OR_RETURN(const std::string dumps, WithLastScan(session, sql::kDumpCount));
  RETURN_IF_ERROR(session.Query(dumps, {}, add_dumps));
  standbys.Ask(dumps, {}, add_dumps);

  bool sees_files = false;
  RETURN_IF_ERROR(session.Query(sql::kCounterHistory, {}, [&](Row& row) {
    profiles.predates_counters = row.Bool();
    profiles.all_reported = row.Bool();
    sees_files = row.Bool();
  }));
  // The server checks the right to call a function even if no row needs the call.
  const std::string query = absl::StrReplaceAll(
      sql::kProfiles, {{"TIME_OF_SEGMENT", sees_files ? "(pg_stat_file(segment, true)).modification"
                                                      : "NULL::timestamptz"}});
  profiles.of_tables.reserve(objects.size());
  RETURN_IF_ERROR(QuerySpans(session, query, Relations(objects), [&](Row& row) {
    Profile& profile = profiles.of_tables[row.Id()];
    profile = {row.Int(),  row.Int(),  row.Int(),
               row.Int(),  row.Bool(), row.Bool(),
               row.Bool(), row.Bool(), row.OptionalTime().value_or(absl::InfiniteFuture())};
  }));
  RETURN_IF_ERROR(session.Query(
      sql::kComments, {}, [&](Row& row) { profiles.comments.insert({row.Id(), row.Text()}); }));
  RETURN_IF_ERROR(session.Query(sql::kSchemasWithCode, {}, [&](Row& row) {
    profiles.schemas_with_code.insert(MakeOid(kSchemaCatalog, row.Id()));
  }));
  ASSIGN_OR_RETURN(profiles.statements, ReadStatementMentions(session));
  return profiles;
}

}  // namespace tablegc::postgres
