#include "testbed/report/html_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "testbed/report/markup.hpp"

namespace mirrorlab::report {
namespace {

constexpr std::ptrdiff_t most_rows = 1000;

constexpr std::string_view style_sheet = R"(
:root { color-scheme: light dark; --ink: #1c2126; --faint: #5a646e; --rule: #d8dde2; --panel: #f4f6f8; --paper: #fff;
        --good: #14713d; --caution: #8a5a00; --bad: #b3261e }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e3e7eb; --faint: #9aa5b0; --rule: #39414a; --panel: #1f252b; --paper: #14181c;
          --good: #6fd49a; --caution: #e8b64c; --bad: #ff8a80 }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 1160px;
       margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1rem; color: var(--faint); margin: 0 }
h2 { font-size: 1.15rem; margin: 2rem 0 .6rem; padding-bottom: .2rem; border-bottom: 1px solid var(--rule) }
p, li { max-width: 60rem }
.headline { font-size: 1.6rem; font-weight: 700; margin: .2rem 0 .6rem }
.good { color: var(--good) } .caution { color: var(--caution) } .bad { color: var(--bad) }
pre { background: var(--panel); padding: .6rem .9rem; border-radius: 4px; white-space: pre-wrap }
.table { overflow-x: auto; margin: .5rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: break-word }
th, td { text-align: left; vertical-align: top; padding: .15rem 1.2rem .15rem 0; border-bottom: 1px solid var(--rule) }
dl { columns: 17rem; column-gap: 2rem }
dl div { display: flex; justify-content: space-between; gap: 1rem; break-inside: avoid;
         border-bottom: 1px solid var(--rule) }
dt { color: var(--faint) } dd { margin: 0 }
details { margin: .4rem 0 } summary { cursor: pointer }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); gap: 1rem }
figure { margin: 0; break-inside: avoid }
.key { color: var(--faint); font-size: .85rem; margin-left: .6rem }
.key i { display: inline-block; width: 1.2rem; margin-right: .3rem; vertical-align: middle; border-top-width: 3px }
svg text { font-size: 11px; fill: var(--faint) } svg .label { fill: var(--bad) }
.grid { stroke: var(--rule); fill: none }
.mark rect { fill: var(--bad); opacity: .1 } .mark path { stroke: var(--bad); opacity: .7 }
.trace { fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linejoin: round; stroke-linecap: round }
.dashed { stroke-dasharray: 5 4 } .dots { stroke-width: 8 } .bars { fill: currentColor; stroke: none }
)";

std::string_view class_of(Tone tone) {
  constexpr std::array names{"plain", "plain", "good", "caution", "bad"};
  return names.at(static_cast<std::size_t>(tone));
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string table_row(std::string_view tag, const HtmlPage::Row& cells) {
  std::string row = "<tr>";
  for (const auto& cell : cells) row += element(tag, cell);
  return row + "</tr>\n";
}

}  // namespace

void HtmlPage::headline(std::string_view text, Tone tone) {
  body_ += fmt::format("<p class=\"headline {}\">{}</p>\n", class_of(tone), escaped(text));
}

void HtmlPage::heading(std::string_view text) { body_ += element("h2", text) + "\n"; }

void HtmlPage::paragraph(std::string_view text, Tone tone) {
  body_ += fmt::format("<p class=\"{}\">{}</p>\n", class_of(tone), escaped(text));
}

void HtmlPage::code(std::string_view text) { body_ += element("pre", text) + "\n"; }

void HtmlPage::list(const std::vector<std::string>& items) {
  body_ += "<ul>";
  for (const auto& item : items) body_ += element("li", item) + "\n";
  body_ += "</ul>\n";
}

void HtmlPage::table(const Row& header, const std::vector<Row>& rows) {
  const auto shown = std::min(std::ssize(rows), most_rows);
  body_ += "<div class=\"table\"><table>" + table_row("th", header);
  for (std::ptrdiff_t row = 0; row < shown; ++row) body_ += table_row("td", rows[row]);
  body_ += "</table></div>\n";
  if (shown < std::ssize(rows)) paragraph(fmt::format("--json has {}.", counted(std::ssize(rows) - shown, "more row")));
}

void HtmlPage::grid(const std::vector<std::pair<std::string, std::string>>& pairs) {
  body_ += "<dl>";
  for (const auto& [name, value] : pairs) body_ += "<div>" + element("dt", name) + element("dd", value) + "</div>\n";
  body_ += "</dl>\n";
}

void HtmlPage::charts(const std::vector<Chart>& charts) {
  body_ += "<div class=\"charts\">";
  for (const Chart& chart : charts) body_ += figure_of(chart) + "\n";
  body_ += "</div>\n";
}

void HtmlPage::begin_fold(std::string_view summary) { body_ += "<details>" + element("summary", summary) + "\n"; }

void HtmlPage::end_fold() { body_ += "</details>\n"; }

std::string HtmlPage::text() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     escaped(title_), style_sheet, body_);
}

}  // namespace mirrorlab::report
