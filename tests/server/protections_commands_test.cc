// Tests that a command does all that it was asked or says what is missing, and that other system
// users cannot give commands.
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "tests/server/ways_in.h"

namespace tablegc::testing {
namespace {

using CommandsTest = WaysInTest;

TEST_F(CommandsTest, AnEmptyValueIsRefusedInEveryCommand) {
  MakeTables({"scratch.tmp_1"});
  for (const char* option : {"--from", "--database", "--exclude", "--regex", "--kinds",
                             "--take-along", "--date-format", "--schema"}) {
    for (Arguments arguments : {Arguments{option, ""}, Arguments{option, " "},
                                Arguments{option + std::string("=")}, Arguments{option}}) {
      arguments.insert(arguments.end(), {"--json", "--schema", "scratch", "--match", "tmp_*"});
      EXPECT_EQ(Sweep(arguments).status, 2) << option << " " << arguments.at(1);
    }
  }
  EXPECT_EQ(
      Execute({{Tablegcd(), "report", "--postgres", server_.Conninfo(), "--database", ""}}).status,
      2);
  EXPECT_EQ(WithoutConfiguration({"hold", "--schema=", "--yes"}).status, 2);
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
  EXPECT_EQ(WithoutConfiguration({"hold", "scratch.tmp_1", "--note", ""}).status, 0);
}

TEST_F(CommandsTest, AHoldByNameAlsoHoldsWhatHadThatNameBefore) {
  const Arguments tables = {"scratch.tmp_by_command", "scratch.tmp_in_sql", "scratch.tmp_unheld"};
  MakeTables(tables);
  Configure(kQuarantineBriefly);
  RunOnce();
  MakeTables(tables);
  EXPECT_THAT(Try({"hold", "scratch.tmp_by_command"}).out, HasSubstr("in quarantine"));
  app_("SELECT tablegc.hold('scratch.tmp_in_sql')");
  for (int run = 0; run < 2; ++run) RunOnce();
  EXPECT_THAT(Quarantined(), ElementsAre("tmp_by_command", "tmp_in_sql"));
  EXPECT_THAT(Unwrapped(Try({"unhold", "scratch.tmp_by_command"}).out),
              HasSubstr("is in quarantine, and is held"));
}

TEST_F(CommandsTest, AHoldByFilterCoversEveryKindOfRelation) {
  MakeTables({"scratch.t"});
  Make("CREATE VIEW scratch.v AS SELECT 1; CREATE MATERIALIZED VIEW scratch.m AS SELECT 1");
  Configure("");
  Do({"hold", "--schema", "scratch", "--yes"});
  Sweep({"--schema", "scratch", "--match", "*", "--kinds", "table,view,materialized_view"});
  EXPECT_EQ(Ledger(), 0);
  EXPECT_EQ(Ledger("held"), 3);
}

TEST_F(CommandsTest, ARestoreAndTheUnholdThatItPrintsLeaveOtherHoldsAsTheyWere) {
  MakeTables({"scratch.tmp_audited", "scratch.tmp_1", "scratch.tmp_2"});
  Configure(kQuarantineTmp);
  RunOnce();
  Do({"hold", "scratch.tmp_audited", "--note", "audit"});
  const std::string out = Try({"restore", "--run", "1"}).out;
  MustExecute(
      {{"bash", "-c",
        fmt::format("PATH={}:$PATH; {}", Programs(), out.substr(out.rfind("tablegc --")))}});
  EXPECT_EQ(Told("scratch.tmp_audited", "hold.note"), "audit");
  EXPECT_EQ(Told("scratch.tmp_1", "state"), "TABLE_STATE_DUE");
}

TEST_F(CommandsTest, ARestoreOfARunNamesWhatHasBeenDroppedForGood) {
  MakeTables({"scratch.tmp_lost", "scratch.tmp_1", "scratch.tmp_2"});
  Configure(kQuarantineTmp);
  RunOnce();
  Do({"release", "scratch.tmp_lost"});
  RunOnce();
  Do({"restore", "scratch.tmp_2", "--as", "saved"});

  const Ended ended = Try({"restore", "--run", "1"});
  EXPECT_EQ(ended.status, 3);
  EXPECT_THAT(Unwrapped(ended.out), HasSubstr("cannot return: scratch.tmp_lost."));
  EXPECT_THAT(Tables(), ElementsAre("saved", "tmp_1"));
}

TEST_F(CommandsTest, ARestoreOfAnOlderGenerationThanTheLastThatWasDroppedSaysSo) {
  MakeTables({"scratch.tmp_1", "scratch.tmp_2"});
  Configure(kQuarantineTmp);
  RunOnce();
  MakeTables({"scratch.tmp_1"});
  Sweep({"--schema", "scratch", "--match", "tmp_*"});

  EXPECT_THAT(Do({"restore", "scratch.tmp_1"}, 3).Each("notes", ""),
              Contains(HasSubstr("not the latest")));
  Do({"restore", "scratch.tmp_2"});
}

// The tests run as root, since they install packages, and so can become `nobody`.
TEST_F(CommandsTest, WithoutCallersOnlyTheServicesOwnUserAndRootMayCall) {
  ASSERT_EQ(geteuid(), 0) << "this test needs a second system user";
  MakeTables({"scratch.t"});
  GiveToUnprivileged(files_.path());
  std::filesystem::copy(Tablegc(), files_ / "tablegc");
  const auto as_nobody = [&](const std::string& address) {
    return Execute(
        {{files_ / "tablegc", "--server", address, "register", "scratch.t", "--ttl", "1h"},
         "",
         true});
  };
  const std::string port = std::to_string(FreePort());
  const Arguments addresses = {"127.0.0.1:" + port, "unix:" + files_ / "socket"};
  Configure(fmt::format("listen: ['localhost:{}', '{}']\nmetrics_listen: 127.0.0.1:0", port,
                        addresses[1]));
  Process service(
      {{"bash", "-c", R"(umask 0; exec "$0" --config "$1")", Tablegcd(), files_ / "main.yaml"}});

  for (const std::string& address : addresses) {
    EXPECT_EQ(Execute({{Tablegc(), "--server", address, "status"}}).status, 0) << service.err();
    const Ended refused = as_nobody(address);
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(Unwrapped(refused.err), HasSubstr("add you to `callers`"));
  }
  EXPECT_EQ(Told("scratch.t", "state"), "TABLE_STATE_KEPT");

  const Service test_mode("", {"--embedded"});
  EXPECT_THAT(as_nobody(test_mode.address()).err, HasSubstr("there is no table scratch.t"));
}

}  // namespace
}  // namespace tablegc::testing
