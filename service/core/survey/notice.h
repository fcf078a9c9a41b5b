// Whether a table has to wait because its rule has `notice`.
#pragma once

#include <optional>
#include <vector>

#include "service/core/units/survey_result.h"

namespace tablegc {

// For News::kUpcoming, the entry's verdict must have a rule.
Topic TopicOf(const Entry& entry, News news);

// Returns null if no process has tried to deliver this notice.
const Notice* FindNotice(const Survey& survey, const Topic& topic);

// When the owner was told that the table's rule would take it. Empty if the rule has no `notice`,
// or if the owner has not been told.
std::optional<absl::Time> WhenAnnounced(const Survey& survey, const Entry& entry);

// Keeps each due table until its rule's `notice` has passed since its owner was told, and adds the
// notice to the time at which each table falls due. Call this once, after the ties have been
// checked, so that no blocked table is announced. Returns the tables that were due before the call,
// if any of them has to wait. Their ties must then be checked again.
std::vector<Oid> AwaitNotices(Survey& survey);

// Returns this configuration's announcements that are no longer true, for example because the table
// has been held or its rule has changed. If such a table meets its rule again, it needs a new
// notice.
std::vector<Topic> FindVoidNotices(const Survey& survey);

// For a batch: blocks the entry if it is due, but has to wait for its notice.
void BlockIfNotAnnounced(const Survey& survey, Entry& entry);

}  // namespace tablegc
