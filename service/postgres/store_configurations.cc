#include <string>
#include <vector>

#include "service/postgres/sql.h"
#include "service/postgres/store.h"

namespace tablegc::postgres {
namespace {

template <typename E>
std::vector<E> ReadEnums(Row& row) {
  std::vector<E> values;
  for (const std::string& word : row.Words()) {
    if (const std::optional<E> value = FromName<E>(word)) values.push_back(*value);
  }
  return values;
}

StoredRule ReadRule(Row& row) {
  StoredRule rule = {row.Text(),
                     row.Texts(),
                     row.Texts(),
                     row.Texts(),
                     row.Texts(),
                     ReadEnums<Kind>(row),
                     ReadEnums<TakeAlong>(row),
                     row.Enum<Action>().value_or(Action::kQuarantine),
                     row.Duration(),
                     row.Text(),
                     row.Duration(),
                     row.Text(),
                     row.Bool()};
  if (rule.kinds.empty()) rule.kinds = {Kind::kTable};
  return rule;
}

}  // namespace

absl::StatusOr<std::vector<StoredConfiguration>> PostgresStore::ReadConfigurations() {
  std::vector<StoredConfiguration> all;
  if (version_ == 0) return all;
  RETURN_IF_ERROR(session_.Query(sql::kReadConfigurations, {}, [&](Row& row) {
    StoredConfiguration stored = {row.Text(),
                                  row.Text(),
                                  row.Time(),
                                  {row.Texts(), row.Texts(), row.Duration(), row.Duration()}};
    if (all.empty() || all.back().name != stored.name) all.push_back(std::move(stored));
    if (!row.IsNull()) all.back().protections.rules.push_back(ReadRule(row));
  }));
  return all;
}

absl::Status PostgresStore::Execute(const record::SaveConfiguration& save) {
  const auto& [name, file, used_at, protections] = save.configuration;
  RETURN_IF_ERROR(Execute(record::ForgetConfiguration{name}));
  RETURN_IF_ERROR(
      session_.Execute("INSERT INTO tablegc.configurations (name, file, managed_schemas, exclude, "
                       "min_lease, max_lease)"
                       " VALUES ($1, $2, $3, $4, $5, $6)",
                       {name, file, protections.managed_schemas, protections.exclude,
                        protections.min_lease, protections.max_lease}));
  Columns rows;
  for (const StoredRule& rule : protections.rules) {
    rows.AddRow(rule.name, Encode(rule.schemas), Encode(rule.tables), Encode(rule.owners),
                Encode(rule.exclude), Encode(rule.kinds), Encode(rule.take_along), rule.action,
                rule.keep_for, rule.archive_to, rule.keep_archives_for, rule.unless_in,
                rule.allow_empty_registry);
  }
  return rows.empty() ? absl::OkStatus()
                      : session_.Execute(sql::kSaveConfiguredRules, {name, rows});
}

absl::Status PostgresStore::Execute(const record::TouchConfiguration& touch) {
  return session_.Execute("UPDATE tablegc.configurations SET used_at = now() WHERE name = $1",
                          {touch.name});
}

// The lock on the row of `control` also makes two changes of configurations take turns.
absl::Status PostgresStore::Execute(const record::ForgetConfiguration& forget) {
  RETURN_IF_ERROR(session_.Execute(
      "UPDATE tablegc.control SET configurations_changed = configurations_changed + 1"));
  return session_.Execute("DELETE FROM tablegc.configurations WHERE name = $1", {forget.name});
}

}  // namespace tablegc::postgres
