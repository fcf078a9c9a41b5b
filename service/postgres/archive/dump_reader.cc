#include "service/postgres/archive/dump_reader.h"

#include <algorithm>

#include "common/status.h"
#include "service/postgres/archive/clients.h"
#include "service/postgres/archive/program.h"
#include "service/postgres/archive/shelf.h"
#include "service/postgres/archive/sql_text.h"

namespace tablegc::postgres {
namespace {

constexpr int64_t kSampledRows = 10;          // The limit for each table.
constexpr size_t kSampledBytes = 16'000'000;  // The limit for all tables in one file together.

// Cuts the script that pg_restore prints for tables' rows into COPY statements and rows.
class RowSplitter {
 public:
  explicit RowSplitter(RowSink& sink) : sink_(sink) {}

  absl::Status Add(std::string_view piece) {
    const size_t last_break = piece.rfind('\n');
    if (last_break == std::string_view::npos) {
      unfinished_ += piece;
      return absl::OkStatus();
    }
    const std::string whole = std::exchange(unfinished_, piece.substr(last_break + 1))
                                  .append(piece.substr(0, last_break + 1));
    for (std::string_view lines = whole; !lines.empty();)
      RETURN_IF_ERROR(in_rows_ ? TakeRows(lines) : TakeLineOfSql(lines));
    return absl::OkStatus();
  }

 private:
  absl::Status TakeRows(std::string_view& lines) {
    constexpr std::string_view kEnd = "\\.\n";
    if (lines.starts_with(kEnd)) {
      lines.remove_prefix(kEnd.size());
      in_rows_ = false;
      return sink_.End();
    }
    const size_t end = lines.find("\n\\.\n");
    const std::string_view rows = end == std::string_view::npos ? lines : lines.substr(0, end + 1);
    lines.remove_prefix(rows.size());
    return sink_.Add(rows);
  }

  // A quoted name can have line breaks in it, so a statement can take several lines.
  absl::Status TakeLineOfSql(std::string_view& lines) {
    const size_t length = lines.find('\n') + 1;
    sql_ += lines.substr(0, length);
    lines.remove_prefix(length);
    const std::vector<Token> tokens = Tokenize(sql_);
    if (!tokens.empty() && tokens.front().type == Token::Type::kComment) {
      entry_ = EntryAnnouncedBy(tokens.front().text).value_or(entry_);
    } else if (!tokens.empty() && tokens.back().text != ";") {
      return absl::OkStatus();
    }
    in_rows_ = !tokens.empty() && tokens.front().text == "COPY";
    const std::string statement = std::exchange(sql_, "");
    return in_rows_ ? sink_.Begin(entry_, statement) : absl::OkStatus();
  }

  RowSink& sink_;
  std::string unfinished_;  // The start of a line.
  std::string sql_;
  int64_t entry_ = 0;
  bool in_rows_ = false;
};

class Sampler final : public RowSink {
 public:
  explicit Sampler(size_t bytes_each) : bytes_each_(bytes_each) {}

  absl::Status Begin(int64_t entry, const std::string& copy_statement) override {
    sample_ = &samples[entry];
    sample_->copy_statement = copy_statement;
    return absl::OkStatus();
  }

  absl::Status Add(std::string_view rows) override {
    for (; !rows.empty() && sample_->count < kSampledRows; ++sample_->count) {
      const std::string_view row = rows.substr(0, rows.find('\n') + 1);
      if (sample_->rows.size() + row.size() <= bytes_each_) sample_->rows += row;
      rows.remove_prefix(row.size());
    }
    sample_->count += std::ranges::count(rows, '\n');
    return absl::OkStatus();
  }

  absl::Status End() override { return absl::OkStatus(); }

  std::map<int64_t, RowSample> samples;

 private:
  const size_t bytes_each_;
  RowSample* sample_ = nullptr;
};

}  // namespace

absl::StatusOr<std::pair<std::string, std::string>> ListDump(const File& dump,
                                                             Heartbeat heartbeat) {
  absl::Status error = absl::UnknownError("pg_restore is not installed, or not in tablegcd's PATH");
  for (const std::string& program : FindPrograms("pg_restore", ClientFolders())) {
    absl::StatusOr<std::string> listing =
        Capture({{program, "--list", "--verbose"}, &dump}, heartbeat);
    if (listing.ok()) return std::pair(program, *std::move(listing));
    error = listing.status();
    // Another version of pg_restore can help only if the file comes from a newer pg_dump.
    if (Message(error).find("unsupported version") == std::string::npos) break;
  }
  return error;
}

absl::Status DumpReader::Open(const ArchiveFile& file) {
  if (open_ && open_->place == file.place) return absl::OkStatus();
  open_.reset();
  ASSIGN_OR_RETURN(File fetched, Fetch(file, checkpoint_));
  ASSIGN_OR_RETURN(auto listed, ListDump(fetched, checkpoint_));
  open_.emplace(
      OpenFile{file.place, std::move(fetched), std::move(listed.first), std::move(listed.second)});
  return absl::OkStatus();
}

absl::Status DumpReader::Print(const std::string& list,
                               std::function<absl::Status(std::string_view)> consume) {
  ASSIGN_OR_RETURN(const File more, File::InMemory(list));
  return Execute({.arguments = {open_->pg_restore, "--verbose", "--file=-",
                                fmt::format("--use-list={}", kMoreFile)},
                  .input = &open_->file,
                  .more = &more,
                  .consume = std::move(consume)},
                 checkpoint_);
}

absl::StatusOr<Contents> DumpReader::ReadContents(const ArchiveFile& file) {
  RETURN_IF_ERROR(Open(file));
  Contents contents(open_->listing);
  std::string script;
  RETURN_IF_ERROR(Print(contents.ListOfDefinitions(), [&](std::string_view piece) {
    script += piece;
    return absl::OkStatus();
  }));
  contents.AddDefinitions(script);
  return contents;
}

absl::StatusOr<const Contents*> DumpReader::ContentsOf(const ArchiveFile& file) {
  if (!contents_.contains(file.place)) contents_.emplace(file.place, ReadContents(file));
  const absl::StatusOr<Contents>& contents = contents_.at(file.place);
  RETURN_IF_ERROR(contents.status());
  return &*contents;
}

absl::Status DumpReader::ReadRows(const ArchiveFile& file, std::span<const int64_t> entries,
                                  RowSink& sink) {
  if (entries.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(Open(file));
  std::string list;
  for (int64_t id : entries) list += fmt::format("{};\n", id);
  RowSplitter splitter(sink);
  return Print(list, [&](std::string_view piece) { return splitter.Add(piece); });
}

absl::StatusOr<std::map<int64_t, RowSample>> DumpReader::SampleRows(
    const ArchiveFile& file, std::span<const int64_t> entries) {
  Sampler sampler(kSampledBytes / std::max<size_t>(entries.size(), 1));
  RETURN_IF_ERROR(ReadRows(file, entries, sampler));
  return std::move(sampler.samples);
}

}  // namespace tablegc::postgres
