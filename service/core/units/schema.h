// The unit that is a whole schema with everything in it. docs/schemas.md has the rules.
#pragma once

#include <vector>

#include "service/core/units/survey_result.h"

namespace tablegc {

// A quarantined schema has one stored mark. This function gives a copy of the mark to each object
// in the schema.
void InheritQuarantine(Survey& survey);

// The table or schema whose stored mark says that this table is in quarantine.
const Table& HolderOfMark(const Survey& survey, const Table& quarantined);

// Whether the table has been used in quarantine, or was created, replaced or renamed after its
// schema was quarantined.
bool ShowsUseInQuarantine(const Survey& survey, const Table& quarantined);

// Gives the contents of each selected, leased, held or quarantined schema their verdicts.
void JudgeContents(Survey& survey);

// Returns each selected, leased, held or quarantined schema, followed by its members. An object may
// have a lease of its own, or an earlier rule may select it. While its schema stays, such an object
// is not a member, and is collected by itself.
std::vector<Entries> FindSchemaUnits(Survey& survey);

// Adds a tie for each member that has a parent outside its schema.
void AddTiesToOutsideParents(const Survey& survey, std::vector<Tie>& ties);

// Blocks each planned schema that has gained an object, since nobody has seen or approved that
// object in a plan.
void BlockSchemasThatGrew(Survey& fresh, Oids planned);

Handling HandlingInSchema(const Survey& survey, const Entry& entry);

}  // namespace tablegc
