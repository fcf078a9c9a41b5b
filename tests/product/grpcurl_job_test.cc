#include "tests/product/job_test.h"

namespace tablegc::testing {
namespace {

TEST_F(JobTest, InGrpcurlCollects) {
  ExpectItCollects({{TABLEGC_SOURCE "/examples/gc_job.sh"}}, 1);
}

TEST_F(JobTest, GrpcurlCanAskTheHealthService) {
  EXPECT_THAT(
      MustExecute({{"grpcurl", "-plaintext", Serve().address(), "grpc.health.v1.Health/Check"}}),
      HasSubstr("\"SERVING\""));
}

}  // namespace
}  // namespace tablegc::testing
