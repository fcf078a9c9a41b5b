// Sessions write to tables that are in quarantine.

#include <list>

#include "absl/time/clock.h"
#include "tests/model/stories/story.h"
#include "tests/model/stories/writer.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

constexpr absl::Duration kKeepFor = absl::Milliseconds(200);

// Writes to the table and gives it new files. tablegc must still notice the write, and not mistake
// it for a reset of the counters.
void WriteAndRewrite(const Story& story, Id id) {
  const std::string name = story.stock.Name(id);
  const bool truncate = story.dice.Percent(50);
  if (truncate) story.scene.Prepare("app", "TRUNCATE " + name);
  Writer(story.scene, Manner::kAndLeave, name, name).Finish();
  if (!truncate) story.scene.Do(story.scene.unseen(), "VACUUM FULL " + name);
  story.stock.Keep(id, Why::kRewrittenInQuarantine);
}

// A caller who missed the answer would repeat the command, so the repeat must succeed too.
void RestoreTwice(const Story& story, Id id, const std::string& old_name) {
  const std::string new_name = fmt::format("saved_{}", id);
  story.Succeed({"restore", old_name, "--as", new_name});
  story.Succeed({"restore", old_name, "--as", new_name});
  if (story.stock.Name(id) != "scratch." + new_name) {
    throw Violation("{} was not restored as {}", old_name, new_name);
  }
  story.stock.Keep(id, Why::kRestored);
}

}  // namespace

void TellOfUseInQuarantine(const Story& story) {
  const auto& [dice, scene, stock] = story;
  const auto name_of = [](Id id) { return fmt::format("scratch.junk_{}", id); };
  story.SetRule("older_than: 0s, action: quarantine, keep_for: " + absl::FormatDuration(kKeepFor));
  const Id unused = story.MakeTable(name_of(0));
  std::vector<Id> used;
  for (int i = 1, count = dice.Between(1, 3); i <= count; ++i) {
    used.push_back(story.MakeTable(name_of(i)));
  }
  const absl::Time moved_after = absl::Now();
  stock.Run();

  std::list<std::pair<Id, Writer>> writers;
  Ids flagged;
  for (Id id : used) {
    if (stock.Where(id) == Place::kGone) throw Violation("{} had no quarantine", name_of(id));
    // On a busy machine the run may have backed off before it moved this table.
    if (stock.Where(id) == Place::kHome) continue;
    flagged.insert(id);
    if (dice.Percent(35)) {
      WriteAndRewrite(story, id);
      continue;
    }
    const auto manner = static_cast<Manner>(dice.Between(0, static_cast<int>(Manner::kInDoBlock)));
    writers.emplace_back(std::piecewise_construct, std::tuple(id),
                         std::forward_as_tuple(scene, manner, stock.Name(id), stock.Name(id)));
    // tablegc cannot detect an unreported write that began after the quarantine had expired. Such a
    // writer must finish first, so that its write is reported.
    const bool shows = Loops(manner) || manner == Manner::kInOpenTransaction ||
                       (manner != Manner::kAndLeave && absl::Now() < moved_after + kKeepFor);
    if (!shows) {
      writers.back().second.Finish();
      writers.pop_back();
    }
    stock.Keep(id, Why::kUsedInQuarantine);
  }

  absl::SleepFor(kKeepFor);
  stock.Run();
  for (auto& [id, writer] : writers) {
    writer.Finish();
    stock.Keep(id, Why::kUsedInQuarantine);
  }
  if (!writers.empty()) stock.Run();
  // A used table must stay even after another `keep_for`: use does not merely restart the
  // quarantine.
  absl::SleepFor(kKeepFor);
  stock.Collect({unused});

  Ids garbage(used.begin(), used.end());
  for (Id id : flagged) {
    if (dice.Percent(40)) {
      RestoreTwice(story, id, name_of(id));
      garbage.erase(id);
    } else {
      story.Succeed({"release", stock.Name(id)});
      stock.Free(id);
    }
  }
  stock.Collect(garbage);
}

}  // namespace tablegc::testing::model
