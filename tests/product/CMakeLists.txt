function(product_test name)
  tablegc_test(${name} ${ARGN})
  add_dependencies(${name} tablegc)
  target_link_libraries(${name} PRIVATE tablegc_test_support)
  target_compile_definitions(${name} PRIVATE
    TABLEGC_SOURCE="${PROJECT_SOURCE_DIR}" TABLEGC_BUILD="${PROJECT_BINARY_DIR}")
endfunction()

product_test(compatibility_tests SOURCES compatibility_test.cc LIBS tablegc_proto LABELS server)
product_test(manual_tests SOURCES manual_test.cc LABELS server)
product_test(package_tests SOURCES package_test.cc LABELS package)
product_test(python_job_test SOURCES python_job_test.cc)
product_test(grpcurl_job_test SOURCES grpcurl_job_test.cc LABELS deploy)

# package_tests builds it against an installed copy. Here it is only compiled, for the linters.
add_library(lease_job OBJECT ${PROJECT_SOURCE_DIR}/examples/lease_job/main.cc)
target_link_libraries(lease_job PRIVATE tablegc_defaults tablegc_client)
target_compile_options(lease_job PRIVATE -O0)
