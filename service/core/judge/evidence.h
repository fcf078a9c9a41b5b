#pragma once

#include <optional>

#include "service/core/judge/verdict.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// These functions derive a table's age and use from its facts. docs/evidence.md explains why the
// evidence is sound.

// The oldest age that the server or the surveys can vouch for.
Age BestAge(const Table& table);
Age AgeByRule(const Table& table, const Rule& rule);
// The age by the evidence of the entry's rule, or BestAge() if the entry has no rule.
Age AgeOf(const Entry& entry);

// The start of a partition's range of time. Empty for any other table.
std::optional<absl::Time> RangeStart(const Table& table, absl::TimeZone zone);
// Whether the table is a partition that new rows may still be routed to.
bool ReceivesRows(const Entry& entry, absl::Time now);

// Since when the table is known to have been idle, by the evidence that the rule accepts.
absl::Time IdleSince(const Table& table, const Rule& rule);

// The latest time at which the table was, or may have been, in use. InfinitePast() if no such
// time is known.
absl::Time LastUse(const Table& table);

// A stretch of time in which the counters show no use of a table.
struct Quiet {
  absl::Time since;
  absl::Duration needed;
  bool may_begin_later = true;  // False if any use at all counts, as in quarantine.
};

// Returns the unreported work that may hide use of the table during `quiet`. Null if the table is
// proven to have been idle.
const UnreportedWork* FindHiddenUse(const Table& table, Quiet quiet, absl::Time now);

}  // namespace tablegc
