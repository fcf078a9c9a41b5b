tablegc_library(app
  SOURCES assembly.cc daemon.cc local_service.cc program.cc report.cc sweep.cc target.cc tls_keeper.cc
  PUBLIC tablegc_config tablegc_driver tablegc_embedded tablegc_metrics tablegc_postgres tablegc_rpc
  PRIVATE OpenSSL::Crypto tablegc_cli tablegc_client tablegc_simulate CLI11::CLI11 PkgConfig::re2)
# program.cc uses CLI11, which is slow to optimise. client/cli/CMakeLists.txt explains the -Og.
set_source_files_properties(program.cc PROPERTIES COMPILE_OPTIONS -Og)

add_executable(tablegc ../main.cc)
target_link_libraries(tablegc PRIVATE tablegc_defaults tablegc_app)
# tablegcd is the same program, under the name that the service has in a list of processes.
add_custom_command(TARGET tablegc POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink tablegc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tablegcd)
