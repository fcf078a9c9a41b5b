// Checks that forbidden actions of the service's role on a real server are reported as violations.

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/faults/job.h"
#include "tests/faults/site.h"

namespace tablegc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

TEST(Witness, SeesEachKindOfMisdeed) {
  Site site({.timers = false});
  Job job(site, "tmp_a", 1);
  const JobTable held = job.Create().value();
  job.Hold(held);
  job.Recreate("leased", absl::Hours(1));
  ASSERT_THAT(Violations(job.journal(), site.ReadEvidence()), IsEmpty());

  Sql rogue = site.server().Connect("gc");
  rogue("UPDATE tablegc.marks SET since = now() WHERE kind = 'hold'");
  rogue("DROP TABLE " + held.name);
  rogue("CREATE SCHEMA tablegc_quarantine_1");
  rogue("ALTER TABLE scratch.tmp_a_leased SET SCHEMA tablegc_quarantine_1");
  rogue(
      "INSERT INTO tablegc.ledger VALUES (DEFAULT, now(), 0, 0, 1, 'dropped', '', '', '', '', '')");
  job.Create().value();

  EXPECT_THAT(Violations(job.journal(), site.ReadEvidence()),
              UnorderedElementsAre(
                  HasSubstr("was held more often than asked"), HasSubstr("was dropped while held"),
                  HasSubstr("is missing although held"), HasSubstr("was dropped 1 times"),
                  HasSubstr("was quarantined while leased"), HasSubstr("was quarantined 1 times"),
                  HasSubstr("table 1 was dropped 0 times"), HasSubstr("is due and still there")));
}

}  // namespace
}  // namespace tablegc::testing
