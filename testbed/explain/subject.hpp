#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "testbed/explain/outcome.hpp"

namespace mirrorlab::explain {

// A client key, as the Java client and librdkafka name it.
struct ClientKey {
  ClientKey(const char* both) : java(both), librdkafka(both) {}
  ClientKey(const char* java, const char* librdkafka) : java(java), librdkafka(librdkafka) {}
  std::string_view java;
  std::string_view librdkafka;
};

// The way between a pipeline's workers and one of its clusters.
struct Path {
  const Cluster* cluster = nullptr;
  const Link* link = nullptr;  // Null within a site.
  Duration rtt{};              // These three are as in the last quarter of the loads, so perhaps degraded.
  BytesPerSecond bandwidth = 0;
  double loss = 0;
  const Fault* degraded_by = nullptr;
};

Path path_to(const Scenario& scenario, const Pipeline& pipeline, int cluster);
Path path_to_site(const Scenario& scenario, const Pipeline& pipeline, int site);

// The pipeline being explained, and the text so far.
class Subject {
 public:
  Subject(const Scenario& scenario, const Pipeline& pipeline, const Outcome& outcome,
          const std::vector<RunEvent>& events);

  const Scenario& scenario;
  const Pipeline& pipeline;
  const Outcome& outcome;
  const audit::Tally& total;
  const MirrorSpec* mirror;  // Null for cdc.
  const settings::ProducerConfig& producer;
  const core::Config& core;
  Path source;  // Has no cluster for cdc.
  Path target;

  // Of the loads that reach its worst task, weighted by their rates.
  double record_size = 1;
  double compression_ratio = 1;
  double skew = 1;  // The busiest partition's rate over the mean.

  // The first event of one of these kinds between those times, in this pipeline, its clusters or its links.
  [[nodiscard]] const RunEvent* event(std::initializer_list<std::string_view> kinds, double from = 0, double to = 1e18,
                                      std::string_view phrase = {}) const;
  [[nodiscard]] const settings::TopicConfig& target_topic() const;
  [[nodiscard]] std::string task_name(int task) const;

  [[nodiscard]] std::string_view name_of(const ClientKey& key) const {
    return producer.client.is_java() ? key.java : key.librdkafka;
  }
  // "batch.size is 16,384 (the default)".
  [[nodiscard]] static std::string quote(const settings::Origins& origins, std::string_view key,
                                         std::string_view value);
  [[nodiscard]] std::string quote_producer(const ClientKey& key, std::string_view value) const;

  void say(std::string_view paragraph);
  // Each adds a line to put in the user's own file, spelled so that it takes effect there.
  void set_producer(const ClientKey& key, std::string_view value);
  void set(settings::MirrorPart part, std::string_view key, std::string_view value);
  void set_elsewhere(std::string_view where, std::string_view line);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void weigh_loads();

  const std::vector<RunEvent>& events_;
  std::string text_;
};

// The parts of an explanation, most urgent first.
void explain_failure(Subject& subject);
void explain_loss(Subject& subject);
void explain_duplicates(Subject& subject);
void explain_reordering(Subject& subject);
void explain_delay(Subject& subject);
void explain_pace(Subject& subject);

// Of these, each says what holds the worst task, which must move `needed` bytes of payload a second.
void explain_window(Subject& subject, Stage stage, BytesPerSecond needed);
void explain_in_flight(Subject& subject, BytesPerSecond needed);
void explain_fetch_size(Subject& subject, BytesPerSecond needed);
void explain_link(Subject& subject, Stage stage);
void explain_heap(Subject& subject);

// The least power of two that is at least this.
std::int64_t round_up(double amount);

}  // namespace mirrorlab::explain
