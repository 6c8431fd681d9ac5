#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "settings/file_kind.hpp"
#include "testbed/check/request.hpp"

namespace mirrorlab::check {

struct File : InputFile {
  settings::FileKind kind = settings::FileKind::mirror;
  std::string version;  // That it is checked for, as in "Kafka 4.1 (assumed)".
};

struct FileSetup {
  std::vector<File> files;             // Those whose kind is known, in the order given.
  std::vector<Diagnostic> unreadable;  // Why a file could not be checked at all.

  // Notes a file's `version`, for the report.
  void read_as(const std::string& file, const std::string& version);

  // Calls `read` for each file of that kind. One for which it throws InputError becomes unreadable.
  template <typename Read>
  void read_each(settings::FileKind kind, const Read& read) {
    for (const auto& file : files) {
      try {
        if (file.kind == kind) read(file);
      } catch (const InputError& error) {
        unreadable.push_back(error.diagnostic());
      }
    }
  }
};

// As --kind names it.
std::string_view name_of(settings::FileKind kind);

// Tells the files apart by their contents, unless the request states their kind.
FileSetup read_files(const Request& request);

}  // namespace mirrorlab::check
