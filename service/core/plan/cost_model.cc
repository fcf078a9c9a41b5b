#include "service/core/plan/cost_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "fmt/format.h"

namespace tablegc {
namespace {

struct TermInfo {
  double initial;
  double seconds;  // The number of seconds in one `unit`.
  std::string_view unit;
};

constexpr std::array<TermInfo, NamesOf(Term{}).size()> kTerms = {{
    {2, 1e-3, "ms to check a batch"},
    {20, 1e-6, "us to check a table"},
    {5, 1e-3, "ms more to check a batch that locks a live table"},
    {10, 1e-6, "us more to check a catalog object that is moved"},
    {2, 1e-3, "ms a batch"},
    {10, 1e-6, "us a table"},
    {35, 1e-6, "us a catalog object"},
    {5, 1e-3, "ms more for a batch that locks a live table"},
    {120, 1e-6, "us a table tied to a live one"},
    {50, 1e-6, "us a table or file moved"},
    {3, 1e-6, "us for each partition of a parent, when one is detached"},
    {80, 1e-6, "us a table of a schema that is renamed"},
    {1, 1e-3, "ms a commit"},
    {12, 1e-6, "us to commit a table or file moved"},
    {5, 1e-9, "ns a buffer"},
    {0.7, 1e-9, "ns a buffer and file, up to 20 files"},
    {1, 1e-9, "ns a buffer and doubling of the files, above 20"},
    {40, 1e-6, "us a file"},
    {80, 1e-6, "us more for a file of an index, TOAST or a sequence"},
    {1, 1e-6, "us a page"},
    {0.1, 1, "slowdown of the checks and the locked part for each further connection"},
    {0.3, 1, "slowdown of the tail for each further connection"},
}};

constexpr size_t Index(Term term) { return static_cast<size_t>(term); }

// The terms [first, last) make up one measured time.
struct CostPart {
  Term first;
  Term last;
  Term contention = Term::kTailContention;
};
constexpr CostPart kChecks = {Term::kCheckBatch, Term::kBatch, Term::kContention};
constexpr CostPart kWork = {Term::kBatch, Term::kCommit, Term::kContention};
constexpr CostPart kCommit = {Term::kCommit, Term::kContention};

double Sum(std::span<const double> costs, CostPart phase) {
  return std::accumulate(costs.begin() + Index(phase.first), costs.begin() + Index(phase.last),
                         0.0);
}

std::string Fingerprint(const Server& server) {
  return fmt::format("{}, {} buffers, {} locks", server.version, server.buffers,
                     server.lock_capacity);
}

}  // namespace

CostModel::CostModel(const Server& server)
    : fingerprint_(Fingerprint(server)), buffers_(server.buffers) {
  std::transform(kTerms.begin(), kTerms.end(), coefficients_.begin(),
                 [](const TermInfo& term) { return term.initial; });
}

bool CostModel::Describes(const Server& server) const {
  return fingerprint_ == Fingerprint(server);
}

void CostModel::Restore(const StoredModel& stored) {
  if (stored.fingerprint != fingerprint_) return;
  for (const auto& [name, value] : stored.coefficients) {
    if (const auto term = FromName<Term>(name)) coefficients_.at(Index(*term)) = value;
  }
  probes_ = stored.probes;
  batches_ = stored.batches;
  samples_ = stored.samples;
}

StoredModel CostModel::ToStored() const {
  StoredModel stored = {fingerprint_, samples_, {}, probes_, batches_};
  for (Term term : AllOf<Term>()) stored.coefficients.emplace(Name(term), coefficient(term).value);
  return stored;
}

CostModel::Coefficient CostModel::coefficient(Term term) const {
  return {coefficients_.at(Index(term)), kTerms.at(Index(term)).unit};
}

CostModel::Terms CostModel::Costs(const Load& load) const {
  Terms costs{};
  const auto charge = [&](Term term, double units) {
    costs.at(Index(term)) = units * coefficients_.at(Index(term)) * kTerms.at(Index(term)).seconds;
  };
  const Footprint& size = load.footprint;
  charge(Term::kCheckBatch, 1);
  charge(Term::kCheckTable, size.tables);
  charge(Term::kBatch, 1);
  charge(Term::kCommit, 1);
  if (load.live) {
    charge(Term::kCheckLive, 1);
    charge(Term::kLiveBatch, 1);
    charge(Term::kLiveTie, size.tables);
  }
  switch (load.action) {
    case Action::kReport:
      return costs;
    case Action::kQuarantine:
      charge(Term::kCheckMove, size.objects);
      charge(Term::kMove, size.tables - size.renamed + size.files);
      charge(Term::kMoveCommit, size.tables - size.renamed + size.files);
      charge(Term::kRenamed, size.renamed);
      charge(Term::kSibling, size.siblings);
      return costs;
    case Action::kDrop:
      break;
  }
  charge(Term::kTable, size.tables);
  charge(Term::kObject, size.objects);
  charge(Term::kFile, size.files);
  // Companions are the files of indexes, TOAST and sequences. Unlike an empty heap, most of them
  // have a block on disk, and freeing that block is the most expensive part of the unlink.
  charge(Term::kCompanion, std::max<int64_t>(0, size.files - size.tables));
  charge(Term::kPage, size.pages);
  if (size.files > 0) charge(Term::kScan, buffers_);
  if (size.files <= kLinearSearchFiles) {
    charge(Term::kScanLinear, buffers_ * size.files);
  } else {
    charge(Term::kScanSearch, buffers_ * std::log2(size.files));
  }
  return costs;
}

double CostModel::Slowdown(const Load& load, Term contention) const {
  return 1 + coefficients_.at(Index(contention)) * (load.parallel - 1);
}

Timing CostModel::Predict(const Load& load) const {
  const Terms costs = Costs(load);
  const auto time = [&](CostPart part) {
    return absl::Seconds(Sum(costs, part) * Slowdown(load, part.contention));
  };
  return {.work = time(kWork), .commit = time(kCommit), .checks = time(kChecks)};
}

absl::Duration CostModel::Overhead(const Load& load) const {
  const Terms costs = Costs(load);
  return absl::Seconds((costs.at(Index(Term::kCheckBatch)) + costs.at(Index(Term::kBatch))) *
                           Slowdown(load, kWork.contention) +
                       Sum(costs, {Term::kCommit, Term::kFile}) *
                           Slowdown(load, kCommit.contention));
}

absl::Duration CostModel::PlainDrop(const Footprint& footprint) const {
  return absl::Seconds(Sum(Costs({footprint}), {Term::kTable, Term::kContention}));
}

absl::Duration CostModel::Replay(const Load& load) const {
  return absl::Seconds(Sum(Costs(load), {Term::kScan, Term::kContention}));
}

void CostModel::Calibrate(std::vector<Sample> probes) {
  probes_ = std::move(probes);
  samples_ += std::ssize(probes_);
  Fit(500);
}

void CostModel::Learn(const Sample& batch) {
  constexpr size_t kRemembered = 40;
  if (batches_.size() >= kRemembered) batches_.erase(batches_.begin());
  batches_.push_back(batch);
  ++samples_;
  Fit(10);
}

// Returns the value of a coefficient that no timing determines. Calibration moves no table, but
// moving a table is the same kind of work as dropping catalog objects, which it does measure.
double CostModel::Assumed(Term term) const {
  const bool of_quarantine = term == Term::kCheckMove || term == Term::kMove ||
                             term == Term::kMoveCommit || term == Term::kRenamed;
  const size_t object = Index(Term::kObject);
  return kTerms.at(Index(term)).initial *
         (of_quarantine ? coefficients_.at(object) / kTerms.at(object).initial : 1);
}

// Minimises the Huber loss of log(measured / predicted). Each round scales every coefficient by the
// mean error of the timings, weighted by the term's share in each timing. Working in logarithms
// keeps the coefficients positive, and gives a small batch as much influence as a large batch. The
// Huber weight caps the influence of any single timing. A weak pull towards the defaults settles
// the coefficients that the timings do not determine.
// Once the model has probes, a batch whose prediction is off by more than a factor of e has less
// influence the larger its error is.
void CostModel::Fit(int rounds) {
  constexpr double kOutlier = 0.07;
  constexpr double kPriorWeight = 0.02;
  while (rounds-- > 0) {
    Terms pull{};
    Terms weight{};
    const auto account = [&](const Sample& sample, double wild) {
      const Terms costs = Costs(sample.load);
      for (const auto& [phase, measured] :
           {std::pair(kWork, sample.timing.work), std::pair(kCommit, sample.timing.commit),
            std::pair(kChecks, sample.timing.checks)}) {
        if (phase.first == kChecks.first && measured == absl::ZeroDuration()) continue;
        const double alone = Sum(costs, phase);
        const double slowdown = Slowdown(sample.load, phase.contention);
        const double seconds = std::max(absl::ToDoubleSeconds(measured), 1e-7);
        const double error = std::log(seconds / (alone * slowdown));
        const double trust =
            kOutlier / std::max(kOutlier, std::abs(error)) / std::max(1.0, error * error / wild);
        const auto share = [&](size_t term, double part) {
          pull.at(term) += trust * part * error;
          // The last factor is the sum of the parts of all terms, including contention.
          weight.at(term) += trust * part * (2 - 1 / slowdown);
        };
        for (size_t i = Index(phase.first); i < Index(phase.last); ++i)
          share(i, costs.at(i) / alone);
        share(Index(phase.contention), 1 - 1 / slowdown);
      }
    };
    for (const Sample& probe : probes_) account(probe, INFINITY);
    for (const Sample& batch : batches_) account(batch, calibrated() ? 1 : INFINITY);
    for (size_t i = 0; i < kTerms.size(); ++i) {
      const double from_default = std::log(Assumed(static_cast<Term>(i)) / coefficients_.at(i));
      const double prior = kPriorWeight / std::max(1.0, std::abs(from_default));
      coefficients_.at(i) *= std::exp((pull.at(i) + prior * from_default) / (weight.at(i) + prior));
    }
  }
}

}  // namespace tablegc
