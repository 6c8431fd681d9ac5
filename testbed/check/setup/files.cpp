#include "testbed/check/setup/files.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace mirrorlab::check {
namespace {

// Each word may leave a choice to the contents, as `mirror` does between its formats. The first is the fallback.
std::vector<settings::FileKind> kinds_named(const std::string& word) {
  using enum settings::FileKind;
  static const std::map<std::string, std::vector<settings::FileKind>> kinds{
      {"aerospike", {aerospike}},
      {"asinfo", {xdr_statistics}},
      {"broker", {broker}},
      {"cdc", {producer}},
      {"connector", {connector}},
      {"consumer", {consumer}},
      {"mm2", {mirror}},
      {"mirror", {mirror, connector, strimzi, worker}},
      {"producer", {producer}},
      {"spark", {spark}},
      {"strimzi", {strimzi}},
      {"worker", {worker}},
      {"xdr", {aerospike, xdr_statistics}}};
  if (const auto found = kinds.find(word); found != kinds.end()) return found->second;
  std::vector<std::string> words;
  for (const auto& kind : kinds) words.push_back(kind.first);
  throw InputError({"--kind"}, "'" + word + "' is not a kind of file", "give one of " + join(words, ", "));
}

settings::FileKind kind_of(const InputFile& file, const std::vector<settings::FileKind>& allowed) {
  if (allowed.empty()) return settings::tell_kind(file.bytes, file.name);
  try {
    const auto told = settings::tell_kind(file.bytes, file.name);
    return std::ranges::count(allowed, told) > 0 ? told : allowed.front();
  } catch (const InputError&) {
    return allowed.front();  // Its own reader knows best what is wrong with it.
  }
}

}  // namespace

std::string_view name_of(settings::FileKind kind) {
  constexpr std::array names{"mm2",     "broker", "worker",    "connector", "consumer", "producer",
                             "strimzi", "spark",  "aerospike", "asinfo",    "other"};
  return names.at(static_cast<std::size_t>(kind));
}

FileSetup read_files(const Request& request) {
  const auto allowed = request.options.kind ? kinds_named(*request.options.kind) : std::vector<settings::FileKind>{};
  FileSetup setup;
  for (const auto& file : request.files) {
    const auto is_same = [&](const File& known) { return known.name == file.name && known.side == file.side; };
    if (std::ranges::any_of(setup.files, is_same)) continue;
    try {
      setup.files.push_back({file, kind_of(file, allowed)});
    } catch (const InputError& error) {
      setup.unreadable.push_back(error.diagnostic());
    }
  }
  return setup;
}

void FileSetup::read_as(const std::string& file, const std::string& version) {
  for (auto& known : files) {
    if (known.name == file) known.version = version;
  }
}

}  // namespace mirrorlab::check
