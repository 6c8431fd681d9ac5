#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "settings/catalogue/key.hpp"
#include "settings/mirror/flows.hpp"
#include "settings/mirror_config.hpp"
#include "settings/remarks.hpp"

// MirrorMaker 2's prefix rules: what one key of its file does for one flow.
namespace mirrorlab::settings {

struct Destination {
  MirrorPart part = MirrorPart::connector;
  std::string key;  // Without its prefixes.
};

// Of two spellings with one destination, the later in this list wins.
enum class Rank {
  srm_top_level,     // A worker's key with no prefix, under SRM
  top_level,         // tasks.max
  srm_prefix,        // workers.X and connectors.X
  flow,              // A->B.tasks.max and A->B.consumer.X
  cluster,           // A.consumer.X, B.producer.X and B.X
  worker_top_level,  // offset.storage.X and task.X
  flow_and_side,     // A->B.source.consumer.X and A->B.producer.override.X
};

// With neither `reaches` nor `miss`, the key is rightly there for something that is not simulated, or for another flow.
struct Route {
  std::optional<Destination> reaches;
  Rank rank = Rank::flow;
  std::string miss;                  // What the key does in place of what it seems to, as in "is ignored: ...".
  std::optional<Destination> meant;  // The best guess at what its writer was after.
  std::string advice;                // What to write, where that is for no part of the flow in particular.
  bool serves_another = false;       // The miss is a real setting of some other client.
  bool works_on_srm = false;
  Flaw flaw = Flaw::wrong_prefix;
};

class Router {
 public:
  Router(const MirrorInput& input, Layout layout, Flow flow);

  [[nodiscard]] Route route(std::string_view key) const;

  // For what follows A->B. and B. in a key.
  [[nodiscard]] Route route_in_flow(std::string_view key) const;
  [[nodiscard]] Route route_in_target(std::string_view key) const;

  [[nodiscard]] const Flow& flow() const { return flow_; }
  [[nodiscard]] bool has_other_flows() const { return layout_.enabled.size() > 1; }

  // The catalogue's entry, in whichever client family has one.
  [[nodiscard]] const Key* find(MirrorPart part, std::string_view key) const;

 private:
  [[nodiscard]] Route route_in_source(std::string_view key) const;
  [[nodiscard]] Route route_top_level(std::string_view key) const;
  [[nodiscard]] std::optional<Route> route_srm_prefix(std::string_view key) const;
  [[nodiscard]] Route route_unlisted() const;
  [[nodiscard]] bool is_cluster_key(std::string_view key) const;
  [[nodiscard]] Route to_connector(std::string_view key, Rank rank) const;
  [[nodiscard]] Route to_client(MirrorPart part, std::string_view key, Rank rank) const;
  [[nodiscard]] Route to_admin(std::string_view key) const;
  [[nodiscard]] Route to_another(MirrorPart part, std::string_view key, std::string_view other) const;
  [[nodiscard]] Route ignored(std::string_view key, std::string_view reason,
                              MirrorPart likely_client = MirrorPart::producer) const;
  [[nodiscard]] std::optional<Destination> exact_meaning(std::string_view key,
                                                         const std::vector<MirrorPart>& parts) const;
  [[nodiscard]] std::optional<Destination> nearest_meaning(std::string_view key,
                                                           const std::vector<MirrorPart>& parts) const;

  Layout layout_;
  Flow flow_;
  Version version_;
  Dialect dialect_;
  ClientFamily family_;
};

// Whether MirrorMaker copies this key from the top level of its file to every worker.
bool is_top_level_worker_key(std::string_view key);

// The spelling that reaches `destination` and beats `current`, the spelling that sets it now, if any.
std::string spell(const Flow& flow, const Destination& destination, std::string_view current);

}  // namespace mirrorlab::settings
