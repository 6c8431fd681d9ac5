#include <fmt/core.h>

#include <filesystem>

#include "experiment/bundle.hpp"
#include "experiment/files.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/reading.hpp"
#include "settings/file_kind.hpp"
#include "settings/formats/syntax.hpp"
#include "settings/properties.hpp"

namespace mirrorlab::reader {
namespace {

namespace fs = std::filesystem;

// One place where a named file may be. Nothing but `on_disk` may depend on the machine: the engine has only the
// source's `files`, and must choose the same place and show the same name.
struct Place {
  std::string key;  // In ScenarioSource::files.
  std::string shown;
  std::optional<fs::path> on_disk;
  bool in_bundle = false;
};

std::vector<Place> places_for(const ScenarioSource& source, const Node& node) {
  const auto path = text_of(node);
  Place beside{
      .key = path, .shown = (fs::path(source.name).parent_path() / path).string(), .in_bundle = source.bundled};
  if (source.folder && !source.bundled) beside.on_disk = fs::path(*source.folder) / path;
  if (!node.is_override()) return {beside};

  // A shell completes paths from the current directory, and a bundled scenario has no other.
  Place here{.key = "--set " + path, .shown = path};
  if (source.folder) here.on_disk = path;
  if (source.bundled) return {here, beside};
  return {beside, here};
}

std::optional<std::string> fetch(const Place& place, const Location& named_at) {
  if (place.in_bundle) {
    const auto path = fs::path(place.key).lexically_normal().string();
    for (const auto& file : bundled_files()) {
      if (file.path == path) return std::string(file.bytes);
    }
  }
  std::error_code ignored;
  if (!place.on_disk || fs::status(*place.on_disk, ignored).type() == fs::file_type::not_found) return std::nullopt;
  return read_file(place.on_disk->string(), named_at);
}

}  // namespace

NamedFile open_file(Reading& reading, const Node& path) {
  auto& files = reading.source.files;
  const auto places = places_for(reading.source, path);
  for (const auto& place : places) {
    if (!files.contains(place.key)) {
      auto bytes = fetch(place, path.where);
      if (!bytes) continue;
      files[place.key] = std::move(*bytes);
    }
    reading.named_bytes += files[place.key].size();
    if (reading.named_bytes > limits::named_bytes) {
      path.refuse(fmt::format("the files that the scenario names come to over {} MiB", limits::named_bytes / MiB),
                  "name fewer, or smaller ones");
    }
    return {place.shown, files[place.key]};
  }
  path.refuse(fmt::format("{}: there is no file '{}'", path.key, places.front().shown),
              "correct the path; it is relative to the scenario's folder");
}

NamedFile open_config_file(Reading& reading, const Node& path) {
  auto file = open_file(reading, path);
  require_few_lines(file.bytes, file.name);
  return file;
}

settings::Entries read_config_files(Reading& reading, const Node* paths) {
  settings::Entries entries;
  if (paths == nullptr) return entries;
  for (const auto* path : one_or_more(*paths)) {
    const auto file = open_config_file(reading, *path);
    if (settings::syntax_of(file.bytes) != settings::Syntax::properties) {
      throw InputError({file.name}, "this is JSON or a Kubernetes manifest, and properties are read here",
                       "name a properties file; a connector or a KafkaMirrorMaker2 goes to a pipeline of kind mirror");
    }
    const auto more = settings::read_properties(file.bytes, file.name, reading.warnings);
    settings::warn_if_empty(more, file.name, reading.warnings);
    entries.insert(entries.end(), more.begin(), more.end());
    require_few_settings(entries.size(), {file.name});
  }
  return entries;
}

}  // namespace mirrorlab::reader
