// `report --html`, in headless Chromium. browse_report.py works the page.

#include "tests/server/report_fixture.h"

namespace tablegc::testing {
namespace {

class ReportPageTest : public PastTest {};

TEST_F(ReportPageTest, ItFiltersSortsAndKeepsNamesAsTextAndItsTicksAreAListForASweep) {
  admin_("CREATE ROLE jo LOGIN; GRANT jo TO app, gc; GRANT CREATE ON SCHEMA scratch TO jo");
  BesideOrders(fmt::format(R"(CREATE TABLE leads AS {}; CREATE TABLE orders_bak AS TABLE orders;
    CREATE TABLE scratch."</script><img src=x onerror=alert(1)>, é" AS SELECT 1 AS id;
    CREATE TABLE scratch.thesis AS SELECT 1 AS id; ALTER TABLE scratch.thesis OWNER TO jo;
    COMMENT ON TABLE scratch.thesis IS '<!--<script> keep')",
                           kManyRows));
  const TempDir files;
  const Ended browsed =
      Execute({{"/usr/bin/python3", TABLEGC_SOURCE "/tests/server/browse_report.py",
                files.Write("report.html", Daemonless("report", {"--html"}).out)}});
  ASSERT_EQ(browsed.status, 0) << browsed.err;

  const Ended swept =
      Daemonless("sweep", {"--from", files / "tables.txt", "--quarantine", "1d", "--yes"});
  EXPECT_EQ(swept.status, 0) << swept.err;
  EXPECT_THAT(Tables("public"), ElementsAre("orders", "orders_bak"));
  EXPECT_THAT(Tables(), ElementsAre("thesis"));
}

}  // namespace
}  // namespace tablegc::testing
