#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule mirror_loop{
    .code = "DUR013",
    .summary = "records are mirrored in a circle",
    .why =
        "MirrorMaker 2 sees that a topic has come from the target only by the alias in its name. With "
        "`IdentityReplicationPolicy`, or an empty alias or separator, flows in a circle whose filters overlap copy "
        "each record for ever. Clusters in different files are matched by their addresses.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        if (mirror.loop.empty()) continue;
        findings.warn(mirror.connector.place({"replication.policy.class", "replication.policy.separator",
                                              "source.cluster.alias", "topics"}),
                      "a topic such as " + mirror.looping_topic + " is copied without end by " + mirror.loop,
                      "give the flows topics that do not overlap, or use DefaultReplicationPolicy with its aliases and "
                      "separator");
      }
    }};

}  // namespace mirrorlab::check
