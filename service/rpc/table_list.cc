#include "service/rpc/table_list.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <tuple>

#include "common/proto_time.h"
#include "service/core/judge/evidence.h"
#include "service/core/judge/judge.h"
#include "service/core/managed/planning.h"
#include "service/core/units/shapes.h"
#include "service/rpc/convert.h"
#include "service/rpc/request.h"

namespace tablegc::rpc {
struct ListedRow {
  const Entry* entry;
  const TableName* name;
  int64_t pages;
};

namespace {

Trees TreesIn(const v1::ListTablesRequest& request) {
  return request.members() ? Trees::kExpanded : Trees::kFolded;
}

// A worker sees the leases that it may renew, and nothing else.
bool MaySee(const Call& call, const Table& table) {
  return !call.scope || (table.marks().lease && CheckLeaseAccess(call, table).ok());
}

RunId RunOf(const Table& table) {
  if (const Quarantine* mark = table.quarantine()) return mark->run;
  return table.marks().hold ? table.marks().hold->run : 0;
}

absl::Time HorizonOf(const Survey& survey, const v1::ListTablesRequest& request) {
  return survey.control.now + proto_time::FromProto(request.due_within());
}

// Whether the table will meet its rule or reach the end of its term by `time`, if nothing changes.
bool IsDueBy(const Verdict& verdict, absl::Time time, bool with_reported) {
  constexpr std::array kWaiting = {Reason::kTooYoung,     Reason::kNotIdle,     Reason::kLeased,
                                   Reason::kLeaseGrace,   Reason::kQuarantined, Reason::kReportOnly,
                                   Reason::kAwaitsNotice, Reason::kHeld};
  const bool coming = verdict.due() || verdict.state == State::kBlocked ||
                      std::ranges::count(kWaiting, verdict.reason) > 0;
  return coming && (with_reported || Acts(verdict.action)) && verdict.due_at <= time;
}

// `blocked` is sorted, and has the tables that something will block at the end of `due_within`.
absl::StatusOr<std::vector<ListedRow>> Filter(const Survey& survey, const Call& call,
                                              const v1::ListTablesRequest& request, Oids blocked) {
  const auto glob = [](const std::string& text) {
    return Pattern::Glob(text.empty() ? "*" : text);
  };
  ASSIGN_OR_RETURN(const Pattern schemas, glob(request.schema_glob()));
  ASSIGN_OR_RETURN(const Pattern names, glob(request.name_glob()));
  std::set<State> states;
  for (State state : AllOf<State>()) {
    const auto& asked = request.states();
    if (asked.empty() ||
        std::count(asked.begin(), asked.end(), ToEnum<v1::TableState>(state)) > 0) {
      states.insert(state);
    }
  }

  const absl::Time horizon = HorizonOf(survey, request);
  const auto passes = [&](const Entry& entry) {
    const auto& [table, verdict, root] = entry;
    const std::optional<Lease>& lease = table.marks().lease;
    const bool listed = entry.is_tracked() || (request.all_kinds() && IsRelation(entry.oid()) &&
                                               verdict.reason != Reason::kUnmanaged);
    return listed && MaySee(call, table) && states.contains(verdict.state) &&
           (request.rule().empty() || RuleNameOf(entry, *survey.policy) == request.rule()) &&
           (request.owner_role().empty() || table.owner == request.owner_role()) &&
           (request.run_id() == 0 || RunOf(table) == request.run_id()) &&
           (!request.has_due_within() || (IsDueBy(verdict, horizon, request.with_reported()) &&
                                          !std::ranges::binary_search(blocked, entry.oid()))) &&
           (request.lease_owner().empty() || (lease && lease->owner == request.lease_owner())) &&
           schemas.Matches(table.known_as().schema) &&
           names.Matches(table.kind == Kind::kSchema ? table.known_as().schema
                                                     : table.known_as().table);
  };
  std::vector<ListedRow> rows;
  for (const Entry& entry : survey.entries) {
    // Nothing in a table's name says which views it takes along, so those views are always listed.
    const bool member = HandlingOf(survey, entry).is_carried() ||
                        (entry.root != 0 && entry.root != entry.oid() && !IsView(entry.table.kind));
    if (!passes(entry) || (member && !request.members() && passes(*survey.Find(entry.root))))
      continue;
    rows.push_back({&entry, &entry.table.known_as(), PagesOf(entry, survey, TreesIn(request))});
  }
  return rows;
}

// A total order, so that pages neither overlap nor leave gaps.
bool ComesFirst(const ListedRow& a, const ListedRow& b, v1::TableOrder order) {
  const auto by = [&](auto key) {
    return std::forward_as_tuple(key(a), *a.name, a.entry->oid()) <
           std::forward_as_tuple(key(b), *b.name, b.entry->oid());
  };
  switch (order) {
    case v1::TABLE_ORDER_LARGEST:
      return by([](const ListedRow& row) { return -row.pages; });
    case v1::TABLE_ORDER_OLDEST:
      return by([](const ListedRow& row) { return AgeOf(*row.entry).since; });
    case v1::TABLE_ORDER_DUE_FIRST:
      return by([](const ListedRow& row) { return row.entry->verdict.due_at; });
    default:
      return by([](const ListedRow&) { return 0; });
  }
}

}  // namespace

struct TableLister::Sorted {
  std::string question;         // The caller and the serialized request, including the plan's id.
  std::vector<ListedRow> rows;  // The rows point into the plan.
};

// Most callers want only the first page, so only that page is sorted until a caller asks for
// another page.
absl::StatusOr<std::shared_ptr<const TableLister::Sorted>> TableLister::Sort(
    ManagedDatabase& database, const Plan& plan, const Page& page, const Call& call,
    v1::ListTablesRequest request) {
  request.clear_page_size();
  request.clear_page_token();
  request.set_plan_id(page.source);
  auto sorted =
      std::make_shared<Sorted>(Sorted{call.identity() + " " + request.SerializeAsString()});
  if (const std::lock_guard lock(mutex_); latest_ && latest_->question == sorted->question) {
    return latest_;
  }
  std::vector<Oid> blocked;
  if (request.has_due_within()) {
    ASSIGN_OR_RETURN(const SurveyGate::Pass pass, driver_.surveys().Enter(database));
    ASSIGN_OR_RETURN(
        blocked, database.Transact(TransactionMode::kRead, [&](Transaction& transaction) {
          return FindStayingAt(transaction, plan.survey.policy, HorizonOf(plan.survey, request));
        }));
  }
  ASSIGN_OR_RETURN(sorted->rows, Filter(plan.survey, call, request, blocked));
  std::vector<ListedRow>& rows = sorted->rows;
  const auto less = [&](const ListedRow& a, const ListedRow& b) {
    return ComesFirst(a, b, request.order());
  };
  if (page.place == 0) {
    std::ranges::partial_sort(rows, rows.begin() + std::min<int64_t>(page.size, std::ssize(rows)),
                              less);
    return sorted;
  }
  std::ranges::sort(rows, less);
  const std::lock_guard lock(mutex_);
  return latest_ = std::move(sorted);
}

absl::StatusOr<std::shared_ptr<const Plan>> TableLister::SurveyFor(ManagedDatabase& database,
                                                                   const Call& call,
                                                                   std::string& plan_id) {
  // A smaller survey is cheap to repeat, and is cached only if the list has a second page.
  constexpr size_t kWorthSharing = 1000;
  PlanCache& plans = driver_.plans();
  ASSIGN_OR_RETURN(const SurveyGate::Pass pass, driver_.surveys().Enter(database));
  std::unique_lock lock(mutex_);
  const Shared latest = shared_[database.name()];
  lock.unlock();
  if (auto plan = plans.Find(database.name(), latest.plan_id);
      plan.ok() && latest.begun > call.arrived) {
    plan_id = latest.plan_id;
    return plan;
  }
  const absl::Time begun = driver_.clock().Now();
  ASSIGN_OR_RETURN(Plan fresh, MakePlan(database, Depth::kMeasured, Extent::kVerdicts));
  auto plan = std::make_shared<const Plan>(std::move(fresh));
  if (plan->survey.entries.size() < kWorthSharing) return plan;
  plan_id = plans.Add(call.identity(), database.name(), plan, PlanCache::Purpose::kReading);
  lock.lock();
  shared_[database.name()] = {begun, plan_id};
  return plan;
}

absl::StatusOr<v1::ListTablesResponse> TableLister::List(ManagedDatabase& database,
                                                         const Call& call,
                                                         const v1::ListTablesRequest& request) {
  ASSIGN_OR_RETURN(Page page, Page::Of(request, database.name()));
  if (request.page_token().empty()) page.source = request.plan_id();
  std::shared_ptr<const Plan> plan;
  if (page.source.empty() && page.place == 0) {
    ASSIGN_OR_RETURN(plan, SurveyFor(database, call, page.source));
  } else {
    ASSIGN_OR_RETURN(plan, driver_.plans().Find(database.name(), page.source));
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<const Sorted> sorted,
                   Sort(database, *plan, page, call, request));
  const std::span<const ListedRow> entries = sorted->rows;
  const auto rest = entries.subspan(std::min<size_t>(page.place, entries.size()));

  v1::ListTablesResponse response;
  response.set_total_size(std::ssize(entries));
  page.place += FillPage(
      page, rest,
      [&](const ListedRow& row) { return ToProto(*row.entry, plan->survey, TreesIn(request)); },
      *response.mutable_tables());
  if (page.place < std::ssize(entries)) {
    if (page.source.empty())
      page.source =
          driver_.plans().Add(call.identity(), database.name(), plan, PlanCache::Purpose::kReading);
    response.set_next_page_token(page.Token());
  }
  return response;
}

}  // namespace tablegc::rpc
