#include "client/cli/collect_view.h"
#include "client/cli/json.h"
#include "client/cli/layout.h"
#include "common/text/printable.h"
#include "gmock/gmock.h"
#include "google/protobuf/util/json_util.h"
#include "gtest/gtest.h"

namespace tablegc::cli {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Printed(JsonWriter& json) {
  ::testing::internal::CaptureStdout();
  json.Flush();
  return ::testing::internal::GetCapturedStdout();
}

std::string ToJson(const google::protobuf::Message& message) {
  return Printed(JsonWriter().Object(message));
}

TEST(Json, CountsAreNumbersAndTextStaysText) {
  v1::Plan plan;
  plan.set_id("123");
  plan.set_drop_count(9'007'199'254'740'993);
  plan.add_batches()->set_table_count(4);
  plan.add_notes(R"("size_bytes":"1"}\)");
  EXPECT_THAT(ToJson(plan),
              AllOf(HasSubstr(R"("id":"123")"), HasSubstr(R"("drop_count":9007199254740993)"),
                    HasSubstr(R"("table_count":4)"), HasSubstr(R"("lock_budget":0)"),
                    HasSubstr(R"("notes":["\"size_bytes\":\"1\"}\\"])")));
}

TEST(Json, IsWhatProtobufReadsBack) {
  v1::Table table;
  table.set_name("\"é<\u202e\n\x7f\\");
  table.set_id(4'000'000'000);
  table.set_state(v1::TABLE_STATE_DUE);
  table.set_reason(static_cast<v1::Reason>(9999));
  table.mutable_due_time()->set_nanos(1000);
  table.mutable_lease()->mutable_ttl()->set_seconds(90);
  table.mutable_lease()->add_take_along(v1::TAKE_ALONG_PARTITIONS);
  const std::string json = ToJson(table);
  EXPECT_THAT(json, AllOf(HasSubstr(R"("due_time":"1970-01-01T00:00:00.000001Z")"),
                          HasSubstr(R"("ttl":"90s")"), HasSubstr(R"("rule":"")"),
                          ::testing::Not(HasSubstr("hold"))));
  v1::Table read;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(text::Printable(json), &read).ok());
  EXPECT_EQ(read.SerializeAsString(), table.SerializeAsString());
}

TEST(Json, IsComposedFromParts) {
  v1::KindCount count;
  JsonWriter json;
  json.BeginObject().Key("a").BeginArray().Number(1).BeginObject().EndObject().EndArray();
  EXPECT_EQ(Printed(json), R"({"a":[1,{}])");
  json.Fields(count).Key("b").String("\"").EndObject();
  EXPECT_EQ(Printed(json), R"(,"kind":"KIND_UNSPECIFIED","count":0,"b":"\""})");
}

TEST(Grid, AlignsWhatTheReaderSeesAndOmitsEmptyColumns) {
  Grid grid = {"TABLE", "RULE", ">SIZE"};
  grid.Add({"表é", "", "8 kB"});
  grid.Add({"line\n2", "", "16 kB"});
  EXPECT_THAT(grid.Render(), ElementsAre("TABLE     SIZE",  //
                                         "表é       8 kB",  //
                                         R"(line\n2  16 kB)"));
}

TEST(PlanView, FoldsLikeBatchesAndNamesTheirLimit) {
  v1::Plan plan;
  for (const int tables : {400, 380, 400, 7}) {
    v1::Batch& batch = *plan.add_batches();
    batch.set_action(v1::ACTION_DROP);
    batch.set_table_count(tables);
    batch.set_limit(tables > 7 ? v1::BATCH_LIMIT_LOCK_BUDGET : v1::BATCH_LIMIT_TABLES);
  }
  EXPECT_THAT(PlanView(plan, {}, {}, Reader::kCommand),
              AllOf(Contains(ContainsRegex("1-3 +drop +380 to 400 .* lock budget")),
                    Contains(ContainsRegex("4 +drop +7 .* no more tables"))));
}

}  // namespace
}  // namespace tablegc::cli
