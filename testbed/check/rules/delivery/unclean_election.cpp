#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule unclean_election{
    .code = "DUR004",
    .summary = "a replica that lacks records can become leader",
    .why =
        "An unclean election keeps a partition available by giving up the confirmed records that the new leader had "
        "not copied. Their offsets are used again, so a mirror that had read past them can also skip new ones.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        const auto unclean = broker["unclean.leader.election.enable"];
        if (!unclean.is("true")) continue;
        findings.warn(
            unclean,
            unclean.text() + " lets a replica outside the ISR lead, which loses confirmed records, even with acks=all",
            "set " + broker.line(unclean.name, "false") + ", and allow it only on the topics that can bear loss");
      }
    }};

}  // namespace mirrorlab::check
