#pragma once

#include <memory>
#include <string>

#include "absl/time/time.h"
#include "service/core/database/database.h"
#include "service/embedded/sandbox.h"

namespace tablegc::testing {

// A database, with the actions that an application can take on it. Tables are named as in SQL.
// Calls throw on errors.
class BackEndUnderTest {
 public:
  virtual ~BackEndUnderTest() = default;

  virtual std::unique_ptr<Database> Open() = 0;

  // Creates a table with a key, a sequence and a TOAST table.
  virtual void Create(const std::string& table) = 0;
  // Creates a member of a tree, with a TOAST table but no key or sequence. List partitions have
  // text values, and range partitions have dates.
  virtual void CreateInTree(const TableName& table, embedded::Partitioning partitioning,
                            const embedded::Ancestry& ancestry) = 0;
  virtual void Drop(const std::string& table) = 0;
  virtual void Rename(const std::string& table, const std::string& new_name) = 0;
  virtual void CreateSchema(const std::string& schema) = 0;
  // The embedded back end waits for the locks on the schema's tables, which a server does not.
  virtual void RenameSchema(const std::string& schema, const std::string& new_name) = 0;
  // Waits until the usage counters show all that has been done so far. Read() does that too.
  virtual void Settle() = 0;
  virtual void Read(const std::string& table) = 0;
  virtual void AddView(const std::string& table, const std::string& view) = 0;
  virtual void DropView(const std::string& view) = 0;
  virtual void AddForeignKey(const std::string& table, const std::string& target) = 0;

  // Locks the table, and returns the holder's process id. Only one lock can be held at a time.
  virtual int Lock(const std::string& table) = 0;
  virtual void Unlock() = 0;

  // Lets time pass on the database's clock. A real server's clock cannot be moved, so the call
  // really waits there. Keep the duration short.
  virtual void Elapse(absl::Duration duration) = 0;
};

// `kind` is "embedded" or "postgres".
std::unique_ptr<BackEndUnderTest> MakeBackEnd(const std::string& kind);

}  // namespace tablegc::testing
