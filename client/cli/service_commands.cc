#include "client/cli/service_commands.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "client/cli/words.h"
#include "client/client.h"
#include "common/status.h"
#include "common/stopwatch.h"
#include "common/text/units.h"
#include "fmt/format.h"

namespace tablegc::cli {
namespace {

using text::FormatCount;

constexpr absl::Duration kStatusWait = client::Timeouts().patience;
constexpr int kChartWidth = 36;

bool AnyIs(const v1::GetStatusResponse& status, v1::DatabaseState state) {
  return std::ranges::count(status.databases(), state, &v1::DatabaseStatus::state) > 0;
}

std::string SurveyedCount(const v1::DatabaseStatus& database, v1::TableState state) {
  int64_t sum = 0;
  for (const v1::TableCount& count : database.counts()) {
    if (count.state() == state) sum += count.count();
  }
  return If(database.has_survey_time(), FormatCount(sum));
}

Lines StatusView(const v1::GetStatusResponse& status) {
  Lines lines = {
      fmt::format("tablegcd {}{}", status.version(), If(status.embedded(), " in test mode"))};
  Grid grid = {"DATABASE", "STATE", "SERVER", ">DUE", ">BLOCKED", ">QUARANTINED", "SURVEYED"};
  Lines messages;  // Never wrapped, since people search for a server's words.
  for (const v1::DatabaseStatus& database : status.databases()) {
    grid.Add({database.name(), Word(database.state()) + If(database.paused(), ", paused"),
              database.server_version(), SurveyedCount(database, v1::TABLE_STATE_DUE),
              SurveyedCount(database, v1::TABLE_STATE_BLOCKED),
              SurveyedCount(database, v1::TABLE_STATE_QUARANTINED),
              Minute(database.survey_time())});
    if (!database.message().empty())
      messages.push_back(database.name() + ": " + database.message());
  }
  AddSection(lines, "", grid.Render());
  AddSection(lines, "", messages);
  for (const v1::Run& run : status.active_runs()) {
    AddSection(lines, "",
               {fmt::format("Run {} of {} has collected {} of {}.{}", run.id(), run.database(),
                            FormatCount(run.dropped_count() + run.quarantined_count()),
                            text::Plural(run.planned_count(), "table"),
                            If(!run.message().empty(), " " + run.message()))});
  }
  AddSection(lines, "Warnings", Paragraphs(status.warnings()));
  return lines;
}

Lines FindingsView(const std::string& database, const v1::DiagnoseResponse& diagnosis) {
  Grid grid = {"CHECK", "RESULT", "*FINDING"};
  std::vector<v1::Finding> findings(diagnosis.findings().begin(), diagnosis.findings().end());
  std::ranges::stable_sort(findings, std::greater(), &v1::Finding::severity);
  for (const v1::Finding& finding : findings) {
    grid.Add({finding.check(), Word(finding.severity()), finding.message()});
    if (!finding.fix().empty()) grid.Add({"", "fix", finding.fix()});
  }
  Lines lines;
  AddSection(lines, "Database " + database, grid.Render());
  return lines;
}

// Three significant digits, and never an exponent for a large value.
std::string Figure(double value) {
  return std::abs(value) < 100 ? fmt::format("{:.3g}", value) : FormatCount(std::llround(value));
}

std::string Marks(const v1::GetModelResponse& model, int64_t batch_size) {
  std::vector<std::string> marks;
  if (batch_size == model.chosen_batch_size()) marks.emplace_back("chosen");
  for (const v1::LimitPoint& limit : model.limits()) {
    if (limit.batch_size() == batch_size) marks.push_back(Word(limit.limit()) + " limit");
  }
  return If(!marks.empty(), "<- " + absl::StrJoin(marks, ", "));
}

Lines Chart(const v1::GetModelResponse& model) {
  absl::Duration slowest = absl::Nanoseconds(1);
  for (const v1::CurvePoint& point : model.curve()) {
    slowest = std::max(slowest, client::FromProto(point.table_duration()));
  }
  Grid grid = {">BATCH", ">PER TABLE", ""};
  for (const v1::CurvePoint& point : model.curve()) {
    const double share = absl::FDivDuration(client::FromProto(point.table_duration()), slowest);
    grid.Add({FormatCount(point.batch_size()), HowLong(point.table_duration()),
              Bar(share, kChartWidth, ' ') + " " + Marks(model, point.batch_size())});
  }
  return grid.Render();
}

Lines RelayChart(const v1::GetModelResponse& model) {
  Grid grid = {">CONNECTIONS", ">PER TABLE", ""};
  for (const v1::RelayPoint& point : model.relay()) {
    grid.Add({FormatCount(point.connections()), HowLong(point.table_duration()),
              If(point.connections() == model.chosen_connections(), "<- chosen")});
  }
  return grid.Render();
}

Lines ModelView(const v1::GetModelResponse& model) {
  Lines lines = Facts({
      {"Calibrated", model.calibrated() ? "from " + text::Plural(model.sample_count(), "sample")
                                        : "not yet; these are the default coefficients"},
      {"Shared buffers", text::FormatBytes(model.shared_buffers_bytes())},
      {"Table", model.table_shape()},
      {"Batch", fmt::format("{}, bound by {}", text::Plural(model.chosen_batch_size(), "table"),
                            Word(model.chosen_limit()))},
      {"Its time", fmt::format("{} for the checks, {} for the DROP, and {} for the commit",
                               HowLong(model.checks_duration()), HowLong(model.locked_duration()),
                               HowLong(model.tail_duration()))},
      {"Connections",
       fmt::format("{}: {}", model.chosen_connections(), model.connections_reason())},
  });
  Grid grid = {"COST", ">VALUE", "UNIT"};
  for (const v1::Coefficient& coefficient : model.coefficients()) {
    grid.Add({coefficient.name(), Figure(coefficient.value()), coefficient.unit()});
  }
  AddSection(lines, "Coefficients", grid.Render());
  AddSection(lines, "Time per table, by batch size", Chart(model));
  AddSection(lines, "Time per table, by connections", RelayChart(model));
  if (!model.advice().empty()) AddSection(lines, "Advice", Wrap(model.advice()));
  return lines;
}

// The members of `more`, followed by the name of the database.
JsonMembers AboutDatabase(const std::string& database, const JsonMembers& more = {}) {
  return [database, more](JsonWriter& json) {
    absl::Status status = more ? more(json) : absl::OkStatus();
    json.Key("database").String(database);
    return status;
  };
}

Report PauseReport(const std::string& database, bool paused) {
  return {.text = {database + (paused ? " is paused: nothing is collected until `tablegc resume`."
                                      : " is not paused.")},
          .json = {[database, paused](JsonWriter& json) {
            json.Key("database").String(database).Key("paused").Bool(paused);
            return absl::OkStatus();
          }}};
}

}  // namespace

Result Status(const Invocation& invocation) {
  const auto request = invocation.NewRequest<v1::GetStatusRequest>();
  const Stopwatch stopwatch;
  while (true) {
    const absl::StatusOr<v1::GetStatusResponse> status =
        invocation.client()
            .With({.patience = kStatusWait - stopwatch.elapsed(), .attempt = kStatusWait})
            .GetStatus(request);
    if (!status.ok()) return status.status();
    const bool refused = AnyIs(*status, v1::DATABASE_STATE_REFUSED);
    const bool away = AnyIs(*status, v1::DATABASE_STATE_UNAVAILABLE);
    if (refused || !away || stopwatch.elapsed() >= kStatusWait) {
      Result result = invocation.Present(status, StatusView);
      result->exit_status = refused || away ? kFailed : kDone;
      return result;
    }
    absl::SleepFor(absl::Milliseconds(200));
  }
}

Result Doctor(const Invocation& invocation) {
  return invocation.ForEachDatabase("databases", [&](const std::string& database) -> Result {
    v1::DiagnoseRequest request;
    request.set_database(database);
    const absl::StatusOr<v1::DiagnoseResponse> diagnosis = invocation.client().Diagnose(request);
    if (!diagnosis.ok()) return diagnosis.status();
    const bool ill =
        std::ranges::count(diagnosis->findings(), v1::SEVERITY_ERROR, &v1::Finding::severity) > 0;
    return Report{.text = FindingsView(database, *diagnosis),
                  .json = {AboutDatabase(database, FieldsOf(*diagnosis))},
                  .exit_status = ill ? kFailed : kDone};
  });
}

Result Model(const Invocation& invocation) {
  const auto request = invocation.NewRequest<v1::GetModelRequest>();
  return invocation.Present(invocation.client().GetModel(request), ModelView);
}

Result Pause(const Invocation& invocation, const std::string& note) {
  return invocation.ForEachDatabase("databases", [&](const std::string& database) -> Result {
    v1::PauseRequest request;
    request.set_database(database);
    request.set_note(note);
    if (absl::Status status = invocation.client().Pause(request).status(); !status.ok())
      return status;
    return PauseReport(database, /*paused=*/true);
  });
}

Result Resume(const Invocation& invocation) {
  bool warned = false;
  return invocation.ForEachDatabase("databases", [&](const std::string& database) -> Result {
    v1::ResumeRequest request;
    request.set_database(database);
    if (absl::Status status = invocation.client().Resume(request).status(); !status.ok())
      return status;
    if (!std::exchange(warned, true)) invocation.WarnOfOldRules();
    return PauseReport(database, /*paused=*/false);
  });
}

Result ForgetConfiguration(const Invocation& invocation, const std::string& name) {
  auto request = invocation.NewRequest<v1::ForgetConfigurationRequest>();
  request.set_name(name);
  return invocation.Present(invocation.client().ForgetConfiguration(request), [&](const auto&) {
    return Lines{"Forgot configuration " + name +
                 ". Tables in quarantine keep the terms that it gave them."};
  });
}

Result Migrate(const Invocation& invocation) {
  return invocation.ForEachDatabase("databases", [&](const std::string& database) -> Result {
    v1::ListRunsRequest request;
    request.set_database(database);
    request.set_page_size(1);
    RETURN_IF_ERROR(invocation.client().ListRuns(request).status());
    return Report{.text = {"Schema tablegc of " + database + " is up to date."},
                  .json = {AboutDatabase(database)}};
  });
}

}  // namespace tablegc::cli
