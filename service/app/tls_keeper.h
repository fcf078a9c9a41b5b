#pragma once

#include <array>
#include <string>
#include <thread>

#include "absl/status/status.h"
#include "common/tls_files.h"
#include "service/metrics/service_metrics.h"

namespace tablegc {

// gRPC reloads whatever the TLS files contain, and then fails every handshake if the key does not
// match the certificate. So this class gives gRPC copies in memory, and updates the copies only
// when the files are valid. Borrows the metrics.
class TlsKeeper {
 public:
  TlsKeeper(TlsFiles files, ServiceMetrics& metrics)
      : files_(std::move(files)), metrics_(metrics) {}
  ~TlsKeeper();

  // Makes the first copies, and from then on looks at the files every second.
  absl::Status Start();

  TlsFiles copies() const;

 private:
  using Contents = std::array<std::string, 3>;  // Certificate, key and authorities.

  absl::StatusOr<Contents> Read() const;
  absl::Status Update();
  void Watch(const std::stop_token& stop);

  const TlsFiles files_;
  ServiceMetrics& metrics_;
  Contents in_force_;
  std::array<int, 3> descriptors_ = {-1, -1, -1};
  std::jthread watcher_;
};

}  // namespace tablegc
