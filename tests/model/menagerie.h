#pragma once

#include <string>
#include <vector>

// The statements that fill a schema. In each, @ is that schema and # a number of its own.
namespace tablegc::testing::model {

// What every schema has, and links may use.
extern const char* const kBasics;

struct Piece {
  std::string sql;
  int least_version = 13;
  bool by_superuser = false;  // It gives what it makes to the application itself.
};

// Each lies wholly within its schema.
const std::vector<Piece>& Pieces();

// Something in @ that needs something in the schema ^.
struct CrossLink {
  Piece piece;
  bool mutual = false;  // Neither schema may go without the other.
};
const std::vector<CrossLink>& CrossLinks();

}  // namespace tablegc::testing::model
