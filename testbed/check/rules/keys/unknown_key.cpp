#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

// The key of a line that names a class from outside Kafka.
std::string plug_in_key(const KafkaSetup& kafka, const std::string& file) {
  for (const auto& line : kafka.lines) {
    if (line.where.file != file || line.value.empty() || line.value.starts_with("org.apache.kafka.")) continue;
    for (const auto* ending : {".class", ".classes", ".class.name", ".reporters", "serializer"}) {
      if (line.key.ends_with(ending)) return line.key;
    }
  }
  return "";
}

}  // namespace

extern const Rule unknown_key{
    .code = "KEY001",
    .summary = "no such key",
    .why =
        "Kafka's programs accept any key and ignore those that they do not know, so a slip of the pen goes unnoticed. "
        "librdkafka refuses to start. A key that is like no real one is only a note if its file names a plug-in, which "
        "may read keys of its own.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& fault : setup.kafka.faults) {
        if (fault.flaw != settings::Flaw::unknown_key) continue;
        const auto plug_in =
            fault.has_guess || fault.severity == Severity::error ? "" : plug_in_key(setup.kafka, fault.where.file);
        if (plug_in.empty()) {
          findings.add(fault.severity, fault, fault.message, fault.fix);
        } else {
          findings.note(fault, fault.message, "remove it, unless the class in " + plug_in + " reads it");
        }
      }
    }};

}  // namespace mirrorlab::check
