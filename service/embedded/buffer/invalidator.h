#pragma once

#include <span>

#include "service/embedded/buffer/page.h"
#include "service/embedded/buffer/pool.h"
#include "service/embedded/buffer/strategy.h"
#include "service/embedded/buffer/work.h"

namespace tablegc::buffer {

// Removes the pages of dropped or truncated files from a pool without writing them, even if they
// are dirty. The caller must ensure that nobody pins those pages meanwhile. The rest of the pool
// stays in use.
class Invalidator {
 public:
  virtual ~Invalidator() = default;

  // Discards every page of `files`.
  virtual Work Drop(Pool& pool, std::span<const FileId> files) const = 0;

  // Discards `first` and the later pages of its fork.
  virtual Work Truncate(Pool& pool, const PageTag& first) const = 0;
};

// The result is stateless and thread-safe, and lives as long as the program.
const Invalidator& InvalidatorFor(InvalidationStrategy strategy);

}  // namespace tablegc::buffer
