#pragma once

#include <atomic>

#include "service/core/database/store.h"
#include "service/postgres/session.h"

namespace tablegc::postgres {

// Its methods are in store.cc, and in one store_*.cc for each kind of record.
class PostgresStore final : public Store {
 public:
  // `version` is kVersion, or 0 while there is no schema. All transactions on one database share
  // it.
  PostgresStore(Session& session, std::atomic<int64_t>& version)
      : session_(session), version_(version) {}

  absl::Status Open(Opening opening) override;
  absl::Status Write(const Record& record) override;
  absl::StatusOr<ControlState> ReadControlState() override;
  absl::StatusOr<std::vector<StoredConfiguration>> ReadConfigurations() override;

  absl::StatusOr<std::vector<MarkedTable>> ReadMarks(Oids tables) override;
  absl::StatusOr<std::set<std::string>> ReadHeldSchemas() override;
  absl::StatusOr<std::vector<Oid>> FindMarked(const MarkQuery& query) override;
  absl::Status LockMarks(Oids tables) override;
  absl::StatusOr<Renewal> Heartbeat(const std::string& owner,
                                    std::optional<absl::Duration> ttl) override;
  absl::StatusOr<std::vector<StoredSighting>> ReadSightings(Oids tables) override;
  absl::StatusOr<bool> WasWrittenWhileIdle(Oid table, Writers writers,
                                           absl::FunctionRef<absl::Status()> checkpoint) override;
  absl::StatusOr<std::vector<Oid>> ScreenForNewRows(Oids tables) override;
  absl::StatusOr<std::vector<Oid>> FindReadByUs(Oids tables) override;
  absl::StatusOr<std::map<std::string, absl::Time>> ReadUnseenStandbys(
      const std::string& configuration) override;
  absl::StatusOr<std::optional<absl::Time>> LastRunBy(const std::string& caller) override;
  absl::StatusOr<FilledTables> FindFilled(Oids tables) override;
  absl::StatusOr<std::vector<Oid>> FindAddedTo(Oids objects) override;
  absl::StatusOr<std::map<std::string, absl::Time>> ReadSurveyTimes() override;
  absl::StatusOr<std::optional<std::vector<Oid>>> ClaimRequest(const std::string& id) override;

  absl::StatusOr<std::vector<LedgerEntry>> History(const HistoryQuery& query) override;
  absl::StatusOr<std::vector<Oid>> CollectedBy(RunId run, Event event, Oids tables) override;
  absl::StatusOr<RunId> CreateRun(const Run& run) override;
  absl::StatusOr<std::vector<Run>> Runs(const RunQuery& query) override;

  absl::StatusOr<std::optional<StoredModel>> LoadModel() override;

 private:
  absl::Status Execute(const record::SaveConfiguration& save);
  absl::Status Execute(const record::TouchConfiguration& touch);
  absl::Status Execute(const record::ForgetConfiguration& forget);
  absl::Status Execute(const record::TightenQuarantines& tighten);
  absl::Status Execute(const record::SaveOutlook& save);
  absl::Status Execute(const record::ReportIn& report);
  absl::Status Execute(const record::SetPaused& pause);
  absl::Status Execute(const record::Tidy& tidy);
  absl::Status Execute(const record::SaveMarks& save);
  absl::Status Execute(const record::SaveSightings& save);
  absl::Status Execute(const record::SaveSurvey& save);
  absl::Status Execute(const record::NoteOwnReading& note);
  absl::Status Execute(const record::NoteUnseenStandbys& note);
  absl::Status Execute(const record::SaveRequest& save);
  absl::Status Execute(const record::Append& append);
  absl::Status Execute(const record::SaveRun& save);
  absl::Status Execute(const record::RequestCancel& cancel);
  absl::Status Execute(const record::InterruptRuns& interrupt);
  absl::Status Execute(const record::SaveModel& save);

  // Session::All(), with no rows while the schema does not exist.
  template <typename Read, typename T = std::invoke_result_t<Read, Row&>>
  absl::StatusOr<std::vector<T>> AllIfInstalled(const std::string& sql, const Params& params,
                                                Read read) {
    if (version_ == 0) return std::vector<T>();
    return session_.All(sql, params, read);
  }

  Session& session_;
  std::atomic<int64_t>& version_;
};

}  // namespace tablegc::postgres
