#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <mutex>
#include <variant>
#include <vector>

#include "service/embedded/buffer/page.h"

namespace tablegc::buffer {

// Also records the creation of a file.
struct ExtendRecord {
  FileId file;
  Fork fork;
  BlockNumber blocks;
};

struct WriteRecord {
  PageTag tag;
  uint64_t value;
};

struct TruncateRecord {
  PageTag first;
};

struct CommitRecord {
  std::vector<FileId> dropped;
};

using Record = std::variant<ExtendRecord, WriteRecord, TruncateRecord, CommitRecord>;

// A position in the log: the number of records before it.
using Lsn = int64_t;

// The write-ahead log. A record is durable once appended, and is kept until the last checkpoint and
// every reader have passed it. Thread-safe.
class Log {
 public:
  // Reads the log in order, from the last checkpoint on. For one thread at a time; the log must
  // outlive it.
  class Reader {
   public:
    explicit Reader(Log& log);
    ~Reader();

    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    // The record at position(), valid until Advance(). Null at the end of the log.
    const Record* Peek() const;
    void Advance();
    Lsn position() const { return *position_; }

   private:
    Log& log_;
    std::list<Lsn>::iterator position_;
  };

  void Append(Record record);

  // Declares that storage reflects every record before `redo`, and frees those no reader needs.
  void Checkpoint(Lsn redo);

  // The oldest position still kept, and the position of the next record.
  Lsn begin() const;
  Lsn end() const;

  // The memory taken by the records that crash recovery would replay.
  int64_t bytes_since_checkpoint() const;

 private:
  mutable std::mutex mutex_;
  // A deque moves no element when it grows or shrinks at its ends, so the pointer that
  // Reader::Peek() returns stays valid.
  std::deque<Record> records_;
  Lsn begin_ = 0;
  Lsn redo_ = 0;
  int64_t bytes_since_checkpoint_ = 0;
  std::list<Lsn> readers_;
};

}  // namespace tablegc::buffer
