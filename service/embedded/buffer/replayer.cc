#include "service/embedded/buffer/replayer.h"

#include <variant>

#include "absl/status/status.h"

namespace tablegc::buffer {

Replayer::Replayer(Log& log, Store& store, ReplayStrategy strategy)
    : reader_(log),
      store_(store),
      lookup_(store.storage(), known_),
      invalidator_(Choose(strategy)) {}

absl::StatusOr<Work> Replayer::CatchUp() {
  Work total;
  for (; const Record* record = reader_.Peek(); reader_.Advance()) {
    const absl::StatusOr<Work> work =
        std::visit([this](const auto& change) { return Apply(change); }, *record);
    if (!work.ok()) return work.status();
    total += *work;
  }
  return total;
}

const Invalidator& Replayer::Choose(ReplayStrategy strategy) const {
  if (strategy == ReplayStrategy::kLookup) return lookup_;
  return InvalidatorFor(strategy == ReplayStrategy::kBatched ? InvalidationStrategy::kBatched
                                                             : InvalidationStrategy::kPerRelation);
}

absl::StatusOr<Work> Replayer::Apply(const ExtendRecord& record) {
  store_.storage().Extend(record.file, record.fork, record.blocks);
  known_.insert(record.file);
  return Work{};
}

absl::StatusOr<Work> Replayer::Apply(const WriteRecord& record) {
  absl::Status status = store_.Write(record.tag, record.value);
  // A page can be missing only if a later record removes it, and that removal reached storage
  // before the crash. The write can then be skipped.
  if (!status.ok() && !absl::IsNotFound(status)) return status;
  known_.insert(record.tag.file);
  return Work{};
}

absl::StatusOr<Work> Replayer::Apply(const TruncateRecord& record) {
  const Work work = store_.Truncate(record.first, invalidator_);
  known_.insert(record.first.file);
  return work;
}

absl::StatusOr<Work> Replayer::Apply(const CommitRecord& record) {
  const Work work = store_.Drop(record.dropped, invalidator_);
  for (const FileId file : record.dropped) known_.erase(file);
  return work;
}

}  // namespace tablegc::buffer
