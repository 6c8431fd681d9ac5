#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "experiment/diagnosis.hpp"
#include "models/kafka/records.hpp"
#include "settings/client_config.hpp"
#include "sim/socket.hpp"

// Kafka's requests and responses. Brokers and a cluster's partitions are numbered from 0.
namespace mirrorlab::kafka {

enum class Error {
  none,
  offset_out_of_range,
  not_leader,
  request_timed_out,
  message_too_large,
  record_list_too_large,
  not_enough_replicas,
  not_enough_replicas_after_append,
  out_of_order_sequence,
  invalid_producer_epoch,
  fenced_leader_epoch,
  unknown_leader_epoch,
  // Never on the wire: what a client concludes when no response comes.
  disconnected,
  no_response,
};

// As the Java client names it.
std::string_view exception_name(Error error);

inline constexpr int no_broker = -1;
inline constexpr int no_epoch = -1;

struct Leadership {
  int leader = no_broker;
  int epoch = no_epoch;
};

struct Metadata {
  std::vector<Leadership> partitions;
  std::vector<bool> live;
};

struct ApiVersionsRequest {};
struct ApiVersionsResponse {};

struct MetadataRequest {
  int partitions = 0;
};
struct MetadataResponse {
  std::shared_ptr<const Metadata> metadata;
  int partitions = 0;
};

struct InitProducerIdRequest {};
struct InitProducerIdResponse {
  std::int64_t producer = 0;
};

struct ProduceRequest {
  struct Part {
    int partition = 0;
    std::shared_ptr<const Batch> batch;
    Sequence sequence;
  };
  settings::Acks acks = settings::Acks::all;
  Duration timeout{};
  std::vector<Part> parts;
};
struct ProduceResponse {
  struct Part {
    Error error = Error::none;
    Leadership hint;
  };
  std::vector<Part> parts;  // In the request's order.
};

// As in a fetch session, the broker remembers a connection's partitions, so a follower lists only what changed.
struct FetchRequest {
  struct Part {
    int partition = 0;
    Offset offset = 0;
    int leader_epoch = no_epoch;
    int last_epoch = no_epoch;  // Of the last batch that the caller holds.
  };
  int follower = no_broker;
  bool lists_all = false;
  Duration max_wait{};
  Bytes min_bytes = 0;
  Bytes max_bytes = 0;
  Bytes partition_max_bytes = 0;
  std::vector<Part> parts;
  std::vector<int> forgotten;
};

struct EpochEnd {
  int epoch = no_epoch;
  Offset end = 0;
};

class Log;

struct FetchResponse {
  struct Part {
    int partition = 0;
    Error error = Error::none;
    Leadership hint;
    std::optional<EpochEnd> diverged;
    Offset from = 0;
    Offset end = 0;
    Bytes size = 0;
    int last_epoch = no_epoch;
    Offset high_watermark = 0;
    std::shared_ptr<Log> log;   // For a follower, which shares the leader's storage.
    std::vector<Piece> pieces;  // For a consumer.
  };
  std::vector<Part> parts;
  Bytes size = 0;
};

struct ListOffsetsRequest {
  std::vector<int> partitions;
};
struct ListOffsetsResponse {
  struct Part {
    int partition = 0;
    Error error = Error::none;
    Offset earliest = 0;
    Offset latest = 0;
  };
  std::vector<Part> parts;
};

// A heartbeat or a join. `serve` runs if the broker leads the partition that stores the group.
struct GroupRequest {
  int partition = 0;
  sim::Callback serve;
};
struct GroupResponse {
  Error error = Error::none;
};

using Request = std::variant<ApiVersionsRequest, MetadataRequest, InitProducerIdRequest, ProduceRequest, FetchRequest,
                             ListOffsetsRequest, GroupRequest>;
using Response = std::variant<ApiVersionsResponse, MetadataResponse, InitProducerIdResponse, ProduceResponse,
                              FetchResponse, ListOffsetsResponse, GroupResponse>;

Bytes wire_size(const Request& request);
Bytes wire_size(const Response& response);

void send(sim::Socket& socket, Request request);
void send(sim::Socket& socket, Response response);
Request& request_in(sim::Message& message);
Response& response_in(sim::Message& message);

// A server's end of a connection, which can say what its current request waits for.
class Server : public sim::SocketHandler {
 public:
  [[nodiscard]] virtual Cause holdup() const { return Cause::none; }
};

}  // namespace mirrorlab::kafka
