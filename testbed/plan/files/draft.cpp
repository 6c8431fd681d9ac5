#include "testbed/plan/files/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"

namespace mirrorlab::plan {
namespace {

// Each with its newline, and then what follows the last.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    lines.push_back(text.substr(0, end + 1));
    text.remove_prefix(end + 1);
  }
  lines.push_back(text);
  return lines;
}

std::string marked(char mark, std::span<const std::string_view> lines) {
  std::string text;
  for (const auto line : lines) {
    text += fmt::format("{}{}{}", mark, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
  return text;
}

// An empty range is named by the line before it.
std::string range_of(std::size_t lines_before, std::size_t lines) {
  return lines == 1 ? std::to_string(lines_before + 1)
                    : fmt::format("{},{}", lines_before + (lines > 0 ? 1 : 0), lines);
}

// That of the file's first setting.
std::string_view usual_separator(std::string_view text) {
  for (auto line : lines_of(text)) {
    line = trim(line);
    const auto key_end = line.find_first_of(" \t=:");
    if (key_end == std::string_view::npos || line.find_first_of("#!") < key_end) continue;
    if (line[key_end] == '=' || line[key_end] == ':') break;
    return trim(line.substr(key_end)).starts_with('=') ? " = " : " ";
  }
  return "=";
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) safe.append(letter == '\\' ? 2 : 1, letter);
  return safe;
}

}  // namespace

Draft::Draft(std::string_view bytes) : crlf_(bytes.find("\r\n") != std::string_view::npos) {
  for (const auto line : lines_of(bytes)) lines_.push_back({std::string(line), std::string(line)});
}

std::string Draft::text() const {
  std::string text;
  for (const Line& line : lines_) text += line.after;
  return text;
}

std::pair<std::size_t, std::size_t> Draft::span_of(int line) const {
  std::pair<std::size_t, std::size_t> span;
  for (int index = 0; index < line && index < std::ssize(lines_); ++index)
    span = {span.second, span.second + lines_[index].after.size()};
  return span;
}

void Draft::replace(std::size_t position, std::size_t length, std::string_view with) {
  auto line = lines_.begin();
  for (; position >= line->after.size() && line + 1 != lines_.end(); ++line) position -= line->after.size();
  ensure(position + length <= line->after.size(), "an edit stays within one line");
  line->after.replace(position, length, with);
}

void Draft::append_line(std::string_view line) {
  const std::string all = text();
  std::string& last = lines_.back().after;
  if (!all.empty() && !all.ends_with('\n')) last += newline();
  // A backslash would join the new line to the one before.
  if (trim(all).ends_with('\\')) last += newline();
  last.append(line).append(newline());
}

std::string Draft::hunks() const {
  std::string text;
  std::size_t added = 0;
  for (std::size_t index = 0; index < lines_.size(); ++index) {
    if (lines_[index].before == lines_[index].after) continue;
    auto before = lines_of(lines_[index].before);
    auto after = lines_of(lines_[index].after);
    std::erase(before, "");
    std::erase(after, "");
    const std::size_t kept = !before.empty() && before.front() == after.front() ? 1 : 0;
    std::span<const std::string_view> removed = std::span(before).subspan(kept);
    std::span<const std::string_view> inserted = std::span(after).subspan(kept);
    if (!removed.empty() && removed.back() == inserted.back()) {
      removed = {};
      inserted = inserted.first(inserted.size() - 1);
    }
    text += fmt::format("@@ -{} +{} @@\n{}{}", range_of(index + kept, removed.size()),
                        range_of(index + kept + added, inserted.size()), marked('-', removed), marked('+', inserted));
    added += inserted.size() - removed.size();
  }
  return text;
}

void set_property(Draft& draft, int line, std::string_view old_value, std::string_view key, std::string_view value) {
  const std::string text = draft.text();
  const auto [begin, end] = draft.span_of(line);
  const auto written = trim(std::string_view(text).substr(begin, end - begin));
  const auto old = trim(old_value);
  const bool is_plain = written.find_first_of("\\\r\n") == std::string_view::npos && written.starts_with(key) &&
                        !old.empty() && written.ends_with(old);
  if (is_plain)
    return draft.replace(written.data() - text.data() + written.size() - old.size(), old.size(), escaped(value));
  draft.append_line(fmt::format("{}{}{}", key, usual_separator(text), escaped(value)));
}

bool set_directive(Draft& draft, int line, std::string_view block, std::string_view key, std::string_view value) {
  static constexpr const char* blanks = " \t\r\n";
  const std::string text = draft.text();
  if (line > 0) {
    const auto [begin, end] = draft.span_of(line);
    const auto name = text.find(key, begin);
    const auto old = name < end ? text.find_first_not_of(blanks, name + key.size()) : end;
    if (old < end) draft.replace(old, std::min(text.find_first_of(" \t\r\n#", old), end) - old, value);
    return old < end;
  }
  const auto lines = lines_of(text);
  for (auto opening = lines.begin(); opening + 1 != lines.end(); ++opening) {
    const auto words = trim(opening->substr(0, opening->find('#')));
    if (words.substr(0, words.find_first_of(blanks)) != block || !words.ends_with('{')) continue;
    const auto indent = opening[1].substr(0, opening[1].find_first_not_of(" \t"));
    draft.replace(opening[1].data() - text.data(), 0, fmt::format("{}{} {}{}", indent, key, value, draft.newline()));
    return true;
  }
  return false;
}

}  // namespace mirrorlab::plan
