#include "settings/aerospike/conf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.hpp"
#include "settings/aerospike/lines.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings::aerospike {
namespace {

constexpr Version memory_has_a_block{7, 0, 0};
constexpr std::size_t most_problems = 1000;

// The path of the block that this line opens, if it opens one.
std::optional<std::string> block_opened_by(const Key& key, const std::string& word, Version version) {
  auto path = key.block.empty() ? std::string(key.name) : fmt::format("{}/{}", key.block, key.name);
  if (key.form == Form::block || key.form == Form::named_block) return path;
  if (key.name == "storage-engine" && (word != "memory" || version >= memory_has_a_block)) {
    return path + (word == "memory" || word == "pmem" ? " " + word : " device");
  }
  if (key.name.ends_with("index-type") && word != "shmem") return path;
  return std::nullopt;
}

bool has_word(const Line& line, std::string_view word) { return std::ranges::count(line.values, word) > 0; }

class Parser {
 public:
  Parser(std::string_view bytes, const std::string& file, Version version) : conf_{.version = version} {
    open_.push_back({.directive = {.where = {file}}});
    for (const Line& line : read_lines(bytes, file, version, conf_.problems)) {
      if (conf_.problems.size() < most_problems) take(line);
    }
    while (open_.size() > 1) close_unclosed();
    conf_.top = std::move(open_.front().directive);
    std::ranges::stable_sort(conf_.problems, {}, [](const Problem& problem) { return problem.diagnostic.where.line; });
  }

  Conf result() && { return std::move(conf_); }

 private:
  struct Block {
    Directive directive;
    std::string path;
    std::map<const Key*, Location> seen;
  };

  void take(const Line& line) {
    if (skipped_depth_ > 0) return skip(line);
    if (line.key == "}") return close(line);
    if (line.key == "{") return take_lone_brace(line);
    if (has_placeholder(line.key) || line.key.starts_with("$(")) {
      conf_.has_placeholder_lines = true;
      return skip(line);
    }
    const Key* key = find_key(open_.back().path, line.key, conf_.version);
    if (key == nullptr) key = climb_to_block_of(line);
    if (key == nullptr) {
      const std::array<std::string_view, 1> block{open_.back().path};
      conf_.problems.push_back(unknown_key(line, block, conf_.version));
      return skip(line);
    }
    if (key->name == "dc") conf_.has_new_xdr = true;
    Directive directive = read_directive(*key, line, conf_.version, conf_.problems);
    if (const auto path = block_opened_by(*key, directive.word(), conf_.version))
      return open(std::move(directive), *path, line);
    if (has_word(line, "{") && directive.usable) {
      refuse(line.where, line.key,
             fmt::format("this `{}` opens no block in Aerospike {}, so its }} closes the one around it", line.key,
                         conf_.version.text()),
             "remove the braces and what is between them");
    }
    skip(line);
    note_repeat(directive);
    open_.back().directive.inside.push_back(std::move(directive));
  }

  // What is inside a block that the server does not know would only repeat the complaint.
  void skip(const Line& line) {
    const std::string& last = line.values.empty() ? line.key : line.values.back();
    if (last.ends_with('{')) ++skipped_depth_;
    if (line.key == "}") --skipped_depth_;
  }

  void open(Directive directive, const std::string& path, const Line& line) {
    const bool foreign = !directive.key->is_in(conf_.version);
    const bool crowded = has_word(line, "{") && line.values.back() != "{";
    if (crowded && line.values.back() == "}") {
      refuse(line.where, line.key,
             fmt::format("Aerospike ignores all that follows the {{ on this line, so `{}` sets nothing and stays open",
                         line.key),
             "give each key and the } a line of its own");
    } else if (foreign) {
      skip(line);
    } else {
      if (crowded) {
        conf_.problems.push_back(
            {Flaw::ignored,
             line.key,
             {line.where, "Aerospike ignores all that follows the { on this line", "move it to a line of its own"}});
      }
      open_.push_back({std::move(directive), path});
      return;
    }
    open_.back().directive.inside.push_back(std::move(directive));
  }

  void close(const Line& line) {
    if (open_.size() == 1)
      return refuse(line.where, "", "this } closes no block, so Aerospike does not start", "remove it");
    if (!line.values.empty()) {
      conf_.problems.push_back(
          {Flaw::ignored,
           "",
           {line.where, "Aerospike ignores all that follows the } on this line", "move it to a line of its own"}});
    }
    pop();
  }

  void take_lone_brace(const Line& line) {
    if (conf_.version < new_xdr && open_.back().path.starts_with("xdr")) return;
    refuse(line.where, "", "a { on a line of its own is taken for a key here, so Aerospike does not start",
           "move it to the end of the line that names the block");
  }

  // A block that belongs further out shows that those in between were never closed.
  const Key* climb_to_block_of(const Line& line) {
    if (!has_word(line, "{")) return nullptr;
    for (auto depth = open_.size() - 1; depth-- > 0;) {
      const Key* key = find_key(open_[depth].path, line.key, conf_.version);
      if (key == nullptr) continue;
      while (open_.size() > depth + 1) close_unclosed();
      return key;
    }
    return nullptr;
  }

  void close_unclosed() {
    const Directive& block = open_.back().directive;
    refuse(block.where, std::string(block.key->name),
           fmt::format("this `{}` block is never closed, so Aerospike does not start", block.key->name),
           "end it with a } on a line of its own");
    pop();
  }

  void pop() {
    Directive block = std::move(open_.back().directive);
    open_.pop_back();
    open_.back().directive.inside.push_back(std::move(block));
  }

  void note_repeat(const Directive& directive) {
    if (!directive.usable || may_repeat(*directive.key)) return;
    const auto [earlier, fresh] = open_.back().seen.try_emplace(directive.key, directive.where);
    if (fresh) return;
    conf_.problems.push_back({Flaw::overridden,
                              std::string(directive.key->name),
                              {earlier->second,
                               fmt::format("`{}` is set again on line {}, and the last value counts",
                                           directive.key->name, directive.where.line),
                               "keep one of the two lines"}});
    earlier->second = directive.where;
  }

  void refuse(const Location& where, std::string key, std::string cause, std::string fix) {
    conf_.problems.push_back({Flaw::syntax, std::move(key), {where, std::move(cause), std::move(fix)}});
  }

  Conf conf_;
  std::vector<Block> open_;
  int skipped_depth_ = 0;
};

bool has_old_xdr(const Conf& conf) {
  return conf.top.find("namespace", "enable-xdr") != nullptr ||
         std::ranges::any_of(conf.top.all("xdr"), [](const Directive* xdr) {
           return std::ranges::any_of(xdr->inside, [](const Directive& line) { return line.key->until == new_xdr; });
         });
}

// The last patch of each line of releases in which some key came or went, newest first.
std::set<Version, std::greater<>> releases() {
  std::set<Version, std::greater<>> found;
  for (const Key& key : all_keys()) {
    for (const Version edge : {key.since, key.until}) {
      if (edge != no_release) found.insert({edge.major, edge.minor, Version::last_patch});
    }
  }
  return found;
}

auto misfit(const Conf& conf) { return std::ranges::count_if(conf.problems, &Problem::is_fatal); }

void put_in_each(Directive& block, std::string_view path, const Directive& directive) {
  if (path.empty()) return block.inside.push_back(directive);
  const auto name = path.substr(0, path.find('/'));
  if (block.find(name) == nullptr) {
    const Key* key = find_key(block.key != nullptr ? block.key->name : "", name, newest_modelled);
    block.inside.push_back({.key = key, .where = directive.where});
  }
  for (Directive& each : block.inside) {
    if (each.key->name == name) put_in_each(each, path.substr(std::min(name.size() + 1, path.size())), directive);
  }
}

}  // namespace

Conf read_conf(std::string_view bytes, const std::string& file, std::optional<Version> version) {
  Conf best = Parser(bytes, file, version.value_or(newest_modelled)).result();
  if (version || (has_old_xdr(best) && !best.has_new_xdr)) return best;
  for (const Version release : releases()) {
    if (misfit(best) == 0 || (best.has_new_xdr && release < new_xdr)) break;
    Conf other = Parser(bytes, file, release).result();
    if (misfit(other) < misfit(best) || (best.has_new_xdr && best.version < new_xdr)) best = std::move(other);
  }
  return best;
}

void add_loose_key(Conf& conf, const Entry& entry) {
  static constexpr auto blocks = std::to_array<std::string_view>({"xdr", "xdr/datacenter", "service", "namespace"});
  const Line line{entry.where, entry.key, words_of(entry.value)};
  for (const auto block : blocks) {
    const Key* key = find_key(block, entry.key, conf.version);
    if (key == nullptr) continue;
    return put_in_each(conf.top, block, read_directive(*key, line, conf.version, conf.problems));
  }
  conf.problems.push_back(unknown_key(line, blocks, conf.version));
}

Version parse_release(std::string_view text, const Location& where) {
  auto parts = split(text, '.');
  if (parts.size() == 4 && parse_integer(parts.back())) parts.pop_back();
  const auto version = Version::parse(join(parts, "."));
  if (!version)
    throw InputError(where, fmt::format("'{:.40}' is not an Aerospike release", text), "write it as in \"4.9\"");
  if (*version < oldest_release || *version > newest_known) {
    throw InputError(where, fmt::format("the keys of Aerospike {} are not known here", version->text()),
                     fmt::format("state the nearest release from 4.0 to {}", newest_known.text()));
  }
  return *version;
}

}  // namespace mirrorlab::settings::aerospike
