#include "service/embedded/sandbox.h"

#include <algorithm>
#include <utility>

#include "common/status.h"
#include "service/embedded/session.h"

namespace tablegc::embedded {
namespace {

constexpr char kApplication[] = "sandbox";

// A generous allowance for a table or a file, here and in the collector's survey.
constexpr double kBookkeepingBytes = 500;

absl::StatusOr<Oid> LockOne(Session& session, const TableName& name, Mode mode) {
  ASSIGN_OR_RETURN(const std::vector<Oid> oids, session.Lock({&name, 1}, mode));
  return oids.front();
}

absl::StatusOr<Relation> LockTableNamed(Session& session, const TableName& name, Mode mode) {
  ASSIGN_OR_RETURN(const Oid oid, LockOne(session, name, mode));
  Relation relation = *session.Look().relations.Find(oid);
  if (relation.view) return Refused("{} is a view, not a table", Display(name));
  return relation;
}

// The relation that the view of this name reads. Empty if there is no such view.
std::optional<TableName> ReadBy(Session& session, const TableName& name) {
  const Session::View view = session.Look();
  const Relation* relation = view.relations.Find(name);
  if (relation == nullptr || !relation->view) return std::nullopt;
  return view.relations.Find(view.relations.Needs(relation->id.oid).front())->name;
}

// Returns the number of pages that it has touched.
absl::StatusOr<int> TouchPages(Node& node, const Relation& table, int pages, bool write) {
  if (!write) pages = std::min(pages, table.shape.pages);
  const int64_t kept = write ? pages : std::min<int64_t>(pages, node.server.buffers);
  RETURN_IF_ERROR(buffer::CheckMemoryFor("the pages of " + Display(table.name), kept * kPageBytes));

  buffer::Engine& engine = *node.engine;
  buffer::PageTag page = {.file = table.files.front()};
  RETURN_IF_ERROR(engine.Extend(page.file, pages));
  for (; std::cmp_less(page.block, pages); ++page.block) {
    RETURN_IF_ERROR(write ? engine.Write(page, table.uses + 1) : engine.Read(page).status());
  }
  return pages;
}

}  // namespace

Sandbox::Sandbox(DatabaseState& database) : database_(database) {}
Sandbox::~Sandbox() = default;

absl::Status Sandbox::CreateTables(std::span<const TableName> names, const TableShape& shape,
                                   const Ancestry& ancestry, const std::string& owner) {
  if (names.empty()) return absl::OkStatus();
  if (shape.indexes < 0 || shape.pages < 0) {
    return Invalid("{} cannot have a negative number of indexes or pages", Display(names.front()));
  }
  if (shape.partitioning != Partitioning::kNone && shape.pages > 0) {
    return Invalid("{} is partitioned, so it has no pages of its own", Display(names.front()));
  }
  if (ancestry.bound && ancestry.parents.size() != 1) {
    return Invalid("{} has a bound, so it needs exactly one parent", Display(names.front()));
  }
  const auto each = static_cast<double>(2 + FootprintOf(shape).files) * kBookkeepingBytes;
  RETURN_IF_ERROR(buffer::CheckMemoryFor("these tables", each * names.size()));

  Session session(database_, kApplication);
  std::vector<Oid> parents;
  for (const TableName& parent : ancestry.parents) {
    ASSIGN_OR_RETURN(const Oid oid, session.LockForNewChild(parent, ancestry.bound.has_value()));
    parents.push_back(oid);
  }
  const absl::Cord role(owner);
  return session.Commit([&](Relations& relations) -> absl::Status {
    for (int64_t i = 0; i < std::ssize(names); ++i) {
      relations.CreateSchema(names[i].schema, role);
      if (names[i].table.empty()) continue;
      RETURN_IF_ERROR(relations.CreateTable(names[i], shape, role));
      std::optional<Bound> bound = ancestry.bound;
      if (bound && names.size() > 1) {
        ASSIGN_OR_RETURN(bound, ancestry.bound->InSeries(i));
      }
      for (Oid parent : parents) {
        RETURN_IF_ERROR(relations.Attach(relations.Find(names[i])->id.oid, parent, bound));
      }
    }
    return absl::OkStatus();
  });
}

absl::Status Sandbox::Rename(const TableName& name, const TableName& new_name) {
  Session session(database_, kApplication);
  ASSIGN_OR_RETURN(const Oid oid, LockOne(session, name, Mode::kAccessExclusive));
  return session.Commit([&](Relations& relations) {
    relations.CreateSchema(new_name.schema);
    return relations.Rename(oid, new_name);
  });
}

absl::Status Sandbox::Drop(const TableName& name) {
  Session session(database_, kApplication);
  RETURN_IF_ERROR(session.Drop({&name, 1}));
  return session.Commit();
}

absl::Status Sandbox::RenameSchema(const std::string& name, const std::string& new_name) {
  Session session(database_, kApplication);
  const std::vector<Oid> members = session.Look().relations.In(name);
  for (Oid oid : members) {
    RETURN_IF_ERROR(session.Lock(Lockable::kRelation, oid, Mode::kAccessExclusive));
  }
  return session.Commit(
      [&](Relations& relations) { return relations.RenameSchema(name, new_name); });
}

absl::Status Sandbox::Touch(const TableName& name, int pages, bool write) {
  if (pages < 0) return Invalid("cannot touch {} pages of {}", pages, Display(name));
  Session session(database_, kApplication);
  if (const std::optional<TableName> read = write ? std::nullopt : ReadBy(session, name))
    return Touch(*read, pages, write);
  ASSIGN_OR_RETURN(const Relation table,
                   LockTableNamed(session, name, write ? Mode::kRowExclusive : Mode::kAccessShare));
  if (write && table.partitioned()) {
    return Refused("{} is partitioned; write to one of its partitions", Display(name));
  }
  std::vector<Oid> oids = {table.id.oid};
  if (!write) {
    ASSIGN_OR_RETURN(oids, session.LockTree(name, Mode::kAccessShare));
  }
  std::vector<std::pair<Oid, int>> uses;
  for (Oid oid : oids) {
    const Relation member = *session.Look().relations.Find(oid);
    if (member.partitioned()) continue;  // PostgreSQL, too, counts scans only on the partitions.
    ASSIGN_OR_RETURN(const int touched, TouchPages(session.node(), member, pages, write));
    uses.emplace_back(oid, touched);
  }
  return session.Commit([&](Relations& relations) {
    for (const auto& [oid, touched] : uses) relations.Use(oid, touched, write);
    return absl::OkStatus();
  });
}

absl::Status Sandbox::AddView(const TableName& table, const TableName& view) {
  Session session(database_, kApplication);
  ASSIGN_OR_RETURN(const Oid oid, LockOne(session, table, Mode::kAccessShare));
  return session.Commit([&](Relations& relations) {
    relations.CreateSchema(view.schema);
    return relations.CreateView(view, oid);
  });
}

absl::Status Sandbox::AddForeignKey(const TableName& referencing, const TableName& target) {
  Session session(database_, kApplication);
  ASSIGN_OR_RETURN(const Relation from, LockTableNamed(session, referencing, Mode::kShare));
  ASSIGN_OR_RETURN(const Relation to, LockTableNamed(session, target, Mode::kShare));
  if (from.partitioned() || to.partitioned()) {
    return Refused(
        "{} is partitioned. In test mode only its partitions can have a foreign key or be "
        "referenced by one",
        Display(from.partitioned() ? referencing : target));
  }
  return session.Commit([&](Relations& relations) {
    relations.AddDependency(from.id.oid, to.id.oid);
    return absl::OkStatus();
  });
}

absl::StatusOr<int> Sandbox::AcquireLock(const TableName& name) {
  auto session = std::make_unique<Session>(database_, kApplication);
  RETURN_IF_ERROR(session->LockTree(name, Mode::kAccessShare).status());
  const int pid = session->pid();
  const std::lock_guard lock(mutex_);
  readers_[pid] = std::move(session);
  return pid;
}

absl::Status Sandbox::ReleaseLock(int pid) {
  const std::lock_guard lock(mutex_);
  if (readers_.erase(pid) == 0) return NotFound("there is no lock with id {}", pid);
  return absl::OkStatus();
}

}  // namespace tablegc::embedded
