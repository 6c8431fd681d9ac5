#include <gmock/gmock.h>

#include <cmath>

#include "sim/socket.hpp"
#include "tests/support/forked.hpp"

namespace mirrorlab::sim {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr Windows wide{4 * MiB, 4 * MiB};
constexpr BytesPerSecond gigabit = 125e6;

// One end of a connection, which notes when things happen to it.
struct Peer : SocketHandler {
  explicit Peer(Loop& loop) : loop(loop) {}
  void on_connected() override {
    connected_at = to_seconds(loop.now());
    on_flushed();
  }
  void on_message(std::unique_ptr<Message> /*message*/) override { arrivals.push_back(to_seconds(loop.now())); }
  void on_flushed() override {
    while (bulk_size > 0 && socket.flushed()) send(bulk_size);
  }
  void on_closed() override {
    closed_at = to_seconds(loop.now());
    socket.close();
  }
  void send(Bytes size) { socket.send(std::make_unique<Message>(), size); }

  Loop& loop;
  Socket socket;
  Bytes bulk_size = 0;  // If set, it sends messages of this size for ever.
  double connected_at = -1;
  double closed_at = -1;
  std::vector<double> arrivals;
};

struct Pair {
  Pair(Network& network, Host& from, Host& to, Windows windows)
      : client(network.loop()), server(network.loop()), address{&to, windows, [this](Socket socket) {
                                                                  server.socket = std::move(socket);
                                                                  server.socket.attach(server);
                                                                }} {
    client.socket = connect(network, from, windows, address, client);
  }

  Peer client;
  Peer server;
  Address address;
};

// Two sites and a link.
struct Net {
  explicit Net(LinkOptions options, Sharing sharing = Sharing::bounded) : network(loop, {1, "network"}, sharing) {
    options.sites = {network.add_site(300us), network.add_site(300us)};
    link = &network.add_link(options);
  }
  Host& host(int site, BytesPerSecond nic = 10 * gigabit) { return network.add_host({site, 1, nic, 1}); }
  Pair& pair(Host& from, Host& to, Windows windows = wide, Bytes bulk_size = 0) {
    Pair& made = pairs.emplace_back(network, from, to, windows);
    made.client.bulk_size = bulk_size;
    return made;
  }
  void run_until(Duration end) {
    agenda.at(Instant{end}, [this] { loop.stop(); });
    loop.run();
  }
  // Bytes a second that reached one host over the second half of the run.
  [[nodiscard]] double rate_into(const Host& host) const {
    const double half = to_seconds(loop.now()) / 2;
    Bytes bytes = 0;
    for (const Pair& one : pairs) {
      if (one.address.host != &host) continue;
      bytes +=
          one.client.bulk_size * std::ranges::count_if(one.server.arrivals, [half](double at) { return at > half; });
    }
    return static_cast<double>(bytes) / half;
  }

  Loop loop;
  Network network;
  Link* link = nullptr;
  Agenda agenda{loop};
  std::deque<Pair> pairs;
};

auto near(double seconds) { return DoubleNear(seconds, 0.002); }

// 100 ms apart. No two transfers compete here, so SimGrid is never started.
class Connections : public testing::Test, public Net {
 protected:
  Connections() : Net({.rtt = 100ms, .bandwidth = gigabit}) {}
  void cut(Duration from, Duration to) {
    agenda.at(Instant{from}, [this] { link->cut.begin(loop.now()); });
    agenda.at(Instant{to}, [this] { link->cut.end(); });
  }
  void send_at(Duration when, Bytes size = 100) {
    agenda.at(Instant{when}, [this, size] { client.send(size); });
  }

  Host& here = host(0);
  Host& there = host(1);
  Pair& both = pair(here, there, {10'000, 10'000});
  Peer& client = both.client;
  Peer& server = both.server;
};

TEST_F(Connections, OpenInARoundTripAndDeliverInHalfOfOne) {
  send_at(1s);
  send_at(1s);
  loop.run();
  EXPECT_THAT(client.connected_at, near(0.1));
  EXPECT_THAT(server.arrivals, ElementsAre(near(1.05), near(1.05)));
}

TEST_F(Connections, TakeARoundTripForEachWindowAndKeepOrder) {
  send_at(1s, 35'000);
  send_at(1s, 10);
  loop.run();
  EXPECT_THAT(server.arrivals, ElementsAre(near(1.35), near(1.35)));
}

TEST_F(Connections, AreRefusedInARoundTrip) {
  both.address.accept = nullptr;
  loop.run();
  EXPECT_EQ(client.connected_at, -1);
  EXPECT_THAT(client.closed_at, near(0.1));
}

TEST_F(Connections, OpenAtTheFirstResentSynAfterSilence) {
  cut(0s, 4s);
  loop.run();
  EXPECT_THAT(client.connected_at, near(1 + 2 + 4 + 0.1));
}

// As Linux does from 6.5: after 1, 2, 3, 4, 5, 7, 11 ... 67 s.
TEST(LinearSynTimeouts, GoBeforeTheDoublingOnes) {
  const auto opening = [](Duration silence) {
    Net net({.rtt = 100ms, .bandwidth = gigabit});
    net.link->cut.begin(net.loop.now());
    net.agenda.at(Instant{silence}, [&net] { net.link->cut.end(); });
    Host& newer = net.network.add_host({.nic = gigabit, .disk = 1, .syn_linear_timeouts = 4});
    const Peer& client = net.pair(newer, net.host(1)).client;
    net.loop.run();
    return std::max(client.connected_at, client.closed_at);
  };
  EXPECT_THAT(opening(3500ms), near(4.1));
  EXPECT_THAT(opening(5500ms), near(7.1));
  EXPECT_THAT(opening(7500ms), near(11.1));
  EXPECT_THAT(opening(1h), near(131));
}

TEST_F(Connections, GiveUpOpeningAfter127Seconds) {
  cut(0s, 1h);
  loop.run();
  EXPECT_THAT(client.closed_at, near(127));
}

TEST_F(Connections, LearnAtOnceOfAPeerThatDied) {
  agenda.after(1s, [this] { server.socket.close(); });
  loop.run();
  EXPECT_THAT(client.closed_at, near(1.05));
}

TEST_F(Connections, LearnNothingOfAPeerThatFellSilent) {
  agenda.after(1s, [this] { there.isolation.begin(loop.now()); });
  agenda.after(2s, [this] { server.socket.close(); });
  loop.run();
  EXPECT_EQ(client.closed_at, -1);
}

// After a probe, the timeout starts at 200 ms and a round trip, in whole ticks, and doubles. Each is rounded up, by an
// eighth at most.
TEST_F(Connections, ResumeAtTheFirstRetransmissionAfterACut) {
  cut(1s, 8s);
  send_at(2s);
  loop.run();
  const double waits = 0.4 + 0.304 * (1 + 2 + 4 + 8 + 16);
  EXPECT_THAT(server.arrivals, ElementsAre(DoubleNear(2 + waits * 17 / 16 + 0.05, waits / 16)));
}

TEST_F(Connections, LoseWhatIsOnTheWireWhenItIsCut) {
  send_at(1s);
  cut(1020ms, 1100ms);
  loop.run();
  EXPECT_THAT(server.arrivals, ElementsAre(DoubleNear(1.45 + 0.05, 0.051)));
}

// Linux's tcp_retries2 of 15 stands for a little over 15 minutes.
TEST_F(Connections, GiveUpAfterAQuarterOfAnHourOfSilence) {
  cut(1s, 1h);
  send_at(2s);
  loop.run();
  EXPECT_THAT(client.closed_at, DoubleNear(960, 60));
  EXPECT_THAT(server.arrivals, IsEmpty());
}

TEST_F(Connections, FillTheBuffersOfAFrozenReceiver) {
  there.freeze();
  send_at(1s, 15'000);
  agenda.after(2s, [this] { EXPECT_TRUE(client.socket.flushed()); });
  send_at(3s, 15'000);
  agenda.after(9s, [this] { EXPECT_FALSE(client.socket.flushed()); });
  agenda.after(10s, [this] { there.thaw(); });
  loop.run();
  EXPECT_THAT(client.connected_at, near(0.1));
  EXPECT_THAT(server.arrivals, ElementsAre(DoubleNear(10.075, 0.03), DoubleNear(10.175, 0.03)));
}

TEST_F(Connections, AreDroppedInSilenceOnceIdle) {
  link->options.idle_timeout = 5s;
  for (const auto when : {4s, 8s, 14s}) send_at(when);
  run_until(5min);
  EXPECT_THAT(server.arrivals, ElementsAre(near(4.05), near(8.05)));
  EXPECT_EQ(client.closed_at, -1);
}

double bulk_rate(const LinkOptions& link, Windows windows, Duration length) {
  return runs::forked([&] {
    Net net(link);
    Host& receiver = net.host(1);
    net.pair(net.host(0), receiver, windows, 16'384);
    net.run_until(length);
    return net.rate_into(receiver);
  });
}

TEST(Throughput, IsAWindowEachRoundTrip) {
  EXPECT_NEAR(bulk_rate({.rtt = 100ms, .bandwidth = gigabit}, {200'000, 100'000}, 20s), 1e6, 1e4);
  EXPECT_NEAR(bulk_rate({.rtt = 100ms, .bandwidth = gigabit}, {100'000, 200'000}, 20s), 1e6, 1e4);
  EXPECT_NEAR(bulk_rate({.rtt = 100ms, .bandwidth = gigabit, .max_window = 50'000}, wide, 20s), 5e5, 5e3);
}

TEST(Throughput, FillsALinkThatTheWindowCovers) {
  EXPECT_NEAR(bulk_rate({.rtt = 100ms, .bandwidth = 1e7}, wide, 20s), 1e7, 1e5);
}

// Mathis and others (1997): a segment each round trip, times the root of 3 / (2 x loss).
TEST(Throughput, FallsWithTheRootOfLoss) {
  for (const double loss : {1e-4, 1e-3, 1e-2}) {
    const double mathis = 1448 / 0.07 * std::sqrt(1.5 / loss);
    const double rate = bulk_rate({.rtt = 70ms, .bandwidth = gigabit, .loss = loss}, wide, 10min);
    RecordProperty("loss " + std::to_string(loss), std::to_string(rate / mathis));
    EXPECT_NEAR(rate / mathis, 1, 0.25) << loss;
  }
}

using Rates = std::array<double, 2>;

// Both modes must give each of two receivers its max-min fair share, in MB/s.
void expect_shares(BytesPerSecond link, Rates fair, const std::function<std::array<Host*, 2>(Net&)>& lay_out) {
  for (const Sharing sharing : {Sharing::reference, Sharing::bounded}) {
    const Rates rates = runs::forked([&] {
      Net net({.rtt = 1ms, .bandwidth = link}, sharing);
      const auto receivers = lay_out(net);
      net.run_until(link > gigabit ? 1s : 20s);
      return Rates{net.rate_into(*receivers[0]) / 1e6, net.rate_into(*receivers[1]) / 1e6};
    });
    const std::string mode = sharing == Sharing::bounded ? "bounded" : "reference";
    testing::Test::RecordProperty(mode, testing::PrintToString(rates));
    const double error = sharing == Sharing::bounded ? 0.11 : 0.04;
    for (const int receiver : {0, 1}) EXPECT_NEAR(rates.at(receiver) / fair.at(receiver), 1, error) << mode;
  }
}

void stream(Net& net, Host& from, Host& to, int connections, Bytes size = 256'000) {
  for (int made = 0; made < connections; ++made) net.pair(from, to, wide, size);
}

TEST(Sharing, ASlowReceiverDoesNotHoldUpAFastOne) {
  for (const int site : {0, 1}) {
    expect_shares(10 * gigabit, {1125, 125}, [site](Net& net) {
      Host& sender = net.host(0);
      const std::array receivers{&net.host(site), &net.host(site, gigabit)};
      for (Host* receiver : receivers) stream(net, sender, *receiver, 20);
      return receivers;
    });
  }
}

TEST(Sharing, SixHostsFillSixOthersWithinASite) {
  expect_shares(10 * gigabit, {1250, 1250}, [](Net& net) {
    std::vector<Host*> hosts(12);
    for (Host*& host : hosts) host = &net.host(0);
    for (int route = 0; route < 36; ++route) stream(net, *hosts[route / 6], *hosts[6 + route % 6], 2, 256'000);
    return std::array{hosts[6], hosts[11]};
  });
}

TEST(Sharing, ALinkIsSharedByConnectionAndNotByHost) {
  expect_shares(gigabit, {12.5, 112.5}, [](Net& net) {
    const std::array receivers{&net.host(1), &net.host(1)};
    stream(net, net.host(0), *receivers[0], 3);
    stream(net, net.host(0), *receivers[1], 27);
    return receivers;
  });
}

TEST(Sharing, SmallMessagesGetTheirShareBesideLargeOnes) {
  expect_shares(gigabit, {62.5, 62.5}, [](Net& net) {
    Host& sender = net.host(0);
    const std::array receivers{&net.host(1), &net.host(1)};
    stream(net, sender, *receivers[0], 12, 16'000);
    stream(net, sender, *receivers[1], 12, 4'000'000);
    return receivers;
  });
}

TEST(Sharing, FinishesTransfersWhenNoTimerIsLeft) {
  const double arrival = runs::forked([] {
    Net net({.rtt = 100ms, .bandwidth = 1e6}, Sharing::reference);
    Pair& pair = net.pair(net.host(0), net.host(1));
    net.agenda.after(1s, [&] { pair.client.send(1'000'000); });
    net.loop.run();
    return pair.server.arrivals.empty() ? -1 : pair.server.arrivals.front();
  });
  EXPECT_THAT(arrival, near(2.05));
}

TEST(Sharing, EndsQuietlyInTheMiddleOfATransfer) {
  testing::internal::CaptureStderr();
  runs::forked([] {
    Net net({.rtt = 1ms, .bandwidth = 1e6}, Sharing::reference);
    stream(net, net.host(0), net.host(1), 3);
    net.run_until(1s);
    return true;
  });
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace mirrorlab::sim
