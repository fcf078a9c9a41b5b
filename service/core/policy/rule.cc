#include "service/core/policy/rule.h"

#include <algorithm>

#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc {
namespace {

std::string DescribeSelection(const Rule& rule) {
  if (rule.whole_schemas()) return fmt::format("the whole schemas {}", Join(rule.tables));
  std::string kinds;
  if (rule.kinds != std::vector{Kind::kTable}) {
    for (Kind kind : rule.kinds)
      kinds += fmt::format("{}{}s", kinds.empty() ? "" : ", ", TraitsOf(kind).noun);
    kinds += " named ";
  }
  return fmt::format("{}{} in {}", kinds, Join(rule.tables),
                     rule.schemas.empty() ? "managed schemas" : Join(rule.schemas));
}

std::string DescribeAgeSource(const Rule& rule) {
  switch (rule.age_from) {
    case AgeSource::kServer:
      break;
    case AgeSource::kFirstSeen:
      return " since first seen";
    case AgeSource::kName:
      return fmt::format(" by the date in the name ({}, {})", rule.date_format->text(),
                         rule.zone.name());
    case AgeSource::kPartitionBound:
      return fmt::format(" by the partition's upper bound{}{}",
                         rule.bound_column.empty() ? "" : " or the CHECK on " + rule.bound_column,
                         rule.bound_format ? ", read as " + rule.bound_format->text() : "");
  }
  return "";
}

}  // namespace

absl::Duration Rule::spares_use_within() const {
  const bool states_no_intent = age_from == AgeSource::kServer || age_from == AgeSource::kFirstSeen;
  if (!states_no_intent || ignores_use || idle_for > absl::ZeroDuration())
    return absl::ZeroDuration();
  return std::min(older_than, absl::Hours(24));
}

bool Rule::Selects(const Table& table) const {
  return std::ranges::count(kinds, table.kind) > 0 &&
         IsEmptyOrAnyMatches(schemas, table.name.schema) && AnyMatches(tables, table.own_name()) &&
         (owners.empty() || AnyMatches(owners, std::string(table.owner)));
}

std::string Describe(const Rule& rule) {
  std::string words = fmt::format("{} {}", Name(rule.action), DescribeSelection(rule));
  if (!rule.list.empty()) words += ", only " + rule.list;
  if (!rule.exclude.empty()) words += ", except " + Join(rule.exclude);
  if (!rule.owners.empty()) words += ", owned by " + Join(rule.owners);
  for (TakeAlong more : rule.take_along) words += fmt::format(", with all their {}", Name(more));
  if (rule.older_than > absl::ZeroDuration()) {
    words += ", older than " + text::SpellDuration(rule.older_than) + DescribeAgeSource(rule);
  } else {
    words += ", at any age" + DescribeAgeSource(rule);
  }
  if (rule.idle_for > absl::ZeroDuration()) {
    words += ", idle for " + text::SpellDuration(rule.idle_for);
    if (rule.idle_from == IdleSource::kServer) words += " by the server's own records";
  }
  if (rule.ignores_use) words += ", even if in use";
  if (rule.allow_references) words += ", even if code names them";
  if (rule.keep_last > 0) words += fmt::format(", sparing each family's last {}", rule.keep_last);
  if (!rule.databases.empty()) words += ", in databases " + Join(rule.databases);
  if (!rule.unless_in.empty()) words += ", unless named by (" + rule.unless_in + ")";
  if (!rule.only_in.empty()) words += ", only if named by (" + rule.only_in + ")";
  if (!rule.registry_database.empty()) words += " in database " + Display(rule.registry_database);
  if (!rule.unless_listed.empty()) words += ", unless listed in " + rule.unless_listed;
  if (rule.keep_size)
    words += ", least recently used first, down to " + text::FormatBytes(*rule.keep_size);
  if (rule.notice > absl::ZeroDuration())
    words += "; tell their owners " + text::SpellDuration(rule.notice) + " before";
  if (rule.signpost) words += "; leave signposts";
  if (!rule.on_collect.empty()) words += "; with that, run (" + rule.on_collect + ")";
  if (!rule.archive_to.empty()) {
    words += "; archive them to " + rule.archive_to;
    if (rule.keep_archives_for != absl::InfiniteDuration())
      words += " for " + text::SpellDuration(rule.keep_archives_for);
  }
  if (Quarantines(rule.action)) {
    words += "; drop them " + text::SpellDuration(rule.keep_for) + " later";
  }
  if (rule.drop_empty_schemas) words += "; remove the schemas that this empties";
  return words;
}

}  // namespace tablegc
