#pragma once

#include <string_view>
#include <vector>

namespace mirrorlab::lab {

struct JavaSource {
  std::string_view name;
  std::string_view text;
};

// The files of java/, which cmake/lab.cmake embeds.
std::vector<JavaSource> java_sources();

}  // namespace mirrorlab::lab
