#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/model/dice.h"

namespace tablegc::testing::model {

// A table's place in Catalog::tables. Parents come before their children.
using Id = int;
using Ids = std::set<Id>;

// What a rule or a lease asks for. A brief quarantine is over by the next run, and a long one
// outlasts the test. There is one rule for each fate, so a fate also names a rule.
enum class Fate { kDrop, kBriefQuarantine, kLongQuarantine };
inline const std::vector<Fate> kFates = {Fate::kDrop, Fate::kBriefQuarantine,
                                         Fate::kLongQuarantine};

// Returns the prefix of the table names that the rule with this fate selects.
std::string Prefix(Fate rule);

struct Table {
  std::string name;  // With its schema.
  int family = 0;
  std::vector<Id> parents;
  bool partitioned = false;
  // False for a default, hash or open-ended partition. Such a partition must not be detached from a
  // parent that stays.
  bool separable = true;
  bool managed = true;
  bool excluded = false;
  std::optional<Fate> rule;  // None for a table that is unmanaged or excluded.
  bool has_view = false;
  Ids referrers;  // The tables with a foreign key that reaches this one.
};

// A plain table, or tables that are related by partitioning or inheritance.
struct Family {
  // This text occurs in the name of every object of the family, and in no other name.
  std::string tag;
  std::vector<Id> tables;
  std::string key_type = "int";
  bool has_primary_keys = false;
  bool has_serial = false;
  // Whether PostgreSQL gives a member the same definition after a detach and an attach.
  bool survives_detaching = true;
};

struct Catalog {
  std::vector<Table> tables;
  std::vector<Family> families;
  std::vector<std::string> sql;  // The statements that create the tables and fill them with rows.
};

// Generates a few families with rows, in the managed schemas `scratch` and `work` and the unmanaged
// schema `live`. The configuration is meant to exclude the names that end in `_x`.
Catalog GenerateCatalog(Dice& dice);

}  // namespace tablegc::testing::model
