cmake_minimum_required(VERSION 3.25)
project(tablegc VERSION 0.3.0 LANGUAGES C CXX
  DESCRIPTION "A garbage collector for PostgreSQL tables")

option(TABLEGC_TESTS "Build the tests and benchmarks" ON)
# Most of a file's compile time is spent on the same library headers and templates. So a target's
# files are compiled in groups, and their private names must differ from each other.
option(CMAKE_UNITY_BUILD "Compile several files as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# NDEBUG stays, since the system's Abseil and gRPC lay their types out for it.
set(CMAKE_CXX_FLAGS_SANITIZE
  "-O0 -g1 -DNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all")
set(CMAKE_CXX_FLAGS_THREADS "-O0 -g1 -DNDEBUG -fsanitize=thread")

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(client)
add_subdirectory(service)
include(cmake/install.cmake)
if(TABLEGC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
