#include "service/core/report/doctor.h"

#include <algorithm>
#include <set>

#include "common/text/units.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "service/core/managed/planning.h"
#include "service/core/plan/curve.h"
#include "service/core/plan/plan.h"
#include "service/core/policy/presets.h"
#include "service/core/report/stored_protections.h"
#include "service/core/report/summary.h"
#include "service/core/report/warnings.h"
#include "service/core/survey/explain.h"
#include "service/core/units/ties.h"

namespace tablegc {
namespace {

struct Facts {
  std::string database;  // Quoted for use in an SQL statement.
  Plan plan;
  Health health;
  std::vector<StoredConfiguration> configurations;
  // The tables that our role may not drop, and that belong to an extension or are managed by one.
  std::set<Oid> of_extensions;

  const Policy& policy() const { return *plan.survey.policy; }
  std::string role() const { return Display(plan.server.role); }
};

Finding Ok(std::string check, std::string message) {
  return {std::move(check), Severity::kOk, std::move(message)};
}

Finding Warn(std::string check, std::string message, std::string fix) {
  return {std::move(check), Severity::kWarning, std::move(message), std::move(fix)};
}

Finding CheckVersion(const Server& server) {
  if (!server.loses_counts()) return Ok("version", server.version);
  return Warn(
      "version",
      server.version +
          " can lose counts under load, so idle_for and quarantine may miss a table's readers",
      "Upgrade to PostgreSQL 15 or later. Until then, hold any table that may be read "
      "only once in a while.");
}

bool LacksPrivileges(const Entry& entry) {
  return entry.is_tracked() &&
         !(entry.table.may_drop && entry.table.may_reach && entry.table.may_lock);
}

// Changing the owner of an extension's table would not let tablegc drop the table, so this check
// never advises such a change.
Finding CheckPrivileges(const Facts& facts) {
  constexpr size_t kMaxGrants = 50;
  std::set<std::string> grants;
  int64_t tables = 0;
  bool due = false;
  for (const Entry& entry : facts.plan.survey.entries) {
    const auto& [table, verdict, root] = entry;
    if (!LacksPrivileges(entry)) continue;
    if (facts.of_extensions.contains(entry.oid()) && verdict.reason != Reason::kNoPrivilege)
      continue;
    ++tables;
    due |= verdict.reason == Reason::kNoPrivilege || verdict.due();
    for (std::string& grant : MissingGrants(table, facts.plan.server)) {
      if (grants.size() < kMaxGrants) grants.insert(std::move(grant));
    }
  }
  if (tables == 0)
    return Ok("privileges", fmt::format("{} may drop every managed table", facts.role()));
  return {"privileges", due ? Severity::kError : Severity::kWarning,
          fmt::format("{} may not drop {}", facts.role(), text::Plural(tables, "managed table")),
          fmt::format("{}", fmt::join(grants, " "))};
}

Finding CheckSchemas(const Facts& facts) {
  const Policy& policy = facts.policy();
  std::vector<Pattern> patterns = policy.managed_schemas;
  for (const Rule& rule : policy.rules)
    patterns.insert(patterns.end(), rule.schemas.begin(), rule.schemas.end());
  const std::vector<Schema>& schemas = facts.plan.survey.schemas;
  std::set<std::string> unmatched;
  for (const Pattern& pattern : patterns) {
    const auto matches = [&](const Schema& s) {
      return pattern.Matches(s.name) && policy.Manages(s.name);
    };
    if (std::none_of(schemas.begin(), schemas.end(), matches)) unmatched.insert(pattern.text());
  }
  if (unmatched.empty())
    return Ok("schemas", text::Plural(facts.plan.tally.managed(), "managed table"));
  return Warn("schemas", fmt::format("no managed schema matches {}", fmt::join(unmatched, ", ")),
              "Check managed_schemas and the rules' schemas. Names are case-sensitive.");
}

Finding CheckLocks(const Facts& facts, const CostModel& model) {
  const std::string message =
      fmt::format("{} of {} entries are in use, which leaves a budget of {}",
                  text::FormatCount(facts.plan.server_load.locks_in_use),
                  text::FormatCount(facts.plan.server.lock_capacity),
                  text::FormatCount(facts.plan.forecast.lock_budget));
  const auto& entries = facts.plan.survey.entries;
  const auto large = std::find_if(entries.begin(), entries.end(), [](const Entry& entry) {
    return entry.verdict.reason == Reason::kTooLarge;
  });
  if (large != entries.end())
    return Warn("lock table", message, Explain(*large, facts.plan.survey));
  const std::string advice = DrawCurve(facts.plan, model).advice;
  return Ok("lock table", advice.empty() ? message : message + ". " + advice);
}

Finding CheckBreaker(const Limits& limits) {
  if (limits.max_tables_per_run || limits.max_share_per_run) return Ok("breaker", "it is on");
  return Warn(
      "breaker",
      "the breaker is off: a mistake in a rule could take every table that the rule matches",
      "Set limits.max_tables_per_run or limits.max_share_per_run.");
}

Finding CheckMonitoring(const Facts& facts) {
  if (!facts.health.silent_standbys.empty()) {
    return Warn("standbys",
                fmt::format("idleness is unknown, so idle_for and quarantine collect nothing: {}",
                            fmt::join(facts.health.silent_standbys, "; ")),
                "Start the standby, or remove it from `standbys`.");
  }
  if (const Survey& survey = facts.plan.survey;
      survey.unseen_standbys && survey.unseen_standbys->until == absl::InfiniteFuture() &&
      facts.plan.server_load.stalled_by.empty()) {
    return Warn("standbys", DescribeUnseenStandby(survey),
                InWords(Remedy{RemedyKind::kNameStandby}, Reader::kApi));
  }
  if (const std::string& standbys = facts.plan.server_load.stalled_by; !standbys.empty()) {
    return {"standbys", Severity::kError, DescribeStall(standbys),
            "Start the standby, or let it catch up."};
  }
  if (const std::string& words = facts.plan.server_load.replicas_hidden; !words.empty()) {
    return Warn(
        "standbys",
        fmt::format("runs cannot see replica lag, and pace only by the lock table and the server's "
                    "load: {}",
                    words),
        "If replicas fall behind during runs, lower limits.max_commit or set limits.stop_after.");
  }
  if (facts.health.may_monitor) {
    return Ok("standbys",
              "pacing by " + text::Plural(facts.plan.server_load.replicas.size(), "replica"));
  }
  return Warn("standbys",
              facts.role() +
                  " cannot see replay lag, so runs pace only by logical slots and the servers in "
                  "`standbys`. Nor can it see since when other roles' sessions have been busy, so "
                  "any of their transactions holds up idle_for and the end of a quarantine",
              fmt::format("GRANT pg_read_all_stats TO {};", facts.role()));
}

Finding CheckEvidence(const Facts& facts) {
  if (!facts.health.counts_usage) {
    return Warn(
        "evidence",
        "track_counts is off for the server or a role, so idle_for and quarantine collect nothing",
        "ALTER SYSTEM SET track_counts = on; SELECT pg_reload_conf();");
  }
  if (facts.plan.server.creation_evidence)
    return Ok("evidence", "the server can prove tables' ages");
  return Warn(
      "evidence",
      "tables count as new when they are first seen, so older_than first waits its whole time",
      HowToGetAgeEvidence(facts.plan.server));
}

Finding CheckSessions(const Facts& facts) {
  std::string busy = DescribeBusySessions(facts.plan.survey);
  if (busy.empty()) return Ok("sessions", "no busy session hides the use of a table");
  return Warn(
      "sessions", std::move(busy),
      "Wait for the session to end. If it never ends, have it go idle now and then, or run it as a "
      "role with no privileges on managed tables.");
}

Finding CheckReload(const Policy& policy) {
  if (policy.reload_problem.empty())
    return Ok("reload", "the configuration file is in force as it was last read");
  return Warn("reload", policy.reload_problem,
              "Mend the file and reload it, or restart tablegcd if the file is valid.");
}

Finding CheckQuarantine(const Facts& facts) {
  if (facts.health.may_create_schemas) return Ok("quarantine", "its schemas can be created");
  return Warn("quarantine", facts.role() + " may not create schemas, so it cannot quarantine",
              fmt::format("GRANT CREATE ON DATABASE {} TO {};", facts.database, facts.role()));
}

Finding CheckDumps(const Health& health) {
  const std::string owner = Display(health.database_owner);
  if (health.owner_may_dump) return Ok("pg_dump", owner + " can dump the tablegc schema");
  return Warn(
      "pg_dump", fmt::format("pg_dump as {} fails on the tablegc schema", owner),
      fmt::format("GRANT USAGE ON SCHEMA tablegc TO {0}; GRANT SELECT ON ALL TABLES IN SCHEMA "
                  "tablegc TO {0}; GRANT SELECT ON ALL SEQUENCES IN SCHEMA tablegc TO {0};",
                  owner));
}

Finding CheckCatalogs(const Facts& facts) {
  constexpr int64_t kNotableDeadRows = 10'000;
  const Health& health = facts.health;
  std::vector<std::string> sizes;
  bool bloated = false;
  for (const CatalogBloat& catalog : health.catalogs) {
    sizes.push_back(fmt::format("{} {} with {}", catalog.name, text::FormatBytes(catalog.bytes),
                                text::Plural(catalog.dead_rows, "dead row")));
    bloated |= catalog.dead_rows > std::max(kNotableDeadRows, catalog.live_rows / 2);
  }
  std::string message = sizes.empty() ? "no bloat" : fmt::format("{}", fmt::join(sizes, ", "));
  if (!health.may_vacuum)
    message += ". " + facts.role() + " may not vacuum them, and leaves that to autovacuum";
  std::string fix;
  if (!health.oldest_snapshot.empty()) {
    message += fmt::format(". The oldest snapshot, {} old, is held by {}",
                           text::Plural(health.oldest_snapshot_age, "transaction"),
                           health.oldest_snapshot);
    fix = "No vacuum removes rows that the oldest snapshot can see: let it end first. ";
  }
  if (!bloated) return Ok("catalogs", message);
  return Warn(
      "catalogs", message,
      fix + (health.may_vacuum ? "Run" : "As the database's owner, run") +
          ": VACUUM (SKIP_LOCKED, TRUNCATE false) pg_class, pg_attribute, pg_type, pg_depend;");
}

// Autovacuum cannot freeze temporary tables, so they hold back the database's oldest
// transaction id.
Finding CheckTemporaryTables(const Health& health) {
  constexpr int64_t kMany = 200;
  constexpr int64_t kOld = 100'000'000;
  std::vector<std::string> found;
  for (const auto& [schema, example, count, age, orphaned] : health.temporary) {
    if (!orphaned && count < kMany && age < kOld) continue;
    found.push_back(fmt::format("{} has {} such as {}, up to {} old{}", schema,
                                text::Plural(count, "temporary table"), Display(example),
                                text::Plural(age, "transaction"),
                                orphaned ? ", whose session seems to be gone" : ""));
  }
  if (found.empty()) return Ok("temporary", "no temporary tables hold back wraparound");
  return Warn("temporary",
              fmt::format("{}. Such tables hold back wraparound", fmt::join(found, "; ")),
              "Autovacuum drops those of a dead session when it next visits this database. If it "
              "is off or behind, "
              "make sure that no session uses them, and as a superuser run DROP TABLE on them, a "
              "few hundred in each transaction.");
}

void CheckPresets(const Facts& facts, std::vector<Finding>& findings) {
  for (const Rule& rule : facts.policy().rules) {
    const auto preset = std::ranges::find(Presets(), rule.preset, &Preset::name);
    if (preset == Presets().end() || rule.extended) continue;
    const Rule plain = preset->ToRule();
    Rule wider = preset->ToRule(/*extended=*/true);
    wider.schemas = rule.schemas;
    wider.owners = rule.owners;
    const int64_t missed =
        std::ranges::count_if(facts.plan.survey.entries, [&](const Entry& entry) {
          return entry.verdict.reason == Reason::kNoRule && wider.Selects(entry.table) &&
                 !plain.Selects(entry.table);
        });
    if (missed == 0) continue;
    findings.push_back(Warn("presets",
                            fmt::format("rule {} misses {} of {}", rule.name,
                                        text::Plural(missed, "leftover"), rule.preset),
                            fmt::format("Set extended: true in rule {}.", rule.name)));
  }
}

void CheckRegistries(const Facts& facts, std::vector<Finding>& findings) {
  for (const auto& [rule, consulted] : facts.plan.survey.registries) {
    if (consulted.doubt.empty())
      findings.push_back(
          Ok("registry", fmt::format("rule {} can use its registry or its on_collect", rule)));
  }
}

void CheckClaims(ManagedDatabase& database, const Facts& facts, std::vector<Finding>& findings) {
  const auto expires = [](const Rule& rule) {
    return rule.keep_archives_for != absl::InfiniteDuration();
  };
  if (std::ranges::none_of(facts.policy().rules, expires)) return;
  const absl::StatusOr<int64_t> unclaimed = database.Transact(
      TransactionMode::kRead,
      [](Transaction& transaction) { return transaction.archives().CountUnclaimed(); });
  if (unclaimed.value_or(0) == 0) return;
  findings.push_back(
      Warn("archives",
           fmt::format("{} may belong to another database, so tablegc will not let them expire "
                       "from this database",
                       text::Plural(*unclaimed, "archive")),
           "If this database is not a copy, run SELECT tablegc.claim_archives() in it."));
}

void CheckArchives(ManagedDatabase& database, const Facts& facts, std::vector<Finding>& findings) {
  CheckClaims(database, facts, findings);
  for (const Rule& rule : facts.policy().rules) {
    if (rule.archive_to.empty()) continue;
    const absl::Status status = database.dumper().Check(rule.archive_to);
    findings.push_back(
        status.ok()
            ? Ok("archives", rule.archive_to + " takes archives")
            : Finding{"archives", Severity::kError,
                      fmt::format("rule {} cannot archive, so its tables stay in quarantine: {}",
                                  rule.name, Message(status))});
  }
  for (const Entry& entry : facts.plan.survey.entries) {
    const Archiving* latest = entry.table.archiving();
    if (latest == nullptr || latest->error.empty() || !entry.table.quarantine()) continue;
    findings.push_back(
        Warn("archives",
             fmt::format("the archive of {} has failed: {}", Mention(entry.table), latest->error),
             "Remove the cause. The service tries again after each survey."));
    break;
  }
}

void CheckNotices(const Survey& survey, std::vector<Finding>& findings) {
  for (const auto& [oid, notice] : survey.notices) {
    const Entry* entry = survey.Find(oid);
    if (entry == nullptr || notice.failure.empty()) continue;
    findings.push_back(Warn(
        "notices",
        fmt::format("the owner of {} could not be told: {}", Mention(entry->table), notice.failure),
        "Check the `notify` program. tablegc tries again after each survey or run."));
    return;
  }
}

absl::StatusOr<Facts> Gather(ManagedDatabase& database, Transaction& transaction) {
  Facts facts = {Display(database.name())};
  ASSIGN_OR_RETURN(facts.plan, MakePlan(transaction, database.policy(), database.model().Get()));
  ASSIGN_OR_RETURN(facts.health, transaction.catalog().ReadHealth());
  ASSIGN_OR_RETURN(facts.configurations, transaction.store().ReadConfigurations());
  std::vector<Oid> lacking;
  for (const Entry& entry : facts.plan.survey.entries) {
    if (LacksPrivileges(entry)) lacking.push_back(entry.oid());
  }
  ASSIGN_OR_RETURN(const Inspection inspection,
                   transaction.catalog().Inspect(lacking, Depth::kDependents));
  for (const Tie& tie : inspection.ties) {
    if (tie.kind == TieKind::kExtension) facts.of_extensions.insert(tie.table);
  }
  return facts;
}

}  // namespace

std::vector<Finding> Diagnose(ManagedDatabase& database) {
  const absl::StatusOr<Facts> facts = SurveyAndSettle(
      database, [&](Transaction& transaction) { return Gather(database, transaction); },
      [](const Facts& gathered) -> const Survey& { return gathered.plan.survey; });
  const Finding breaker = CheckBreaker(database.policy()->limits);
  if (!facts.ok()) {
    const Availability availability = database.condition().Get().availability;
    return {{"connection",
             availability == Availability::kStandby ? Severity::kWarning : Severity::kError,
             Message(facts.status()),
             availability == Availability::kUnavailable
                 ? "Check that the server runs, and the `postgres` setting."
                 : ""},
            CheckReload(*database.policy()),
            breaker};
  }
  const ControlState& control = facts->plan.survey.control;
  std::vector<Finding> findings = {
      Ok("connection", "connected as " + facts->role()),
      CheckVersion(facts->plan.server),
      control.paused ? Warn("pause", "collection is paused: " + control.pause_note,
                            "Once the cause of the pause has been dealt with: tablegc resume")
                     : Ok("pause", "not paused"),
      CheckReload(facts->policy()),
      CheckSchemas(*facts),
      CheckPrivileges(*facts),
      CheckQuarantine(*facts),
      CheckEvidence(*facts),
      CheckSessions(*facts),
      CheckMonitoring(*facts),
      CheckLocks(*facts, database.model().Get()),
      breaker,
      CheckDumps(facts->health),
      CheckCatalogs(*facts),
      CheckTemporaryTables(facts->health),
  };
  if (!facts->policy().from_file) {
    std::erase_if(findings, [](const Finding& finding) {
      return finding.check == "breaker" || finding.check == "reload";
    });
  }
  CheckStoredProtections(facts->plan.survey, facts->configurations, findings);
  CheckRegistries(*facts, findings);
  CheckPresets(*facts, findings);
  CheckArchives(database, *facts, findings);
  CheckNotices(facts->plan.survey, findings);
  for (std::string& doubt : ConfigurationWarnings(facts->plan.survey)) {
    findings.push_back(Warn("configuration", std::move(doubt), ""));
  }
  return findings;
}

}  // namespace tablegc
