// Tests runs on a full disk, which is when a run is needed most.

#include "tests/faults/small_disk.h"
#include "tests/server/archive_fixture.h"

namespace tablegc::testing {
namespace {

class FullDiskTest : public ServerTest {
 protected:
  // Only the tables' files are on the small disk, because a server with no room for its WAL cannot
  // commit anything.
  FullDiskTest() {
    server_.Stop();
    disk_.emplace(server_.data() + "/base");
    server_.Start();
    admin_ = server_.Connect("postgres");
    app_ = server_.Connect();
    app_.Repeat(1, 300, "CREATE TABLE scratch.tmp_# AS SELECT generate_series(1, 2000)");
  }
  ~FullDiskTest() override {
    service_.reset();
    server_.Crash();
  }

  void Fill() {
    disk_->Fill();
    EXPECT_FALSE(app_.Try("CREATE TABLE public.more AS SELECT 1").ok());
  }

  std::optional<SmallDisk> disk_;
};

TEST_F(FullDiskTest, ARunFreesSpace) {
  Serve();
  Fill();

  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 300);
  EXPECT_EQ(app_.Try("CREATE TABLE public.more AS SELECT 1"), absl::OkStatus());
}

TEST_F(ArchiveTest, AFullDiskLeavesNoFileAndTheTableInQuarantine) {
  Make("CREATE TABLE tmp_a AS SELECT md5(i::text) FROM generate_series(1, 100000) i");
  const SmallDisk disk(shelf_.path());
  disk.Fill();
  const size_t fillers = Files().size();
  ServeArchiving(ArchiveRule());
  Collect();

  EXPECT_TRUE(ArchiveFailsWith("scratch.tmp_a", "No space left on device")) << Why("scratch.tmp_a");
  EXPECT_TRUE(Eventually([&] { return Files().size() == fillers; }));
  EXPECT_EQ(Collect().Int("runs.0.dropped_count"), 0);

  disk.Free();
  EXPECT_TRUE(CollectUntilDropped(1));
}

TEST_F(FullDiskTest, ASweepWithNoRoomToInstallItselfGivesAdviceThatWorks) {
  Fill();
  const Command sweep = {{Tablegcd(), "sweep", "--postgres", server_.Conninfo(), "--schema",
                          "scratch", "--match", "tmp_*", "--older-than", "0s", "--yes"}};

  EXPECT_THAT(Execute(sweep).err, HasSubstr("by hand"));
  app_.Repeat(1, 40, "DROP TABLE scratch.tmp_#");
  MustExecute(sweep);
  EXPECT_THAT(Tables(), IsEmpty());
}

}  // namespace
}  // namespace tablegc::testing
