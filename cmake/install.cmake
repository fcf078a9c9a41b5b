# `cmake --install`, and the Debian package of the same files.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS tablegc)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tablegcd TYPE BIN) # A link to tablegc.
foreach(program tablegc tablegcd)
  install(FILES client/cli/completion.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(FILES LICENSE RENAME copyright TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)
install(DIRECTORY deploy/systemd DESTINATION ${CMAKE_INSTALL_DATADIR}/tablegc)
# dashboards/ has links to these, since some tools deliver a chart without its links.
install(DIRECTORY deploy/helm/tablegc/files/ DESTINATION ${CMAKE_INSTALL_DATADIR}/tablegc/dashboards)
install(FILES dashboards/alerts_test.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/tablegc/dashboards)
install(FILES deploy/role.sql deploy/subscriber.sql DESTINATION ${CMAKE_INSTALL_DATADIR}/tablegc)

# The client library. Its headers name each other as they do here, from include/tablegc.
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/tablegc)
install(DIRECTORY proto/tablegc/v1 ${PROJECT_BINARY_DIR}/proto/tablegc/v1 DESTINATION ${headers}
  FILES_MATCHING PATTERN *.proto PATTERN *.h)
install(FILES client/client.h client/credentials.h client/lease.h client/proto_time.h
  DESTINATION ${headers}/client)
install(FILES common/proto_time.h common/stopwatch.h common/tls_files.h DESTINATION ${headers}/common)
foreach(library client proto text)
  set_target_properties(tablegc_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS tablegc_${library} EXPORT tablegc-targets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${headers})
endforeach()
target_compile_features(tablegc_client INTERFACE cxx_std_20)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tablegc)
write_basic_package_version_file(tablegc-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT tablegc-targets NAMESPACE tablegc:: DESTINATION ${package})
install(FILES cmake/tablegc-config.cmake cmake/client_dependencies.cmake
  ${PROJECT_BINARY_DIR}/tablegc-config-version.cmake DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tablegc maintainers")
set(CPACK_PACKAGE_DESCRIPTION
  "It tracks working tables, decides which are obsolete, and drops them in batches.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "postgresql-client, rclone") # For archives.
# For find_package(tablegc).
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc, \
libabsl-dev, libfmt-dev, libicu-dev, libre2-dev, libssl-dev, pkg-config")
include(CPack)
