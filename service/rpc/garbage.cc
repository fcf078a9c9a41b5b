#include "service/rpc/garbage.h"

#include <algorithm>

#include "service/core/report/names.h"
#include "service/core/report/suggest.h"
#include "service/rpc/convert.h"

namespace tablegc::rpc {
namespace {

constexpr size_t kMaxFamilies = 100;

void AddMembers(const Garbage& garbage, const Family& family, v1::Family& proto) {
  for (Oid oid : family.members) {
    const Table& table = garbage.survey.Find(oid)->table;
    v1::FamilyMember& out = *proto.add_members();
    out.set_name(Display(table.name));
    out.set_kind(ToEnum<v1::Kind>(table.kind));
    out.set_size_bytes(table.pages * kPageBytes);
    out.set_size_estimated(garbage.estimated.contains(oid));
    SetAge(family.AgeOf(table), out);
    if (const auto read = garbage.reads.find(oid); read != garbage.reads.end()) {
      out.set_read(true);
      if (read->second) *out.mutable_last_read_time() = ToProto(*read->second);
    }
    out.set_owner_role(std::string(table.owner));
    if (garbage.obstacles.contains(oid)) out.set_blocker(garbage.obstacles.at(oid));
  }
}

void Fill(const Garbage& garbage, const Family& family, const Garbage::Totals& totals,
          v1::Family& proto) {
  proto.set_look(ToEnum<v1::Look>(family.look));
  proto.set_schema(family.schema);
  proto.set_glob(family.glob);
  proto.set_preset(family.preset);
  proto.set_managed(family.managed);
  proto.mutable_regexes()->Assign(family.regexes.begin(), family.regexes.end());
  if (family.date_format) proto.set_date_format(family.date_format->text());
  *proto.mutable_older_than() = ToProto(family.older_than());
  proto.set_has_trees(family.has_trees);
  proto.mutable_schemas()->Assign(family.schemas.begin(), family.schemas.end());
  if (family.near_live_data) proto.mutable_excludes()->Assign(kKnownLive.begin(), kKnownLive.end());

  proto.set_confidence(ToEnum<v1::Confidence>(totals.confidence));
  proto.set_table_count(totals.tables);
  proto.set_schema_count(totals.schemas);
  proto.set_size_bytes(totals.bytes);
  proto.set_size_estimated(totals.estimated);
  if (Fits(totals.oldest.since) && Fits(totals.newest)) {
    *proto.mutable_oldest_time() = ToProto(totals.oldest.since);
    *proto.mutable_newest_time() = ToProto(totals.newest);
    proto.set_age_evidence(ToEnum<v1::AgeEvidence>(totals.oldest.evidence));
  }
  proto.set_read_count(totals.read);
  if (Fits(totals.last_read)) *proto.mutable_last_read_time() = ToProto(totals.last_read);
  proto.mutable_owner_roles()->Assign(totals.owners.begin(), totals.owners.end());
  proto.set_blocked_count(std::ssize(totals.blocked));
  if (totals.blocked.empty()) return;
  const Oid first = totals.blocked.front();
  proto.set_blocker(Display(garbage.survey.Find(first)->table.name) + ": " +
                    garbage.obstacles.at(first));
}

}  // namespace

v1::SuggestRulesResponse ToProto(const Garbage& garbage, bool members) {
  const size_t shown =
      members ? garbage.families.size() : std::min(garbage.families.size(), kMaxFamilies);
  v1::SuggestRulesResponse response;
  *response.mutable_time() = ToProto(garbage.survey.control.now);
  response.set_family_count(std::ssize(garbage.families));
  response.set_rules_yaml(SuggestRules(std::span(garbage.families).first(shown)));
  for (size_t i = 0; const Family& family : garbage.families) {
    const Garbage::Totals totals = garbage.Sum(family);
    response.set_table_count(response.table_count() + totals.tables);
    response.set_size_bytes(response.size_bytes() + totals.bytes);
    response.set_size_estimated(response.size_estimated() || totals.estimated);
    if (i++ >= shown) continue;
    v1::Family& proto = *response.add_families();
    Fill(garbage, family, totals, proto);
    if (members) AddMembers(garbage, family, proto);
  }
  return response;
}

}  // namespace tablegc::rpc
