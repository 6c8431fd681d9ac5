#include "experiment/reader/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "experiment/reader/limits.hpp"

namespace mirrorlab::reader {
namespace {

void check_spelling(const std::string& name, const Node& node) {
  const auto reserved = [](char letter) {
    return static_cast<unsigned char>(letter) <= ' ' || std::string_view("/[]=,:").find(letter) != std::string::npos;
  };
  if (name.empty() || name.size() > limits::name_length || std::ranges::any_of(name, reserved)) {
    node.refuse(fmt::format("'{:.80}' cannot be a name", name),
                fmt::format("use up to {} letters, digits, - and _", limits::name_length));
  }
  if (is_section(name)) node.refuse(fmt::format("'{}' is the name of a section", name), "choose another name");
}

void add_site(Words& names, const std::string& name, const Node& node) {
  if (std::ranges::find(names, name) != names.end()) return;
  check_spelling(name, node);
  if (names.size() == limits::sites) node.refuse(fmt::format("there are over {} sites", limits::sites), "use fewer");
  names.push_back(name);
}

}  // namespace

const Words& top_level_keys() {
  static const Words keys{"version",    "description", "duration",  "warmup",          "drain", "seed",  "tick",
                          "first_tick", "load_factor", "network",   "stop_on_failure", "costs", "sites", "links",
                          "clusters",   "loads",       "pipelines", "faults",          "expect"};
  return keys;
}

const Words& named_sections() {
  static const Words sections{"links", "clusters", "loads", "pipelines", "faults"};
  return sections;
}

bool is_section(std::string_view key) {
  return key == "sites" || key == "costs" || key == "expect" || std::ranges::count(named_sections(), key) > 0;
}

std::vector<const Node*> things_in(const Node& root, std::string_view section) {
  const auto* map = root.find(section);
  return map != nullptr ? members_of(*map) : std::vector<const Node*>{};
}

Words site_names(const Node& root) {
  Words names;
  for (const auto* section : {"clusters", "pipelines"}) {
    for (const auto* thing : things_in(root, section)) {
      if (const auto* site = thing->find("site")) add_site(names, text_of(*site), *site);
    }
  }
  for (const auto* link : things_in(root, "links")) {
    const auto* between = link->find("between");
    if (between == nullptr) continue;
    for (const auto* site : items_of(*between)) add_site(names, text_of(*site), *site);
  }
  return names;
}

void check_names(const Node& root) {
  std::map<std::string, Location> seen;
  for (const auto& section : named_sections()) {
    const auto things = things_in(root, section);
    const std::int64_t most = section == "loads" || section == "faults" ? limits::loads_or_faults : limits::things;
    if (std::ssize(things) > most)
      things[most]->refuse(fmt::format("there are over {} {}", format_count(most), section), "use fewer");
    for (const auto* thing : things) {
      check_spelling(thing->key, *thing);
      const auto [first, fresh] = seen.emplace(thing->key, thing->where);
      if (fresh) continue;
      thing->refuse(fmt::format("the name '{}' is also used at {}", thing->key, first->second.text()),
                    "rename one of them; links, clusters, loads, pipelines and faults share their names");
    }
  }
}

}  // namespace mirrorlab::reader
