#include <fmt/core.h>

#include <cctype>

#include "experiment/json.hpp"
#include "testbed/check/output.hpp"
#include "testbed/check/rules.hpp"

namespace mirrorlab::check {
namespace {

Json line_of(const Location& where) { return where.line > 0 ? Json(where.line) : Json(); }

Json json_of(const Finding& finding) {
  return {{"code", finding.code},        {"severity", name_of(finding.severity)},
          {"file", finding.where.file},  {"line", line_of(finding.where)},
          {"key", or_null(finding.key)}, {"message", finding.message},
          {"fix", finding.fix}};
}

Json json_of(const Effective& effective) {
  auto json = Json::object();
  for (const auto& [key, value, where, source] : effective.values) {
    json[key] = {{"value", value}, {"file", or_null(where.file)}, {"line", line_of(where)}, {"source", source}};
  }
  return json;
}

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char letter : path) {
    const bool plain = std::isalnum(letter) != 0 || std::string_view("/._-~").find(letter) != std::string_view::npos;
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

Json sarif_text(std::string_view text) { return Json::object({{"text", text}}); }

Json sarif_of(const NamedRule& rule) {
  return {{"id", rule.code},
          {"name", rule.name},
          {"shortDescription", sarif_text(rule.summary)},
          {"fullDescription", sarif_text(rule.why)}};
}

Json sarif_of(const Finding& finding) {
  // Code-scanning services drop a result that has no line.
  Json place;
  place["physicalLocation"]["artifactLocation"]["uri"] = uri_of(finding.where.file);
  place["physicalLocation"]["region"]["startLine"] = std::max(finding.where.line, 1);
  Json result{{"ruleId", finding.code},
              {"level", name_of(finding.severity)},
              {"message", sarif_text(finding.message + (finding.fix.empty() ? "" : ". Fix: " + finding.fix))},
              {"locations", Json::array({place})}};
  if (const auto* rule = find_rule(finding.code)) result["ruleIndex"] = rule - rules().data();
  return result;
}

}  // namespace

std::string to_json(const Report& report) {
  Json json{{"version", 1}, {"findings", Json::array()}, {"effective", Json::object()}, {"files", Json::array()}};
  for (const auto& finding : report.findings) json["findings"].push_back(json_of(finding));
  for (const auto& effective : report.effective) json["effective"][effective.name] = json_of(effective);
  for (const auto& file : report.files) {
    json["files"].push_back({{"file", file.name}, {"kind", file.kind}, {"version", or_null(file.version)}});
  }
  if (!report.unreadable.empty()) {
    const auto& [where, cause, fix] = report.unreadable.front();
    json["error"] = {{"file", where.file}, {"line", line_of(where)}, {"cause", cause}, {"fix", or_null(fix)}};
  }
  return ascii_indented(json);
}

std::string to_sarif(const Report& report) {
  Json run;
  auto& driver = run["tool"]["driver"] = {{"name", "mirrorlab"}, {"version", MIRRORLAB_VERSION}};
  for (const auto& rule : rules()) driver["rules"].push_back(sarif_of(rule));
  run["invocations"] = Json::array({Json::object({{"executionSuccessful", report.unreadable.empty()}})});
  run["results"] = Json::array();
  for (const auto& finding : report.findings) run["results"].push_back(sarif_of(finding));
  return ascii_indented({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                         {"version", "2.1.0"},
                         {"runs", Json::array({run})}});
}

}  // namespace mirrorlab::check
