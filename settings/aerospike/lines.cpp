#include "settings/aerospike/lines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings::aerospike {
namespace {

constexpr std::string_view blanks = " \t\n\r\f\v";

std::string_view without_comment(std::string_view text) { return text.substr(0, text.find('#')); }

// A stray word may be part of a password, so only what is spelt like a key is repeated.
bool is_spelt_like_key(std::string_view word) {
  return word.size() <= 60 && word.find('-') != std::string_view::npos &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_") == std::string_view::npos;
}

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (auto first = text.find_first_not_of(blanks); first != std::string_view::npos;) {
    const auto end = text.find_first_of(blanks, first);
    words.emplace_back(text.substr(first, end - first));
    first = text.find_first_not_of(blanks, end);
  }
  return words;
}

std::vector<Line> read_lines(std::string_view bytes, const std::string& file, Version version,
                             std::vector<Problem>& problems) {
  const auto refuse = [&](int line, std::string cause, std::string fix) {
    problems.push_back({Flaw::syntax, "", {{file, line}, std::move(cause), std::move(fix)}});
  };
  if (bytes.find('\0') != std::string_view::npos) {
    refuse(1, "the file is UTF-16 or binary, which Aerospike cannot read", "save it as UTF-8 with no byte-order mark");
    return {};
  }
  if (bytes.starts_with(byte_order_mark)) {
    refuse(1, "Aerospike takes the byte-order mark for part of a key, and does not start",
           "save the file as UTF-8 with no byte-order mark");
    bytes.remove_prefix(byte_order_mark.size());
  }
  const std::size_t longest = version < new_xdr ? 255 : 1023;
  std::vector<Line> lines;
  for (int number = 1; !bytes.empty(); ++number) {
    const auto text = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
    if (trim(text).find('\r') != std::string_view::npos) {
      refuse(number, "lines end in a bare carriage return here, so Aerospike reads them as one",
             "save it with LF line ends");
      return {};
    }
    for (auto cut = longest; cut < text.size(); cut += longest) {
      if (words_of(without_comment(text.substr(cut, longest))).empty()) continue;
      refuse(number,
             fmt::format("Aerospike reads {} characters at a time, and takes the rest of this line for a key", longest),
             "shorten the line, or split it if it is a comment");
      break;
    }
    const auto words = words_of(without_comment(text));
    if (!words.empty()) lines.push_back({{file, number}, words.front(), {words.begin() + 1, words.end()}});
  }
  return lines;
}

std::string describe_block(std::string_view path) {
  if (path.empty()) return "the top level";
  const auto parts = split(path, '/');
  if (parts.size() == 1) return fmt::format("the `{}` block", path);
  return fmt::format("the `{}` block of `{}`", parts.back(), parts[parts.size() - 2]);
}

Problem unknown_key(const Line& line, std::span<const std::string_view> blocks, Version version) {
  const auto problem = [&](const std::string& key, const std::string& cause, std::string fix) {
    return Problem{Flaw::unknown_key, key, {line.where, cause + ", so Aerospike does not start", std::move(fix)}};
  };
  const std::string stem = line.key.substr(0, line.key.find_first_of("=:{"));
  std::vector<std::string> here;
  std::vector<std::string> homes;
  for (const Key& key : all_keys()) {
    if (!key.is_in(version)) continue;
    if (std::ranges::count(blocks, key.block) > 0) {
      here.emplace_back(key.name);
    } else if (key.name == line.key) {
      homes.push_back(describe_block(key.block));
    }
  }
  if (std::ranges::count(here, stem) > 0) {
    const char mark = line.key[stem.size()];
    return problem(stem, fmt::format("the `{}` is read as part of the key `{}`", mark, stem),
                   mark == '{' ? "put a blank before it" : "put a blank in its place");
  }
  const std::string place = blocks.size() == 1 ? describe_block(blocks.front()) : "XDR";
  if (!homes.empty()) {
    return problem(line.key, fmt::format("`{}` is not a key of {}", line.key, place),
                   "move it to " + join(homes, " or "));
  }
  auto plain = lowercase(stem);
  std::ranges::replace(plain, '_', '-');
  auto near = std::ranges::count(here, plain) > 0 ? plain : nearest(plain, here);
  if (std::ranges::count(here, "xdr-" + plain) > 0) near = "xdr-" + plain;
  const bool shown = is_spelt_like_key(line.key) || (near && stem == line.key && line.key.size() <= near->size() + 2);
  return problem(shown ? line.key : "",
                 fmt::format("{} is not a key of {}", shown ? "`" + line.key + "`" : "this line's first word", place),
                 near ? fmt::format("did you mean `{}`?", *near) : "remove the line");
}

}  // namespace mirrorlab::settings::aerospike
