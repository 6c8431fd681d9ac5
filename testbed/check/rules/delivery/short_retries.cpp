#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {
namespace {

constexpr double failover = 10'000;
constexpr double as_good_as_endless = 100'000;

void check_producer(const Producer& producer, Findings& findings) {
  const auto retries = producer["retries"];
  const auto backoff = producer["retry.backoff.ms"];
  // Before 2.1, a batch that waits for a leader expires by the request timeout.
  const bool has_deadline = !producer["delivery.timeout.ms"].value.empty();
  const auto deadline = producer[has_deadline ? "delivery.timeout.ms" : "request.timeout.ms"];
  const auto fix = has_deadline
                       ? "set " + producer.line("retries", "2147483647") + ", and let delivery.timeout.ms set the limit"
                       : "set " + producer.line("retries", 150);
  const double promised = retries.number() * backoff.number();
  if (retries.number() == 0) {
    findings.warn(retries, "with " + retries.text() + ", one passing error, such as a lost connection, fails the batch",
                  fix);
  } else if (producer.retry_waits() < failover &&
             !(deadline.number() > 0 && deadline.number() <= producer.retry_waits())) {
    findings.warn(
        retries,
        fmt::format("{} with {} is spent in {}, and a broker's failure takes about {} to be noticed", retries.text(),
                    backoff.text(), duration_text(producer.retry_waits()), duration_text(failover)),
        fix);
  } else if (backoff.is_set() && retries.number() < as_good_as_endless && deadline.number() > 0 &&
             promised > deadline.number() && producer.retry_waits() > deadline.number()) {
    findings.warn(retries,
                  fmt::format("{} with {} looks like {}, but {} ends it after {}", retries.text(), backoff.text(),
                              duration_text(promised), deadline.text(), duration_text(deadline.number())),
                  "set " + producer.line(deadline.name, promised));
  }
}

}  // namespace

extern const Rule short_retries{
    .code = "DUR009",
    .summary = "the retries end sooner than they seem to",
    .why =
        "A batch fails when its retries or its delivery timeout run out, whichever comes first. Errors such as "
        "`NOT_ENOUGH_REPLICAS` use a retry each, and last until a dead broker is fenced: about 10 s. `mirrorlab "
        "budget` measures what a file survives.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& producer : setup.kafka.producers) {
        if (!producer["acks"].is("0")) check_producer(producer, findings);
      }
    }};

}  // namespace mirrorlab::check
