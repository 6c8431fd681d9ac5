#include "testbed/check/request.hpp"

#include "base/text.hpp"

namespace mirrorlab::check {

void Options::set(std::string_view name, const std::string& value) {
  if (name == "kafka") kafka = value;
  if (name == "client") client = value;
  if (name == "dialect") dialect = value;
  if (name == "spark") spark = value;
  if (name == "jdk") jdk = value;
  if (name == "aerospike") aerospike = value;
  if (name == "kind") kind = value;
  if (name == "workers") workers = value;
  if (name == "cores") cores = value;
  if (name == "heap") heap = value;
  if (name == "partitions") partitions = value;
  if (name != "ignore") return;
  for (auto& code : split(value, ',')) ignore.push_back(std::move(code));
}

InputFile named_file(std::string_view operand) {
  const auto name = std::string(operand.substr(operand.find('=') + 1));
  if (operand.starts_with("source=")) return {.name = name, .side = Side::source};
  if (operand.starts_with("target=")) return {.name = name, .side = Side::target};
  return {.name = std::string(operand)};
}

}  // namespace mirrorlab::check
