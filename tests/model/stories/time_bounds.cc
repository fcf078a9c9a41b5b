// Tests a rule with `age_from: partition_bound` on time ranges of every shape.

#include <algorithm>

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "tests/model/stories/story.h"

namespace tablegc::testing::model {
namespace {

constexpr absl::Duration kDay = absl::Hours(24);

enum class Key { kColumn, kTwoColumns, kExpression };

// If the partition key is an expression, its value is this many days before the row's own time.
constexpr int kDaysBehind = 40;

// A bound at which one partition ends and the next begins. `start` and `end` interpret a value
// without a time zone as UTC.
struct Cut {
  std::string sql;
  absl::Time start;  // No row of the partition above the cut is earlier than this.
  absl::Time end;    // Every row of the partition below the cut is earlier than this.
  // True if the bound is an ordinary time. The test does not require a partition that ends at any
  // other bound to be dropped.
  bool plain = false;
};

struct TimePartition {
  Id id = 0;
  Cut from;
  Cut to;
};

class TimeBounds {
 public:
  explicit TimeBounds(const Story& story)
      : story_(story),
        dice_(story.dice),
        type_(dice_.Pick<std::string>({"date", "timestamp", "timestamptz"})),
        key_(dice_.Pick<Key>({Key::kColumn, Key::kColumn, Key::kTwoColumns, Key::kTwoColumns,
                              type_ == "timestamptz" ? Key::kColumn : Key::kExpression})),
        hours_behind_utc_(dice_.Pick<int>({0, 0, 11, -13})),
        older_than_(absl::Hours(dice_.Pick<int>({0, 1, 1, 48, 480}))),
        keep_last_(dice_.Pick<int>({0, 0, 1, 2, 3})) {}

  void Tell() {
    MakePartitions();
    story_.scene.Prepare(
        "postgres", fmt::format("ALTER DATABASE model SET timezone = 'Etc/GMT{:+}'; "
                                "ALTER DATABASE model SET datestyle = '{}'",
                                hours_behind_utc_, dice_.Pick<std::string>({"ISO", "SQL, DMY"})));
    story_.SetRule(fmt::format("age_from: partition_bound, older_than: {}h, {}{}",
                               absl::ToInt64Hours(older_than_), story_.AnyAction(),
                               keep_last_ > 0 ? fmt::format(", keep_last: {}", keep_last_) : ""));
    Ids garbage;
    for (const TimePartition& partition : partitions_) {
      if (Judge(partition)) garbage.insert(partition.id);
    }
    story_.stock.Collect(garbage);
    story_.stock.Run();
  }

 private:
  // Each value is a candidate for a cut, in ascending order.
  std::vector<Cut> Values() const {
    const auto odd = [](const std::string& sql, int year) {
      const absl::Time time = absl::FromCivil(absl::CivilYear(year), absl::UTCTimeZone());
      return Cut{sql, time, time};
    };
    std::vector<Cut> values = {odd("MINVALUE", -9000), odd("'-infinity'", -8000),
                               odd("'0044-01-01 BC'", -43), odd("'0999-01-01'", 999)};
    const absl::TimeZone utc = absl::UTCTimeZone();
    const absl::Time base = type_ == "date" ? absl::FromCivil(absl::ToCivilDay(now_, utc), utc)
                                            : absl::FromCivil(absl::ToCivilHour(now_, utc), utc);
    for (int hours : {-9600, -2400, -720, -240, -72, -24, -6, 0, 6, 24, 48, 720}) {
      if (type_ == "date" && hours % 24 != 0) continue;
      const absl::Time time = base + absl::Hours(hours);
      const char* format = type_ == "date" ? "'%Y-%m-%d'" : "'%Y-%m-%d %H:%M:%S+00'";
      values.push_back({absl::FormatTime(format, time, utc), time, time, true});
    }
    values.insert(values.end(), {odd("'9999-01-01'", 9999), odd("'200000-01-01'", 200000),
                                 odd("'infinity'", 8000000), odd("MAXVALUE", 9000000)});
    return values;
  }

  std::vector<Cut> Cuts() {
    std::vector<Cut> cuts;
    for (const Cut& value : Values()) {
      // With two columns, today can be a partition's upper bound and still get rows.
      const bool today = key_ == Key::kTwoColumns && type_ == "date" && value.start <= now_ &&
                         now_ < value.start + kDay;
      if (!dice_.Percent(today ? 100 : value.plain ? 55 : 30)) continue;
      if (key_ != Key::kTwoColumns) {
        cuts.push_back(value);
      } else if (value.sql.ends_with("VALUE")) {
        cuts.emplace_back(value).sql += ", " + value.sql;
      } else {
        // Unless the second column is MINVALUE, rows with the value itself are below the cut.
        const absl::Duration grain = type_ == "date" ? kDay : absl::Microseconds(1);
        for (const std::string& second :
             dice_.Pick<Words>({{"MINVALUE"}, {"5"}, {"MAXVALUE"}, {"MINVALUE", "MAXVALUE"}})) {
          Cut& cut = cuts.emplace_back(value);
          cut.sql += ", " + second;
          if (second != "MINVALUE") cut.end += grain;
          if (second == "MAXVALUE") cut.start += grain;
        }
      }
    }
    return cuts;
  }

  // The names say nothing of the order, and the rule may match the parent too.
  void MakePartitions() {
    const std::string parent = dice_.Percent(50) ? "scratch.junk_all" : "scratch.data_all";
    const std::string behind = type_ == "date"
                                   ? fmt::format("(at - {})", kDaysBehind)
                                   : fmt::format("(at - interval '{} days')", kDaysBehind);
    story_.scene.Prepare(
        "app",
        fmt::format("CREATE TABLE {} (at {}, region int) PARTITION BY RANGE ({})", parent, type_,
                    key_ == Key::kColumn       ? "at"
                    : key_ == Key::kTwoColumns ? "at, region"
                                               : behind));
    story_.stock.Keep(story_.stock.Follow(parent), Why::kGetsRows);
    const auto add = [&](int number, const std::string& bound) {
      const std::string name = fmt::format("scratch.junk_{}", number);
      story_.scene.Prepare("app",
                           fmt::format("CREATE TABLE {} PARTITION OF {} {}", name, parent, bound));
      return story_.stock.Follow(name);
    };

    const std::vector<Cut> cuts = Cuts();
    const std::vector<int> numbers = story_.Shuffled(static_cast<int>(cuts.size()));
    for (size_t i = 1; i < cuts.size(); ++i) {
      if (dice_.Percent(10)) continue;  // A gap.
      const Id id = add(numbers[i],
                        fmt::format("FOR VALUES FROM ({}) TO ({})", cuts[i - 1].sql, cuts[i].sql));
      partitions_.push_back({id, cuts[i - 1], cuts[i]});
    }
    const Id catch_all = add(0, "DEFAULT");
    for (const Cut& value : Values()) {
      if (!value.plain) continue;
      story_.scene.unseen()(
          fmt::format("INSERT INTO {0} VALUES ({1}, 1), ({1}, 9)", parent, value.sql));
    }
    story_.scene.Note("Rows are inserted for each day or hour that could have been a bound.");
    if (dice_.Percent(50)) {
      story_.stock.Keep(catch_all, Why::kGetsRows);
    } else {
      story_.scene.Prepare("app", "DROP TABLE scratch.junk_0");
    }
  }

  // Returns the later of two readings of `time`: in UTC, and in the time zone of the database's
  // sessions.
  absl::Time InEitherZone(absl::Time time) const {
    return time + absl::Hours(type_ == "timestamptz" ? 0 : std::max(hours_behind_utc_, 0));
  }

  // If the partition must stay, tells the stock so. Returns whether the partition must be dropped.
  // For some partitions, either outcome is allowed.
  bool Judge(const TimePartition& partition) {
    Stock& stock = story_.stock;
    const absl::Time end = partition.to.end + (key_ == Key::kExpression ? kDaysBehind : 0) * kDay;
    const absl::Time arrivals_end = InEitherZone(end);
    if (now_ < std::max(arrivals_end, end + older_than_)) {
      stock.Keep(partition.id, now_ < arrivals_end ? Why::kGetsRows : Why::kHasRecentRows,
                 std::max(arrivals_end, end + older_than_));
      return false;
    }
    if (key_ == Key::kExpression) return false;

    // The bounds are full hours, so no further partition begins between now and the next full hour.
    const absl::TimeZone utc = absl::UTCTimeZone();
    const absl::Time next_hour = absl::FromCivil(absl::ToCivilHour(now_, utc) + 1, utc);
    int may_be_later = 0;
    int surely_later = 0;
    for (const TimePartition& other : partitions_) {
      if (other.id == partition.id) continue;
      may_be_later += other.from.start <= now_ && other.to.end >= end;
      surely_later +=
          InEitherZone(other.from.start) <= now_ && other.to.end > end && other.to.plain;
    }
    if (may_be_later < keep_last_) stock.Keep(partition.id, Why::kAmongLast, next_hour);
    return partition.to.plain && surely_later >= keep_last_;
  }

  const Story& story_;
  Dice& dice_;
  const std::string type_;
  const Key key_;
  const int hours_behind_utc_;  // How many hours the database's time zone is behind UTC.
  const absl::Duration older_than_;
  const int keep_last_;
  const absl::Time now_ = absl::Now();
  std::vector<TimePartition> partitions_;
};

}  // namespace

void TellOfTimeBounds(const Story& story) { TimeBounds(story).Tell(); }

}  // namespace tablegc::testing::model
