#include "service/core/policy/review.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text/spelling.h"
#include "common/text/units.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "re2/re2.h"

namespace tablegc {
namespace {

using Patterns = std::span<const Pattern>;

constexpr size_t kMaxDoubts = 50;
// Comparing patterns with each other is quadratic, so a huge file gets only this many comparisons.
constexpr int64_t kMaxComparisons = 200'000;

std::optional<std::string> ReviewGlob(const std::string& glob) {
  static constexpr LazyRE2 kRegexLike = {R"(^\^|\$$|\\[dws]|\[.+-.+\]|\||\.\+|\w_\.\*|^\.\*)"};
  if (glob.find('%') != std::string::npos) {
    return fmt::format("{} matches a literal percent sign. For any text, write *, as in {}", glob,
                       absl::StrReplaceAll(glob, {{"%", "*"}, {"\\_", "_"}}));
  }
  if (RE2::PartialMatch(glob, *kRegexLike)) {
    return fmt::format(
        "{} looks like a regular expression, but is read as a glob, where only * and ? are special",
        glob);
  }
  const std::vector<std::string> parts =
      absl::StrSplit(glob, absl::ByAnyChar(",; "), absl::SkipEmpty());
  const auto is_glob = [](const std::string& part) { return part.find('*') != std::string::npos; };
  if (parts.size() > 1 &&
      (glob.find_first_of(",;") != std::string::npos || std::ranges::all_of(parts, is_glob))) {
    return fmt::format(R"({} is one pattern. For several, give each by itself: ["{}"])", glob,
                       fmt::join(parts, R"(", ")"));
  }
  if (glob.find('"') != std::string::npos) {
    return fmt::format("In {}, the quotes are part of the name. Write it as it is stored: {}", glob,
                       absl::StrReplaceAll(glob, {{"\"", ""}}));
  }
  return std::nullopt;
}

// Warns of a rule that selects every name and drops within the hour, such as one whose writer took
// the m in 3m for months.
std::optional<std::string> ReviewHaste(const Rule& rule) {
  const auto is_everything = [](const Pattern& name) {
    return name.is_glob() ? name.text() == "*" : name.text() == ".*" || name.text() == ".+";
  };
  const absl::Duration life = std::max(rule.older_than, rule.idle_for) +
                              (Quarantines(rule.action) ? rule.keep_for : absl::ZeroDuration());
  const bool spares_some = rule.has_registry() || rule.keep_last > 0 || rule.keep_size ||
                           !rule.archive_to.empty() || rule.age_from == AgeSource::kName ||
                           rule.age_from == AgeSource::kPartitionBound;
  if (!Acts(rule.action) || spares_some || life >= absl::Hours(1) ||
      std::ranges::none_of(rule.tables, is_everything))
    return std::nullopt;
  if (life == absl::ZeroDuration())
    return "it selects every name, and drops at any age. Narrow the names, or raise older_than";
  return fmt::format(
      "it selects every name, and drops after only {}. In a duration, m means minutes",
      text::SpellDuration(life));
}

class Reviewer {
 public:
  explicit Reviewer(const Policy& policy) : policy_(policy) {}

  std::vector<std::string> Execute() && {
    ReviewEach("managed_schemas", policy_.managed_schemas);
    ReviewExclusions("exclude", policy_.exclude);
    for (const Rule& rule : policy_.rules) ReviewRule(rule);
    return std::move(doubts_);
  }

 private:
  void Add(const std::string& where, const std::string& doubt) {
    if (doubts_.size() < kMaxDoubts) doubts_.push_back(fmt::format("{}: {}.", where, doubt));
  }

  void ReviewEach(const std::string& where, Patterns patterns) {
    for (const Pattern& pattern : patterns) {
      if (const std::optional<std::string> doubt = Review(pattern)) Add(where, *doubt);
    }
  }

  void ReviewExclusions(const std::string& where, Patterns exclusions) {
    ReviewEach(where, exclusions);
    for (const Pattern& exclusion : exclusions) {
      const size_t dot = exclusion.text().find('.');
      if (dot != std::string::npos && !Review(exclusion)) {
        ReviewSchema(where, exclusion.text().substr(0, dot));
      }
    }
  }

  void ReviewSchema(const std::string& where, const std::string& schema) {
    if (schema.find_first_of("*?") != std::string::npos) return;
    if (!MayCompare(policy_.managed_schemas.size()) || policy_.Manages(schema)) return;
    const std::vector<std::string> globs = policy_.ManagedGlobs();
    const auto nearest =
        text::Nearest(schema, std::vector<std::string_view>(globs.begin(), globs.end()));
    Add(where, fmt::format("schema {} is not in managed_schemas, so this matches nothing{}", schema,
                           nearest ? fmt::format(". It is close to {}", *nearest) : ""));
  }

  void ReviewDot(const std::string& where, const std::string& glob) {
    const size_t dot = glob.find('.');
    if (dot == std::string::npos) return;
    const std::string schema = glob.substr(0, dot);
    const std::string table = glob.substr(dot + 1);
    // Here ".*" may be meant as a regex. Suggesting the text before the dot as a schema would make
    // the rule select far more tables.
    if (glob.find(".*") != std::string::npos) {
      Add(where, fmt::format(
                     "{} matches only names that contain a dot. For any text, write * alone; for a "
                     "schema, use the key schemas",
                     glob));
    } else if (!schema.starts_with('*') || table.find('*') != std::string::npos) {
      Add(where, fmt::format(R"(tables are matched without their schema, so {} needs a dot in the )"
                             R"(name itself. Write schemas: ["{}"] and tables: ["{}"])",
                             glob, schema, table));
    }
  }

  void ReviewWholeSchemas(const std::string& where, const Pattern& glob) {
    if (glob.text() == "public")
      return Add(where, "tablegc never drops or quarantines schema public");
    const auto overlaps = [&](const Pattern& managed) {
      return Covers(managed, glob) || Covers(glob, managed);
    };
    if (MayCompare(policy_.managed_schemas.size()) &&
        std::ranges::none_of(policy_.managed_schemas, overlaps)) {
      Add(where, fmt::format("only schemas in managed_schemas can be collected. Add {} there",
                             glob.text()));
    }
  }

  void ReviewRule(const Rule& rule) {
    const std::string where = "rule " + rule.name;
    ReviewEach(where, rule.tables);
    ReviewEach(where, rule.schemas);
    ReviewEach(where, rule.owners);
    ReviewExclusions(where + ", exclude", rule.exclude);
    for (const Pattern& schema : rule.schemas) ReviewSchema(where, schema.text());
    for (const Pattern& name : rule.tables) {
      if (!name.is_glob() || Review(name)) continue;
      if (rule.whole_schemas()) {
        ReviewWholeSchemas(where, name);
      } else {
        ReviewDot(where, name.text());
      }
    }
    for (Kind kind : rule.kinds) {
      if (rule.idle_for == absl::ZeroDuration() || rule.whole_schemas() || rule.extended ||
          TraitsOf(kind).counts_use)
        continue;
      Add(where,
          fmt::format("the server counts no use of a {0}, so under idle_for every {0} stays. "
                      "Give them a rule without idle_for",
                      TraitsOf(kind).noun));
    }
    if (!rule.unless_in.empty() && Acts(rule.action) &&
        rule.older_than + rule.idle_for == absl::ZeroDuration()) {
      Add(where,
          "a table that is created before its row in the registry commits would be due at once. "
          "Give it time with older_than");
    }
    if (!rule.archive_to.empty() && std::ranges::count(rule.kinds, Kind::kMaterializedView) > 0) {
      Add(where,
          "an archive cannot hold the rows of a materialized view, so one that reads tables "
          "outside "
          "its own unit stays in quarantine");
    }
    if (const std::optional<std::string> haste = ReviewHaste(rule)) Add(where, *haste);
    if (Covers(policy_.exclude, rule.tables) || Covers(rule.exclude, rule.tables)) {
      Add(where, "all of its tables are excluded, so it takes none");
    }
    for (const Rule* earlier = policy_.rules.begin(); earlier != &rule && MayCompare(1);
         ++earlier) {
      if (!Shadows(*earlier, rule)) continue;
      Add(where,
          fmt::format("rule {0} comes first and selects all of its tables, so this one never "
                      "decides. If it should, put it before {0}",
                      earlier->name));
      break;
    }
  }

  bool Shadows(const Rule& earlier, const Rule& later) {
    if (!earlier.databases.empty() && !Covers(earlier.databases, later.databases)) return false;
    const Patterns schemas = later.schemas.empty() ? policy_.managed_schemas : later.schemas;
    if (earlier.whole_schemas() && !later.whole_schemas()) {
      return earlier.owners.empty() && earlier.exclude.empty() && !policy_.Manages("public") &&
             Covers(earlier.tables, schemas);
    }
    const auto is_selected = [&](Kind kind) { return std::ranges::count(earlier.kinds, kind) > 0; };
    return std::ranges::all_of(later.kinds, is_selected) && Covers(earlier.tables, later.tables) &&
           (earlier.schemas.empty() || Covers(earlier.schemas, schemas)) &&
           (earlier.owners.empty() || Covers(earlier.owners, later.owners));
  }

  // Whether `wide` matches every name that `narrow` does, as far as that is easy to see.
  bool Covers(Patterns wide, Patterns narrow) {
    return !narrow.empty() && std::ranges::all_of(narrow, [&](const Pattern& inner) {
      return MayCompare(wide.size()) &&
             std::ranges::any_of(wide, [&](const Pattern& outer) { return Covers(outer, inner); });
    });
  }

  static bool Covers(const Pattern& outer, const Pattern& inner) {
    if (outer.is_glob() == inner.is_glob() && outer.text() == inner.text()) return true;
    if (!inner.is_glob()) return outer.is_glob() && outer.text() == "*";
    // Tests `outer` on `inner` with its wildcards replaced by control characters, which only a
    // wildcard can match. Each * is tried as empty, and as a run longer than any name, which only a
    // * in `outer` can match.
    const auto matches = [&](const std::string& filling) {
      return outer.Matches(absl::StrReplaceAll(inner.text(), {{"*", filling}, {"?", "\x01"}}));
    };
    return matches("") && matches(std::string(kMaxIdentifierBytes + 1, '\x01'));
  }

  bool MayCompare(size_t count) { return (comparisons_ += count) <= kMaxComparisons; }

  const Policy& policy_;
  std::vector<std::string> doubts_;
  int64_t comparisons_ = 0;
};

}  // namespace

std::vector<std::string> Review(const Policy& policy) { return Reviewer(policy).Execute(); }

std::optional<std::string> Review(const Pattern& pattern) {
  static constexpr LazyRE2 kGlobLike = {R"(\w+\*)"};
  const std::string& text = pattern.text();
  if (pattern.is_glob()) return ReviewGlob(text);
  if (!RE2::FullMatch(text, *kGlobLike)) return std::nullopt;
  return fmt::format(R"(as a regex, {0} only repeats its last letter. Write tables: ["{0}"])",
                     text);
}

}  // namespace tablegc
