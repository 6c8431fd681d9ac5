#include "replicator/live/config/stores.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <re2/re2.h>

#include "replicator/live/client.hpp"

namespace mirrorlab::live {
namespace {

constexpr std::string_view jks_magic = "\xFE\xED\xFE\xED";
constexpr std::size_t pem_line = 64;

void free_certificates(STACK_OF(X509) * certificates) { sk_X509_pop_free(certificates, X509_free); }

}  // namespace

bool is_pem(std::string_view bytes) { return bytes.find("-----BEGIN ") != std::string_view::npos; }

std::string tidy_pem(const settings::Entry& entry) {
  static const RE2 block(R"((-----BEGIN [A-Z0-9 ]+-----)([A-Za-z0-9+/=\s]+)(-----END [A-Z0-9 ]+-----))");
  static const RE2 blanks(R"(\s+)");
  re2::StringPiece rest(entry.value);
  std::string pem;
  for (std::string begin, body, end; RE2::FindAndConsume(&rest, block, &begin, &body, &end);) {
    RE2::GlobalReplace(&body, blanks, "");
    pem += begin + "\n";
    for (std::size_t at = 0; at < body.size(); at += pem_line) pem += body.substr(at, pem_line) + "\n";
    pem += end + "\n";
  }
  if (!pem.empty()) return pem;
  throw InputError(entry.where, fmt::format("{} holds no whole PEM block", entry.key),
                   "end each of its lines but the last with a backslash");
}

std::string certificates_in_pkcs12(std::string_view bytes, const std::string& password, const settings::Entry& entry) {
  if (bytes.starts_with(jks_magic)) {
    throw InputError(entry.where, fmt::format("{} names a JKS store, which librdkafka cannot read", entry.key),
                     "convert it: keytool -importkeystore -srckeystore OLD -destkeystore NEW -deststoretype PKCS12");
  }
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const Owned<PKCS12, PKCS12_free> store(d2i_PKCS12(nullptr, &data, std::ssize(bytes)));
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  const bool opened = store && PKCS12_parse(store.get(), password.c_str(), &key, &own, &others) == 1;
  ERR_clear_error();
  const Owned<EVP_PKEY, EVP_PKEY_free> held_key(key);
  const Owned<X509, X509_free> held_own(own);
  const Owned<STACK_OF(X509), free_certificates> held_others(others);
  if (!opened || (own == nullptr && sk_X509_num(others) <= 0)) {
    throw InputError(entry.where,
                     fmt::format("{} names {}", entry.key,
                                 store ? "a PKCS12 store that yields no certificate" : "neither PEM nor PKCS12"),
                     store ? "check its password; a store from before Java 11.0.12 may need to be exported anew"
                           : "name a store of one of those kinds");
  }

  const Owned<BIO, BIO_free> text(BIO_new(BIO_s_mem()));
  if (own != nullptr) PEM_write_bio_X509(text.get(), own);
  for (int index = 0; index < sk_X509_num(others); ++index)
    PEM_write_bio_X509(text.get(), sk_X509_value(others, index));
  char* start = nullptr;
  const auto size = BIO_get_mem_data(text.get(), &start);
  return {start, static_cast<std::size_t>(size)};
}

}  // namespace mirrorlab::live
