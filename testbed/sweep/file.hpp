#pragma once

#include <string>
#include <string_view>

namespace mirrorlab::sweep {

// The file that a sweep saves its rows in. No other sweep can open it meanwhile.
class File {
 public:
  // Makes it if need be. Throws InputError.
  explicit File(std::string path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string contents() const;

  // Each happens whole or not at all. They throw RunError.
  void append(std::string_view line) const;
  void replace(std::string_view contents);

 private:
  void claim();

  std::string path_;
  std::string absolute_;  // The working folder may change.
  bool is_new_ = false;
  int descriptor_ = -1;
};

}  // namespace mirrorlab::sweep
