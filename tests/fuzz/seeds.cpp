#include "tests/fuzz/seeds.hpp"

#include <re2/re2.h>

#include <filesystem>
#include <set>

#include "experiment/source.hpp"
#include "tests/testbed/check/fixture.hpp"

namespace mirrorlab::fuzz {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

std::set<fs::path> files_in(std::initializer_list<const char*> folders) {
  std::set<fs::path> files;
  for (const char* folder : folders) {
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(MIRRORLAB_SOURCE_DIR) / folder)) {
      if (entry.is_regular_file() && entry.path().extension() != ".pyc") files.insert(entry.path());
    }
  }
  return files;
}

void add_matches(const std::string& text, const RE2& pattern, Texts& texts) {
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) texts.push_back(match);
}

// Each case without its findings, and each of its files alone.
void add_fixture(std::string fixture, Texts& texts) {
  static const RE2 a_case(R"((?m)^(== .*\n(?:[^=\n].*\n|\n)*))");
  static const RE2 findings(R"((?m)^-- findings\n(?:[^=\n].*\n|\n)*)");
  RE2::GlobalReplace(&fixture, findings, "");
  add_matches(fixture, a_case, texts);
  for (const auto& each : check::cases_in(fixture)) {
    for (const auto& file : each.request.files) texts.push_back(file.bytes);
  }
}

void add_strings(std::string source, Texts& texts) {
  static const RE2 raw(R"re((?s)R"\((.*?)\)")re");
  static const RE2 triple_quoted(R"re((?s)"""\\?\n?(.*?)""")re");
  static const RE2 quoted(R"re("([^"\n]*)")re");
  RE2::GlobalReplace(&source, R"(\\t)", "\t");
  for (const RE2* pattern : {&raw, &triple_quoted, &quoted}) add_matches(source, *pattern, texts);
}

Texts texts_of_project() {
  static const RE2 example(R"((?ms)^```\w*\n(.*?)^```)");
  Texts texts;
  for (const auto& path : files_in({"docs", "fidelity", "scenarios", "tests"})) {
    const auto contents = read_file(path, {});
    const auto ending = path.extension();
    if (contents.starts_with("== ")) {
      add_fixture(contents, texts);
    } else if (ending == ".md") {
      add_matches(contents, example, texts);
    } else if (ending == ".cpp" || ending == ".hpp" || ending == ".py") {
      add_strings(contents, texts);
    } else {
      texts.push_back(contents);
    }
  }
  return texts;
}

}  // namespace

Texts seeds_of(const Target& target) {
  const RE2 marker(target.marker);
  std::set<std::string> seeds(target.own_seeds.begin(), target.own_seeds.end());
  for (const auto& text : texts_of_project()) {
    if (RE2::PartialMatch(text, marker)) seeds.insert(text);
  }
  return {seeds.begin(), seeds.end()};
}

Texts words_of_readers() {
  const RE2 word(R"re("([A-Za-z][\w.+-]*|-X[\w:+-]*)")re");
  Texts words;
  for (const auto& path : files_in({"settings", "experiment"})) add_matches(read_file(path, {}), word, words);
  return words;
}

}  // namespace mirrorlab::fuzz
