#include "service/embedded/buffer/pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <future>
#include <latch>
#include <memory>
#include <optional>
#include <thread>
#include <type_traits>
#include <vector>

#include "service/embedded/buffer/invalidator.h"
#include "service/embedded/buffer/memory_storage.h"
#include "tests/buffer/helpers.h"

namespace tablegc::buffer {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

static_assert(std::is_move_constructible_v<PinnedPage> &&
              !std::is_copy_constructible_v<PinnedPage> &&
              !std::is_default_constructible_v<PinnedPage>);

constexpr FileId kFile{1};
constexpr FileId kOtherFile{2};
constexpr BlockNumber kBlocks = 4 * kTinyPoolBuffers;

// Records the traffic to two files, and fails on request. For one thread at a time.
struct WatchedStorage final : Storage {
  WatchedStorage() {
    files.Extend(kFile, Fork::kMain, kBlocks);
    files.Extend(kOtherFile, Fork::kMain, kBlocks);
  }

  absl::Status Read(const PageTag& tag, PageBytes page) const override {
    reads.push_back(tag);
    return fault.ok() ? files.Read(tag, page) : fault;
  }

  absl::Status Write(const PageTag& tag, ConstPageBytes page) override {
    writes.push_back(tag);
    return fault.ok() ? files.Write(tag, page) : fault;
  }

  MemoryStorage files;
  absl::Status fault;
  mutable std::vector<PageTag> reads;
  std::vector<PageTag> writes;
};

class PoolTest : public testing::Test {
 protected:
  void Fill(const PageTag& tag, int byte) {
    const PinnedPage pin = Must(pool_->Pin(tag));
    std::ranges::fill(pin.Write().bytes(), static_cast<std::byte>(byte));
  }

  int LastByte(const PageTag& tag) {
    const PinnedPage pin = Must(pool_->Pin(tag));
    return static_cast<int>(pin.Read().bytes().back());
  }

  void EvictWhatCanBe() {
    for (BlockNumber block = 0; block < kBlocks; ++block) LastByte(Page(kOtherFile, block));
  }

  WatchedStorage storage_;
  std::unique_ptr<Pool> pool_ = Must(Pool::Create(kTinyPoolBytes, storage_));
};

TEST_F(PoolTest, OnlyDirtyPagesAreWrittenBackAndTheyReturnIntact) {
  Fill(Page(kFile, 0), 7);
  EvictWhatCanBe();
  EXPECT_THAT(storage_.writes, ElementsAre(Page(kFile, 0)));
  EXPECT_EQ(LastByte(Page(kFile, 0)), 7);
  EXPECT_EQ(LastByte(Page(kFile, 1)), 0);
}

TEST_F(PoolTest, FlushWritesADirtyPageOnce) {
  Fill(Page(kFile, 0), 7);
  Must(pool_->Flush());
  Must(pool_->Flush());
  EXPECT_THAT(storage_.writes, ElementsAre(Page(kFile, 0)));
}

TEST_F(PoolTest, APinnedPageIsNeverEvicted) {
  Fill(Page(kFile, 0), 7);
  const PinnedPage pin = Must(pool_->Pin(Page(kFile, 0)));
  EvictWhatCanBe();
  EXPECT_THAT(pin.Read().bytes(), Each(std::byte{7}));
}

TEST_F(PoolTest, AHotPageOutlastsAStreamOfColdOnes) {
  for (BlockNumber block = 0; block < kBlocks; ++block) {
    LastByte(Page(kFile, 0));
    LastByte(Page(kOtherFile, block));
  }
  EXPECT_EQ(std::ranges::count(storage_.reads, Page(kFile, 0)), 1);
}

TEST_F(PoolTest, AFreedBufferIsUsedBeforeAnyPageIsEvicted) {
  for (BlockNumber block = 0; block < kTinyPoolBuffers; ++block) Fill(Page(kFile, block), 7);
  EXPECT_TRUE(pool_->Discard(Page(kFile, 9)));
  LastByte(Page(kOtherFile, 0));
  EXPECT_TRUE(storage_.writes.empty());
}

TEST_F(PoolTest, AFullyPinnedPoolRefusesUntilAPinEnds) {
  std::vector<PinnedPage> pins;
  pins.reserve(kTinyPoolBuffers);
  for (BlockNumber block = 0; block < kTinyPoolBuffers; ++block) {
    pins.push_back(Must(pool_->Pin(Page(kFile, block))));
  }
  EXPECT_TRUE(absl::IsResourceExhausted(pool_->Pin(Page(kOtherFile, 0)).status()));
  pins.pop_back();
  EXPECT_TRUE(pool_->Pin(Page(kOtherFile, 0)).ok());
}

TEST_F(PoolTest, AFailedWriteLosesNoPage) {
  for (BlockNumber block = 0; block < kTinyPoolBuffers; ++block) Fill(Page(kFile, block), 7);
  storage_.fault = absl::UnavailableError("disk full");
  EXPECT_EQ(pool_->Pin(Page(kOtherFile, 0)).status(), storage_.fault);
  EXPECT_EQ(pool_->Flush(), storage_.fault);

  storage_.fault = absl::OkStatus();
  EvictWhatCanBe();
  for (BlockNumber block = 0; block < kTinyPoolBuffers; ++block) {
    EXPECT_EQ(LastByte(Page(kFile, block)), 7);
  }
}

TEST_F(PoolTest, AFailedReadCanBeRepeated) {
  Fill(Page(kFile, 0), 7);
  EvictWhatCanBe();
  storage_.fault = absl::UnavailableError("disk gone");
  EXPECT_EQ(pool_->Pin(Page(kFile, 0)).status(), storage_.fault);
  storage_.fault = absl::OkStatus();
  EXPECT_EQ(LastByte(Page(kFile, 0)), 7);
}

TEST_F(PoolTest, ADroppedFilesDirtyPagesAreNeverWritten) {
  for (const auto strategy : {InvalidationStrategy::kPerFork, InvalidationStrategy::kPerRelation,
                              InvalidationStrategy::kBatched}) {
    storage_.writes.clear();
    Fill(Page(kFile, 0), 7);
    Fill(Page(kOtherFile, 0), 7);
    EXPECT_EQ(InvalidatorFor(strategy).Drop(*pool_, {&kFile, 1}).pages_invalidated, 1);
    EvictWhatCanBe();
    Must(pool_->Flush());
    EXPECT_THAT(storage_.writes, ElementsAre(Page(kOtherFile, 0))) << Name(strategy);
  }
}

TEST_F(PoolTest, DiscardWaitsForAPin) {
  std::optional<PinnedPage> pin = Must(pool_->Pin(Page(kFile, 0)));
  std::future<bool> discarded =
      std::async(std::launch::async, [&] { return pool_->Discard(Page(kFile, 0)); });
  EXPECT_EQ(discarded.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  EvictWhatCanBe();  // The rest of the pool stays in use.
  pin.reset();
  EXPECT_TRUE(discarded.get());
}

TEST_F(PoolTest, RivalWritersLoseNoUpdateAndReadersSeeNoHalfOfOne) {
  constexpr int kThreads = 4;
  constexpr int kRounds = 50;
  constexpr BlockNumber kPages = 40;
  pool_ = Must(Pool::Create(Pool::kMinBytes, storage_.files));

  std::latch ready(kThreads);
  std::atomic<int> steps = 0;
  // The number of steps during which another thread also took a step.
  std::atomic<int> overtaken = 0;
  const auto increment_every_page = [&] {
    ready.arrive_and_wait();
    for (BlockNumber step = 0; step < kRounds * kPages; ++step) {
      const int begun = ++steps;
      const PinnedPage pin = Must(pool_->Pin(Page(kFile, step % kPages)));
      {
        const ReadablePage page = pin.Read();
        EXPECT_EQ(page.bytes().front(), page.bytes().back());
      }
      const WritablePage page = pin.Write();
      page.bytes().front() = static_cast<std::byte>(static_cast<int>(page.bytes().front()) + 1);
      if (step % 64 == 0) std::this_thread::yield();
      page.bytes().back() = page.bytes().front();
      overtaken += steps != begun;
    }
  };
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) thread = std::jthread(increment_every_page);
  threads.clear();
  EXPECT_GT(overtaken, 0) << "the threads ran one after another";

  for (BlockNumber block = 0; block < kPages; ++block) {
    EXPECT_EQ(LastByte(Page(kFile, block)), kThreads * kRounds);
  }
}

int64_t ResidentBytes() {
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

TEST_F(PoolTest, PageMemoryIsCommittedOnlyWhenTouched) {
  constexpr int64_t kBytes = 4 * kGiB;
  const int64_t before = ResidentBytes();
  pool_ = Must(Pool::Create(kBytes, storage_));
  Fill(Page(kFile, 0), 7);
  EXPECT_LT(ResidentBytes() - before, kBytes / 8);
}

TEST_F(PoolTest, APoolOfImpossibleSizeIsRefused) {
  const absl::Status huge = Pool::Create(kGiB * kGiB, storage_).status();
  EXPECT_TRUE(absl::IsResourceExhausted(huge));
  EXPECT_THAT(huge.ToString(), HasSubstr("MB available"));
  EXPECT_TRUE(absl::IsInvalidArgument(Pool::Create(Pool::kMinBytes - 1, storage_).status()));
}

}  // namespace
}  // namespace tablegc::buffer
