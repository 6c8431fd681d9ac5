#include "tests/models/clients/scripted_cluster.hpp"

#include <algorithm>
#include <utility>

namespace mirrorlab::clients {

using kafka::Error;

class ScriptedCluster::Session final : public kafka::Server {
 public:
  Session(ScriptedCluster& cluster, int broker, sim::Socket socket)
      : cluster_(cluster), broker_(broker), socket_(std::move(socket)), agenda_(cluster.loop_) {
    socket_.attach(*this);
  }

  void on_message(std::unique_ptr<sim::Message> message) override {
    auto& request = kafka::request_in(*message);
    const auto* produce = std::get_if<kafka::ProduceRequest>(&request);
    const Mode mode = cluster_.brokers_[broker_].mode;
    // Replies keep their order, so nothing behind an unanswered request is answered either.
    stuck_ = stuck_ || mode == Mode::silent || (mode == Mode::silent_to_produce && produce != nullptr);
    if (stuck_) {
      if (produce != nullptr) cluster_.produce(kafka::no_broker, *produce);
      return;
    }
    if (const auto* fetch = std::get_if<kafka::FetchRequest>(&request)) {
      cluster_.fetches.push_back({cluster_.now(), broker_, *fetch});
      socket_.set_reading(false);
      return poll(*fetch, cluster_.loop_.now() + fetch->max_wait);
    }
    auto response = cluster_.answer(broker_, request);
    if (produce != nullptr && cluster_.replies_to_lose > 0) {
      --cluster_.replies_to_lose;
      return socket_.close();
    }
    if (produce == nullptr || produce->acks != settings::Acks::none) reply(std::move(response));
  }
  void on_closed() override { socket_.close(); }

 private:
  void poll(const kafka::FetchRequest& request, Instant deadline) {
    if (!socket_.is_open()) return;
    auto response = cluster_.fetch(broker_, request);
    const auto is_news = [](const auto& part) { return part.error != Error::none || part.diverged; };
    if (response.size < request.min_bytes && cluster_.loop_.now() < deadline &&
        std::ranges::none_of(response.parts, is_news))
      return agenda_.after(1ms, [this, request, deadline] { poll(request, deadline); });
    reply(std::move(response));
    socket_.set_reading(true);
  }

  void reply(kafka::Response response) {
    last_reply_ = std::max(cluster_.loop_.now() + cluster_.reply_delay, last_reply_ + cluster_.service_time);
    agenda_.at(last_reply_, [this, response = std::move(response)] {
      if (socket_.is_open()) kafka::send(socket_, response);
    });
  }

  ScriptedCluster& cluster_;
  int broker_;
  sim::Socket socket_;
  sim::Agenda agenda_;
  Instant last_reply_;
  bool stuck_ = false;
};

ScriptedCluster::ScriptedCluster(int partition_count, std::uint64_t seed)
    : partitions(partition_count),
      network_(loop_, {seed, "network"}),
      world_(network_, *this, {seed, "models"}),
      client_host_(world_.add_host(network_.add_site(300us), host_spec_)),
      brokers_(3),
      agenda_(loop_) {
  for (int broker = 0; broker < 3; ++broker) {
    brokers_[broker].address = {&world_.add_host(0, host_spec_), {4 * MiB, 4 * MiB}};
    set_mode(broker, Mode::serving);
  }
}

ScriptedCluster::~ScriptedCluster() = default;

Placement ScriptedCluster::placement() {
  Placement place{world_, client_host_, host_spec_, {}, "client", "client"};
  for (const Broker& broker : brokers_) place.brokers.push_back(&broker.address);
  return place;
}

void ScriptedCluster::run_until(double seconds) {
  const Instant end{from_seconds(seconds)};
  while (loop_.next_due() <= end) loop_.fire_next();
  loop_.skip_to(end);
}

std::string ScriptedCluster::events() const {
  std::string text;
  for (const RunEvent& event : world_.journal.events()) text += event.message + "\n";
  return text;
}

void ScriptedCluster::set_mode(int broker, Mode mode) {
  brokers_[broker].mode = mode;
  brokers_[broker].address.accept = [this, broker](sim::Socket socket) {
    brokers_[broker].sessions.push_back(std::make_unique<Session>(*this, broker, std::move(socket)));
  };
  if (mode != Mode::down) return;
  brokers_[broker].address.accept = nullptr;
  brokers_[broker].sessions.clear();
}

void ScriptedCluster::elect(int broker, int partition) {
  kafka::Leadership& leadership = partitions[partition].leadership;
  leadership = {broker, leadership.epoch + 1};
}

std::vector<std::int64_t> ScriptedCluster::stored_batches(int partition) const {
  std::vector<std::int64_t> firsts;
  for (const Origin& batch : partitions[partition].log) firsts.push_back(batch.first);
  return firsts;
}

Count ScriptedCluster::stored_records(int partition) const {
  Count records = 0;
  for (const Origin& batch : partitions[partition].log) records += batch.count;
  return records;
}

Error ScriptedCluster::refusal_of(int broker, int partition) const {
  const bool leads = broker != kafka::no_broker && partitions[partition].leadership.leader == broker;
  return leads ? partitions[partition].refusal : Error::not_leader;
}

kafka::Response ScriptedCluster::answer(int broker, const kafka::Request& request) {
  if (const auto* write = std::get_if<kafka::ProduceRequest>(&request)) return produce(broker, *write);
  if (std::holds_alternative<kafka::InitProducerIdRequest>(request)) return kafka::InitProducerIdResponse{};
  if (const auto* list = std::get_if<kafka::ListOffsetsRequest>(&request)) {
    kafka::ListOffsetsResponse response;
    for (const int index : list->partitions)
      response.parts.push_back({index, refusal_of(broker, index), partitions[index].start, partitions[index].end});
    return response;
  }
  if (!std::holds_alternative<kafka::MetadataRequest>(request)) return kafka::ApiVersionsResponse{};
  metadata_requests.push_back(now());
  auto metadata = std::make_shared<kafka::Metadata>();
  for (const Partition& partition : partitions) metadata->partitions.push_back(partition.leadership);
  metadata->live.assign(brokers_.size(), true);
  if (edit_metadata) edit_metadata(broker, *metadata);
  return kafka::MetadataResponse{metadata};
}

kafka::ProduceResponse ScriptedCluster::produce(int broker, const kafka::ProduceRequest& request) {
  kafka::ProduceResponse response;
  ++requests_;
  for (const auto& part : request.parts) {
    Partition& partition = partitions[part.partition];
    const Origin records{part.partition, part.batch->pieces.front().records.origin.first, part.batch->count};
    attempts.push_back({now(), broker, requests_, part.partition, records, part.batch->size, part.sequence});
    kafka::ProducerHistory::Verdict verdict{refusal_of(broker, part.partition)};
    if (verdict.error == Error::none && judge) verdict.error = judge(attempts.back());
    if (verdict.error == Error::none && part.sequence.present())
      verdict = partition.history.judge(part.sequence, records.count);
    if (verdict.error == Error::none && !verdict.duplicate_ends) {
      partition.log.push_back(records);
      if (part.sequence.present()) partition.history.add(part.sequence, records.count, std::ssize(partition.log));
    }
    const bool hints = gives_hints && verdict.error == Error::not_leader;
    response.parts.push_back({verdict.error, hints ? partition.leadership : kafka::Leadership{}});
  }
  return response;
}

kafka::FetchResponse ScriptedCluster::fetch(int broker, const kafka::FetchRequest& request) {
  kafka::FetchResponse response;
  for (const auto& asked : request.parts) {
    const Partition& partition = partitions[asked.partition];
    kafka::FetchResponse::Part part{asked.partition, refusal_of(broker, asked.partition)};
    part.from = part.end = asked.offset;
    const auto& cut = partition.truncated;
    if (part.error != Error::none) {
      if (gives_hints) part.hint = partition.leadership;
    } else if (cut && asked.last_epoch == cut->epoch && asked.offset > cut->end) {
      part.diverged = cut;
    } else if (asked.offset < partition.start || asked.offset > partition.end) {
      part.error = Error::offset_out_of_range;
    } else {
      const Bytes room = std::min(request.partition_max_bytes, request.max_bytes - response.size);
      const Count count = std::min(partition.end - asked.offset, room / record_size);
      if (count == 0) continue;
      part.end += count;
      part.last_epoch = partition.leadership.epoch;
      part.pieces.push_back({{{asked.partition, asked.offset, count}, record_size}, 0, asked.offset});
      response.size += count * record_size;
    }
    response.parts.push_back(part);
  }
  return response;
}

}  // namespace mirrorlab::clients
