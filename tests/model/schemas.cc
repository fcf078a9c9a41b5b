#include "tests/model/schemas.h"

#include <set>

#include "absl/strings/str_replace.h"
#include "fmt/ranges.h"
#include "tests/model/dice.h"
#include "tests/model/dump.h"
#include "tests/model/menagerie.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

using Names = std::set<std::string>;

const Words kDueSchemas = {"backup_a", "backup_b", "backup_c", "backup_d", "backup_e"};
// These schemas are never dropped. Only `work` is managed.
const Words kStaying = {"outside", "work"};

class SchemaPlay {
 public:
  SchemaPlay(Scene& scene, uint64_t seed, SchemaEvents& events)
      : scene_(scene), dice_(seed), events_(events) {}

  void Execute() {
    Build();
    const bool small_batches = dice_.Percent(70);
    const bool quarantines = dice_.Percent(50);
    scene_.Configure(fmt::format(
        "rules: [{{name: all, whole_schemas: 'backup_*', older_than: 0s, action: {}}}]\n"
        "limits: {{retry_for: 200ms, max_stall: 2s, lock_share: {}}}\n",
        quarantines ? "quarantine, keep_for: 1ms" : "drop", small_batches ? 0.015 : 0.5));
    const Names going = Going(HoldSome());
    const Dump before = TakeDump(scene_.UnseenConninfo());

    if (quarantines) {
      const Json result(Run().out);
      ExpectGone(going, before);
      if (!going.empty()) Undo(result.Text("runs.0.id"), going, before);
    }
    for (int round = 0; round < 4; ++round) {
      if (round > 1 || dice_.Percent(50)) {
        Run();
      } else if (!scene_.CliUntilKilled({"run", "--yes"}, dice_.Between(1, 4))) {
        ++events_["a run was killed"];
        ExpectOthersUnchanged(Absent(), before);
        scene_.Restart();
      }
    }
    ExpectGone(going, before);
    const Words left =
        scene_.unseen().Column("SELECT nspname FROM pg_namespace WHERE nspname ~ '^tablegc_q'");
    if (!left.empty()) throw Violation("{} never went", fmt::join(left, ", "));
    events_["a schema went"] += std::ssize(going);
    events_["a schema went in steps"] += scene_.unseen().Int(
        "SELECT count(*) FROM tablegc.ledger WHERE kind = 'schema' AND event = 'moved_aside'");
  }

 private:
  void Make(const Piece& piece, const std::string& schema, const std::string& other = "") {
    scene_.Prepare(piece.by_superuser ? "postgres" : "app",
                   absl::StrReplaceAll(
                       piece.sql, {{"@", schema}, {"^", other}, {"#", std::to_string(++number_)}}));
  }

  void Build() {
    const int64_t version =
        scene_.unseen().Int("SELECT current_setting('server_version_num')::int / 10000");
    scene_.Prepare(
        "postgres",
        "CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;"
        "GRANT USAGE ON FOREIGN SERVER nowhere TO app");
    Words all = kDueSchemas;
    all.insert(all.end(), kStaying.begin(), kStaying.end());
    for (const std::string& schema : all) {
      Make({std::string("CREATE SCHEMA IF NOT EXISTS @;") + kBasics}, schema);
      for (int pieces = dice_.Between(0, 8); pieces > 0; --pieces) {
        if (const Piece piece = dice_.Pick(Pieces()); piece.least_version <= version)
          Make(piece, schema);
      }
    }
    for (int links = dice_.Between(1, 9); links > 0; --links) {
      const CrossLink link = dice_.Pick(CrossLinks());
      const std::string user = dice_.Pick(dice_.Percent(85) ? kDueSchemas : kStaying);
      const std::string needed = dice_.Pick(all);
      if (link.piece.least_version > version) continue;
      Make(link.piece, user, needed);
      needs_.emplace(user, needed);
      if (link.mutual) needs_.emplace(needed, user);
    }
  }

  Names HoldSome() {
    if (!dice_.Percent(30)) return {};
    const std::string schema = dice_.Pick(kDueSchemas);
    Succeed(dice_.Percent(50) ? Words{"hold", "--whole-schema", schema}
                              : Words{"hold", schema + ".report"});
    return {schema};
  }

  // Returns the due schemas that must be dropped. A schema stays if it is held, or if a schema that
  // stays depends on it.
  Names Going(const Names& held) {
    Names going(kDueSchemas.begin(), kDueSchemas.end());
    for (const std::string& schema : held) going.erase(schema);
    for (size_t round = 0; round < kDueSchemas.size(); ++round) {
      for (const auto& [user, needed] : needs_) {
        if (!going.contains(user)) events_["a link kept a schema"] += going.erase(needed);
      }
    }
    for (const auto& [user, needed] : needs_) {
      events_["two schemas went that needed each other"] +=
          user < needed && going.contains(user) && needs_.contains({needed, user});
    }
    return going;
  }

  Ended Run() {
    Ended ended = scene_.Cli({"run", "--yes"});
    if (ended.status != 0 && ended.status != 3)
      throw Violation("the run failed:\n{}{}", ended.out, ended.err);
    scene_.Note(
        fmt::format("set aside: {}",
                    fmt::join(Json(ended.out).Each("runs.0.set_aside", "explanation"), " | ")));
    return ended;
  }

  void Succeed(const Words& command) {
    const Ended ended = scene_.Cli(command);
    if (ended.status != 0)
      throw Violation("{} failed:\n{}{}", command.front(), ended.out, ended.err);
  }

  Names Absent() {
    Names absent(kDueSchemas.begin(), kDueSchemas.end());
    for (const std::string& name : scene_.unseen().Column("SELECT nspname FROM pg_namespace"))
      absent.erase(name);
    return absent;
  }

  // Casts belong to no schema, so a dump also has the casts of types that are in quarantine.
  void ExpectOthersUnchanged(const Names& gone, const Dump& before) {
    Words ignored(gone.begin(), gone.end());
    ignored.emplace_back("tablegc_quarantine_");
    CompareDumps(before, TakeDump(scene_.UnseenConninfo()), ignored);
  }

  void ExpectGone(const Names& going, const Dump& before) {
    if (Absent() != going)
      throw Violation("[{}] went, and [{}] should have", fmt::join(Absent(), " "),
                      fmt::join(going, " "));
    ExpectOthersUnchanged(going, before);
  }

  void Undo(const std::string& run, const Names& gone, const Dump& before) {
    Succeed({"restore", "--run", run});
    CompareDumps(before, TakeDump(scene_.UnseenConninfo()), {});
    for (const std::string& schema : gone) Succeed({"unhold", "--whole-schema", schema});
    events_["a schema returned"] += std::ssize(gone);
  }

  Scene& scene_;
  Dice dice_;
  SchemaEvents& events_;
  // In each pair, the first schema depends on the second.
  std::set<std::pair<std::string, std::string>> needs_;
  int number_ = 0;
};

}  // namespace

std::optional<std::string> PlaySchemas(const Stage& stage, uint64_t seed, SchemaEvents& events) {
  std::string transcript;
  Scene scene(stage, transcript);
  try {
    SchemaPlay(scene, seed, events).Execute();
  } catch (const std::exception& error) {
    return scene.Report(seed, error.what());
  }
  return std::nullopt;
}

}  // namespace tablegc::testing::model
