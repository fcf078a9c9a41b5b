#include "service/metrics/service_metrics.h"

#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace tablegc {

namespace {

prometheus::Gauge& NewGauge(prometheus::Registry& registry, const std::string& name,
                            const std::string& help) {
  return prometheus::BuildGauge().Name("tablegc_" + name).Help(help).Register(registry).Add({});
}

}  // namespace

ServiceMetrics::ServiceMetrics(prometheus::Registry& registry)
    : registry_(registry),
      reload_failed_(NewGauge(registry, "config_reload_failed",
                              "1 if the last reload was refused, and older rules are in force.")),
      tls_failed_(NewGauge(registry, "tls_reload_failed",
                           "1 while the TLS files are unusable, and older ones are in force.")),
      certificate_expiry_(NewGauge(registry, "tls_certificate_expiry_timestamp_seconds",
                                   "When the certificate in force expires.")) {
  prometheus::BuildGauge()
      .Name("tablegc_build_info")
      .Help("1, with the version.")
      .Register(registry)
      .Add({{"version", TABLEGC_VERSION}}, 1);
  auto& errors = prometheus::BuildCounter()
                     .Name("tablegc_rpc_errors_total")
                     .Help("Calls that failed.")
                     .Register(registry);
  for (int number = 1; number <= static_cast<int>(absl::StatusCode::kUnauthenticated); ++number) {
    const auto code = static_cast<absl::StatusCode>(number);
    errors_[code] = &errors.Add({{"code", absl::StatusCodeToString(code)}});
  }
}

void ServiceMetrics::Offered(const std::string& method, bool streams) {
  const prometheus::Labels labels = {{"method", method}};
  Method& series = methods_[method];
  series.calls = &prometheus::BuildCounter()
                      .Name("tablegc_rpc_calls_total")
                      .Help("Calls that have ended.")
                      .Register(registry_)
                      .Add(labels);
  if (streams) return;
  series.duration = &prometheus::BuildHistogram()
                         .Name("tablegc_rpc_duration_seconds")
                         .Help("Duration of calls, other than streams.")
                         .Register(registry_)
                         .Add(labels, prometheus::Histogram::BucketBoundaries{0.005, 0.025, 0.05,
                                                                              0.1, 0.25, 1, 5, 30});
}

void ServiceMetrics::Answered(const std::string& method, absl::StatusCode code,
                              absl::Duration took) {
  const Method& series = methods_.at(method);
  series.calls->Increment();
  if (series.duration != nullptr) series.duration->Observe(absl::ToDoubleSeconds(took));
  if (code != absl::StatusCode::kOk) errors_.at(code)->Increment();
}

void ServiceMetrics::Reloaded(bool ok) { reload_failed_.Set(ok ? 0 : 1); }

void ServiceMetrics::ServingCertificate(absl::Time expiry) {
  certificate_expiry_.Set(absl::ToUnixSeconds(expiry));
}

void ServiceMetrics::ReadTlsFiles(bool ok) { tls_failed_.Set(ok ? 0 : 1); }

}  // namespace tablegc
