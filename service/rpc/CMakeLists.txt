# page.cc is a library of its own, so that the fuzzer can link it without gRPC.
tablegc_library(page SOURCES page.cc PUBLIC tablegc_core)

tablegc_library(rpc
  SOURCES archived_list.cc authenticator.cc collector_service.cc convert.cc dispatcher.cc garbage.cc library_log.cc
    local_peer.cc request.cc
    sandbox_service.cc server.cc status_reporter.cc table_list.cc table_service.cc
  PUBLIC tablegc_driver tablegc_embedded
  PRIVATE tablegc_page tablegc_proto gRPC::grpc++_reflection absl::strings absl::synchronization
    OpenSSL::Crypto PkgConfig::re2
    $<TARGET_NAME_IF_EXISTS:absl::log_initialize> $<TARGET_NAME_IF_EXISTS:absl::log_sink_registry>)
target_compile_definitions(tablegc_rpc PRIVATE TABLEGC_VERSION="${PROJECT_VERSION}")

add_custom_command(OUTPUT health.pb.cc health.pb.h
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. health.proto
  DEPENDS health.proto)
add_library(tablegc_health STATIC health.pb.cc)
target_include_directories(tablegc_health SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tablegc_health PUBLIC protobuf::libprotobuf)
target_link_libraries(tablegc_rpc PRIVATE tablegc_health)
