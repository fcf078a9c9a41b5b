#pragma once

#include <memory>
#include <ostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "common/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "service/config/config.h"
#include "service/core/judge/judge.h"
#include "service/core/survey/survey.h"
#include "service/core/units/judge_all.h"

namespace tablegc {

template <typename E>
  requires requires(E value) { NamesOf(value); }
std::ostream& operator<<(std::ostream& out, E value) {
  return out << Name(value);
}

template <typename Input, typename Expected>
using Cases = std::vector<std::pair<Input, Expected>>;

// Returns the value. On an error it throws, which fails and ends the test.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

template <typename T>
std::string Refusal(const absl::StatusOr<T>& result) {
  return absl::IsInvalidArgument(result.status()) ? Message(result.status()) : "no refusal";
}

inline absl::Time Utc(int year, int month, int day, int hour = 0, int minute = 0, int second = 0) {
  return absl::FromCivil(absl::CivilSecond(year, month, day, hour, minute, second),
                         absl::UTCTimeZone());
}

inline constexpr absl::Duration Days(int days) { return absl::Hours(24 * days); }
inline const absl::Time kNow = Utc(2025, 3, 12, 12);  // A Wednesday.

// The policy manages the schema `scratch` unless `yaml` says otherwise.
inline Policy PolicyOf(const std::string& yaml) {
  return Must(ParseConfig(yaml, "test.yaml", BackEnd::kEmbedded)).policy;
}

// PostgreSQL 15 with stock lock settings and a pool of 8 GB.
inline Server StockServer() {
  return {.version = "15.4",
          .major = 15,
          .buffers = 1 << 20,
          .lock_capacity = 7808,
          .max_locks_per_transaction = 64,
          .role = "gc"};
}

// A survey that is made by hand, at kNow.
struct Scene {
  explicit Scene(const std::string& yaml)
      : survey{.policy = std::make_shared<const Policy>(PolicyOf(yaml)), .control = {.now = kNow}} {
  }

  // Adds a table that was first seen `age` ago, and has been idle since. OIDs count from 1.
  Oid Add(const std::string& name, absl::Duration age = Days(100)) {
    const Oid oid = survey.entries.size() + 1;
    survey.entries.push_back({{.id = {oid, Bare(oid)},
                               .name = Must(ParseTableName(name, "scratch")),
                               .owner = absl::Cord("etl"),
                               .usage = Usage{},
                               .sighting = {kNow - age, kNow - age, Usage{}}}});
    return oid;
  }

  Table& table(Oid oid) { return survey.Find(oid)->table; }
  const Verdict& verdict(Oid oid) const { return survey.Find(oid)->verdict; }
  void Mark(Oid oid, const Marks& marks) {
    table(oid).stored_marks = std::make_shared<const Marks>(marks);
  }

  // Makes a foreign key of the table `needer` depend on the table `needed`. If `needer` is 0, a
  // view depends on `needed` instead.
  void Need(Oid needer, Oid needed) {
    inspection.ties.push_back(
        {needed, TieKind::kDependent, needer == 0 ? "view reports.daily" : "a key", needer});
    if (needer != 0) Lock(needer, needed);
  }

  void Hang(Oid child, Oid parent, Link link = Link::kPartition) {
    table(child).parents.push_back(parent);
    table(child).link = link;
    inspection.ties.push_back({parent, TieKind::kChild, "a partition", child});
    inspection.ties.push_back({child, TieKind::kParent, "", parent, table(parent).name, true});
  }

  void Lock(Oid dropped, Oid locked) {
    inspection.ties.push_back({dropped, TieKind::kLocks, "", locked, table(locked).name, true});
  }

  void Judge() { JudgeAll(survey); }

  // Returns the OIDs of the tables in this state.
  std::vector<Oid> OidsIn(State state) const {
    std::vector<Oid> oids;
    for (const Entry& entry : survey.entries) {
      if (entry.verdict.state == state) oids.push_back(entry.oid());
    }
    return oids;
  }

  std::vector<std::string> Due() {
    std::vector<std::string> names;
    for (Oid oid : OidsIn(State::kDue)) names.push_back(table(oid).name.table);
    return names;
  }

  Survey survey;
  Inspection inspection;
};

inline constexpr const char* kDropTmp =
    "rules: [{name: tmp, tables: tmp_*, older_than: 7d, action: drop}]\n";

}  // namespace tablegc
