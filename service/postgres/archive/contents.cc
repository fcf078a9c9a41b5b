#include "service/postgres/archive/contents.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "fmt/format.h"
#include "re2/re2.h"
#include "service/postgres/objects.h"

namespace tablegc::postgres {
namespace {

// Such an item is something of its own, and no part of what it needs.
bool IsRelationItem(uint32_t catalog, const std::string& words) {
  static constexpr LazyRE2 kKinds = {"^(TABLE|VIEW|MATERIALIZED VIEW|FOREIGN TABLE) tablegc_"};
  return catalog == kRelationCatalog && RE2::PartialMatch(words, *kKinds);
}

}  // namespace

Contents::Contents(const std::string& listing) {
  static const RE2 kItem(R"((\d+); (\d+) (\d+) (.*))", RE2::Latin1);
  static const RE2 kNeeds(R"(;\s+depends on:([ 0-9]+))", RE2::Latin1);
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(listing, '\n'))) {
    Item item;
    if (RE2::FullMatch(line, kItem, &item.id, &item.catalog, &item.oid, &item.words)) {
      if (IsRelationItem(item.catalog, item.words)) relations_.insert(item.oid);
      items_.push_back(std::move(item));
    } else if (std::string ids; !items_.empty() && RE2::FullMatch(line, kNeeds, &ids)) {
      for (const std::string& id :
           std::vector<std::string>(absl::StrSplit(ids, ' ', absl::SkipEmpty()))) {
        items_.back().needs.push_back(std::stoll(id));
      }
    }
  }
}

bool Contents::Has(const ArchivedTable& table) const {
  return relations_.contains(Bare(table.id.oid));
}

Contents::Selection Contents::Select(std::span<const ArchivedTable> tables) const {
  absl::flat_hash_set<Oid> wanted;
  for (const ArchivedTable& table : tables) wanted.insert(table.id.oid);
  absl::flat_hash_map<int64_t, std::vector<const Item*>> needers;
  std::vector<const Item*> reached;
  absl::flat_hash_set<int64_t> strangers;  // Relations and schemas that are not wanted.
  for (const Item& item : items_) {
    for (int64_t needed : item.needs) needers[needed].push_back(&item);
    const bool relation = IsRelationItem(item.catalog, item.words);
    if (!relation && item.catalog != kSchemaCatalog) continue;
    if (wanted.contains(relation ? item.oid : MakeOid(kSchemaCatalog, item.oid))) {
      reached.push_back(&item);
    } else if (relation) {
      strangers.insert(item.id);
    }
  }
  absl::flat_hash_set<int64_t> chosen;
  for (const Item* item : reached) chosen.insert(item->id);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Item* needer : needers[reached[i]->id]) {
      // A key's table is checked when it is added. Anything else that needs a stranger is its part.
      const bool foreign =
          !needer->words.starts_with("FK CONSTRAINT ") &&
          std::ranges::any_of(needer->needs, [&](int64_t id) { return strangers.contains(id); });
      if (!strangers.contains(needer->id) && !foreign && chosen.insert(needer->id).second)
        reached.push_back(needer);
    }
  }
  static constexpr LazyRE2 kExtra = {"^(ACL|DEFAULT ACL|INDEX|TRIGGER) "};
  absl::flat_hash_set<int64_t> extras;
  Selection selection;
  for (const Item& item : items_) {
    if (!chosen.contains(item.id)) continue;
    const std::string line = fmt::format("{};\n", item.id);
    if (item.words.starts_with("FK CONSTRAINT ")) {
      selection.keys += line;
      continue;
    }
    selection.all_but_keys += line;
    const bool extra =
        RE2::PartialMatch(item.words, *kExtra) ||
        std::ranges::any_of(item.needs, [&](int64_t id) { return extras.contains(id); });
    if (extra) extras.insert(item.id);
    (extra ? selection.extras : selection.essentials) += line;
  }
  return selection;
}

}  // namespace tablegc::postgres
