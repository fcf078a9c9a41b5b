#pragma once

#include <vector>

#include "service/core/survey/survey.h"

// Whole schemas as units. docs/schemas.md has the rules.
namespace tablegc {

// Only a schema has a stored mark of its quarantine. This gives one to all that is in it.
void InheritQuarantine(Survey& survey);

// Whether something in a quarantined schema was created, replaced or renamed after the schema left.
bool IsNewcomer(const Table& member, const Table& schema);

// Gives the contents of each selected, leased, held or quarantined schema their verdicts.
void JudgeContents(Survey& survey);

// Those schemas, each followed by its members. While a schema stays, what a lease of its own or an
// earlier rule decides is no member, and goes by itself.
std::vector<std::vector<Entry*>> FindSchemaUnits(Survey& survey);

}  // namespace tablegc
