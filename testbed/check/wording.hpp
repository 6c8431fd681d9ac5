#pragma once

#include <string>

// For the rules' messages, without the weight of base/format.hpp.
namespace mirrorlab::check {

std::string duration_text(double milliseconds);
std::string size_text(double bytes);

}  // namespace mirrorlab::check
