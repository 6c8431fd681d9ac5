#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/units.hpp"

namespace mirrorlab::live {

// Something that happened in a replicator. docs/replicate.md says which kind has which fields.
struct News {
  enum class Kind { started, task_started, task_failed, records_skipped, commit, report, notice, stopped };

  Kind kind = Kind::notice;
  std::string flow;
  std::optional<int> task;
  std::string error;
  std::string text;
  std::optional<int> tasks;
  std::optional<int> tasks_failed;
  std::optional<Count> partitions;
  std::optional<Count> records;
  std::optional<Bytes> bytes;
  std::optional<Duration> took;
  std::optional<double> records_per_second;
  std::optional<BytesPerSecond> bytes_per_second;
  std::optional<Count> lag;
  std::optional<Count> unconfirmed;
  std::optional<Count> batches_retried;
};

// Called from any thread, also from several at once. It must not throw, nor call the driver.
using Listener = std::function<void(const News&)>;

// One JSON object, stamped with the present time, and a line break.
std::string json_line(const News& news);

// One line for a person, or nothing for what is routine.
std::string text_line(const News& news);

// Appends each piece of news in one write, so that several threads or processes can share the file.
class EventFile {
 public:
  explicit EventFile(const std::string& path);  // Throws InputError.
  EventFile(const EventFile&) = delete;
  EventFile& operator=(const EventFile&) = delete;
  ~EventFile();

  // Whether it was written.
  bool append(const News& news) const;

 private:
  int descriptor_;
};

}  // namespace mirrorlab::live
