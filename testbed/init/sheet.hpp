#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "testbed/init/init.hpp"

namespace mirrorlab::init {

// A value, and why it is only a guess. It is known if there is no reason.
struct Stated {
  std::string value;  // As YAML.
  std::string doubt;
};

// The text of a scenario, written from top to bottom.
class Sheet {
 public:
  void comment(std::string_view text);
  void gap() { add(""); }

  // Starts and ends a map.
  void open(std::string_view key);
  void close() { path_.pop_back(); }

  // `value` is YAML already.
  void set(std::string_view key, std::string_view value, std::string_view remark = {});
  void guess(std::string_view key, std::string_view value, std::string_view reason);
  void set(std::string_view key, const Stated& stated);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<Guess>& guesses() const { return guesses_; }

 private:
  void add(std::string_view line);
  [[nodiscard]] std::string path_to(std::string_view key) const;

  std::string text_;
  int lines_ = 0;
  std::vector<std::string> path_;
  std::vector<Guess> guesses_;
};

// One text alone, or several in brackets.
std::string yaml_list(const std::vector<std::string>& texts);

}  // namespace mirrorlab::init
