#include "tests/support/process.h"

#include <set>

#include "gtest/gtest.h"

namespace tablegc::testing {
namespace {

// Without the reservation in FreePort(), the kernel would repeat about one in thirty of these
// ports.
TEST(FreePort, GivesNoPortTwice) {
  std::set<int> ports;
  for (int i = 0; i < 500; ++i) ports.insert(FreePort());
  EXPECT_EQ(ports.size(), 500);
}

}  // namespace
}  // namespace tablegc::testing
