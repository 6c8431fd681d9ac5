#include "testbed/check/rule.hpp"
#include "testbed/check/setup/files.hpp"

namespace mirrorlab::check {

extern const Rule unreadable_file{
    .code = unreadable_code,
    .summary = "the file cannot be checked",
    .why =
        "It is missing, is not text, breaks the syntax of its format, is a template that has not been rendered, or "
        "belongs to no "
        "program that is known. The other files are still checked, and the exit status is 2. This rule cannot be "
        "ignored.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& [where, cause, fix] : setup.files.unreadable) findings.error({where}, cause, fix);
    }};

}  // namespace mirrorlab::check
