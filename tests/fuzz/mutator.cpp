#include "tests/fuzz/mutator.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>

#include "base/text.hpp"

namespace mirrorlab::fuzz {
namespace {

constexpr int neighbourhood = 40;

constexpr std::array edge_numbers{"0",
                                  "-1",
                                  "1",
                                  "2",
                                  "33",
                                  "1001",
                                  "2147483647",
                                  "2147483648",
                                  "4294967297",
                                  "9223372036854775807",
                                  "1e308",
                                  "1e-12",
                                  "1e-320",
                                  "0.0001",
                                  "1e9",
                                  "1e14",
                                  "-9223372036854775808",
                                  "18446744073709551615"};
constexpr std::array edge_words{"", "nan", "inf", "null", "true", "false", "${x}", "{}", "[]", "\"\"", ",", "*", "\\"};

template <typename Choices>
const auto& any_of(const Choices& choices, Random& random) {
  return choices[random.below(static_cast<int>(choices.size()))];
}

std::vector<std::string> lines_in(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text + "\n");
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_of_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' || letter == '-' || letter == '_';
}

// Replaces one of the line's runs of such letters with what `change` makes of it.
template <typename Change>
void change_run(std::string& line, bool (*belongs)(char), Random& random, const Change& change) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (belongs(line[at]) && (at == 0 || !belongs(line[at - 1]))) starts.push_back(at);
  }
  if (starts.empty()) return;
  const auto first = line.begin() + static_cast<std::ptrdiff_t>(any_of(starts, random));
  const auto end = std::find_if_not(first, line.end(), belongs);
  line.replace(first, end, change(std::string(first, end)));
}

void change_number(std::string& line, Random& random) {
  change_run(line, is_digit, random, [&](const std::string& /*number*/) { return any_of(edge_numbers, random); });
}

std::size_t start_of_value(const std::string& line) {
  constexpr const char* separators = "=: \t";
  const auto key_end = line.find_first_of(separators, line.find_first_not_of(" \t-"));
  return std::min(line.find_first_not_of(separators, key_end), line.size());
}

}  // namespace

Mutator::Mutator(const std::vector<std::string>& seeds, std::vector<std::string> words) : words_(std::move(words)) {
  for (const auto& seed : seeds) {
    for (auto& line : lines_in(seed)) lines_.push_back(std::move(line));
  }
  for (int place = 0; place < std::ssize(words_); ++place) places_.emplace(words_[place], place);
}

std::string Mutator::mutated(const std::string& text, unsigned seed) const {
  Random random(seed, "mutation");
  auto lines = lines_in(text);
  auto line = lines.begin() + random.below(static_cast<int>(lines.size()));
  switch (random.below(8)) {
    case 0: lines.erase(line); break;
    case 1: lines.insert(line + 1, any_of(lines_, random)); break;
    case 2: change_key(*line, random); break;
    case 3: change_value(*line, random); break;
    case 4:
    case 5: change_number(*line, random); break;
    default:
      line = lines.insert(line, std::string(*line));
      change_key(*line, random);
      change_value(*line, random);
  }
  return join(lines, "\n");
}

void Mutator::change_key(std::string& line, Random& random) const {
  change_run(line, is_of_word, random, [&](const std::string& word) { return akin_to(word, random); });
}

void Mutator::change_value(std::string& line, Random& random) const {
  const std::string& other = any_of(lines_, random);
  const std::array<std::string, 4> values{any_of(edge_numbers, random), any_of(edge_numbers, random),
                                          any_of(edge_words, random), other.substr(start_of_value(other))};
  line.replace(start_of_value(line), std::string::npos, any_of(values, random));
}

// Keeps any prefix, as in source.consumer., before a word that is known.
std::string Mutator::akin_to(const std::string& word, Random& random) const {
  for (std::size_t start = 0; start < word.size(); start = std::min(word.find('.', start), word.size()) + 1) {
    const auto [first, end] = places_.equal_range(word.substr(start));
    if (first == end) continue;
    const int place = std::next(first, random.below(static_cast<int>(std::distance(first, end))))->second;
    const int near = place - neighbourhood + random.below(2 * neighbourhood);
    return word.substr(0, start) + words_[std::clamp(near, 0, static_cast<int>(words_.size()) - 1)];
  }
  return any_of(words_, random);
}

}  // namespace mirrorlab::fuzz
