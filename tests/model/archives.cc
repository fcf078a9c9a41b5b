#include "tests/model/archives.h"

#include <cstdlib>

#include "absl/strings/str_replace.h"
#include "fmt/ranges.h"
#include "re2/re2.h"
#include "tests/model/dice.h"
#include "tests/model/dump.h"
#include "tests/model/menagerie.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

const Words kDue = {"backup_a", "backup_b", "backup_c"};

// Each entry creates the table u#, and may depend on the earlier table u^.
// NOLINTBEGIN(bugprone-suspicious-missing-comma): the long ones take several lines.
const Words kSmallUnits = {
    "CREATE TABLE @.u# (id serial PRIMARY KEY); INSERT INTO @.u# DEFAULT VALUES",
    "CREATE TABLE @.u# (LIKE @.u^ INCLUDING ALL); INSERT INTO @.u# (id) VALUES (1)",
    "CREATE TABLE @.u# (id int PRIMARY KEY CONSTRAINT up# REFERENCES @.u^); INSERT INTO @.u# "
    "VALUES (1);"
    "COMMENT ON CONSTRAINT up# ON @.u# IS 'a key'",
    "CREATE TABLE @.u# (id int PRIMARY KEY, note text); INSERT INTO @.u# VALUES (1, 'a');"
    "CREATE VIEW @.grouped# AS SELECT id, note FROM @.u# JOIN @.hub USING (id) GROUP BY u#.id",
    "CREATE TABLE @.u# (id int PRIMARY KEY); INSERT INTO @.u# VALUES (1); GRANT SELECT ON @.u# TO "
    "outsider;"
    "ALTER TABLE @.u# ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON @.u# AS RESTRICTIVE USING "
    "(EXISTS (TABLE @.u^))",
};

// NOLINTEND(bugprone-suspicious-missing-comma)

// The only causes for which a generated unit may fail its proof. The last two are dependency cycles
// that pg_dump cannot order: through a domain's default, and through the bodies of two functions.
constexpr LazyRE2 kKnownLimits = {
    "rows of a materialized view|would lack cast|must be superuser|statistics object "
    "\"?(\\S+\\.)?x\\d|"
    "multirange_type_name = tablegc_|parent .* is in another schema|Raise limits.lock_share|"
    R"(CREATE FUNCTION .*fails: (type \S+\.d\d+|function \S+\.[fg]\d+\(\)) does not exist)"};

class ArchivePlay {
 public:
  ArchivePlay(Scene& scene, uint64_t seed, ArchiveEvents& events)
      : scene_(scene), dice_(seed), events_(events), whole_(seed % 2 == 0), many_(seed % 8 < 2) {}

  void Execute() {
    Build();
    files_.Write(
        "config.yaml",
        fmt::format("postgres: {}\nmanaged_schemas: ['backup_*']\nlimits: {{retry_for: "
                    "200ms, max_stall: 2s, lock_share: {}}}\n"
                    "rules: [{{name: all, {}, older_than: 0s, allow_references: true, "
                    "action: drop, archive_to: '{}'}}]\n",
                    scene_.Conninfo("gc"), dice_.Percent(30) || (whole_ && many_) ? 0.025 : 0.5,
                    whole_ ? "whole_schemas: 'backup_*'"
                           : "tables: '*', kinds: [table, view], take_along: [views]",
                    files_ / "archives"));
    const Dump before = TakeDump(scene_.UnseenConninfo());
    Do({"run", "--yes"}, /*may_leave_some=*/true);
    Do({"run", "--yes"}, /*may_leave_some=*/true);
    Tally();
    RestoreInRandomOrder();
    CompareDumps(before, TakeDump(scene_.UnseenConninfo()), {});
    if (Count("tablegc.present_marks WHERE kind = 'quarantine'") + Count("tablegc.loading") > 0)
      throw Violation("something is left in quarantine");
  }

 private:
  int64_t Count(const std::string& rows) {
    return scene_.unseen().Int("SELECT count(*) FROM " + rows);
  }

  void Make(const Piece& piece, const std::string& schema, const std::string& other = "") {
    if (piece.least_version > version_) return;
    scene_.Prepare(piece.by_superuser ? "postgres" : "app",
                   absl::StrReplaceAll(
                       piece.sql, {{"@", schema}, {"^", other}, {"#", std::to_string(++number_)}}));
  }

  void Build() {
    scene_.Prepare(
        "postgres",
        "CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;"
        "GRANT USAGE ON FOREIGN SERVER nowhere TO app");
    Words all = kDue;
    all.emplace_back("outside");
    for (const std::string& schema : all) {
      Make({std::string("CREATE SCHEMA @;") + kBasics}, schema);
      for (int pieces = schema == "outside" ? 0 : dice_.Between(1, 5); pieces > 0; --pieces)
        Make(dice_.Pick(Pieces()), schema);
    }
    for (int links = dice_.Between(0, 4); links > 0; --links) {
      const CrossLink link = dice_.Pick(CrossLinks());
      const std::string user = dice_.Pick(kDue);
      Make(link.piece, user, dice_.Pick(link.mutual ? kDue : all));
    }
    const int first = number_ + 1;
    Make({kSmallUnits.front()}, kDue.front());
    for (int more = many_ ? 105 : 6; more > 0; --more) {
      const std::string earlier = std::to_string(dice_.Between(first, number_));
      Make({dice_.Pick(kSmallUnits)}, kDue.front(), earlier);
    }
  }

  void Do(const Words& command, bool may_leave_some = false) {
    Words line = {"env",      fmt::format("PATH={}:{}", PostgresProgram(""), std::getenv("PATH")),
                  Tablegcd(), "do",
                  "--config", files_ / "config.yaml"};
    line.insert(line.end(), command.begin(), command.end());
    const Ended ended = testing::Execute({line});
    scene_.Note(fmt::format("tablegcd do {}: {}", fmt::join(command, " "), ended.err));
    if (ended.status != 0 && !(may_leave_some && ended.status == 3))
      throw Violation("{} ended with status {}:\n{}{}", fmt::join(command, " "), ended.status,
                      ended.out, ended.err);
    Note("a unit came back because another needed it",
         ended.out.find("has returned too") != std::string::npos ? 1 : 0);
  }

  void Note(const std::string& event, int64_t count) {
    if (count > 0) events_[event] += count;
  }

  void Tally() {
    const int64_t dropped = Count("tablegc.ledger WHERE event = 'dropped' AND root IN (0, relid)");
    Note(whole_ ? "a schema was dropped" : "a table or a tree was dropped", dropped);
    Note("more than 100 units were dropped at once", dropped > 100 ? 1 : 0);
    Note("a unit took several files", Count("tablegc.archives WHERE part_of IS NOT NULL"));
    for (const std::string& failure :
         scene_.unseen().Column("SELECT DISTINCT coalesce(failure, error) FROM tablegc.archived "
                                "JOIN tablegc.archives a ON a.id = archive WHERE NOT proven")) {
      if (!RE2::PartialMatch(failure, *kKnownLimits))
        throw Violation("a unit has failed its proof: {}", failure);
      Note("a unit failed its proof", 1);
    }
  }

  // Restores some units by name, and then the rest by a filter or by their runs.
  void RestoreInRandomOrder() {
    Words names = scene_.unseen().Column(
        "SELECT DISTINCT CASE kind WHEN 'schema' THEN quote_ident(schema_name) ELSE "
        "format('%I.%I', schema_name, table_name) END"
        " FROM tablegc.archived WHERE root IN (0, id) ORDER BY 1");
    for (int left = dice_.Between(0, 4); left > 0 && !names.empty(); --left) {
      const std::string name = dice_.Pick(names);
      std::erase(names, name);
      Do(whole_ ? Words{"restore", "--whole-schema", name} : Words{"restore", name});
      Note("a unit was restored by name", 1);
    }
    const auto runs = [this] {
      return scene_.unseen().Column(
          "SELECT run_id FROM tablegc.present_marks WHERE kind = 'quarantine' UNION SELECT run_id "
          "FROM tablegc.archived"
          " WHERE root IN (0, id) AND (moved_to, moved_as) NOT IN (SELECT moved_to, moved_as FROM "
          "tablegc.returned) ORDER BY 1");
    };
    if (dice_.Percent(30) && !runs().empty()) Do({"restore", "--schema", "backup_*", "--yes"});
    for (int tries = 0; tries < 2 && !runs().empty(); ++tries)
      Do({"restore", "--run", dice_.Pick(runs())});
  }

  Scene& scene_;
  Dice dice_;
  ArchiveEvents& events_;
  const bool whole_;
  const bool many_;
  const int64_t version_ =
      scene_.unseen().Int("SELECT current_setting('server_version_num')::int / 10000");
  const TempDir files_;
  int number_ = 0;
};

}  // namespace

std::optional<std::string> PlayArchives(const Stage& stage, uint64_t seed, ArchiveEvents& events) {
  std::string transcript;
  Scene scene(stage, transcript);
  try {
    ArchivePlay(scene, seed, events).Execute();
  } catch (const std::exception& error) {
    return scene.Report(seed, error.what());
  }
  return std::nullopt;
}

}  // namespace tablegc::testing::model
