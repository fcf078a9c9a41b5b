# On its own, so that the fuzzer needs no gRPC.
tablegc_library(page SOURCES page.cc PUBLIC tablegc_core)

tablegc_library(rpc
  SOURCES authenticator.cc collector_service.cc convert.cc dispatcher.cc library_log.cc request.cc
    sandbox_service.cc server.cc status_reporter.cc table_list.cc table_service.cc
  PUBLIC tablegc_driver tablegc_embedded
  PRIVATE tablegc_page tablegc_proto gRPC::grpc++_reflection absl::strings OpenSSL::Crypto PkgConfig::re2
    $<TARGET_NAME_IF_EXISTS:absl::log_initialize> $<TARGET_NAME_IF_EXISTS:absl::log_sink_registry>)
target_compile_definitions(tablegc_rpc PRIVATE TABLEGC_VERSION="${PROJECT_VERSION}")
