#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule other_version{.code = "KEY004",
                                .summary = "the key is not in this version",
                                .why =
                                    "The key was removed before the version that is checked, or came after it. It is "
                                    "then ignored like any unknown key, and its job is done by a default.",
                                .check = [](const Setup& setup, Findings& findings) {
                                  setup.kafka.relay(settings::Flaw::removed_key, findings);
                                  if (setup.kafka.is_version_stated)
                                    return setup.kafka.relay(settings::Flaw::newer_key, findings);
                                  for (const auto& fault : setup.kafka.faults) {
                                    if (fault.flaw == settings::Flaw::newer_key)
                                      findings.note(fault, fault.message + ", which is only assumed",
                                                    "state the version with --kafka or --client");
                                  }
                                }};

}  // namespace mirrorlab::check
