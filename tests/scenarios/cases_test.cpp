// Every file under cases/ and every bundled scenario is a test.
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "experiment/result_json.hpp"
#include "tests/support/runs.hpp"

namespace mirrorlab::runs {
namespace {

constexpr std::string_view cases_folder = MIRRORLAB_SOURCE_DIR "/tests/scenarios/cases/";

std::vector<std::string> case_files() {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cases_folder)) {
    if (entry.path().extension() == ".yaml") files.push_back(entry.path().string());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> bundled_names() {
  std::vector<std::string> names;
  for (const BundledScenario& scenario : bundled_scenarios()) names.push_back(scenario.name);
  return names;
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  if (name.starts_with(cases_folder)) name = name.substr(cases_folder.size(), name.rfind('.') - cases_folder.size());
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

std::string repeatable_part(Result result) {
  result.run = {};
  return to_json(result);
}

class Scenarios : public testing::TestWithParam<std::string> {};

TEST_P(Scenarios, MeetTheirExpectationsEveryTime) {
  const ScenarioSource source = open_scenario(GetParam());
  const Result result = run(source);
  EXPECT_FALSE(result.expectations.empty());
  EXPECT_THAT(unmet(result), testing::IsEmpty()) << "mirrorlab run " << GetParam();
  EXPECT_TRUE(repeatable_part(result) == repeatable_part(run(source))) << "a second run differs";
}

INSTANTIATE_TEST_SUITE_P(Cases, Scenarios, testing::ValuesIn(case_files()), test_name);
INSTANTIATE_TEST_SUITE_P(Bundled, Scenarios, testing::ValuesIn(bundled_names()), test_name);

}  // namespace
}  // namespace mirrorlab::runs
