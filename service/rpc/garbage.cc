#include "service/rpc/garbage.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/text/units.h"
#include "service/core/report/names.h"
#include "service/core/report/suggest.h"
#include "service/rpc/convert.h"

namespace tablegc::rpc {
namespace {

constexpr size_t kMaxFamilies = 100;

void AddToShare(const Table& table, v1::Share& share) {
  share.set_table_count(share.table_count() + (TraitsOf(table.kind).counts_use ? 1 : 0));
  share.set_size_bytes(share.size_bytes() + table.pages * kPageBytes);
}

absl::Time IdleTimeOf(const Suspect& suspect) {
  const Activity& activity = suspect.activity;
  return activity.is_idle() ? activity.idle_since() : absl::InfiniteFuture();
}

void AddMember(const Garbage& garbage, const Case& one, Oid oid, v1::FamilyMember& out) {
  const Table& table = garbage.inventory.TableOf(oid);
  const Activity& activity = garbage.activities.Of(oid);
  out.set_name(Display(table.name));
  out.set_kind(ToEnum<v1::Kind>(table.kind));
  out.set_size_bytes(table.pages * kPageBytes);
  out.set_size_estimated(garbage.inventory.estimated.contains(oid));
  SetAge(AgeOf(one.suspect, table), out);
  out.set_read(activity.reads > 0);
  if (Fits(activity.last_read)) *out.mutable_last_read_time() = ToProto(activity.last_read);
  out.set_owner_role(std::string(table.owner));
  out.set_blocker(one.assessment.blocker);
  if (const absl::Time idle = IdleTimeOf(one.suspect); Fits(idle))
    *out.mutable_idle_time() = ToProto(idle);
  out.set_evidence(one.suspect.evidence);
  out.mutable_doubts()->Assign(one.assessment.doubts.begin(), one.assessment.doubts.end());
}

void AddRule(const SuggestedRule& rule, v1::Family& proto) {
  proto.mutable_regexes()->Assign(rule.regexes.begin(), rule.regexes.end());
  proto.mutable_schemas()->Assign(rule.schemas.begin(), rule.schemas.end());
  *proto.mutable_older_than() = ToProto(rule.older_than);
  *proto.mutable_idle_for() = ToProto(rule.idle_for);
  proto.set_has_trees(rule.has_trees);
  if (rule.near_live_data) proto.mutable_excludes()->Assign(kKnownLive.begin(), kKnownLive.end());
}

void AddCommonestDoubts(const Family& family, const Inventory& inventory, v1::Family& proto) {
  constexpr size_t kMostDoubts = 3;
  struct Doubt {
    std::string_view text;
    size_t count = 0;
    Oid example = 0;
  };
  std::map<std::string_view, Doubt> by_text;
  for (const Case& one : family.cases) {
    if (one.assessment.doubts.empty()) continue;
    const std::string_view text = one.assessment.doubts.front();
    ++by_text.try_emplace(text, Doubt{text, 0, one.suspect.root()}).first->second.count;
  }
  std::vector<Doubt> doubts;
  doubts.reserve(by_text.size());
  for (const auto& [text, doubt] : by_text) doubts.push_back(doubt);
  std::ranges::stable_sort(doubts, std::greater(), &Doubt::count);
  doubts.resize(std::min(doubts.size(), kMostDoubts));
  for (const auto& [text, count, example] : doubts) {
    const auto has_it = [&doubt = text](const Case& one) {
      return std::ranges::count(one.assessment.doubts, doubt) > 0;
    };
    proto.add_doubts(
        std::ranges::all_of(family.cases, has_it)
            ? std::string(text)
            : fmt::format(
                  "for {}{}, {}", Display(inventory.TableOf(example).name),
                  count > 1 ? " and " + text::Plural(static_cast<int64_t>(count) - 1, "other") : "",
                  text));
  }
  // If the family's name suggests garbage but does not count as evidence, the reason is shown even
  // if it is not among the commonest doubts.
  const std::string& weakness = family.first().weakness;
  if (!doubts.empty() && !weakness.empty() && !by_text.contains(weakness))
    proto.add_doubts(weakness);
}

void AddTotals(const Garbage& garbage, const Family& family, v1::Family& proto) {
  const Inventory& inventory = garbage.inventory;
  Age oldest;
  absl::Time newest = absl::InfinitePast();
  absl::Time last_read = absl::InfinitePast();
  absl::Time idle = absl::InfinitePast();
  std::set<absl::Cord> owners;
  for (const auto& [suspect, assessment, bytes] : family.cases) {
    idle = std::max(idle, IdleTimeOf(suspect));
    if (proto.evidence().empty()) proto.set_evidence(suspect.evidence);
    if (!assessment.blocker.empty()) {
      proto.set_blocked_count(proto.blocked_count() + 1);
      if (proto.blocker().empty())
        proto.set_blocker(Display(inventory.TableOf(suspect.root()).name) + ": " +
                          assessment.blocker);
    }
    for (Oid oid : suspect.members) {
      const auto& [table, verdict, root] = *inventory.survey.Find(oid);
      proto.set_table_count(proto.table_count() + (TraitsOf(table.kind).counts_use ? 1 : 0));
      proto.set_view_count(proto.view_count() + (table.kind == Kind::kView ? 1 : 0));
      proto.set_schema_count(proto.schema_count() + (table.kind == Kind::kSchema ? 1 : 0));
      proto.set_size_estimated(proto.size_estimated() || inventory.estimated.contains(oid));
      proto.set_managed(proto.managed() || verdict.reason != Reason::kUnmanaged);
      const Activity& activity = garbage.activities.Of(oid);
      proto.set_read_count(proto.read_count() + (activity.reads > 0 ? 1 : 0));
      last_read = std::max(last_read, activity.last_read);
      owners.insert(table.owner);
      if (const Age age = AgeOf(suspect, table); age.evidence != Evidence::kNone) {
        if (age.since < oldest.since) oldest = age;
        newest = std::max(newest, age.since);
      }
    }
  }
  if (Fits(oldest.since) && Fits(newest)) {
    *proto.mutable_oldest_time() = ToProto(oldest.since);
    *proto.mutable_newest_time() = ToProto(newest);
    proto.set_age_evidence(ToEnum<v1::AgeEvidence>(oldest.evidence));
  }
  if (Fits(last_read)) *proto.mutable_last_read_time() = ToProto(last_read);
  if (Fits(idle)) *proto.mutable_idle_time() = ToProto(idle);
  for (const absl::Cord& owner : owners) proto.add_owner_roles(std::string(owner));
}

void AddFamily(const Garbage& garbage, const Family& family, bool members, v1::Family& proto) {
  const Suspect& first = family.first();
  proto.set_look(ToEnum<v1::Look>(first.look));
  proto.set_confidence(ToEnum<v1::Confidence>(family.confidence()));
  proto.set_schema(family.schema);
  proto.set_glob(first.glob == "*" && first.look != Look::kSchemas && family.cases.size() == 1
                     ? garbage.inventory.TableOf(first.root()).name.table
                     : first.glob);
  proto.set_preset(first.preset);
  proto.set_largest(Display(garbage.inventory.TableOf(first.root()).name));
  proto.set_size_bytes(family.bytes);
  if (first.date_format) proto.set_date_format(first.date_format->text());
  AddRule(SuggestRule(family, garbage.inventory), proto);
  AddTotals(garbage, family, proto);
  AddCommonestDoubts(family, garbage.inventory, proto);
  if (!members) return;
  for (const Case& one : family.cases) {
    for (Oid oid : one.suspect.members) AddMember(garbage, one, oid, *proto.add_members());
  }
}

void AddLimitsOfEvidence(const Garbage& garbage, v1::SuggestRulesResponse& response) {
  const Activities& activities = garbage.activities;
  if (Fits(activities.counted_since))
    *response.mutable_count_start_time() = ToProto(activities.counted_since);
  if (activities.of_tables.empty() && response.all().table_count() > 0) {
    response.add_notes(
        "The server's counters are missing, so only the tables' names count as evidence. Either "
        "track_counts is off for "
        "some role, or a standby that was named does not answer.");
  } else if (!activities.any_read && response.all().table_count() > 0) {
    response.add_notes(
        "No table here has been read lately, so the counters prove nothing, and only names count.");
  }
  if (activities.undated > 0) {
    response.add_notes(fmt::format(
        "The server does not show when it counted the reads of {}, so they are taken to be in use.",
        text::Plural(activities.undated, "table")));
    response.set_watching_helps(true);
  }
  if (const auto& unseen = garbage.inventory.survey.unseen_standbys;
      unseen && unseen->until > garbage.inventory.now() - kRecentUse)
    response.set_unseen_standby(unseen->latest);
}

void AddSweep(const SuggestedSweep& sweep, v1::SuggestedSweep& proto) {
  for (const TableName& name : sweep.tables) proto.add_tables(Display(name));
  proto.mutable_whole_schemas()->Assign(sweep.schemas.begin(), sweep.schemas.end());
  proto.set_has_materialized_views(sweep.has_materialized_views);
  proto.set_signpost(sweep.signpost && !sweep.tables.empty());
  proto.set_partial(sweep.is_partial);
}

}  // namespace

v1::SuggestRulesResponse ToProto(const Garbage& garbage, const std::string& database,
                                 bool members) {
  const Inventory& inventory = garbage.inventory;
  const size_t shown =
      members ? garbage.families.size() : std::min(garbage.families.size(), kMaxFamilies);
  v1::SuggestRulesResponse response;
  response.set_database(database);
  *response.mutable_time() = ToProto(inventory.now());
  response.set_family_count(std::ssize(garbage.families));
  response.set_rules_yaml(SuggestRules(std::span(garbage.families).first(shown), inventory));
  v1::Share& all = *response.mutable_all();
  v1::Share& quarantined = *response.mutable_quarantined();
  for (const Entry& entry : inventory.survey.entries) {
    if (inventory.scope.Has(entry.table))
      AddToShare(entry.table, IsReserved(entry.table.name.schema) ? quarantined : all);
  }
  const std::array shares = {response.mutable_low(), response.mutable_medium(),
                             response.mutable_high()};
  for (size_t i = 0; const Family& family : garbage.families) {
    for (const Case& one : family.cases) {
      if (one.assessment.watching_helps) response.set_watching_helps(true);
      for (Oid oid : one.suspect.members) {
        AddToShare(inventory.TableOf(oid), *shares.at(static_cast<size_t>(family.confidence())));
        if (inventory.estimated.contains(oid)) response.set_size_estimated(true);
      }
    }
    if (i++ < shown) AddFamily(garbage, family, members, *response.add_families());
  }
  for (const v1::Share* share : shares) {
    response.set_table_count(response.table_count() + share->table_count());
    response.set_size_bytes(response.size_bytes() + share->size_bytes());
  }
  AddLimitsOfEvidence(garbage, response);
  AddSweep(SuggestSweep(garbage), *response.mutable_sweep());
  return response;
}

}  // namespace tablegc::rpc
