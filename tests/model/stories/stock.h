#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "tests/model/scene.h"
#include "tests/model/sight.h"

namespace tablegc::testing::model {

// Why a table must stay.
enum class Why {
  kNotSelected,
  kWrittenLately,
  kWrittenUnreported,
  kInOpenTransaction,
  kFedByProcedure,
  kUsedInQuarantine,
  kRewrittenInQuarantine,
  kRestored,
  kTableRenamed,
  kSchemaRenamed,
  kHeld,
  kHasRecentRows,
  kGetsRows,
  kAmongLast,
  kMadeAhead,
  kLeasedWithoutRight,
  kOwnedByOthers,
};

struct WhyText {
  std::string text;
  // True if the promise lasts only a fraction of a second. On a slow machine, it is possible that
  // no run finishes in that time.
  bool brief = false;
};
const std::map<Why, WhyText>& WhyTexts();

// How often a table was found to have survived a run for each reason.
using Survivals = std::map<Why, int>;

// The oracle of the stories. It follows tables by their OIDs, and checks after each run that the
// tables which must stay have their names and their rows. A broken promise is thrown as a
// Violation.
class Stock {
 public:
  Stock(Scene& scene, Survivals& survivals) : scene_(scene), survivals_(survivals) {}

  Id Follow(const std::string& table);
  std::string Oid(Id id) const { return items_[id].oid; }
  // Returns the table's present name, or an empty string if the table has been dropped.
  std::string Name(Id id) const;
  Place Where(Id id) const;

  // Promises that before `until`, no run moves or drops the table, or removes a row that the table
  // has now. This replaces any earlier promise for the table.
  void Keep(Id id, Why why, absl::Time until = absl::InfiniteFuture());
  void Free(Id id) { items_[id].promise.reset(); }

  void Run();
  // Runs until the tables are dropped, and throws if they stay.
  void Collect(const Ids& garbage);

 private:
  struct Promise {
    Why why;
    absl::Time until;
    std::string name;
    std::set<std::string> rows;
  };
  struct Item {
    std::string oid;
    std::optional<Promise> promise;
  };

  std::set<std::string> Rows(const std::string& table) const;
  void Check(Id id, absl::Time run_ended);

  Scene& scene_;
  Survivals& survivals_;
  std::vector<Item> items_;
};

}  // namespace tablegc::testing::model
