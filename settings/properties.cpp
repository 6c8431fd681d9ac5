#include "settings/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

constexpr std::string_view blanks = " \t\f";
constexpr std::string_view save_without_mark = "save the file without a byte-order mark, or start it with a comment";

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

void require_text(std::string_view bytes, const std::string& file) {
  const bool marked = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const bool alternates = bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) &&
                          (bytes[0] == 0) == (bytes[2] == 0) && (bytes[1] == 0) == (bytes[3] == 0);
  if (marked || alternates) {
    throw InputError({file}, "the file is in UTF-16, which Kafka cannot read", "save it as UTF-8 or ASCII");
  }
  if (bytes.find('\0') != std::string_view::npos) {
    throw InputError({file}, "the file holds binary data, not properties", "name a text file of key=value lines");
  }
}

// Hands out logical lines: comments and blank lines dropped, continuations joined.
class Lines {
 public:
  explicit Lines(std::string_view bytes) : rest_(bytes) {}

  bool next(std::string& text, int& first_line) {
    text.clear();
    while (!rest_.empty()) {
      const auto line = skip_blanks(take_line());
      if (text.empty()) {
        if (line.empty() || line.front() == '#' || line.front() == '!') continue;
        first_line = number_;
      }
      text += line;
      const auto backslashes = line.size() - (line.find_last_not_of('\\') + 1);
      if (backslashes % 2 == 0) return true;
      text.pop_back();
    }
    return !text.empty();
  }

 private:
  std::string_view take_line() {
    const auto line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++number_;
    return line;
  }

  std::string_view rest_;
  int number_ = 0;
};

std::pair<std::string_view, std::string_view> split_line(std::string_view line) {
  std::size_t end = 0;
  while (end < line.size() && line[end] != '=' && line[end] != ':' &&
         blanks.find(line[end]) == std::string_view::npos) {
    end += line[end] == '\\' ? 2 : 1;
  }
  end = std::min(end, line.size());
  auto value = skip_blanks(line.substr(end));
  if (value.starts_with('=') || value.starts_with(':')) value = skip_blanks(value.substr(1));
  return {line.substr(0, end), value};
}

void append_utf8(std::string& text, unsigned code) {
  const auto append = [&](unsigned byte) { text += static_cast<char>(byte); };
  if (code < 0x80) return append(code);
  if (code < 0x800) {
    append(0xC0U | code >> 6U);
  } else {
    append(0xE0U | code >> 12U);
    append(0x80U | (code >> 6U & 0x3FU));
  }
  append(0x80U | (code & 0x3FU));
}

unsigned unicode_escape(std::string_view digits, const Location& where) {
  unsigned code = 0;
  const auto* const end = digits.data() + digits.size();
  if (digits.size() != 4 || std::from_chars(digits.data(), end, code, 16).ptr != end) {
    throw InputError(where, "\\u is not followed by four hexadecimal digits, so Java refuses the whole file",
                     "write a backslash as \\\\");
  }
  return code;
}

std::string unescape(std::string_view raw, const Location& where, bool& lost_backslash) {
  static constexpr std::string_view rightly_escaped = "\\=: \t#!\"'";
  std::string text;
  for (std::size_t at = 0; at < raw.size(); ++at) {
    if (raw[at] != '\\' || at + 1 == raw.size()) {
      text += raw[at];
      continue;
    }
    switch (const char letter = raw[++at]) {
      case 't': text += '\t'; break;
      case 'n': text += '\n'; break;
      case 'r': text += '\r'; break;
      case 'f': text += '\f'; break;
      case 'u':
        append_utf8(text, unicode_escape(raw.substr(at + 1, 4), where));
        at += 4;
        break;
      default:
        text += letter;
        lost_backslash = lost_backslash || rightly_escaped.find(letter) == std::string_view::npos;
    }
  }
  return text;
}

bool is_marked(const Entry& entry) { return entry.key.starts_with(byte_order_mark); }

bool has_spaced_arrow(const Entry& entry) { return entry.key.ends_with("->") || entry.value.starts_with("->"); }

// As a copy from a web page or a chat leaves them: a no-break space, or one of no width.
bool has_invisible_space(const Entry& entry) {
  const auto text = entry.key + entry.value;
  return text.find("\xC2\xA0") != std::string::npos || text.find("\xE2\x80\x8B") != std::string::npos;
}

// Java reads a mark before a comment or an empty line as a key of its own, which nothing asks for.
bool marks_nothing(std::string_view line) {
  if (!line.starts_with(byte_order_mark)) return false;
  line = skip_blanks(line.substr(byte_order_mark.size()));
  return line.empty() || line.front() == '#' || line.front() == '!';
}

void warn_of_misreading(const Entry& entry, bool lost_backslash, Remarks remarks) {
  if (is_marked(entry)) {
    remarks.warn(
        {Flaw::byte_order_mark, entry.where,
         fmt::format("the file starts with a byte-order mark, which Java reads as part of {}, so the line is ignored",
                     shown_key(entry)),
         std::string(save_without_mark)});
  } else if (has_spaced_arrow(entry)) {
    remarks.warn({Flaw::misread, entry.where, "a blank beside -> ends the key there, so the line is ignored",
                  "write the flow without blanks, as in A->B.enabled"});
  } else if (has_invisible_space(entry)) {
    remarks.warn({Flaw::misread, entry.where,
                  "this line holds a no-break or zero-width space, which Java keeps as part of the key or value",
                  "type the line again, with plain blanks"});
  } else if (lost_backslash) {
    remarks.warn({Flaw::misread, entry.where,
                  fmt::format("Java drops single backslashes from the line of {}: \\. is read as . and \\d as d",
                              shown_key(entry)),
                  "write each backslash twice"});
  }
}

Entries without_duplicates(Entries all, Remarks remarks) {
  std::map<std::string, int, std::less<>> last_line;
  for (const auto& entry : all) last_line[entry.key] = entry.where.line;
  Entries kept;
  for (auto& entry : all) {
    const int last = last_line[entry.key];
    if (last == entry.where.line) {
      kept.push_back(std::move(entry));
    } else if (!is_misread(entry)) {
      remarks.warn({Flaw::overridden, entry.where,
                    fmt::format("{} is set again on line {}, which wins", shown_key(entry), last),
                    "remove one of the two lines"});
    }
  }
  return kept;
}

}  // namespace

Entries read_properties(std::string_view bytes, const std::string& file, Remarks remarks) {
  require_text(bytes, file);
  Entries entries;
  Lines lines(bytes);
  Location where{file};
  for (std::string line; lines.next(line, where.line);) {
    const auto [key, value] = split_line(line);
    bool lost_backslash = false;
    Entry entry{unescape(key, where, lost_backslash), unescape(value, where, lost_backslash), where};
    if (marks_nothing(line)) continue;
    warn_of_misreading(entry, lost_backslash, remarks);
    entries.push_back(std::move(entry));
  }
  return without_duplicates(std::move(entries), remarks);
}

bool is_misread(const Entry& entry) { return is_marked(entry) || has_spaced_arrow(entry); }

void blame_byte_order_mark(const InputError& error, Entries entries,
                           const std::function<void(const Entries&)>& attempt) {
  const auto first = std::ranges::find_if(entries, is_marked);
  if (first == entries.end()) return;
  const Location where = first->where;
  for (auto& entry : entries) {
    if (!is_marked(entry)) continue;
    entry.key.erase(0, byte_order_mark.size());
    if (!entry.key.empty()) continue;
    // Blanks followed the mark, so the whole line became the value.
    const auto [key, value] = split_line(entry.value);
    entry = Entry{std::string(key), std::string(value), entry.where};
  }
  try {
    attempt(entries);
  } catch (const InputError& other) {
    if (other.diagnostic() == error.diagnostic()) return;
  }
  throw InputError(
      where,
      fmt::format("the file starts with a byte-order mark, which Java reads as part of the first key, so {}",
                  error.diagnostic().cause),
      std::string(save_without_mark));
}

}  // namespace mirrorlab::settings
