#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace mirrorlab {

// Throws InputError, citing `named_at`, if write_file could not write there. Call it before long work.
void require_writable(const std::string& path, const Location& named_at);

// Replaces the file whole or not at all, also on Ctrl-C or a full disk. Throws RunError.
void write_file(const std::string& path, std::string_view contents);

struct NewFile {
  std::string path;
  std::string_view contents;
};

// The same for plain files that belong together: none is replaced unless there is room for all.
void replace_files(const std::vector<NewFile>& files);

// Returns errno, or 0.
int write_all(int descriptor, std::string_view text);

}  // namespace mirrorlab
