#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "service/core/database/archives.h"

namespace tablegc::postgres {

// An archive's table of contents, as `pg_restore --list --verbose` prints it.
class Contents {
 public:
  explicit Contents(const std::string& listing);

  // Whether it defines the relation.
  bool Has(const ArchivedTable& table) const;

  // Lists for `pg_restore --use-list`, with all that belongs to these tables or whole schemas.
  struct Selection {
    std::string keys;    // Their foreign keys.
    std::string extras;  // Grants, indexes and triggers, which no row depends on.
    std::string essentials;
    std::string all_but_keys;
  };
  Selection Select(std::span<const ArchivedTable> tables) const;

 private:
  struct Item {
    int64_t id = 0;
    uint32_t catalog = 0;
    uint32_t oid = 0;
    std::string words;  // Its kind, schema, name and owner.
    std::vector<int64_t> needs;
  };

  std::vector<Item> items_;
  std::set<uint32_t> relations_;
};

}  // namespace tablegc::postgres
