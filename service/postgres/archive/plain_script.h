#pragma once

#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

// Returns the steps that restore only the units' rows. Each table becomes a plain table with no
// defaults, constraints or grants, and the rows of partitions go into the table at the top of their
// tree. A column whose type is not built in gets the type text, so the steps depend on nothing in
// the database.
Script MakePlainScript(DumpReader& reader, std::span<const ArchivedUnit> units);

// The statement that loads the rows of `copy_statement` into this plain table. It first adds any
// column that the table lacks.
std::string CopyInto(const TableName& table, const std::string& copy_statement);

}  // namespace tablegc::postgres
