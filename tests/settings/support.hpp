#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "settings/client_config.hpp"
#include "settings/properties.hpp"

namespace mirrorlab::settings {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

// Reads settings from text, and keeps the warnings of the last text read.
class SettingsTest : public testing::Test {
 protected:
  Entries file(std::string_view text) {
    warnings_.clear();
    return read_properties(text, "f", warnings_);
  }

  Client client(std::string_view name) { return parse_client(name, {"scenario", 1}, warnings_); }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> texts;
    for (const auto& warning : warnings_) texts.push_back(warning.text());
    return texts;
  }

  template <typename Attempt>
  static std::string error_of(const Attempt& attempt) {
    try {
      attempt();
    } catch (const InputError& error) {
      return error.what();
    }
    return "no error";
  }

  Warnings warnings_;
};

}  // namespace mirrorlab::settings
