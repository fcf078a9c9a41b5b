#include "tests/model/history.h"

#include <algorithm>

#include "fmt/ranges.h"
#include "tests/model/violation.h"

namespace tablegc::testing::model {
namespace {

// The exit status when a run leaves due tables behind, or a unit has lost some of its members.
constexpr int kRemains = 3;

void ExpectStatus(const std::string& command, const Ended& ended, const std::set<int>& allowed) {
  if (allowed.contains(ended.status)) return;
  throw Violation("{} exited with {}, not {}:\n{}{}", command, ended.status,
                  fmt::join(allowed, " or "), ended.out, ended.err);
}

// A hold or a restore must report any dropped members of these tables' units. The command may also
// report a relative that was dropped as a unit of its own.
void ExpectHonesty(const std::string& command, const Ended& ended, const World& world,
                   const Ids& ids) {
  std::set<int> allowed = {0};
  for (Id id : ids) {
    const std::vector<Id>& family = world.catalog->families[world.table(id).family].tables;
    if (world.AnyAt({family.begin(), family.end()}, Place::kGone)) allowed.insert(kRemains);
    if (world.AnyAt(world.Relatives(id), Place::kGone)) allowed.erase(0);
  }
  ExpectStatus(command, ended, allowed);
}

// On a busy machine a restore can run out of `max_stall`, and then asks to be repeated.
bool AsksForRepeat(const Ended& ended) {
  if (ended.status != 1 || ended.out.find("\"errors\"") == std::string::npos) return false;
  const std::string code = Json(ended.out).Text("errors.0.code");
  return ended.out.find("longer than limits.max_stall") != std::string::npos || code == "ABORTED" ||
         code == "DEADLINE_EXCEEDED" || code == "UNAVAILABLE";
}

std::string KeepFor(Fate fate) { return fate == Fate::kLongQuarantine ? "1h" : "1ms"; }

}  // namespace

Words History::WithNames(const std::string& command, const Ids& ids) const {
  Words words = {command};
  for (Id id : ids) words.push_back(world_.table(id).name);
  return words;
}

void History::Look(int64_t run) {
  Sight sight = watcher_.Look();
  Words changes;
  for (Id id : world_.Where([&](Id any) { return !world_.At(any, sight[any].place); })) {
    const Place place = sight[id].place;
    if (place == Place::kGone) world_.records[id].dropped_by = run;
    changes.push_back(fmt::format("{} {}", world_.table(id).name,
                                  place == Place::kHome   ? "is back"
                                  : place == Place::kGone ? "is dropped"
                                                          : "is moved"));
  }
  if (!changes.empty()) scene_.Note(fmt::to_string(fmt::join(changes, ", ")));
  oracle_.See(std::move(sight), run);
}

void History::Hold(Id id) {
  const Ended ended = scene_.Cli(WithNames("hold", {id}));
  ExpectHonesty("hold", ended, world_, {id});
  world_.records[id].held = true;
  events_[Event::kHeldInQuarantine] += world_.At(id, Place::kQuarantine);
}

void History::Unhold(const std::vector<Id>& ids) {
  if (ids.empty()) return;
  ExpectStatus("unhold", scene_.Cli(WithNames("unhold", {ids.begin(), ids.end()})), {0});
  for (Id id : ids) world_.records[id].held = false;
}

// Unregisters the spent leases among `ids`. tablegc may or may not still have a record of a spent
// lease, so the model could not predict which terms a renewal would inherit.
void History::ForgetSpentLeases(Ids ids) {
  std::erase_if(ids, [this](Id id) { return world_.records[id].lease != LeaseState::kSpent; });
  if (ids.empty()) return;
  ExpectStatus("unregister", scene_.Cli(WithNames("unregister", ids)), {0});
  for (Id id : ids) {
    world_.records[id].lease = LeaseState::kNone;
    world_.records[id].terms = {};
  }
}

// A renewal leaves unchanged the terms that it does not specify.
void History::NoteLease(const Ids& ids, LeaseTerms terms, LeaseState state) {
  for (Id id : ids) {
    Record& record = world_.records[id];
    record.lease = state;
    if (terms.fate) record.terms.fate = terms.fate;
    record.terms.takes_along |= terms.takes_along;
  }
}

// Here and in LeaseBySql(), tablegc may refuse to lease a member whose root has already been moved
// or dropped.
void History::LeaseByCli(const Ids& ids, LeaseTerms terms) {
  ForgetSpentLeases(ids);
  Words command = WithNames("register", ids);
  command.insert(command.end(), {"--ttl", "1h"});
  if (terms.fate == Fate::kDrop) {
    command.insert(command.end(), {"--action", "drop"});
  } else if (terms.fate) {
    command.insert(command.end(), {"--action", "quarantine", "--keep-for", KeepFor(*terms.fate)});
  }
  if (terms.takes_along) command.insert(command.end(), {"--take-along", "partitions"});
  const Ended ended = scene_.Cli(command);
  if (ended.status == 1 && world_.Departed(*ids.begin())) return;
  ExpectStatus("register", ended, {0});
  NoteLease(ids, terms, LeaseState::kLive);
}

void History::LeaseBySql(const Ids& ids, LeaseTerms terms, bool live) {
  ForgetSpentLeases(ids);
  // tablegc.lease() has no argument that asks for a drop.
  if (terms.fate == Fate::kDrop) terms.fate.reset();
  Words calls;
  for (Id id : ids) {
    calls.push_back(
        fmt::format("SELECT tablegc.lease('{}', '{}'{}{})", world_.table(id).name,
                    live ? "1 hour" : "1 microsecond",
                    terms.fate ? fmt::format(", keep_for => '{}'", KeepFor(*terms.fate)) : "",
                    terms.takes_along ? ", take_along => '{partitions}'" : ""));
  }
  if (const absl::Status status = scene_.AsOwner(calls); status.ok()) {
    NoteLease(ids, terms, live ? LeaseState::kLive : LeaseState::kEnded);
  } else if (!world_.Departed(*ids.begin())) {
    throw Violation("tablegc.lease failed: {}", status.ToString());
  }
}

void History::ReleaseLease(Id id) {
  ExpectStatus("release", scene_.Cli(WithNames("release", {id})), {0});
  world_.records[id].lease = LeaseState::kEnded;
}

void History::ReleaseQuarantine(const std::vector<Id>& ids) {
  Ids members;
  for (Id id : ids) members.merge(world_.Relatives(id));
  Words command = {"release"};
  for (Id id : members) {
    const Seen& seen = oracle_.sight()[id];
    if (seen.place == Place::kQuarantine && seen.parents.empty()) command.push_back(seen.name);
  }
  if (command.size() == 1) return;
  ExpectStatus("release", scene_.Cli(command), {0});
  for (Id id : world_.WithDescendants(members, Link::kDetached)) {
    world_.records[id].long_quarantine = false;
  }
}

bool History::Run(const Words& options, std::optional<int> kill_at) {
  const World before = world_;
  Words command = {"run", "--yes"};
  command.insert(command.end(), options.begin(), options.end());
  const std::optional<Ended> ended =
      kill_at ? scene_.CliUntilKilled(command, *kill_at) : scene_.Cli(command);
  if (!ended) {
    Look();
    const auto left_behind = [&](Id id) {
      return world_.At(id, Place::kHome) && world_.Departed(id);
    };
    events_[Event::kKilledInRun] += !world_.Where(left_behind).empty();
    scene_.Restart();
    return !world_.MovedSince(before).empty();
  }
  if (!GaveUpWaiting(*ended)) ExpectStatus("run", *ended, {0, kRemains});
  const Json answer(ended->out);
  const Words reasons = answer.Each("runs.0.set_aside", "reason");
  const Words explanations = answer.Each("runs.0.set_aside", "explanation");
  if (!explanations.empty()) {
    scene_.Note(fmt::format("{} set aside, such as: {}", reasons.size(), explanations.front()));
  }
  Look(answer.Int("runs.0.id"));
  for (size_t i = 0; i < reasons.size(); ++i) {
    if (reasons[i] != "REASON_SERVER_ERROR") continue;
    throw Violation("the server refused what a run had planned: {}", explanations[i]);
  }
  return !world_.MovedSince(before).empty();
}

void History::Restore(Id id, std::optional<Kill> kill) {
  RestoreUnits(WithNames("restore", {id}), {id}, kill);
}

void History::RestoreRun(int64_t run, std::optional<Kill> kill) {
  const std::vector<Id> asked = world_.Where(
      [&](Id id) { return world_.At(id, Place::kQuarantine) && world_.records[id].run == run; });
  // A run finishes only the restores that had already begun, so the command must be repeated.
  if (kill) kill->run_finishes = false;
  const Words command = {"restore", "--run", std::to_string(run)};
  RestoreUnits(command, {asked.begin(), asked.end()}, kill, run);
  ++events_[Event::kRunRestored];

  // A caller who missed the answer would repeat the command. The repeat must exit with 0, unless
  // some table has been dropped.
  const World restored = world_;
  std::set<int> allowed = {0};
  if (!world_.Where([&](Id id) { return world_.At(id, Place::kGone); }).empty()) {
    allowed.insert(kRemains);
  }
  ExpectStatus("the repeated restore", scene_.Cli(command), allowed);
  Look();
  if (!world_.MovedSince(restored).empty()) throw Violation("a repeated restore moved tables");
}

void History::RestoreUnits(const Words& command, const Ids& asked, std::optional<Kill> kill,
                           int64_t run) {
  const World before = world_;
  std::optional<Ended> ended =
      kill ? scene_.CliUntilKilled(command, kill->at) : scene_.Cli(command);
  bool interrupted = !ended;
  if (interrupted) {
    Look();
    const bool begun = !world_.ReturnedSince(before).empty();
    events_[Event::kKilledInRestore] += begun;
    scene_.Restart();
    if (begun && kill->run_finishes) {
      Run();
      oracle_.SeeRestored(before, asked);
      return;
    }
    ended = scene_.Cli(command);
  }
  for (int repeats = 0; repeats < 3 && AsksForRepeat(*ended); ++repeats) {
    interrupted = true;
    ended = scene_.Cli(command);
  }
  ExpectStatus("restore", *ended, {0, kRemains});
  Look();
  oracle_.SeeRestored(before, asked);

  // The restore of a run has to report each table that the run took and that has been dropped.
  const auto is_lost = [&](Id id) {
    return run != 0 && world_.At(id, Place::kGone) && world_.records[id].run == run;
  };
  if (!world_.Where(is_lost).empty()) return ExpectStatus("restore", *ended, {kRemains});
  // It also reports a drop that an earlier run had begun and that this run has finished.
  const auto was_dropped_by_it = [&](Id id) {
    return run != 0 && world_.records[id].dropped_by == run;
  };
  if (ended->status == kRemains && !world_.Where(was_dropped_by_it).empty()) return;
  // A repeated command may find its work done, and then has no loss to report.
  if (interrupted && ended->status == 0) return;
  // A repeated command may also find that one tree of the run is already restored, and report that
  // tree's dropped members again.
  const bool lost = !world_.Where([&](Id id) { return world_.At(id, Place::kGone); }).empty();
  if (lost && ended->status == kRemains && ended->out.find("has been back") != std::string::npos) {
    return;
  }
  const std::vector<Id> returned = world_.ReturnedSince(before);
  ExpectHonesty("restore", *ended, before, {returned.begin(), returned.end()});
}

}  // namespace tablegc::testing::model
