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

std::string path_of(const Descriptor& space) { return fmt::format("/proc/{}/fd/{}", getpid(), space.number()); }

void enter(const Descriptor& space) {
  if (setns(space.number(), CLONE_NEWNET) != 0) fail_with_errno("enter a network namespace");
}

// Of commands that reach it together, wirefilter obeys the first and drops the rest in silence.
void instruct(Process& wirefilter, const std::string& command, const Chores& meanwhile) {
  wirefilter.tell(command);
  const auto has_obeyed = [&] {
    meanwhile();
    return std::ranges::any_of(wirefilter.new_lines(), [](const auto& line) { return line.ends_with("1000 Success"); });
  };
  if (!wait_until(has_obeyed, 10s, 1ms))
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
    if (const Link* link = link_between(scenario, site, scenario.clusters[cluster].site))
      used.insert(static_cast<int>(link - scenario.links.data()));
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
  if (unshare(CLONE_NEWNET) != 0) {
    fail_with_errno("make a network namespace for a link, which takes root",
                    "run it with sudo, or give the clusters and the pipeline one site, with --set NAME.site=SITE");
  }
  sites_.push_back(open_file(own_namespace, O_RDONLY));
  const Visit visit(*this, site);
  sandbox_.run({"ip", "link", "set", "lo", "up"});
  sandbox_.run({"ip", "address", "add", address_of(site), "dev", "lo"});
  if (const HostSpec* host = first_host_at(scenario_, site)) {
    const auto limits = [](Bytes usual, Bytes most) {
      return fmt::format("{} {} {}", std::min(4 * KiB, most), std::min(usual, most), most);
    };
    write_file("/proc/sys/net/ipv4/tcp_rmem", limits(128 * KiB, host->tcp_rmem));
    write_file("/proc/sys/net/ipv4/tcp_wmem", limits(16 * KiB, host->tcp_wmem));
    if (std::filesystem::exists(syn_linear_timeouts_file))
      write_file(syn_linear_timeouts_file, std::to_string(host->tcp_syn_linear_timeouts));
  }
}

void Network::join_sites(int link) {
  const Link& spec = scenario_.links[link];
  const std::string device = device_of(link);
  if (has_netem_) {
    run_at(spec.first_site, {"ip", "link", "add", device, "type", "veth", "peer", "name", device, "netns",
                             path_of(sites_[spec.second_site])});
  } else {
    join_by_wirefilter(link);
  }
  for (const auto& [here, there] :
       {std::pair(spec.first_site, spec.second_site), std::pair(spec.second_site, spec.first_site)}) {
    const Visit visit(*this, here);
    sandbox_.run({"ip", "link", "set", device, "address", hardware_address(here), "txqueuelen", long_queue, "up"});
    // netem would take up to 64 KiB of segments for one packet, and drop them together.
    if (has_netem_) sandbox_.run({"ip", "link", "set", device, "gso_max_segs", "1"});
    // With ARP, a cut link would soon answer "no route to host" rather than stay silent.
    sandbox_.run({"ip", "neighbour", "add", address_of(there), "lladdr", hardware_address(there), "dev", device});
    const Words route{"ip", "route", "add", address_of(there), "dev", device, "src", address_of(here)};
    Words with_cubic = route;  // Linux's default, whatever this machine's is.
    with_cubic.insert(with_cubic.end(), {"congctl", "cubic"});
    if (!sandbox_.succeeds(with_cubic)) sandbox_.run(route);
  }
  shape(link, spec);
}

// wirefilter holds a tap at each end. A VDE switch at one of them would drop every burst of over 90 packets.
void Network::join_by_wirefilter(int link) {
  const Link& spec = scenario_.links[link];
  if (!find_program("wirefilter")) {
    throw RunError(fmt::format(
        "link '{}' cannot be produced: this kernel has no netem, so install wirefilter (Debian's vde-wirefilter)",
        spec.name));
  }
  // Its command line cannot name a tap for the first end, but its default, which is a file at home, can.
  const std::string device = device_of(link);
  const std::string far_end = "far" + device;
  const Path home = sandbox_.folder() / device;
  std::filesystem::create_directories(home / ".vde2");
  write_file(home / ".vde2/default.switch", "tap://" + device + "\n");
  Process& wirefilter =
      *(wirefilters_[link] =
            start(spec.first_site, device, {"env", "HOME=" + home.string(), "wirefilter", "-v", ":tap://" + far_end}));

  const Visit visit(*this, spec.first_site);
  const auto has_taps = [&] {
    return contents_of("/proc/thread-self/net/dev").find(far_end + ":") != std::string::npos;
  };
  if (!wait_until([&] { return !wirefilter.running() || has_taps(); }, 30s) || !wirefilter.running())
    throw RunError(fmt::format("link '{}' did not come up: {}", spec.name, wirefilter.last_words()));
  sandbox_.run({"ip", "link", "set", far_end, "netns", path_of(sites_[spec.second_site]), "name", device});
}

void Network::shape(int link, const Link& wanted, const Chores& meanwhile) {
  const double one_way = to_seconds(wanted.rtt) * 1000 / 2;
  const std::string rate = fmt::format("{:.0f}bit", wanted.bandwidth * 8);
  Words command{"tc", "qdisc", "replace", "dev", device_of(link), "root"};
  if (has_netem_) {
    command.insert(command.end(), {"netem", "limit", long_queue, "delay", fmt::format("{:f}ms", one_way), "loss",
                                   fmt::format("{:f}%", wanted.loss * 100), "rate", rate});
  } else {
    instruct(*wirefilters_[link], fmt::format("delay {:f}", one_way), meanwhile);
    instruct(*wirefilters_[link], fmt::format("loss {:f}", wanted.loss * 100), meanwhile);
    const double burst = std::max(4000.0, wanted.bandwidth / 1000);
    command.insert(command.end(), {"tbf", "rate", rate, "burst", fmt::format("{:.0f}", burst), "limit", "1000000000"});
  }
  run_at(wanted.first_site, command, meanwhile);
  run_at(wanted.second_site, command, meanwhile);
}

void Network::check() {
  for (const auto& [link, wirefilter] : wirefilters_) {
    if (!wirefilter->running()) throw RunError("the tool that carries a link has ended: " + wirefilter->last_words());
  }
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

void Network::run_at(int site, const Words& command, const Chores& meanwhile) const {
  const Visit visit(*this, site);
  sandbox_.run(command, meanwhile);
}

}  // namespace mirrorlab::lab
