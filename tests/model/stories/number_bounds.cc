// Tests a rule with `keep_last` on partitions by ranges of numbers, some of which were created
// ahead of time.

#include <algorithm>

#include "fmt/format.h"
#include "tests/model/stories/story.h"

namespace tablegc::testing::model {
namespace {

constexpr int64_t kStep = 1000;

struct Partition {
  Id id = 0;
  int64_t start = 0;
  bool has_rows = false;
};

// Returns the partitions of scratch.data_all, in the order of their bounds.
std::vector<Partition> MakePartitions(const Story& story) {
  const auto& [dice, scene, stock] = story;
  const auto type = dice.Pick<std::string>({"int", "bigint", "numeric"});
  const auto key = dice.Pick<std::string>({"id", "id", "id, region", "(id + 0)"});
  const auto first =
      dice.Pick<int64_t>({0, -3 * kStep, type == "int" ? 7000 : 1'000'000'000'000'000});
  scene.Prepare(
      "app",
      fmt::format("CREATE TABLE scratch.data_all (id {}, region int) PARTITION BY RANGE ({})", type,
                  key));

  const int count = dice.Between(4, 11);
  std::vector<int> numbers = story.Shuffled(count);
  // Bounds on an expression do not prove the order of the partitions, so their names must be in
  // order.
  if (key == "(id + 0)") std::ranges::sort(numbers);
  const bool open_below = dice.Percent(30);
  const bool open_above = dice.Percent(30);
  const auto second = dice.Pick<std::string>({"MINVALUE", "0"});
  const auto cut = [&](int place) {
    const std::string open = place == 0 && open_below       ? "MINVALUE"
                             : place == count && open_above ? "MAXVALUE"
                                                            : "";
    const std::string value = open.empty() ? std::to_string(first + place * kStep) : open;
    return key == "id, region" ? value + ", " + (open.empty() ? second : open) : value;
  };

  std::vector<Partition> partitions;
  for (int place = 0; place < count; ++place) {
    const std::string name = fmt::format("scratch.junk_{}", numbers[place]);
    scene.Prepare("app", fmt::format("CREATE TABLE {} PARTITION OF scratch.data_all "
                                     "FOR VALUES FROM ({}) TO ({})",
                                     name, cut(place), cut(place + 1)));
    partitions.push_back({stock.Follow(name), first + place * kStep});
  }
  if (dice.Percent(30)) {
    scene.Prepare("app", "CREATE TABLE scratch.junk_99 PARTITION OF scratch.data_all DEFAULT");
    stock.Keep(stock.Follow("scratch.junk_99"), Why::kGetsRows);
  }
  return partitions;
}

// Inserts rows into most of the first `in_use` partitions. The server knows of the rows from its
// counters, from ANALYZE, or not at all. A partition that was created ahead of time may briefly
// have had a row.
void Fill(const Story& story, std::vector<Partition>& partitions, int in_use) {
  const auto& [dice, scene, stock] = story;
  const bool counted = dice.Percent(50);
  const auto insert = [](const Partition& partition) {
    return fmt::format("INSERT INTO scratch.data_all VALUES ({}, 1)", partition.start + 500);
  };
  std::optional<Sql> session;
  Sql& sql = counted ? session.emplace(scene.Conninfo("app")) : scene.unseen();
  for (int place = 0; place < in_use; ++place) {
    partitions[place].has_rows = place + 1 == in_use || dice.Percent(85);
    if (partitions[place].has_rows) scene.Do(sql, insert(partitions[place]));
  }
  if (!counted) {
    if (dice.Percent(50)) scene.Do(sql, "ANALYZE scratch.data_all");
    return;
  }

  const Partition* last_written = &partitions[in_use - 1];
  if (std::cmp_less(in_use, partitions.size()) && dice.Percent(60)) {
    last_written = &partitions.back();
    const std::string undo =
        dice.Percent(50) ? "ROLLBACK" : "DELETE FROM " + stock.Name(last_written->id) + "; COMMIT";
    scene.Do(sql, fmt::format("BEGIN; {}; {}", insert(*last_written), undo));
  }
  session.reset();
  const auto reported = [&](const Partition& partition) {
    return (!partition.has_rows && &partition != last_written) ||
           story.scene.unseen().Int(fmt::format("SELECT pg_stat_get_tuples_inserted({})",
                                                story.stock.Oid(partition.id))) > 0;
  };
  if (!Eventually([&] { return std::ranges::all_of(partitions, reported); })) {
    throw std::runtime_error("the server has not counted the rows");
  }
}

}  // namespace

void TellOfNumberBounds(const Story& story) {
  std::vector<Partition> partitions = MakePartitions(story);
  const int in_use = story.dice.Between(2, static_cast<int>(partitions.size()));
  Fill(story, partitions, in_use);
  const int keep_last = story.dice.Between(1, 4);
  story.SetRule(fmt::format("keep_last: {}, {}", keep_last, story.AnyAction()));

  Ids garbage;
  int later_with_rows = 0;
  for (int place = static_cast<int>(partitions.size()) - 1; place >= 0; --place) {
    const Partition& partition = partitions[place];
    if (place >= in_use) {
      story.stock.Keep(partition.id, Why::kMadeAhead);
    } else if (place >= in_use - keep_last) {
      story.stock.Keep(partition.id, Why::kAmongLast);
    } else if (later_with_rows >= keep_last) {
      garbage.insert(partition.id);
    }
    later_with_rows += partition.has_rows;
  }
  story.stock.Collect(garbage);
  story.stock.Run();
}

}  // namespace tablegc::testing::model
