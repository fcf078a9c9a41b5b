#include "service/core/policy/presets.h"

#include <array>

namespace tablegc {
namespace {

constexpr absl::Duration kDay = absl::Hours(24);

constexpr std::array<Preset, 7> kPresets = {{
    {.name = "dbt",
     .regex = ".+__dbt_(?:tmp|backup)",
     .older_than = kDay,
     .idle_for = kDay,
     .views = true},
    {.name = "airbyte",
     .regex = "_airbyte_tmp_[a-z]{3}_.+|.+_airbyte_tmp|.+_ab_soft_reset",
     .exclude = "_airbyte_raw_*",
     .older_than = absl::Hours(7 * 24),
     .idle_for = absl::Hours(7 * 24),
     .more_names = R"(_airbyte_\d{13}_.+)"},
    // The namespace and the stream, each cut to 16 characters, and 32 digits of a hash with no
    // separator before them. The server cuts the longest such name by one digit.
    {.name = "airbyte3",
     .regex = ".{1,30}[^_][0-9a-f]{32}|.{31}[^_][0-9a-f]{31}",
     .exclude = "_airbyte_raw_*",
     .older_than = absl::Hours(7 * 24),
     .idle_for = absl::Hours(7 * 24),
     .needs_airbyte_columns = true},
    {.name = "trino",
     .regex = "tmp_trino_(?:[0-9a-f]{8}_[0-9a-f]{8}|[0-9a-f]{32})",
     .older_than = kDay},
    // The timestamp in Embulk's names may be truncated, so it cannot be used to date the tables.
    {.name = "embulk",
     .regex = R"(.+_[0-9a-f]{4,16}_(?:embulk|bl_tmp)\d{3})",
     .older_than = kDay,
     .more_names = R"(.+_[0-9a-f]{8,16}_embulk\d{4,})"},
    // RudderStack truncates long names to 63 bytes, which removes some or all of their random part.
    {.name = "rudderstack",
     .regex = "rudder_staging_.+_[0-9a-f]{32}",
     .older_than = kDay,
     .more_names = "rudder_staging_.{48}"},
    {.name = "airflow",
     .regex = R"(_airflow_deleted__.+__\d{14})",
     .older_than = absl::Hours(90 * 24),
     .date_format = "%Y%m%d%H%M%S",
     .more_names = R"(_airflow_deleted__.+__\d{14}__b\d+)"},
}};

}  // namespace

Rule Preset::ToRule(bool extended) const {
  Rule rule = {.name = std::string(name),
               .tables = {*Pattern::Regex(regex)},
               .older_than = older_than,
               .idle_for = idle_for,
               .preset = std::string(name),
               .extended = extended};
  if (extended && !more_names.empty()) rule.tables.push_back(*Pattern::Regex(more_names));
  if (extended && views) rule.kinds = {Kind::kTable, Kind::kView, Kind::kMaterializedView};
  if (!exclude.empty()) rule.exclude = {*Pattern::Glob(exclude)};
  if (!date_format.empty()) {
    rule.age_from = AgeSource::kName;
    rule.date_format = *DateFormat::Parse(date_format);
  }
  return rule;
}

std::span<const Preset> Presets() { return kPresets; }

}  // namespace tablegc
