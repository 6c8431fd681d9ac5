#include "cli/news_log.hpp"

#include <utility>

#include "cli/output.hpp"

namespace mirrorlab::cli {

NewsLog::NewsLog(const Arguments& arguments) : json_(arguments.has("json")) {
  if (const auto path = arguments.value("events")) events_.emplace(*path);
}

void NewsLog::write(const live::News& news) {
  const std::scoped_lock lock(mutex_);
  if (events_ && !events_->append(news)) complain_once("cannot write to the events file");
  const bool is_trouble = !news.error.empty() || news.kind == live::News::Kind::notice;
  if (is_trouble) print_aside(live::text_line(news));
  try {
    if (json_ || !is_trouble) print(json_ ? live::json_line(news) : live::text_line(news));
    require_printed();
  } catch (const RunError& error) {
    complain_once(error.what());
  }
}

void NewsLog::complain_once(const std::string& text) {
  if (!std::exchange(complained_, true)) print_aside(text + "; copying goes on\n");
}

}  // namespace mirrorlab::cli
