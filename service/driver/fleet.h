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

// A database in service, with its runs. Whoever works on it keeps it alive, also once it is
// retired.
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

// The databases that the configuration names, as they come and go. Thread-safe.
class Fleet {
 public:
  struct Source {
    std::function<std::unique_ptr<Database>(const std::string& name)> open;
    std::function<std::shared_ptr<Observer>(const std::string& name)> observe;
    // If unset, no name is a glob, and no database ever goes.
    std::function<absl::StatusOr<std::vector<ListedDatabase>>()> list;
  };

  // Borrows the context.
  Fleet(Source source, const Context& context, Runner::EndListener on_end)
      : source_(std::move(source)), context_(context), on_end_(std::move(on_end)) {}

  // Retires what these do not match.
  void Keep(const std::vector<std::string>& globs);
  // The same, and takes up what they do. Neither asks the server.
  void Want(const std::vector<std::string>& globs);

  // Asks the server, if a glob or a database that cannot be reached calls for it.
  void Discover();

  // In the configuration's order, and for one glob by name. Only those that `visible` matches,
  // unless that is empty.
  Members members(std::span<const Pattern> visible = {}) const;
  // An empty name stands for the only database.
  absl::StatusOr<std::shared_ptr<Member>> Find(const std::string& name,
                                               std::span<const Pattern> visible = {}) const;
  // Why there is none at all, if that is a fault.
  absl::Status trouble() const;

  // Interrupts every run, and refuses new ones. Returns all that may still have one.
  Members Close();

 private:
  // These need `mutex_`.
  bool IsPlain(const Pattern& name) const { return name.is_literal() || !source_.list; }
  bool NeedsListing() const;
  void Reconcile();

  const Source source_;
  const Context& context_;
  const Runner::EndListener on_end_;

  mutable std::mutex mutex_;  // Guards what follows.
  std::vector<Pattern> wanted_;
  std::vector<ListedDatabase> listed_;  // At the last look, by name.
  absl::Status listing_;                // How the latest try went.
  // Plain names whose database has been dropped. One that never was there is a slip, and is shown.
  std::set<std::string> dropped_;
  Members members_;
  Members retired_;  // Until their runs have ended.
  bool closed_ = false;
};

}  // namespace tablegc
