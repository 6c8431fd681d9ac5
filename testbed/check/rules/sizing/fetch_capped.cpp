#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

void check_cap(const Setting& wanted, const Program& owner, const char* key, Findings& findings) {
  const auto cap = owner[key];
  if (!wanted.is_set() || !(wanted.number() > cap.number())) return;
  const auto elsewhere = owner.file == wanted.where.file ? "" : " in " + owner.file;
  findings.note(wanted, wanted.text() + " is cut to " + cap.text() + elsewhere,
                "set " + owner.line(key, wanted.number()) + elsewhere + ", if responses should be that large");
}

}  // namespace

extern const Rule fetch_capped{
    .code = "CAP007",
    .summary = "a fetch size is capped by another",
    .why =
        "A response is cut to the consumer's `fetch.max.bytes` and to the broker's, which is 55 MiB by default and "
        "which the vendors' guides leave out. A follower's is cut to `replica.fetch.response.max.bytes`. All are soft "
        "limits: a first batch that is larger still arrives.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& consumer : setup.kafka.consumers) {
        check_cap(consumer["max.partition.fetch.bytes"], consumer, "fetch.max.bytes", findings);
        for (const auto* broker : setup.kafka.brokers_of(consumer, Side::source))
          check_cap(consumer["fetch.max.bytes"], *broker, "fetch.max.bytes", findings);
      }
      for (const auto& broker : setup.kafka.brokers) {
        check_cap(broker["replica.fetch.max.bytes"], broker, "replica.fetch.response.max.bytes", findings);
        check_cap(broker["replica.fetch.response.max.bytes"], broker, "fetch.max.bytes", findings);
      }
    }};

}  // namespace mirrorlab::check
