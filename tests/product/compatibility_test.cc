// Tests that the data and the API of earlier releases still work. docs/contributing/architecture.md
// says how to add to stored/.

#include <filesystem>
#include <set>

#include "google/protobuf/descriptor.pb.h"
#include "tests/server/fixture.h"
#include "tests/support/api.h"

namespace tablegc::testing {
namespace {

namespace pb = google::protobuf;

const std::string kStored = TABLEGC_SOURCE "/tests/product/stored/";

// One line for each thing that a program may rely on, in source, on the wire or in JSON.
std::set<std::string> Promises(const pb::FileDescriptorSet& api) {
  std::set<std::string> promises;
  for (const pb::FileDescriptorProto& file : api.file()) {
    const auto add = [&](const auto& parent, const auto& member, const std::string& more) {
      promises.insert(fmt::format("{} {}.{}.{} {}", file.name(), file.package(), parent.name(),
                                  member.name(), more));
    };
    for (const pb::ServiceDescriptorProto& service : file.service()) {
      for (const pb::MethodDescriptorProto& m : service.method()) {
        add(service, m,
            fmt::format("{} {} {} {}", m.input_type(), m.client_streaming(), m.output_type(),
                        m.server_streaming()));
      }
    }
    for (const pb::EnumDescriptorProto& type : file.enum_type()) {
      for (const auto& value : type.value()) add(type, value, std::to_string(value.number()));
    }
    for (const pb::DescriptorProto& message : file.message_type()) {
      EXPECT_EQ(message.nested_type_size() + message.enum_type_size(), 0)
          << "nested types are not guarded yet";
      for (const pb::FieldDescriptorProto& f : message.field()) {
        add(message, f,
            fmt::format(
                "{} {} {} {} {}", f.number(), int{f.label()}, int{f.type()}, f.type_name(),
                f.has_oneof_index() ? message.oneof_decl(f.oneof_index()).name() : std::string()));
      }
    }
  }
  return promises;
}

std::set<std::string> Broken(const pb::FileDescriptorSet& api) {
  const std::set<std::string> kept = Promises(api);
  std::set<std::string> broken;
  for (const auto& file : std::filesystem::directory_iterator(kStored)) {
    if (file.path().extension() != ".binpb") continue;
    pb::FileDescriptorSet stored;
    EXPECT_TRUE(stored.ParseFromString(ReadFile(file.path())));
    std::ranges::set_difference(Promises(stored), kept, std::inserter(broken, broken.end()));
  }
  return broken;
}

TEST(CompatibilityTest, TheApiKeepsAllThatItsStoredDescriptorsHave) {
  pb::FileDescriptorSet api;
  for (const pb::FileDescriptor* file : ApiFiles()) file->CopyTo(api.add_file());
  EXPECT_THAT(Broken(api), IsEmpty());

  api.mutable_file(0)->mutable_message_type(0)->mutable_field(0)->set_number(99);
  api.mutable_file(2)->mutable_service(0)->mutable_method(0)->set_name("Renamed");
  EXPECT_THAT(Broken(api), ElementsAre(HasSubstr("GetStatus"), HasSubstr("Table.name")));
}

int SchemaVersions() {
  const std::filesystem::directory_iterator migrations(TABLEGC_SOURCE
                                                       "/service/postgres/migrations");
  return static_cast<int>(std::distance(begin(migrations), end(migrations)));
}

class StoredTest : public ServerTest {
 protected:
  void Load(const std::string& dump) {
    app_("DROP SCHEMA scratch");
    MustExecute({{PostgresProgram("psql"), "-Xd", server_.Conninfo("postgres"), "-v",
                  "ON_ERROR_STOP=1", "-f", kStored + dump}});
  }
  int64_t Version() { return admin_.Int("SELECT max(version) FROM tablegc.migrations"); }
};

class StoredSchemaTest : public StoredTest, public ::testing::WithParamInterface<int> {};

// Each dump is of the state that stored/make-dump sets up.
TEST_P(StoredSchemaTest, OpensWhole) {
  Load(fmt::format("schema_{}.sql", GetParam()));
  service_.emplace(
      Config("ledger_retention: 36500d\n"
             "rules: [{name: all, tables: '*', older_than: 0s, action: drop}]"));

  EXPECT_THAT(service_->Ask({"status"}).Text("databases.0.message"), HasSubstr("for the record"));
  EXPECT_EQ(Version(), SchemaVersions());
  EXPECT_EQ(service_->Ask({"why", "scratch.held"}).Text("table.hold.note"), "audit");
  EXPECT_EQ(service_->Ask({"why", "scratch.leased"}).Text("table.lease.owner"), "job");
  EXPECT_EQ(StateOf("scratch.tmp_quarantined"), "TABLE_STATE_QUARANTINED");
  EXPECT_THAT(service_->Ask({"history", "--run", "1"}).Each("entries", "table"),
              ::testing::UnorderedElementsAre("scratch.tmp_quarantined", "scratch.released"));
  EXPECT_EQ(service_->Ask({"runs", "get", "1"}).Text("set_aside.0.table"), "scratch.tmp_needed");

  service_->Ask({"resume"});
  app_("DROP VIEW public.report");
  EXPECT_GT(Collect().Int("runs.0.id"), 1);
  service_->Ask({"restore", "scratch.tmp_quarantined"});
  EXPECT_THAT(Tables(), ElementsAre("held", "leased", "tmp_quarantined"));
  EXPECT_EQ(app_.Text("SELECT note FROM scratch.tmp_quarantined"), "precious");
}

// The dump is of the state that stored/make-pieces-dump sets up.
TEST_F(StoredTest, TreesThatWereQuarantinedInPiecesOverSeveralRunsReturnWhole) {
  Load("pieces_1.sql");
  ASSERT_GT(
      admin_.Int("SELECT count(DISTINCT run_id) FROM tablegc.marks WHERE table_name ~ 'whole'"), 1);
  service_.emplace(Config(""));
  EXPECT_EQ(service_->Ask({"why", "scratch.tmp_whole"}).Int("table.member_count"), 6);

  // End the quarantine of the pieces, but not that of their quarantined root. The other tree's root
  // is live, and gets a hold.
  admin_("UPDATE tablegc.marks SET keep_for = '0' WHERE parent <> 0");
  service_->Ask({"hold", "scratch.tmp_half"});
  service_->Ask({"resume"});
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);

  for (const auto& [root, rows] : {std::pair("tmp_whole", 40), {"tmp_half", 40}, {"tmp_base", 2}}) {
    service_->Ask({"restore", fmt::format("scratch.{}", root)});
    EXPECT_EQ(app_.Int(fmt::format("SELECT count(*) FROM scratch.{}", root)), rows);
  }
  EXPECT_THAT(Tables(), SizeIs(16));
  EXPECT_EQ(app_.Int("SELECT count(*) FROM pg_index WHERE NOT indisvalid"), 0);
}

TEST_F(StoredTest, ACommandThatOnlyLooksLeavesAnOlderSchemaAsItIsAndSaysHowToMigrate) {
  Load("schema_2.sql");
  const Ended preview = Execute({{Tablegcd(), "sweep", "--postgres", server_.Conninfo(), "--schema",
                                  "scratch", "--match", "*", "--older-than", "0s"}});
  EXPECT_EQ(preview.status, 1);
  EXPECT_THAT(Unwrapped(preview.err), HasSubstr("tablegc migrate"));
  const Ended report = Execute({{Tablegcd(), "report", "--postgres", server_.Conninfo()}});
  EXPECT_EQ(report.status, 0);
  EXPECT_THAT(report.err, HasSubstr("holds and leases are not shown"));
  EXPECT_EQ(Version(), 2);
}

TEST_F(StoredTest, ASweepKeepsOutOfTheSchemasOfAConfigurationThatHasNotBeenUpgradedYet) {
  Load("schema_2.sql");
  app_("CREATE TABLE scratch.tmp_excluded ()");
  MustExecute({{Tablegcd(), "do", "--postgres", server_.Conninfo(), "resume"}});
  const Command sweep = {{Tablegcd(), "sweep", "--postgres", server_.Conninfo(), "--schema",
                          "scratch", "--match", "tmp_ex*", "--older-than", "0s", "--yes"}};
  Execute(sweep);
  EXPECT_THAT(Tables(), Contains("tmp_excluded"));
  service_.emplace(Config(""));
  service_->Ask({"runs"});
  Execute(sweep);
  EXPECT_THAT(Tables(), Not(Contains("tmp_excluded")));
}

TEST_F(StoredTest, AFlagThatAnOlderSchemaHadInASightingMovesToTheMark) {
  Load("schema_2.sql");
  admin_("UPDATE tablegc.sightings SET used = true WHERE table_name = 'tmp_quarantined'");
  service_.emplace(Config(""));
  EXPECT_EQ(StateOf("scratch.tmp_quarantined"), "TABLE_STATE_FLAGGED");
}

TEST_F(StoredTest, TheModelOfAnOlderSchemaKeepsItsNumbers) {
  Load("schema_1.sql");
  const std::vector<std::string> before = admin_.Column(
      "SELECT unnest(ARRAY[coefficients[7], probes[8], probes[1]]) FROM tablegc.model");
  service_.emplace(Config(""));
  service_->Ask({"status"});
  EXPECT_EQ(admin_.Column("SELECT unnest(ARRAY[coefficients->'scan', timings->0->'work_seconds',"
                          " timings->0->'tables']::float8[]) FROM tablegc.model"),
            before);
}

INSTANTIATE_TEST_SUITE_P(Each, StoredSchemaTest, ::testing::Range(1, SchemaVersions() + 1));

}  // namespace
}  // namespace tablegc::testing
