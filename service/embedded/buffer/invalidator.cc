#include "service/embedded/buffer/invalidator.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "service/embedded/buffer/descriptor.h"

namespace tablegc::buffer {
namespace {

// PostgreSQL switches to binary search above this many files. Binary search is already faster well
// below the threshold, so 21 files cost less than 20.
constexpr size_t kMaxFilesForLinearSearch = 20;

// The scan prefetches this many descriptors ahead. With many files, the search for each descriptor
// takes so long that the processor does not load the next descriptors by itself.
constexpr size_t kPrefetchDistance = 64;

// Makes one pass over the pool. If `suspect` accepts a descriptor's file, the scan reads the tag
// under the header lock, and discards the page if `doomed` accepts the tag.
//
// `suspect` sees the file without any lock. That is sound because nobody can load a doomed page: a
// descriptor may stop matching, which `doomed` and Discard() both notice, but cannot start to.
// `suspect` also counts its comparisons, in a variable that stays in a register.
template <typename Suspect, typename Doomed>
Work Scan(Pool& pool, Suspect suspect, Doomed doomed) {
  int64_t comparisons = 0;
  int64_t discarded = 0;
  const std::span<Descriptor> descriptors = pool.descriptors();
  for (size_t i = 0; i < descriptors.size(); ++i) {
    if (i + kPrefetchDistance < descriptors.size()) {
      __builtin_prefetch(&descriptors[i + kPrefetchDistance]);
    }
    Descriptor& descriptor = descriptors[i];
    const FileId file = descriptor.PeekFile();
    if (suspect(file, comparisons)) [[unlikely]] {
      const PageTag tag = descriptor.tag();
      if (tag.file == file && doomed(tag) && pool.Discard(tag)) ++discarded;
    }
  }
  return {.pool_scans = 1,
          .descriptors_visited = std::ssize(descriptors),
          .comparisons = comparisons,
          .pages_invalidated = discarded};
}

auto Is(FileId wanted) {
  return [wanted](FileId file, int64_t& comparisons) {
    ++comparisons;
    return file == wanted;
  };
}

auto IsAmong(std::span<const FileId> files) {
  return [files](FileId file, int64_t& comparisons) {
    const auto match = std::find(files.begin(), files.end(), file);
    const bool found = match != files.end();
    comparisons += (match - files.begin()) + (found ? 1 : 0);
    return found;
  };
}

auto IsAmongSorted(std::span<const FileId> files) {
  return [files](FileId file, int64_t& comparisons) {
    return std::ranges::binary_search(files, file, [&comparisons](FileId a, FileId b) {
      ++comparisons;
      return a < b;
    });
  };
}

constexpr auto kEveryFile = [](FileId, int64_t& comparisons) {
  ++comparisons;
  return true;
};

constexpr auto kEveryPage = [](const PageTag&) { return true; };

auto InTail(const PageTag& first) {
  return [first](const PageTag& tag) { return tag.IsInTail(first); };
}

class PerFork final : public Invalidator {
 public:
  Work Drop(Pool& pool, std::span<const FileId> files) const override {
    Work work;
    for (const FileId file : files) {
      for (const Fork fork : kForks) work += Truncate(pool, {.file = file, .fork = fork});
    }
    return work;
  }

  Work Truncate(Pool& pool, const PageTag& first) const override {
    return Scan(pool, kEveryFile, InTail(first));
  }
};

class PerRelation : public Invalidator {
 public:
  Work Drop(Pool& pool, std::span<const FileId> files) const override {
    Work work;
    for (const FileId file : files) work += Scan(pool, Is(file), kEveryPage);
    return work;
  }

  Work Truncate(Pool& pool, const PageTag& first) const override {
    return Scan(pool, Is(first.file), InTail(first));
  }
};

// With one file or none there is nothing to batch.
class Batched final : public PerRelation {
 public:
  Work Drop(Pool& pool, std::span<const FileId> files) const override {
    if (files.size() <= 1) return PerRelation::Drop(pool, files);
    if (files.size() <= kMaxFilesForLinearSearch) return Scan(pool, IsAmong(files), kEveryPage);
    std::vector<FileId> sorted(files.begin(), files.end());
    std::ranges::sort(sorted);
    return Scan(pool, IsAmongSorted(sorted), kEveryPage);
  }
};

}  // namespace

const Invalidator& InvalidatorFor(InvalidationStrategy strategy) {
  static const PerFork kPerFork;
  static const PerRelation kPerRelation;
  static const Batched kBatched;
  if (strategy == InvalidationStrategy::kPerFork) return kPerFork;
  if (strategy == InvalidationStrategy::kPerRelation) return kPerRelation;
  return kBatched;
}

}  // namespace tablegc::buffer
