#include "replicator/live/config/placeholders.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "base/text.hpp"
#include "experiment/source.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::live {
namespace {

using settings::Entries;
using settings::Entry;

struct Placeholder {
  std::string provider;
  std::string path;
  std::string key;
};

std::optional<std::string> value_of(const Entries& entries, const std::string& key) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& one) { return one.key == key; });
  return found == entries.rend() ? std::nullopt : std::optional(found->value);
}

// Resolves the placeholders of one entry.
class Expander {
 public:
  Expander(const Entries& file, const Entry& entry) : file_(file), entry_(entry) {}

  [[nodiscard]] std::string expanded() const {
    static const RE2 pattern(R"((?s)(.*?)\$\{([^}]*?):(?:([^}]*?):)?([^}]*?)\})");
    re2::StringPiece rest(entry_.value);
    std::string result;
    std::string before;
    for (Placeholder found; RE2::Consume(&rest, pattern, &before, &found.provider, &found.path, &found.key);) {
      result += before + resolve(found);
    }
    return result.append(rest.data(), rest.size());
  }

 private:
  [[nodiscard]] std::string resolve(const Placeholder& placeholder) const {
    if (std::ranges::count(split(value_of(file_, "config.providers").value_or(""), ','), placeholder.provider) == 0) {
      refuse("its provider is not listed in config.providers", "list it there, and give config.providers.NAME.class");
    }
    const std::string name(trim(setting(placeholder, "class").value_or("")));
    const auto is = [&](const char* kind) {
      return name == fmt::format("org.apache.kafka.common.config.provider.{}ConfigProvider", kind);
    };
    if (is("File")) return from_file(placeholder);
    if (is("Directory")) return read_allowed(placeholder, std::filesystem::path(placeholder.path) / placeholder.key);
    if (is("EnvVar")) return from_environment(placeholder);
    refuse(fmt::format("config.providers.{}.class names none of Kafka's own providers", placeholder.provider),
           "use FileConfigProvider, DirectoryConfigProvider or EnvVarConfigProvider, with its package");
  }

  [[nodiscard]] std::string from_file(const Placeholder& placeholder) const {
    settings::Warnings unused;
    const auto entries =
        settings::read_properties(read_allowed(placeholder, placeholder.path), placeholder.path, unused);
    if (auto value = value_of(entries, placeholder.key)) return std::move(*value);
    refuse(fmt::format("{} has no key {}", placeholder.path, placeholder.key), "add it there");
  }

  [[nodiscard]] std::string from_environment(const Placeholder& placeholder) const {
    const auto allowed = setting(placeholder, "param.allowlist.pattern");
    if (allowed && !RE2::FullMatch(placeholder.key, RE2(*allowed, RE2::Quiet))) {
      refuse(fmt::format("{} does not match the provider's allowlist.pattern", placeholder.key), "widen the pattern");
    }
    if (const char* value = std::getenv(placeholder.key.c_str())) return value;
    refuse(fmt::format("the environment has no {}", placeholder.key), "export it");
  }

  [[nodiscard]] std::string read_allowed(const Placeholder& placeholder, const std::filesystem::path& path) const {
    const auto allowed = setting(placeholder, "param.allowed.paths").value_or("");
    const auto holds_it = [&](const std::string& folder) {
      const auto within = path.lexically_normal().lexically_relative(folder);
      return !within.empty() && *within.begin() != "..";
    };
    if (!trim(allowed).empty() && std::ranges::none_of(split(allowed, ','), holds_it)) {
      refuse(fmt::format("{} is outside the provider's allowed.paths", path.string()), "add its folder to them");
    }
    return read_file(path, entry_.where);
  }

  [[nodiscard]] std::optional<std::string> setting(const Placeholder& placeholder, std::string_view key) const {
    return value_of(file_, fmt::format("config.providers.{}.{}", placeholder.provider, key));
  }

  [[noreturn]] void refuse(const std::string& why, std::string fix) const {
    throw InputError(entry_.where,
                     fmt::format("the placeholder in {} has no value: {}", settings::shown_key(entry_), why),
                     std::move(fix));
  }

  const Entries& file_;
  const Entry& entry_;
};

}  // namespace

Entries expand_placeholders(Entries file) {
  const Entries written = file;
  for (Entry& entry : file) entry.value = Expander(written, entry).expanded();
  return file;
}

}  // namespace mirrorlab::live
