#include "tests/simulation/application.h"

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "absl/strings/match.h"
#include "service/core/marks/restore.h"

namespace tablegc::simulation {
namespace {

constexpr char kOwner[] = "nightly";

TableName Accounts() { return {kLiveSchema, "accounts"}; }

}  // namespace

Application::Application(World& world, embedded::Sandbox& sandbox, Oracle& oracle)
    : world_(world), sandbox_(sandbox), oracle_(oracle), tables_(oracle.tables()) {
  Create(Accounts());
}

void Application::CreateTables() {
  for (int count = 1 + world_.Below(10); count > 0; --count) Create(AnyName());
}

// Most members of the tree are named after the root, so they become due together with the root.
void Application::CreateTree() {
  const TableName root = AnyName();
  std::vector<Oid> tree = {Create(root, {}, /*partitioned=*/!world_.OneIn(3))};
  if (tree.front() == 0) return;
  const std::string stem = world_.OneIn(4) ? AnyName().table : root.table;
  for (int i = world_.Below(14); i >= 0; --i) {
    const TableName name =
        world_.OneIn(16) ? AnyName() : TableName{root.schema, fmt::format("{}_{}", stem, i)};
    const Oid member = AddMember(world_.Pick(tree), name);
    if (member != 0 && (tables_.at(member).partitioned || !tables_.at(tree.front()).partitioned)) {
      tree.push_back(member);
    }
  }
}

Oid Application::AddMember(Oid parent, const TableName& name) {
  std::vector<Oid> parents = {parent};
  const bool partition = tables_.at(parent).partitioned;
  if (!partition && world_.OneIn(8)) parents.push_back(world_.Pick(tables_).first);
  for (Oid up : parents) {
    if (tables_.at(up).quarantined) return 0;
  }
  return Create(name, parents, partition && world_.OneIn(5));
}

void Application::RunJob(ManagedDatabase& service) {
  if (tables_.empty()) return CreateTables();
  const Oid oid = world_.Pick(tables_).first;
  const TableName name = tables_.at(oid).name;
  struct Job {
    int weight;
    std::function<void()> run;
  };
  const auto jobs = std::to_array<Job>({
      {4, [&] { CreateTables(); }},
      {2, [&] { CreateTree(); }},
      {1, [&] { AddMember(oid, AnyName()); }},
      {4, [&] { Rename(oid); }},
      {3, [&] { Recreate(oid); }},
      {2, [&] { Touch(name); }},
      {1, [&] { AddView(oid); }},
      {2, [&] { AddForeignKey(oid); }},
      {2, [&] { Note("lock", name, Lock(name)); }},
      {1, [&] { FillLockTable(); }},
      {4, [&] { ReleaseLocks(); }},
      {6, [&] { RegisterLease(service, name); }},
      {3, [&] { RenewLease(service, name); }},
      {1, [&] { RenewOwnersLeases(service); }},
      {2, [&] { ReleaseLease(service, name); }},
      {1, [&] { UnregisterLease(service, name); }},
      {3, [&] { SetHold(service, name, Known::kYes); }},
      {3, [&] { SetHold(service, name, Known::kNo); }},
      {4, [&] { RestoreTable(service); }},
      {4, [&] { world_.Pass(AnyTtl() / 2); }},
  });
  int total = 0;
  for (const Job& job : jobs) total += job.weight;
  int lot = world_.Below(total);
  std::ranges::find_if(jobs, [&lot](const Job& job) { return (lot -= job.weight) < 0; })->run();
}

void Application::ReleaseLocks() {
  world_.Note("unlock");
  for (int pid : std::exchange(locks_, {})) sandbox_.ReleaseLock(pid).IgnoreError();
}

// There are few possible names, so different tables often get the same name in turn.
TableName Application::AnyName() {
  constexpr std::array kPrefixes = {kDropPrefix,           kDropPrefix,   kDropPrefix,
                                    kQuarantineRulePrefix, kNoRulePrefix, kNoRulePrefix,
                                    kExcludedPrefix};
  TableName name = {world_.OneIn(10) ? kLiveSchema : kManagedSchema,
                    std::string(world_.Pick(kPrefixes))};
  name.table += std::to_string(world_.Below(16));
  return name;
}

Oid Application::Create(const TableName& name, const std::vector<Oid>& parents, bool partitioned) {
  embedded::TableShape shape = {world_.Below(3), world_.OneIn(2), world_.OneIn(2), world_.Below(3)};
  if (partitioned) shape = {.partitioning = embedded::Partitioning::kList};
  embedded::Ancestry ancestry;
  for (Oid up : parents) ancestry.parents.push_back(tables_.at(up).name);
  if (!parents.empty() && tables_.at(parents.front()).partitioned) {
    ancestry.bound = world_.OneIn(10) ? embedded::Bound::Default()
                                      : embedded::Bound::List(std::to_string(++partitions_));
  }
  if (!Note("create", name, sandbox_.CreateTables({&name, 1}, shape, ancestry))) return 0;

  const Oid oid = oracle_.Created(name);
  Belief& table = tables_.at(oid);
  table.parents = parents;
  table.partitioned = partitioned;
  table.is_default = ancestry.bound && ancestry.bound->is_default();
  for (Oid up : parents) {
    world_.Note("under", Display(tables_.at(up).name));
    for (Oid above : WithAncestors(tables_, up)) table.disturbed |= tables_.at(above).taken();
  }
  return oid;
}

void Application::Rename(Oid oid) {
  Belief& table = tables_.at(oid);
  if (table.quarantined) return;
  const TableName name = AnyName();
  if (Note("rename", table.name, sandbox_.Rename(table.name, name))) {
    table.disturbed |= table.taken();
    table.changed = world_.Now();
    world_.Note("renamed to", Display(table.name = name));
  }
}

// Drops or renames the table, and creates another table under its name.
void Application::Recreate(Oid oid) {
  const TableName name = tables_.at(oid).name;
  const std::vector<Oid> going = WithDescendants(tables_, oid);
  const auto in_quarantine = [this](Oid table) { return tables_.at(table).quarantined; };
  if (std::ranges::any_of(going, in_quarantine) || world_.OneIn(2)) {
    Rename(oid);
  } else if (Note("drop", name, sandbox_.Drop(name))) {
    for (Oid table : going) tables_.erase(table);
  }
  Create(name);
}

void Application::Touch(const TableName& name) {
  const bool write = world_.OneIn(2);
  // Reading a member that has not been moved yet also reads its descendants, which may already be
  // in quarantine.
  Doubt(name, [](Belief& table) { table.disturbed |= table.leaving_as && !table.quarantined; });
  Note("touch", name, sandbox_.Touch(name, world_.Below(4), write));
}

void Application::AddView(Oid oid) {
  Belief& table = tables_.at(oid);
  if (table.quarantined) return;
  const TableName view = {kLiveSchema, fmt::format("view_of_{}", oid)};
  if (Note("add view", table.name, sandbox_.AddView(table.name, view))) {
    table.has_view = true;
    table.changed = world_.Now();
  }
}

void Application::AddForeignKey(Oid oid) {
  const Belief& table = tables_.at(oid);
  auto& [target_oid, target] = world_.Pick(tables_);
  if (table.quarantined || target.quarantined || target_oid == oid) return;
  if (Note("add key", table.name, sandbox_.AddForeignKey(table.name, target.name))) {
    world_.Note("references", target.name.table);
    target.referenced_by.insert(oid);
  }
}

absl::Status Application::Lock(const TableName& name) {
  const absl::StatusOr<int> pid = sandbox_.AcquireLock(name);
  if (pid.ok()) locks_.push_back(*pid);
  return pid.status();
}

void Application::FillLockTable() {
  int wanted = world_.Below(300);
  while (wanted > 0 && Lock(Accounts()).ok()) --wanted;
  world_.Note("fill lock table", std::to_string(locks_.size()));
}

void Application::RegisterLease(ManagedDatabase& service, const TableName& name) {
  const Terms terms = {
      AnyTtl(), world_.OneIn(3) ? kOwner : "",
      world_.OneIn(3) ? Action::kQuarantine : Action::kDrop, kKeepFor,
      world_.OneIn(2) ? std::vector{TakeAlong::kPartitions} : std::vector<TakeAlong>()};
  const Belief::Lease named = {name, *terms.action, terms.owner, !terms.take_along.empty()};
  // A renewal leaves unchanged the terms that it does not specify. So each lease that may be in
  // force leads to a different possible outcome.
  const auto outcomes = [&named](const Belief& table) {
    std::set<Belief::Lease> leases;
    if (!table.lease_certain) leases.insert(named);
    for (const Belief::Lease& old : table.leases) {
      leases.insert({named.name, named.action, named.owner.empty() ? old.owner : named.owner,
                     named.takes_partitions || old.takes_partitions});
    }
    return std::vector(leases.begin(), leases.end());
  };
  std::vector<Belief::Lease> possible = {named};
  Doubt(name, [&](Belief& table) {
    possible = outcomes(table);
    table.leases.insert(table.leases.end(), possible.begin(), possible.end());
    table.lease_certain = table.end_exact = false;
    table.leased_until = std::min(table.leased_until, world_.Now() + terms.ttl);
  });
  const absl::StatusOr<Changed> reply = Register(service, NewCall(), {name}, terms);
  Note("register", name, reply.status());
  if (Belief* table = Leased(reply)) {
    table->leases = possible;
    table->lease_certain = possible.size() == 1;
  }
}

void Application::RenewLease(ManagedDatabase& service, const TableName& name) {
  const absl::Duration ttl = AnyTtl();
  Doubt(name, [&](Belief& table) {
    table.end_exact = false;
    table.leased_until = std::min(table.leased_until, world_.Now() + ttl);
  });
  const absl::StatusOr<Changed> reply = Renew(service, {}, {name}, ttl);
  Note("renew", name, reply.status());
  Leased(reply);
}

void Application::RenewOwnersLeases(ManagedDatabase& service) {
  const absl::StatusOr<Renewal> renewal = RenewOwner(service, {}, kOwner, AnyTtl());
  if (!Note("heartbeat", {}, renewal.status())) return;
  for (auto& [oid, table] : tables_) {
    if (table.lease_certain && !table.maybe_released && table.leases.front().owner == kOwner) {
      table.leased_until = std::max(table.leased_until, renewal->end);
    }
  }
}

void Application::ReleaseLease(ManagedDatabase& service, const TableName& name) {
  Doubt(name, [](Belief& table) {
    table.maybe_released = true;
    table.leased_until = absl::InfinitePast();
  });
  // Ending the quarantine of a root also ends the quarantine of its members.
  const auto release_members = [&] {
    for (const auto& [oid, root] : tables_) {
      if (root.name != name || !root.quarantined || !root.parents.empty()) continue;
      for (Oid member : Tree(tables_, oid)) tables_.at(member).maybe_released = true;
    }
  };
  release_members();
  Note("release", name, Release(service, NewCall(), {{name}}).status());
  release_members();  // A run may have quarantined the tree during the call.
}

void Application::UnregisterLease(ManagedDatabase& service, const TableName& name) {
  Doubt(name, [](Belief& table) {
    table.lease_certain = false;
    table.leased_until = absl::InfinitePast();
  });
  const absl::StatusOr<Changed> reply = Unregister(service, NewCall(), {{name}});
  Note("unregister", name, reply.status());
  if (Belief* table = Subject(reply)) table->leases.clear();
}

void Application::SetHold(ManagedDatabase& service, const TableName& name, Known held) {
  Doubt(name, [held](Belief& table) {
    if (table.held != held) table.held = Known::kMaybe;
    table.being_unheld = held == Known::kNo;
  });
  if (held == Known::kYes) {
    const absl::StatusOr<Changed> reply = PutHold(service, NewCall(), {name}, "");
    Note("hold", name, reply.status());
    if (Belief* table = Protected(reply)) table->held = held;
    return;
  }
  const absl::StatusOr<Changed> reply = LiftHold(service, NewCall(), {name});
  Note("unhold", name, reply.status());
  if (Belief* table = Subject(reply); table && table->being_unheld) table->held = held;
  Doubt(name, [](Belief& table) { table.being_unheld = false; });
}

// The oracle checks by itself whether the tables are restored. Once the tables are marked as
// returning, any instance may finish the restore at any time.
void Application::RestoreTable(ManagedDatabase& service) {
  std::vector<Oid> quarantined;
  for (const auto& [oid, table] : tables_) {
    if (table.quarantined) quarantined.push_back(oid);
  }
  if (quarantined.empty()) return;
  const Oid oid = world_.Pick(quarantined);
  const TableName name = tables_.at(oid).name;
  std::vector<Oid> doubted = Family(tables_, oid);
  std::erase_if(doubted, [this](Oid other) { return tables_.at(other).returning != Known::kNo; });
  for (Oid other : doubted) tables_.at(other).returning = Known::kMaybe;

  oracle_.SetRestoring(true);
  const absl::Status status = Restore(service, NewCall(), {{.oid = oid}}).status();
  oracle_.SetRestoring(false);
  Note("restore", name, status);

  const auto table = tables_.find(oid);
  const bool stays = table != tables_.end() && table->second.quarantined;
  if (status.ok() && (stays || table == tables_.end())) {
    world_.Fail(Display(name) + " was reported as restored, but has not returned");
  }
  if (stays && absl::StrContains(status.message(), "will not expire")) {
    table->second.returning = Known::kYes;
  }
  if (!status.ok() && !absl::StrContains(status.message(), "is taken. Rename")) return;
  // Either the restore has finished for all its tables, or it marked none of them as returning.
  for (Oid other : doubted) {
    if (tables_.contains(other)) tables_.at(other).returning = Known::kNo;
  }
}

void Application::Doubt(const TableName& name, Edit edit) {
  for (auto& [oid, table] : tables_) {
    if (table.name == name) edit(table);
  }
}

Belief* Application::Subject(const absl::StatusOr<Changed>& reply) {
  const auto table = reply.ok() ? tables_.find(reply->tables.front()) : tables_.end();
  return table == tables_.end() ? nullptr : &table->second;
}

Belief* Application::Protected(const absl::StatusOr<Changed>& reply) {
  Belief* table = Subject(reply);
  if (reply.ok() && !table) world_.Fail("the service promised to keep a table that it dropped");
  return table;
}

Belief* Application::Leased(const absl::StatusOr<Changed>& reply) {
  Belief* table = Protected(reply);
  if (table == nullptr) return nullptr;
  if (table->quarantined) world_.Fail("the service leased a table that it has quarantined");
  if (table->name.schema != kManagedSchema) world_.Fail("the service leased an unmanaged table");
  const Lease& lease = *reply->survey.Find(reply->tables.front())->table.marks().lease;
  table->leased_until = lease.end;
  table->end_exact = lease.owner.empty();
  table->maybe_released = false;
  return table;
}

bool Application::Note(std::string_view event, const TableName& name, const absl::Status& status) {
  world_.Note(event, fmt::format("{}.{} {}", name.schema, name.table, Message(status)));
  return status.ok();
}

}  // namespace tablegc::simulation
