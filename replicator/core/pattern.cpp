#include "replicator/core/pattern.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace mirrorlab::core {
namespace {

// Matching takes time in proportion to a pattern's steps, which only a counted repetition can make many.
constexpr std::size_t steps_a_character = 12;
constexpr std::size_t most_repeated_steps = 100'000;

std::shared_ptr<const RE2> compile(std::string_view pattern) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(256 * MiB);  // A list may name thousands of topics.
  return std::make_shared<RE2>(re2::StringPiece(pattern.data(), pattern.size()), options);
}

enum class Reading { same, plain_group, java_only, invalid };

// A piece of syntax, and how Java's reading of it compares with RE2's.
struct Syntax {
  const char* shape;
  Reading reading;
  const char* name = "";
};

// The first that fits is taken. A class is one piece, unless it holds another or an intersection.
constexpr std::array syntaxes{
    Syntax{R"(\\Q.*?(?:\\E|$))", Reading::same},
    Syntax{R"(\(\?[=!])", Reading::java_only, "a look-ahead"},
    Syntax{R"(\(\?<[=!])", Reading::java_only, "a look-behind"},
    Syntax{R"(\(\?>)", Reading::java_only, "an atomic group"},
    Syntax{R"(\(\?<[a-zA-Z][a-zA-Z0-9]*>)", Reading::plain_group},
    Syntax{R"(\(\?P)", Reading::invalid, "Java has no (?P group"},
    Syntax{R"(\(\?[ims-]*[duxU][imsduxU-]*[:)])", Reading::java_only, "a flag other than i, m and s"},
    Syntax{R"(\\[1-9]|\\k<)", Reading::java_only, "a back-reference"},
    Syntax{R"(\\[pP]\{[LMNPSZC][a-z]?\}|\\x\{[0-9a-fA-F]+\})", Reading::same},
    Syntax{R"(\\[pP]\{[^}]*\}|\\[cehuGHNRVXZ])", Reading::java_only, "this escape"},
    Syntax{R"(\\C)", Reading::invalid, "Java has no \\C"},
    Syntax{R"(\\.)", Reading::same},
    Syntax{R"(\[\^?\]?(?:\\.|[^\\\[\]])*(?:\[|&&))", Reading::java_only, "a class within a class"},
    Syntax{R"(\[\^?\]?(?:\\.|[^\\\]])*\])", Reading::same},
    Syntax{R"((?:[*+?]|\{\d+(?:,\d*)?\})\+)", Reading::java_only, "a possessive quantifier"},
    Syntax{R"(\{\d+(?:,\d*)?\})", Reading::same},
    Syntax{R"(\{)", Reading::invalid,
           "a { starts no whole repetition (the list is split at every comma, so {1,3} cannot be written)"},
};

// Takes the next piece off the front of `rest`.
Syntax take_piece(re2::StringPiece& rest) {
  static const auto shapes = [] {
    std::vector<std::shared_ptr<const RE2>> compiled;
    compiled.reserve(syntaxes.size());
    for (const auto& syntax : syntaxes) compiled.push_back(compile(syntax.shape));
    return compiled;
  }();
  if (std::string_view("\\([{*+?").find(rest[0]) != std::string_view::npos) {
    for (std::size_t index = 0; index < syntaxes.size(); ++index) {
      if (RE2::Consume(&rest, *shapes[index])) return syntaxes.at(index);
    }
  }
  rest.remove_prefix(1);
  return {"", Reading::same};
}

struct Translation {
  std::shared_ptr<const RE2> compiled;
  std::optional<std::string> problem;
};

Translation invalid(std::string_view why) {
  return {.problem = fmt::format("it is not a valid regular expression: {}", why)};
}

Translation unsupported(std::string_view what, std::string_view text) {
  return {.problem = fmt::format("it uses {}, {}, which is valid in Java but not supported by Mirrorlab; write it "
                                 "more plainly, and use topics.exclude to leave topics out",
                                 what, text)};
}

Translation translate(std::string_view pattern) {
  std::string translated;
  re2::StringPiece rest(pattern.data(), pattern.size());
  while (!rest.empty()) {
    const auto start = pattern.size() - rest.size();
    const auto syntax = take_piece(rest);
    const auto piece = pattern.substr(start, pattern.size() - rest.size() - start);
    if (syntax.reading == Reading::java_only) return unsupported(syntax.name, piece);
    if (syntax.reading == Reading::invalid) return invalid(syntax.name);
    translated += syntax.reading == Reading::plain_group ? "(" : piece;
  }
  auto compiled = compile(translated);
  if (compiled->error_code() == RE2::ErrorPatternTooLarge ||
      std::cmp_greater(compiled->ProgramSize(), most_repeated_steps + steps_a_character * pattern.size())) {
    return {.problem = fmt::format("its repetitions come to over {} steps", format_count(most_repeated_steps))};
  }
  if (compiled->ok()) return {.compiled = std::move(compiled)};
  if (compiled->error_code() == RE2::ErrorRepeatArgument && compiled->error_arg() == "*") {
    return invalid("a * has nothing before it to repeat (.* matches any name)");
  }
  return invalid(compiled->error());
}

}  // namespace

PatternList::PatternList(const std::vector<std::string>& patterns) {
  if (patterns.empty()) return;
  auto [compiled, problem] = translate(join(patterns, "|"));
  if (problem) {
    throw InputError({}, "a list of patterns cannot be used once it is joined with |, as MirrorMaker does: " + *problem,
                     "write them more plainly");
  }
  compiled_ = std::move(compiled);
}

bool PatternList::matches(std::string_view name) const {
  return compiled_ && RE2::FullMatch(re2::StringPiece(name.data(), name.size()), *compiled_);
}

std::optional<std::string> PatternList::problem(std::string_view pattern) { return translate(pattern).problem; }

}  // namespace mirrorlab::core
