#include "service/core/report/confidence.h"

#include <algorithm>

#include "common/text/units.h"
#include "fmt/format.h"
#include "service/core/judge/evidence.h"
#include "service/core/judge/protections.h"
#include "service/core/policy/presets.h"
#include "service/core/report/names.h"
#include "service/core/units/lineage.h"
#include "service/core/units/ties.h"

namespace tablegc {
namespace {

// Without a strong sign, only a whole quarter without use gives high confidence.
constexpr absl::Duration kQuarter = absl::Hours(90 * 24);
// A small table that nobody reads is often a part of an application that is seldom needed, and
// dropping it would gain nothing.
constexpr int64_t kWorthwhileBytes = 1 << 20;

std::string WholeDays(absl::Duration duration) {
  return text::Plural(std::max<int64_t>(0, duration / absl::Hours(24)), "day");
}

class Assessor {
 public:
  Assessor(const Suspect& suspect, const Inventory& inventory, const Activities& activities)
      : suspect_(suspect),
        inventory_(inventory),
        activities_(activities),
        root_(inventory.TableOf(suspect.root())),
        now_(inventory.now()),
        members_(suspect.members.begin(), suspect.members.end()) {
    std::ranges::sort(members_);
  }

  Assessment Execute() && {
    WeighUse();
    for (Oid oid : suspect_.members) WeighMember(inventory_.TableOf(oid));
    for (const Table* above : Ancestors(inventory_.survey, root_)) WeighAncestor(*above);
    if (const Entry* schema = inventory_.survey.Find(root_.schema)) WeighIntent(schema->table);
    if (!suspect_.caution.empty()) Limit(suspect_.caution);
    WeighIdleness();
    if (!result_.doubts.empty() && !suspect_.weakness.empty()) Limit(suspect_.weakness);

    const Activity& activity = suspect_.activity;
    const bool idle =
        activity.counted && activities_.any_read && activity.idle_since() <= now_ - kRecentUse;
    result_.confidence = result_.doubts.empty() ? Confidence::kHigh
                         : !result_.contradicted && (idle || suspect_.sign != Sign::kNone)
                             ? Confidence::kMedium
                             : Confidence::kLow;
    result_.watching_helps &= !result_.contradicted || activity.is_read;
    return std::move(result_);
  }

 private:
  // Rules out high confidence.
  void Limit(std::string doubt) {
    constexpr size_t kMostDoubts = 5;
    if (result_.doubts.size() < kMostDoubts && std::ranges::count(result_.doubts, doubt) == 0)
      result_.doubts.push_back(std::move(doubt));
  }

  // Makes the confidence low.
  void Contradict(std::string doubt) {
    if (std::exchange(result_.contradicted, true)) return Limit(std::move(doubt));
    result_.doubts.insert(result_.doubts.begin(), std::move(doubt));
  }

  // Puts the table's name in front of a clause about any table but the root.
  std::string About(const Table& table, const std::string& clause) const {
    return &table == &root_ ? clause : fmt::format("{}: {}", Display(table.name), clause);
  }

  void Block(const Table& table, const std::string& clause, bool contradicts) {
    if (result_.blocker.empty()) result_.blocker = About(table, clause);
    contradicts ? Contradict(About(table, clause)) : Limit(About(table, clause));
  }

  void WeighUse() {
    const Activity& activity = suspect_.activity;
    if (activity.is_read) {
      const bool dated = activity.last_read != absl::InfinitePast();
      Contradict(dated
                     ? fmt::format("it was last read {} ago", WholeDays(now_ - activity.last_read))
                     : "it has been read, and nothing shows that this has stopped");
      result_.watching_helps |= !dated;
    }
    if (activity.is_written) {
      const char* doubt = "it has been written, and nothing shows that this has stopped";
      suspect_.sign == Sign::kNone ? Contradict(doubt) : Limit(doubt);
      result_.watching_helps = true;
    }
    if (activity.doubtful_scans > 0)
      Limit("it has been scanned, and nothing proves that only backups or index builds did that");
    if (root_.created.evidence == Evidence::kCommitTime && root_.created.since > now_ - kRecentUse)
      Contradict(fmt::format("it has had its name for less than {}", WholeDays(kRecentUse)));
    if (activity.sequence_is_used) Limit("its sequence has been used");
    result_.watching_helps |= activity.doubtful_scans > 0 || activity.sequence_is_used;
  }

  // What people have said about the table or schema.
  void WeighIntent(const Table& table) {
    if (table.marks().hold) Block(table, "it is held", /*contradicts=*/true);
    if (table.marks().lease) Block(table, "it is leased", /*contradicts=*/true);
    const auto comment = inventory_.profiles.comments.find(table.id.oid);
    if (comment != inventory_.profiles.comments.end() && SaysToKeep(comment->second))
      Contradict(About(table, fmt::format("its comment says \"{}\"", Clip(comment->second, 100))));
  }

  void WeighAncestor(const Table& above) {
    WeighIntent(above);
    const auto retention = inventory_.mentions.partman_retention.find(above.name);
    if (retention != inventory_.mentions.partman_retention.end())
      Contradict(fmt::format("pg_partman already keeps the partitions of {} for {}",
                             Display(above.name), retention->second));
  }

  void WeighMember(const Table& table) {
    WeighIntent(table);
    const Policies policies = inventory_.survey.policies();
    if (const std::optional<std::string> exclusion = FindExclusion(table, policies))
      Block(table, *exclusion, /*contradicts=*/true);
    for (const auto& [rule, policy, name] : RegistriesOf(table, {}, policies))
      Limit(About(table, fmt::format("{} decides by its own registry or list",
                                     policies.Mention(*rule, *policy))));
    for (const Tie& tie : inventory_.TiesOf(table.id.oid)) WeighTie(table, tie);
    if (const auto named = inventory_.profiles.statements.by_name.find(table.name.table);
        named != inventory_.profiles.statements.by_name.end()) {
      const auto means_it = [&](const MentionIndex::Mention& mention) {
        return mention.schema == table.name.schema ||
               (mention.schema.empty() && suspect_.look != Look::kSchemas);
      };
      if (std::ranges::any_of(named->second, means_it))
        Limit(About(table, "a query in pg_stat_statements names it"));
    }
    const Quiet quiet = {suspect_.activity.idle_since(), IdlenessNeededBy(suspect_)};
    if (const UnreportedWork* work =
            quiet.since + quiet.needed <= now_ ? FindHiddenUse(table, quiet, now_) : nullptr)
      Limit(work->session + " may have used it, and not reported that yet");
  }

  void WeighTie(const Table& table, const Tie& tie) {
    if (std::ranges::binary_search(members_, tie.other)) return;
    const bool other_in_use =
        activities_.Of(tie.other).is_read || activities_.Of(tie.other).is_written;
    if (tie.kind == TieKind::kLocks && other_in_use && suspect_.sign == Sign::kNone)
      Limit(About(
          table,
          fmt::format("its foreign key to {} makes it a part of an application that is in use",
                      Display(tie.other_name))));
    if (tie.stalls()) return;
    if (tie.by_name && suspect_.look == Look::kSchemas) {
      // The schema's own functions go with it. Sibling schemas such as pr_1 and pr_2 have the same
      // table names, so a function in one of them does not show that the other's table is used.
      const std::string* home = HomeOfCode(tie);
      if (home != nullptr && Outline(*home).Glob() == suspect_.schema_glob) return;
    }
    // Any dependent blocks a sweep. But a dependent that is itself unused does not show that the
    // table is wanted.
    Block(table, AsObstacle(tie), /*contradicts=*/tie.by_name || other_in_use ||
                                      tie.kind == TieKind::kReplicated ||
                                      tie.kind == TieKind::kFeedsLive);
  }

  // The schema of the function that names the table, or null if a job or a setting does.
  const std::string* HomeOfCode(const Tie& tie) const {
    const std::string& name = inventory_.TableOf(tie.table).name.table;
    for (const auto& index : inventory_.mentions.indexes) {
      const auto named = index->by_name.find(name);
      if (named == index->by_name.end()) continue;
      for (const auto& [schema, place] : named->second) {
        const MentionIndex::Source& source = index->sources[place];
        if (source.function == tie.other && (schema.empty() || schema == source.schema))
          return &source.schema;
      }
    }
    return nullptr;
  }

  void WeighIdleness() {
    const Activity& activity = suspect_.activity;
    if (!activity.counted) return Limit("the server has no counters for it");
    const absl::Duration needed = IdlenessNeededBy(suspect_);
    if (const auto& unseen = inventory_.survey.unseen_standbys;
        unseen && unseen->until > now_ - needed)
      Limit(fmt::format("reads on the standby {} are not counted", unseen->latest));
    if (!activities_.any_read) Limit("no table in the database has been read lately");
    if (inventory_.marks_unknown) Limit("holds, leases and exclusions could not be read");
    if (inventory_.on_standby) Limit("a standby does not count what happens on the primary");
    if (activity.is_read || activity.is_written) return;

    // InfinitePast() means that there are only parents, which cannot be dated.
    const absl::Duration idle = activity.idle_since() == absl::InfinitePast()
                                    ? absl::ZeroDuration()
                                    : now_ - activity.idle_since();
    if (idle < needed) {
      Limit(fmt::format("it is proven idle for less than the {} that high confidence needs",
                        WholeDays(needed)));
      result_.watching_helps = true;
    }
    int64_t bytes = 0;
    for (Oid oid : members_) bytes += inventory_.TableOf(oid).pages * kPageBytes;
    if (suspect_.sign == Sign::kNone && bytes < kWorthwhileBytes && suspect_.look != Look::kViews)
      Limit("it is under 1 MB, and an application may need such a table only seldom");
  }

  const Suspect& suspect_;
  const Inventory& inventory_;
  const Activities& activities_;
  const Table& root_;
  const absl::Time now_;
  std::vector<Oid> members_;  // Sorted.
  Assessment result_;
};

}  // namespace

absl::Duration IdlenessNeededBy(const Suspect& suspect) {
  if (suspect.sign != Sign::kStrong) return kQuarter;
  const auto preset = std::ranges::find(Presets(), suspect.preset, &Preset::name);
  return preset == Presets().end() ? kRecentUse : std::max(kRecentUse, preset->older_than);
}

Assessment Assess(const Suspect& suspect, const Inventory& inventory,
                  const Activities& activities) {
  return Assessor(suspect, inventory, activities).Execute();
}

}  // namespace tablegc
