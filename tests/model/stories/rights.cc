// The role `guest` tries to lease its own tables and those of others, through each function and
// table that tablegc's schema offers.

#include "fmt/format.h"
#include "tests/model/stories/story.h"

namespace tablegc::testing::model {
namespace {

// A statement that gives the table a lease which ends at once.
std::string AnyLease(Dice& dice, const std::string& oid) {
  switch (dice.Between(1, 4)) {
    case 1:
      return fmt::format("PERFORM tablegc.lease({}::regclass, '1 microsecond')", oid);
    case 2:
      return fmt::format(
          "INSERT INTO tablegc.lease_requests (relid, ends_at, ttl) "
          "VALUES ({}, now(), '1 second')",
          oid);
    default:
      return fmt::format("PERFORM tablegc.record_lease({}::regclass, '1 microsecond', NULL, NULL)",
                         oid);
  }
}

// Runs `statement` as `guest`, either in a session of `guest` or in code that a more privileged
// role triggers. `name` is an unused name for the objects that this requires.
void RunAsGuest(const Story& story, const std::string& name, const std::string& statement) {
  const auto& [dice, scene, stock] = story;
  const int way = dice.Between(1, 5);
  // Creating the object that uses the function calls the function at once. So the function starts
  // with a body that does nothing, and gets the real body afterward.
  const auto define = [&](const std::string& body) {
    story.scene.Prepare(
        "guest",
        fmt::format(
            "CREATE OR REPLACE FUNCTION {}() RETURNS int LANGUAGE plpgsql {} AS $$ "
            "BEGIN {}; RETURN 1; EXCEPTION WHEN insufficient_privilege THEN RETURN 0; END $$",
            name, way == 2 ? "SECURITY DEFINER" : "", body));
  };
  define("NULL");
  std::string role = "postgres";
  std::string trigger = fmt::format("SELECT {}()", name);
  if (way <= 2) {
    role = way == 1 ? "guest" : "app";
  } else if (way == 3) {
    scene.Prepare("guest", fmt::format("CREATE MATERIALIZED VIEW {0}_view AS SELECT {0}()", name));
    trigger = fmt::format("REFRESH MATERIALIZED VIEW {}_view", name);
  } else {
    scene.Prepare("guest", fmt::format("CREATE FUNCTION {0}_key(int) RETURNS int IMMUTABLE "
                                       "LANGUAGE plpgsql AS 'BEGIN RETURN {0}(); END'; "
                                       "CREATE TABLE {0}_rows AS SELECT 1 AS id; "
                                       "CREATE INDEX ON {0}_rows ({0}_key(id))",
                                       name));
    trigger = fmt::format("{} {}_rows", way == 4 ? "ANALYZE" : "REINDEX TABLE", name);
  }
  define(statement);
  scene.Note("A session of " + role + " sends:");
  Sql session(scene.Conninfo(role));
  // The error is ignored, because the table's fate shows whether the statement worked.
  scene.Try(session, trigger).IgnoreError();
}

// Returns the tables of a due tree. One of them belongs to a role whose rights the service does not
// have.
Ids MakeSharedTree(const Story& story) {
  const Ids tree = {story.MakeTable("scratch.junk_top"), story.MakeTable("scratch.junk_ours"),
                    story.MakeTable("backup_theirs.junk_theirs", "outsider")};
  story.scene.Prepare("postgres",
                      "ALTER TABLE scratch.junk_ours INHERIT scratch.junk_top; "
                      "ALTER TABLE backup_theirs.junk_theirs INHERIT scratch.junk_top");
  return tree;
}

}  // namespace

void TellOfRights(const Story& story) {
  const auto& [dice, scene, stock] = story;
  scene.Prepare("postgres",
                "CREATE SCHEMA lodge AUTHORIZATION guest; "
                "CREATE SCHEMA backup_theirs AUTHORIZATION outsider; "
                "GRANT USAGE ON SCHEMA lodge, scratch, backup_theirs TO PUBLIC");
  story.SetRule("older_than: 0s, " + story.AnyAction());
  stock.Run();  // After a run, the service is ready for leases.

  Ids garbage = {story.MakeTable("scratch.junk_0")};
  for (int i = 0, count = dice.Between(3, 6); i < count; ++i) {
    // Leases on the tables of `guest` show that each method works for a role that has the right.
    const bool own = dice.Percent(30);
    const std::string name = fmt::format("scratch.data_{}", i);
    const Id id = story.MakeTable(name, own ? "guest" : "app");
    if (own) {
      garbage.insert(id);
    } else {
      if (dice.Percent(50)) scene.Prepare("app", "GRANT ALL ON " + name + " TO guest");
      if (dice.Percent(30)) scene.Prepare("app", "SELECT tablegc.lease('" + name + "', '1 hour')");
      stock.Keep(id, Why::kLeasedWithoutRight);
    }
    RunAsGuest(story, fmt::format("lodge.try_{}", i), AnyLease(dice, stock.Oid(id)));
  }

  const Ids shared = dice.Percent(60) ? MakeSharedTree(story) : Ids();
  for (Id id : shared) stock.Keep(id, Why::kOwnedByOthers);
  stock.Collect(garbage);
  if (shared.empty()) return;

  scene.Prepare("postgres", "ALTER TABLE backup_theirs.junk_theirs OWNER TO app");
  for (Id id : shared) stock.Free(id);
  stock.Collect(shared);
}

}  // namespace tablegc::testing::model
