#include "service/core/report/families.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "common/status.h"
#include "service/core/judge/evidence.h"
#include "service/core/policy/presets.h"
#include "service/core/report/names.h"
#include "service/core/units/ties.h"

namespace tablegc {
namespace {

constexpr absl::Duration kOneDay = absl::Hours(24);
constexpr absl::Duration kOldPartition = absl::Hours(30 * 24);

class Sorter {
 public:
  explicit Sorter(const Survey& survey) : survey_(survey) {
    for (const Preset& preset : Presets()) presets_.push_back(preset.ToRule());
  }

  std::vector<Family> Sort() && {
    for (const Entry& entry : survey_.entries) {
      const Table& table = entry.table;
      if (table.kind != Kind::kTable && table.kind != Kind::kSchema) continue;
      if (IsKnownLive({"", table.name.table})) near_live_data_.insert(SchemaOf(table).glob);
      if (IsKnownLive(table.name) || IsReserved(table.name.schema)) continue;
      if (SchemaOf(table).throwaway) {
        Add({Look::kSchemas, "*"}, entry);
      } else if (table.kind == Kind::kTable && !table.is_partition()) {
        AddByName(entry);
      }
    }
    std::erase_if(groups_, [](const auto& group) { return !IsFamily(group.second); });
    for (auto& [key, group] : groups_) Date(group.family);
    AddPartitions();

    std::vector<Family> families;
    for (auto& [key, group] : groups_) {
      for (const auto& [glob, outline] : group.outlines)
        group.family.regexes.insert(outline.Regex());
      NameSchemas(group.family);
      group.family.near_live_data = near_live_data_.contains(std::get<0>(key));
      families.push_back(std::move(group.family));
    }
    return families;
  }

 private:
  struct Guess {
    Look look;
    std::string glob;
    std::string regex;
    std::string preset;
    std::optional<Outline> outline;
  };
  struct Group {
    Family family;
    std::map<std::string, Outline> outlines;
    const std::string* first_name = nullptr;
    bool several_names = false;
  };
  struct OfSchema {
    std::string glob;
    bool throwaway;
  };

  // Numbered tables form a family only if their names differ. So a single numbered table is no
  // family, and nor is a table `address1` that exists in the schemas of many tenants.
  static bool IsFamily(const Group& group) {
    return group.family.look != Look::kNumbered || group.several_names;
  }

  const OfSchema& SchemaOf(const Table& table) {
    const std::string& name = table.name.schema;
    const auto [known, added] = schemas_.try_emplace(name);
    if (added) known->second = {Outline(name).Glob(), IsThrowawaySchema(name)};
    return known->second;
  }

  Family& Add(const Guess& guess, const Entry& entry) {
    const Table& table = entry.table;
    const std::string& schemas = SchemaOf(table).glob;
    Group& group = groups_[{schemas, guess.glob, guess.regex, guess.look}];
    Family& family = group.family;
    if (family.members.empty()) {
      family = {.look = guess.look,
                .schema = table.name.schema,
                .glob = guess.glob,
                .preset = guess.preset};
      if (!guess.regex.empty()) family.regexes = {guess.regex};
      group.first_name = &table.name.table;
    }
    // A family within one schema names that schema exactly.
    if (family.schema != table.name.schema) family.schema = schemas;
    group.several_names |= *group.first_name != table.name.table;
    if (guess.outline)
      group.outlines.emplace(guess.outline->Glob(), *guess.outline)
          .first->second.Cover(*guess.outline);
    family.managed |= entry.verdict.reason != Reason::kUnmanaged;
    family.members.push_back(entry.oid());
    return family;
  }

  std::optional<Guess> GuessBy(const Table& table) const {
    const auto preset =
        std::ranges::find_if(presets_, [&](const Rule& rule) { return rule.Selects(table); });
    if (preset != presets_.end())
      return Guess{Look::kLeftovers, Join(preset->tables), "", preset->name};
    if (const auto marker = FindCopyMarker(table.name.table))
      return Guess{Look::kCopies, marker->glob, marker->regex};
    const Outline outline(table.name.table);
    if (!outline.varies()) return std::nullopt;
    return Guess{.look = Look::kNumbered, .glob = outline.Glob(), .outline = outline};
  }

  // Names that differ only in their digits share one cached guess, so the regexes run for only the
  // first of those names.
  void AddByName(const Entry& entry) {
    std::string shape = entry.table.name.table;
    std::ranges::replace_if(shape, absl::ascii_isdigit, '0');
    const auto [known, added] = guesses_.try_emplace(shape);
    if (added) known->second = GuessBy(entry.table);
    if (known->second) Add(*known->second, entry);
  }

  void Date(Family& family) const {
    if (family.look == Look::kLeftovers) return;
    std::vector<std::string_view> names;
    for (Oid oid : family.members) {
      if (IsSchema(oid) == (family.look == Look::kSchemas))
        names.push_back(survey_.Find(oid)->table.own_name());
    }
    family.date_format = CommonDateFormat(names, survey_.control.now);
    if (family.date_format && family.look == Look::kNumbered) family.look = Look::kDated;
  }

  // Chooses the schemas for the family's rule. If the family's glob would also match unrelated
  // schemas, as `pr_*` matches pr_reviews, the rule lists each schema by name.
  void NameSchemas(Family& family) const {
    const absl::StatusOr<Pattern> glob = Pattern::Glob(family.schema);
    const bool too_wide =
        glob.ok() && std::ranges::any_of(survey_.schemas, [&](const Schema& schema) {
          if (schema.name == family.schema || !glob->Matches(schema.name)) return false;
          return !survey_.Find(schema.oid) || Outline(schema.name).Glob() != family.schema ||
                 IsThrowawaySchema(schema.name) != (family.look == Look::kSchemas);
        });
    if (!too_wide) {
      family.schemas = {family.schema};
      return;
    }
    for (Oid oid : family.members) family.schemas.insert(survey_.Find(oid)->table.name.schema);
  }

  void AddPartitions() {
    absl::flat_hash_map<Oid, Family*> of_root;
    for (auto& [key, group] : groups_) {
      for (Oid oid : group.family.members) {
        if (survey_.Find(oid)->table.has_children) of_root[oid] = &group.family;
      }
    }
    const Family old = {.look = Look::kPartitions};
    for (const Entry& entry : survey_.entries) {
      const Table& table = entry.table;
      if (table.kind != Kind::kTable || !table.is_partition() || SchemaOf(table).throwaway ||
          IsKnownLive(table.name))
        continue;
      const Entry* root = &entry;
      while (const Entry* up = survey_.Find(root->table.parent())) root = up;
      if (const auto family = of_root.find(root->oid()); family != of_root.end()) {
        family->second->members.push_back(entry.oid());
        family->second->has_trees = true;
      } else if (old.AgeOf(table).since < survey_.control.now - kOldPartition) {
        Add({.look = Look::kPartitions,
             .glob = root->table.name.table,
             .outline = Outline(table.name.table)},
            entry);
      }
    }
  }

  const Survey& survey_;
  std::vector<Rule> presets_;
  // Globs of the schemas that contain a table whose name is known to mean live data.
  std::set<std::string> near_live_data_;
  std::map<std::string, OfSchema> schemas_;
  absl::flat_hash_map<std::string, std::optional<Guess>> guesses_;
  std::map<std::tuple<std::string, std::string, std::string, Look>, Group> groups_;
};

// Three things raise the confidence that a family is garbage: a name that suggests garbage, a
// proven age, and the absence of recent reads.
Confidence ConfidenceOf(const Family& family, const Garbage::Totals& totals, absl::Time now) {
  const bool telling = family.look <= Look::kCopies ||
                       (family.look != Look::kPartitions && SoundsTemporary(family.glob));
  const bool old = totals.oldest.since < now - family.older_than();
  const bool quiet = totals.read == 0 || (totals.last_read != absl::InfinitePast() &&
                                          totals.last_read < now - family.older_than());
  if (telling) return old && quiet ? Confidence::kHigh : Confidence::kMedium;
  return old && quiet && family.look != Look::kNumbered ? Confidence::kMedium : Confidence::kLow;
}

// Returns the members, and the contents of the members that are schemas, in order of OID.
absl::StatusOr<std::vector<Oid>> WithSchemaContents(Catalog& catalog,
                                                    const std::vector<Oid>& members) {
  std::vector<Oid> schemas;
  std::ranges::copy_if(members, std::back_inserter(schemas), IsSchema);
  ASSIGN_OR_RETURN(std::vector<Oid> going, catalog.List(listing::ContentsOf{schemas}));
  going.insert(going.end(), members.begin(), members.end());
  std::ranges::sort(going);
  return going;
}

}  // namespace

absl::Duration Family::older_than() const {
  if (look == Look::kLeftovers)
    return std::ranges::find(Presets(), preset, &Preset::name)->older_than;
  return look == Look::kPartitions || look == Look::kDated ? kOldPartition : kOneDay * 7;
}

Age Family::AgeOf(const Table& member) const {
  if (look == Look::kPartitions) {
    static const Rule kByBound = {.age_from = AgeSource::kPartitionBound};
    return AgeByRule(member, kByBound);
  }
  const std::string& name = look == Look::kSchemas ? member.name.schema : member.name.table;
  if (const auto date = date_format ? date_format->Find(name, absl::UTCTimeZone()) : std::nullopt)
    return {date->end, Evidence::kName};
  const Age best = BestAge(member);
  return best.evidence != Evidence::kFirstSeen || member.sighting_stored ? best : Age{};
}

std::vector<Family> FindFamilies(const Survey& survey) { return Sorter(survey).Sort(); }

Garbage::Totals Garbage::Sum(const Family& family) const {
  Totals totals;
  for (Oid oid : family.members) {
    const Table& table = survey.Find(oid)->table;
    ++(IsSchema(oid) ? totals.schemas : totals.tables);
    totals.bytes += table.pages * kPageBytes;
    totals.estimated |= estimated.contains(oid);
    if (const Age age = family.AgeOf(table); age.evidence != Evidence::kNone) {
      if (age.since < totals.oldest.since) totals.oldest = age;
      totals.newest = std::max(totals.newest, age.since);
    }
    if (const auto read = reads.find(oid); read != reads.end()) {
      ++totals.read;
      totals.last_read = std::max(totals.last_read, read->second.value_or(absl::InfinitePast()));
    }
    if (obstacles.contains(oid)) totals.blocked.push_back(oid);
    totals.owners.insert(std::string(table.owner));
  }
  totals.confidence = ConfidenceOf(family, totals, survey.control.now);
  return totals;
}

absl::StatusOr<Garbage> FindGarbage(Transaction& transaction, std::shared_ptr<const Policy> policy,
                                    std::span<const Pattern> schemas) {
  Catalog& catalog = transaction.catalog();
  const auto wanted = [&](std::string_view schema) {
    return !IsReserved(schema) && IsEmptyOrAnyMatches(schemas, schema);
  };
  Garbage garbage;
  Survey& survey = garbage.survey;
  ASSIGN_OR_RETURN(survey,
                   SurveySchemas(transaction, std::move(policy), wanted, {.created = true}));
  garbage.families = FindFamilies(survey);

  std::vector<Oid> members;
  for (Family& family : garbage.families) {
    // The survey also has ancestors from other schemas.
    std::erase_if(family.members,
                  [&](Oid oid) { return !wanted(survey.Find(oid)->table.name.schema); });
    members.insert(members.end(), family.members.begin(), family.members.end());
  }
  std::erase_if(garbage.families, [](const Family& family) { return family.members.empty(); });
  if (members.empty()) return garbage;
  std::ranges::sort(members);
  ASSIGN_OR_RETURN(const Inspection inspection, catalog.Inspect(members, Depth::kThorough));
  ASSIGN_OR_RETURN(const std::vector<Oid> going, WithSchemaContents(catalog, members));
  ASSIGN_OR_RETURN(garbage.reads, catalog.FindRead(members));
  garbage.obstacles = WouldBlock(going, inspection.ties);
  garbage.estimated = {inspection.estimated.begin(), inspection.estimated.end()};
  for (const auto& [oid, footprint] : inspection.footprints) {
    Table& table = survey.Find(oid)->table;
    table.pages = footprint.pages;
    if (table.marks().lease) garbage.obstacles[oid] = "it is leased";
    if (table.marks().hold) garbage.obstacles[oid] = "it is held";
  }

  std::vector<std::pair<int64_t, Family>> by_size;
  for (Family& family : garbage.families) {
    int64_t pages = 0;
    for (Oid oid : family.members) pages += survey.Find(oid)->table.pages;
    by_size.emplace_back(pages, std::move(family));
  }
  std::ranges::stable_sort(by_size, std::greater(), [](const auto& sized) {
    return std::pair(sized.first, sized.second.members.size());
  });
  garbage.families.clear();
  for (auto& [pages, family] : by_size) garbage.families.push_back(std::move(family));
  return garbage;
}

}  // namespace tablegc
