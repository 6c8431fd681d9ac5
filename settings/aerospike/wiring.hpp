#pragma once

#include "settings/aerospike/conf.hpp"

// Which namespaces ship to which destinations.
namespace mirrorlab::settings::aerospike {

// The `datacenter` blocks, or from 5.0 the `dc` blocks.
std::vector<const Directive*> destinations_in(const Conf& conf);

// Whether a switch that is off by default is on. A placeholder may be, so it counts.
bool is_on(const Directive* flag);

// Those with enable-xdr and a destination.
std::vector<const Directive*> shipping_namespaces(const Conf& conf);

// The `datacenter` blocks that those name.
std::vector<const Directive*> datacenters_in_use(const Conf& conf);

// Why a file with XDR settings from before 5.0 logs and ships nothing at all, if that is so.
std::optional<Diagnostic> why_nothing_ships(const Conf& conf);

// What stops the server although each line is right by itself.
std::vector<Problem> conflicts_in(const Conf& conf);

}  // namespace mirrorlab::settings::aerospike
