#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/model/dice.h"
#include "tests/model/scene.h"
#include "tests/model/stories/stock.h"

namespace tablegc::testing::model {

// A story is a short random history about one kind of evidence or authority. A story creates its
// tables, tells the stock which tables must stay, and finally has the stock collect the others.
struct Story {
  Dice& dice;
  Scene& scene;
  Stock& stock;

  // Creates a plain table with the columns (id int, note text) and a few rows.
  Id MakeTable(const std::string& name, const std::string& owner = "app") const;
  // Configures a single rule, which selects `junk_*`. `keys` has the rule's other keys, written as
  // in a YAML flow mapping.
  void SetRule(const std::string& keys) const;
  // Returns the rule keys for a drop or for a very short quarantine, at random.
  std::string AnyAction() const;
  // Calls `tablegc`, and throws a Violation unless it exits with 0.
  void Succeed(const Words& command) const;
  // The numbers from 1 to `count`, in any order.
  std::vector<int> Shuffled(int count) const;
};

void TellOfWriters(const Story& story);
void TellOfProcedures(const Story& story);
void TellOfUseInQuarantine(const Story& story);
void TellOfRenames(const Story& story);
void TellOfTimeBounds(const Story& story);
void TellOfNumberBounds(const Story& story);
void TellOfRights(const Story& story);

// The seeds take the kinds of story in turn. Returns the same as PlaySeed().
std::optional<std::string> TellStory(const Stage& stage, uint64_t seed, Survivals& survivals);

}  // namespace tablegc::testing::model
