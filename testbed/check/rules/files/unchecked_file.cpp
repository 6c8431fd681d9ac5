#include "testbed/check/rule.hpp"
#include "testbed/check/setup/files.hpp"

namespace mirrorlab::check {

extern const Rule unchecked_file{
    .code = "FIL002",
    .summary = "nothing in the file is checked",
    .why =
        "It sets nothing, or is a file of Log4j or ZooKeeper, which a pattern such as `config/*.properties` takes in.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& file : setup.files.files) {
        if (file.kind != settings::FileKind::other) continue;
        findings.note({{file.name}}, "this file sets nothing, or belongs to Log4j or ZooKeeper",
                      "check that it is the right file, and that its lines are not all comments");
      }
    }};

}  // namespace mirrorlab::check
