#pragma once

#include <prometheus/metric_family.h>

#include <vector>

namespace tablegc {

// The `process_` metrics that Prometheus's client libraries have in common, as they are now.
std::vector<prometheus::MetricFamily> ProcessMetrics();

}  // namespace tablegc
