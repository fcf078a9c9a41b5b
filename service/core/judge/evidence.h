#pragma once

#include <optional>

#include "service/core/judge/verdict.h"
#include "service/core/policy/policy.h"

namespace tablegc {

// What the facts about a table prove of its age and its use. docs/evidence.md has the arguments.

// The oldest age that the server or the surveys can vouch for.
Age BestAge(const Table& table);
Age AgeByRule(const Table& table, const Rule& rule);
// By its rule's evidence, or else the best.
Age AgeOf(const Entry& entry);

// From this time on a partition by time may get rows. Other tables have no such time.
std::optional<absl::Time> RangeStart(const Table& table, absl::TimeZone zone);
// Whether the table is a partition that new rows may still be routed to.
bool ReceivesRows(const Entry& entry, absl::Time now);

// Since when the table is known to have been idle, by the evidence that the rule accepts.
absl::Time IdleSince(const Table& table, const Rule& rule);

// The latest time at which the table was, or may have been, in use. InfinitePast() if none is
// known.
absl::Time LastUse(const Table& table);

// A stretch of time in which the counters show no use of a table.
struct Quiet {
  absl::Time since;
  absl::Duration needed;
  bool may_begin_later = true;  // False if any use at all counts, as in quarantine.
};

// The work that may hide use within that stretch. Null if the table is proven to have been idle.
const UnreportedWork* FindHiddenUse(const Table& table, Quiet quiet, absl::Time now);

}  // namespace tablegc
