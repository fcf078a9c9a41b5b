set(generated)
set(protos table run collector_service table_service sandbox_service)
list(TRANSFORM protos REPLACE "(.+)" "${CMAKE_CURRENT_SOURCE_DIR}/tablegc/v1/\\1.proto"
  OUTPUT_VARIABLE proto_files)
foreach(proto IN LISTS protos)
  foreach(suffix pb.cc pb.h grpc.pb.cc grpc.pb.h)
    list(APPEND generated ${CMAKE_CURRENT_BINARY_DIR}/tablegc/v1/${proto}.${suffix})
  endforeach()
endforeach()

add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR}
    --cpp_out=${CMAKE_CURRENT_BINARY_DIR} --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
    --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${proto_files}
  DEPENDS ${proto_files}
  COMMENT "Generating the API")

add_library(tablegc_proto STATIC ${generated})
target_include_directories(tablegc_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(tablegc_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)
# The files of messages all use the same private names.
set(messages ${generated})
list(FILTER messages EXCLUDE REGEX "grpc\\.pb")
set_source_files_properties(${messages} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Generated stubs are slow to optimise and never hot.
target_compile_options(tablegc_proto PRIVATE -O0)
