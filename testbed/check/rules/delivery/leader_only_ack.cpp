#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule leader_only_ack{
    .code = "DUR001",
    .summary = "confirmed writes can be lost",
    .why =
        "A write that the leader alone has confirmed is gone if that leader fails before a follower copies it. With "
        "`acks=0` nothing confirms it at all. A mirror or a subscription has by then moved its position past the "
        "record, so it is never sent again.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& producer : setup.kafka.producers) {
        const auto acks = producer["acks"];
        if (!acks.is("0") && !acks.is("1")) continue;
        findings.warn(
            acks,
            acks.text() + (acks.is("0") ? " waits for no broker, so a failed write is never noticed"
                                        : " waits for no follower, so a leader's crash loses what it had confirmed"),
            "set " + producer.line("acks", "all"));
      }
    }};

}  // namespace mirrorlab::check
