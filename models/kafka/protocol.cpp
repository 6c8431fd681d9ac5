#include "models/kafka/protocol.hpp"

#include <iterator>
#include <utility>

namespace mirrorlab::kafka {
namespace {

// Headers with a typical client id and topic name.
constexpr Bytes frame = 70;

template <typename Body>
struct Envelope final : sim::Message {
  explicit Envelope(Body contents) : body(std::move(contents)) {}
  Body body;
};

struct BodySize {
  Bytes operator()(const auto& /*empty*/) const { return 0; }
  Bytes operator()(const MetadataResponse& response) const { return 42 * Bytes{response.partitions}; }
  Bytes operator()(const ProduceResponse& response) const { return 33 * std::ssize(response.parts); }
  Bytes operator()(const FetchRequest& request) const { return 33 * std::ssize(request.parts); }
  Bytes operator()(const FetchResponse& response) const { return 38 * std::ssize(response.parts) + response.size; }
  Bytes operator()(const ListOffsetsRequest& request) const { return 17 * std::ssize(request.partitions); }
  Bytes operator()(const ListOffsetsResponse& response) const { return 27 * std::ssize(response.parts); }
  Bytes operator()(const ProduceRequest& request) const {
    Bytes size = 0;
    for (const auto& part : request.parts) size += 8 + part.batch->size;
    return size;
  }
};

}  // namespace

std::string_view exception_name(Error error) {
  switch (error) {
    case Error::none: break;
    case Error::offset_out_of_range: return "OffsetOutOfRangeException";
    case Error::not_leader: return "NotLeaderOrFollowerException";
    case Error::request_timed_out: return "TimeoutException (REQUEST_TIMED_OUT)";
    case Error::message_too_large: return "RecordTooLargeException (MESSAGE_TOO_LARGE)";
    case Error::record_list_too_large: return "RecordBatchTooLargeException";
    case Error::not_enough_replicas: return "NotEnoughReplicasException";
    case Error::not_enough_replicas_after_append: return "NotEnoughReplicasAfterAppendException";
    case Error::out_of_order_sequence: return "OutOfOrderSequenceException";
    case Error::invalid_producer_epoch: return "InvalidProducerEpochException";
    case Error::fenced_leader_epoch: return "FencedLeaderEpochException";
    case Error::unknown_leader_epoch: return "UnknownLeaderEpochException";
    case Error::disconnected: return "NetworkException (Disconnected from node)";
    case Error::no_response: return "TimeoutException (Disconnected from node due to timeout)";
  }
  return "no error";
}

Bytes wire_size(const Request& request) { return frame + std::visit(BodySize{}, request); }
Bytes wire_size(const Response& response) { return frame + std::visit(BodySize{}, response); }

void send(sim::Socket& socket, Request request) {
  const Bytes size = wire_size(request);
  socket.send(std::make_unique<Envelope<Request>>(std::move(request)), size);
}

void send(sim::Socket& socket, Response response) {
  const Bytes size = wire_size(response);
  socket.send(std::make_unique<Envelope<Response>>(std::move(response)), size);
}

Request& request_in(sim::Message& message) { return static_cast<Envelope<Request>&>(message).body; }
Response& response_in(sim::Message& message) { return static_cast<Envelope<Response>&>(message).body; }

}  // namespace mirrorlab::kafka
