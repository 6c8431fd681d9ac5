#include "testbed/init/init.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "experiment/source.hpp"
#include "settings/formats/json.hpp"
#include "testbed/init/compose.hpp"
#include "testbed/init/survey.hpp"

namespace mirrorlab::init {
namespace {

namespace fs = std::filesystem;

void require_free(const std::string& path, const Request& request, const Inputs& inputs) {
  std::error_code ignored;
  for (const auto& input : inputs.paths) {
    if (!fs::equivalent(path, input, ignored)) continue;
    throw InputError({"--out"}, fmt::format("'{}' is one of the files that the scenario is made from", path),
                     "name another file");
  }
  require_writable(path, {"--out"});
  if (request.force || !fs::exists(fs::symlink_status(path, ignored)) || fs::is_other(path, ignored)) return;
  throw InputError({path}, "this file exists already", "name another with --out, or add --force to replace it");
}

// The scenario's lines mean nothing to a user who never gets to see it.
std::vector<std::string> warnings_on_reading(ScenarioSource source) {
  try {
    return read_scenario(source).warnings;
  } catch (const InputError& error) {
    const auto& [where, cause, fix] = error.diagnostic();
    if (where.file != source.name) throw;
    throw InputError({}, "no scenario that runs can be made of this: " + cause, fix);
  }
}

std::string json_list(const std::vector<std::string>& texts) {
  std::vector<std::string> items;
  for (const auto& text : texts) items.push_back(settings::json_text(text));
  return "[" + join(items, ", ") + "]";
}

}  // namespace

Draft write_scenario(const Request& request, const Progress& progress) {
  const bool to_file = request.out != "-";
  const fs::path out = to_file ? request.out : "scenario.yaml";
  const fs::path folder = out.has_parent_path() ? out.parent_path() : ".";
  settings::Warnings warnings;
  Inputs inputs = read_inputs(request, folder.string());
  if (to_file) require_free(request.out, request, inputs);
  if (request.bootstrap) inputs.fleet = survey(request, progress, warnings);

  const auto table_name = out.stem().string() + "-topics.csv";
  const auto table_path = (out.parent_path() / table_name).string();
  const Composition made = compose(inputs, request, table_name, warnings);
  ScenarioSource source{.name = out.string(), .text = made.text, .folder = fs::absolute(folder).string()};
  if (!made.table.empty()) {
    std::error_code ignored;
    if (!to_file || fs::is_other(out, ignored) || fs::is_other(table_path, ignored)) {
      throw InputError({"--out"}, "so many topics need a table beside the scenario", "name a file to write");
    }
    require_free(table_path, request, inputs);
    source.files[table_name] = made.table;
  }

  Draft draft{.text = made.text, .guesses = made.guesses, .warnings = warnings_on_reading(std::move(source))};
  for (const auto& warning : warnings) draft.warnings.push_back(warning.text());
  if (!to_file) return draft;
  draft.written = {request.out};
  if (made.table.empty()) {
    write_file(request.out, made.text);
  } else {
    replace_files({{draft.written.emplace_back(table_path), made.table}, {request.out, made.text}});
  }
  return draft;
}

std::string to_json(const Draft& draft) {
  using settings::json_text;
  std::vector<std::string> guesses;
  for (const auto& [path, value, line, reason] : draft.guesses) {
    guesses.push_back(fmt::format(R"({{"path": {}, "value": {}, "line": {}, "reason": {}}})", json_text(path),
                                  json_text(value), line, json_text(reason)));
  }
  return fmt::format(R"({{"version": 1, "written": {}, "guesses": [{}], "warnings": {}, "scenario": {}}})",
                     json_list(draft.written), join(guesses, ", "), json_list(draft.warnings), json_text(draft.text));
}

}  // namespace mirrorlab::init
