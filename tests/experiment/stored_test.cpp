// The samples in tests/formats/ stand for files that users keep, so they are never edited or written again.
#include <nlohmann/json.hpp>

#include "experiment/client_costs.hpp"
#include "experiment/result_json.hpp"
#include "experiment/saved_result.hpp"
#include "tests/experiment/support.hpp"

namespace mirrorlab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string sample_path(const std::string& name) { return MIRRORLAB_SOURCE_DIR "/tests/formats/" + name; }
std::string sample_text(const std::string& name) { return read_file(sample_path(name), {}); }

Scenario with_calibration(const std::string& text) {
  return with({"costs.preset=c.yaml", "dr.client=librdkafka-2.0"}, {{"c.yaml", text}});
}

TEST(Stored, AScenarioStillOpens) {
  auto source = open_scenario(sample_path("scenario-1.yaml"));
  const Scenario scenario = read_scenario(source);
  EXPECT_THAT(scenario.warnings, testing::IsEmpty());
  EXPECT_EQ(std::tuple(scenario.duration, scenario.warmup, scenario.drain), std::tuple(2min, 10s, 2min));
  EXPECT_EQ(scenario.links.at(0).rtt, 50ms);
  EXPECT_THAT(topic_names(scenario.clusters.at(0)), ElementsAre("orders", "payments"));
  EXPECT_EQ(scenario.loads.at(1).steps.at(0).records_per_second, 20);
  EXPECT_EQ(scenario.pipelines.at(0).workers, 2);
  EXPECT_EQ(mirror_of(scenario).config.max_tasks, 2);
  EXPECT_EQ(scenario.expectations.at(0).metric, "dr.lost");
}

TEST(Stored, EachCalibrationStillOpens) {
  const Scenario first = with_calibration(sample_text("calibration-1.yaml"));
  EXPECT_EQ(first.pipelines[0].costs.record, 9us);
  EXPECT_EQ(first.pipelines[0].costs.megabyte, default_costs(settings::ClientFamily::librdkafka).megabyte);
  EXPECT_EQ(first.clusters[0].costs.broker_request, 2ms);

  const Scenario second = with_calibration(sample_text("calibration-2.yaml"));
  EXPECT_THAT(second.warnings, testing::Not(testing::Contains(HasSubstr("c.yaml"))));
  EXPECT_EQ(second.pipelines[0].costs.send_request, 70'700ns);
  EXPECT_EQ(second.pipelines[0].costs.ack_record, 218ns);
  EXPECT_EQ(second.clusters[0].costs.broker_request, 207us);
}

TEST(Stored, AResultStillOpensWhole) {
  const auto text = sample_text("result-1.json");
  const auto again = nlohmann::json::parse(to_json(read_saved_result(text, "r.json")));
  for (const auto& change : nlohmann::json::diff(nlohmann::json::parse(text), again)) {
    EXPECT_EQ(change.at("op").get<std::string>(), "add") << change.dump();
  }
}

TEST(Stored, ADamagedResultIsRefused) {
  const auto text = sample_text("result-1.json");
  for (const auto& damaged : {text.substr(0, text.size() / 2), edited(R"("time":[)", R"("time":[0,)", text),
                              edited("metrics", "figures", text), std::string("[]")}) {
    EXPECT_THAT(complaint([&] { read_saved_result(damaged, "r.json"); }), HasSubstr("r.json: this is not a whole"));
  }
}

TEST(Stored, ANewerVersionIsRefusedAsSuchWhateverItHolds) {
  EXPECT_THAT(complaint([] { read_text("novel: 1\nversion: 2"); }),
              HasSubstr("s.yaml:2: this release cannot read scenarios of version '2'; fix: use a newer Mirrorlab"));
  EXPECT_THAT(complaint([] { with_calibration("novel: 1\nversion: 3"); }),
              HasSubstr("c.yaml:2: this release cannot read calibrations of version '3'; fix: use a newer Mirrorlab"));
  EXPECT_THAT(complaint([] { read_saved_result(R"({"novel": {"version": 1}, "version": 2})", "r.json"); }),
              HasSubstr("r.json: this release cannot read results of version '2'; fix: use a newer Mirrorlab"));
}

}  // namespace
}  // namespace mirrorlab
