#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What `check` is asked.
namespace mirrorlab::check {

// Which end of a mirror a file belongs to.
enum class Side { unstated, source, target };

struct InputFile {
  std::string name;
  std::string bytes;
  Side side = Side::unstated;
};

// As the user typed them. Whoever reads one throws InputError at {"--NAME"} if it is wrong.
struct Options {
  std::optional<std::string> kafka;
  std::optional<std::string> client;
  std::optional<std::string> dialect;
  std::optional<std::string> spark;
  std::optional<std::string> jdk;
  std::optional<std::string> aerospike;
  std::optional<std::string> kind;
  std::optional<std::string> workers;  // These four say what a mirror runs on, where its files do not.
  std::optional<std::string> cores;
  std::optional<std::string> heap;
  std::optional<std::string> partitions;
  std::vector<std::string> ignore;

  // By the option's name, without its dashes. Does nothing for a name that is not one of these.
  void set(std::string_view name, const std::string& value);
};

struct Request {
  std::vector<InputFile> files;
  Options options;
};

// An operand of the form [source=|target=]FILE, with no bytes yet.
InputFile named_file(std::string_view operand);

}  // namespace mirrorlab::check
