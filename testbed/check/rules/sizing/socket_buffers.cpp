#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {
namespace {

struct Direction {
  Side side;
  std::string client_key;
  std::string broker_key;
};

// -1 leaves the size to the kernel, which grows it to megabytes.
bool is_raised_above(const Setting& raised, double other) {
  return raised.is_set() && other > 0 && (raised.number() > 2 * other || raised.number() == -1);
}

void check_ends(const Setting& raised, const Program& peer, const Setting& other, Severity severity,
                Findings& findings) {
  if (!is_raised_above(raised, other.number())) return;
  findings.add(
      severity, raised,
      fmt::format("{} is held back by {} at the other end: about {} a round trip on each connection", raised.text(),
                  other.text(), size_text(other.number())),
      "set " + peer.line(other.name, raised.value) + (peer.file == raised.where.file ? "" : " in " + peer.file));
}

void check_client(const KafkaSetup& kafka, const Program& client, const Direction& direction, Findings& findings) {
  constexpr double brokers_default = 102'400;
  const auto own = client[(client.is_java ? "" : "socket.") + direction.client_key];
  const auto brokers = kafka.brokers_of(client, direction.side);
  for (const auto* broker : brokers) {
    const auto theirs = (*broker)[direction.broker_key];
    check_ends(own, *broker, theirs, Severity::warning, findings);
    // The broker's buffer may be raised for other clients, but a mirror is the one that is far away.
    if (theirs.number() > brokers_default)
      check_ends(theirs, client, own, client.has_address ? Severity::note : Severity::warning, findings);
  }
  if (!brokers.empty() || !is_raised_above(own, brokers_default)) return;
  findings.note(
      client.place(),
      fmt::format("{} helps only if the brokers' {}, 102400 by default, and the kernels' limits are raised too",
                  own.text(), direction.broker_key),
      fmt::format("add {}=server.properties to the command, to have both ends compared",
                  direction.side == Side::source ? "source" : "target"));
}

}  // namespace

extern const Rule socket_buffers{
    .code = "CAP003",
    .summary = "a socket buffer is raised at one end only",
    .why =
        "A connection moves about the smaller of the sender's and the receiver's buffer in each round trip. Brokers "
        "pin theirs at 100 KiB, and Java clients and followers pin theirs too, so raising one end changes little. "
        "Linux also cuts each to `net.core.wmem_max` or `rmem_max`, without an error.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& producer : setup.kafka.producers) {
        check_client(setup.kafka, producer, {Side::target, "send.buffer.bytes", "socket.receive.buffer.bytes"},
                     findings);
      }
      for (const auto& consumer : setup.kafka.consumers) {
        check_client(setup.kafka, consumer, {Side::source, "receive.buffer.bytes", "socket.send.buffer.bytes"},
                     findings);
      }
      for (const auto& broker : setup.kafka.brokers) {
        check_ends(broker["replica.socket.receive.buffer.bytes"], broker, broker["socket.send.buffer.bytes"],
                   Severity::warning, findings);
      }
    }};

}  // namespace mirrorlab::check
