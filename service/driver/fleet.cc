#include "service/driver/fleet.h"

#include <algorithm>
#include <map>

#include "common/log.h"
#include "fmt/ranges.h"

namespace tablegc {
namespace {

// Skips a name that does not compile, such as one that is not valid UTF-8. No database that tablegc
// can serve has such a name.
std::vector<Pattern> Compile(const std::vector<std::string>& globs) {
  std::vector<Pattern> patterns;
  for (const std::string& glob : globs) {
    if (absl::StatusOr<Pattern> pattern = Pattern::Glob(glob); pattern.ok())
      patterns.push_back(*std::move(pattern));
  }
  return patterns;
}

std::string Listed(const Members& members) {
  constexpr size_t kShown = 20;
  std::vector<std::string> names;
  for (const auto& member : std::span(members).first(std::min(members.size(), kShown)))
    names.push_back(member->database.name());
  if (members.size() > kShown) names.push_back(fmt::format("and {} more", members.size() - kShown));
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

void Fleet::Keep(const std::vector<std::string>& globs) {
  const std::vector<Pattern> patterns = Compile(globs);
  for (const auto& member : members()) {
    if (!AnyMatches(patterns, member->database.name())) member->database.Retire();
  }
}

void Fleet::Want(const std::vector<std::string>& globs) {
  const std::lock_guard lock(mutex_);
  wanted_ = Compile(globs);
  Reconcile();
}

bool Fleet::Wants(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return !name.empty() && AnyMatches(wanted_, name);
}

void Fleet::Restart() {
  const std::lock_guard lock(mutex_);
  for (const auto& member : members_) member->database.Retire();
  listed_.clear();
  dropped_.clear();
  Reconcile();
}

bool Fleet::NeedsListing() const {
  const auto is_refused = [](const auto& member) {
    const Condition condition = member->database.condition().Get();
    return condition.server && condition.availability != Availability::kReady &&
           condition.availability != Availability::kStandby;
  };
  return source_.list &&
         (!dropped_.empty() || !std::ranges::all_of(wanted_, &Pattern::is_literal) ||
          std::ranges::any_of(members_, is_refused));
}

void Fleet::Discover() {
  std::unique_lock lock(mutex_);
  std::erase_if(retired_, [](const auto& member) { return !member->runner.busy(); });
  if (!NeedsListing()) return;
  // Note the members' OIDs before listing. A database that is created during the listing may be
  // missing from the list, and must not be mistaken for a dropped database.
  std::map<std::shared_ptr<Member>, Oid> seen;
  for (const auto& member : members_) {
    if (const std::optional<Server> server = member->database.condition().Get().server)
      seen[member] = server->database;
  }
  lock.unlock();
  absl::StatusOr<std::vector<ListedDatabase>> listed = source_.list();

  lock.lock();
  if (!listed.ok() && listed.status() != listing_ &&
      !std::ranges::all_of(wanted_, &Pattern::is_literal)) {
    Log(LogLevel::kWarning, "cannot list the server's databases: {}", Message(listed.status()));
  }
  listing_ = listed.status();
  if (!listed.ok()) return;
  listed_ = *std::move(listed);
  std::ranges::sort(listed_, {}, &ListedDatabase::name);
  for (const auto& [member, oid] : seen) {
    const std::string& name = member->database.name();
    const auto now = std::ranges::lower_bound(listed_, name, {}, &ListedDatabase::name);
    if (now != listed_.end() && now->name == name && now->oid == oid) continue;
    member->database.Retire();
    if (std::ranges::count(wanted_, name, &Pattern::text) > 0) dropped_.insert(name);
  }
  for (const ListedDatabase& database : listed_) dropped_.erase(database.name);
  Reconcile();
}

void Fleet::Reconcile() {
  if (closed_) return;
  std::vector<std::string> names;
  for (const Pattern& wanted : wanted_) {
    if (IsPlain(wanted)) {
      if (!dropped_.contains(wanted.text())) names.push_back(wanted.text());
      continue;
    }
    for (const ListedDatabase& database : listed_) {
      if (database.ordinary && wanted.Matches(database.name)) names.push_back(database.name);
    }
  }

  std::map<std::string, std::shared_ptr<Member>> before;
  for (std::shared_ptr<Member>& member : std::exchange(members_, {}))
    before[member->database.name()] = std::move(member);
  std::set<std::string> taken;
  for (const std::string& name : names) {
    if (!taken.insert(name).second) continue;
    const auto old = before.find(name);
    if (old != before.end() && !old->second->database.retired()) {
      members_.push_back(std::move(before.extract(old).mapped()));
    } else {
      members_.push_back(std::make_shared<Member>(name, source_.open(name), context_,
                                                  source_.observe(name), on_end_));
    }
  }
  for (auto& [name, member] : before) {
    Log(LogLevel::kInfo, {.database = name},
        "no longer managing this database, because it has been dropped or the configuration no "
        "longer names it");
    member->database.Retire();
    retired_.push_back(std::move(member));
  }
}

Members Fleet::members(std::span<const Pattern> visible) const {
  const std::lock_guard lock(mutex_);
  Members chosen;
  std::ranges::copy_if(members_, std::back_inserter(chosen), [&](const auto& member) {
    return !member->database.retired() && IsEmptyOrAnyMatches(visible, member->database.name());
  });
  return chosen;
}

absl::Status Fleet::trouble() const {
  const std::lock_guard lock(mutex_);
  if (wanted_.empty())
    return Refused(
        "the configuration now names another server. Restart tablegcd to connect to that server");
  if (!members_.empty() || listing_.ok()) return absl::OkStatus();
  return Refused("the service cannot list the server's databases: {}", Message(listing_));
}

absl::StatusOr<std::shared_ptr<Member>> Fleet::Find(const std::string& name,
                                                    std::span<const Pattern> visible) const {
  RETURN_IF_ERROR(trouble());
  const Members all = members(visible);
  for (const auto& member : all) {
    if (member->database.name() == name || (name.empty() && all.size() == 1)) return member;
  }
  if (all.empty()) return NotFound("the service has no database at present");
  if (name.empty())
    return Invalid("the service has several databases; name one of: {}", Listed(all));
  return NotFound("the service has no database {}; it has: {}", Clip(name, 200), Listed(all));
}

Members Fleet::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  Members all = members_;
  all.insert(all.end(), retired_.begin(), retired_.end());
  for (const auto& member : all) member->runner.Close();
  return all;
}

}  // namespace tablegc
