#include "testbed/lab/network.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "experiment/kinds.hpp"

namespace mirrorlab::lab {
namespace {

constexpr const char* own_namespace = "/proc/thread-self/ns/net";
constexpr const char* long_queue = "30000";  // Packets: a queue on the way must not add loss of its own.

std::string device_of(int link) { return fmt::format("link{}", link); }
std::string hardware_address(int site) { return fmt::format("02:00:00:00:{:02x}:{:02x}", site / 256, site % 256); }

void enter(const Descriptor& space) {
  if (setns(space.number(), CLONE_NEWNET) != 0) fail_with_errno("enter a network namespace");
}

// Of commands that reach it together, wirefilter obeys the first and drops the rest in silence.
void instruct(Process& wirefilter, const std::string& command) {
  wirefilter.tell(command);
  const auto has_obeyed = [&] {
    return std::ranges::any_of(wirefilter.new_lines(), [](const auto& line) { return line.ends_with("1000 Success"); });
  };
  if (!wait_until(has_obeyed, 10s))
    throw RunError(fmt::format("wirefilter did not take `{}`: {}", command, wirefilter.last_words()));
}

const HostSpec* first_host_at(const Scenario& scenario, int site) {
  for (const Pipeline& pipeline : scenario.pipelines) {
    if (pipeline.site == site) return &pipeline.host;
  }
  const auto cluster = std::ranges::find(scenario.clusters, site, &Cluster::site);
  return cluster == scenario.clusters.end() ? nullptr : &cluster->host;
}

}  // namespace

std::set<int> links_in_use(const Scenario& scenario) {
  std::set<int> used;
  const auto cross = [&](int site, int cluster) {
    const int other = scenario.clusters[cluster].site;
    for (int index = 0; index < std::ssize(scenario.links); ++index) {
      const Link& link = scenario.links[index];
      if (std::minmax(link.first_site, link.second_site) == std::minmax(site, other)) used.insert(index);
    }
  };
  for (const Pipeline& pipeline : scenario.pipelines) {
    if (const auto target = target_cluster(pipeline)) cross(pipeline.site, *target);
    if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) cross(pipeline.site, mirror->from);
  }
  for (const Fault& fault : scenario.faults) {
    if (fault.link) used.insert(*fault.link);
  }
  return used;
}

Network::Visit::Visit(const Network& network, int site) : network_(network) {
  if (!network.sites_.empty()) enter(network.sites_[site]);
}

Network::Visit::~Visit() {
  if (!network_.sites_.empty()) setns(network_.home_.number(), CLONE_NEWNET);
}

Network::Network(const Scenario& scenario, const Sandbox& sandbox) : scenario_(scenario), sandbox_(sandbox) {
  const auto links = links_in_use(scenario);
  if (links.empty()) return;
  home_ = open_file(own_namespace, O_RDONLY);
  for (int site = 0; site < std::ssize(scenario.sites); ++site) make_site(site);
  {
    const Visit visit(*this, 0);
    has_netem_ = sandbox.succeeds({"tc", "qdisc", "add", "dev", "lo", "root", "netem"});
    if (has_netem_) sandbox.run({"tc", "qdisc", "del", "dev", "lo", "root"});
  }
  for (const int link : links) join_sites(link);
}

void Network::make_site(int site) {
  if (unshare(CLONE_NEWNET) != 0) fail_with_errno("make a network namespace for a link, which takes root");
  sites_.push_back(open_file(own_namespace, O_RDONLY));
  const Visit visit(*this, site);
  sandbox_.run({"ip", "link", "set", "lo", "up"});
  sandbox_.run({"ip", "address", "add", address_of(site), "dev", "lo"});
  write_file("/proc/sys/net/unix/max_dgram_qlen", long_queue);
  if (const HostSpec* host = first_host_at(scenario_, site)) {
    const auto limits = [](Bytes usual, Bytes most) {
      return fmt::format("{} {} {}", std::min(4 * KiB, most), std::min(usual, most), most);
    };
    write_file("/proc/sys/net/ipv4/tcp_rmem", limits(128 * KiB, host->tcp_rmem));
    write_file("/proc/sys/net/ipv4/tcp_wmem", limits(16 * KiB, host->tcp_wmem));
  }
}

void Network::join_sites(int link) {
  const Link& spec = scenario_.links[link];
  const std::string device = device_of(link);
  if (has_netem_) {
    run_at(spec.first_site, {"ip", "link", "add", device, "type", "veth", "peer", "name", device, "netns",
                             fmt::format("/proc/{}/fd/{}", getpid(), sites_[spec.second_site].number())});
  } else {
    join_by_wirefilter(link);
  }
  for (const auto& [here, there] :
       {std::pair(spec.first_site, spec.second_site), std::pair(spec.second_site, spec.first_site)}) {
    const Visit visit(*this, here);
    sandbox_.run({"ip", "link", "set", device, "address", hardware_address(here), "txqueuelen", long_queue, "up"});
    // With ARP, a cut link would soon answer "no route to host" rather than stay silent.
    sandbox_.run({"ip", "neighbour", "add", address_of(there), "lladdr", hardware_address(there), "dev", device});
    const Words route{"ip", "route", "add", address_of(there), "dev", device, "src", address_of(here)};
    Words with_cubic = route;  // Linux's default, whatever this machine's is.
    with_cubic.insert(with_cubic.end(), {"congctl", "cubic"});
    if (!sandbox_.succeeds(with_cubic)) sandbox_.run(route);
  }
  shape(link, spec);
}

void Network::join_by_wirefilter(int link) {
  if (!find_program("wirefilter") || !find_program("vde_switch")) {
    throw RunError(
        fmt::format("link '{}' cannot be produced: this kernel has no netem, so install wirefilter and "
                    "vde_switch (Debian's vde-wirefilter and vde-switch)",
                    scenario_.links[link].name));
  }
  const Link& spec = scenario_.links[link];
  const std::string device = device_of(link);
  const Path hub = sandbox_.folder() / device;
  const auto wait_for = [&](Process& tool, const std::function<bool()>& ready) {
    if (!wait_until([&] { return !tool.running() || ready(); }, 30s) || !tool.running())
      throw RunError(fmt::format("link '{}' did not come up: {}", spec.name, tool.last_words()));
  };
  const auto has_device = [&](int site) {
    const Visit visit(*this, site);
    return contents_of("/proc/thread-self/net/dev").find(device + ":") != std::string::npos;
  };
  hubs_.push_back(start(spec.first_site, device + "-hub", {"vde_switch", "--hub", "--tap", device, "--sock", hub}));
  wait_for(*hubs_.back(), [&] { return std::filesystem::exists(hub / "ctl") && has_device(spec.first_site); });
  wirefilters_[link] = start(spec.second_site, device, {"wirefilter", "-v", hub.string() + ":tap://" + device});
  wait_for(*wirefilters_[link], [&] { return has_device(spec.second_site); });
}

void Network::shape(int link, const Link& wanted) {
  const double one_way = to_seconds(wanted.rtt) * 1000 / 2;
  const std::string rate = fmt::format("{:.0f}bit", wanted.bandwidth * 8);
  Words command{"tc", "qdisc", "replace", "dev", device_of(link), "root"};
  if (has_netem_) {
    command.insert(command.end(), {"netem", "limit", long_queue, "delay", fmt::format("{:f}ms", one_way), "loss",
                                   fmt::format("{:f}%", wanted.loss * 100), "rate", rate});
  } else {
    instruct(*wirefilters_[link], fmt::format("delay {:f}", one_way));
    instruct(*wirefilters_[link], fmt::format("loss {:f}", wanted.loss * 100));
    const double burst = std::max(4000.0, wanted.bandwidth / 1000);
    command.insert(command.end(), {"tbf", "rate", rate, "burst", fmt::format("{:.0f}", burst), "limit", "1000000000"});
  }
  run_at(wanted.first_site, command);
  run_at(wanted.second_site, command);
}

void Network::check() {
  const auto check_tool = [](Process& tool) {
    if (!tool.running()) throw RunError("the tool that carries a link has ended: " + tool.last_words());
  };
  for (const auto& hub : hubs_) check_tool(*hub);
  for (const auto& entry : wirefilters_) check_tool(*entry.second);
}

std::string Network::address_of(int site) const {
  return sites_.empty() ? "127.0.0.1" : fmt::format("10.77.{}.{}", site / 250, site % 250 + 1);
}

// The socket stays bound, and never listens. So no other program gets the port, not even while its broker is down,
// and yet the broker can bind it too.
std::string Network::new_endpoint(int site) {
  const Visit visit(*this, site);
  const int holder = reserved_ports_.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).number();
  const int yes = 1;
  sockaddr_in address{.sin_family = AF_INET};
  inet_pton(AF_INET, address_of(site).c_str(), &address.sin_addr);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(holder, generic, size) != 0 || setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      getsockname(holder, generic, &size) != 0)
    fail_with_errno("find a free port");
  return fmt::format("{}:{}", address_of(site), ntohs(address.sin_port));
}

std::unique_ptr<Process> Network::start(int site, const std::string& name, const Words& command) const {
  const Visit visit(*this, site);
  return sandbox_.start(name, command);
}

void Network::run_at(int site, const Words& command) const {
  const Visit visit(*this, site);
  sandbox_.run(command);
}

}  // namespace mirrorlab::lab
