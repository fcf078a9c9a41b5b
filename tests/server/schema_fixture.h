#pragma once

#include <string>
#include <vector>

#include "tests/server/tree_fixture.h"

namespace tablegc::testing {

inline std::string JobRule(const std::string& terms) {
  return fmt::format("rules: [{{name: jobs, whole_schemas: 'job_*', {}}}]\n", terms);
}
inline const std::string kDropJobs = JobRule("older_than: 0s, action: drop");
inline const std::string kQuarantineJobs = JobRule("older_than: 0s, action: quarantine");

// The count of one kind, in a list such as runs.0.other_dropped.
inline int64_t CountOf(const Json& json, const std::string& list, const std::string& kind) {
  const std::vector<std::string> kinds = json.Each(list, "kind");
  const auto found = std::ranges::find(kinds, "KIND_" + kind);
  return found == kinds.end() ? 0 : std::stoll(json.Each(list, "count").at(found - kinds.begin()));
}

class SchemaTest : public TreeTest {
 protected:
  // Runs `sql` as the role `app`, in a session whose work the server does not count as use.
  void Make(const std::string& sql) { admin_("SET ROLE app; " + sql + "; RESET ROLE"); }

  // Creates a schema with a view and the tables t_1, t_2 and so on, each with one row.
  void MakeSchema(const std::string& name, int tables = 2) {
    Make("CREATE SCHEMA " + name);
    admin_("SET ROLE app");
    admin_.Repeat(
        1, tables,
        fmt::format("CREATE TABLE {0}.t_# (id int); INSERT INTO {0}.t_# VALUES (#)", name));
    admin_(fmt::format("CREATE VIEW {0}.v AS TABLE {0}.t_1; RESET ROLE", name));
  }

  std::vector<std::string> Schemas(const std::string& like = "job%") {
    return admin_.Column("SELECT nspname FROM pg_namespace WHERE nspname LIKE '" + like +
                         "' ORDER BY 1");
  }

  Json WhySchema(const std::string& name) { return service_->Ask({"why", "--whole-schema", name}); }
  std::string SchemaState(const std::string& name) { return WhySchema(name).Text("table.state"); }
  std::string Explanation(const std::string& name) {
    return WhySchema(name).Text("table.explanation");
  }
  std::string NameInQuarantine(const std::string& name) {
    return WhySchema(name).Text("table.name");
  }
};

}  // namespace tablegc::testing
