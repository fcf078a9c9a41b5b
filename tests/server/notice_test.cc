// Telling owners before and after their tables are taken.

#include <filesystem>

#include "absl/strings/str_replace.h"
#include "tests/server/people.h"

namespace tablegc::testing {
namespace {

class NoticeTest : public PeopleTest {
 protected:
  NoticeTest() {
    admin_("CREATE ROLE other LOGIN; GRANT other TO gc; GRANT ALL ON SCHEMA scratch TO other");
    app_.Repeat(1, 2, "CREATE TABLE scratch.tmp_# AS SELECT # AS a");
    Program("cat >>\"$1\"");
  }

  // Replaces the `notify` program, whose first argument is the file of letters.
  void Program(const std::string& script) const {
    std::filesystem::permissions(files_.Write("notify", "#!/bin/sh\n" + script + "\n"),
                                 std::filesystem::perms::owner_all);
  }

  std::string Notifying(const std::string& keys = "action: quarantine") const {
    return fmt::format(
        "notify: ['{}', '{}']\nrules: [{{name: tmp, tables: 'tmp_*', older_than: 0s, notice: 7d, "
        "{}}}]\n",
        files_ / "notify", files_ / "letters; $HOME", keys);
  }

  Ended Do(const std::string& config, Arguments arguments) const {
    arguments.insert(arguments.begin(),
                     {Tablegc(), "--config", files_.Write("gc.yaml", Config(config))});
    return Execute({arguments});
  }
  Ended Run(const std::string& config) const { return Do(config, {"run", "--yes"}); }

  // Returns the letters that have come since the last call.
  std::vector<Json> NewLetters() {
    const std::string path = files_ / "letters; $HOME";
    std::vector<Json> letters;
    if (!std::filesystem::exists(path)) return letters;
    for (const std::string& line : LinesOf(ReadFile(path))) {
      if (!line.empty()) letters.emplace_back(line);
    }
    std::filesystem::remove(path);
    return letters;
  }

  void LetPass(const std::string& time) {
    admin_(
        fmt::format("UPDATE tablegc.notices SET told_at = told_at - interval '{0}';"
                    "UPDATE tablegc.sightings SET first_seen = first_seen - interval '{0}',"
                    " idle_since = idle_since - interval '{0}'",
                    time));
  }

  const TempDir files_;
};

TEST_F(NoticeTest, ATableGoesNoSoonerThanTheNoticeAfterItsOwnerWasTold) {
  server_.Connect("other")("CREATE TABLE scratch.\"tmp_it's\" ()");
  const std::string config = Notifying("action: quarantine, signpost: true");
  ASSERT_EQ(Run(config).status, 0);
  std::vector<Json> letters = NewLetters();
  ASSERT_THAT(letters, SizeIs(2));
  EXPECT_EQ(letters[0].Text("event"), "upcoming");
  EXPECT_EQ(letters[0].Text("owner"), "app");
  EXPECT_THAT(letters[0].Each("tables", "name"), ElementsAre("scratch.tmp_1", "scratch.tmp_2"));
  EXPECT_THAT(letters[0].Text("text"), HasSubstr("scratch.tmp_1 can be quarantined by rule tmp"));
  server_.Connect("other")(letters[1].Text("tables.0.keep_with"));

  LetPass("6 days 23 hours");
  ASSERT_EQ(Run(config).status, 0);
  EXPECT_THAT(NewLetters(), IsEmpty());
  EXPECT_THAT(Tables(), SizeIs(3));
  EXPECT_THAT(Unwrapped(Do(config, {"why", "scratch.tmp_1"}).out),
              HasSubstr("The owner was told at"));
  EXPECT_THAT(Do(config, {"upcoming", "--within", "2h"}).out, HasSubstr("scratch.tmp_1"));

  LetPass("1 hour");
  ASSERT_EQ(Run(config).status, 0);
  EXPECT_THAT(Tables(), ElementsAre("tmp_it's"));
  EXPECT_THAT(admin_.Column("SELECT note FROM tablegc.ledger WHERE event = 'quarantined'"),
              AllOf(SizeIs(2), Each(HasSubstr("its owner was told at"))));
  letters = NewLetters();
  ASSERT_THAT(letters, SizeIs(1));
  EXPECT_EQ(letters[0].Text("event"), "quarantined");
  EXPECT_EQ(letters[0].Text("tables.0.action"), "drop");

  EXPECT_FALSE(server_.Connect("app").Try("TABLE scratch.tmp_2").ok());
  ASSERT_TRUE(Eventually([&] {
    Run(config);
    return !(letters = NewLetters()).empty();
  }));
  EXPECT_EQ(letters[0].Text("event"), "flagged");
  EXPECT_THAT(letters[0].Each("tables", "name"), ElementsAre("scratch.tmp_2"));
  app_(letters[0].Text("tables.0.keep_with"));
  Run(config);
  EXPECT_EQ(app_.Int("TABLE scratch.tmp_2"), 2);
  EXPECT_THAT(NewLetters(), IsEmpty());
}

TEST_F(NoticeTest, ATableWhoseNoticeFailedStaysUntilTheNoticeHasGoneOut) {
  const std::string config = Notifying("action: drop");
  Program("echo the relay is down >&2; exit 75");
  EXPECT_THAT(Run(config).err, HasSubstr("the relay is down"));
  LetPass("30 days");
  EXPECT_EQ(Run(config).status, 3);
  EXPECT_THAT(Unwrapped(Do(config, {"why", "scratch.tmp_1"}).out),
              HasSubstr("could not be told: notify ended with status 75: the relay is down"));
  EXPECT_THAT(Unwrapped(Do(config, {"doctor"}).out), HasSubstr("the relay is down"));

  Program("cat >>\"$1\"");
  Run(config);
  EXPECT_THAT(Do(config, {"doctor"}).out, Not(HasSubstr("could not be told")));
  EXPECT_THAT(NewLetters(), SizeIs(1));
  EXPECT_EQ(Run(config).status, 0);
  EXPECT_THAT(Tables(), SizeIs(2)) << "the notice counts from its delivery";
  LetPass("7 days");
  Run(config);
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(NoticeTest, AFailureIsSeenThoughTheParentOfTablegcIgnoresItsChildren) {
  Program("exit 75");
  const Ended run = Execute({{"env", "--ignore-signal=CHLD", Tablegc(), "--config",
                              files_.Write("gc.yaml", Config(Notifying())), "run", "--yes"}});
  EXPECT_THAT(run.err, HasSubstr("status 75"));
  EXPECT_EQ(admin_.Int("SELECT count(told_at) FROM tablegc.notices"), 0);
}

TEST_F(NoticeTest, ATableThatWasNeverAnalyzedIsNotSaidToBeEmpty) {
  app_("ANALYZE scratch.tmp_2");
  ASSERT_EQ(Run(Notifying()).status, 0);
  EXPECT_THAT(NewLetters().at(0).Each("tables", "bytes"), ElementsAre("", "8192"));
}

TEST_F(NoticeTest, AProgramThatHangsIsEndedWithItsChildrenAndCostsOtherOwnersNothing) {
  server_.Connect("other")("CREATE TABLE scratch.tmp_3 ()");
  const std::string config = Notifying() + "limits: {notify_timeout: 2s}";
  Program(fmt::format(R"(letter=$(cat)
case $letter in *'"owner":"app"'*) sleep 600 & echo $! >'{}'; wait ;; esac
printf '%s\n' "$letter" >>"$1")",
                      files_ / "child"));
  EXPECT_THAT(Run(config).err, HasSubstr("did not finish within 2 seconds"));
  const std::string child(absl::StripAsciiWhitespace(ReadFile(files_ / "child")));
  EXPECT_TRUE(Eventually([&] { return !std::filesystem::exists("/proc/" + child + "/cwd"); }));
  Run(config);
  const std::vector<Json> letters = NewLetters();
  ASSERT_THAT(letters, SizeIs(1));
  EXPECT_EQ(letters[0].Text("owner"), "other");
}

TEST_F(NoticeTest, ANoticeIsVoidAfterAHoldANewOwnerANewNameOrAStricterAction) {
  app_.Repeat(3, 4, "CREATE TABLE scratch.tmp_# ()");
  Run(Notifying());
  NewLetters();
  app_("SELECT tablegc.hold('scratch.tmp_1'); ALTER TABLE scratch.tmp_2 RENAME TO tmp_22");
  admin_("ALTER TABLE scratch.tmp_3 OWNER TO other");
  Do(Notifying(), {"pause"});
  Run(Notifying());
  EXPECT_THAT(NewLetters(), IsEmpty()) << "nobody is told during a pause";
  app_("SELECT tablegc.unhold('scratch.tmp_1')");
  Do(Notifying(), {"resume"});
  LetPass("8 days");

  const auto due = [&](const std::string& config) {
    return Json(Do(config, {"--json", "plan"}).out).Each("plans.0.due_tables", "name");
  };
  EXPECT_THAT(due(Notifying()), ElementsAre("scratch.tmp_4"));
  EXPECT_THAT(due(Notifying("action: drop")), IsEmpty());
}

TEST_F(NoticeTest, ACleanUpThatIsCalledOffAndResumedIsAnnouncedAgain) {
  Run(Notifying("action: drop"));
  admin_("ALTER TABLE scratch.tmp_1 OWNER TO other");
  Run(Notifying("action: drop"));
  admin_("ALTER TABLE scratch.tmp_1 OWNER TO app");
  LetPass("8 days");
  Run(Notifying("action: drop"));
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));

  Run(Notifying("action: report"));
  LetPass("90 days");
  NewLetters();
  Run(Notifying("action: drop"));
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
  EXPECT_THAT(NewLetters(), SizeIs(1));
}

TEST_F(NoticeTest, AShorterNoticeBreaksNoPromise) {
  Run(Notifying("action: drop"));
  const std::string shorter = absl::StrReplaceAll(Notifying("action: drop"), {{"7d", "1s"}});
  LetPass("6 days");
  Run(shorter);
  EXPECT_THAT(Tables(), SizeIs(2));
  LetPass("1 day");
  Run(shorter);
  EXPECT_THAT(Tables(), IsEmpty());
}

TEST_F(NoticeTest, AnotherConfigurationThatKeepsTheTableVoidsNoNotice) {
  const std::string other = files_.Write(
      "other.yaml", fmt::format("postgres: {}\nmanaged_schemas: scratch\nnotify: 'true'\nrules: "
                                "[{{name: last, tables: 'tmp_*', keep_last: 3, action: drop}}]",
                                server_.Conninfo()));
  Run(Notifying("action: drop"));
  MustExecute({{Tablegc(), "--config", other, "run", "--yes"}});
  LetPass("8 days");
  Run(Notifying("action: drop"));
  EXPECT_THAT(Tables(), IsEmpty());
  EXPECT_THAT(NewLetters(), SizeIs(1));
}

TEST_F(NoticeTest, ARuleThatArchivesAndDropsAnnouncesADrop) {
  Run(Notifying("action: drop, archive_to: shelf"));
  const std::vector<Json> letters = NewLetters();
  ASSERT_THAT(letters, SizeIs(1));
  EXPECT_THAT(letters[0].Each("tables", "action"), ElementsAre("drop", "drop"));
}

TEST_F(NoticeTest, TheOwnerOfAWholeSchemaCanRunEveryStatementInItsLetter) {
  const std::string config = fmt::format(
      "postgres: {}\nmanaged_schemas: 'ci_*'\nnotify: ['{}', '{}']\n"
      "rules: [{{name: ci, whole_schemas: 'ci_*', older_than: 0s, action: quarantine}}]",
      server_.Conninfo(), files_ / "notify", files_ / "letters; $HOME");
  app_("CREATE SCHEMA ci_1 CREATE TABLE t (a int) CREATE VIEW v AS TABLE t");
  const std::string path = files_.Write("schemas.yaml", config);
  ASSERT_EQ(Execute({{Tablegc(), "--config", path, "run", "--yes"}}).status, 0);
  const std::vector<Json> letters = NewLetters();
  ASSERT_THAT(letters, SizeIs(1));
  const std::vector<std::string> statements = letters[0].Each("tables", "keep_with");
  EXPECT_THAT(statements, SizeIs(3));
  for (const std::string& statement : statements)
    EXPECT_TRUE(app_.Try(statement).ok()) << statement;
  EXPECT_EQ(admin_.Int("SELECT count(*) FROM tablegc.marks WHERE kind = 'hold'"), 3);
}

TEST_F(NoticeTest, ATableThatIsUsedAfterItsNoticeIsAnnouncedAgainOnceItIsIdle) {
  const std::string config = Notifying("action: drop, idle_for: 1d");
  Run(config);
  LetPass("2 days");
  Run(config);
  ASSERT_THAT(NewLetters(), SizeIs(1));
  server_.Connect("app")("INSERT INTO scratch.tmp_1 VALUES (3)");
  ASSERT_TRUE(Eventually([&] {
    Run(config);
    return admin_.Int("SELECT count(*) FROM tablegc.sightings WHERE used") > 0;
  }));
  LetPass("30 days");
  Run(config);
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
  const std::vector<Json> letters = NewLetters();
  ASSERT_THAT(letters, SizeIs(1));
  EXPECT_THAT(letters[0].Each("tables", "name"), ElementsAre("scratch.tmp_1"));
}

TEST_F(NoticeTest, AUnitWaitsForTheOwnerOfEachMemberAndABlockedTableIsNotAnnounced) {
  app_(
      "CREATE TABLE scratch.keyed (a int);"
      "ALTER TABLE scratch.tmp_1 ADD PRIMARY KEY (a);"
      "ALTER TABLE scratch.keyed ADD FOREIGN KEY (a) REFERENCES scratch.tmp_1;"
      "GRANT SELECT ON scratch.tmp_2 TO other");
  const std::string config = Notifying("action: drop, take_along: views");
  Run(config);
  std::vector<Json> letters = NewLetters();
  ASSERT_THAT(letters, SizeIs(1));
  EXPECT_THAT(letters[0].Each("tables", "name"), ElementsAre("scratch.tmp_2"));

  server_.Connect("other")("CREATE VIEW scratch.newer AS TABLE scratch.tmp_2");
  LetPass("8 days");
  Run(config);
  EXPECT_THAT(Tables(), SizeIs(3));
  letters = NewLetters();
  ASSERT_THAT(letters, SizeIs(1));
  EXPECT_EQ(letters[0].Text("owner"), "other");
  EXPECT_EQ(letters[0].Text("tables.0.part_of"), "scratch.tmp_2");
  LetPass("8 days");
  Run(config);
  EXPECT_THAT(Tables(), ElementsAre("keyed", "tmp_1"));
}

TEST_F(NoticeTest, ABatchChecksTheNoticeAgain) {
  Run(Notifying("action: drop"));
  LetPass("8 days");
  Serve(Notifying("action: drop"));
  Sql owner_changes = server_.Connect("postgres");
  owner_changes("BEGIN; ALTER TABLE scratch.tmp_1 OWNER TO other; LOCK scratch.tmp_1");
  Process run(CollectCommand());
  ASSERT_TRUE(Eventually([&] { return Tables().size() == 1; }));
  owner_changes("COMMIT");
  EXPECT_THAT(run.Wait().out, HasSubstr("the notice to its owner no longer applies"));
  EXPECT_THAT(Tables(), ElementsAre("tmp_1"));
}

TEST_F(NoticeTest, TwoServicesTellEachOwnerOnce) {
  Program("sleep 1; cat >>\"$1\"");
  const std::string config = Notifying() + "survey_interval: 50ms";
  const Service second(Config(config));
  Serve(config);
  ASSERT_TRUE(Eventually([&] {
    return ReasonOf("scratch.tmp_2") == "REASON_AWAITS_NOTICE" &&
           admin_.Int("SELECT count(told_at) FROM tablegc.notices") == 2;
  }));
  ASSERT_TRUE(Eventually([&] {
    return admin_.Int(
               "SELECT count(*) FROM tablegc.surveys, tablegc.notices"
               " WHERE at > told_at + interval '2 seconds'") > 0;
  }));
  std::vector<std::string> names;
  for (const Json& letter : NewLetters())
    std::ranges::copy(letter.Each("tables", "name"), std::back_inserter(names));
  EXPECT_THAT(names, ::testing::UnorderedElementsAre("scratch.tmp_1", "scratch.tmp_2"));
}

TEST_F(NoticeTest, ANoticeNeedsAProgramAndTheProgramNeedsNoShell) {
  EXPECT_THAT(Run("rules: [{name: a, tables: a, older_than: 1d, notice: 1d, action: drop}]").err,
              HasSubstr("rules[0].notice: it needs `notify`"));
  EXPECT_THAT(Run("notify: mail -s secret").err,
              AllOf(HasSubstr("write a list"), Not(HasSubstr("secret"))));
  std::filesystem::remove(files_ / "notify");
  EXPECT_THAT(Run(Notifying()).err, HasSubstr("notify could not be started"));
}

TEST_F(NoticeTest, TheExamplesDeliverByMailAndToAWebhook) {
  app_("CREATE TABLE scratch.\"tmp_größe <!channel>\" ()");
  const std::string smtp = std::to_string(FreePort());
  const std::string http = std::to_string(FreePort());
  const std::string got = files_.Write("got", "");
  const std::string script = TABLEGC_SOURCE "/tests/server/receivers.py";
  const Process receivers({{"/usr/bin/python3", script, smtp, http, got}});
  ASSERT_TRUE(Eventually([&] { return ReadFile(got) == "ready\n"; })) << receivers.err();
  const auto tell = [&](const std::string& command) {
    admin_("DO $$ BEGIN DELETE FROM tablegc.notices; EXCEPTION WHEN OTHERS THEN END $$");
    return Run(fmt::format("notify: [env, no_proxy=127.0.0.1, {}/examples/{}]\n"
                           "rules: [{{name: tmp, tables: 'tmp_*', older_than: 0s, notice: 7d, "
                           "action: drop}}]",
                           TABLEGC_SOURCE, command))
        .err;
  };

  const std::string mail =
      "notify_mail.py, --from, gc@example.com, --server, '127.0.0.1:" + smtp + "'";
  EXPECT_THAT(tell(mail), HasSubstr("there is no address for role app"));
  EXPECT_THAT(tell(mail + ", --domain, example.com"), Not(HasSubstr("could not tell")));
  tell(mail + ", --to, app=team@example.com");
  EXPECT_THAT(
      ReadFile(got),
      AllOf(HasSubstr("mail to ['app@example.com']: tablegc will take 3 tables of role app"),
            HasSubstr("mail to ['team@example.com']"), HasSubstr("tmp_größe <!channel>")));

  const std::string url = "http://127.0.0.1:" + http;
  EXPECT_THAT(tell("notify_webhook.py, " + files_.Write("url", url + "/secret\n")),
              AllOf(HasSubstr("404"), Not(HasSubstr("secret"))));
  tell("notify_webhook.py, " + files_.Write("url", url + "/hook\n"));
  EXPECT_THAT(ReadFile(got), AllOf(HasSubstr("posted {\"text\": "), HasSubstr("&lt;!channel&gt;")));
}

}  // namespace
}  // namespace tablegc::testing
