tablegc_library(app
  SOURCES assembly.cc daemon.cc one_command.cc report.cc sweep.cc target.cc tls_keeper.cc
  PUBLIC tablegc_config tablegc_driver tablegc_embedded tablegc_metrics tablegc_postgres tablegc_rpc
  PRIVATE OpenSSL::Crypto tablegc_cli tablegc_client CLI11::CLI11 PkgConfig::re2)
set_source_files_properties(one_command.cc PROPERTIES COMPILE_OPTIONS -Og)

add_executable(tablegcd ../main.cc)
target_link_libraries(tablegcd PRIVATE tablegc_defaults tablegc_app tablegc_simulate CLI11::CLI11)
target_compile_definitions(tablegcd PRIVATE TABLEGC_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to optimise and runs once. At -O0, though, the linker would pick this file's
# unoptimised copies of std::string's functions for the whole program.
target_compile_options(tablegcd PRIVATE -O1)
