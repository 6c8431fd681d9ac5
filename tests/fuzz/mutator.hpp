#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/random.hpp"

namespace mirrorlab::fuzz {

// Edits text by the line, the word and the number. Edits of single bytes seldom get past a reader's first check.
class Mutator {
 public:
  Mutator(const std::vector<std::string>& seeds, std::vector<std::string> words);

  [[nodiscard]] std::string mutated(const std::string& text, unsigned seed) const;

 private:
  void change_key(std::string& line, Random& random) const;
  void change_value(std::string& line, Random& random) const;
  [[nodiscard]] std::string akin_to(const std::string& word, Random& random) const;

  std::vector<std::string> lines_;  // Of the seeds.
  std::vector<std::string> words_;
  std::multimap<std::string, int, std::less<>> places_;  // In `words_`.
};

}  // namespace mirrorlab::fuzz
