// libFuzzer's entry points. It leaves arguments with two dashes to the program:
//
//   --list            Prints the targets' names.
//   --target=NAME     Chooses one.
//   --seed-into=DIR   First writes its seeds there.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <span>

#include "tests/fuzz/mutator.hpp"
#include "tests/fuzz/seeds.hpp"
#include "tests/fuzz/target.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace mirrorlab::fuzz {
namespace {

std::optional<Target> chosen;
std::optional<Mutator> mutator;

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& some : {value_targets(), config_targets(), stored_targets()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

std::optional<std::string> option(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return std::string(argument.substr(prefix.size()));
  }
  return std::nullopt;
}

void initialise(std::span<char*> arguments) {
  const auto targets = all_targets();
  if (option(arguments, "--list")) {
    for (const Target& target : targets) fmt::print("{}\n", target.name);
    std::exit(0);
  }
  const auto found = std::ranges::find(targets, option(arguments, "--target=").value_or(""), &Target::name);
  if (found == targets.end()) {
    fmt::print(stderr, "choose a target with --target=NAME; --list names them\n");
    std::exit(2);
  }
  chosen = *found;
  const auto seeds = seeds_of(*chosen);
  require(!seeds.empty(), "every target has seeds");
  mutator.emplace(seeds, words_of_readers());
  if (const auto folder = option(arguments, "--seed-into=")) {
    for (std::size_t index = 0; index < seeds.size(); ++index)
      std::ofstream(fmt::format("{}/seed-{}", *folder, index), std::ios::binary) << seeds[index];
  }
}

}  // namespace

void require(bool holds, std::string_view promise, std::string_view evidence) {
  if (holds) return;
  fmt::print(stderr, "ERROR: this should hold but does not: {}\n{}\n", promise, evidence);
  std::abort();
}

void require_helpful(const Diagnostic& diagnostic) {
  require(!diagnostic.cause.empty() && !diagnostic.fix.empty(), "a refusal has a cause and a fix", diagnostic.text());
}

}  // namespace mirrorlab::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  mirrorlab::fuzz::initialise({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mirrorlab::fuzz;
  accepted([&] { chosen->run({data, data + size}); });
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  if (seed % 3 == 0) return LLVMFuzzerMutate(data, size, most);
  const auto text = mirrorlab::fuzz::mutator->mutated({data, data + size}, seed).substr(0, most);
  std::ranges::copy(text, data);
  return text.size();
}
