#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "service/core/database/listing.h"
#include "service/core/managed/managed_database.h"
#include "service/driver/runner.h"

namespace tablegc {

// A database in service, with its runner. A thread that works on a member holds a shared_ptr to it,
// so the member stays valid even after the fleet has retired it.
struct Member {
  Member(const std::string& name, std::unique_ptr<Database> connected, const Context& context,
         std::shared_ptr<Observer> own_observer, Runner::EndListener on_end)
      : observer(std::move(own_observer)),
        database(name, std::move(connected), context, *observer),
        runner(database, std::move(on_end)) {}

  const std::shared_ptr<Observer> observer;
  ManagedDatabase database;
  Runner runner;
};
using Members = std::vector<std::shared_ptr<Member>>;

// The databases that the configuration names. The set changes as databases are created and dropped,
// and as the configuration is reloaded. Thread-safe.
class Fleet {
 public:
  struct Source {
    std::function<std::unique_ptr<Database>(const std::string& name)> open;
    std::function<std::shared_ptr<Observer>(const std::string& name)> observe;
    // Lists the server's databases. If it is unset, every name is taken literally and not as a
    // glob, and no database is ever found to have been dropped.
    std::function<absl::StatusOr<std::vector<ListedDatabase>>()> list;
  };

  // Borrows the context.
  Fleet(Source source, const Context& context, Runner::EndListener on_end)
      : source_(std::move(source)), context_(context), on_end_(std::move(on_end)) {}

  // Retires the databases that none of `globs` matches. Does not query the server.
  void Keep(const std::vector<std::string>& globs);
  // Like Keep(), but also puts the databases that `globs` match into service. Does not query the
  // server either: globs are matched against the last listing.
  void Want(const std::vector<std::string>& globs);

  // Whether a database of this name would be put into service.
  bool Wants(const std::string& name) const;
  // Replaces every member by a new one, and forgets the last listing.
  void Restart();

  // Lists the server's databases and updates the members. Does so only if a name is a glob, or if a
  // database has become unreachable or has been dropped.
  void Discover();

  // Returns the members in the configuration's order, with the matches of one glob sorted by name.
  // Unless `visible` is empty, returns only the members that it matches.
  Members members(std::span<const Pattern> visible = {}) const;
  // An empty name stands for the only database.
  absl::StatusOr<std::shared_ptr<Member>> Find(const std::string& name,
                                               std::span<const Pattern> visible = {}) const;
  // Returns an error if a fault has left the fleet without any database, and OK otherwise.
  absl::Status trouble() const;

  // Interrupts every run, including those that start later. Returns all members whose run may
  // still be active.
  Members Close();

 private:
  // The caller of these functions must hold `mutex_`.
  bool IsPlain(const Pattern& name) const { return name.is_literal() || !source_.list; }
  bool NeedsListing() const;
  void Reconcile();

  const Source source_;
  const Context& context_;
  const Runner::EndListener on_end_;

  mutable std::mutex mutex_;  // Guards what follows.
  std::vector<Pattern> wanted_;
  std::vector<ListedDatabase> listed_;  // The last successful listing, sorted by name.
  absl::Status listing_;                // The result of the latest attempt to list.
  // Literal names whose database has been dropped. A name whose database never existed is probably
  // a typo, so it is not added here: it stays a member, and the operator sees its error.
  std::set<std::string> dropped_;
  Members members_;
  Members retired_;  // Retired members, kept until their runs have ended.
  bool closed_ = false;
};

}  // namespace tablegc
