#include <fmt/core.h>

#include <cmath>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

void check_producer(const Producer& producer, double partitions, Findings& findings) {
  const auto batch = producer["batch.size"];
  const auto buffer = producer["buffer.memory"];
  if (!(partitions * batch.number() > buffer.number())) return;
  findings.warn(producer.place({batch.name, buffer.name}),
                fmt::format("a task has {:.0f} partitions, each of which reserves {}, which is more than {}",
                            partitions, batch.text(), buffer.text()),
                "set " + producer.line(buffer.name, 2 * partitions * batch.number()) + ", or shrink the batches");
}

}  // namespace

extern const Rule batches_and_buffer{
    .code = "CAP006",
    .summary = "the buffer holds too few batches",
    .why =
        "The Java producer reserves a whole `batch.size` for each open batch, however little is in it. With fewer "
        "batches than partitions, sends block and batches leave almost empty.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        if (is_known(mirror.partitions.value))
          check_producer(mirror.producer, std::ceil(mirror.partitions.value / mirror.tasks()), findings);
      }
      for (const auto& producer : setup.kafka.producers) {
        constexpr double few = 8;
        const auto batch = producer["batch.size"];
        const auto buffer = producer["buffer.memory"];
        const double batches = std::floor(buffer.number() / batch.number());
        if (!(batches >= 1 && batches < few)) continue;
        findings.warn(producer.place({batch.name, buffer.name}),
                      fmt::format("{} has room for only {:.0f} of {}, and each partition needs its own", buffer.text(),
                                  batches, batch.text()),
                      "set " + producer.line(buffer.name, 4 * few * batch.number()) + ", or shrink the batches");
      }
    }};

}  // namespace mirrorlab::check
