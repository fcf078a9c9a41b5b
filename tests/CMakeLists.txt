find_package(GTest CONFIG REQUIRED)
find_package(benchmark CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

# A test that takes this many seconds has hung. The sanitizers slow the simulation down fortyfold.
set(test_timeout 600)
if(CMAKE_BUILD_TYPE MATCHES "^(Sanitize|Threads)$")
  set(test_timeout 3000)
endif()

# tablegc_test(NAME SOURCES a_test.cc ... LIBS lib ... [LABELS label]) adds a GoogleTest program.
# Test code is not optimised: that halves its compile time, and no test measures speed.
function(tablegc_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBS;LABELS" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE tablegc_defaults GTest::gmock_main ${arg_LIBS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(NOT arg_LABELS)
    set(arg_LABELS local)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES TIMEOUT ${test_timeout} LABELS ${arg_LABELS})
endfunction()

foreach(part support unit buffer client simulation server security fuzz product monitoring deploy
    faults model bench)
  add_subdirectory(${part})
endforeach()
