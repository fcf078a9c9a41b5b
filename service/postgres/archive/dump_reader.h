#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "service/core/database/dumper.h"
#include "service/postgres/archive/contents.h"
#include "service/postgres/archive/file.h"

namespace tablegc::postgres {

// Receives the rows of one table after another. An error ends the reading.
class RowSink {
 public:
  virtual ~RowSink() = default;

  virtual absl::Status Begin(int64_t entry, const std::string& copy_statement) = 0;
  // Whole lines in COPY's text format, one for each row.
  virtual absl::Status Add(std::string_view rows) = 0;
  virtual absl::Status End() = 0;
};

// The number of rows that an archive has for one table, and a sample of those rows.
struct RowSample {
  int64_t count = 0;
  std::string copy_statement;
  std::string rows;  // The first few rows.
};

// Reads archives by way of pg_restore, which never connects to a server here. It checks each file's
// checksum first, and has one file open at a time. For one thread.
class DumpReader {
 public:
  explicit DumpReader(std::function<absl::Status()> checkpoint)
      : checkpoint_(std::move(checkpoint)) {}

  // The result lives as long as this reader. DataLoss if the file is missing or has changed.
  absl::StatusOr<const Contents*> ContentsOf(const ArchiveFile& file);

  // `entries` are the ids of entries with rows.
  absl::Status ReadRows(const ArchiveFile& file, std::span<const int64_t> entries, RowSink& sink);
  absl::StatusOr<std::map<int64_t, RowSample>> SampleRows(const ArchiveFile& file,
                                                          std::span<const int64_t> entries);

 private:
  struct OpenFile {
    std::string place;
    File file;
    std::string pg_restore;  // The path of a pg_restore that understands the file.
    std::string listing;
  };

  absl::Status Open(const ArchiveFile& file);
  absl::StatusOr<Contents> ReadContents(const ArchiveFile& file);
  absl::Status Print(const std::string& list,
                     std::function<absl::Status(std::string_view)> consume);

  const std::function<absl::Status()> checkpoint_;
  std::optional<OpenFile> open_;
  std::map<std::string, absl::StatusOr<Contents>> contents_;  // By place.
};

// Returns the path of a pg_restore that understands the dump, and the dump's listing.
absl::StatusOr<std::pair<std::string, std::string>> ListDump(const File& dump, Heartbeat heartbeat);

}  // namespace tablegc::postgres
