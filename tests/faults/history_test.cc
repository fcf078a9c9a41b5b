// The checker finds each kind of violation, and nothing in histories that only look like one.

#include "tests/faults/history.h"

#include "fmt/core.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tablegc::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr TableOid kTable = 7;

absl::Time At(int second) { return absl::FromUnixSeconds(second); }

class CheckerTest : public ::testing::Test {
 protected:
  // Records an action of the service, together with its ledger row.
  void Did(const std::string& event, int second) {
    evidence_.witnessed.push_back({kTable, event, second, At(second)});
    evidence_.ledger.push_back(evidence_.witnessed.back());
  }
  std::vector<std::string> Found() const { return Violations(journal_, evidence_); }

  Journal journal_;
  Evidence evidence_ = {.at = At(100)};
};

TEST_F(CheckerTest, FindsATableRemovedUnderAPromise) {
  for (const std::string why : {"held", "leased", "unmanaged"}) {
    for (const std::string event : {"dropped", "quarantined"}) {
      journal_ = {{{kTable, why, At(10), At(20)}}};
      evidence_ = {.at = At(100)};
      Did(event, 19);
      EXPECT_THAT(Found(), ElementsAre(HasSubstr(fmt::format("was {} while {}", event, why))));
    }
  }
}

TEST_F(CheckerTest, FindsAPromiseMadeOfADroppedTable) {
  Did("dropped", 9);
  journal_.promises = {{kTable, "held", At(10), At(20)}};
  EXPECT_THAT(Found(), ElementsAre(HasSubstr("was dropped while held")));
}

TEST_F(CheckerTest, FindsAPromisedTableThatWentUnseen) {
  journal_.promises = {{kTable, "held", At(10)}};
  EXPECT_THAT(Found(), ElementsAre(HasSubstr("is missing although held")));
}

TEST_F(CheckerTest, AcceptsAQuarantineBeforeAPromiseAndADropAfterIt) {
  Did("quarantined", 9);
  journal_.promises = {{kTable, "held", At(10), At(20)}};
  Did("dropped", 20);
  EXPECT_THAT(Found(), IsEmpty());
}

TEST_F(CheckerTest, FindsADropWithoutExactlyOneLedgerRow) {
  Did("dropped", 1);
  evidence_.ledger.push_back(evidence_.ledger.back());
  EXPECT_THAT(Found(), ElementsAre(HasSubstr("1 times in transaction 1, with 2 ledger rows")));
  evidence_.ledger.clear();
  EXPECT_THAT(Found(), ElementsAre(HasSubstr("1 times in transaction 1, with 0 ledger rows")));
}

TEST_F(CheckerTest, FindsALedgerRowWithoutItsDropOrCommittedApartFromIt) {
  Did("dropped", 1);
  evidence_.ledger.back().transaction = 2;
  EXPECT_THAT(Found(), Contains(HasSubstr("0 times in transaction 2, with 1 ledger rows")));
  evidence_.witnessed.clear();
  EXPECT_THAT(Found(), ElementsAre(HasSubstr("0 times in transaction 2, with 1 ledger rows")));
}

TEST_F(CheckerTest, FindsARequestThatActedTwice) {
  journal_.asked = {{{kTable, "restored"}, 1}, {{0, "started"}, 1}};
  Did("restored", 1);
  evidence_.witnessed.push_back({0, "started"});
  EXPECT_THAT(Found(), IsEmpty());
  Did("restored", 2);
  evidence_.witnessed.push_back({0, "started"});
  EXPECT_THAT(Found(), ElementsAre("table 7 was restored more often than asked",
                                   "a run was started more often than asked"));
}

TEST_F(CheckerTest, FindsARunThatNeverEndsOrMiscounts) {
  evidence_.runs = {{1, false, 0, 0}, {2, true, 3, 4}, {3, true, 4, 3}, {4, true, 3, 3}};
  EXPECT_THAT(Found(), ElementsAre("run 1 has not ended", HasSubstr("run 2 counts 3"),
                                   HasSubstr("run 3 counts 4")));
  evidence_.failed_over = true;
  EXPECT_THAT(Found(), ElementsAre(HasSubstr("run 1"), HasSubstr("run 2")));
}

TEST_F(CheckerTest, FindsADueTableThatStays) {
  evidence_.present = evidence_.garbage = {kTable};
  journal_.promises = {{kTable, "leased", At(10), At(101)}};
  EXPECT_THAT(Found(), IsEmpty());
  journal_.promises.back().until = At(99);
  EXPECT_THAT(Found(), ElementsAre("table 7 is due and still there"));
}

}  // namespace
}  // namespace tablegc::testing
