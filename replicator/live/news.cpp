#include "replicator/live/news.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <system_error>

#include "base/error.hpp"
#include "base/format.hpp"
#include "experiment/json.hpp"

namespace mirrorlab::live {
namespace {

using enum News::Kind;

const char* name_of(News::Kind kind) {
  switch (kind) {
    case started: return "started";
    case task_started: return "task_started";
    case task_failed: return "task_failed";
    case records_skipped: return "records_skipped";
    case commit: return "commit";
    case report: return "report";
    case notice: break;
    case stopped: return "stopped";
  }
  return "notice";
}

std::string report_text(const News& news) {
  auto text = fmt::format("{} records/s, {}, lag {}", format_count(std::llround(news.records_per_second.value_or(0))),
                          format_rate(news.bytes_per_second.value_or(0)),
                          news.lag ? counted(*news.lag, "record") : "unknown: the source does not answer");
  if (news.tasks_failed > 0) text += fmt::format("; {} of {} FAILED", *news.tasks_failed, counted(*news.tasks, "task"));
  return text;
}

std::string stopped_text(const News& news) {
  auto text = "stopped after copying " + counted(news.records.value_or(0), "record");
  if (news.unconfirmed > 0)
    text += fmt::format("; {} more went unconfirmed, and the next start sends them", format_count(*news.unconfirmed));
  return text;
}

std::string body_of(const News& news) {
  switch (news.kind) {
    case started:
      return fmt::format("copying {} in {}", counted(news.partitions.value_or(0), "partition"),
                         counted(news.tasks.value_or(0), "task"));
    case task_started: return "";
    case task_failed: return "FAILED: " + news.error;
    case records_skipped:
      return fmt::format("DROPPED {} (errors.tolerance=all): {}", counted(news.records.value_or(0), "record"),
                         news.error);
    case commit: return news.error.empty() ? "" : "commit failed: " + news.error;
    case report: return report_text(news);
    case notice: break;
    case stopped: return stopped_text(news);
  }
  return news.text;
}

}  // namespace

std::string json_line(const News& news) {
  Json line{{"at", to_seconds(std::chrono::system_clock::now().time_since_epoch())}, {"kind", name_of(news.kind)}};
  const auto add = [&](const char* name, const auto& value) {
    if (value) line[name] = *value;
  };
  if (!news.flow.empty()) line["flow"] = news.flow;
  add("task", news.task);
  if (!news.error.empty()) line["error"] = news.error;
  if (!news.text.empty()) line["text"] = news.text;
  add("tasks", news.tasks);
  add("tasks_failed", news.tasks_failed);
  add("partitions", news.partitions);
  add("records", news.records);
  add("bytes", news.bytes);
  if (news.took) line["took"] = to_seconds(*news.took);
  add("records_per_second", news.records_per_second);
  add("bytes_per_second", news.bytes_per_second);
  add("lag", news.lag);
  add("unconfirmed", news.unconfirmed);
  add("batches_retried", news.batches_retried);
  return utf8_line(line) + "\n";
}

std::string text_line(const News& news) {
  const auto body = body_of(news);
  if (body.empty()) return "";
  return fmt::format("{}{}: {}\n", news.flow, news.task ? fmt::format(" task {}", *news.task) : "", body);
}

EventFile::EventFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ >= 0) return;
  throw InputError({path}, "cannot be opened for events: " + std::generic_category().message(errno),
                   "name a file in a folder that exists and can be written");
}

EventFile::~EventFile() { close(descriptor_); }

bool EventFile::append(const News& news) const {
  const auto line = json_line(news);
  return write(descriptor_, line.data(), line.size()) == std::ssize(line);
}

}  // namespace mirrorlab::live
