#pragma once

#include <mutex>
#include <optional>

#include "cli/command.hpp"
#include "replicator/live/news.hpp"

namespace mirrorlab::cli {

// What `replicate` prints as it runs. Trouble goes to standard error in either form of output. A log that cannot be
// written does not stop the copying.
class NewsLog {
 public:
  explicit NewsLog(const Arguments& arguments);

  // From any thread.
  void write(const live::News& news);

 private:
  void complain_once(const std::string& text);

  bool json_;
  bool complained_ = false;
  std::optional<live::EventFile> events_;
  std::mutex mutex_;
};

}  // namespace mirrorlab::cli
