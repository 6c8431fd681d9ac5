#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

struct Module {
  std::string_view name;
  std::string_view family;  // What its mechanisms start with.
  std::string_view mechanism;
  std::string_view caveat;
};

constexpr std::array modules{
    Module{"PlainLoginModule", "PLAIN", "PLAIN", ""},
    Module{"ScramLoginModule", "SCRAM-SHA-", "SCRAM-SHA-512", ", or SCRAM-SHA-256 if the brokers use that"},
    Module{"OAuthBearerLoginModule", "OAUTHBEARER", "OAUTHBEARER", ""}};

// One inside a quoted password does not count.
bool is_terminated(std::string_view login) {
  const auto semicolon = login.rfind(';');
  return semicolon != std::string_view::npos && login.find('"', semicolon) == std::string_view::npos;
}

// A client that is not `whole` takes the keys that it lacks from its cluster.
void check_login(const Program& client, bool whole, Findings& findings) {
  const auto login = client["sasl.jaas.config"];
  const auto protocol = client["security.protocol"];
  if (!client.is_java || !login.is_set() || !login.known || login.value.find("LoginModule") == std::string::npos)
    return;
  if (!protocol.known || !lowercase(protocol.value).starts_with("sasl")) return;
  if (!is_terminated(login.value)) {
    findings.error(login, "the client does not start: " + login.key + " does not end in a semicolon",
                   "end the value with ; and each of its other lines with a backslash that has no blank after it");
  }
  const auto mechanism = client["sasl.mechanism"];
  if (!mechanism.known || (!mechanism.is_set() && !whole)) return;
  for (const auto& known : modules) {
    const bool is_named = login.value.find(fmt::format(".{}", known.name)) != std::string::npos;
    if (!is_named || mechanism.value.starts_with(known.family)) continue;
    findings.warn(mechanism.is_set() ? mechanism : login,
                  fmt::format("{} names {}, but {}", login.key, known.name,
                              mechanism.is_set() ? mechanism.key + " is not a mechanism of that module"
                                                 : "sasl.mechanism is GSSAPI (the default), which is Kerberos"),
                  fmt::format("set {}{}", client.line("sasl.mechanism", known.mechanism), known.caveat));
  }
}

}  // namespace

extern const Rule sasl_login{
    .code = "STA014",
    .summary = "the SASL login is malformed, or for another mechanism",
    .why =
        "Java's clients refuse a `sasl.jaas.config` with no final semicolon. The login module does not choose the "
        "mechanism: `sasl.mechanism` does, and its default is Kerberos.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto* programs : {&setup.kafka.clusters, &setup.kafka.consumers, &setup.kafka.workers}) {
        for (const auto& program : *programs) check_login(program, program.has_address, findings);
      }
      for (const auto& producer : setup.kafka.producers) check_login(producer, producer.has_address, findings);
      for (const auto& mirror : setup.kafka.mirrors) {
        if (mirror.is_dedicated) continue;
        check_login(mirror.worker, true, findings);
        check_login(mirror.producer, true, findings);
      }
    }};

}  // namespace mirrorlab::check
