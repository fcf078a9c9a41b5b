#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "service/postgres/archive/direct_connection.h"
#include "service/postgres/archive/script.h"

namespace tablegc::postgres {

using StepIndexes = std::span<const size_t>;

// Carries out the steps of a script, in pieces that fit the lock budget. A step that fails is tried
// again once other steps have succeeded, since it may have a dependency that no dump records. A
// rehearsal and a real restore both create their objects through this class. They differ in what
// happens to a finished piece and in the rows that they load, and only a real restore has aliases.
class Loader {
 public:
  virtual ~Loader() = default;

 protected:
  // `schemas` gives, for each schema in the files, the schema that its objects are made in.
  Loader(DirectConnection& connection, const Script& script, const ArchiveLimits& limits,
         std::map<std::string, std::string> schemas);

  // Runs the steps that are not done yet. Returns an error only if the server or a file cannot be
  // reached.
  absl::Status Run(StepIndexes steps);

  // The SQL that starts a piece, that finishes a piece, and that undoes a failed piece.
  virtual std::string Opening() const = 0;
  virtual std::string Closing(StepIndexes steps) const = 0;
  virtual std::string Undoing() const = 0;
  // Reconnects after the connection was lost, and finds out which steps are done. An error ends the
  // work.
  virtual absl::Status Recover(const absl::Status& loss) = 0;
  // Loads the rows of these steps, each between StartRows() and FinishRows().
  virtual absl::Status LoadRows(StepIndexes steps) = 0;

  // If StartRows() or sending the rows fails, pass that error to FinishRows() all the same.
  absl::Status StartRows(size_t index, const std::string& copy_statement);
  absl::Status FinishRows(size_t step, absl::Status status);

  // Runs statements that belong to no step, in pieces.
  absl::Status RunStatements(const std::vector<std::string>& statements);
  // Lets the units' roles own objects in their schemas, or takes that right back.
  absl::Status Admit(StepIndexes steps, bool admit);

  // The name that one of the script's own objects is made under.
  TableName AsLoaded(const TableName& name) const { return {schemas_.at(name.schema), name.table}; }
  // Explains why the step is not done, using the names that the unit had before its quarantine.
  std::string Explain(size_t index) const;
  // Replaces the quarantine and scratch schemas in `text` with the unit's original schemas.
  std::string WithOriginalNames(const std::string& text, size_t unit) const;

  struct Outcome {
    bool done = false;
    absl::Status error;
    int64_t failed_after = -1;  // How many steps had been done when this one last failed.
    int interruptions = 0;
  };

  DirectConnection& connection_;
  const Script& script_;
  const ArchiveLimits limits_;
  std::vector<Outcome> outcomes_;  // For each step.
  // For each unit that has failed, the step that prevents its restore. No further step of such a
  // unit is run.
  std::map<size_t, size_t> failed_units_;
  // If true, the loaded rows are hidden from logical replication, whose subscribers have no
  // quarantine schemas.
  bool hides_rows_ = false;

 private:
  // The SQL that is sent before and after the statements of one piece.
  struct Frame {
    std::string before;
    std::string after;
    // The whole schemas that have their original names during the piece.
    std::map<std::string, std::string> renamed;
  };

  absl::Status ReadSearchPath();
  absl::Status RunPhases(StepIndexes steps, LoadPhase first, LoadPhase last);
  absl::Status RunPhase(StepIndexes steps, LoadPhase phase);
  bool IsWorthTrying(size_t step) const;
  absl::Status Try(StepIndexes piece);
  absl::Status TryAlone(size_t step, absl::Status error);
  absl::StatusOr<Frame> FrameFor(StepIndexes piece, bool wide_path);
  std::string Translate(const LoadStep& step, const std::string& sql, const Frame& frame) const;
  absl::Status Attempt(StepIndexes piece, bool wide_path);
  absl::Status CleanUpAfter(const absl::Status& error);
  void NoteDone(size_t step);
  void NoteFailedUnits(StepIndexes steps);
  absl::Status AddDenyAllPolicies(StepIndexes steps);
  // Undoes default privileges on the objects that phase `before` is about to work on.
  absl::Status ResetGrants(StepIndexes steps, LoadPhase before);

  const std::map<std::string, std::string> schemas_;
  std::optional<std::string> roles_path_;  // The search_path that our role would have.
  bool event_triggers_ = false;
  int64_t progress_ = 0;    // How many steps have been done.
  std::string after_rows_;  // The statements that follow the COPY that is under way.
};

}  // namespace tablegc::postgres
