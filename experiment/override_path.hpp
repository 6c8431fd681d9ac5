#pragma once

#include <string>
#include <string_view>

namespace mirrorlab {

// For an override of something that the user has named, perhaps with dots.
inline std::string path_to(const std::string& name, std::string_view key) {
  return (name.find('.') == std::string::npos ? name : "[" + name + "]") + "." + std::string(key);
}

}  // namespace mirrorlab
