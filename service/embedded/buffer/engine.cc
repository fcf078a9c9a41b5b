#include "service/embedded/buffer/engine.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "service/embedded/buffer/replayer.h"

namespace tablegc::buffer {
namespace {

constexpr int64_t kMaxLocalBytes = 8 * kMiB;  // The server's default temp_buffers.
constexpr uint64_t kTemporaryBit = uint64_t{1} << 63;

bool IsTemporary(FileId file) { return (static_cast<uint64_t>(file) & kTemporaryBit) != 0; }

absl::StatusOr<Store> CreateLocalStore(const EngineOptions& options) {
  return Store::Create(std::min(options.pool_bytes, kMaxLocalBytes));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Create(const EngineOptions& options) {
  absl::StatusOr<Store> shared = Store::Create(options.pool_bytes);
  if (!shared.ok()) return shared.status();
  absl::StatusOr<Store> local = CreateLocalStore(options);
  if (!local.ok()) return local.status();
  return std::unique_ptr<Engine>(new Engine(options, *std::move(shared), *std::move(local)));
}

Engine::Engine(const EngineOptions& options, Store shared, Store local)
    : options_(options),
      invalidator_(InvalidatorFor(options.invalidation)),
      shared_(std::move(shared)),
      local_(std::move(local)) {}

FileId Engine::CreateFile(BlockNumber blocks, Persistence persistence) {
  const FileId file{++files_created_ |
                    (persistence == Persistence::kTemporary ? kTemporaryBit : 0)};
  ExtendAndLog(file, blocks, Fork::kMain);
  return file;
}

absl::StatusOr<BlockNumber> Engine::Size(FileId file, Fork fork) const {
  return (IsTemporary(file) ? local_ : shared_).storage().Size(file, fork);
}

absl::Status Engine::Extend(FileId file, BlockNumber blocks, Fork fork) {
  const absl::StatusOr<BlockNumber> size = Size(file, fork);
  if (size.ok() && *size < blocks) ExtendAndLog(file, blocks, fork);
  return size.status();
}

absl::Status Engine::Truncate(FileId file, BlockNumber blocks, Fork fork) {
  const absl::StatusOr<BlockNumber> size = Size(file, fork);
  if (!size.ok() || *size <= blocks) return size.status();
  const PageTag first = {file, fork, blocks};
  LogIfPermanent(file, TruncateRecord{first});
  Store& store = StoreOf(file);
  Count(store, store.Truncate(first, invalidator_));
  CheckpointIfDue();
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> Engine::Read(const PageTag& tag) { return StoreOf(tag.file).Read(tag); }

absl::Status Engine::Write(const PageTag& tag, uint64_t value) {
  // The write is logged under the page's lock, so concurrent writes appear in the log in the order
  // in which they took effect. The page is already dirty by then, so a checkpoint that passes the
  // record also writes the page.
  absl::Status status = StoreOf(tag.file).Write(
      tag, value, [&] { LogIfPermanent(tag.file, WriteRecord{tag, value}); });
  CheckpointIfDue();
  return status;
}

absl::Status Engine::CommitDrop(std::span<const FileId> files) {
  std::vector<FileId> permanent;
  std::vector<FileId> temporary;
  for (const FileId file : files) {
    if (const absl::StatusOr<BlockNumber> size = Size(file); !size.ok()) return size.status();
    (IsTemporary(file) ? temporary : permanent).push_back(file);
  }
  if (!permanent.empty()) log_.Append(CommitRecord{permanent});
  Count(local_, local_.Drop(temporary, invalidator_));
  Count(shared_, shared_.Drop(permanent, invalidator_));
  CheckpointIfDue();
  return absl::OkStatus();
}

absl::Status Engine::Checkpoint() {
  const Lsn redo = log_.end();
  absl::Status status = shared_.pool().Flush();
  if (status.ok()) log_.Checkpoint(redo);
  return status;
}

absl::Status Engine::CrashAndRecover() {
  absl::StatusOr<Store> local = CreateLocalStore(options_);
  if (!local.ok()) return local.status();
  local_ = *std::move(local);
  shared_.LoseCachedPages();

  const absl::StatusOr<Work> replayed = Replayer(log_, shared_, options_.recovery).CatchUp();
  if (!replayed.ok()) return replayed.status();
  Count(shared_, *replayed);
  return Checkpoint();
}

Work Engine::work() const {
  const std::lock_guard lock(work_mutex_);
  return work_;
}

Store& Engine::StoreOf(FileId file) { return IsTemporary(file) ? local_ : shared_; }

void Engine::LogIfPermanent(FileId file, Record record) {
  if (!IsTemporary(file)) log_.Append(std::move(record));
}

void Engine::ExtendAndLog(FileId file, BlockNumber blocks, Fork fork) {
  LogIfPermanent(file, ExtendRecord{file, fork, blocks});
  StoreOf(file).storage().Extend(file, fork, blocks);
  CheckpointIfDue();
}

void Engine::CheckpointIfDue() {
  // The caller's change has succeeded even if the checkpoint fails. A failed checkpoint frees no
  // log, so the next change tries again.
  if (log_.bytes_since_checkpoint() > options_.max_log_bytes) Checkpoint().IgnoreError();
}

void Engine::Count(const Store& store, Work work) {
  if (&store == &local_) work.pool_scans = 0;
  const std::lock_guard lock(work_mutex_);
  work_ += work;
}

}  // namespace tablegc::buffer
