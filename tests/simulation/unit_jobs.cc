#include "tests/simulation/unit_jobs.h"

#include <algorithm>
#include <array>
#include <functional>

#include "absl/strings/match.h"
#include "service/core/marks/restore.h"
#include "tests/simulation/oracle.h"

namespace tablegc::simulation {

void UnitJobs::RunJob(ManagedDatabase& service) {
  using Condition = std::function<bool(const Object&)>;
  const Condition any = [](const Object&) { return true; };
  const Condition is_root = [](const Object& o) { return o.kind != Kind::kView && !o.member; };
  const Condition is_schema = [](const Object& o) { return o.kind == Kind::kSchema && !o.taken(); };
  const Condition is_relation = [](const Object& o) {
    return o.kind != Kind::kSchema && !o.taken();
  };
  const Condition is_view = [](const Object& o) { return o.kind == Kind::kView && !o.taken(); };
  const auto lease_sometimes = [&](Oid root) {
    if (root != 0 && world_.OneIn(2)) RegisterLease(service, root);
  };
  struct Job {
    int weight;
    Condition subject;  // This is null if the job works on no existing object.
    std::function<void(Oid)> run;
  };
  const auto jobs = std::to_array<Job>({
      {4, nullptr, [&](Oid) { lease_sometimes(CreateSchema()); }},
      {3, nullptr, [&](Oid) { lease_sometimes(CreateMart()); }},
      {3, is_schema, [&](Oid oid) { AddMember(oid); }},
      {3, is_schema, [&](Oid oid) { RenameSchema(oid); }},
      {2, is_relation, [&](Oid oid) { AddView(oid, /*blocking=*/false); }},
      {2, is_relation, [&](Oid oid) { AddView(oid, /*blocking=*/true); }},
      {1, is_view, [&](Oid oid) { DropView(oid); }},
      {2, is_root, [&](Oid oid) { RegisterLease(service, oid); }},
      {3, is_root, [&](Oid oid) { ReleaseLease(service, oid); }},
      {2, is_root, [&](Oid oid) { Hold(service, oid); }},
      {3, any, [&](Oid oid) { Hold(service, oid); }},
      {4, [](const Object& o) { return o.held != Known::kNo; },
       [&](Oid oid) { Unhold(service, oid); }},
      {4, [](const Object& o) { return o.quarantined; },
       [&](Oid oid) { RestoreUnit(service, oid); }},
      {3, nullptr, [&](Oid) { world_.Pass(absl::Minutes(1 + world_.Below(8))); }},
  });
  int total = 0;
  for (const Job& job : jobs) total += job.weight;
  int lot = world_.Below(total);
  const Job& job =
      *std::ranges::find_if(jobs, [&lot](const Job& next) { return (lot -= next.weight) < 0; });
  const Oid subject = job.subject ? Any(job.subject) : 0;
  if (subject != 0 || !job.subject) job.run(subject);
}

// There are few possible names, so different schemas often get the same name in turn.
std::string UnitJobs::AnySchemaName() {
  constexpr std::array kPrefixes = {kDropSchemaPrefix, kQuarantineSchemaPrefix,
                                    kNoRuleSchemaPrefix};
  const std::string_view prefix = world_.OneIn(8) ? kUnmanagedSchemaPrefix : world_.Pick(kPrefixes);
  return fmt::format("{}{}", prefix, world_.Below(4));
}

// Some schemas are empty, and some are too large for one batch.
Oid UnitJobs::CreateSchema() {
  const TableName name = {AnySchemaName()};
  if (Any([&](const Object& other) { return other.name == name && !other.quarantined; })) return 0;
  if (!Note("create schema", name, sandbox_.CreateTables({&name, 1}, {}))) return 0;
  const Oid schema = oracle_.Created({.kind = Kind::kSchema, .name = name});
  for (int count = world_.Below(world_.OneIn(3) ? 16 : 4); count > 0; --count) {
    const Oid read = Any([&](const Object& other) { return other.member && other.root == schema; });
    if (read != 0 && world_.OneIn(4)) {
      AddView(read, /*blocking=*/false);
    } else {
      AddMember(schema);
    }
  }
  return schema;
}

Oid UnitJobs::CreateMart() {
  constexpr std::array kPrefixes = {kDropMartPrefix, kQuarantineMartPrefix, kQuarantineMartPrefix,
                                    kBareMartPrefix, kNoRuleMartPrefix};
  const TableName name = {kMartSchema, NewName(world_.Pick(kPrefixes))};
  if (!Note("create mart", name, sandbox_.CreateTables({&name, 1}, {.indexes = 1}))) return 0;
  const Oid mart = oracle_.Created({.name = name, .lease_takes_views = !world_.OneIn(3)});
  for (int count = world_.Below(world_.OneIn(5) ? 16 : 4); count > 0; --count) {
    AddView(Any([&](const Object& other) { return other.root == mart; }), /*blocking=*/false);
  }
  return mart;
}

void UnitJobs::AddMember(Oid schema) {
  const TableName name = {objects_.at(schema).name.schema,
                          NewName(world_.OneIn(50) ? kExcludedPrefix : "t_")};
  const embedded::TableShape shape = {world_.Below(3), world_.OneIn(2), world_.OneIn(2)};
  if (Note("member added", name, sandbox_.CreateTables({&name, 1}, shape))) {
    oracle_.Created({.name = name, .root = schema, .member = true});
  }
}

// A view that does not block is created beside the relation that it reads. A blocking view is
// unmanaged or excluded, or is outside the whole schema that it reads.
void UnitJobs::AddView(Oid relation, bool blocking) {
  const Object& read = objects_.at(relation);
  TableName name = {read.name.schema, NewName("v_")};
  if (blocking) {
    name.schema = world_.OneIn(2) ? kLiveSchema : kMartSchema;
    if (name.schema == kMartSchema && !IsSchema(read.root)) name.table = NewName(kExcludedPrefix);
  }
  if (!Note(blocking ? "blocking view added" : "view added", name,
            sandbox_.AddView(read.name, name)))
    return;
  world_.Note("reads", Display(read.name));
  oracle_.Created({.kind = Kind::kView,
                   .name = name,
                   .root = read.root,
                   .member = read.member && !blocking,
                   .reads = relation});
}

void UnitJobs::DropView(Oid view) {
  const TableName name = objects_.at(view).name;
  if (Note("drop view", name, sandbox_.Drop(name))) oracle_.Dropped(view);
}

void UnitJobs::RenameSchema(Oid schema) {
  Object& root = objects_.at(schema);
  const std::string name = AnySchemaName();
  if (!Note("rename schema", root.name, sandbox_.RenameSchema(root.name.schema, name))) return;
  world_.Note("schema renamed", name);
  root.lease_certain = false;
  for (Oid oid : oracle_.Under(schema)) {
    if (oid == schema || objects_.at(oid).member) objects_.at(oid).name.schema = name;
  }
}

void UnitJobs::RegisterLease(ManagedDatabase& service, Oid root) {
  const TableName name = objects_.at(root).name;
  Terms terms = {.ttl = absl::Minutes(1 + world_.Below(10)),
                 .action = world_.OneIn(2) ? Action::kQuarantine : Action::kDrop,
                 .keep_for = kKeepFor};
  if (objects_.at(root).lease_takes_views) terms.take_along = {TakeAlong::kViews};
  const absl::Time end = world_.Now() + terms.ttl;
  ForNamesakes(name, [&](Object& object) {
    object.leases.emplace(name, *terms.action);
    object.lease_certain = false;
    object.leased_until = std::min(object.leased_until, end);
  });
  const absl::StatusOr<Changed> reply = Register(service, NewCall(), {name}, terms);
  if (!Note("register", name, reply.status())) return;
  const auto leased = objects_.find(reply->tables.front());
  if (leased == objects_.end() || leased->second.quarantined) {
    return world_.Fail("the service leased " + Display(name) + ", which it has taken away");
  }
  leased->second.leases = {{name, *terms.action}};
  leased->second.lease_certain = true;
  leased->second.leased_until = end;
}

void UnitJobs::ReleaseLease(ManagedDatabase& service, Oid root) {
  const TableName name = objects_.at(root).name;
  ForNamesakes(name, [](Object& object) {
    object.maybe_released = true;
    object.leased_until = absl::InfinitePast();
  });
  Note("release", name, Release(service, NewCall(), {{name}}).status());
  // The release has no effect on a quarantine that begins later.
  ForNamesakes(name, [](Object& object) { object.maybe_released &= object.quarantined; });
}

void UnitJobs::Hold(ManagedDatabase& service, Oid oid) {
  const TableName name = objects_.at(oid).name;
  ForNamesakes(name, [](Object& object) { object.held = std::max(object.held, Known::kMaybe); });
  const absl::StatusOr<Changed> reply = PutHold(service, NewCall(), {name}, "");
  if (!Note("hold", name, reply.status())) return;
  for (Oid held : reply->tables) {
    if (!objects_.contains(held)) {
      return world_.Fail("the service promised to keep " + Display(name) + ", which it dropped");
    }
    Object& object = objects_.at(held);
    object.held = Known::kYes;
    if (object.kind == Kind::kSchema) world_.Note("schema held");
    if (object.member) world_.Note("member held");
    if (object.kind == Kind::kView && !object.member) world_.Note("view held");
  }
}

void UnitJobs::Unhold(ManagedDatabase& service, Oid oid) {
  const TableName name = objects_.at(oid).name;
  ForNamesakes(name, [](Object& object) {
    object.held = std::min(object.held, Known::kMaybe);
    object.being_unheld = true;
  });
  const absl::StatusOr<Changed> reply = LiftHold(service, NewCall(), {name});
  if (Note("unhold", name, reply.status())) {
    const auto lifted = objects_.find(reply->tables.front());
    if (lifted != objects_.end() && lifted->second.being_unheld) lifted->second.held = Known::kNo;
  }
  ForNamesakes(name, [](Object& object) { object.being_unheld = false; });
}

// The request names any part of the unit. If the call fails, any instance may still finish the
// restore, unless the restore was refused because a name is taken.
void UnitJobs::RestoreUnit(ManagedDatabase& service, Oid oid) {
  const TableName name = objects_.at(oid).name;
  const Oid root = objects_.at(oid).root;
  const Known before = objects_.at(root).returning;
  objects_.at(root).returning = std::max(before, Known::kMaybe);

  const absl::Status status = Restore(service, NewCall(), {{.oid = oid}}).status();
  Note("restore", name, status);

  const bool stays = objects_.contains(root) && objects_.at(root).quarantined;
  if (status.ok() && (stays || !objects_.contains(oid))) {
    world_.Fail(Display(name) + " was reported as restored, but has not returned");
  }
  if (!stays) return;
  if (absl::StrContains(status.message(), "will not expire")) {
    objects_.at(root).returning = Known::kYes;
  } else if (absl::StrContains(status.message(), "is taken. Rename")) {
    objects_.at(root).returning = before;
  }
}

Oid UnitJobs::Any(absl::FunctionRef<bool(const Object&)> condition) {
  std::vector<Oid> oids;
  for (const auto& [oid, object] : objects_) {
    if (condition(object)) oids.push_back(oid);
  }
  return oids.empty() ? 0 : world_.Pick(oids);
}

void UnitJobs::ForNamesakes(const TableName& name, absl::FunctionRef<void(Object&)> edit) {
  for (auto& [oid, object] : objects_) {
    if (object.name == name) edit(object);
  }
}

bool UnitJobs::Note(std::string_view event, const TableName& name, const absl::Status& status) {
  world_.Note(event, fmt::format("{} {}", Display(name), Message(status)));
  return status.ok();
}

}  // namespace tablegc::simulation
