#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace mirrorlab::report {

// Names without their dashes; a switch has no value.
using ShellOptions = std::vector<std::pair<std::string, std::optional<std::string>>>;

// A mirrorlab command that is safe to paste into a shell. A --set that may hold a secret has HIDDEN for its value.
std::string shell_command(const std::string& command, const std::vector<std::string>& operands,
                          const ShellOptions& options);

}  // namespace mirrorlab::report
