#pragma once

#include "sim/network.hpp"

namespace mirrorlab::sim {

// The host's kernel is gone, and with it all that its sockets had yet to send, closed ones included. What is on the
// wire still arrives.
void abort_connections(Network& network, const Host& host);

}  // namespace mirrorlab::sim
