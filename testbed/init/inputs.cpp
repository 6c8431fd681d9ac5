#include "testbed/init/inputs.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <filesystem>

#include "experiment/files.hpp"
#include "experiment/source.hpp"
#include "settings/file_kind.hpp"
#include "settings/formats/encoding.hpp"
#include "settings/properties.hpp"
#include "testbed/check/request.hpp"
#include "testbed/init/sheet.hpp"

namespace mirrorlab::init {
namespace {

namespace fs = std::filesystem;

using check::Side;
using settings::FileKind;

bool is_table(const std::string& text, const std::string& path) {
  static const RE2 header(
      R"((?im)^(?:[^#!=\n]*[,;\t|])?[ "]*topic[\w ]*"? *[,;\t|][^=\n]*partition|^[^#!=\n]*partition[^=\n]*[,;\t|][ "]*topic)");
  const auto extension = fs::path(path).extension();
  return extension == ".csv" || extension == ".tsv" || RE2::PartialMatch(text, header);
}

// Relative, so that the two can move together.
std::string link_to(const std::string& path, const std::string& folder) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || path.starts_with("/dev/") || path.starts_with("/proc/")) {
    throw InputError({path}, "the scenario must name this file, and a pipe cannot be read again",
                     "save it to a file first");
  }
  const fs::path absolute = fs::absolute(path);
  // A link keeps its own name: what it points at may change, as in a mounted ConfigMap.
  const auto relative = fs::relative(absolute.parent_path(), folder, error) / absolute.filename();
  return error ? absolute.string() : relative.lexically_normal().string();
}

void add_fleet(Inputs& inputs, Fleet fleet, const Request& request) {
  if (inputs.fleet || request.bootstrap) {
    throw InputError(
        {fleet.origin},
        fmt::format("the topics come from {} already", inputs.fleet ? inputs.fleet->origin : "--bootstrap"),
        "give one table, one description or one live cluster");
  }
  inputs.fleet = std::move(fleet);
}

FileKind kind_of(const std::string& bytes, const std::string& path) {
  try {
    return settings::tell_kind(bytes, path);
  } catch (const settings::UnknownKind&) {
    throw InputError({path}, "this is not a config file, a topic table or what kafka-topics.sh --describe prints",
                     "check that it is the right file; a table starts with topic,partitions,rate,record_size");
  }
}

ConfigFiles& list_for(Inputs& inputs, FileKind kind, const check::InputFile& file) {
  switch (kind) {
    case FileKind::mirror:
    case FileKind::worker:
    case FileKind::connector:
    case FileKind::strimzi: return inputs.mirror;
    case FileKind::broker:
      if (file.side == Side::unstated) return inputs.any_broker;
      return file.side == Side::source ? inputs.source_broker : inputs.target_broker;
    case FileKind::producer: return inputs.producer;
    case FileKind::consumer: return inputs.consumer;
    case FileKind::spark: return inputs.spark;
    case FileKind::aerospike: return inputs.aerospike;
    case FileKind::xdr_statistics: return inputs.xdr_statistics;
    case FileKind::other: break;
  }
  throw InputError({file.name}, "this file sets nothing, or belongs to Kafka Streams, Log4j or ZooKeeper",
                   "leave it out");
}

void add_file(Inputs& inputs, check::InputFile file, const Request& request, const std::string& folder) {
  if (file.name == "-") file.name = "/dev/stdin";
  const auto& path = inputs.paths.emplace_back(file.name);
  auto bytes = read_file(path, {});
  const bool is_workbook = bytes.starts_with("PK\x03\x04");
  const auto text = is_workbook ? "" : settings::plain_text(bytes, path);
  const bool described = is_description(text);
  if (!described && !is_workbook && !is_table(text, path)) {
    require_few_lines(bytes, path);
    auto& list = list_for(inputs, kind_of(bytes, path), file);
    return list.push_back({path, link_to(path, folder), std::move(bytes)});
  }
  if (file.side == Side::target) {
    throw InputError({path}, "a target's topics are made by its mirror",
                     "give the source's topics, with no target= before them");
  }
  Fleet fleet = described ? read_description(bytes, path) : read_table(bytes, path);
  if (!described) fleet.table = link_to(path, folder);
  add_fleet(inputs, std::move(fleet), request);
}

}  // namespace

Inputs read_inputs(const Request& request, const std::string& folder) {
  if (request.files.empty() && !request.bootstrap) {
    throw InputError(
        {"command line"}, "there is nothing to make a scenario from",
        "name config files, a topic table or the output of kafka-topics.sh --describe, or give --bootstrap");
  }
  Inputs inputs;
  if (request.command_config) inputs.paths.push_back(*request.command_config);
  for (const auto& operand : request.files) add_file(inputs, check::named_file(operand), request, folder);
  return inputs;
}

settings::Entries entries_in(const ConfigFiles& files) {
  settings::Entries entries;
  settings::Warnings repeated;
  for (const auto& file : files)
    std::ranges::move(settings::read_properties(file.bytes, file.path, repeated), std::back_inserter(entries));
  if (!files.empty()) require_few_settings(entries.size(), {files.back().path});
  return entries;
}

std::string links_to(const ConfigFiles& files) {
  std::vector<std::string> links;
  for (const auto& file : files) links.push_back(file.link);
  return yaml_list(links);
}

}  // namespace mirrorlab::init
