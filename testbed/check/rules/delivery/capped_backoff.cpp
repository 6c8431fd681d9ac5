#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {

extern const Rule capped_backoff{
    .code = "DUR008",
    .summary = "the back-off is shorter than it is set",
    .why =
        "From Java client 3.7 and librdkafka 2.3, `retry.backoff.max.ms` caps every wait at one second by default, "
        "even where `retry.backoff.ms` is larger. IBM's rule that retries times back-off must outlast a leader change "
        "then promises more than it gives.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& fault : setup.kafka.faults) {
        if (fault.flaw != settings::Flaw::capped_backoff) continue;
        auto message = fault.message;
        auto fix = fault.fix;
        for (const auto& producer : setup.kafka.producers) {
          const auto place = producer.place({"retry.backoff.ms", "retry.backoff.max.ms"});
          if (place.where != fault.where || place.key != fault.key) continue;
          const double backoff = producer["retry.backoff.ms"].number();
          fix = "set " + producer.line("retry.backoff.max.ms", backoff);
          if (!(producer.retry_waits() < producer["delivery.timeout.ms"].number())) continue;
          message = fmt::format("{}: {} of retries, not {}", fault.message, duration_text(producer.retry_waits()),
                                duration_text(producer["retries"].number() * backoff));
        }
        findings.warn(fault, message, fix);
      }
    }};

}  // namespace mirrorlab::check
