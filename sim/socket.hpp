#pragma once

#include <memory>

#include "sim/network.hpp"

// TCP as an application sees it: ordered messages, windows, resets and silence.
namespace mirrorlab::sim {

struct Message {
  virtual ~Message() = default;
};

// The bytes that one end lets be unacknowledged, and unread.
struct Windows {
  Bytes send = 0;
  Bytes receive = 0;
};

// Called on the process's own time: never while it is frozen, and never from within a call to the socket.
// Each call may close the socket.
class SocketHandler {
 public:
  virtual ~SocketHandler() = default;
  virtual void on_connected() {}
  virtual void on_message(std::unique_ptr<Message> message) = 0;
  // What did not fit the send buffer now does.
  virtual void on_flushed() {}
  // Refused, reset, closed by the other end, or given up by the kernel.
  virtual void on_closed() = 0;
};

// Why bytes are waiting on one direction of a connection.
enum class Obstacle { none, window, link, nic, silence };

// One end of a connection. Closing it still sends what is wholly in the send buffer, as the kernel does.
class Socket {
 public:
  Socket() = default;
  Socket(Connection& connection, int end) : connection_(&connection), end_(end) {}
  Socket(Socket&& other) noexcept { *this = std::move(other); }
  Socket& operator=(Socket&& other) noexcept;
  ~Socket() { close(); }

  void attach(SocketHandler& handler);
  void close();
  [[nodiscard]] bool is_open() const { return connection_ != nullptr; }

  void send(std::unique_ptr<Message> message, Bytes size);
  [[nodiscard]] bool flushed() const;
  // While it is not read, messages wait and the receive buffer fills.
  void set_reading(bool reading);

  [[nodiscard]] Obstacle outbound_obstacle() const;
  [[nodiscard]] Obstacle inbound_obstacle() const;
  [[nodiscard]] const SocketHandler* peer() const;

 private:
  Connection* connection_ = nullptr;
  int end_ = 0;
};

// A port that a server may be listening on. It must outlive the connections to it.
struct Address {
  Host* host = nullptr;
  Windows windows;
  std::function<void(Socket)> accept;  // Empty: connections are refused.
};

Socket connect(Network& network, Host& from, Windows windows, const Address& to, SocketHandler& handler);

}  // namespace mirrorlab::sim
