#pragma once

#include <span>
#include <vector>

#include "service/core/database/catalog.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// How to drop objects of several kinds with RESTRICT. One statement takes only one kind.
struct DropOrder {
  std::vector<Oid> parts;  // These go first, to break the rings that span kinds.

  // The objects of each clump need each other, and so share a statement. Each comes after all that
  // need it, and like kinds stand together.
  std::vector<std::vector<Oid>> clumps;
};

// `objects` are in the survey. Ties to anything else are passed over.
DropOrder OrderDrops(const Survey& survey, Oids objects, std::span<const Tie> ties);

// Whether one DROP statement can name both.
bool ShareStatement(const Table& a, const Table& b);

// Adds the ties that follow from the survey: between a member of a schema and a parent outside it,
// and for each ring of due objects that only CASCADE could part.
void CompleteTies(const Survey& survey, std::vector<Tie>& ties);

}  // namespace tablegc
