#include "models/kafka/session.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "models/kafka/broker.hpp"
#include "models/kafka/cluster.hpp"
#include "models/kafka/replica.hpp"

namespace mirrorlab::kafka {

using settings::Acks;

Session::Session(Broker& broker, sim::Socket socket)
    : broker_(broker),
      socket_(std::move(socket)),
      last_active_(broker.now()),
      thread_(broker.host().cpu, [this] { go_on(); }),
      timer_(broker.host().gate, [this] { go_on(); }) {
  socket_.attach(*this);
}

Session::~Session() { leave_purgatory(); }

void Session::on_message(std::unique_ptr<sim::Message> message) {
  ++broker_.cluster().world().requests;
  message_ = std::move(message);
  socket_.set_reading(false);
  if (const auto* fetch = std::get_if<FetchRequest>(&request())) {
    if (!fetches_) fetches_ = std::make_unique<FetchSession>(broker_, [this] { timer_.set_now(); });
    fetches_->begin(*fetch);
    deadline_ = broker_.now() + fetch->max_wait;
    step_ = Step::polling;
    waited_ = false;
    poll();
  } else if (std::holds_alternative<ProduceRequest>(request())) {
    const Bytes size = wire_size(request());
    if (size > broker_.config().socket_request_max_bytes) return broker_.drop(*this);
    step_ = Step::validating;
    thread_.work(broker_.cost_of_request(size) - cost_of_concluding());
  } else {
    answer(answer_at_once());
  }
}

void Session::go_on() {
  switch (step_) {
    case Step::reading:
    case Step::flushing: return;
    case Step::validating: return write();
    case Step::writing: return append(std::get<ProduceRequest>(request()));
    case Step::replicating: return conclude();
    case Step::concluding: return end_produce();
    case Step::polling: return poll();
    case Step::reading_disk: {
      const Bytes size = std::get<FetchResponse>(response_).size;
      return answer(Response(std::move(response_)), size);
    }
    case Step::answering:
      send(socket_, std::move(response_));
      step_ = Step::flushing;
      if (socket_.flushed()) read_next();
  }
}

void Session::write() {
  const auto& produce = std::get<ProduceRequest>(request());
  boost::container::small_vector<Replica*, 64> replicas;
  for (const auto& part : produce.parts) replicas.push_back(broker_.replica_of(part.partition));
  Replica::prefetch_leaders({replicas.data(), replicas.size()});
  Bytes size = 0;
  for (const auto& part : produce.parts) {
    const Replica* replica = broker_.replica_of(part.partition);
    if (replica != nullptr && replica->serves_clients()) size += part.batch->size;
  }
  step_ = Step::writing;
  const Instant written = broker_.write(size);
  written > broker_.now() ? timer_.set(written) : append(produce);
}

void Session::append(const ProduceRequest& request) {
  auto& parts = response_.emplace<ProduceResponse>().parts;
  parts.resize(request.parts.size());
  awaited_.assign(request.parts.size(), nullptr);
  step_ = Step::replicating;
  settled_last_.reset();
  for (std::size_t index = 0; index < parts.size(); ++index) {
    Replica* replica = broker_.replica_of(request.parts[index].partition);
    const auto appended =
        replica != nullptr ? replica->append(request.parts[index], request.acks) : Replica::Appended{Error::not_leader};
    parts[index].error = appended.error;
    if (appended.error != Error::none || request.acks != Acks::all) continue;
    if (replica->high_watermark() >= appended.end) {
      parts[index].error = replica->outcome_of_commit();
      continue;
    }
    parts[index].error = Error::request_timed_out;
    awaited_[index] = replica;
    ++unsettled_;
    replica->await(appended.end, *this, static_cast<int>(index));
  }
  if (unsettled_ == 0) return request.acks == Acks::all ? conclude() : end_produce();
  broker_.count_produce_wait(std::ssize(parts));
  timer_.set_after(request.timeout);
}

void Session::settle(int part, Error error) {
  std::get<ProduceResponse>(response_).parts[part].error = error;
  awaited_[part] = nullptr;
  if (--unsettled_ > 0) return;
  settled_last_ = part;
  conclude();
}

// A write that waits for its replicas is handled in two halves. A crash or a smaller ISR can still come between the
// commit and the answer, and the producer then sends again what is stored.
Duration Session::cost_of_concluding() const {
  return std::get<ProduceRequest>(request()).acks == Acks::all ? broker_.cost_of_request(0) / 2 : Duration{};
}

void Session::conclude() {
  if (unsettled_ > 0) leave_purgatory();
  timer_.cancel();
  step_ = Step::concluding;
  thread_.work(cost_of_concluding());
}

void Session::leave_purgatory() {
  for (Replica*& replica : awaited_) {
    if (replica != nullptr) std::exchange(replica, nullptr)->stop_awaiting(*this);
  }
  unsettled_ = 0;
}

void Session::end_produce() {
  const auto& produce = std::get<ProduceRequest>(request());
  auto& parts = std::get<ProduceResponse>(response_).parts;
  if (produce.acks == Acks::none) {
    // Closing the connection is the only way to tell such a producer of an error.
    const bool fine = std::ranges::all_of(parts, [](const auto& part) { return part.error == Error::none; });
    return fine ? read_next() : broker_.drop(*this);
  }
  if (settled_last_ && parts[*settled_last_].error == Error::none) {
    const Replica& replica = *broker_.replica_of(produce.parts[*settled_last_].partition);
    if (replica.leads()) parts[*settled_last_].error = replica.outcome_of_commit();
  }
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (parts[index].error == Error::not_leader) parts[index].hint = broker_.hint(produce.parts[index].partition);
  }
  step_ = Step::answering;
  go_on();
}

void Session::poll() {
  const auto& fetch = std::get<FetchRequest>(request());
  if (broker_.now() < deadline_ && !fetches_->can_answer(fetch)) {
    if (!std::exchange(waited_, true)) broker_.count_fetch_wait(std::ssize(fetch.parts));
    fetches_->sleep();
    return timer_.set(deadline_);
  }
  Bytes cold = 0;
  auto response = fetches_->answer(fetch, cold);
  const Bytes size = response.size;
  if (cold == 0) return answer(std::move(response), size);
  response_ = std::move(response);
  step_ = Step::reading_disk;
  timer_.set(broker_.host().disk.read(broker_.now(), cold));
}

Response Session::answer_at_once() {
  if (const auto* metadata = std::get_if<MetadataRequest>(&request())) {
    return MetadataResponse{broker_.metadata(), metadata->partitions};
  }
  if (std::holds_alternative<InitProducerIdRequest>(request())) {
    return InitProducerIdResponse{broker_.cluster().world().next_producer_id++};
  }
  if (const auto* group = std::get_if<GroupRequest>(&request())) {
    const Replica* replica = broker_.replica_of(group->partition);
    if (replica == nullptr || !replica->serves_clients()) return GroupResponse{Error::not_leader};
    group->serve();
    return GroupResponse{};
  }
  const auto* list = std::get_if<ListOffsetsRequest>(&request());
  if (list == nullptr) return ApiVersionsResponse{};
  ListOffsetsResponse response;
  for (const int partition : list->partitions) {
    const Replica* replica = broker_.replica_of(partition);
    // A new leader gives no offsets until its high watermark has caught up with its predecessor's.
    if (replica == nullptr || !replica->serves_clients() ||
        replica->high_watermark() < replica->partition().committed) {
      response.parts.push_back({partition, Error::not_leader});
    } else {
      response.parts.push_back({partition, Error::none, replica->log().start(), replica->high_watermark()});
    }
  }
  return response;
}

void Session::answer(Response response, Bytes bytes_read) {
  response_ = std::move(response);
  step_ = Step::answering;
  thread_.work(broker_.cost_of_request(bytes_read));
}

void Session::on_flushed() {
  if (step_ == Step::flushing) read_next();
}

void Session::read_next() {
  step_ = Step::reading;
  message_.reset();
  last_active_ = broker_.now();
  socket_.set_reading(true);
}

void Session::on_closed() { broker_.drop(*this); }

// Kafka counts any bytes as activity, so a request that is still arriving keeps its connection.
bool Session::idle_for(Duration limit) const {
  if (step_ != Step::reading || broker_.now() - last_active_ <= limit) return false;
  const sim::Obstacle obstacle = socket_.is_open() ? socket_.inbound_obstacle() : sim::Obstacle::none;
  return obstacle == sim::Obstacle::none || obstacle == sim::Obstacle::silence;
}

Cause Session::holdup() const {
  if (broker_.host().frozen()) return Cause::failure;
  if (step_ == Step::writing || step_ == Step::reading_disk) return Cause::disk;
  if (step_ == Step::validating || step_ == Step::concluding || step_ == Step::answering) return Cause::cpu;
  const auto awaited = std::ranges::find_if(awaited_, [](const Replica* replica) { return replica != nullptr; });
  return awaited != awaited_.end() ? (*awaited)->holdup() : Cause::none;
}

}  // namespace mirrorlab::kafka
