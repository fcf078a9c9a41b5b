// The manual's commands and configurations, as written. docs/contributing/testing.md says what
// becomes of each kind of block.

#include <algorithm>
#include <deque>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "absl/strings/str_split.h"
#include "tests/security/keys.h"
#include "tests/server/fixture.h"

namespace tablegc::testing {
namespace {

namespace fs = std::filesystem;

struct Block {
  std::string section;
  std::string language;  // Empty for a line that is only indented like code.
  std::string text;
};

std::deque<Block> BlocksOf(const std::string& path) {
  const std::vector<std::string> lines = absl::StrSplit(ReadFile(path), '\n');
  std::deque<Block> blocks;
  std::string section;
  bool fenced = false;
  for (const std::string& line : lines) {
    const size_t indent = line.find_first_not_of(' ');
    if (indent != std::string::npos && line.substr(indent).starts_with("```")) {
      fenced = !fenced;
      if (fenced) blocks.push_back({section, line.substr(indent + 3), ""});
    } else if (fenced) {
      blocks.back().text += line + "\n";
    } else if (line.starts_with("## ")) {
      section = line.substr(3);
    } else if (line.starts_with("    ")) {
      blocks.push_back({section, "", line});
    }
  }
  return blocks;
}

// A reader with a shell in a checkout, and the database that the manual describes.
class ManualTest : public ServerTest {
 protected:
  ManualTest() {
    admin_(
        "CREATE ROLE etl LOGIN; GRANT CREATE ON DATABASE app TO etl;"
        "ALTER SCHEMA scratch OWNER TO etl; CREATE SCHEMA sales AUTHORIZATION etl");
    MakeMess();
    MakeTheMessOld();

    fs::create_directory(home_ / "build");
    fs::create_directory_symlink(fs::absolute(Programs()), home_ / "build/bin");
    fs::create_directory_symlink(TABLEGC_SOURCE "/deploy", home_ / "deploy");
    Export(fmt::format("PGHOST=127.0.0.1 PGPORT={} PSQLRC=/dev/null PATH='{}':$PATH",
                       server_.port(), PostgresProgram("")));
  }

  void Export(const std::string& variables) const {
    std::ofstream(home_ / "variables", std::ios::app) << "export " << variables << "\n";
  }

  // Follows the page up to that section, or to its end. Returns what the commands printed.
  std::string FollowTo(const std::string& section = "the end") {
    std::string printed;
    for (; !blocks_.empty() && blocks_.front().section != section; blocks_.pop_front())
      printed += Follow(blocks_.front());
    EXPECT_EQ(blocks_.empty(), section == "the end") << "there is no section " << section;
    return printed;
  }

  int64_t Rows(const std::string& table) { return admin_.Int("SELECT count(*) FROM " + table); }

  std::deque<Block> blocks_;
  TempDir home_;

 private:
  void MakeMess() const {
    Sql etl = server_.Connect("etl");
    etl("CREATE TABLE sales.orders AS SELECT generate_series(1, 20000) AS id;"
        "CREATE TABLE sales.events (day date) PARTITION BY RANGE (day);"
        "CREATE TABLE sales.events_now PARTITION OF sales.events"
        "  FOR VALUES FROM ('2024-02-01') TO (MAXVALUE);"
        "CREATE TABLE scratch.import_leads (id int); CREATE TABLE scratch.cache_prices (id int)");
    etl.Repeat(10, 21,
               "CREATE TABLE sales.orders_bak_202403# AS TABLE sales.orders;"
               "CREATE TABLE sales.events_202401# PARTITION OF sales.events"
               "  FOR VALUES FROM ('2024-01-#') TO (date '2024-01-#' + 1);"
               "INSERT INTO sales.events SELECT '2024-01-#' FROM generate_series(1, 2000);"
               "CREATE SCHEMA pr_# CREATE TABLE orders (id int PRIMARY KEY)");
    etl.Repeat(1, 60, "CREATE TABLE scratch.tmp_# AS SELECT generate_series(1, 1000) AS id");
    etl("CREATE VIEW sales.summary AS TABLE scratch.tmp_7");
  }

  // The counters have been running for 40 days, in which only two tables have been read.
  void MakeTheMessOld() {
    const auto restart = [this](int days_ago) {
      server_.Stop();
      server_.Start(days_ago);
      admin_ = server_.Connect("postgres");
    };
    admin_("ANALYZE");
    restart(40);
    admin_("SELECT pg_stat_reset_shared('archiver'), pg_stat_reset()");
    restart(0);
    admin_("TABLE sales.orders; TABLE sales.events_now");
    restart(0);
    MustExecute({{"find", server_.data() + "/base", "-type", "f", "-exec", "touch", "-c", "-d",
                  "2024-03-10", "{}", "+"}});
  }

  std::string Follow(const Block& block) {
    const std::string& text = block.text;
    if (block.language == "sh" && text == "tablegcd --config tablegc.yaml\n") {
      StartService();
    } else if (block.language == "sh") {
      return Shell(text, text.ends_with("# exits with 3\n") ? 3 : 0);
    } else if (block.language == "sql") {
      return Shell("psql -U etl -v ON_ERROR_STOP=1 -f " + home_.Write("block.sql", text), 0);
    } else if (block.language == "yaml" && text.starts_with("# ")) {
      home_.Write(text.substr(2, text.find('\n') - 2), text);
    } else if (block.language != "text") {
      ADD_FAILURE() << "nothing runs this block:\n" << text;
    }
    return "";
  }

  std::string Shell(const std::string& commands, int status) const {
    const Ended ended =
        Execute({{"/bin/bash", "-e", "-o", "pipefail", "-c",
                  "cd '" + home_.path() + "'; . ./variables; trap 'export -p >variables' EXIT\n" +
                      commands}});
    if (ended.status != status) {
      throw std::runtime_error(
          fmt::format("{}\nexited with {}:\n{}{}", commands, ended.status, ended.out, ended.err));
    }
    return ended.out;
  }

  // Starts the service in the background, on free ports.
  void StartService() {
    service_.emplace(
        ReadFile(home_ / "tablegc.yaml"), Service::Arguments(),
        Service::Arguments{"env", "PGHOST=127.0.0.1", fmt::format("PGPORT={}", server_.port())});
    Export("TABLEGC_SERVER=" + service_->address());
  }
};

TEST_F(ManualTest, TheReadmeLeadsToARestoreInFiveCommandsAndThenToTheOwnersRestore) {
  blocks_ = BlocksOf(TABLEGC_SOURCE "/README.md");
  // Skip the first block, whose two commands would build the programs and run this very test.
  ASSERT_THAT(blocks_.at(0).text, ::testing::MatchesRegex("\\./dev demo[^\n]*\n\\./dev test\n"));
  blocks_.pop_front();
  int64_t commands = 0;
  for (const Block& block : blocks_) {
    if (block.section == "Tell the owners") break;
    if (block.language != "text") commands += std::ranges::count(block.text, '\n');
  }
  EXPECT_LE(commands, 5);

  Export("PGUSER=etl");
  const std::string before = Dump();
  EXPECT_THAT(FollowTo("Quarantine it, and undo that"),
              HasSubstr("sales.*_bak*: 12 backup tables"));
  EXPECT_EQ(admin_.Text("SELECT to_regnamespace('tablegc')"), "");

  EXPECT_THAT(FollowTo("Tell the owners"), HasSubstr("tablegc do restore --run 1"));
  EXPECT_EQ(Ledger("quarantined"), 12);
  EXPECT_EQ(Ledger("restored"), 12);
  EXPECT_TRUE(Dump() == before);

  EXPECT_THAT(FollowTo(), ::testing::ContainsRegex("import_leads +flagged"));
  EXPECT_THAT(ReadFile(home_ / "notices.json"),
              AllOf(HasSubstr("scratch.import_leads can be quarantined by rule imports"),
                    HasSubstr(R"("event":"quarantined")")));
  EXPECT_EQ(admin_.Text("SELECT caller FROM tablegc.ledger WHERE event = 'restored'"
                        " AND table_name = 'import_leads'"),
            "role etl");
  EXPECT_TRUE(Dump() == before);
}

TEST_F(ManualTest, TheGuideWorksFromItsFirstBlockToItsLast) {
  blocks_ = BlocksOf(TABLEGC_SOURCE "/docs/guide.md");
  Export("PGUSER=postgres PATH='" + (home_ / "build/bin") + "':$PATH");
  const std::string schemas = "pg_namespace WHERE nspname ~ '^pr_'";

  EXPECT_THAT(FollowTo("Clear a backlog"), AllOf(HasSubstr("of app looks dead"),
                                                 HasSubstr("--table sales.orders_bak_20240310")));
  EXPECT_THAT(ReadFile(home_ / "garbage.html"), HasSubstr("sales.orders_bak_20240310"));
  EXPECT_THAT(ReadFile(home_ / "garbage.csv"), HasSubstr("sales.orders_bak_20240310,"));

  FollowTo("Keep it clean");
  EXPECT_THAT(Tables(), ElementsAre("cache_prices", "tmp_7"));
  EXPECT_THAT(Tables("sales"), ElementsAre("events", "events_now", "orders", "orders_bak_20240320",
                                           "orders_bak_20240321"));
  EXPECT_EQ(Rows(schemas), 1);
  EXPECT_EQ(Ledger("dropped"), 0);

  EXPECT_THAT(FollowTo("Undo"), HasSubstr("Owned by etl"));
  EXPECT_THAT(Tables(), ElementsAre("cache_prices", "stage_17", "tmp_7"));
  EXPECT_EQ(StateOf("scratch.stage_17"), "TABLE_STATE_LEASED");
  EXPECT_EQ(StateOf("sales.orders_bak_20240321"), "TABLE_STATE_HELD");

  FollowTo("Run it in production");
  EXPECT_EQ(Rows("scratch.tmp_42"), 1000);
  EXPECT_EQ(Rows("scratch.rescued_43"), 1000);
  EXPECT_EQ(Rows("scratch.tmp_59"), 1000);
  EXPECT_EQ(Rows("sales.events"), 24000);
  EXPECT_EQ(Rows(schemas), 2);

  EXPECT_THAT(FollowTo(), HasSubstr("The configuration is valid"));
  EXPECT_THAT(
      admin_.Column("SELECT table_name FROM tablegc.ledger WHERE event = 'dropped' ORDER BY 1"),
      ElementsAre("load_a", "load_b", "tmp_9"));
}

TEST_F(ManualTest, TheRecipesQuarantineWhatDbtNoLongerListsAndFreeSpace) {
  admin_("GRANT etl TO gc; GRANT EXECUTE ON FUNCTION pg_stat_file(text, boolean) TO gc");
  Export("PGUSER=gc PGDATABASE=app PATH='" + (home_ / "build/bin") + "':$PATH");
  fs::create_directory(home_ / "target");
  home_.Write("target/manifest.json", R"({
    "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"},
    "nodes": {
      "model.shop.orders": {"resource_type": "model", "schema": "sales", "alias": "orders"},
      "model.shop.events": {"resource_type": "model", "schema": "sales", "alias": "events"}},
    "sources": {}})");

  blocks_ = BlocksOf(TABLEGC_SOURCE "/docs/recipes.md");
  FollowTo("Free space on a full disk");
  EXPECT_EQ(Ledger("quarantined"), 12);
  EXPECT_EQ(Rows("sales.orders"), 20000);
  EXPECT_EQ(Rows("sales.events"), 24000);
  EXPECT_EQ(Ledger("dropped"), 0);

  // The second recipe is written for a database that has no configuration.
  blocks_.push_front({"", "sh", "tablegc do forget-configuration dbt\n"});
  admin_("SET ROLE etl");
  admin_.Repeat(10, 14, "CREATE TABLE sales.orders_bak_202402# AS TABLE sales.orders");
  admin_("RESET ROLE");
  FollowTo();
  EXPECT_EQ(Ledger("dropped"), 12 + 3);
  EXPECT_THAT(Tables("sales"),
              ::testing::IsSupersetOf({"orders", "orders_bak_20240213", "orders_bak_20240214"}));
}

TEST_F(ManualTest, TheCommandsOfTheLastReleasesReadmeStillWork) {
  blocks_ = BlocksOf(TABLEGC_SOURCE "/tests/product/stored/readme_0.2.0.md");
  // Skip the first block, whose `./dev demo` and `./dev test` would run this very test again.
  blocks_.pop_front();
  Export("PGUSER=etl");
  const std::string before = Dump();
  EXPECT_THAT(FollowTo(), HasSubstr("sales.*_bak*: 12 backup tables"));
  EXPECT_EQ(Ledger("quarantined"), 12);
  EXPECT_EQ(Ledger("restored"), 12);
  EXPECT_TRUE(Dump() == before);
}

TEST_F(ManualTest, TheCommandsOfTheLastReleasesGuideStillWork) {
  blocks_ = BlocksOf(TABLEGC_SOURCE "/tests/product/stored/guide_0.2.0.md");
  Export("PGUSER=postgres PATH='" + (home_ / "build/bin") + "':$PATH");
  FollowTo("Keep it clean");
  EXPECT_THAT(Tables(), ElementsAre("cache_prices", "tmp_7"));
  EXPECT_THAT(Tables("sales"), ElementsAre("events", "events_now", "orders", "orders_bak_20240320",
                                           "orders_bak_20240321"));

  FollowTo("Run it in production");
  for (const char* table : {"scratch.tmp_42", "scratch.rescued_43", "scratch.tmp_59"})
    EXPECT_EQ(Rows(table), 1000);
  EXPECT_EQ(Rows("sales.events"), 24000);
  EXPECT_THAT(FollowTo(), HasSubstr("The configuration is valid"));
  EXPECT_THAT(
      admin_.Column("SELECT table_name FROM tablegc.ledger WHERE event = 'dropped' ORDER BY 1"),
      ElementsAre("load_a", "load_b", "tmp_9"));
}

TEST_F(ManualTest, RemovingTablegcLeavesTheDatabaseAsItWas) {
  Export("PGUSER=postgres PATH='" + (home_ / "build/bin") + "':$PATH");
  const std::string before = Dump();
  blocks_ = BlocksOf(TABLEGC_SOURCE "/docs/guide.md");
  FollowTo("Keep it clean");
  ASSERT_GT(Ledger("quarantined"), 80);

  blocks_ = BlocksOf(TABLEGC_SOURCE "/docs/removing.md");
  FollowTo();
  EXPECT_THAT(ReadFile(home_ / "tablegc-history.json"), HasSubstr("scratch.tmp_42"));
  EXPECT_EQ(Rows("pg_namespace WHERE nspname ~ '^tablegc'"), 0);
  EXPECT_EQ(Rows("pg_roles WHERE rolname = 'gc'"), 0);
  EXPECT_TRUE(Dump() == before);
}

// Adds the minimum that makes a block a whole configuration, if the block has only some rules or
// keys.
std::string Completed(const std::string& yaml) {
  if (yaml.find("managed_schemas:") != std::string::npos) return yaml;
  return std::string("managed_schemas: [scratch]\n") + (yaml.starts_with("- ") ? "rules:\n" : "") +
         yaml;
}

TEST(ManualConfigurationTest, EveryYamlBlockIsValid) {
  const Keys keys;
  fs::create_directory(keys / "tokens");
  fs::create_directory(keys / "tls");
  for (const std::string name : {"cron", "dba", "etl", "grafana"})
    keys.Write("tokens/" + name, Keys::Token(name));
  keys.Issue("tls/tls", "localhost");

  std::vector<std::string> pages = {TABLEGC_SOURCE "/README.md"};
  for (const auto& file : fs::recursive_directory_iterator(TABLEGC_SOURCE "/docs")) {
    if (file.path().extension() == ".md") pages.push_back(file.path().string());
  }
  int checked = 0;
  int for_prometheus = 0;
  for (const std::string& page : pages) {
    for (const Block& block : BlocksOf(page)) {
      if (block.language != "yaml") continue;
      if (block.text.starts_with("# prometheus.yml\n")) {
        ++for_prometheus;
        continue;
      }
      const Ended ended = Execute({{"env", "PGDATABASE=app", Tablegcd(), "--check-config",
                                    keys.Write("tablegc.yaml", Completed(block.text))}});
      EXPECT_EQ(ended.status, 0) << page << "\n" << block.text << ended.err;
      EXPECT_THAT(ended.out, Not(HasSubstr("Warning"))) << page << "\n" << block.text;
      ++checked;
    }
  }
  EXPECT_GE(checked, 10);
  EXPECT_EQ(for_prometheus, 1);
}

}  // namespace
}  // namespace tablegc::testing
