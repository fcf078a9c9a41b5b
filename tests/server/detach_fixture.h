#pragma once

#include <list>
#include <string>

#include "tests/server/traffic.h"
#include "tests/server/tree_fixture.h"

namespace tablegc::testing {

inline const std::string kPatience = "limits: {retry_for: 4s}\n";

class DetachTest : public TreeTest {
 protected:
  // Creates the live table `events`, with 10 rows in each of its three due partitions.
  DetachTest() {
    CreateTree(3, "events", "tmp_");
    app_(
        "ALTER TABLE events SET SCHEMA public; ALTER TABLE public.events ADD PRIMARY KEY (id);"
        "CREATE TABLE public.today PARTITION OF public.events FOR VALUES FROM (100) TO (200);"
        "ALTER TABLE tmp_1 ADD CHECK (id IS NOT NULL AND id > 0)");
    server_.Set("log_statement", "ddl");
  }

  // A wait of over 100 ms for a lock would end a query with an error.
  void OverlapQueries(const std::string& table = "public.events") {
    for (const char* seconds : {"0.31", "0.43", "0.59"}) {
      queries_.emplace_back(server_, fmt::format("SET lock_timeout = '100ms'; SELECT pg_sleep({}),"
                                                 " (SELECT count(*) FROM {})",
                                                 seconds, table));
    }
  }

  void ExpectThatNoQueryWaited() {
    for (Traffic& traffic : queries_) EXPECT_THAT(traffic.Stop(), IsEmpty());
    queries_.clear();
  }

  // PostgreSQL 13 has no DETACH CONCURRENTLY. There this function expects that a run leaves every
  // row and says what would help, and returns true.
  bool IsRefusedAsTooOld() {
    if (admin_.Int("SHOW server_version_num") >= 140000) return false;
    const int64_t rows = Rows("public.events");
    EXPECT_THAT(Collect(3).Each("runs.0.set_aside", "explanation"),
                AllOf(Not(IsEmpty()), Each(HasSubstr("upgrade to PostgreSQL 14"))));
    EXPECT_EQ(Rows("public.events"), rows);
    return true;
  }

  int64_t Marks(const std::string& kind) {
    return admin_.Int("SELECT count(*) FROM tablegc.marks WHERE kind = '" + kind + "'");
  }
  // The partition that is half detached.
  std::string Pending() {
    return admin_.Text(
        "SELECT 'scratch.' || inhrelid::regclass FROM pg_inherits WHERE inhdetachpending");
  }
  // Removes what Interrupt() has created, so that dumps can be compared.
  void RemovePause() {
    admin_("DROP FUNCTION public.pause CASCADE; DROP SEQUENCE public.transactions");
  }

  std::list<Traffic> queries_;
};

}  // namespace tablegc::testing
