#include "settings/formats/connect.hpp"

#include "base/text.hpp"
#include "settings/mirror/parts.hpp"

namespace mirrorlab::settings {
namespace {

std::string value_or(const Assignments& config, std::string_view key, std::string_view otherwise) {
  const Assignment* found = winner(config, key);
  return std::string(found != nullptr ? trim(found->value) : otherwise);
}

}  // namespace

Syntax Connector::syntax() const { return syntax_of_path(declaration.key); }
std::string Connector::source_alias() const { return value_or(config, "source.cluster.alias", ""); }
std::string Connector::target_alias() const { return value_or(config, "target.cluster.alias", "target"); }

Syntax syntax_of_path(std::string_view path) {
  if (path.starts_with('/')) return Syntax::json;
  return path.starts_with("spec.") ? Syntax::yaml : Syntax::properties;
}

}  // namespace mirrorlab::settings
