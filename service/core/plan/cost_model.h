#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "service/core/database/catalog.h"
#include "service/core/database/model.h"

namespace tablegc {

enum class Term : uint8_t {
  kCheckBatch,
  kCheckTable,
  kCheckLive,
  kCheckMove,
  kBatch,
  kTable,
  kObject,
  kLiveBatch,
  kLiveTie,
  kMove,
  kSibling,
  kRenamed,
  kCommit,
  kMoveCommit,
  kScan,
  kScanLinear,
  kScanSearch,
  kFile,
  kCompanion,
  kPage,
  kContention,
  kTailContention,
};
constexpr auto NamesOf(Term) {
  return Names("check_batch", "check_table", "check_live", "check_move", "batch", "table", "object",
               "live_batch", "live_tie", "move", "sibling", "renamed", "commit", "move_commit",
               "scan", "scan_linear", "scan_search", "file", "companion", "page", "contention",
               "tail_contention");
}

// Predicts how long a batch takes on one server, and learns from the batches that have run. A value
// type. docs/cost-model.md gives the formula.
class CostModel {
 public:
  // Up to this many files, the server's scan compares each buffer with every file.
  static constexpr int64_t kLinearSearchFiles = 20;

  // Starts with the default coefficients.
  explicit CostModel(const Server& server);

  // Loads the stored coefficients and samples, unless the server's version or settings have changed
  // since they were stored.
  void Restore(const StoredModel& stored);
  StoredModel ToStored() const;
  bool Describes(const Server& server) const;

  Timing Predict(const Load& load) const;
  // The part of the predicted time that each additional batch would pay again: the round trips, the
  // commit and the scan of shared_buffers.
  absl::Duration Overhead(const Load& load) const;
  // The time that a plain DROP would take in a transaction of its own.
  absl::Duration PlainDrop(const Footprint& footprint) const;
  // The time for the buffer scan and the file work, which a standby and crash recovery repeat.
  absl::Duration Replay(const Load& load) const;

  // Fits the model to the timings of probe batches. The probes also take part in every later fit,
  // because real batches are often too alike to tell the terms apart.
  void Calibrate(std::vector<Sample> probes);
  void Learn(const Sample& batch);

  bool calibrated() const { return !probes_.empty(); }
  int64_t samples() const { return samples_; }
  int64_t buffers() const { return buffers_; }

  struct Coefficient {
    double value;
    std::string_view unit;
  };
  Coefficient coefficient(Term term) const;

 private:
  using Terms = std::array<double, NamesOf(Term{}).size()>;

  // The seconds that each term contributes, without contention.
  Terms Costs(const Load& load) const;
  double Slowdown(const Load& load, Term contention) const;
  double Assumed(Term term) const;
  void Fit(int rounds);

  std::string fingerprint_;
  int64_t buffers_;
  Terms coefficients_;
  std::vector<Sample> probes_;
  std::vector<Sample> batches_;  // Only the most recent batches.
  int64_t samples_ = 0;
};

}  // namespace tablegc
