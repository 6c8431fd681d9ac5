#include "testbed/lab/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace mirrorlab::lab {
namespace {

constexpr int controller_id = 1000;
constexpr Bytes broker_heap = 1 * GiB;
constexpr Duration borrowed_patience = 15s;

bool is_signalled(const Scenario& scenario, int cluster, int broker) {
  return std::ranges::any_of(scenario.faults, [&](const Fault& fault) {
    return fault.cluster == cluster && (fault.kind == FaultKind::rolling_restart || fault.member == broker);
  });
}

// What keeps a node small and quick, and bears on no outcome.
Properties small_node(int brokers) {
  const std::string replicas = std::to_string(std::min(brokers, 3));
  return {{"num.network.threads", "2"},
          {"num.io.threads", "2"},
          {"background.threads", "2"},
          {"log.cleaner.dedupe.buffer.size", "2097152"},
          {"offsets.topic.num.partitions", "1"},
          {"offsets.topic.replication.factor", replicas},
          {"transaction.state.log.num.partitions", "1"},
          {"transaction.state.log.replication.factor", replicas},
          {"transaction.state.log.min.isr", "1"},
          {"auto.create.topics.enable", "false"},
          // A busy machine must not unseat the only controller.
          {"controller.quorum.request.timeout.ms", "10000"},
          {"controller.quorum.fetch.timeout.ms", "10000"}};
}

}  // namespace

LiveCluster::LiveCluster(const Bench& bench, int index)
    : bench_(bench), spec_(bench.scenario.clusters[index]), leadership_(spec_, bench.journal) {
  if (const auto given = bench.options.bootstrap.find(spec_.name); given != bench.options.bootstrap.end()) {
    address_ = given->second;
  } else {
    start(index);
  }
}

LiveCluster::~LiveCluster() {
  const auto known = bench_.journal.warnings().size();
  delete_topics();
  // No result will carry this warning.
  if (bench_.journal.warnings().size() > known) fmt::print(stderr, "warning: {}\n", bench_.journal.warnings().back());
}

void LiveCluster::start(int index) {
  const std::string controller = bench_.network.new_endpoint(spec_.site);
  Words endpoints;
  for (int broker = 0; broker < spec_.brokers; ++broker) endpoints.push_back(bench_.network.new_endpoint(spec_.site));
  address_ = join(endpoints, ",");

  const auto add_jvm = [&](const std::string& name, const Words& files) {
    Words arguments{fmt::format("mirrorlab{:012}A", index), address_};
    arguments.insert(arguments.end(), files.begin(), files.end());
    return &members_.emplace_back(bench_, name, spec_.site,
                                  [this, arguments] { return bench_.jars->java("Nodes", broker_heap, arguments); });
  };
  Words shared{write_node(controller_id, controller, controller)};
  std::map<int, Path> apart;
  for (int broker = 0; broker < spec_.brokers; ++broker) {
    const Path file = write_node(broker + 1, endpoints[broker], controller);
    if (is_signalled(bench_.scenario, index, broker)) {
      apart[broker] = file;
    } else {
      shared.push_back(file);
    }
  }
  add_jvm(spec_.name, shared);
  for (const auto& [broker, file] : apart)
    own_jvms_[broker] = add_jvm(fmt::format("{}/{}", spec_.name, broker + 1), {file});
}

Path LiveCluster::write_node(int id, const std::string& endpoint, const std::string& controller) const {
  const std::string name = fmt::format("{}-node-{}", spec_.name, id);
  const bool controls = id == controller_id;
  Properties node{{"node.id", std::to_string(id)},
                  {"process.roles", controls ? "controller" : "broker"},
                  {"listeners", (controls ? "CONTROLLER://" : "PLAINTEXT://") + endpoint},
                  {"controller.listener.names", "CONTROLLER"},
                  {"listener.security.protocol.map", "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT"},
                  {"controller.quorum.voters", fmt::format("{}@{}", controller_id, controller)},
                  {"log.dirs", bench_.sandbox.folder() / name}};
  node.merge(broker_properties(spec_));
  node.merge(small_node(spec_.brokers));
  Path file = bench_.sandbox.folder() / (name + ".properties");
  write_file(file, properties_text(node));
  return file;
}

void LiveCluster::poll() {
  for (Member& member : members_) {
    const Member::News news = member.poll();
    if (&member == &members_.front()) leadership_.hear(news.lines);
    for (const auto& line : news.lines) hear(member, line);
    if (news.died) throw RunError(fmt::format("Kafka ended unasked, at {}: {}", member.name(), *news.died));
    if (!news.ended) continue;
    serving_.erase(&member);
    bench_.journal.record("broker_ended", member.name(), "Its process has ended");
  }
}

void LiveCluster::hear(Member& member, const std::string& line) {
  constexpr std::string_view failed = "mirrorlab: failed: ";
  if (line.starts_with(failed))
    throw RunError(fmt::format("Kafka failed, at {}: {}", member.name(), line.substr(failed.size())));
  if (line == "mirrorlab: leaders moved") --moves_under_way_;
  if (line != "mirrorlab: nodes are up") return;
  serving_.insert(&member);
  bench_.journal.record("broker_unfenced", member.name(), "It has started again, and serves");
}

Client LiveCluster::client(rd_kafka_type_t type, const Properties& more) const {
  const Network::Visit visit(bench_.network, spec_.site);
  return make_client(type, address_, more);
}

bool LiveCluster::has_all_brokers() {
  if (!broker_ids_.empty()) return true;
  if (serving_.size() < members_.size()) return false;
  if (!admin_) admin_ = client(RD_KAFKA_PRODUCER, {{"socket.timeout.ms", "60000"}});
  const auto census = take_census(admin_, is_borrowed() ? borrowed_patience : 1s);
  if (is_borrowed()) {
    if (!census) {
      throw RunError(fmt::format("no broker of '{}' answered at {} within {}; the lab speaks only plaintext",
                                 spec_.name, address_, format_duration(borrowed_patience)));
    }
    refuse_clashes(*census);
  }
  if (census && std::ssize(census->brokers) >= spec_.brokers) broker_ids_ = census->brokers;
  return !broker_ids_.empty();
}

void LiveCluster::refuse_clashes(const Census& census) const {
  if (std::ssize(census.brokers) < spec_.brokers) {
    throw InputError({"--bootstrap"},
                     fmt::format("'{}' has {} in the scenario, but {} at {}", spec_.name,
                                 counted(spec_.brokers, "broker"), census.brokers.size(), address_),
                     fmt::format("--set {}.brokers={}", spec_.name, census.brokers.size()));
  }
  for (const Topic& topic : spec_.topics) {
    if (!census.topics.contains(topic.name)) continue;
    throw InputError({"--bootstrap"},
                     fmt::format("'{}' already has a topic '{}', and the lab touches only topics that it creates",
                                 spec_.name, topic.name),
                     "give the scenario's topic another name");
  }
}

void LiveCluster::create_topics() {
  std::vector<NewTopic> topics;
  for (const Topic& topic : spec_.topics) {
    // Two mirrors can share their topic for offsets.
    if (std::ranges::count(topics, topic.name, &NewTopic::name) > 0) continue;
    topics.push_back({topic.name, topic.assignment, topic_properties(topic)});
    for (auto& replicas : topics.back().replicas) {
      for (int& replica : replicas) replica = broker_ids_[replica];
    }
    if (!is_borrowed()) continue;
    // What the scenario's broker settings would have given it.
    topics.back().config.insert({{"min.insync.replicas", std::to_string(topic.config.min_insync_replicas)},
                                 {"max.message.bytes", std::to_string(topic.config.max_message_bytes)}});
  }
  lab::create_topics(admin_, topics, created_);
}

bool LiveCluster::has_all_leaders() {
  auto census = take_census(admin_, 1s);
  return census && std::ranges::all_of(spec_.topics, [&](const Topic& topic) { return census->topics[topic.name]; });
}

void LiveCluster::delete_topics() {
  if (is_borrowed() && !lab::delete_topics(admin_, created_)) {
    bench_.journal.warn(fmt::format("the lab could not delete its topics on '{}'; delete them by hand: {}", spec_.name,
                                    join(created_, ", ")));
  }
  created_.clear();
}

bool LiveCluster::has_settled(int broker) const {
  const Member* member = own_jvms_.at(broker);
  return member->is_up() && serving_.contains(member) && leadership_.is_in_sync(broker);
}

void LiveCluster::move_leaders(const Fault& fault) {
  const auto moves = leadership_.moves_for(fault);
  if (moves.empty())
    return bench_.journal.warn(fmt::format("fault '{}' found no other replica in sync to lead", fault.name));
  move_leaders(moves);
}

void LiveCluster::move_leaders(const std::vector<Move>& moves) {
  members_.front().tell(order_for(moves));
  ++moves_under_way_;
}

}  // namespace mirrorlab::lab
