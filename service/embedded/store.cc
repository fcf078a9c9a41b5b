#include "service/embedded/store.h"

#include <algorithm>
#include <set>

#include "common/status.h"
#include "service/core/database/sighting.h"

namespace tablegc::embedded {
namespace {

template <typename T>
std::vector<T> Copy(std::span<const T> items) {
  return {items.begin(), items.end()};
}

// Returns the records that `map` has for `oids`, and skips the OIDs that have none.
template <typename Record>
std::vector<Record> Select(const absl::btree_map<Oid, Record>& map, Oids oids) {
  std::vector<Record> records;
  for (Oid oid : oids) {
    if (const auto found = map.find(oid); found != map.end()) records.push_back(found->second);
  }
  return records;
}

Renewal RenewalOf(const std::string& owner, std::optional<absl::Duration> ttl, absl::Time now,
                  const Records& records, const Relations& relations) {
  const std::vector<Oid> tables = records.LeasedBy(owner, relations);
  if (tables.empty()) return {};
  absl::Duration longest;
  for (Oid oid : tables) longest = std::max(longest, records.marks.at(oid).marks.lease->ttl);
  return {std::ssize(tables), std::max(now + ttl.value_or(longest), records.HeartbeatOf(owner))};
}

class EmbeddedStore final : public Store {
 public:
  explicit EmbeddedStore(Session& session) : session_(session) {}

  absl::Status Write(const Record& record) override {
    return std::visit([this](const auto& which) { return this->Execute(which); }, record);
  }

  absl::Status Open(Opening opening) override {
    if (opening == Opening::kAsItIs) return absl::OkStatus();
    installed_at_ = session_.Now();
    return Defer([now = installed_at_](Records& records) {
      if (records.control.alive_at == absl::InfiniteFuture()) records.control.alive_at = now;
    });
  }

  absl::StatusOr<ControlState> ReadControlState() override {
    ControlState control = session_.Look().records.control;
    if (control.alive_at == absl::InfiniteFuture()) control.alive_at = installed_at_;
    control.now = session_.Now();
    control.server_started = session_.node().started;
    return control;
  }

  absl::StatusOr<std::vector<StoredConfiguration>> ReadConfigurations() override {
    const Session::View view = session_.Look();
    std::vector<StoredConfiguration> all;
    all.reserve(view.records.configurations.size());
    for (const auto& [name, stored] : view.records.configurations) all.push_back(stored);
    return all;
  }

  absl::StatusOr<std::vector<MarkedTable>> ReadMarks(Oids tables) override {
    const Session::View view = session_.Look();
    std::vector<MarkedTable> marked = Select(view.records.marks, tables);
    for (MarkedTable& table : marked) {
      if (std::optional<Lease>& lease = table.marks.lease; lease && !lease->released) {
        lease->end = std::max(lease->end, view.records.HeartbeatOf(lease->owner));
      }
      if (!IsHeld(table)) table.marks.hold.reset();
    }
    return marked;
  }

  absl::StatusOr<std::set<std::string>> ReadHeldSchemas() override {
    const Session::View view = session_.Look();
    std::set<std::string> held;
    for (auto it = view.records.marks.lower_bound(MakeOid(kSchemaCatalog, 0));
         it != view.records.marks.end(); ++it) {
      if (IsSchema(it->first) && IsHeld(it->second)) held.insert(it->second.name.schema);
    }
    return held;
  }

  absl::Status LockMarks(Oids /*tables*/) override { return Claim(Lockable::kMarks, "all"); }

  absl::StatusOr<std::vector<Oid>> FindMarked(const MarkQuery& query) override {
    const Session::View view = session_.Look();
    std::vector<Oid> found = view.records.FindMarked(query, view.relations);
    // Only SQL can ask for a restore, and test mode has no SQL.
    std::erase_if(found, [&](Oid oid) {
      return query.kind == MarkKind::kHold &&
             (query.restore_asked || !IsHeld(view.records.marks.at(oid)));
    });
    return found;
  }

  absl::StatusOr<Renewal> Heartbeat(const std::string& owner,
                                    std::optional<absl::Duration> ttl) override {
    const absl::Time now = session_.Now();
    // The renewal is computed again at the commit, so that it includes the leases that this
    // transaction has saved.
    session_.Defer([owner, ttl, now](Records& records, const Relations& relations) {
      const Renewal renewal = RenewalOf(owner, ttl, now, records, relations);
      if (renewal.tables > 0) records.heartbeats[owner] = renewal.end;
    });
    const Session::View view = session_.Look();
    return RenewalOf(owner, ttl, now, view.records, view.relations);
  }

  absl::StatusOr<std::vector<StoredSighting>> ReadSightings(Oids tables) override {
    return Select(session_.Look().records.sightings, tables);
  }

  absl::StatusOr<bool> WasWrittenWhileIdle(
      Oid /*table*/, Writers writers, absl::FunctionRef<absl::Status()> /*checkpoint*/) override {
    // Test mode has no rows to read, and its counters are never late. So a count that rose in
    // quarantine is always a write after the move, and there is no other write to discover.
    return writers == Writers::kAlsoOpenAtTheMove;
  }
  absl::StatusOr<std::vector<Oid>> ScreenForNewRows(Oids /*tables*/) override {
    return std::vector<Oid>();
  }
  absl::StatusOr<std::vector<Oid>> FindReadByUs(Oids /*tables*/) override {
    return std::vector<Oid>();
  }
  absl::StatusOr<std::map<std::string, absl::Time>> ReadUnseenStandbys(
      const std::string& /*configuration*/) override {
    return std::map<std::string, absl::Time>();
  }

  absl::StatusOr<FilledTables> FindFilled(Oids tables) override {
    return FilledTables{.others = {tables.begin(), tables.end()}};
  }

  // Only tables and views can be added to a schema here, and the check of the schema's contents
  // already finds them.
  absl::StatusOr<std::vector<Oid>> FindAddedTo(Oids /*objects*/) override {
    return std::vector<Oid>();
  }

  absl::StatusOr<std::map<std::string, absl::Time>> ReadSurveyTimes() override {
    return session_.Look().records.surveys;
  }

  absl::StatusOr<std::optional<std::vector<Oid>>> ClaimRequest(const std::string& id) override {
    RETURN_IF_ERROR(Claim(Lockable::kRequest, id));
    const Session::View view = session_.Look();
    const auto earlier = view.records.requests.find(id);
    if (earlier == view.records.requests.end()) return std::nullopt;
    return earlier->second.tables;
  }

  absl::StatusOr<std::vector<LedgerEntry>> History(const HistoryQuery& query) override {
    const absl::Time now = session_.Now();
    return session_.Look().records.History(query, now);
  }

  absl::StatusOr<std::vector<Oid>> CollectedBy(RunId run, Event event, Oids tables) override {
    const Session::View view = session_.Look();
    std::vector<Oid> collected;
    for (Oid oid : tables) {
      if (view.records.ledger_by_run.contains({run, event, oid})) collected.push_back(oid);
    }
    return collected;
  }

  absl::StatusOr<RunId> CreateRun(const Run& run) override {
    if (!run.request_id.empty()) {
      RETURN_IF_ERROR(Claim(Lockable::kRunRequest, run.request_id));
      ASSIGN_OR_RETURN(const std::vector<Run> earlier, Runs({.request_id = run.request_id}));
      if (!earlier.empty()) {
        return absl::AlreadyExistsError(fmt::format("run {} has that request id", earlier[0].id));
      }
    }
    Records::SavedRun saved = {run, session_.Now()};
    saved.run.id = ++session_.database().last_run;
    RETURN_IF_ERROR(Defer([saved](Records& records) { records.runs[saved.run.id] = saved; }));
    return saved.run.id;
  }

  absl::StatusOr<std::optional<absl::Time>> LastRunBy(const std::string& caller) override {
    const Session::View view = session_.Look();
    std::optional<absl::Time> last;
    for (const auto& [id, saved] : view.records.runs) {
      if (saved.run.caller == caller) last = saved.run.started;
    }
    return last;
  }

  absl::StatusOr<std::vector<Run>> Runs(const RunQuery& query) override {
    const Session::View view = session_.Look();
    const auto& all = view.records.runs;
    std::vector<Run> runs;
    for (auto saved = all.rbegin(); saved != all.rend() && std::ssize(runs) < query.limit;
         ++saved) {
      const Run& run = saved->second.run;
      if ((query.id == 0 || query.id == run.id) &&
          (query.request_id.empty() || query.request_id == run.request_id) &&
          (query.before_id == 0 || run.id < query.before_id)) {
        runs.push_back(run);
        if (query.id == 0 && query.request_id.empty()) runs.back().listed.clear();
      }
    }
    return runs;
  }

  absl::StatusOr<std::optional<StoredModel>> LoadModel() override {
    return session_.Look().records.model;
  }

 private:
  bool IsHeld(const MarkedTable& table) const {
    return table.marks.hold && session_.Now() < table.marks.hold->until;
  }

  absl::Status Execute(const record::SaveConfiguration& save) {
    return Defer([saved = save.configuration, now = session_.Now()](Records& records) {
      (records.configurations[saved.name] = saved).used_at = now;
      records.control.configured = true;
      ++records.control.configurations_changed;
    });
  }

  absl::Status Execute(const record::TouchConfiguration& touch) {
    return Defer([name = touch.name, now = session_.Now()](Records& records) {
      if (records.configurations.contains(name)) records.configurations.at(name).used_at = now;
    });
  }

  absl::Status Execute(const record::ForgetConfiguration& forget) {
    return Defer([name = forget.name](Records& records) {
      records.configurations.erase(name);
      records.control.configured = !records.configurations.empty();
      ++records.control.configurations_changed;
    });
  }

  absl::Status Execute(const record::TightenQuarantines& tighten) {
    return Defer([saved = Copy(tighten.tables)](Records& records) {
      for (const MarkedTable& table : saved) records.Tighten(table.id.oid, *table.marks.quarantine);
    });
  }

  // Test mode counts no rows as read, and nobody can read on its standby.
  static absl::Status Execute(const record::NoteOwnReading& /*note*/) { return absl::OkStatus(); }
  static absl::Status Execute(const record::NoteUnseenStandbys& /*note*/) {
    return absl::OkStatus();
  }
  // Only SQL clients read the outlook, and the embedded database has no SQL.
  static absl::Status Execute(const record::SaveOutlook& /*save*/) { return absl::OkStatus(); }

  absl::Status Execute(const record::ReportIn& report) {
    const Absence absence = report.absence;
    return Defer([absence, now = session_.Now()](Records& records) {
      ControlState& control = records.control;
      // On a real server, a row lock would order two reports. Here the earlier report may commit
      // last, so it must not move `alive_at` back.
      if (control.alive_at < now || control.alive_at == absl::InfiniteFuture()) {
        control.alive_at = now;
      }
      if (absence.until > control.last_absence.until) control.last_absence = absence;
    });
  }

  absl::Status Execute(const record::SetPaused& pause) {
    return Defer([pause](Records& records) {
      records.control.paused = pause.paused;
      records.control.pause_note = pause.note;
    });
  }

  absl::Status Execute(const record::Tidy& tidy) {
    const absl::Duration retention = tidy.retention;
    session_.Defer([retention, now = session_.Now()](Records& records, const Relations& relations) {
      records.Tidy(relations, now, retention);
    });
    const Session::View view = session_.Look();
    for (const Schema& schema : view.relations.Schemas()) {
      if (schema.name.starts_with(kQuarantinePrefix) && !view.records.marks.contains(schema.oid) &&
          view.relations.In(schema.name).empty()) {
        RETURN_IF_ERROR(view.relations.DropSchema(schema.name));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Execute(const record::SaveMarks& save) {
    return Defer([kind = save.kind, saved = Copy(save.tables)](Records& records) {
      for (const MarkedTable& table : saved) records.SaveMark(kind, table);
    });
  }

  absl::Status Execute(const record::SaveSightings& save) {
    return Defer([saved = Copy(save.sightings), restored = save.restored](Records& records) {
      for (const StoredSighting& fresh : saved) {
        if (restored) records.sightings.erase(fresh.id.oid);
        MergeSighting(fresh, records.sightings[fresh.id.oid]);
      }
    });
  }

  absl::Status Execute(const record::SaveSurvey& save) {
    return Defer([globs = Copy(save.schema_globs), time = save.time](Records& records) {
      for (const std::string& glob : globs) records.surveys[glob] = time;
    });
  }

  absl::Status Execute(const record::SaveRequest& save) {
    return Defer([id = save.id, request = Records::Request{session_.Now(), Copy(save.tables)}](
                     Records& records) { records.requests[id] = request; });
  }

  absl::Status Execute(const record::Append& append) {
    return Defer([saved = Copy(append.entries), now = session_.Now()](Records& records) mutable {
      for (LedgerEntry& entry : saved) {
        entry.time = now;
        records.Append(std::move(entry));
      }
    });
  }

  absl::Status Execute(const record::SaveRun& save) {
    return Defer([run = save.run, now = session_.Now()](Records& records) {
      const auto found = records.runs.find(run.id);
      if (found == records.runs.end()) return;
      Records::SavedRun& saved = found->second;
      const bool cancel_requested = saved.run.cancel_requested;
      saved = {run, now};
      saved.run.cancel_requested = cancel_requested;
    });
  }

  absl::Status Execute(const record::RequestCancel& cancel) {
    return Defer([run = cancel.run](Records& records) {
      const auto saved = records.runs.find(run);
      if (saved != records.runs.end()) saved->second.run.cancel_requested = true;
    });
  }

  absl::Status Execute(const record::InterruptRuns& interrupt) {
    return Defer([live = interrupt.live,
                  heard_by = session_.Now() - interrupt.silence](Records& records) {
      for (auto& [id, saved] : records.runs) {
        Run& run = saved.run;
        const bool disowned =
            run.instance == live.instance && (run.started < live.from || run.started > live.until);
        if (!run.ended() && (disowned || saved.saved_at < heard_by)) records.Interrupt(run);
      }
    });
  }

  absl::Status Execute(const record::SaveModel& save) {
    return Defer([model = save.model](Records& records) { records.model = model; });
  }

  template <typename Write>
  absl::Status Defer(Write write) {
    session_.Defer(
        [own = std::move(write)](Records& records, const Relations&) mutable { own(records); });
    return absl::OkStatus();
  }

  // Locks the hash of the id. A hash collision is harmless: two transactions merely wait for each
  // other.
  absl::Status Claim(Lockable kind, const std::string& id) {
    return session_.Lock(kind, std::hash<std::string>()(id), Mode::kAccessExclusive);
  }

  Session& session_;
  // When this transaction installed the store, if it did.
  absl::Time installed_at_ = absl::InfiniteFuture();
};

}  // namespace

std::unique_ptr<Store> MakeStore(Session& session) {
  return std::make_unique<EmbeddedStore>(session);
}

}  // namespace tablegc::embedded
