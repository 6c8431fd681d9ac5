#include "models/xdr/destination.hpp"

#include <utility>

namespace mirrorlab::xdr {
namespace {

// It stands for a cluster of any size, so `capacity` is its only limit.
constexpr BytesPerSecond ample = 1e13;
constexpr Bytes answer_size = 30;

}  // namespace

class Destination::Session final : public sim::SocketHandler {
 public:
  Session(Destination& owner, std::int64_t id, sim::Socket accepted)
      : socket(std::move(accepted)), owner_(owner), id_(id) {
    socket.attach(*this);
  }

  void on_message(std::unique_ptr<sim::Message> message) override {
    owner_.receive(id_, static_cast<const Put&>(*message));
  }
  void on_closed() override { owner_.sessions_.erase(std::int64_t{id_}); }

  sim::Socket socket;

 private:
  Destination& owner_;
  std::int64_t id_;
};

Destination::Destination(sim::Network& network, const XdrSource& source, int number, sim::Windows windows,
                         WriteRecorder& recorder)
    : loop_(network.loop()),
      spec_(source.destinations[number]),
      number_(number),
      write_timeout_(source.config.write_timeout),
      recorder_(recorder),
      address_{&network.add_host({.site = spec_.site, .nic = ample, .disk = ample}), windows,
               [this](sim::Socket socket) {
                 const auto id = sessions_made_++;
                 sessions_[id] = std::make_unique<Session>(*this, id, std::move(socket));
               }},
      timer_(loop_, [this] { store(); }) {}

Destination::~Destination() = default;

void Destination::receive(std::int64_t session, const Put& put) {
  if (wait() >= write_timeout_) return answer(session, put, false);
  const double work = spec_.capacity ? static_cast<double>(put.shipment->batch.count) / *spec_.capacity : 0;
  free_at_ = std::max(free_at_, loop_.now()) + from_seconds(work);
  queue_.push_back({free_at_, session, put});
  store();
}

void Destination::store() {
  for (; !queue_.empty() && queue_.front().done <= loop_.now(); queue_.pop_front()) {
    const Queued& next = queue_.front();
    for (const Versions& records : next.put.shipment->batch.records) recorder_.stored(loop_.now(), number_, records);
    answer(next.session, next.put, true);
  }
  if (!queue_.empty()) timer_.set_by(queue_.front().done);
}

void Destination::answer(std::int64_t session, const Put& put, bool stored) {
  const auto found = sessions_.find(session);
  if (found == sessions_.end()) return;
  auto answer = std::make_unique<Answer>();
  answer->id = put.id;
  answer->stored = stored;
  found->second->socket.send(std::move(answer), answer_size * put.shipment->batch.count);
}

}  // namespace mirrorlab::xdr
