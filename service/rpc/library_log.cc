#include "service/rpc/library_log.h"

#include "common/log.h"

#if __has_include("absl/log/log_sink_registry.h")

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink_registry.h"

void tablegc::rpc::CaptureLibraryLogs() {
  static class : public absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      const bool chatter = entry.log_severity() == absl::LogSeverity::kInfo;
      Log(chatter ? LogLevel::kDebug : LogLevel::kWarning, "gRPC: {}",
          std::string(entry.text_message()));
    }
  } sink;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(&sink);
}

#else  // With an older Abseil, gRPC and Protobuf each have a log of their own.

#include "google/protobuf/stubs/logging.h"
#include "grpc/support/log.h"

void tablegc::rpc::CaptureLibraryLogs() {
  gpr_set_log_function(
      [](gpr_log_func_args* entry) { Log(LogLevel::kWarning, "gRPC: {}", entry->message); });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
        Log(LogLevel::kWarning, "gRPC: {}", message);
      });
}

#endif
