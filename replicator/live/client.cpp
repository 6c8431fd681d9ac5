#include "replicator/live/client.hpp"

#include <fmt/core.h>
#include <syslog.h>

#include <array>

#include "base/error.hpp"
#include "replicator/live/clock.hpp"
#include "replicator/live/spin_guard.hpp"

namespace mirrorlab::live {
namespace {

using Conf = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using ErrorText = std::array<char, 512>;

constexpr Duration complaint_gap = 10s;
constexpr std::int16_t produce_api_key = 0;

std::optional<std::string> set(rd_kafka_conf_t* conf, const std::string& key, const std::string& value) {
  ErrorText error{};
  if (rd_kafka_conf_set(conf, key.c_str(), value.c_str(), error.data(), error.size()) == RD_KAFKA_CONF_OK) return {};
  return error.data();
}

}  // namespace

// librdkafka calls these from its own threads.
struct Client::Callbacks {
  static void log(const rd_kafka_t* handle, int level, const char* facility, const char* line) {
    auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
    const std::string_view kind = facility;
    std::string_view text = line;
    if (const auto end = text.find("]: "); text.starts_with("[thrd:") && end != std::string_view::npos) {
      text.remove_prefix(end + 3);
    }
    // An offset that is reset may mean records gone from the source, so no other complaint may drown it.
    const bool is_reset = kind == "OFFSET" && level <= LOG_WARNING;
    if (level == LOG_DEBUG || is_reset) return client.listener_({.text = fmt::format("{}: {}", client.role_, text)});
    // An ERROR repeats the FAIL before it, and a CONFWARN is about a default that was spelled out.
    if (level <= LOG_WARNING && kind != "ERROR" && kind != "CONFWARN") client.complain(std::string(text));
  }

  static void filled(rd_kafka_t* /*handle*/, void* client) { static_cast<Client*>(client)->wake_(); }

  static rd_kafka_resp_err_t created(rd_kafka_t* handle, const rd_kafka_conf_t* /*conf*/, void* client, char* /*error*/,
                                     std::size_t /*size*/) {
    rd_kafka_interceptor_add_on_thread_start(handle, "mirrorlab", thread_started, nullptr);
    return rd_kafka_interceptor_add_on_request_sent(handle, "mirrorlab", sent, client);
  }

  static rd_kafka_resp_err_t thread_started(rd_kafka_t* /*handle*/, rd_kafka_thread_type_t type, const char* /*name*/,
                                            void* /*unused*/) {
    if (type == RD_KAFKA_THREAD_BROKER) guard_this_thread();
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  }

  static rd_kafka_resp_err_t sent(rd_kafka_t* /*handle*/, int /*socket*/, const char* /*broker*/, std::int32_t /*id*/,
                                  std::int16_t api_key, std::int16_t /*version*/, std::int32_t /*correlation*/,
                                  std::size_t /*size*/, void* client) {
    if (api_key == produce_api_key) ++static_cast<Client*>(client)->produce_requests_;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  }
};

Client::Client(rd_kafka_type_t type, const Properties& properties, std::string role, Listener listener, Wake wake)
    : role_(std::move(role)), listener_(std::move(listener)), wake_(std::move(wake)) {
  // A topic that a broker made by itself would have the wrong partitions.
  // Nagle's algorithm, on by default before 2.10, holds the end of a request back until the one before is acknowledged.
  const Properties defaults{
      {"client.id", "mirrorlab"}, {"socket.nagle.disable", "true"}, {"allow.auto.create.topics", "false"}};
  Conf conf(rd_kafka_conf_new());
  for (const auto& [key, value] : overlaid(defaults, properties)) {
    if (set(conf.get(), key, value)) throw RunError(fmt::format("librdkafka refuses {} for the {}", key, role_));
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), Callbacks::log);
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR);
    rd_kafka_conf_interceptor_add_on_new(conf.get(), "mirrorlab", Callbacks::created, this);
  }

  ErrorText error{};
  handle_.reset(rd_kafka_new(type, conf.get(), error.data(), error.size()));
  if (!handle_) throw RunError(fmt::format("the {} does not start: {}", role_, error.data()));
  std::ignore = conf.release();  // The client has taken it.

  queue_.reset(type == RD_KAFKA_PRODUCER ? rd_kafka_queue_get_main(get()) : rd_kafka_queue_new(get()));
  if (wake_) rd_kafka_queue_cb_event_enable(queue(), Callbacks::filled, this);
}

Client::~Client() {
  const std::scoped_lock lock(mutex_);
  quiet_until_ = Instant::max();  // Dropping what is unsent is no news.
}

TopicHandle Client::topic(const std::string& name) const {
  TopicHandle topic(rd_kafka_topic_new(get(), name.c_str(), nullptr));
  if (topic) return topic;
  throw RunError(fmt::format("the {} cannot use topic {}: {}", role_, name, rd_kafka_err2str(rd_kafka_last_error())));
}

void Client::find_leaders(Instant deadline) const {
  const rd_kafka_metadata_t* answer = nullptr;
  const int wait = whole_millis(std::max<Duration>(deadline - now(), 1ms));
  if (rd_kafka_metadata(get(), 0, nullptr, &answer, wait) == RD_KAFKA_RESP_ERR_NO_ERROR)
    rd_kafka_metadata_destroy(answer);
}

std::string Client::last_complaint() const {
  const std::scoped_lock lock(mutex_);
  return last_complaint_;
}

void Client::complain(const std::string& text) {
  {
    const std::scoped_lock lock(mutex_);
    last_complaint_ = text;
    if (now() < quiet_until_) return;
    quiet_until_ = now() + complaint_gap;
  }
  listener_({.text = fmt::format("{}: {}", role_, text)});
}

std::optional<std::string> property_problem(const std::string& key, const std::string& value) {
  return set(Conf(rd_kafka_conf_new()).get(), key, value);
}

}  // namespace mirrorlab::live
