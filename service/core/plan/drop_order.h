#pragma once

#include <span>
#include <vector>

#include "service/core/database/catalog.h"
#include "service/core/survey/survey.h"

namespace tablegc {

// The order in which to drop objects of several kinds with RESTRICT. One DROP statement can name
// objects of only one kind.
struct DropOrder {
  // Parts of objects that are dropped first, to break dependency cycles that span several kinds.
  std::vector<Oid> parts;

  // The objects of a clump depend on each other, so one statement drops them together. A clump
  // comes after all the clumps that depend on it. Where that order allows, clumps of the same kind
  // are adjacent.
  std::vector<std::vector<Oid>> clumps;
};

// All `objects` must be in the survey. Ties to any other object are ignored.
DropOrder OrderDrops(const Survey& survey, Oids objects, std::span<const Tie> ties);

// Whether one DROP statement can name both.
bool ShareStatement(const Table& a, const Table& b);

// Adds the ties that can be derived from the survey: a tie between a member of a schema and its
// parent outside that schema, and a tie for each dependency cycle of due objects that only CASCADE
// could drop.
void CompleteTies(const Survey& survey, std::vector<Tie>& ties);

}  // namespace tablegc
