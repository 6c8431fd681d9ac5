#include "testbed/init/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/formats/syntax.hpp"

namespace mirrorlab::init {
namespace {

constexpr int remark_column = 44;

// A file's name may hold a newline, which would end the comment.
std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(
      line, [](char letter) { return static_cast<unsigned char>(letter) < ' '; }, ' ');
  return line;
}

}  // namespace

void Sheet::comment(std::string_view text) { add("# " + on_one_line(text)); }

void Sheet::open(std::string_view key) {
  add(settings::yaml_scalar(key) + ":");
  path_.emplace_back(key);
}

void Sheet::set(std::string_view key, std::string_view value, std::string_view remark) {
  const auto line = fmt::format("{}: {}", settings::yaml_scalar(key), value);
  if (remark.empty()) return add(line);
  add(fmt::format("{:{}}  # {}", line, remark_column - 2 * std::ssize(path_), on_one_line(remark)));
}

void Sheet::guess(std::string_view key, std::string_view value, std::string_view reason) {
  set(key, value, fmt::format("GUESS: {}", reason));
  guesses_.push_back({path_to(key), std::string(value), lines_, std::string(reason)});
}

void Sheet::set(std::string_view key, const Stated& stated) {
  if (stated.doubt.empty()) return set(key, stated.value);
  guess(key, stated.value, stated.doubt);
}

void Sheet::add(std::string_view line) {
  if (!line.empty()) text_.append(2 * path_.size(), ' ');
  text_.append(line).append("\n");
  ++lines_;
}

// A path starts with a thing's name, not its section's.
std::string Sheet::path_to(std::string_view key) const {
  std::string path;
  for (std::size_t depth = 1; depth < path_.size(); ++depth) {
    const auto& step = path_[depth];
    if (step.find('.') == std::string::npos) {
      path += step + ".";
    } else {
      if (!path.empty()) path.pop_back();
      path += "[" + step + "].";
    }
  }
  return path.append(key);
}

std::string yaml_list(const std::vector<std::string>& texts) {
  std::vector<std::string> items;
  for (const auto& text : texts) items.push_back(settings::yaml_scalar(text));
  return items.size() == 1 ? items.front() : "[" + join(items, ", ") + "]";
}

}  // namespace mirrorlab::init
