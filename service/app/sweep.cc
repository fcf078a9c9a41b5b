#include "service/app/sweep.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "client/channel.h"
#include "client/cli/advice.h"
#include "client/cli/collect.h"
#include "client/client.h"
#include "common/text/name_list.h"
#include "common/text/printable.h"
#include "common/text/units.h"
#include "re2/re2.h"
#include "service/app/assembly.h"
#include "service/core/marks/twins.h"
#include "service/core/policy/review.h"
#include "service/rpc/request.h"

namespace tablegc {
namespace {

// Without --schema, the list's own schemas are the managed ones.
absl::Status RestrictToList(const SweepOptions& options, Policy& policy, WrittenNames& written) {
  ASSIGN_OR_RETURN(written.tables,
                   options.tables.empty() ? text::ReadNameList(options.list_path) : options.tables);
  if (written.tables.empty() && !options.allow_empty)
    return Invalid("the list names no table. If it may be empty, add --allow-empty");
  if (options.schemas.size() == 1 &&
      options.schemas.front().find_first_of("*?") == std::string::npos)
    written.default_schema = options.schemas.front();
  std::set<TableName> names;
  std::set<std::string> schemas;
  for (const std::string& line : written.tables) {
    ASSIGN_OR_RETURN(const TableName name, ParseTableName(line, written.default_schema));
    if (options.schemas.empty() && schemas.insert(name.schema).second) {
      ASSIGN_OR_RETURN(Pattern exactly, Pattern::Regex(RE2::QuoteMeta(name.schema)));
      policy.managed_schemas.push_back(std::move(exactly));
    }
    if (IsReserved(name.schema)) return Invalid("{} is in a system schema", Display(name));
    if (!options.schemas.empty() && !policy.Manages(name.schema)) {
      return Invalid("{} is in the list, but outside --schema", Display(name));
    }
    names.insert(name);
  }
  policy.only.emplace(names.begin(), names.end());
  return absl::OkStatus();
}

std::string PlaceOfList(const SweepOptions& options) {
  if (!options.tables.empty()) return "with --table";
  if (options.list_path == "-") return "on standard input";
  std::error_code ignored;
  return "in " +
         text::Printable(
             std::filesystem::absolute(options.list_path, ignored).lexically_normal().string());
}

absl::StatusOr<Rule> MakeRule(const SweepOptions& options) {
  config::GivenRuleOptions given = options.rule;
  auto& [flags, values, lists] = given;
  const bool from_list = options.has_list();
  const bool whole_schemas =
      !lists["whole_schemas"].empty() || !lists["whole_schemas_regex"].empty();
  const bool has_preset = !values["preset"].empty();
  const bool has_pattern = has_preset || !lists["tables"].empty() || !lists["regex"].empty();
  if (!from_list && !whole_schemas && (options.schemas.empty() || !has_pattern))
    return Invalid(
        "give --schema and --match, or --whole-schema, or a list of names with --from or --table");
  if (from_list && !has_pattern) lists["tables"] = {"*"};
  const bool has_age = has_preset || from_list || !values["older_than"].empty();
  if (!has_preset && values["older_than"].empty()) values["older_than"] = "0s";
  values["name"] = "sweep";
  values["action"] = options.quarantine ? "quarantine" : "drop";

  ASSIGN_OR_RETURN(Rule rule, config::ReadRuleOptions(given));
  if (!has_age && rule.idle_for == absl::ZeroDuration() && rule.keep_last == 0 && !rule.keep_size &&
      !rule.has_registry())
    return Invalid("give --older-than, where 0s means any age; or --idle-for, or --keep-last");
  if (rule.has_outside_registry() && !options.quarantine)
    return Invalid(
        "add --quarantine. A file or another database can change during the sweep, so tablegc "
        "quarantines the tables, and checks the registry again before the drop");
  rule.keep_for = options.quarantine.value_or(rule.keep_for);
  rule.called = "this sweep";
  RETURN_IF_ERROR(rpc::CheckText("--note", options.note, rpc::kMaxNoteBytes));
  rule.note = options.note;
  return rule;
}

absl::StatusOr<Config> ToConfig(const SweepOptions& options, WrittenNames& written) {
  ASSIGN_OR_RETURN(Rule rule, MakeRule(options));
  ASSIGN_OR_RETURN(Config config, options.target.ToConfig());

  Policy& policy = config.policy;
  policy.is_sweep = true;
  policy.only_looks = !options.yes;
  policy.limits.max_stall = options.max_stall.value_or(policy.limits.max_stall);
  policy.acknowledge_publications = options.acknowledge_publications;
  policy.limits.fixed_connections = options.connections.has_value();
  policy.limits.connections = options.connections.value_or(policy.limits.connections);
  RETURN_IF_ERROR(options.standbys.AddTo(config));
  ASSIGN_OR_RETURN(policy.managed_schemas,
                   rule.whole_schemas() ? rule.tables : Globs(options.schemas));
  if (options.has_list()) {
    RETURN_IF_ERROR(RestrictToList(options, policy, written));
    rule.list = fmt::format("the {} listed {}", text::Plural(policy.only->size(), "name"),
                            PlaceOfList(options));
  }
  // A sweep with an empty list must do nothing, not even drop tables whose quarantine has ended. A
  // sweep whose action is drop never ends a quarantine, so the action is set to drop.
  if (policy.only && policy.only->empty()) {
    rule.action = Action::kDrop;
    rule.archive_to.clear();
  }
  policy.rules = {std::move(rule)};
  return config;
}

// A name that matches nothing is no error, so that a sweep can be repeated; but it may be a typo.
absl::Status WarnOfMissing(Transaction& transaction, const Policy& policy, bool quiet) {
  ASSIGN_OR_RETURN(const std::vector<Schema> schemas, transaction.catalog().Schemas());
  for (const Pattern& glob : policy.managed_schemas) {
    if (!quiet && !policy.only && std::ranges::none_of(schemas, [&](const Schema& schema) {
          return glob.Matches(schema.name);
        })) {
      fmt::print(stderr, "No schema matches {}.\n", text::Printable(glob.text()));
    }
  }
  const Rule& rule = policy.rules.at(0);
  for (const std::vector<Pattern>* globs : {&rule.tables, &rule.exclude}) {
    for (const Pattern& glob : *globs) {
      if (const auto doubt = Review(glob)) fmt::print(stderr, "{}.\n", text::Printable(*doubt));
    }
  }
  constexpr int kMaxShown = 10;
  const std::vector<TableName> names = policy.only.value_or(std::vector<TableName>());
  ASSIGN_OR_RETURN(const std::vector<Oid> found,
                   transaction.catalog().Find(Lookup::kObject, names));
  ASSIGN_OR_RETURN(const std::vector<Table> listed, transaction.catalog().Tables(found, {}));
  std::map<Kind, int64_t> passed_over;
  for (const Table& table : listed) {
    if (std::ranges::count(rule.kinds, table.kind) == 0) ++passed_over[table.kind];
  }
  for (const auto& [kind, count] : passed_over) {
    fmt::print(stderr, "The list names {}. To take that kind, add {} to --kinds.\n",
               text::Plural(count, TraitsOf(kind).noun), Name(kind));
  }
  if (quiet) return absl::OkStatus();
  int64_t missing = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    if (found[i] != 0 || ++missing > kMaxShown) continue;
    fmt::print(stderr, "There is no table {}.\n", text::Printable(Display(names[i])));
  }
  if (missing > kMaxShown)
    fmt::print(stderr, "{} in the list do not exist.\n", text::Plural(missing, "table"));
  return absl::OkStatus();
}

// The last lines of a run's output, which tell the user what to do next.
cli::Lines NextSteps(const SweepOptions& options, const Rule& rule, const v1::Run& run) {
  const std::string program = options.target.SpellProgram();
  cli::Lines lines = {""};
  if (run.batch_count() == 0 && rule.idle_for > absl::ZeroDuration())
    lines.emplace_back(
        "Idleness counts from the first sweep with --yes. Repeat this sweep later to take what "
        "stays idle.");
  const bool archives = !rule.archive_to.empty();
  if (run.dropped_count() > 0 || !run.other_dropped().empty()) {
    lines.push_back(fmt::format("On record: {} history --run {}", program, run.id()));
    if (archives) {
      lines.push_back(
          fmt::format("To bring a table back from its archive: {} restore TABLE", program));
    } else {
      lines.emplace_back(
          options.quarantine
              ? "The dropped tables had served their quarantine, and only a backup can bring them "
                "back."
              : "Only a backup can undo a drop. For a way back next time, add --quarantine 7d.");
    }
  }
  if (run.quarantined_count() > 0 || !run.other_quarantined().empty()) {
    if (options.quarantine) {
      lines.push_back(fmt::format("After {}, the same sweep drops what is in quarantine.",
                                  text::SpellDuration(*options.quarantine)));
    } else if (!archives) {
      lines.emplace_back(
          "A configuration of this database demands an archive of what went into quarantine. That "
          "configuration archives it, and drops it afterwards.");
    }
    lines.push_back(fmt::format("To undo it{}: {} restore --run {}",
                                archives ? ", before or after the drop" : " until then", program,
                                run.id()));
  }
  if (run.batch_count() == 0) lines.emplace_back("Nothing was taken, so there is nothing to undo.");
  return lines;
}

// Prints the units that this sweep has failed to archive, or has archived but failed to drop.
// Returns true if there are no such units.
absl::StatusOr<bool> ReportUnfinished(const cli::Invocation& invocation,
                                      const SweepOptions& options) {
  v1::ListTablesRequest request;
  request.set_rule("sweep");
  ASSIGN_OR_RETURN(const v1::ListTablesResponse list, invocation.client().ListAll(request));
  bool finished = true;
  for (const v1::Table& table : list.tables()) {
    const v1::Quarantine& mark = table.quarantine();
    if (mark.archive_to().empty() || (mark.archived() && options.quarantine)) continue;
    fmt::print(stderr, "{} is still in quarantine{}. {}\n", text::Printable(mark.original_name()),
               mark.archived() ? "" : ", and has no proven archive",
               text::Printable(cli::ExplanationOf(table, Reader::kSweep)));
    finished = false;
  }
  return finished;
}

}  // namespace

absl::StatusOr<int> Sweep(const SweepOptions& options) {
  WrittenNames written;
  ASSIGN_OR_RETURN(const Config config, ToConfig(options, written));
  const Rule& rule = config.policy.rules.at(0);
  ASSIGN_OR_RETURN(const std::unique_ptr<Assembly> parts,
                   Assembly::Create(config, BackEnd::kPostgres));
  ASSIGN_OR_RETURN(const std::shared_ptr<Member> member, parts->driver().fleet().Find(""));
  RETURN_IF_ERROR(RefuseTwins(member->database, {}, written));
  RETURN_IF_ERROR(member->database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
    return WarnOfMissing(transaction, config.policy, options.quiet);
  }));
  ASSIGN_OR_RETURN(const rpc::Server* server,
                   parts->Serve(config, "sweep by " + client::UserName()));

  const cli::Invocation invocation(client::Client(server->InProcessChannel()), "", options.json,
                                   options.target.SpellProgram(), Reader::kSweep);
  if (!options.yes) {
    const int status = invocation.Finish(cli::Plan(invocation, {}));
    if (status == 0) invocation.Say({"", "Nothing was changed. Add --yes to collect."});
    return status;
  }
  cli::Lines way_back;
  cli::RunOptions run_options = {
      .yes = true, .stop_after_bytes = options.stop_after_bytes, .quiet = options.quiet};
  run_options.on_end = [&](const v1::Run& run) {
    if (options.quiet && cli::HadNothingToDo(run)) return;
    if (way_back.empty() || run.batch_count() > 0)
      cli::Append(way_back, NextSteps(options, rule, run));
  };
  // The first run moves the tables into quarantine. The tables are then archived, and the second
  // run drops the tables whose archives have been verified.
  if (!rule.archive_to.empty() && !options.quarantine) {
    run_options.before_second_run = [&] {
      parts->driver().timers().CatchUp();
      Policy policy = config.policy;
      policy.only.emplace();
      parts->policy().Set(std::move(policy));
    };
  }
  const int status = invocation.Finish(cli::Run(invocation, run_options));
  invocation.Say(way_back);
  // Survey once more, so that a later sweep knows how long the remaining tables have existed and
  // been idle. CatchUp also writes any archives that are due.
  parts->policy().Set(config.policy);
  parts->driver().timers().CatchUp();
  if (status != cli::kDone || rule.archive_to.empty()) return status;
  ASSIGN_OR_RETURN(const bool finished, ReportUnfinished(invocation, options));
  return finished ? cli::kDone : cli::kTablesRemain;
}

}  // namespace tablegc
