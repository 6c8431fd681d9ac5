// Targets that read one value, or a file's syntax without its meaning.
#include <re2/re2.h>

#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/quantity.hpp"
#include "replicator/core/topics.hpp"
#include "settings/aerospike/conf.hpp"
#include "settings/aerospike/lines.hpp"
#include "settings/broker_config.hpp"
#include "settings/client_config.hpp"
#include "settings/formats/json.hpp"
#include "settings/formats/syntax.hpp"
#include "settings/formats/yaml.hpp"
#include "settings/properties.hpp"
#include "settings/spark/quantities.hpp"
#include "testbed/plan/files/draft.hpp"
#include "testbed/plan/files/tree_edit.hpp"
#include "testbed/sweep/points.hpp"
#include "tests/fuzz/target.hpp"

namespace mirrorlab::fuzz {
namespace {

const Location here{"input", 1};

void require_sane(double number) { require(std::isfinite(number) && number >= 0, "a quantity is finite"); }

// A calibration is saved with three significant digits.
void read_time(const std::string& input) {
  const Duration time = parse_duration(input, here);
  require(time >= 0s, "a time is not negative");
  if (time > 1h) return;
  const auto written = format_duration(time);
  Duration again{};
  require(accepted([&] { again = parse_duration(written, here); }) && abs(again - time) <= time / 100,
          "a time that is written reads back", written);
}

void read_spark_quantity(const std::string& input) {
  using namespace settings::spark;
  if (const auto time = parse_time(input, 1ms))
    require(parse_time(spell_time(*time), 1ms) == time, "Spark's times read back");
  if (const auto size = parse_size(input, MiB))
    require(parse_size(spell_size(*size), MiB) == size, "Spark's sizes read back");
  if (const auto mended = mend_time(input, 1s)) require(parse_time(*mended, 1s).has_value(), "a mended time is one");
  if (const auto mended = mend_size(input, KiB)) require(parse_size(*mended, KiB).has_value(), "a mended size is one");
}

void quantity(const std::string& input) {
  accepted([&] { read_time(input); });
  accepted([&] { require(parse_bytes(input, here) >= 0, "a size is not negative"); });
  accepted([&] { require_sane(parse_rate(input, here)); });
  accepted([&] { require_sane(parse_volume(input, here).amount); });
  accepted([&] { require_sane(parse_load_rate(input, here).amount); });
  accepted([&] { require_sane(1 - parse_share(input, here)); });
  accepted([&] { require_sane(parse_number(input, here)); });
  accepted([&] { require(parse_whole(input, here, 1, 1LL << 62U) >= 1, "a whole number is within its range"); });
  read_spark_quantity(input);
  settings::aerospike::parse_number(input);
}

void version(const std::string& input) {
  if (const auto read = Version::parse(input)) require(Version::parse(read->text()) == read, "a version reads back");
  settings::Warnings warnings;
  accepted([&] { settings::parse_kafka_version(input, here, warnings); });
  accepted([&] { settings::aerospike::parse_release(input, here); });
  const auto name = settings::parse_client(input, here, warnings).name();
  require(settings::parse_client(name, here, warnings).name() == name, "a client's name reads back");
}

// The first line is a list of patterns, and the others are topics.
void pattern(const std::string& input) {
  const auto lines = split(input, '\n');
  const auto patterns = split(lines.front(), ',');
  for (const auto& each : patterns) {
    if (core::pattern_problem(each)) return;
  }
  const core::TopicPolicy policy({.source_alias = "A", .target_alias = "B", .include = patterns});
  for (const auto& topic : lines) {
    const bool included = policy.select(topic) != core::Selection::not_included;
    for (const auto& each : patterns) {
      const core::TopicPolicy alone({.source_alias = "A", .target_alias = "B", .include = {each}});
      // Java joins the patterns too, so that a flag or a quotation reaches into the next.
      if (lines.front().find("(?") != std::string::npos || lines.front().find("\\Q") != std::string::npos) continue;
      require(included || alone.select(topic) == core::Selection::not_included, "a list matches what its parts do");
    }
  }
}

void axis(const std::string& input) {
  accepted([&] { require(!sweep::parse_axis(input).empty(), "an axis has a point"); });
  require(!sweep::parse_point(input).empty(), "a point has a setting");
}

std::optional<std::string> value_of(const std::string& properties, std::string_view key) {
  for (const auto& entry : settings::read_properties(properties, "input", {})) {
    if (entry.key == key) return entry.value;
  }
  return std::nullopt;
}

void properties(const std::string& input) {
  settings::Warnings warnings;
  const auto entries = settings::read_properties(input, "input", warnings);
  if (entries.empty()) return;
  const auto& [key, value, where] = entries[input.size() % entries.size()];
  const auto line = settings::setting_line(settings::Syntax::properties, "key", value);
  require(accepted([&] { require(value_of(line, "key") == value, "a line that is advised sets its value", line); }),
          "a line that is advised can be read", line);

  static const RE2 ordinary(R"([a-zA-Z][\w.>-]*)");
  if (!RE2::FullMatch(key, ordinary)) return;
  plan::Draft draft(input);
  plan::set_property(draft, where.line, value, key, "42");
  require(trim(value_of(draft.text(), key).value_or("")) == "42", "an edit sets its key", draft.text());
  const auto edited = settings::read_properties(draft.text(), "input", {});
  require(edited.size() == entries.size(), "an edit adds and removes no key", draft.text());
  for (const auto& entry : entries) {
    const auto same = [&](const settings::Entry& other) {
      return other.key == entry.key && other.value == entry.value;
    };
    require(entry.key == key || std::ranges::any_of(edited, same), "an edit changes no other key", draft.text());
  }
  require(value == "42" || !draft.hunks().empty(), "an edit shows in the patch");
}

// Writers put U+FFFD for what is not UTF-8.
bool is_utf8(const std::string& text) { return settings::json_text(text).find("\uFFFD") == std::string::npos; }

// The steps to the last value of the tree.
plan::Steps last_path(const settings::Node& node) {
  if (node.children.empty()) return {};
  auto steps = last_path(node.children.back());
  const bool is_list = node.is(settings::Node::Kind::list);
  steps.insert(steps.begin(), is_list ? std::to_string(node.children.size() - 1) : node.children.back().key);
  return steps;
}

void edit_tree(const std::string& input, const settings::Node& root) {
  auto steps = last_path(root);
  if (steps.empty()) return;
  if (input.size() % 2 == 0) steps.back() = "added";
  plan::Draft draft(input);
  if (!plan::set_in_tree(draft, {}, steps, "42"))
    return require(draft.text() == input, "a failed edit leaves no trace");
  require(draft.text() == input || !draft.hunks().empty(), "an edit shows in the patch");
}

void yaml(const std::string& input) {
  accepted([&] { settings::parse_manifests(input, "input", {}); });
  accepted([&] { settings::parse_flow_value(input, here); });
  if (const auto line = input.substr(0, input.find('\n')); is_utf8(line)) {
    const auto written = settings::setting_line(settings::Syntax::yaml, "key", line);
    std::string again;
    require(accepted([&] { again = settings::parse_yaml(written, "input").children.at(0).text; }) && again == line,
            "a scalar that is written reads back", written);
  }
  edit_tree(input, settings::parse_yaml(input, "input"));
}

void json(const std::string& input) {
  if (is_utf8(input)) {
    const auto written = "{" + settings::setting_line(settings::Syntax::json, "key", input) + "}";
    std::string again;
    require(accepted([&] { again = settings::parse_json(written, "input", {}).children.at(0).text; }) && again == input,
            "a string that is written reads back", written);
  }
  edit_tree(input, settings::parse_json(input, "input", {}));
}

}  // namespace

std::vector<Target> value_targets() {
  return {{"quantity", quantity, R"(\A[-+]?[\d.,e]+ ?[a-zA-Z%/]{0,11}\z)"},
          {"version", version, R"(\A(java-|librdkafka-)?\d+(\.\d+){1,3}\z)"},
          {"pattern", pattern, R"(\A[^\s=:]{0,30}(\.\*|\(\?|\\\\|\]\+)[^\n=]{0,30}\z)", {"orders.*, a|b\norders\nb"}},
          {"axis", axis, R"(\A[\w.]+=[^\n]*,[^\n]*\z)"},
          {"properties", properties, R"(\A(#.*\n|\n)*[\w>-]+\.[\w.>-]+ ?=.*\n)"},
          {"yaml", yaml, R"((?m)\A(#.*\n|\n)*(version|apiVersion):)"},
          {"json", json, R"(\A\s*\[?\{\s*")"}};
}

}  // namespace mirrorlab::fuzz
