// These use netem or wirefilter, whichever this kernel gives the lab.
#include "testbed/lab/network.hpp"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>

#include <sstream>

#include "tests/experiment/support.hpp"

namespace mirrorlab::lab {
namespace {

// Two sites, and a socket at each.
class Wire : public testing::Test {
 protected:
  void SetUp() override {
    if (!sandbox.succeeds({"unshare", "--net", "true"})) GTEST_SKIP() << "a link takes root";
    network = std::make_unique<Network>(scenario, sandbox);
  }

  Descriptor socket_at(int site, int type) const {
    const Network::Visit visit(*network, site);
    Descriptor made(socket(AF_INET, type | SOCK_CLOEXEC, 0));
    const timeval patience{.tv_sec = 30};
    setsockopt(made.number(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    return made;
  }

  void connect_sites(int type) {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(9092)};
    inet_pton(AF_INET, network->address_of(1).c_str(), &address.sin_addr);
    const auto* generic = reinterpret_cast<sockaddr*>(&address);
    sender = socket_at(0, type);
    receiver = socket_at(1, type);
    ASSERT_EQ(bind(receiver.number(), generic, sizeof address), 0);
    if (type == SOCK_STREAM) listen(receiver.number(), 1);
    ASSERT_EQ(connect(sender.number(), generic, sizeof address), 0);
    if (type == SOCK_STREAM) receiver = Descriptor(accept4(receiver.number(), nullptr, nullptr, SOCK_CLOEXEC));
  }

  std::string carry(const std::string& text) const {
    EXPECT_TRUE(sender.write(text));
    std::string got(text.size(), ' ');
    got.resize(std::max<ssize_t>(recv(receiver.number(), got.data(), got.size(), MSG_WAITALL), 0));
    return got;
  }

  Count packets_received() const {
    const Network::Visit visit(*network, 1);
    const std::string devices = contents_of("/proc/thread-self/net/dev");
    std::string name;
    Count bytes = 0;
    Count packets = 0;
    std::istringstream(devices.substr(devices.find("link0:"))) >> name >> bytes >> packets;
    return packets;
  }

  Scenario scenario = with({"wan.rtt=2ms"});
  Sandbox sandbox{testing::TempDir()};
  std::unique_ptr<Network> network;
  Descriptor sender;
  Descriptor receiver;
};

TEST_F(Wire, DropsWhatIsSentWhileItIsCut) {
  connect_sites(SOCK_DGRAM);
  EXPECT_EQ(carry("before"), "before");
  Link cut = scenario.links[0];
  cut.loss = 1;
  network->shape(0, cut);
  EXPECT_TRUE(sender.write("during"));
  network->shape(0, scenario.links[0]);
  EXPECT_EQ(carry("beyond"), "beyond");
}

TEST_F(Wire, LetsChoresGoOnWhileItIsShaped) {
  int rounds = 0;
  network->shape(0, scenario.links[0], [&] { ++rounds; });
  EXPECT_GT(rounds, 0);
}

TEST(Chores, GoOnForAsLongAsAToolRuns) {
  const Sandbox sandbox(testing::TempDir());
  const Path sign = sandbox.folder() / "sign";
  int rounds = 0;
  const auto chores = [&] {
    if (++rounds == 10) write_file(sign, "");
  };
  const std::string wait = R"(until [ -e "$0" ]; do sleep 0.01; done)";
  EXPECT_NO_THROW(sandbox.run({"timeout", "30", "sh", "-c", wait, sign.string()}, chores));
}

// `loss` is a share of packets, so one that held many segments would drop them together, and too seldom.
TEST_F(Wire, CarriesEachSegmentAsAPacket) {
  connect_sites(SOCK_STREAM);
  const std::string text(15'000, 'x');
  for (int round = 0; round < 20; ++round) ASSERT_EQ(carry(text).size(), text.size());
  EXPECT_GE(packets_received(), 200);
}

}  // namespace
}  // namespace mirrorlab::lab
