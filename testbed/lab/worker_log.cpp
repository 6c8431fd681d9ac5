#include "testbed/lab/worker_log.hpp"

#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace mirrorlab::lab {
namespace {

using enum Sign::Kind;

// A library in the same process may log JSON of its own, with other types under these names.
bool is_news(const nlohmann::json& line) {
  const auto has = [&](const char* name, bool (nlohmann::json::*is_of_type)() const noexcept) {
    return !line.contains(name) || (line[name].*is_of_type)();
  };
  using Json = nlohmann::json;
  return line.is_object() && has("kind", &Json::is_string) && has("error", &Json::is_string) &&
         has("task", &Json::is_number_integer) && has("records", &Json::is_number_integer) &&
         has("batches_retried", &Json::is_number_integer) && has("took", &Json::is_number);
}

std::optional<Sign> sign_in_java_log(const std::string& line) {
  static const RE2 of_task(R"(WorkerSourceTask\{id=MirrorSourceConnector-(\d+)\} (.*))");
  static const RE2 stopping(R"(\] Stopping task MirrorSourceConnector-(\d+))");
  static const RE2 commit(
      R"(id=Mirror(?:Source|Heartbeat)Connector-\d+\} Finished commitOffsets successfully in (\d+) ms)");
  static const RE2 retry(
      R"(clientId=(connector-producer-MirrorSourceConnector|subscription)-.*Got error produce .*retrying)");
  int task = 0;
  std::string said;
  if (RE2::PartialMatch(line, of_task, &task, &said)) {
    if (said.starts_with("Source task finished initialization")) return Sign{task_started, task};
    if (said.starts_with("Task threw an uncaught")) return Sign{task_failed, task};
    if (said.starts_with("Failed to commit offsets")) return Sign{commit_failed, task, said};
  }
  if (int millis = 0; RE2::PartialMatch(line, commit, &millis)) return Sign{committed, 0, "", 1, millis * 1ms};
  if (RE2::PartialMatch(line, stopping, &task)) return Sign{task_stopped, task};
  if (RE2::PartialMatch(line, retry)) return Sign{retried};
  if (const auto at = line.find("Broker coordinator was unreachable"); at != std::string::npos)
    return Sign{coordinator_lost, 0, line.substr(at, line.find('.', at) - at)};
  if (line.ends_with("Finished starting connectors and tasks")) return Sign{rebalanced};
  return std::nullopt;
}

}  // namespace

Budget budget_in(const std::string& error) {
  const auto says = [text = lowercase(error)](std::string_view phrase) {
    return text.find(phrase) != std::string::npos;
  };
  if (says("outofmemoryerror")) return Budget::heap;
  if (says("max.request.size") || says("message.max.bytes")) return Budget::request_size;
  if (says("bufferexhausted") || says("buffer.memory") || says("queue full")) return Budget::buffer;
  if (says("recordtoolarge") || says("too large")) return Budget::broker_size;
  if (says("expiring ") || says("message timed out")) return Budget::delivery_timeout;
  for (const char* retriable :
       {"notenoughreplicas", "not enough in-sync", "insufficient number of in-sync", "notleader", "not leader",
        "networkexception", "transport failure", "timeoutexception", "timed out"}) {
    if (says(retriable)) return says("not present in metadata") ? Budget::buffer : Budget::retries;
  }
  return Budget::none;
}

std::vector<Sign> WorkerLog::read(const std::vector<std::string>& lines) {
  constexpr std::string_view caused_by = "Caused by: ";
  std::vector<Sign> signs;
  bool in_trace = false;  // Of a task's failure, whose last cause is the one that matters.
  for (const auto& line : lines) {
    read_settings(line);
    if (line.starts_with("{\"")) {
      read_news(line, signs);
      in_trace = false;
    } else if (auto sign = sign_in_java_log(line)) {
      in_trace = sign->kind == task_failed;
      signs.push_back(std::move(*sign));
    } else if (in_trace && line.starts_with(caused_by)) {
      signs.back().error = line.substr(caused_by.size());
    } else if (in_trace && signs.back().error.empty()) {
      signs.back().error = line;
    } else if (!line.starts_with("at ") && !line.starts_with("... ")) {
      in_trace = false;
    }
  }
  return signs;
}

void WorkerLog::read_news(const std::string& line, std::vector<Sign>& signs) {
  const auto news = nlohmann::json::parse(line, nullptr, false);
  if (!is_news(news)) return;
  const std::string kind = news.value("kind", "");
  const std::string error = news.value("error", "");
  const int task = news.value("task", 0);
  if (kind == "task_started") signs.push_back({task_started, task});
  if (kind == "task_failed") signs.push_back({task_failed, task, error});
  if (kind == "records_skipped") signs.push_back({skipped, task, error, news.value("records", Count{0})});
  if (kind == "commit")
    signs.push_back({error.empty() ? committed : commit_failed, task, error, 1, from_seconds(news.value("took", 0.0))});
  if (const Count retries = news.value("batches_retried", Count{0}); retries > retries_told_)
    signs.push_back({retried, task, "", retries - std::exchange(retries_told_, retries)});
}

// A client logs "ProducerConfig values:", and then a line for each key.
void WorkerLog::read_settings(const std::string& line) {
  if (line.ends_with("ProducerConfig values:") || line.ends_with("ConsumerConfig values:")) {
    block_.emplace();
    return;
  }
  if (!block_) return;
  if (const auto equals = line.find(" ="); equals != std::string::npos && equals == line.find(' ')) {
    (*block_)[line.substr(0, equals)] = trim(std::string_view(line).substr(equals + 2));
    return;
  }
  const std::string id = (*block_)["client.id"];
  if (id.starts_with("connector-producer-MirrorSourceConnector-") || id.starts_with("subscription-"))
    producer_ = *block_;
  if (id.ends_with("replication-consumer")) consumer_ = *block_;
  block_.reset();
}

}  // namespace mirrorlab::lab
