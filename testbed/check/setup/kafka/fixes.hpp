#pragma once

#include <string>
#include <vector>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

// What to do about the remark on `line`, one of `lines`. It is safe to paste: it never brings a harmful or invalid
// value to life, nor repeats one that may be a secret. The readers' own fixes are for a scenario, and name only a key.
std::string fix_for(const settings::Remark& remark, const Line& line, const std::vector<Line>& lines,
                    const Mirror* mirror);

}  // namespace mirrorlab::check
