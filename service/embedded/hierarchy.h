#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "service/core/database/table.h"
#include "service/embedded/bound.h"
#include "service/embedded/overlay.h"

namespace tablegc::embedded {

// One transaction's view of the parents and children of tables, as in pg_inherits. This class
// checks nothing: Relations decides which tables may be linked.
class Hierarchy {
 public:
  struct Place {
    std::vector<Oid> parents;    // In the order in which the table was linked to them.
    std::optional<Bound> bound;  // Empty unless the table is a partition.
  };

  struct Committed {
    Overlay<Oid, Place>::Committed places;
    Overlay<std::pair<Oid, Oid>, std::monostate>::Committed children;
    Overlay<std::pair<Oid, std::string>, Oid>::Committed partitions;  // By parent and high().
  };

  explicit Hierarchy(Committed& committed);

  // The reference lasts until the next change.
  const Place& PlaceOf(Oid table) const;
  bool HasChildren(Oid table) const;
  std::vector<Oid> Children(Oid table) const;
  // Returns each descendant once, the nearer generations first.
  std::vector<Oid> Descendants(Oid table) const;

  // Both return 0 if there is none.
  Oid DefaultPartition(Oid parent) const;
  Oid Overlapping(Oid parent, const Bound& bound) const;

  void Link(Oid child, Oid parent, const std::optional<Bound>& bound);
  void Unlink(Oid child, Oid parent);

  void Commit();

 private:
  Overlay<Oid, Place> places_;
  Overlay<std::pair<Oid, Oid>, std::monostate> children_;
  Overlay<std::pair<Oid, std::string>, Oid> partitions_;
};

}  // namespace tablegc::embedded
