#include "service/rpc/convert.h"

#include "absl/strings/ascii.h"
#include "service/core/judge/evidence.h"
#include "service/core/judge/judge.h"
#include "service/core/plan/breaker.h"
#include "service/core/report/summary.h"
#include "service/core/survey/explain.h"

namespace tablegc::rpc {
namespace {

constexpr size_t kMaxBatchesShown = 1000;
constexpr size_t kMaxParentsShown = 1000;

void AddMarks(const Table& table, Policies policies, v1::Table& proto) {
  if (const std::optional<Lease>& lease = table.marks().lease) {
    v1::Lease& out = *proto.mutable_lease();
    out.set_owner(lease->owner);
    out.set_caller(lease->caller);
    out.set_taken_by(lease->taken_by);
    *out.mutable_end_time() = ToProto(lease->end);
    *out.mutable_ttl() = ToProto(lease->ttl);
    out.set_action(ToEnum<v1::Action>(EndOfLease(table, policies).action));
    for (TakeAlong more : lease->take_along) out.add_take_along(ToEnum<v1::TakeAlong>(more));
  }
  if (const std::optional<Hold>& hold = table.marks().hold) {
    v1::Hold& out = *proto.mutable_hold();
    out.set_note(hold->note);
    out.set_caller(hold->caller);
    out.set_run_id(hold->run);
    *out.mutable_create_time() = ToProto(hold->since);
    if (Fits(hold->until)) *out.mutable_end_time() = ToProto(hold->until);
  }
  if (const Quarantine* quarantine = table.quarantine()) {
    v1::Quarantine& out = *proto.mutable_quarantine();
    out.set_original_name(Display(quarantine->origin));
    out.set_run_id(quarantine->run);
    out.set_archived(table.is_archived());
    out.set_stage(ToEnum<v1::Stage>(quarantine->stage));
    *out.mutable_start_time() = ToProto(quarantine->since);
    *out.mutable_keep_for() = ToProto(TermOf(table, policies));
    out.set_archive_to(ArchiveOf(table, policies).to);
  }
}

void AddUse(const Entry& entry, const Survey& survey, Trees trees, v1::Table& proto) {
  const bool folded = trees == Trees::kFolded && entry.has_members();
  absl::Time last_use = absl::InfinitePast();
  absl::Time counted_since = absl::InfinitePast();
  for (Oid oid : folded ? survey.UnitOf(entry).members : Oids(&entry.table.id.oid, 1)) {
    const Table& table = survey.Find(oid)->table;
    last_use = std::max(last_use, LastUse(table));
    if (!table.usage || !TraitsOf(table.kind).counts_use) continue;
    v1::Use& use = *proto.mutable_use();
    use.set_read_count(use.read_count() + table.usage->count - table.usage->writes);
    use.set_write_count(use.write_count() + table.usage->writes);
    use.set_read_row_count(use.read_row_count() + table.usage->rows_read);
    if (table.traces) counted_since = std::max(counted_since, table.traces->counted_since);
  }
  if (Fits(last_use)) *proto.mutable_use()->mutable_last_use_time() = ToProto(last_use);
  if (Fits(counted_since))
    *proto.mutable_use()->mutable_count_start_time() = ToProto(counted_since);
}

template <typename Proto>
void SetAdvice(const Advice& advice, Proto& proto) {
  proto.set_explanation(InWords(advice));
  if (!advice.remedies.empty()) *proto.mutable_advice() = ToProto(advice);
}

void AddExplanation(const Entry& entry, const Survey& survey, v1::Table& proto) {
  Advice advice = Advise(entry, survey);
  if (entry.has_members() && survey.UnitOf(entry).lost > 0) {
    advice.cause += " " + DescribeLoss(survey, entry);
    advice.remedies.insert(advice.remedies.begin(),
                           Remedy::For(RemedyKind::kListMembers, entry.table.known_as()));
  }
  SetAdvice(advice, proto);
}

void AddTree(const Entry& entry, const Survey& survey, v1::Table& proto) {
  if (entry.has_members()) {
    const Unit unit = survey.UnitOf(entry);
    proto.set_member_count(std::ssize(unit.members) - 1);
    proto.set_lost_member_count(unit.lost);
  } else if (entry.root != 0) {
    proto.set_root(Display(survey.Find(entry.root)->table.known_as()));
  }
}

void AddForecast(const Plan& plan, v1::Plan& proto) {
  const Forecast& forecast = plan.forecast;
  const size_t shown = std::min(forecast.batches.size(), kMaxBatchesShown);
  for (const Forecast::Batch& batch : std::span(forecast.batches).first(shown)) {
    v1::Batch& out = *proto.add_batches();
    out.set_action(ToEnum<v1::Action>(batch.load.action));
    out.set_table_count(batch.load.footprint.tables);
    out.set_lock_count(batch.locks);
    out.set_file_count(batch.load.footprint.files);
    out.set_size_bytes(batch.load.footprint.pages * kPageBytes);
    out.set_limit(ToEnum<v1::BatchLimit>(batch.limit));
    *out.mutable_predicted_duration() = ToProto(batch.predicted);
    for (const LiveTable& live : plan.groups.live_sets[batch.live_set]) {
      out.add_live_tables(Display(live.name));
    }
  }
  proto.set_batch_count(std::ssize(forecast.batches));
  proto.set_connections(forecast.connections);
  proto.set_lock_budget(forecast.lock_budget);
  *proto.mutable_predicted_duration() = ToProto(forecast.predicted);
  *proto.mutable_one_at_a_time_duration() = ToProto(forecast.one_at_a_time);
  *proto.mutable_replay_duration() = ToProto(forecast.replay);
  proto.set_calibrated(forecast.calibrated);
}

void AddSummary(const Summary& summary, v1::Plan& proto) {
  for (const Summary::OfRule& rule : summary.rules) {
    v1::RuleSummary& out = *proto.add_rules();
    out.set_name(rule.rule->name);
    out.set_description(Describe(*rule.rule));
    out.set_matched_count(rule.matched);
    out.set_due_count(rule.due);
    AddCounts(rule.others_matched, *out.mutable_other_matched());
    AddCounts(rule.others_due, *out.mutable_other_due());
    for (Evidence evidence : rule.evidence) out.add_evidence(ToEnum<v1::AgeEvidence>(evidence));
  }
  const size_t shown = std::min(summary.live_parents.size(), kMaxParentsShown);
  for (const Summary::LiveParent& parent : std::span(summary.live_parents).first(shown)) {
    v1::LiveParent& out = *proto.add_live_parents();
    out.set_name(Display(parent.name));
    out.set_child_count(parent.children);
    out.set_size_bytes(parent.bytes);
  }
  for (const std::string& note : summary.notes) proto.add_notes(note);
  for (const std::string& warning : summary.warnings) proto.add_warnings(warning);
  for (const Remedy& remedy : summary.remedies) *proto.add_remedies() = ToProto(remedy);
}

}  // namespace

bool Fits(absl::Time time) {
  const absl::CivilYear year = absl::ToCivilYear(time, absl::UTCTimeZone());
  return year.year() >= 1 && year.year() <= 9999;
}

google::protobuf::Timestamp ToProto(absl::Time time) {
  const timespec parts = absl::ToTimespec(time);
  google::protobuf::Timestamp proto;
  proto.set_seconds(parts.tv_sec);
  proto.set_nanos(static_cast<int32_t>(parts.tv_nsec));
  return proto;
}

int NumberOf(const google::protobuf::EnumDescriptor& descriptor, std::string_view word) {
  std::string name(descriptor.value(0)->name());
  name.erase(name.rfind('_') + 1);
  const auto* value = descriptor.FindValueByName(name + absl::AsciiStrToUpper(std::string(word)));
  return value == nullptr ? 0 : value->number();
}

int64_t PagesOf(const Entry& entry, const Survey& survey, Trees trees) {
  if (trees == Trees::kExpanded || !entry.has_members()) return entry.table.pages;
  int64_t pages = 0;
  for (Oid oid : survey.UnitOf(entry).members) pages += survey.Find(oid)->table.pages;
  return pages;
}

v1::Table ToProto(const Entry& entry, const Survey& survey, Trees trees) {
  const auto& [table, verdict, root] = entry;
  v1::Table proto;
  proto.set_name(Display(table.name));
  proto.set_id(Bare(table.id.oid));
  proto.set_kind(ToEnum<v1::Kind>(table.kind));
  proto.set_owner_role(std::string(table.owner));
  proto.set_state(ToEnum<v1::TableState>(verdict.state));
  proto.set_reason(ToEnum<v1::Reason>(verdict.reason));
  AddExplanation(entry, survey, proto);
  if (verdict.rule) proto.set_rule(verdict.rule->name);
  if (verdict.rule || Acts(verdict.action)) proto.set_action(ToEnum<v1::Action>(verdict.action));
  if (Fits(verdict.due_at)) *proto.mutable_due_time() = ToProto(verdict.due_at);
  SetAge(AgeOf(entry), proto);
  proto.set_size_bytes(PagesOf(entry, survey, trees) * kPageBytes);
  AddMarks(table, survey.policies(), proto);
  AddUse(entry, survey, trees, proto);
  AddTree(entry, survey, proto);
  return proto;
}

v1::Remedy ToProto(const Remedy& remedy) {
  v1::Remedy proto;
  proto.set_kind(ToEnum<v1::RemedyKind>(remedy.kind));
  proto.set_table(remedy.table);
  proto.set_whole_schema(remedy.whole_schema);
  proto.set_table_id(remedy.table_id);
  proto.set_rule(remedy.rule);
  proto.set_run_id(remedy.run);
  return proto;
}

v1::Advice ToProto(const Advice& advice) {
  v1::Advice proto;
  proto.set_cause(advice.cause);
  for (const Remedy& remedy : advice.remedies) *proto.add_remedies() = ToProto(remedy);
  return proto;
}

v1::LedgerEntry ToProto(const LedgerEntry& entry) {
  v1::LedgerEntry proto;
  proto.set_id(entry.id);
  *proto.mutable_time() = ToProto(entry.time);
  proto.set_event(ToEnum<v1::Event>(entry.event));
  proto.set_table(Display(entry.name));
  proto.set_kind(ToEnum<v1::Kind>(entry.kind));
  proto.set_table_id(Bare(entry.oid));
  proto.set_run_id(entry.run);
  proto.set_caller(entry.caller);
  proto.set_reason(ToEnum<v1::Reason>(entry.reason));
  proto.set_source(entry.source);
  proto.set_size_bytes(entry.bytes);
  proto.set_member_count(entry.members);
  proto.set_members_only(entry.members_only);
  proto.set_archive(entry.archive);
  proto.set_archive_bytes(entry.archive_bytes);
  proto.set_archive_sha256(entry.archive_sha256);
  proto.set_rule_description(entry.rule_text);
  SetAge(entry.age, proto);
  if (entry.idle_since) *proto.mutable_idle_time() = ToProto(*entry.idle_since);
  proto.set_leased_by(entry.leased_by);
  proto.set_approved(entry.approved);
  proto.set_note(entry.note);
  proto.set_owner_role(entry.owner);
  if (entry.root.oid != 0) proto.set_root(Display(entry.root.name));
  return proto;
}

v1::Run ToProto(const Run& run, const std::string& database) {
  v1::Run proto;
  proto.set_id(run.id);
  proto.set_database(database);
  proto.set_state(ToEnum<v1::RunState>(run.state));
  proto.set_message(run.message);
  proto.set_caller(run.caller);
  proto.set_request_id(run.request_id);
  *proto.mutable_start_time() = ToProto(run.started);
  if (run.ended()) *proto.mutable_end_time() = ToProto(run.started + run.actual);
  proto.set_planned_count(run.planned);
  proto.set_dropped_count(run.dropped);
  proto.set_quarantined_count(run.quarantined);
  proto.set_set_aside_count(run.set_aside);
  proto.set_remaining_count(run.remaining);
  proto.set_freed_bytes(run.freed_bytes);
  for (const auto& [figure, counts] : run.others) {
    AddCounts(counts, figure == Figure::kDropped       ? *proto.mutable_other_dropped()
                      : figure == Figure::kQuarantined ? *proto.mutable_other_quarantined()
                                                       : *proto.mutable_other_remaining());
  }
  proto.set_batch_count(run.batches);
  *proto.mutable_predicted_duration() = ToProto(run.predicted);
  *proto.mutable_actual_duration() = ToProto(run.actual);
  for (const SetAside& table : run.listed) {
    v1::SetAside& out = *proto.add_set_aside();
    out.set_table(Display(table.table));
    out.set_reason(ToEnum<v1::Reason>(table.reason));
    SetAdvice(table.advice, out);
  }
  return proto;
}

v1::Plan ToProto(const Plan& plan, const Limits& limits) {
  v1::Plan proto;
  *proto.mutable_create_time() = ToProto(plan.survey.control.now);
  proto.set_managed_count(plan.tally.managed());
  proto.set_drop_count(plan.groups.dropping.tables);
  proto.set_quarantine_count(plan.groups.quarantining.tables);
  proto.set_blocked_count(plan.tally.Of(State::kBlocked).tables);
  proto.set_size_bytes(plan.groups.dropping.pages * kPageBytes);
  proto.set_narrowed(plan.narrowing.has_value());
  proto.set_breaker(WhyApprovalIsNeeded(plan, limits));
  AddCounts(plan.tally, *proto.mutable_counts(), *proto.mutable_other_counts());
  AddCounts(plan.groups.others_dropping, *proto.mutable_other_drops());
  AddCounts(plan.groups.others_quarantining, *proto.mutable_other_quarantines());
  AddCounts(plan.tally.OthersIn(State::kBlocked), *proto.mutable_other_blocked());
  AddForecast(plan, proto);
  AddSummary(Summarize(plan), proto);
  return proto;
}

v1::GetModelResponse ToProto(const CostModel& model, const Curve& curve) {
  v1::GetModelResponse proto;
  proto.set_calibrated(model.calibrated());
  proto.set_sample_count(model.samples());
  proto.set_shared_buffers_bytes(model.buffers() * kPageBytes);
  for (Term term : AllOf<Term>()) {
    v1::Coefficient& out = *proto.add_coefficients();
    out.set_name(std::string(Name(term)));
    out.set_value(model.coefficient(term).value);
    out.set_unit(std::string(model.coefficient(term).unit));
  }
  proto.set_table_shape(curve.shape);
  for (const auto& [size, time] : curve.table_time) {
    v1::CurvePoint& out = *proto.add_curve();
    out.set_batch_size(size);
    *out.mutable_table_duration() = ToProto(time);
  }
  for (const auto& [limit, size] : curve.limits) {
    v1::LimitPoint& out = *proto.add_limits();
    out.set_limit(ToEnum<v1::BatchLimit>(limit));
    out.set_batch_size(size);
  }
  proto.set_chosen_limit(ToEnum<v1::BatchLimit>(curve.chosen));
  proto.set_chosen_batch_size(curve.limits.at(curve.chosen));
  proto.set_advice(curve.advice);
  *proto.mutable_checks_duration() = ToProto(curve.alone.checks);
  *proto.mutable_locked_duration() = ToProto(curve.alone.work);
  *proto.mutable_tail_duration() = ToProto(curve.alone.commit);
  proto.set_chosen_connections(curve.connections);
  proto.set_connections_reason(curve.why_these_connections);
  for (const auto& [connections, time] : curve.table_time_by_connections) {
    v1::RelayPoint& out = *proto.add_relay();
    out.set_connections(connections);
    *out.mutable_table_duration() = ToProto(time);
  }
  return proto;
}

void AddCounts(const Tally& tally, TableCounts& of_tables, TableCounts& of_others) {
  const auto add = [](TableCounts& counts, Kind kind, State state, Reason reason,
                      const Tally::Count& count) {
    v1::TableCount& out = *counts.Add();
    out.set_kind(ToEnum<v1::Kind>(kind));
    out.set_state(ToEnum<v1::TableState>(state));
    out.set_reason(ToEnum<v1::Reason>(reason));
    out.set_count(count.tables);
    out.set_size_bytes(count.bytes);
    out.set_tree_count(count.trees);
  };
  for (const auto& [key, count] : tally.counts)
    add(of_tables, Kind::kTable, key.first, key.second, count);
  for (const auto& [key, count] : tally.others) {
    const auto& [kind, state, reason] = key;
    add(of_others, kind, state, reason, count);
  }
}

void AddCounts(const KindCounts& counts, google::protobuf::RepeatedPtrField<v1::KindCount>& out) {
  for (const auto& [kind, count] : counts) {
    if (count == 0) continue;
    v1::KindCount& added = *out.Add();
    added.set_kind(ToEnum<v1::Kind>(kind));
    added.set_count(count);
  }
}

}  // namespace tablegc::rpc
