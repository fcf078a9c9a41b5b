# Everything comes from the system's packages; `./dev` installs them.
include(${CMAKE_CURRENT_LIST_DIR}/client_dependencies.cmake)
find_package(spdlog CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
pkg_check_modules(pqxx REQUIRED IMPORTED_TARGET libpqxx libpq)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
# The page that `report --html` writes has this script in it, to lay out its treemap.
find_file(D3_HIERARCHY d3-hierarchy.min.js PATHS /usr/share/nodejs/d3-hierarchy/dist REQUIRED)
