#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "experiment/scenario.hpp"
#include "testbed/lab/sandbox.hpp"

namespace mirrorlab::lab {

// Linux has it from 6.5.
constexpr const char* syn_linear_timeouts_file = "/proc/sys/net/ipv4/tcp_syn_linear_timeouts";

// The links that a pipeline crosses or a fault strikes.
std::set<int> links_in_use(const Scenario& scenario);

// The sites of a scenario. With no link in use, they are all this machine's loopback. Otherwise each is a network
// namespace with no name, which the kernel removes with the last process that holds it.
class Network {
 public:
  // While it lasts, the sockets, threads and processes that this thread makes are at a site. That is how the lab's own
  // clients reach every cluster without crossing a link.
  class Visit {
   public:
    Visit(const Network& network, int site);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

   private:
    const Network& network_;
  };

  Network(const Scenario& scenario, const Sandbox& sandbox);

  [[nodiscard]] std::string address_of(int site) const;
  // An address and a port that is free there.
  [[nodiscard]] std::string new_endpoint(int site);
  [[nodiscard]] std::unique_ptr<Process> start(int site, const std::string& name, const Words& command) const;

  // Gives a link the round trip, bandwidth and loss of `wanted`. A loss of 1 cuts it.
  void shape(
      int link, const Link& wanted, const Chores& meanwhile = [] {});

  // Throws RunError if a link's tool has died, which would pass for a cut.
  void check();

 private:
  void make_site(int site);
  void join_sites(int link);
  void join_by_wirefilter(int link);
  void run_at(
      int site, const Words& command, const Chores& meanwhile = [] {}) const;

  const Scenario& scenario_;
  const Sandbox& sandbox_;
  Descriptor home_;
  std::vector<Descriptor> sites_;
  std::vector<Descriptor> reserved_ports_;
  bool has_netem_ = false;
  std::map<int, std::unique_ptr<Process>> wirefilters_;
};

}  // namespace mirrorlab::lab
