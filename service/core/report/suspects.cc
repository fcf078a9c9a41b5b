#include "service/core/report/suspects.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/btree_map.h"
#include "absl/strings/ascii.h"
#include "service/core/judge/evidence.h"
#include "service/core/policy/presets.h"
#include "service/core/report/names.h"
#include "service/core/report/old_partitions.h"
#include "service/core/report/peers.h"

namespace tablegc {
namespace {

Age AgeByServer(const Table& table) {
  const Age best = BestAge(table);
  return best.evidence != Evidence::kFirstSeen || table.sighting_stored ? best : Age{};
}

// Sorts the database into schemas, trees and views, and asks of each how it looks like garbage.
class SuspectFinder {
 public:
  SuspectFinder(const Inventory& inventory, const Activities& activities)
      : inventory_(inventory), activities_(activities), peers_(inventory) {
    for (const Preset& preset : Presets()) presets_.push_back(preset.ToRule());
  }

  std::vector<Suspect> Find() && {
    Gather();
    suspects_.reserve(trees_.size());
    FindSchemas();
    for (auto& [root, tree] : trees_) {
      const Table& table = inventory_.TableOf(root);
      if (whole_schemas_.contains(table.schema) || BelongsToExtension(root)) continue;
      const std::vector<Oid> members(tree.members.begin(), tree.members.end());
      if (Classify(tree, table)) {
        suspects_.push_back(std::move(tree));
      } else if (members.size() > 1 && !IsKnownLive(table.name)) {
        std::ranges::move(FindOldPartitions(inventory_, activities_, members),
                          std::back_inserter(suspects_));
      }
    }
    FindViews();
    // A tree may have a member in a schema that is a suspect as a whole. Such a tree is left out,
    // so that no table is listed twice.
    std::erase_if(suspects_, [&](const Suspect& suspect) {
      return suspect.look != Look::kSchemas && std::ranges::any_of(suspect.members, [&](Oid oid) {
               return whole_schemas_.contains(inventory_.TableOf(oid).schema);
             });
    });
    DateByNames();
    return std::move(suspects_);
  }

 private:
  // What the name alone says. Names that differ only in their digits share one Guess.
  struct Guess {
    const Preset* preset = nullptr;
    std::optional<CopyMarker> marker;
    bool may_have_namesake = false;
    bool temporary = false;
    bool record = false;
  };

  // Only the first of the names that differ in numbers or hashes is recorded.
  struct Series {
    const std::string* first_name = nullptr;
    bool several_names = false;
  };

  const Guess& GuessBy(const Table& table) {
    const std::string& name = table.name.table;
    std::string shape = name;
    std::ranges::replace_if(shape, absl::ascii_isdigit, '0');
    const auto [known, added] = guesses_.try_emplace(shape);
    if (!added) return known->second;
    const auto preset = std::ranges::find_if(
        presets_, [&](const Rule& rule) { return AnyMatches(rule.tables, name); });
    return known->second = {
               preset == presets_.end() ? nullptr : &Presets()[preset - presets_.begin()],
               FindCopyMarker(name), !NamesOfOriginal(name).empty(), SoundsTemporary(name),
               SoundsLikeARecord(name)};
  }

  const std::string& SchemaGlob(const Table& table) {
    const auto [known, added] = schema_globs_.try_emplace(table.name.schema);
    if (added) known->second = Outline(table.name.schema).Glob();
    return known->second;
  }

  bool BelongsToExtension(Oid oid) const {
    return std::ranges::count(inventory_.TiesOf(oid), TieKind::kExtension, &Tie::kind) > 0;
  }

  void Gather() {
    for (const Entry& entry : inventory_.survey.entries) {
      const Table& table = entry.table;
      if (!IsRelation(entry.oid()) || IsReserved(table.name.schema)) continue;
      contents_[table.schema].push_back(entry.oid());
      if (!TraitsOf(table.kind).counts_use) continue;
      const Entry* root = &entry;
      while (const Entry* up = inventory_.survey.Find(root->table.parent())) root = up;
      Suspect& tree =
          trees_.try_emplace(root->oid(), Suspect{.members = {root->oid()}}).first->second;
      if (root != &entry) tree.members.push_back(entry.oid());
      tree.activity.Add(activities_.Of(entry.oid()));
    }
    for (const auto& [root, tree] : trees_) {
      const Table& table = inventory_.TableOf(root);
      peers_.Add(table, tree.activity);
      const Outline outline(table.name.table);
      if (!outline.varies()) continue;
      Series& series =
          series_.try_emplace({SchemaGlob(table), outline.Glob()}, Series{&table.name.table})
              .first->second;
      series.several_names |= *series.first_name != table.name.table;
    }
  }

  // True if the suspect is unread while some other table is read. If no table is read, the counters
  // prove nothing.
  bool IsUnread(const Suspect& suspect) const {
    return activities_.any_read && suspect.activity.counted && !suspect.activity.is_read;
  }

  // Schemas have the same shape if their tables have the same names and columns.
  size_t ShapeOfSchema(Oids contents) const {
    size_t shape = 0;
    for (Oid oid : contents)
      shape += absl::HashOf(inventory_.TableOf(oid).name.table, inventory_.ProfileOf(oid).columns);
    return shape;
  }

  bool HasUncountedUses(const Table& schema, Oids contents) const {
    const auto is_outside = [&](Oid oid) { return !std::ranges::binary_search(contents, oid); };
    return inventory_.profiles.schemas_with_code.contains(schema.id.oid) ||
           std::ranges::any_of(contents, [&](Oid oid) {
             const Table& table = inventory_.TableOf(oid);
             if (table.kind != Kind::kView) return table.kind == Kind::kForeignTable;
             return !table.uncommon || table.uncommon->reads.empty() ||
                    std::ranges::any_of(table.uncommon->reads, is_outside);
           });
  }

  void FindSchemas() {
    std::vector<const Table*> schemas;
    std::map<std::pair<std::string, size_t>, int> alike;
    for (const Entry& entry : inventory_.survey.entries) {
      if (!IsSchema(entry.oid()) || IsReserved(entry.table.name.schema) ||
          IsKnownLive(entry.table.name))
        continue;
      schemas.push_back(&entry.table);
      ++alike[{SchemaGlob(entry.table), ShapeOfSchema(contents_[entry.oid()])}];
    }
    for (const Table* schema : schemas) {
      const Outline outline(schema->name.schema);
      const std::vector<Oid>& contents = contents_[schema->id.oid];
      Suspect suspect = {.members = {schema->id.oid},
                         .look = Look::kSchemas,
                         .schema_glob = outline.Glob(),
                         .regex = outline.Regex()};
      for (Oid oid : contents) {
        suspect.members.push_back(oid);
        suspect.activity.Add(activities_.Of(oid));
      }
      const int count = alike.at({suspect.schema_glob, ShapeOfSchema(contents)});
      if (IsThrowawaySchema(schema->name.schema)) {
        suspect.sign = Sign::kStrong;
        suspect.evidence = "its name is that of a throwaway schema";
      } else if (count > 1 &&
                 (IsUnread(suspect) || (outline.has_hash() && !suspect.activity.is_read))) {
        suspect.sign = outline.has_hash() ? Sign::kSome : Sign::kNone;
        suspect.evidence = "several schemas have the same tables, and generated names";
        suspect.caution = "schemas of one shape may belong to tenants";
      } else {
        continue;
      }
      if (suspect.caution.empty() && HasUncountedUses(*schema, contents))
        suspect.caution =
            "it has routines, sequences, foreign tables or views of other schemas, whose use its "
            "tables do not show";
      whole_schemas_.insert(schema->id.oid);
      suspects_.push_back(std::move(suspect));
    }
  }

  // Adds the signs that come from other tables, and returns the look that the strongest gives.
  std::optional<Look> CompareWithPeers(Suspect& suspect, const Table& table,
                                       const Guess& guess) const {
    const auto note = [&](Sign sign, std::string evidence) {
      if (sign > suspect.sign)
        std::tie(suspect.sign, suspect.evidence) = std::pair(sign, std::move(evidence));
    };
    if (const Table* namesake = guess.may_have_namesake ? peers_.FindNamesake(table) : nullptr) {
      const bool in_use = peers_.IsInUse(*namesake);
      note(in_use ? Sign::kStrong : Sign::kSome,
           fmt::format("it is named like a copy of {}{}", Display(namesake->name),
                       in_use ? ", which is in use" : ""));
      return Look::kCopies;
    }
    if (!IsUnread(suspect)) return std::nullopt;
    if (const Table* newer = peers_.FindNewerVersion(table)) {
      note(Sign::kSome, fmt::format("the newer version {} is in use", Display(newer->name)));
      return Look::kVersions;
    }
    if (const Table* sibling =
            suspect.sign == Sign::kStrong ? nullptr : peers_.FindSibling(table)) {
      suspect.caution =
          fmt::format("{} is in use, so this may be a shard, a tenant's table or history",
                      Display(sibling->name));
    } else if (const Table* original = peers_.FindOriginal(table)) {
      note(guess.marker ? Sign::kStrong : Sign::kSome,
           fmt::format("it has the columns of {}, which is in use, and no key",
                       Display(original->name)));
      return Look::kCopies;
    }
    if (!inventory_.ProfileOf(table.id.oid).owner_has_left || suspect.activity.is_written ||
        peers_.OwnsTableInUse(table))
      return std::nullopt;
    note(Sign::kSome, fmt::format("its owner {} cannot log in, and owns nothing that is read",
                                  Display(std::string(table.owner))));
    return Look::kAbandoned;
  }

  // Gives the suspect a look by its name, if it has a name that a pattern can select.
  bool ClassifyByName(Suspect& suspect, const Table& table, const Guess& guess,
                      std::optional<Look> by_peers) {
    if (guess.marker) {
      std::tie(suspect.look, suspect.glob, suspect.regex) =
          std::tuple(Look::kCopies, guess.marker->glob, guess.marker->regex);
      if (suspect.sign == Sign::kNone)
        suspect.weakness = "it is named like a copy, but no table looks like its original";
      return true;
    }
    const Outline outline(table.name.table);
    // A single numbered table is no series, and nor is `address1` in the schemas of many tenants.
    if (!outline.varies() || by_peers == Look::kVersions ||
        !series_.at({suspect.schema_glob, outline.Glob()}).several_names)
      return false;
    if (suspect.activity.is_read && !guess.temporary) return false;
    std::tie(suspect.look, suspect.glob, suspect.regex) =
        std::tuple(Look::kNumbered, outline.Glob(), outline.Regex());
    if (!guess.temporary) return true;
    suspect.sign = Sign::kStrong;
    suspect.evidence = "its name is generated, and says that it is temporary";
    suspect.caution.clear();
    return true;
  }

  // Returns false if the table or tree does not look like garbage.
  bool Classify(Suspect& suspect, const Table& table) {
    suspect.schema_glob = SchemaGlob(table);
    const Profile& profile = inventory_.ProfileOf(table.id.oid);
    std::optional<Look> look;
    if (IsKnownLive(table.name)) {
      suspect.caution = "a known tool keeps live data under such names";
    } else {
      const Guess& guess = GuessBy(table);
      if (guess.preset && table.kind == Kind::kTable &&
          (!guess.preset->needs_airbyte_columns || profile.has_airbyte_columns)) {
        suspect.look = Look::kLeftovers;
        suspect.sign = Sign::kStrong;
        suspect.preset = guess.preset->name;
        suspect.glob = guess.preset->regex;
        suspect.evidence = fmt::format("it is named like a leftover of {}", suspect.preset);
        return true;
      }
      look = CompareWithPeers(suspect, table, guess);
      const bool by_name = ClassifyByName(suspect, table, guess, look);
      if (guess.record && suspect.sign != Sign::kStrong)
        suspect.caution = "its name suggests a record that is kept without being read";
      if (by_name) return true;
    }
    if (look ? suspect.activity.is_read : !IsUnread(suspect)) return false;
    if (!look && suspect.activity.is_written && suspect.members.size() > 1) return false;
    const bool has_rows = std::ranges::any_of(
        suspect.members, [&](Oid oid) { return inventory_.ProfileOf(oid).has_rows; });
    suspect.look = look.value_or(suspect.activity.is_written               ? Look::kWritten
                                 : has_rows || suspect.activity.writes > 0 ? Look::kUnused
                                                                           : Look::kEmpty);
    return true;
  }

  // Adds the activity of the tables that a view reads, through other views too. Returns false if
  // some of that is unknown.
  bool AddSources(const Table& view, Activity& activity, absl::flat_hash_set<Oid>& seen) const {
    return view.uncommon && std::ranges::all_of(view.uncommon->reads, [&](Oid oid) {
             if (!seen.insert(oid).second) return true;
             const Entry* source = inventory_.survey.Find(oid);
             if (source == nullptr) return false;
             if (source->table.kind == Kind::kView)
               return AddSources(source->table, activity, seen);
             const Activity& own =
                 trees_.contains(oid) ? trees_.at(oid).activity : activities_.Of(oid);
             activity.Add(own);
             return own.counted;
           });
  }

  // The server counts a read of a view as a read of its tables. So a view is unread if they all
  // are.
  void FindViews() {
    for (const Entry& entry : inventory_.survey.entries) {
      const Table& view = entry.table;
      if (view.kind != Kind::kView || IsReserved(view.name.schema) ||
          BelongsToExtension(entry.oid()))
        continue;
      Suspect suspect = {.members = {entry.oid()},
                         .look = Look::kViews,
                         .evidence = "nobody reads the tables that the view is based on",
                         .caution = "the server counts no reads of a view itself",
                         .schema_glob = SchemaGlob(view)};
      absl::flat_hash_set<Oid> seen;
      if (!AddSources(view, suspect.activity, seen) || !IsUnread(suspect)) continue;
      suspect.activity.is_written = false;
      suspect.activity.writes = 0;
      suspects_.push_back(std::move(suspect));
    }
  }

  // Whether the server's own evidence leaves the date in a name believable. A bare epoch cannot be
  // told from an id, so the server has to confirm such a date.
  bool MayBeTrue(const DateFormat& format, const Suspect& suspect) const {
    const Table& root = inventory_.TableOf(suspect.root());
    const absl::Time latest =
        format.Find(root.own_name(), absl::UTCTimeZone())->end + absl::Hours(48);
    const auto is_older = [&](Oid oid) {
      return AgeByServer(inventory_.TableOf(oid)).since <= latest;
    };
    const auto is_newer = [&](Oid oid) {
      const Table& table = inventory_.TableOf(oid);
      const bool filled_since = table.usage && table.traces &&
                                table.traces->counted_since > latest && table.usage->writes > 0;
      return filled_since ||
             (table.created.evidence != Evidence::kNone && table.created.since > latest);
    };
    return std::ranges::any_of(suspect.members, is_older) ||
           (!format.is_epoch() && std::ranges::none_of(suspect.members, is_newer));
  }

  void DateByNames() {
    std::map<std::tuple<Look, std::string_view, std::string_view, std::string_view>,
             std::vector<Suspect*>>
        groups;
    for (Suspect& suspect : suspects_) {
      if (suspect.regex.empty() || suspect.look == Look::kPartitions) continue;
      groups[{suspect.look, suspect.schema_glob, suspect.glob,
              suspect.look == Look::kCopies ? std::string_view(suspect.regex) : ""}]
          .push_back(&suspect);
    }
    for (const auto& [key, group] : groups) {
      std::vector<std::string_view> names;
      for (const Suspect* suspect : group)
        names.push_back(inventory_.TableOf(suspect->root()).own_name());
      const std::optional<DateFormat> format = CommonDateFormat(names, inventory_.now());
      if (!format) continue;
      for (Suspect* suspect : group) {
        if (!MayBeTrue(*format, *suspect)) {
          suspect->weakness = "the server's own records do not bear out the date in its name";
          suspect->sign = std::min(suspect->sign, Sign::kSome);
          continue;
        }
        suspect->date_format = format;
        if (suspect->look == Look::kNumbered) suspect->look = Look::kDated;
      }
    }
  }

  const Inventory& inventory_;
  const Activities& activities_;
  Peers peers_;
  std::vector<Rule> presets_;            // In the order of Presets().
  absl::btree_map<Oid, Suspect> trees_;  // By root. A table on its own is a tree of one.
  absl::flat_hash_map<Oid, std::vector<Oid>> contents_;  // The relations of each schema.
  absl::flat_hash_map<std::pair<std::string, std::string>, Series> series_;  // By both globs.
  std::map<std::string, std::string> schema_globs_;
  absl::flat_hash_map<std::string, Guess> guesses_;
  absl::flat_hash_set<Oid> whole_schemas_;
  std::vector<Suspect> suspects_;
};

}  // namespace

Age AgeOf(const Suspect& suspect, const Table& member) {
  if (suspect.look == Look::kPartitions) {
    const Age age = AgeByRule(member, {.age_from = AgeSource::kPartitionBound,
                                       .bound_format = suspect.date_format,
                                       .bound_column = suspect.bound_column});
    return age.evidence == Evidence::kNone ? AgeByServer(member) : age;
  }
  const std::string& name = suspect.look == Look::kSchemas ? member.name.schema : member.name.table;
  const auto date =
      suspect.date_format ? suspect.date_format->Find(name, absl::UTCTimeZone()) : std::nullopt;
  return date ? Age{date->end, Evidence::kName} : AgeByServer(member);
}

std::vector<Suspect> FindSuspects(const Inventory& inventory, const Activities& activities) {
  std::vector<Suspect> suspects = SuspectFinder(inventory, activities).Find();
  std::erase_if(suspects, [&](const Suspect& suspect) {
    return !std::ranges::all_of(
        suspect.members, [&](Oid oid) { return inventory.scope.Has(inventory.TableOf(oid)); });
  });
  return suspects;
}

}  // namespace tablegc
