#include "tests/faults/witness.h"

#include <sstream>

#include "fmt/core.h"

namespace tablegc::testing {
namespace {

constexpr const char* kWitness = R"(
DROP SCHEMA IF EXISTS witness CASCADE;
CREATE SCHEMA witness;
CREATE TABLE witness.deeds (relid oid, event text);

CREATE FUNCTION witness.drops() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
  INSERT INTO witness.deeds SELECT objid, 'dropped' FROM pg_event_trigger_dropped_objects()
  WHERE session_user = 'gc' AND object_type = 'table' AND object_identity !~ '^tablegc\.(probe|reserve)';
END $$;
CREATE EVENT TRIGGER drops ON sql_drop EXECUTE FUNCTION witness.drops();

-- Other statements have the same tag, so a move is recognised by the table's change of place.
CREATE TABLE witness.in_quarantine (relid oid PRIMARY KEY);
CREATE FUNCTION witness.moves() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
  WITH altered AS (SELECT objid, schema_name LIKE 'tablegc_quarantine%' AS inside
                   FROM pg_event_trigger_ddl_commands() WHERE session_user = 'gc'),
  entered AS (INSERT INTO witness.in_quarantine SELECT objid FROM altered WHERE inside
              ON CONFLICT DO NOTHING RETURNING relid),
  returned AS (DELETE FROM witness.in_quarantine
               WHERE relid IN (SELECT objid FROM altered WHERE NOT inside) RETURNING relid)
  INSERT INTO witness.deeds
  SELECT relid, 'quarantined' FROM entered UNION ALL SELECT relid, 'restored' FROM returned;
END $$;
CREATE EVENT TRIGGER moves ON ddl_command_end WHEN TAG IN ('ALTER TABLE')
  EXECUTE FUNCTION witness.moves();

CREATE FUNCTION witness.marks() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
  INSERT INTO witness.deeds VALUES (new.relid,
    CASE WHEN new.kind = 'hold' THEN 'held' WHEN new.released THEN 'released' ELSE 'leased' END);
  RETURN NULL;
END $$;
CREATE TRIGGER witness AFTER INSERT OR UPDATE OF since, ends_at ON tablegc.marks FOR EACH ROW
  WHEN (session_user = 'gc' AND new.kind <> 'quarantine') EXECUTE FUNCTION witness.marks();

CREATE FUNCTION witness.runs() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
  INSERT INTO witness.deeds VALUES (0, 'started');
  RETURN NULL;
END $$;
CREATE TRIGGER witness AFTER INSERT ON tablegc.runs FOR EACH ROW
  WHEN (new.caller <> 'interval') EXECUTE FUNCTION witness.runs();
)";

std::string Micros(std::string_view time) {
  return fmt::format("(date_part('epoch', {}) * 1e6)::bigint", time);
}

std::vector<Deed> ReadDeeds(Sql& admin, std::string_view table) {
  std::vector<Deed> deeds;
  for (const std::string& row :
       admin.Column(fmt::format("SELECT concat_ws(' ', relid, event, xmin, {}) FROM {}",
                                Micros("pg_xact_commit_timestamp(xmin)"), table))) {
    Deed& deed = deeds.emplace_back();
    int64_t committed = 0;
    std::istringstream fields(row);
    fields.exceptions(std::ios::failbit);
    fields >> deed.table >> deed.event >> deed.transaction >> committed;
    deed.committed = absl::FromUnixMicros(committed);
  }
  return deeds;
}

std::vector<RunRecord> ReadRuns(Sql& admin) {
  std::vector<RunRecord> runs;
  for (const std::string& row :
       admin.Column("SELECT concat_ws(' ', id, (state <> 'running')::int, dropped + quarantined,"
                    " (SELECT count(*) FROM tablegc.ledger WHERE run_id = r.id))"
                    " FROM tablegc.runs r")) {
    RunRecord& run = runs.emplace_back();
    std::istringstream(row) >> run.id >> run.ended >> run.counted >> run.in_ledger;
  }
  return runs;
}

std::set<TableOid> ReadTables(Sql& admin, const std::string& condition) {
  std::set<TableOid> tables;
  for (const std::string& oid :
       admin.Column("SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                    " WHERE relkind IN ('r', 'p') AND " +
                    condition)) {
    tables.insert(std::stoul(oid));
  }
  return tables;
}

}  // namespace

// The installation can collide with a calibration's GRANT, which takes no lock, so it is retried.
// The last attempt throws on an error.
void InstallWitness(Sql& admin) {
  if (!Eventually([&] { return admin.Try(kWitness).ok(); })) admin(kWitness);
}

Evidence ReadEvidence(Sql& admin) {
  admin("BEGIN ISOLATION LEVEL REPEATABLE READ");
  Evidence evidence = {
      .at = absl::FromUnixMicros(admin.Int("SELECT " + Micros("clock_timestamp()"))),
      .witnessed = ReadDeeds(admin, "witness.deeds"),
      .ledger = ReadDeeds(
          admin, "tablegc.ledger WHERE event NOT IN ('held', 'unheld', 'released', 'unleased')"),
      .runs = ReadRuns(admin),
      .present = ReadTables(admin, "true"),
      .garbage =
          ReadTables(admin, "nspname ~ '^(scratch|tablegc)' AND relname ~ '^(tmp|old|probe)_'")};
  admin("COMMIT");
  return evidence;
}

}  // namespace tablegc::testing
