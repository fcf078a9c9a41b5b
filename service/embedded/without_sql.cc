#include "service/embedded/without_sql.h"

namespace tablegc::embedded {
namespace {

constexpr char kNoSql[] = "test mode runs no SQL";

constexpr char kNoArchives[] = "test mode writes no archives";

absl::Status NoArchives() { return absl::UnimplementedError(kNoArchives); }

class DoubtingRegistry final : public Registry {
 public:
  absl::StatusOr<Answer> Ask(const Question&) override { return Answer{.doubt = kNoSql}; }
  absl::StatusOr<std::optional<std::string>> Rehearse(const std::string&) override {
    return kNoSql;
  }
  absl::Status Notify(const std::string&, std::span<const TableName>, const std::string&) override {
    return absl::UnimplementedError(kNoSql);
  }
};

class EmptyArchiveRecords final : public ArchiveRecords {
 public:
  absl::StatusOr<std::vector<std::pair<Oid, Archiving>>> ReadProgress(Oids tables) override {
    std::vector<std::pair<Oid, Archiving>> progress;
    for (Oid oid : tables) progress.emplace_back(oid, Archiving{.error = kNoArchives});
    return progress;
  }
  absl::StatusOr<std::string> TakeOverFrom(const std::string& server) override { return server; }
  absl::StatusOr<int64_t> CountUnclaimed() override { return 0; }
  absl::StatusOr<std::vector<Archive>> Unsettled() override { return std::vector<Archive>(); }
  absl::StatusOr<std::vector<ArchivedUnit>> Find(const ArchiveQuery&) override {
    return std::vector<ArchivedUnit>();
  }
  absl::Status NoteReturning(std::span<const std::pair<TableName, TableName>>) override {
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<int64_t>> CountDumpLocks(Oids) override { return NoArchives(); }
  absl::StatusOr<Archive> Get(int64_t) override { return NoArchives(); }
  absl::StatusOr<int64_t> Begin(const Archive&, std::span<const ArchivedTable>) override {
    return NoArchives();
  }
  absl::Status Save(const Archive&, ArchiveState) override { return NoArchives(); }
  absl::Status SaveProofs(std::span<const ProofRecord>, absl::Duration) override {
    return NoArchives();
  }
  absl::Status Outdate(Oids) override { return NoArchives(); }
  absl::StatusOr<std::vector<Whereabouts>> Locate(std::span<const TableName>) override {
    return NoArchives();
  }
  absl::Status NoteLoaded(std::span<const TableName>) override { return NoArchives(); }
};

class RefusingSession final : public ArchiveSession {
 public:
  absl::StatusOr<ArchiveFile> Write(const std::string&, std::span<const ArchivedTable>,
                                    Heartbeat) override {
    return NoArchives();
  }
  absl::StatusOr<std::vector<Proof>> Prove(std::span<const ArchivedUnit>) override {
    return NoArchives();
  }
  absl::StatusOr<std::vector<std::string>> Fingerprints(std::span<const TableName>) override {
    return NoArchives();
  }
  absl::Status TakeLoadingTurn() override { return NoArchives(); }
  absl::StatusOr<std::set<TableName>> References(const ArchivedUnit&) override {
    return NoArchives();
  }
  absl::StatusOr<std::optional<TableName>> FindIn(const ArchivedUnit&, const TableName&) override {
    return NoArchives();
  }
  absl::StatusOr<std::vector<Loaded>> Load(const LoadRequest&) override { return NoArchives(); }
};

class RefusingDumper final : public Dumper {
 public:
  std::unique_ptr<ArchiveSession> Open(const ArchiveLimits&,
                                       std::function<absl::Status()>) override {
    return std::make_unique<RefusingSession>();
  }
  absl::Status Verify(const ArchiveFile&, Heartbeat) override { return NoArchives(); }
  absl::Status Check(const std::string&) override { return NoArchives(); }
  absl::Status Remove(const std::string&, bool) override { return NoArchives(); }
};

class AbsentSignposts final : public Signposts {
 public:
  absl::Status Order(std::span<const std::pair<TableName, std::string>>) override { return {}; }
  absl::StatusOr<std::vector<std::pair<TableName, Signpost>>> Read(
      std::span<const TableName>) override {
    return std::vector<std::pair<TableName, Signpost>>();
  }
  absl::StatusOr<std::vector<SignpostChore>> FindChores() override {
    return std::vector<SignpostChore>();
  }
  absl::Status PutUp(std::span<const TableName>) override { return {}; }
  absl::Status TakeDown(std::span<const TableName>) override { return {}; }
  absl::Status NoteFailure(const TableName&, const std::string&) override { return {}; }
  absl::Status FreeNames(std::span<const TableName>) override { return {}; }
};

class EmptyNoticeRecords final : public NoticeRecords {
 public:
  absl::StatusOr<std::vector<Notice>> Read(Oids) override { return std::vector<Notice>(); }
  absl::StatusOr<std::vector<Oid>> Reserve(std::span<const Topic>, absl::Time,
                                           absl::Duration) override {
    return std::vector<Oid>();
  }
  absl::Status Settle(std::span<const Topic>, const std::string&) override { return {}; }
  absl::Status Withdraw(std::span<const Topic>) override { return {}; }
};

}  // namespace

Signposts& NoSignposts() {
  static AbsentSignposts signposts;
  return signposts;
}

NoticeRecords& NoNotices() {
  static EmptyNoticeRecords records;
  return records;
}

Registry& NoRegistry() {
  static DoubtingRegistry registry;
  return registry;
}

ArchiveRecords& NoArchiveRecords() {
  static EmptyArchiveRecords records;
  return records;
}

Dumper& NoDumper() {
  static RefusingDumper dumper;
  return dumper;
}

}  // namespace tablegc::embedded
