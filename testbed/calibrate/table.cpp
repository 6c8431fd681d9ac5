#include "testbed/calibrate/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/client_costs.hpp"
#include "experiment/reader/cells.hpp"
#include "experiment/reader/csv.hpp"
#include "experiment/reader/encoding.hpp"
#include "experiment/reader/values.hpp"

namespace mirrorlab::calibrate {
namespace {

using reader::CsvRow;
using reader::Heading;
using reader::Node;
using reader::Words;

constexpr Count most_rows = 10'000;
constexpr double largest_count = 1e15;

enum class Unit { count, bytes, seconds };

struct Column {
  std::string_view name;
  double Measurement::*figure;
  Unit unit;
  std::string_view cpu;  // The column of the time that it helps to explain.
  bool required = false;
};

constexpr auto figures = std::to_array<Column>({
    {"records", &Measurement::records, Unit::count, "cpu", true},
    {"bytes", &Measurement::bytes, Unit::bytes, "cpu", true},
    {"polls", &Measurement::polls, Unit::count, "cpu"},
    {"requests", &Measurement::requests, Unit::count, "cpu"},
    {"sent_bytes", &Measurement::sent_bytes, Unit::bytes, "cpu"},
    {"cpu", &Measurement::cpu, Unit::seconds, "cpu"},
    {"network_cpu", &Measurement::network_cpu, Unit::seconds, "cpu"},
    {"broker_requests", &Measurement::broker_requests, Unit::count, "broker_cpu", true},
    {"broker_bytes", &Measurement::broker_bytes, Unit::bytes, "broker_cpu", true},
    {"broker_cpu", &Measurement::broker_cpu, Unit::seconds, "broker_cpu"},
});

const Words& word_columns() {
  static const Words names{"name", "client", "held_out", "compression", "source_compressed"};
  return names;
}

Words column_names() {
  Words names = word_columns();
  for (const Column& column : figures) names.emplace_back(column.name);
  return names;
}

bool is_header(const CsvRow& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) {
    const std::string name = reader::heading_of(cell).name;
    return name == "cpu" || name == "broker_cpu";
  });
}

std::string word_in(Node cell, const Words& choices) {
  cell.text = lowercase(cell.text);
  return reader::word_of(cell, choices);
}

bool is_set(const Node* cell) {
  const Words choices{"true", "yes", "1", "false", "no", "0"};
  return cell != nullptr && std::ranges::find(choices, word_in(*cell, choices)) - choices.begin() < 3;
}

class TableReader {
 public:
  // The first row is the header.
  TableReader(Measurements& table, char separator, std::span<const CsvRow> rows)
      : table_(table), separator_(separator), header_(rows.front()), body_(rows.subspan(1)) {
    const Location where{table.source, header_.line};
    const Words known = column_names();
    for (const std::string& cell : header_.cells) {
      Heading heading = reader::heading_of(cell);
      if (std::ranges::count(known, heading.name) == 0) {
        const Diagnostic unused{where, fmt::format("the column '{:.80}' is not used", cell),
                                reader::suggest(heading.name, known, "remove it")};
        if (!cell.empty()) table.warnings.push_back(unused.text());
        heading.name.clear();
      } else if (has_column(heading.name)) {
        throw InputError(where, fmt::format("two columns are named '{}'", heading.name), "keep one of them");
      }
      const auto fills_it = [index = headings_.size(), &cell](const CsvRow& row) {
        return index < row.cells.size() && !row.cells[index].empty() && row.cells[index] != cell;
      };
      if (std::ranges::any_of(body_, fills_it)) filled_.insert(heading.name);
      headings_.push_back(std::move(heading));
    }
  }

  void read() {
    for (const CsvRow& row : body_) add(row);
    if (std::ranges::all_of(table_.rows, &Measurement::held_out))
      throw InputError({table_.source, header_.line}, "no row is there to be fitted",
                       "add measurements that are not held out");
  }

 private:
  void add(const CsvRow& row) {
    const Location where{table_.source, row.line};
    if (row.unclosed) throw InputError(where, "a quote in this row is never closed", "close it");
    const bool is_comment =
        row.cells.front().starts_with('#') && (row.cells.size() == 1 || headings_[0].name != "name");
    if (is_comment || row.cells == header_.cells) return;
    if (&row == &body_.back() && body_.size() > 1 && reader::is_total(row.cells.front())) {
      const Diagnostic sum{where, "this row is taken for the sum of the others, and left out",
                           "if it is a measurement, rename it"};
      return table_.warnings.push_back(sum.text());
    }
    if (std::ssize(table_.rows) == most_rows)
      throw InputError(where, "there are more than " + counted(most_rows, "row"), "sum those that are alike");
    table_.rows.push_back(measurement_of(cells_of(row)));
  }

  [[nodiscard]] bool has_column(std::string_view name) const {
    return std::ranges::count(headings_, name, &Heading::name) > 0;
  }

  // From column to cell, without the empty ones.
  [[nodiscard]] Node cells_of(const CsvRow& row) const {
    Node cells{.kind = Node::Kind::map, .where = {table_.source, row.line}};
    if (row.cells.size() > headings_.size()) {
      cells.refuse(fmt::format("this row has {} cells under a header of {}", row.cells.size(), headings_.size()),
                   fmt::format("a cell that holds '{}' needs quotes", separator_));
    }
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      if (!row.cells[index].empty())
        cells.children.push_back({Node::Kind::scalar, headings_[index].name, cells.where, row.cells[index]});
    }
    return cells;
  }

  [[nodiscard]] double figure_of(Node cell, Unit unit) const {
    cell.text = reader::plain_number(cell, separator_);
    std::string stated = std::ranges::find(headings_, cell.key, &Heading::name)->unit;
    if (stated.empty() && unit != Unit::count) stated = unit == Unit::bytes ? "B" : "s";
    if (!stated.empty() && cell.text.back() >= '0' && cell.text.back() <= '9') cell.text += " " + stated;
    if (unit == Unit::count) return reader::number_of(cell, 0, largest_count);
    return unit == Unit::bytes ? static_cast<double>(reader::size_of(cell, 0)) : to_seconds(reader::duration_of(cell));
  }

  [[nodiscard]] Measurement measurement_of(const Node& cells) const {
    const Node* name = cells.find("name");
    Measurement row{.name = name != nullptr ? name->text : fmt::format("line {}", cells.where.line),
                    .held_out = is_set(cells.find("held_out")),
                    .source_compressed = is_set(cells.find("source_compressed"))};
    check_client(cells.find("client"));
    if (const Node* cell = cells.find("compression")) {
      const std::string word = word_in(*cell, {codec_words.begin(), codec_words.end()});
      row.compression = static_cast<settings::Compression>(std::ranges::find(codec_words, word) - codec_words.begin());
    }
    if (cells.find("cpu") == nullptr && cells.find("broker_cpu") == nullptr)
      cells.refuse("this row has neither cpu nor broker_cpu", "fill one in, or remove the row");
    for (const Column& column : figures) {
      if (cells.find(column.cpu) != nullptr) read_figure(cells, column, row);
    }
    if (row.cpu > 0 && row.network_cpu >= row.cpu)
      cells.refuse("network_cpu is not less than cpu", "cpu is the whole worker's, and includes it");
    return row;
  }

  void read_figure(const Node& cells, const Column& column, Measurement& row) const {
    if (const Node* cell = cells.find(column.name)) {
      row.*column.figure = figure_of(*cell, column.unit);
      if (row.*column.figure >= (column.unit == Unit::seconds ? 1e-9 : 1e-6)) return;
      cell->refuse(fmt::format("{} is 0", column.name), "measure while records are copied, or remove the row");
    }
    const bool is_sent_bytes = column.figure == &Measurement::sent_bytes;
    if (is_sent_bytes && row.compression == settings::Compression::none) {
      row.sent_bytes = row.bytes;
    } else if (is_sent_bytes) {
      cells.refuse("this row has compression but no sent_bytes", "give the bytes that were sent, once compressed");
    } else if (column.required || (column.unit == Unit::count && filled_.contains(column.name))) {
      // A gap in a column of counts would pass for none.
      cells.refuse(fmt::format("this row has {} but no {}", column.cpu, column.name),
                   column.required ? "give it in a column of that name" : "fill it in, or remove the column");
    }
  }

  void check_client(const Node* cell) const {
    if (cell == nullptr) return;
    const std::string client = word_in(*cell, {"java", "librdkafka"});
    if (client == name_of(table_.client)) return;
    cell->refuse(
        fmt::format("this was measured on {}, but the fit is for {}", client, name_of(table_.client)),
        fmt::format("add --replicator {}, and keep one client to a file", client == "java" ? "java" : "mirrorlab"));
  }

  Measurements& table_;
  char separator_;
  const CsvRow& header_;
  std::span<const CsvRow> body_;
  std::vector<Heading> headings_;              // An unused column has no name.
  std::set<std::string, std::less<>> filled_;  // The columns that are not blank throughout.
};

}  // namespace

Measurements read_table(std::string_view bytes, const std::string& file, settings::ClientFamily client) {
  const std::string text = reader::plain_text(bytes, file);
  for (const char separator : {',', ';', '\t'}) {
    const auto rows = reader::parse_csv(text, separator);
    const auto header =
        std::ranges::find_if(rows, [](const CsvRow& row) { return row.cells.size() > 1 && is_header(row); });
    if (header == rows.end()) continue;
    Measurements table{.client = client, .source = file};
    TableReader(table, separator, {header, rows.end()}).read();
    return table;
  }
  throw InputError({file, 1}, "no row names the column cpu or broker_cpu",
                   "save it as CSV, under a header such as records,bytes,requests,polls,cpu");
}

std::string table_of(const Measurements& measurements) {
  std::string text = join(column_names(), ",") + "\n";
  for (const Measurement& row : measurements.rows) {
    text += fmt::format("\"{}\",{},{},{},{}", join(split(row.name, '"'), "\"\""), name_of(measurements.client),
                        row.held_out, word_for(row.compression), row.source_compressed);
    for (const Column& column : figures) {
      const double figure = row.*column.figure;
      text += figure > 0 ? fmt::format(",{:.{}f}", figure, column.unit == Unit::seconds ? 6 : 0) : ",";
    }
    text += "\n";
  }
  return text;
}

}  // namespace mirrorlab::calibrate
