#include "tests/simulation/unit_oracle.h"

#include <algorithm>

#include "tests/simulation/oracle.h"

namespace tablegc::simulation {
namespace {

Action RuleActionOf(const Object& root) {
  const std::string& name = root.kind == Kind::kSchema ? root.name.schema : root.name.table;
  for (std::string_view prefix : {kDropSchemaPrefix, kDropMartPrefix, kBareMartPrefix}) {
    if (name.starts_with(prefix)) return Action::kDrop;
  }
  return name.starts_with(kQuarantineSchemaPrefix) || name.starts_with(kQuarantineMartPrefix)
             ? Action::kQuarantine
             : Action::kReport;
}

// Whether the object prevents the drop of its root, whatever the rules and leases say. It does if
// it is excluded, is outside the managed schemas, or is a view that reads a whole schema from
// outside.
bool KeepsItsRoot(const Object& object) {
  if (object.name.table.starts_with(kExcludedPrefix)) return true;
  if (!IsSchema(object.root)) return object.name.schema != kMartSchema;
  return !object.name.schema.starts_with(kWholeSchemaPrefix);
}

}  // namespace

Oid UnitOracle::Created(Object object) {
  const Oid oid = catalog_.Find(Lookup::kObject, {&object.name, 1})->front();
  object.created = world_.Now();
  if (object.root == 0) object.root = oid;
  objects_[oid] = std::move(object);
  return oid;
}

void UnitOracle::Dropped(Oid view) {
  if (objects_.at(view).member) dropped_members_[view] = world_.Now();
  objects_.erase(view);
}

bool UnitOracle::WasDroppedFromSchema(Oid oid, absl::Time time) const {
  return dropped_members_.contains(oid) && dropped_members_.at(oid) >= time;
}

std::vector<Oid> UnitOracle::Under(Oid root) const {
  std::vector<Oid> oids;
  for (const auto& [oid, object] : objects_) {
    if (object.root == root) oids.push_back(oid);
  }
  return oids;
}

// The catalog cannot distinguish a move aside from a quarantine, and shows no change when a view
// that was never moved is restored. In those two cases the oracle trusts the ledger. A member that
// was created during the batch may be carried along by the rename of its schema, and then has no
// ledger row.
UnitOracle::Changes UnitOracle::FindChanges(const std::vector<Change>& recorded) const {
  std::vector<Oid> oids;
  oids.reserve(objects_.size());
  for (const auto& [oid, object] : objects_) oids.push_back(oid);
  const std::vector<Table> present = *catalog_.Tables(oids, {});
  std::map<Oid, bool> in_quarantine;
  for (const Table& table : present) {
    in_quarantine[table.id.oid] = table.name.schema.starts_with(kQuarantinePrefix);
  }

  Changes changes;
  for (const auto& [oid, object] : objects_) {
    const auto on_record = [&recorded, key = oid](Event event) {
      return std::ranges::binary_search(recorded, Change(key, event));
    };
    if (!in_quarantine.contains(oid)) {
      changes[oid] = Event::kDropped;
    } else if (in_quarantine.at(oid) && !object.quarantined) {
      const Event event = on_record(Event::kMovedAside) ? Event::kMovedAside : Event::kQuarantined;
      if (on_record(event) || !object.member || object.created < turn_began_) changes[oid] = event;
    } else if (!in_quarantine.at(oid) &&
               (object.quarantined || (object.leaving && on_record(Event::kRestored)))) {
      changes[oid] = Event::kRestored;
    }
  }
  return changes;
}

// While a batch moves a view or renames a schema, another session can still create a view on that
// view or a member in that schema. The batch may not see the new object.
bool UnitOracle::MayBeLatecomer(Oid oid, const Changes& changes) const {
  return !changes.contains(oid) && objects_.at(oid).created >= turn_began_;
}

std::string UnitOracle::Objection(Oid oid, const Changes& changes) const {
  const Object& object = objects_.at(oid);
  const Event event = changes.at(oid);
  const auto of_root = changes.find(object.root);
  const bool with_root = of_root != changes.end() && of_root->second == event;
  if (event == Event::kRestored) {
    if (objects_.at(object.root).returning == Known::kNo) return "nobody had asked for that";
    if (oid != object.root) return "";
    for (Oid other : Under(oid)) {
      if (objects_.at(other).quarantined && !changes.contains(other)) {
        return Display(objects_.at(other).name) + " stayed in quarantine";
      }
    }
    return "";
  }
  if (object.held == Known::kYes) return "it was held";
  if (object.quarantined) return ObjectionInQuarantine(object);
  if (object.leaving) return "";
  if (oid == object.root) return ObjectionToRoot(oid, changes);
  return with_root ? "" : Display(objects_.at(object.root).name) + " was not";
}

std::string UnitOracle::ObjectionInQuarantine(const Object& object) const {
  const Object& root = objects_.at(object.root);
  if (root.returning == Known::kYes) return "it was returning";
  for (Oid oid : Under(object.root)) {
    const Object& other = objects_.at(oid);
    if (other.taken() && other.held == Known::kYes) return Display(other.name) + " was held";
    if (other.member && other.latecomer) return "no plan had listed " + Display(other.name);
  }
  const bool over =
      root.moved_aside || root.maybe_released || world_.Now() >= object.quarantined_at + kKeepFor;
  return over ? "" : "its quarantine had not ended";
}

// The step that first moves or drops a root must be allowed for all its members and views too.
std::string UnitOracle::ObjectionToRoot(Oid oid, const Changes& changes) const {
  const Object& root = objects_.at(oid);
  const Event event = changes.at(oid);
  if (world_.Now() < root.leased_until) return "its lease was live";
  absl::Time youngest = root.created;
  bool takes_views = false;
  for (Oid under : Under(oid)) {
    const Object& other = objects_.at(under);
    if (event != Event::kDropped && MayBeLatecomer(under, changes)) continue;
    if (other.held == Known::kYes) return Display(other.name) + " was held";
    if (KeepsItsRoot(other)) return Display(other.name) + " had to stay";
    if ((other.member || event == Event::kDropped) && !changes.contains(under)) {
      return Display(other.name) + " was left behind";
    }
    if (other.member) youngest = std::max(youngest, other.created);
    takes_views |= other.kind == Kind::kView && !other.member;
  }
  const Action action = event == Event::kQuarantined ? Action::kQuarantine : Action::kDrop;
  const bool by_lease =
      root.leases.contains({root.name, action}) && (!takes_views || root.lease_takes_views);
  const bool by_rule = !root.lease_certain && RuleActionOf(root) == action &&
                       world_.Now() >= youngest + kOlderThan &&
                       !(takes_views && root.name.table.starts_with(kBareMartPrefix));
  if (by_lease != by_rule && root.kind == Kind::kSchema) {
    world_.Note(by_rule ? "schema taken by its rule" : "schema taken by its lease");
  }
  if (by_lease && !by_rule && takes_views) world_.Note("views taken by a lease");
  return by_lease || by_rule ? "" : "no rule or lease asked for that under its present name";
}

void UnitOracle::NoteEvent(const Object& object, Event event) {
  const auto by_kind = [&object](std::string_view schema, std::string_view view,
                                 std::string_view other) {
    if (object.kind == Kind::kSchema) return schema;
    return object.kind == Kind::kView && !object.member ? view : other;
  };
  const std::string name = Display(object.name);
  if (event == Event::kDropped) {
    world_.Note(by_kind("schema dropped", "view dropped", "part dropped"), name);
  } else if (event == Event::kRestored) {
    world_.Note(by_kind("schema restored", "view restored", "part restored"), name);
  } else if (object.leaving) {
    world_.Note("view followed its table", name);
  } else if (event == Event::kMovedAside) {
    world_.Note(by_kind("schema moved aside", "view moved aside", "part moved aside"), name);
  } else {
    world_.Note(by_kind("schema quarantined", "view quarantined", "part quarantined"), name);
  }
}

void UnitOracle::Believe(Oid oid, const Changes& changes) {
  Object& object = objects_.at(oid);
  const Event event = changes.at(oid);
  if (event == Event::kDropped) {
    objects_.erase(oid);
    return;
  }
  object.leaving = false;
  object.quarantined = event != Event::kRestored;
  object.moved_aside = event == Event::kMovedAside;
  object.quarantined_at = turn_began_;
  if (oid != object.root) return;

  if (event == Event::kRestored) {
    object.held = object.being_unheld ? Known::kMaybe : Known::kYes;
    object.being_unheld = object.maybe_released = false;
    object.returning = Known::kNo;
    for (Oid under : Under(oid)) objects_.at(under).leaving = objects_.at(under).latecomer = false;
    return;
  }
  object.leases.clear();
  object.lease_certain = false;
  for (Oid under : Under(oid)) {
    if (changes.contains(under)) continue;
    Object& other = objects_.at(under);
    other.latecomer = MayBeLatecomer(under, changes);
    other.quarantined = other.member;
    other.leaving = !IsSchema(oid) && !KeepsItsRoot(other);
    if (other.member) world_.Note("member carried along", Display(other.name));
  }
}

void UnitOracle::Check(const std::vector<Change>& recorded, absl::Time turn_began) {
  turn_began_ = turn_began;
  const Changes changes = FindChanges(recorded);
  for (const auto& [oid, event] : changes) {
    NoteEvent(objects_.at(oid), event);
    const std::string objection = Objection(oid, changes);
    if (objection.empty()) continue;
    world_.Fail(
        fmt::format("{} was {}, but {}", Display(objects_.at(oid).name), Name(event), objection));
  }
  for (const auto& [oid, event] : changes) Believe(oid, changes);
  if (recorded != std::vector<Change>(changes.begin(), changes.end())) {
    world_.Fail(fmt::format("{} changes to schemas and views differ from the ledger's {} new rows",
                            changes.size(), recorded.size()));
  }
  // An object without its root or its relation fails the seed. Forgetting the object lets the
  // present turn end safely.
  std::erase_if(objects_, [this](const auto& entry) {
    const Object& object = entry.second;
    if (objects_.contains(object.root) && (object.reads == 0 || objects_.contains(object.reads))) {
      return false;
    }
    world_.Fail(Display(object.name) + " was left without its table or its schema");
    return true;
  });
}

bool UnitOracle::IsGarbage(Oid oid) const {
  const Object& root = objects_.at(oid);
  bool needs_views = false;
  for (Oid under : Under(oid)) {
    const Object& other = objects_.at(under);
    if (other.held != Known::kNo || other.returning != Known::kNo || other.latecomer ||
        KeepsItsRoot(other) || other.taken() != root.taken()) {
      return false;
    }
    needs_views |= other.kind == Kind::kView && !other.member;
  }
  if (root.taken()) return true;
  if (needs_views && !root.leases.empty() && !root.lease_takes_views) return false;
  return root.lease_certain || (RuleActionOf(root) != Action::kReport &&
                                !(needs_views && root.name.table.starts_with(kBareMartPrefix)));
}

std::optional<TableName> UnitOracle::FindGarbage() const {
  for (const auto& [oid, object] : objects_) {
    if (oid == object.root && IsGarbage(oid)) return object.name;
  }
  return std::nullopt;
}

}  // namespace tablegc::simulation
