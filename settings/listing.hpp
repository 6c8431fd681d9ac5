#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::settings {

// The values that one program runs with, each with where it came from.
class Listing {
 public:
  struct Row {
    std::string key;
    std::string value;
    std::string origin;
  };

  // `otherwise` is the origin of a key that is not in `origins`.
  Listing(std::string owner, Origins origins, std::string otherwise)
      : owner_(std::move(owner)), origins_(std::move(origins)), otherwise_(std::move(otherwise)) {}

  void add(std::string_view key, std::string value);
  void add_number(std::string_view key, std::int64_t number) { add(key, std::to_string(number)); }
  void add_flag(std::string_view key, bool flag) { add(key, flag ? "true" : "false"); }
  void add_millis(std::string_view key, Duration time);
  // Those of `origins` that are not listed yet, as they were written.
  void add_others();

  [[nodiscard]] const std::string& owner() const { return owner_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

 private:
  std::string owner_;
  Origins origins_;
  std::string otherwise_;
  std::vector<Row> rows_;
  std::set<std::string> listed_;  // Origins, since a key and its alias share one.
};

}  // namespace mirrorlab::settings
