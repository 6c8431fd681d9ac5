#pragma once

#include <string_view>
#include <vector>

namespace mirrorlab {

struct BundledFile {
  std::string_view path;  // Within scenarios/.
  std::string_view bytes;
};

// In order of path. cmake/bundle.cmake writes the definition.
std::vector<BundledFile> bundled_files();

}  // namespace mirrorlab
