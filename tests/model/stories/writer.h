#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tests/model/scene.h"

namespace tablegc::testing::model {

// How a session writes. PostgreSQL reports a session's counts when the session ends, or when it is
// idle outside a transaction, and then at most once a second. So every manner except kAndLeave
// hides the write from the statistics.
enum class Manner {
  kAndLeave,
  kInOpenTransaction,
  // The session commits, and then begins a transaction that touches nothing.
  kBeforeOpenTransaction,
  kBeforeLongStatement,  // The session commits, and then sends a long-running statement.
  kInScript,             // Like kBeforeLongStatement, but all statements are sent in one message.
  kInProcedure,          // A loop that inserts, commits and sleeps.
  kInDoBlock,            // The loop of kInProcedure, in an anonymous DO block.
};

// Whether a session of this manner continues to write until it is told to finish.
inline bool Loops(Manner manner) {
  return manner == Manner::kInProcedure || manner == Manner::kInDoBlock;
}

// A session that inserts into a table with the columns (id int, note text).
class Writer {
 public:
  // Returns once the session has written a row and has begun its next step. If `target` is
  // partitioned, `leaf` is the partition that gets the rows. Otherwise `leaf` equals `target`.
  Writer(Scene& scene, Manner manner, const std::string& target, const std::string& leaf,
         const std::string& role = "app");

  // Commits and disconnects, and returns once the server's counters show the write. A writer that
  // loops writes one more row first. Throws a Violation if the session has met an error.
  void Finish();

 private:
  void StartPsql(const std::string& conninfo, const Words& statements);
  void Await(const std::string& condition);

  Scene& scene_;
  // The OID of the leaf. It also names the session, and the advisory lock that tells the session to
  // finish.
  const std::string oid_;
  const int64_t inserted_before_;
  std::optional<Sql> session_;
  std::optional<Process> psql_;
};

}  // namespace tablegc::testing::model
