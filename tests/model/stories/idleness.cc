// Sessions write to tables that a rule with `idle_for` selects.

#include <algorithm>
#include <functional>
#include <list>

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "tests/model/stories/story.h"
#include "tests/model/stories/writer.h"

namespace tablegc::testing::model {
namespace {

// What a session writes to: a plain table, or a parent that passes the rows on to its partition.
struct Target {
  Id top = 0;
  Id leaf = 0;
  Manner manner = Manner::kAndLeave;
  std::optional<Writer> writer;
  absl::Time last_write;  // The last write happened at this time or later.
};

class Idleness {
 public:
  // Makes a target for each manner and one unused target, and has tablegc survey them.
  Idleness(const Story& story, absl::Duration idle_for, const std::string& action,
           const std::vector<Manner>& manners)
      : story_(story), stock_(story.stock), idle_for_(idle_for) {
    const std::string keys = action + ", idle_for: ";
    story.SetRule(keys + "1h");
    all_ = {story.MakeTable("scratch.junk_0")};
    for (Manner manner : manners) AddTarget(manner);
    for (Id id : all_) stock_.Keep(id, Why::kWrittenLately);
    seen_after_ = absl::Now();
    stock_.Run();
    seen_before_ = absl::Now();
    for (Id id : all_) stock_.Keep(id, Why::kWrittenLately, seen_after_ + idle_for);
    story.SetRule(keys + absl::FormatDuration(idle_for));
  }

  // Waits until the tables have been idle for this share of `idle_for`.
  void AwaitShare(double share) const {
    absl::SleepFor(seen_before_ + idle_for_ * share - absl::Now());
  }

  // Starts those of the writers that have not started and meet the condition.
  void Start(const std::function<bool(Manner)>& condition) {
    for (Target& target : targets_) {
      if (!target.writer && condition(target.manner)) Start(target);
    }
  }

  // A table's idle time counts from its last write, however long the session stayed open afterward.
  void FinishWriters() {
    for (Target& target : targets_) {
      if (target.manner == Manner::kAndLeave) continue;
      if (Loops(target.manner)) target.last_write = absl::Now();
      target.writer->Finish();
      Keep(target, Why::kWrittenLately, target.last_write + idle_for_);
    }
    stock_.Run();
    absl::SleepFor(idle_for_);
  }

  const Ids& all() const { return all_; }

 private:
  void AddTarget(Manner manner) {
    Target& target = targets_.emplace_back();
    const std::string name = fmt::format("scratch.junk_{}", targets_.size());
    target.manner = manner;
    if (story_.dice.Percent(70)) {
      target.top = target.leaf = story_.MakeTable(name);
    } else {
      const std::string leaf = fmt::format("scratch.junk_{}_1", targets_.size());
      target.leaf = story_.MakeTable(leaf);
      story_.scene.Prepare("app",
                           fmt::format("CREATE TABLE {0} (LIKE {1}) PARTITION BY LIST (id); "
                                       "ALTER TABLE {0} ATTACH PARTITION {1} FOR VALUES IN (1, 2)",
                                       name, leaf));
      target.top = stock_.Follow(name);
    }
    all_.insert({target.top, target.leaf});
  }

  void Start(Target& target) {
    target.last_write = absl::Now();
    target.writer.emplace(story_.scene, target.manner, stock_.Name(target.top),
                          stock_.Name(target.leaf));
    if (target.manner == Manner::kAndLeave) {
      target.writer->Finish();
      Keep(target, Why::kWrittenLately, target.last_write + idle_for_);
    } else if (target.manner == Manner::kInOpenTransaction) {
      Keep(target, Why::kInOpenTransaction);
    } else if (Loops(target.manner)) {
      Keep(target, Why::kFedByProcedure);
    } else if (absl::Now() < seen_after_ + idle_for_) {
      // The promise holds only because the write came before the table had been idle for
      // `idle_for`. After that time, tablegc may drop the table without knowing of the write.
      Keep(target, Why::kWrittenUnreported, target.last_write + idle_for_);
    } else {
      target.last_write = absl::InfinitePast();
    }
  }

  void Keep(const Target& target, Why why, absl::Time until = absl::InfiniteFuture()) {
    if (absl::Now() >= until) {
      stock_.Free(target.top);
      stock_.Free(target.leaf);
    } else {
      stock_.Keep(target.top, why, until);
      stock_.Keep(target.leaf, why, until);
    }
  }

  const Story& story_;
  Stock& stock_;
  const absl::Duration idle_for_;
  std::list<Target> targets_;
  Ids all_;
  // tablegc first saw the tables between these two times.
  absl::Time seen_after_;
  absl::Time seen_before_;
};

bool Any(Manner) { return true; }

}  // namespace

void TellOfWriters(const Story& story) {
  const std::vector<Manner> hiding = {Manner::kBeforeOpenTransaction, Manner::kBeforeLongStatement,
                                      Manner::kInScript};
  std::vector<Manner> manners;
  if (story.dice.Percent(75)) manners.push_back(story.dice.Pick(hiding));
  if (story.dice.Percent(60)) manners.push_back(Manner::kInOpenTransaction);
  if (story.dice.Percent(60) || manners.empty()) manners.push_back(Manner::kAndLeave);

  // The action is a drop, because under a quarantine a write that is reported only after the move
  // would rightly flag its table.
  Idleness idleness(story, absl::Milliseconds(400), "action: drop", manners);
  idleness.AwaitShare(0.5);
  idleness.Start([&](Manner manner) { return std::ranges::count(hiding, manner) > 0; });
  idleness.AwaitShare(1);
  idleness.Start(Any);
  story.stock.Run();
  idleness.FinishWriters();
  story.stock.Collect(idleness.all());
}

void TellOfProcedures(const Story& story) {
  std::vector<Manner> manners;
  do {
    manners.push_back(story.dice.Percent(65) ? Manner::kInProcedure : Manner::kInDoBlock);
  } while (story.dice.Percent(25) && manners.size() < 3);

  Idleness idleness(story, absl::Milliseconds(150), story.AnyAction(), manners);
  idleness.Start([&](Manner) { return story.dice.Percent(50); });
  idleness.AwaitShare(1);
  idleness.Start(Any);
  for (int runs = story.dice.Between(1, 3); runs > 0; --runs) story.stock.Run();

  // A role that cannot reach the tables must not prevent their drop by being busy for ever. The
  // trap is dropped first because, as far as tablegc can tell, the role could reach the tables
  // through the trap's SECURITY DEFINER function.
  std::optional<Writer> bystander;
  if (story.dice.Percent(40)) {
    story.scene.Prepare("postgres", "DROP SCHEMA trap CASCADE");
    story.MakeTable("public.diary", "outsider");
    bystander.emplace(story.scene, Manner::kInProcedure, "public.diary", "public.diary",
                      "outsider");
  }
  idleness.FinishWriters();
  story.stock.Collect(idleness.all());
  if (bystander) bystander->Finish();
}

}  // namespace tablegc::testing::model
