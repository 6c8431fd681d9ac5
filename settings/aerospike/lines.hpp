#pragma once

#include <span>

#include "settings/aerospike/conf.hpp"

// How the server cuts a file into words, and what it makes of one line.
namespace mirrorlab::settings::aerospike {

struct Line {
  Location where;
  std::string key;
  std::vector<std::string> values;
};

std::vector<std::string> words_of(std::string_view text);

// Those that hold more than a comment.
std::vector<Line> read_lines(std::string_view bytes, const std::string& file, Version version,
                             std::vector<Problem>& problems);

std::optional<std::uint64_t> parse_number(std::string_view word);

// Checks the line's release and values.
Directive read_directive(const Key& key, const Line& line, Version version, std::vector<Problem>& problems);

// For a key that none of `blocks` has, with the nearest that one of them does have.
Problem unknown_key(const Line& line, std::span<const std::string_view> blocks, Version version);

// "the `datacenter` block", or "the top of the file".
std::string describe_block(std::string_view path);

}  // namespace mirrorlab::settings::aerospike
