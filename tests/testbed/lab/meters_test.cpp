#include "testbed/lab/meters.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/experiment/support.hpp"

namespace mirrorlab::lab {
namespace {

// Of one second in which the cores have 200 ticks.
std::vector<std::string> warnings_after(int idle, int stolen) {
  const ScratchFolder folder;
  folder.write("stat", "cpu  1000 0 0 1000 0 0 0 1000 0 0\n");
  Meters meters({}, "stat");
  folder.write("stat", fmt::format("cpu  {} 0 0 {} 0 0 0 {} 0 0\n", 1200 - idle - stolen, 1000 + idle, 1000 + stolen));
  meters.poll(Instant{1s});
  Result result;
  meters.add_to(result);
  return result.warnings;
}

TEST(LabMeters, WarnOfAMachineThatMayHaveBeenTheLimit) {
  EXPECT_THAT(warnings_after(100, 10), testing::IsEmpty());
  EXPECT_THAT(warnings_after(100, 24), testing::ElementsAre(testing::HasSubstr("withheld 12%")));
  EXPECT_THAT(warnings_after(4, 0), testing::ElementsAre(testing::HasSubstr("over 95% busy in 1 of 1")));
}

}  // namespace
}  // namespace mirrorlab::lab
