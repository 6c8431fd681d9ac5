#include "experiment/reader/topic_table.hpp"

#include <fmt/core.h>

#include <span>

#include "base/text.hpp"
#include "experiment/reader/cells.hpp"
#include "experiment/reader/csv.hpp"
#include "experiment/reader/encoding.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/topics.hpp"

namespace mirrorlab::reader {
namespace {

const Words& column_names() {
  static const Words names{"topic",       "partitions",         "partition",        "rate",
                           "record_size", "replication_factor", "compression_ratio"};
  return names;
}

Heading column_of(std::string_view cell) {
  static const std::map<std::string, std::string> synonyms{
      {"topic_name", "topic"},          {"partition_count", "partitions"},
      {"partitioncount", "partitions"}, {"replicationfactor", "replication_factor"},
      {"message_size", "record_size"},  {"throughput", "rate"}};
  auto heading = heading_of(cell);
  if (const auto synonym = synonyms.find(heading.name); synonym != synonyms.end()) heading.name = synonym->second;
  return heading;
}

bool is_header(const CsvRow& row) {
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(row.cells, [&](const auto& cell) { return column_of(cell).name == name; });
  };
  return has("topic") && (has("partitions") || has("partition"));
}

class TableReader {
 public:
  TableReader(std::string file, char separator, settings::Warnings& warnings)
      : file_(std::move(file)), separator_(separator), warnings_(warnings) {}

  // The first row is the header.
  std::vector<TableRow> read(std::span<const CsvRow> rows) {
    read_header(rows.front());
    std::vector<TableRow> table;
    for (const auto& row : rows.subspan(1)) {
      if (row.unclosed) throw InputError({file_, row.line}, "a quote in this row is never closed", "close it");
      if (row.cells == rows.front().cells || is_comment(row)) continue;
      const auto cells = cells_of(row);
      if (const auto* topic = cells.find("topic"); topic != nullptr && &row == &rows.back() && is_total(topic->text)) {
        warnings_.push_back({cells.where,
                             fmt::format("the last row, '{}', is taken for a sum and left out", topic->text),
                             "remove it, or move it up if it is a topic"});
        continue;
      }
      table.push_back(read_row(cells));
      check_against_earlier(table.back());
    }
    if (table.empty()) throw InputError({file_, rows.front().line}, "no row follows the header", "add one a topic");
    warn_of_gaps();
    return table;
  }

 private:
  void read_header(const CsvRow& header) {
    const Location where{file_, header.line};
    for (const auto& cell : header.cells) {
      auto heading = column_of(cell);
      if (std::ranges::count(column_names(), heading.name) == 0) {
        if (!cell.empty()) {
          warnings_.push_back(
              {where, fmt::format("the column '{:.80}' is not used", cell),
               suggest(heading.name, column_names(), "remove it, or name it " + join(column_names(), ", "))});
        }
        heading.name.clear();
      } else if (has_column(heading.name)) {
        throw InputError(where, fmt::format("two columns are named '{}'", heading.name), "keep one of them");
      }
      headings_.push_back(std::move(heading));
    }
    if (has_column("rate") != has_column("record_size")) {
      throw InputError(where, fmt::format("the header has no column '{}'", has_column("rate") ? "record_size" : "rate"),
                       "give both rate and record_size, or neither for topics with no load");
    }
  }

  [[nodiscard]] bool has_column(std::string_view name) const { return index_of(headings_, name).has_value(); }

  // In a column of the user's own, "#1" may just be a cell.
  [[nodiscard]] bool is_comment(const CsvRow& row) const {
    return row.cells.front().starts_with('#') && (row.cells.size() == 1 || headings_.front().name == "topic");
  }

  // Partitions numbered from 1 would otherwise add one to each topic, unnoticed.
  void warn_of_gaps() {
    for (const auto& [place, line] : lines_) {
      const int partition = place.second.value_or(0);
      if (partition == 0 || lines_.contains({place.first, partition - 1})) continue;
      warnings_.push_back(
          {{file_, line},
           fmt::format("partition {} of '{}' has no row, so it exists but is idle", partition - 1, place.first),
           "number partitions from 0, and give each a row"});
      return;
    }
  }

  // A row as a map from column to cell, without the empty ones.
  [[nodiscard]] Node cells_of(const CsvRow& row) const {
    Node cells{.kind = Node::Kind::map, .where = {file_, row.line}};
    if (row.cells.size() > headings_.size()) {
      cells.refuse(fmt::format("this row has {} cells, but the header has {}", row.cells.size(), headings_.size()),
                   fmt::format("put quotes round a cell that holds '{}'", separator_));
    }
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const auto& heading = headings_[column];
      if (heading.name.empty() || row.cells[column].empty()) continue;
      Node cell{.kind = Node::Kind::scalar, .key = heading.name, .where = cells.where, .text = row.cells[column]};
      if (heading.name != "topic") cell.text = plain_number(cell, separator_);
      const bool takes_unit = heading.name == "rate" || heading.name == "record_size";
      if (takes_unit && cell.text.back() >= '0' && cell.text.back() <= '9') cell.text += " " + heading.unit;
      cells.children.push_back(std::move(cell));
    }
    return cells;
  }

  [[nodiscard]] TableRow read_row(const Node& cells) const {
    const auto require = [&](std::string_view column, std::string_view example) -> const Node& {
      const auto* cell = cells.find(column);
      if (cell == nullptr) cells.refuse(fmt::format("this row has no {}", column), fmt::format("write {}", example));
      return *cell;
    };
    TableRow row{.where = cells.where, .topic = require("topic", "the topic's name in every row").text};
    check_topic_name(row.topic, row.where);
    if (const auto* cell = cells.find("partitions")) row.partitions = whole_of(*cell, 1, limits::partitions);
    if (!row.partitions && !has_column("partition")) require("partitions", "how many the topic has");
    if (!row.partitions || cells.find("partition") != nullptr) {
      const int count = row.partitions.value_or(limits::partitions);
      row.partition = whole_of(require("partition", "its number, from 0"), 0, count - 1);
    }
    if (const auto* cell = cells.find("replication_factor"))
      row.replication_factor = whole_of(*cell, 1, limits::replicas);
    if (const auto* cell = cells.find("compression_ratio")) row.compression_ratio = compression_ratio_of(*cell);
    if (!has_column("rate")) return row;
    const auto rate = parsed(require("rate", "one as in 2 MB/s, or 0"), parse_load_rate);
    if (rate.amount == 0) return row;
    row.record_size = record_size_of(require("record_size", "one as in 1 kB"));
    row.records_per_second = rate.records(row.record_size);
    return row;
  }

  void check_against_earlier(const TableRow& row) {
    const auto [entry, new_topic] = first_rows_.emplace(row.topic, row);
    const auto& first = entry->second;
    const auto [same, new_partition] = lines_.emplace(std::pair(row.topic, row.partition), row.where.line);
    if (new_topic) return;
    if (!new_partition || !row.partition || !first.partition) {
      throw InputError(row.where,
                       fmt::format("this row repeats what line {} says of '{}'",
                                   new_partition ? first.where.line : same->second, row.topic),
                       "give a topic one row, or one row for each partition");
    }
    if (row.partitions != first.partitions || row.replication_factor != first.replication_factor) {
      throw InputError(row.where, fmt::format("this row and line {} disagree about '{}'", first.where.line, row.topic),
                       "give all rows of a topic the same partitions and replication_factor");
    }
  }

  std::string file_;
  char separator_;
  settings::Warnings& warnings_;
  std::vector<Heading> headings_;  // An unused column has no name.
  std::map<std::string, TableRow> first_rows_;
  std::map<std::pair<std::string, std::optional<int>>, int> lines_;
};

}  // namespace

std::vector<TableRow> read_topic_table(const NamedFile& file, settings::Warnings& warnings) {
  if (file.bytes.starts_with("PK\x03\x04")) {
    throw InputError({file.name}, "this is a workbook or an archive, not CSV", "save the sheet as CSV");
  }
  const auto text = plain_text(file.bytes, file.name);
  for (const char separator : {',', ';', '\t', '|'}) {
    const auto rows = parse_csv(text, separator, file.name);
    // Titles and comments may stand above the header.
    const auto header = std::ranges::find_if(rows, is_header);
    if (header != rows.end()) return TableReader(file.name, separator, warnings).read({header, rows.end()});
  }
  throw InputError({file.name, 1}, "no row names the columns topic and partitions (or partition)",
                   "start the file with topic,partitions,rate,record_size");
}

}  // namespace mirrorlab::reader
