#include "replicator/live/config/security.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <optional>

#include "base/text.hpp"
#include "experiment/source.hpp"
#include "replicator/live/client.hpp"
#include "replicator/live/config/stores.hpp"
#include "replicator/live/config/unsupported.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/librdkafka.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::live {
namespace {

using settings::Entry;

std::string value_of(const std::optional<Entry>& entry) { return entry ? std::string(trim(entry->value)) : ""; }

[[noreturn]] void refuse(const Entry& entry, std::string_view why, std::string fix) {
  throw InputError(entry.where, fmt::format("{} {}", entry.key, why), std::move(fix));
}

// A word or a quoted string of a JAAS line, as Java's StreamTokenizer reads it.
std::string unquoted(const std::string& token) {
  if (!token.starts_with('"') && !token.starts_with('\'')) return token;
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view controls = "\a\b\f\n\r\t\v";
  std::string text;
  for (std::size_t index = 1; index + 1 < token.size(); ++index) {
    const bool escaped = token[index] == '\\';
    if (escaped) ++index;
    const auto control = escaped ? letters.find(token[index]) : std::string_view::npos;
    text += control == std::string_view::npos ? token[index] : controls[control];
  }
  return text;
}

std::map<std::string, std::string> jaas_options(const Entry& jaas) {
  static const RE2 head(R"(\s*[\w.]+\.(?:Plain|Scram)LoginModule\s+(?i:required|requisite|sufficient|optional))");
  static const RE2 option(R"(\s*([\w.-]+)\s*=\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s;"']+))");
  static const RE2 end(R"(\s*;\s*)");
  re2::StringPiece rest(jaas.value);
  if (!RE2::Consume(&rest, head)) {
    refuse(jaas, "cannot be honoured: only PlainLoginModule and ScramLoginModule are translated",
           "for Kerberos or OAuth, write librdkafka's own sasl.kerberos.* or sasl.oauthbearer.* keys in its place");
  }
  std::map<std::string, std::string> options;
  for (std::string name, token; RE2::Consume(&rest, option, &name, &token);) options[name] = unquoted(token);
  if (!RE2::FullMatch(rest, end) || !options.contains("username") || !options.contains("password")) {
    refuse(jaas, "is not a whole JAAS line", R"(write MODULE required username="NAME" password="SECRET";)");
  }
  if (lowercase(options["tokenauth"]) == "true") {
    refuse(jaas, "cannot be honoured: librdkafka has no delegation tokens", "use a SCRAM user");
  }
  return options;
}

// Takes the keys away as it translates them, so that none can be passed over in silence.
class Translator {
 public:
  Translator(AccessKeys keys, settings::Warnings& warnings) : keys_(std::move(keys)), warnings_(warnings) {}

  Properties run() {
    read_address();
    const auto protocol = read_protocol();
    if (!protocol.ends_with("ssl")) drop("ssl.");
    if (!protocol.starts_with("sasl")) drop("sasl.");
    read_trust_store();
    read_key_store();
    read_host_check();
    check_mechanism();
    read_login();
    for (const auto& [key, entry] : keys_) pass_on(key, entry);
    return properties_;
  }

 private:
  std::optional<Entry> take(const std::string& key) {
    auto node = keys_.extract(key);
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
  }

  // To Java, an empty path or text is none.
  std::optional<Entry> take_filled(const std::string& key) {
    auto entry = take(key);
    return value_of(entry).empty() ? std::nullopt : entry;
  }

  void drop(std::string_view prefix) {
    std::erase_if(keys_, [&](const auto& one) { return one.first.starts_with(prefix); });
  }

  void read_address() {
    static const RE2 address(R"((?:\w+://)?((?:[\w.%-]+|\[[\w:.%]+\]):\d{1,5}))");
    const Entry entry = *take("bootstrap.servers");
    std::vector<std::string> servers;
    for (const auto& server : split(entry.value, ',')) {
      if (server.empty() && !servers.empty()) continue;
      if (!RE2::FullMatch(server, address, &servers.emplace_back())) {
        refuse(entry, "is not a list of addresses", "write HOST:PORT, HOST:PORT, with no quotes or comment");
      }
    }
    properties_["bootstrap.servers"] = join(servers, ",");
  }

  std::string read_protocol() {
    const auto entry = take("security.protocol");
    auto protocol = entry ? lowercase(value_of(entry)) : "plaintext";
    if (protocol != "plaintext" && protocol != "ssl" && protocol != "sasl_plaintext" && protocol != "sasl_ssl") {
      refuse(*entry, "names no protocol", "write PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL");
    }
    properties_["security.protocol"] = protocol;
    return protocol;
  }

  // A store's kind is told from its bytes, as Java opens a PKCS12 file under the type JKS too.
  void read_trust_store() {
    take("ssl.truststore.type");
    const auto password = value_of(take("ssl.truststore.password"));
    const auto file = take_filled("ssl.truststore.location");
    if (const auto text = take_filled("ssl.truststore.certificates")) {
      properties_["ssl.ca.pem"] = tidy_pem(*text);
    } else if (file) {
      const auto bytes = read_file(value_of(file), file->where);
      if (is_pem(bytes)) {
        properties_["ssl.ca.location"] = value_of(file);
      } else {
        properties_["ssl.ca.pem"] = certificates_in_pkcs12(bytes, password, *file);
      }
    }
  }

  void read_key_store() {
    take("ssl.keystore.type");
    const auto password = value_of(take("ssl.keystore.password"));
    const auto file = take_filled("ssl.keystore.location");
    if (const auto chain = take_filled("ssl.keystore.certificate.chain")) {
      properties_["ssl.certificate.pem"] = tidy_pem(*chain);
    }
    if (const auto key = take_filled("ssl.keystore.key")) {
      properties_["ssl.key.pem"] = tidy_pem(*key);
    } else if (file) {
      const auto bytes = read_file(value_of(file), file->where);
      if (is_pem(bytes)) {
        properties_["ssl.key.location"] = properties_["ssl.certificate.location"] = value_of(file);
      } else {
        certificates_in_pkcs12(bytes, password, *file);  // To refuse it here, where the line is known.
        properties_["ssl.keystore.location"] = value_of(file);
        properties_["ssl.keystore.password"] = password;
      }
    }
  }

  void read_host_check() {
    const std::string key = "ssl.endpoint.identification.algorithm";
    if (const auto entry = take(key)) set(key, value_of(entry).empty() ? "none" : value_of(entry), *entry);
  }

  // Old releases repeat their nonce, and Kafka 4 takes that for a wrong password.
  void check_mechanism() {
    const auto mechanism = keys_.find("sasl.mechanism");
    if (mechanism == keys_.end() || !value_of(mechanism->second).starts_with("SCRAM")) return;
    if (linked_client().version >= Version{2, 6, 1}) return;
    settings::warn(warnings_, mechanism->second.where,
                   fmt::format("Kafka 4 refuses the SCRAM login of {} as invalid credentials", linked_client().name()),
                   "if these brokers are that new, build against librdkafka 2.6.1 or later");
  }

  void read_login() {
    const auto jaas = take_filled("sasl.jaas.config");
    if (!jaas) return;
    const auto options = jaas_options(*jaas);
    properties_["sasl.username"] = options.at("username");
    properties_["sasl.password"] = options.at("password");
  }

  void pass_on(const std::string& key, const Entry& entry) {
    if (key.ends_with(".class")) {
      refuse(entry, "cannot be honoured: the replicator runs no Java classes",
             "remove it, and give the credentials in another way");
    }
    // Both have these names, for values of another form.
    const bool differs = key == "ssl.cipher.suites" || key == "sasl.kerberos.kinit.cmd";
    const settings::Key* native = settings::librdkafka_consumer_keys().find(key);
    if (native == nullptr || differs || !native->life.contains(linked_client().version)) {
      return warn_not_honoured(entry, "librdkafka and OpenSSL use their own defaults", warnings_);
    }
    set(key, value_of(entry), entry);
  }

  void set(const std::string& key, const std::string& value, const Entry& entry) {
    if (property_problem(key, value)) refuse(entry, "is refused by this build of librdkafka", "check its value");
    properties_[key] = value;
  }

  AccessKeys keys_;
  settings::Warnings& warnings_;
  Properties properties_;
};

}  // namespace

bool is_access_key(std::string_view key) {
  if (settings::security_keys().find(key) != nullptr) return true;
  const bool secures = key.starts_with("ssl.") || key.starts_with("sasl.") || key.starts_with("enable.ssl.") ||
                       key.starts_with("enable.sasl.");
  return secures && settings::librdkafka_consumer_keys().find(key) != nullptr;
}

Properties translate_access(const AccessKeys& keys, settings::Warnings& warnings) {
  return Translator(keys, warnings).run();
}

}  // namespace mirrorlab::live
