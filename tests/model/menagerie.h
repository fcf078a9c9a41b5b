#pragma once

#include <string>
#include <vector>

// The statements that fill a schema. In each statement, @ stands for the schema, and # for a number
// that makes the names unique.
namespace tablegc::testing::model {

// Creates the objects that every schema has. Cross links may depend on these objects.
extern const char* const kBasics;

struct Piece {
  std::string sql;
  int least_version = 13;
  // If true, a superuser must run the SQL, and the SQL itself makes the application the owner.
  bool by_superuser = false;
};

// The objects of each piece depend on nothing in the other generated schemas.
const std::vector<Piece>& Pieces();

// An object in the schema @ that depends on an object in the schema ^.
struct CrossLink {
  Piece piece;
  bool mutual = false;  // If true, neither schema may be dropped without the other.
};
const std::vector<CrossLink>& CrossLinks();

}  // namespace tablegc::testing::model
