// A registry can spell a table's name in many ways: Events_EU, "events_eu" or scratch.events_eu.
// The server picks out the rows that have the same key as a table, and we then work out which
// tables each of those rows could mean.
#pragma once

#include <set>
#include <string>

#include "common/name.h"

namespace tablegc::postgres {

// The key of a name is what follows its last dot, in lower case and without double quotes. This
// expression computes it for the column `name`. docs/registries.md shows an index on it.
inline constexpr char kSpellingKey[] =
    "pg_catalog.reverse(pg_catalog.split_part(pg_catalog.reverse(pg_catalog.replace(pg_catalog."
    "lower("
    "name::pg_catalog.text COLLATE pg_catalog.\"C\"), '\"', '')), '.', 1))::pg_catalog.name";

std::string SpellingKey(const std::string& name);

// Adds each name that `given` could mean. An empty schema stands for any schema.
void AddMeanings(const TableName& given, std::set<TableName>& meanings);

}  // namespace tablegc::postgres
