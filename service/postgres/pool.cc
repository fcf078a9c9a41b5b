#include "service/postgres/pool.h"

#include <algorithm>
#include <utility>

#include "common/text/secrets.h"
#include "fmt/format.h"
#include "service/postgres/conninfo.h"

namespace tablegc::postgres {
namespace {

using std::chrono::steady_clock;

// DROP DATABASE and CREATE DATABASE ... TEMPLATE wait five seconds for other sessions to leave.
constexpr std::chrono::seconds kMaxIdle(2);
constexpr std::chrono::seconds kMaxQueueing(30);
constexpr std::chrono::seconds kAfterRefusal(2);
constexpr int kTriesWhenFull = 4;
constexpr std::chrono::milliseconds kBackendExit(100);

}  // namespace

Pool::Loan::Loan(Loan&& other) noexcept
    : pool_(other.pool_),
      slot_(std::exchange(other.slot_, nullptr)),
      reused_(other.reused_),
      broken_(other.broken_) {}

Pool::Loan::~Loan() {
  if (slot_ != nullptr) pool_.Return(*slot_, broken_);
}

absl::Status Pool::Loan::Query(const std::string& sql, const Params& params, RowReader read,
                               absl::Duration patience) {
  slot_->deadline = steady_clock::now() + absl::ToChronoMilliseconds(patience);
  absl::Status status = slot_->connection->Query(sql, params, read);
  slot_->deadline = SteadyTime::max();
  broken_ |= absl::IsUnavailable(status);
  return status;
}

Pool::Pool(int size, int reserved, std::string password_file)
    : size_(size),
      reserved_(reserved),
      password_file_(std::move(password_file)),
      watcher_([this] { Watch(); }) {}

Pool::~Pool() {
  Close();
  watcher_.join();
}

int Pool::OpenOnPrimary() const {
  return static_cast<int>(
      std::ranges::count_if(slots_, [](const Slot& slot) { return slot.use != Use::kNested; }));
}

bool Pool::HasRoomFor(Wish wish) const {
  if (wish.use == Use::kNested) return lent_ < size_;
  const auto writes = [](const Slot& slot) { return slot.lent && slot.use == Use::kWrite; };
  return lent_ < wish.most && (wish.use == Use::kRead || std::ranges::count_if(slots_, writes) <
                                                             std::max(1, size_ - reserved_ - 1));
}

absl::StatusOr<Pool::Loan> Pool::Borrow(const std::string& conninfo, Use use) {
  Wish wish = {use, size_ - reserved_};
  for (int tries = 1;; ++tries) {
    absl::StatusOr<Loan> loan = TryToBorrow(conninfo, wish);
    const bool full = use != Use::kNested && loan.status().GetPayload(kTooManyConnections);
    if (!full || tries == kTriesWhenFull) return loan;
    std::unique_lock lock(mutex_);
    const int open = OpenOnPrimary();
    if (open == 0 && tries == 1) return loan;
    wish.most = std::clamp(open, 1, wish.most);
    // The server still counts a connection that we have closed until its backend has exited.
    if (tries > 1) changed_.wait_for(lock, kBackendExit, [this] { return closed_; });
  }
}

absl::StatusOr<Pool::Loan> Pool::TryToBorrow(const std::string& conninfo, Wish wish) {
  std::unique_lock lock(mutex_);
  const auto place = queue_.insert(wish.use == Use::kNested ? queue_.begin() : queue_.end(), wish);
  const bool served = changed_.wait_for(lock, kMaxQueueing, [&] {
    return closed_ ||
           place == std::ranges::find_if(queue_, [this](Wish other) { return HasRoomFor(other); });
  });
  queue_.erase(place);
  changed_.notify_all();
  if (closed_) return absl::UnavailableError("the service is shutting down");
  if (!served) {
    return absl::UnavailableError(
        wish.most < size_ - reserved_
            ? "the server allows no more connections, and those that are open stayed busy"
            : fmt::format("all {} connections (limits.total_connections) stayed busy", size_));
  }

  std::list<Slot> evicted;
  Slot& slot = *Claim(conninfo, wish, evicted);
  slot.use = wish.use;
  const bool reused = slot.connection != nullptr;
  lock.unlock();
  evicted.clear();
  Loan loan(*this, slot, reused);
  if (reused) return loan;

  auto connection = Connect(conninfo);
  if (!connection.ok()) {
    loan.MarkBroken();
    return connection.status();
  }
  const std::lock_guard opened(mutex_);
  slot.connection = *std::move(connection);
  if (closed_) slot.connection->Sever();
  return loan;
}

absl::StatusOr<std::unique_ptr<Connection>> Pool::Connect(std::string conninfo) {
  if (!password_file_.empty()) {
    const absl::StatusOr<std::string> password = text::ReadPassword(password_file_);
    if (!password.ok()) return absl::UnauthenticatedError(password.status().message());
    conninfo += Keyword("password", *password);
  }
  std::unique_lock lock(mutex_);
  if (conninfo == refusal_.conninfo && steady_clock::now() < refusal_.until) return refusal_.error;
  lock.unlock();
  absl::StatusOr<std::unique_ptr<Connection>> connection = Connection::Open(conninfo);
  if (absl::IsUnauthenticated(connection.status())) {
    lock.lock();
    refusal_ = {std::move(conninfo), connection.status(), steady_clock::now() + kAfterRefusal};
  }
  return connection;
}

// Idle slots are in the order in which they were returned. This function reuses the most recently
// returned slot, and evicts the least recently returned.
Pool::Slot* Pool::Claim(const std::string& conninfo, Wish wish, std::list<Slot>& evicted) {
  ++lent_;
  const auto warm = std::find_if(slots_.rbegin(), slots_.rend(), [&](const Slot& slot) {
    return !slot.lent && slot.conninfo == conninfo;
  });
  if (warm != slots_.rend()) {
    warm->lent = true;
    warm->deadline = SteadyTime::max();
    return &*warm;
  }
  const bool at_ceiling = wish.use != Use::kNested && OpenOnPrimary() >= wish.most;
  if (at_ceiling || std::ssize(slots_) == size_) {
    evicted.splice(evicted.end(), slots_, std::ranges::find_if(slots_, [&](const Slot& slot) {
                     return !slot.lent && (!at_ceiling || slot.use != Use::kNested);
                   }));
  }
  slots_.emplace_back().conninfo = conninfo;
  return &slots_.back();
}

void Pool::Return(Slot& slot, bool broken) {
  const std::lock_guard lock(mutex_);
  const auto place = std::find_if(slots_.begin(), slots_.end(),
                                  [&](const Slot& other) { return &other == &slot; });
  if (broken) {
    slots_.erase(place);
  } else {
    slot.lent = false;
    slot.deadline = steady_clock::now() + kMaxIdle;
    slots_.splice(slots_.end(), slots_, place);
  }
  --lent_;
  changed_.notify_all();
}

void Pool::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (Slot& slot : slots_) {
    if (slot.lent && slot.connection) slot.connection->Sever();
  }
  changed_.notify_all();
}

void Pool::Watch() {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, std::chrono::seconds(1), [this] { return closed_; })) {
    const auto overdue = [now = steady_clock::now()](const Slot& slot) {
      return slot.deadline.load() < now;
    };
    slots_.remove_if([&](const Slot& slot) { return !slot.lent && overdue(slot); });
    for (Slot& slot : slots_) {
      if (overdue(slot)) slot.connection->Sever();
    }
  }
}

}  // namespace tablegc::postgres
