tablegc_library(test_kubelet
  SOURCES container.cc
  PUBLIC tablegc_test_support yaml-cpp
  PRIVATE absl::strings)
target_compile_definitions(tablegc_test_kubelet PRIVATE TABLEGC_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(tablegc_test_kubelet PRIVATE -O0)
add_dependencies(tablegc_test_kubelet tablegc)

tablegc_test(sidecar_tests
  SOURCES sidecar_test.cc
  LIBS tablegc_test_kubelet
  LABELS server)

# `./dev test --deploy` puts the programs that these need on the PATH.
tablegc_test(deploy_tests
  SOURCES cluster.cc host_test.cc kubernetes_test.cc
  LIBS tablegc_test_kubelet
  LABELS deploy)
