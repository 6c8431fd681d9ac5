#pragma once

#include <string>

#include "base/format.hpp"
#include "experiment/spark_job.hpp"
#include "testbed/explain/outcome.hpp"
#include "testbed/explain/spark/pace.hpp"

namespace mirrorlab::explain::spark {

// A Spark pipeline being explained, and the text so far.
struct Story {
  const Scenario& scenario;
  const Pipeline& pipeline;
  const SparkJob& job;
  const Outcome& outcome;
  const SparkStats& stats;
  const Pace& pace;
  const Ending& ending;
  std::string text;
  bool advised_capacity = false;

  [[nodiscard]] const audit::Tally& total() const { return outcome.audit.total; }
  [[nodiscard]] double interval() const { return to_seconds(job.batch_interval); }
  // What the batches of `pace` had to do without, and what they had.
  [[nodiscard]] Outage outage() const { return pace.during_outage ? ending.outage : Outage{}; }
  [[nodiscard]] int task_slots() const { return job.slots() - outage().slots - job.receivers; }
  // The audit's rates are means over the last quarter of the loads, so a step within it takes their place.
  // A fall does so only once batches have run at it.
  [[nodiscard]] bool stepped_late() const {
    return ending.step && ending.step->at > Instant{scenario.duration - scenario.duration / 4} &&
           (pace.after_step || ending.step->arrivals > total().arrivals);
  }
  [[nodiscard]] double arrivals() const { return stepped_late() ? ending.step->arrivals : total().arrivals; }
  // "spark.locality.wait is 3s (the default)".
  [[nodiscard]] std::string quote(std::string_view key, std::string_view value) const;

  void say(std::string_view paragraph) { text.append(paragraph).append("\n"); }
  // A line for spark-defaults.conf, and a change that belongs elsewhere.
  void set(std::string_view key, std::string_view value) {
    text.append("  ").append(key).append(" ").append(value) += '\n';
  }
  void change(std::string_view where, std::string_view what) {
    text.append("  ").append(where).append(": ").append(what) += '\n';
  }
};

// Why it ended so, with the arithmetic and the setting to change, in the form of explain().
std::string tell(Story story);

// Its parts.
void explain_failure(Story& story);
void explain_loss(Story& story);
void explain_pace(Story& story);
void explain_peak(Story& story);
void explain_memory(Story& story);
// Names the batch that was still running at the end, if it is far larger than an interval brings.
void explain_oversized(Story& story);
// Says how a batch of all that arrives can be made to fit the interval.
void advise_capacity(Story& story);
void advise_slots(Story& story, int task_slots);

// Advice aims at batches that take this share of the interval, so that a delay can drain.
inline constexpr double aimed_load = 0.8;

// Records a second, of a direct stream's partition or of a receiver.
double busiest_arrivals(const Story& story);

std::string whole(double count);
using mirrorlab::percent;

}  // namespace mirrorlab::explain::spark
