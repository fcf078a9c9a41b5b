#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "tests/support/process.h"

namespace tablegc::testing {

// A real Prometheus on loopback, which scrapes one target as job `gc`, several times a second. It
// evaluates dashboards/alerts.yaml without the `for` clauses, so that an alert fires at once.
class Prometheus {
 public:
  using Labels = std::map<std::string, std::string>;

  // Returns after the first scrape.
  explicit Prometheus(const std::string& target);

  // These return the series that have a finite value now, or that had one at some time since
  // Prometheus started. They throw if Prometheus rejects the query.
  std::vector<Labels> Now(const std::string& query) const;
  std::vector<Labels> SinceStart(const std::string& query) const;

  std::vector<std::string> LabelValues(const std::string& selector, const std::string& label) const;
  std::vector<std::string> Firing() const;

 private:
  std::string Url(const std::string& path) const;

  TempDir home_;
  const std::string address_;
  const absl::Time started_ = absl::Now();
  std::optional<Process> process_;
};

}  // namespace tablegc::testing
