#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {
namespace {

void check_mirror(const Mirror& mirror, Findings& findings) {
  const auto timeout = mirror.worker["offset.flush.timeout.ms"];
  const auto buffer = mirror.producer["buffer.memory"];
  const double rate = buffer.number() / timeout.number() * 1000;
  constexpr double modest_rate = 5e6;
  if (mirror.worker.version >= Version{3, 0, 1} || !(rate > modest_rate) || timeout.number() == 0) return;
  const bool is_tuned = buffer.is_set() || timeout.is_set();
  findings.add(
      is_tuned && mirror.has_worker_file ? Severity::warning : Severity::note, buffer.is_set() ? buffer : timeout,
      fmt::format(
          "on Kafka {} a commit must drain {} within {}, so a task that is behind and sends under {}/s never commits",
          mirror.worker.version.text(), buffer.text(), timeout.text(), size_text(rate)),
      "set " + mirror.worker.line(timeout.name, std::ceil(buffer.number() / modest_rate) * 1000) +
          ", shrink the buffer, or move to Kafka 3.0.1 or later");
}

}  // namespace

extern const Rule flush_timeout{
    .code = "DUR012",
    .summary = "offset commits can fail or come late",
    .why =
        "Through Kafka 3.0.0 a commit waits for every record in the producer's buffer, and saves nothing if "
        "`offset.flush.timeout.ms` passes first, so a busy task may never commit. Later versions commit what is "
        "acknowledged without waiting. There the vendors' advice to raise the timeout is dated, and a long one only "
        "delays the FAILED state of a task whose send has failed. A crash sends again all that came after the last "
        "commit.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) check_mirror(mirror, findings);
      for (const auto& worker : setup.kafka.workers) {
        const auto timeout = worker["offset.flush.timeout.ms"];
        const auto interval = worker["offset.flush.interval.ms"];
        if (timeout.number() < 1000) {
          findings.warn(timeout,
                        timeout.text() +
                            " leaves little time to write the offsets, so commits can fail, and an ending task hardly "
                            "waits for its records",
                        "set " + worker.line(timeout.name, 5000));
        } else if (timeout.is_set() && timeout.number() > std::max(interval.number(), 60'000.0) &&
                   worker.version >= Version{3, 0, 1}) {
          findings.note(timeout,
                        "from Kafka 3.0.1 a commit does not wait for the producer's buffer, so " + timeout.text() +
                            " only lets a task whose send has failed show RUNNING for that long",
                        "set " + worker.line(timeout.name, 30'000));
        }
        if (interval.number() > 600'000) {
          findings.warn(interval,
                        "with " + interval.text() + ", a crash duplicates up to " + duration_text(interval.number()) +
                            " of records",
                        "set " + worker.line(interval.name, 60'000));
        }
      }
    }};

}  // namespace mirrorlab::check
