#pragma once

#include "settings/broker_config.hpp"
#include "settings/remarks.hpp"

namespace mirrorlab::settings {

// What resolve_broker does, for a caller that wants every remark.
BrokerConfig read_broker(Version version, const Entries& entries, Remarks remarks);

}  // namespace mirrorlab::settings
