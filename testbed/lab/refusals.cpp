#include "testbed/lab/refusals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/format.hpp"
#include "base/text.hpp"
#include "settings/formats/auto_restart.hpp"
#include "testbed/lab/network.hpp"
#include "testbed/lab/payload.hpp"

namespace mirrorlab::lab {
namespace {

constexpr int most_processes = 40;
constexpr Bytes largest_record = 900'000'000;

class Inspection {
 public:
  Inspection(const Scenario& scenario, const Options& options, const Machine& machine)
      : scenario_(scenario), options_(options), machine_(machine), links_(links_in_use(scenario)) {}

  void run() {
    check_size();
    for (const Site& site : scenario_.sites) check(site);
    for (const int link : links_) check(scenario_.links[link]);
    for (const Load& load : scenario_.loads) check_record("load '" + load.name + "'", load.record_size);
    for (const Pipeline& pipeline : scenario_.pipelines) check(pipeline);
    for (const Fault& fault : scenario_.faults) check(fault);
    if (!links_.empty()) check_kernels();
    if (causes_.empty()) return;
    throw InputError({scenario_.name}, "the lab cannot produce " + join(causes_, "; nor "), join(fixes_, "; "));
  }

 private:
  void refuse(std::string cause, std::string fix) {
    if (std::ranges::count(causes_, cause) == 0) causes_.push_back(std::move(cause));
    if (std::ranges::count(fixes_, fix) == 0) fixes_.push_back(std::move(fix));
  }

  [[nodiscard]] bool is_staging(int cluster) const {
    return options_.bootstrap.contains(scenario_.clusters[cluster].name);
  }

  void check_size() {
    int processes = 0;
    for (int cluster = 0; cluster < std::ssize(scenario_.clusters); ++cluster)
      processes += is_staging(cluster) ? 0 : scenario_.clusters[cluster].brokers;
    for (const Pipeline& pipeline : scenario_.pipelines) processes += pipeline.workers;
    if (processes > most_processes) {
      refuse(fmt::format("{} brokers and workers on one machine", processes),
             fmt::format("scale the scenario down to {}", most_processes));
    }
  }

  void check(const Site& site) {
    if (site.rtt == Site{}.rtt) return;
    refuse(fmt::format("the rtt within site '{}', where its hosts share a loopback", site.name),
           "leave a site's rtt out, or put a link between two sites");
  }

  void check(const Link& link) {
    const auto of_link = [&](std::string_view key) { return fmt::format("the {} of link '{}'", key, link.name); };
    if (link.max_window) refuse(of_link("max_window"), "remove max_window");
    if (link.idle_timeout) refuse(of_link("idle_timeout"), "remove idle_timeout");
    if (!options_.bootstrap.empty()) {
      refuse(fmt::format("link '{}' with --bootstrap, where the network is what it is", link.name),
             "give the clusters and the pipeline one site, with --set NAME.site=SITE");
    }
  }

  void check_record(const std::string& what, Bytes size) {
    if (size >= label_size && size <= largest_record) return;
    refuse(fmt::format("the record size of {}", what),
           fmt::format("use from {} bytes, which hold a sequence number, to {}", label_size,
                       format_bytes(largest_record)));
  }

  void check(const Pipeline& pipeline) {
    if (const auto* cdc = std::get_if<CdcSpec>(&pipeline.spec)) return check_buffers(pipeline, cdc->to, cdc->producer);
    const auto& mirror = std::get<MirrorSpec>(pipeline.spec);
    check_buffers(pipeline, mirror.to, mirror.config.producer);
    check_buffers(pipeline, mirror.from, mirror.config.consumer);
    if (mirror.config.dialect == settings::Dialect::srm)
      refuse(fmt::format("the dialect srm of '{}', which is Cloudera's own code", pipeline.name),
             "use dialect: apache");
    if (settings::auto_restart_of(mirror.config)) {
      refuse(fmt::format("the autoRestart of '{}', which takes Strimzi's operator", pipeline.name),
             fmt::format("add --set {}.restart_after=never", pipeline.name));
    }
    if (options_.replicator != Replicator::java) return;
    if (mirror.config.core.restart_after) {
      refuse(fmt::format("the restart_after of '{}': MirrorMaker 2 never restarts a failed task", pipeline.name),
             "use --replicator mirrorlab, or remove restart_after");
    }
    if (is_staging(mirror.from) || is_staging(mirror.to)) {
      refuse(fmt::format("'{}' with MirrorMaker 2 on a --bootstrap cluster, where it would write to topics of fixed "
                         "names that may be in use",
                         pipeline.name),
             "use --replicator mirrorlab");
    }
  }

  void check_buffers(const Pipeline& pipeline, int index, const settings::ProducerConfig& producer) {
    const Cluster& cluster = scenario_.clusters[index];
    if (cluster.site == pipeline.site) return;
    check_cap(pipeline.name, "wmem_max", producer.connection.send_buffer, pipeline.host.wmem_max, machine_.wmem_max);
    check_cap(cluster.name, "rmem_max", cluster.config.receive_buffer, cluster.host.rmem_max, machine_.rmem_max);
  }

  void check_buffers(const Pipeline& pipeline, int index, const settings::ConsumerConfig& consumer) {
    const Cluster& cluster = scenario_.clusters[index];
    if (cluster.site == pipeline.site) return;
    check_cap(pipeline.name, "rmem_max", consumer.connection.receive_buffer, pipeline.host.rmem_max, machine_.rmem_max);
    check_cap(cluster.name, "wmem_max", cluster.config.send_buffer, cluster.host.wmem_max, machine_.wmem_max);
  }

  // A cap is the whole machine's, and the lab leaves it alone. It matters only where it clips a buffer on a link.
  void check_cap(const std::string& owner, std::string_view key, std::optional<Bytes> asked, Bytes wanted, Bytes real) {
    if (!asked || std::min(*asked, wanted) == std::min(*asked, real)) return;
    refuse(fmt::format("the {} of '{}', {}: this machine's {} would clip its buffer of {} differently", key, owner,
                       wanted, real, *asked),
           fmt::format("--set {}.host.{}={}, or sysctl net.core.{}={}", owner, key, real, key, wanted));
  }

  void check_kernels() {
    std::map<int, const HostSpec*> first_hosts;
    const auto check_host = [&](const auto& owner) {
      const HostSpec& first = *first_hosts.emplace(owner.site, &owner.host).first->second;
      const int linear = owner.host.tcp_syn_linear_timeouts;
      if (linear > 0 && !machine_.has_syn_linear_timeouts) {
        refuse(fmt::format("the tcp_syn_linear_timeouts of '{}', which takes Linux 6.5", owner.name),
               fmt::format("--set {}.host.tcp_syn_linear_timeouts=0", owner.name));
      } else if (linear != first.tcp_syn_linear_timeouts) {
        refuse(fmt::format("the tcp_syn_linear_timeouts of '{}', which differs from another's at its site", owner.name),
               "give the hosts of a site the same tcp_syn_linear_timeouts");
      }
      if (first.tcp_rmem == owner.host.tcp_rmem && first.tcp_wmem == owner.host.tcp_wmem) return;
      refuse(fmt::format("the tcp_rmem or tcp_wmem of '{}', which differs from another's at its site", owner.name),
             "give the hosts of a site the same limits");
    };
    std::ranges::for_each(scenario_.pipelines, check_host);
    std::ranges::for_each(scenario_.clusters, check_host);
  }

  void check(const Fault& fault) {
    const auto what = fmt::format("fault '{}' ({})", fault.name, name_of(fault.kind));
    if (fault.cluster && is_staging(*fault.cluster))
      return refuse(what + " on a --bootstrap cluster", "keep only worker faults, or let the lab start that cluster");
    switch (fault.kind) {
      case FaultKind::broker_isolate:
        return refuse(what + ": a site's brokers share one address", "use broker_freeze or link_cut");
      case FaultKind::follower_stall:
      case FaultKind::disk_slow: return refuse(what, "simulate it, or leave it out");
      case FaultKind::leader_change:
        if (fault.propagation > Duration{})
          refuse("the propagation of " + what + ": real metadata spreads at its own pace", "set propagation to 0 s");
        return;
      case FaultKind::large_record:
        if (is_staging(scenario_.loads[fault.load.value_or(0)].cluster))
          refuse(what + " on a --bootstrap cluster", "keep only worker faults, or let the lab start that cluster");
        return check_record(what, fault.size);
      default: return;
    }
  }

  const Scenario& scenario_;
  const Options& options_;
  const Machine& machine_;
  std::set<int> links_;
  Words causes_;
  Words fixes_;
};

void check_bootstrap_names(const Scenario& scenario, const Options& options) {
  Words names;
  for (const Cluster& cluster : scenario.clusters) names.push_back(cluster.name);
  for (const auto& entry : options.bootstrap) {
    if (std::ranges::count(names, entry.first) > 0) continue;
    throw InputError({"--bootstrap"}, fmt::format("the scenario has no cluster '{}'", entry.first),
                     "name one of " + join(names, ", "));
  }
}

}  // namespace

Machine this_machine() {
  const auto cap = [](const char* key) {
    return parse_integer(trim(contents_of(Path("/proc/sys/net/core") / key))).value_or(HostSpec{}.rmem_max);
  };
  return {static_cast<int>(std::thread::hardware_concurrency()), cap("rmem_max"), cap("wmem_max"),
          std::filesystem::exists(syn_linear_timeouts_file)};
}

std::vector<std::string> check_feasible(const Scenario& scenario, const Options& options, const Machine& machine) {
  check_bootstrap_names(scenario, options);
  Inspection(scenario, options, machine).run();
  std::vector<std::string> warnings{
      fmt::format("the hosts' cores, nic, disk and memory, and `costs`, are not produced: all that the lab starts "
                  "shares this machine's {}",
                  counted(machine.cores, "core"))};
  for (const auto& entry : options.bootstrap) {
    warnings.push_back(fmt::format(
        "'{}' is a cluster that already ran: its version and broker settings are its own, and are not known here",
        entry.first));
  }
  return warnings;
}

}  // namespace mirrorlab::lab
