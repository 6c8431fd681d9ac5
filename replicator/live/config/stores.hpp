#pragma once

#include <string>
#include <string_view>

#include "settings/setting.hpp"

// Java's forms of keys and certificates, made readable for librdkafka. Errors are InputErrors that cite the entry.
namespace mirrorlab::live {

bool is_pem(std::string_view bytes);

// Continued lines of a properties file lose their breaks, which Java does not mind and OpenSSL does.
std::string tidy_pem(const settings::Entry& entry);

// As PEM.
std::string certificates_in_pkcs12(std::string_view bytes, const std::string& password, const settings::Entry& entry);

}  // namespace mirrorlab::live
