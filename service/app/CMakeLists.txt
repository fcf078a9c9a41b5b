# The page of `report --html` is one file, with its styles and scripts in it.
set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${page}/page.html ${page}/page.css ${page}/page.js ${D3_HIERARCHY})
file(READ ${page}/page.css PAGE_STYLE)
file(READ ${page}/page.js PAGE_SCRIPT)
file(READ ${D3_HIERARCHY} TREEMAP_SCRIPT)
file(READ ${page}/page.html html)
string(CONFIGURE "${html}" html @ONLY)
file(CONFIGURE OUTPUT generated/service/app/page.h @ONLY
  CONTENT "#pragma once\ninline constexpr const char* kReportPage = R\"page(@html@)page\";\n")

tablegc_library(app
  SOURCES arguments.cc assembly.cc check_config.cc compare.cc daemon.cc guard.cc local_service.cc
    program.cc report.cc report_page.cc sweep.cc target.cc test_mode.cc tls_keeper.cc watch.cc
  PUBLIC tablegc_config tablegc_driver tablegc_embedded tablegc_metrics tablegc_postgres tablegc_rpc
  PRIVATE OpenSSL::Crypto tablegc_cli tablegc_client tablegc_simulate CLI11::CLI11 PkgConfig::re2)
target_include_directories(tablegc_app SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# program.cc uses CLI11, which is slow to optimise. client/cli/CMakeLists.txt explains the -Og.
set_source_files_properties(program.cc PROPERTIES COMPILE_OPTIONS -Og)

add_executable(tablegc ../main.cc)
target_link_libraries(tablegc PRIVATE tablegc_defaults tablegc_app)
# tablegcd is the same program, under the name that the service has in a list of processes.
add_custom_command(TARGET tablegc POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink tablegc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tablegcd)
