#include "tests/model/stories/writer.h"

#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

// The loop writes until it gets the advisory lock, and then writes one last time.
constexpr char kLoop[] = R"($$ DECLARE last boolean; BEGIN LOOP
    last := pg_try_advisory_xact_lock({}); {}; COMMIT;
    EXIT WHEN last; PERFORM pg_sleep(0.04);
  END LOOP; END $$)";

std::string Inserted(const std::string& oid) {
  return fmt::format("pg_stat_get_tuples_inserted({})", oid);
}

}  // namespace

Writer::Writer(Scene& scene, Manner manner, const std::string& target, const std::string& leaf,
               const std::string& role)
    : scene_(scene),
      oid_(scene.unseen().Text(fmt::format("SELECT '{}'::regclass::oid", leaf))),
      inserted_before_(scene.unseen().Int("SELECT " + Inserted(oid_))) {
  const std::string conninfo = scene.Conninfo(role) + " application_name=writer" + oid_;
  const std::string insert = fmt::format("INSERT INTO {} VALUES (1, clock_timestamp())", target);
  const std::string wait = fmt::format("SELECT pg_advisory_xact_lock({})", oid_);
  const std::string loop = fmt::format(kLoop, oid_, insert);
  const int64_t rows = scene.unseen().Int("SELECT count(*) FROM " + leaf);
  scene.unseen()(fmt::format("SELECT pg_advisory_lock({})", oid_));
  scene.Note(fmt::format("Session writer{} connects as {}.", oid_, role));

  switch (manner) {
    case Manner::kAndLeave:
      scene.Do(session_.emplace(conninfo), insert);
      return;
    case Manner::kInOpenTransaction:
      scene.Do(session_.emplace(conninfo), "BEGIN; " + insert);
      return;
    case Manner::kBeforeOpenTransaction:
      scene.Do(session_.emplace(conninfo), insert);
      scene.Do(*session_, "BEGIN");
      return;
    case Manner::kBeforeLongStatement:
      StartPsql(conninfo, {insert, wait});
      break;
    case Manner::kInScript:
      StartPsql(conninfo, {fmt::format("BEGIN; {}; COMMIT; {}", insert, wait)});
      break;
    case Manner::kInProcedure:
      scene.Prepare(
          "postgres",
          fmt::format("CREATE PROCEDURE public.feed{}() LANGUAGE plpgsql AS {}", oid_, loop));
      StartPsql(conninfo, {fmt::format("CALL public.feed{}()", oid_)});
      break;
    case Manner::kInDoBlock:
      StartPsql(conninfo, {"DO " + loop});
      break;
  }
  Await(Loops(manner)
            ? fmt::format("count(*) > {} FROM {}", rows, leaf)
            : fmt::format("count(*) > 0 FROM pg_locks WHERE objid = {} AND NOT granted", oid_));
}

void Writer::StartPsql(const std::string& conninfo, const Words& statements) {
  Command command = {{PostgresProgram("psql"), "-X", "-v", "ON_ERROR_STOP=1", "-d", conninfo}};
  for (const std::string& statement : statements) {
    scene_.Note("It sends, while the test holds that advisory lock: " + statement);
    command.arguments.insert(command.arguments.end(), {"-c", statement});
  }
  psql_.emplace(command);
}

void Writer::Await(const std::string& condition) {
  if (Eventually([&] { return scene_.unseen().Text("SELECT " + condition) == "t"; })) return;
  throw std::runtime_error(
      fmt::format("a writer has not got to: {}\n{}", condition, psql_ ? psql_->err() : ""));
}

void Writer::Finish() {
  scene_.Note(fmt::format("Session writer{} commits and ends.", oid_));
  scene_.unseen()(fmt::format("SELECT pg_advisory_unlock({})", oid_));
  if (session_) (*session_)("COMMIT");
  session_.reset();
  if (psql_ && psql_->Wait(absl::Minutes(1)).status != 0) {
    throw Violation("a writer has failed: {}", psql_->err());
  }
  Await(
      fmt::format("count(*) = 0 FROM pg_stat_activity WHERE application_name = 'writer{}'", oid_));
  Await(fmt::format("{} > {} OR NOT EXISTS (SELECT FROM pg_class WHERE oid = {})", Inserted(oid_),
                    inserted_before_, oid_));
}

}  // namespace tablegc::testing::model
