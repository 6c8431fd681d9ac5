#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/format.hpp"
#include "base/text.hpp"
#include "settings/aerospike/lines.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings::aerospike {
namespace {

constexpr Version without_yes_and_no{7, 2, 0};

struct Complaint {
  std::string cause;
  std::string fix;
};
using Verdict = std::optional<Complaint>;

std::string cited(std::string_view word) {
  const bool plain =
      word.size() <= 24 && std::ranges::all_of(word, [](char letter) { return letter > ' ' && letter <= '~'; });
  return plain ? fmt::format("'{}'", word) : "this value";
}

bool is_in_milliseconds(const Key& key) {
  return key.name.ends_with("-ms") || (key.block == "xdr" && key.name.ends_with("-timeout"));
}

// The same amount as Aerospike spells it, for one written with a unit that it does not know.
std::optional<std::string> respelt(const Key& key, const std::string& word) {
  auto digits = word.substr(0, word.find_first_not_of("0123456789"));
  const auto unit = lowercase(word.substr(digits.size()));
  if (digits.empty() || digits.size() > 12) return std::nullopt;
  if (is_in_milliseconds(key) && unit == "ms") return digits;
  if (is_in_milliseconds(key) && unit == "s") return digits + "000";
  if (unit.size() > 1 && (unit.substr(1) == "b" || unit.substr(1) == "ib") && parse_number(digits + unit[0])) {
    return word.substr(0, digits.size() + 1);
  }
  return std::nullopt;
}

Verdict judge_number(const Key& key, const std::string& word, std::uint64_t least, std::uint64_t most) {
  const auto number = parse_number(word);
  if (!number) {
    const auto better = respelt(key, word);
    return Complaint{fmt::format("{} is not a whole number with at most one of K, M, G, T or P after it", cited(word)),
                     better                    ? "write " + *better
                     : is_in_milliseconds(key) ? "write milliseconds, with no unit"
                                               : "write a whole number, as in 100 or 100G"};
  }
  if (*number < least || *number > most) {
    return Complaint{cited(word) + " is out of range", fmt::format("write a number from {} to {}", least, most)};
  }
  if (key.name == "transaction-queue-limit" && (*number & (*number - 1)) != 0) {
    return Complaint{cited(word) + " is not a power of 2", "write one, as in 16384"};
  }
  if (key.name == "max-throughput" && *number % 100 != 0) {
    return Complaint{cited(word) + " is not a multiple of 100", fmt::format("write {}", (*number + 99) / 100 * 100)};
  }
  return std::nullopt;
}

Verdict judge_flag(const std::string& word, Version version) {
  const auto lower = lowercase(word);
  if (lower == "true" || lower == "false") return std::nullopt;
  if (version < without_yes_and_no && (lower == "yes" || lower == "no")) return std::nullopt;
  return Complaint{cited(word) + " is neither true nor false", "write true or false"};
}

Verdict judge_seconds(const std::string& word) {
  const auto unit = std::min(word.find_first_not_of("0123456789"), word.size());
  const bool has_unit = unit + 1 == word.size() && std::string_view("sSmMhHdD").find(word.back()) != std::string::npos;
  if (word.starts_with("-1") || unit == word.size() || has_unit) return std::nullopt;
  return Complaint{cited(word) + " is not a time", "write whole seconds, or end the number in s, m, h or d"};
}

Verdict judge_choice(const Key& key, const std::string& word) {
  const auto choices = words_of(key.choices);
  if (std::ranges::count(choices, word) > 0) return std::nullopt;
  return Complaint{cited(word) + " is not one of its values", "write one of " + join(choices, ", ")};
}

// How a line of this form goes on after its key. Empty where that is not checked.
std::string_view example_of(Form form) {
  switch (form) {
    case Form::text:
    case Form::block: return {};
    case Form::flag: return "true";
    case Form::number:
    case Form::seconds: return "NUMBER";
    case Form::port: return "PORT";
    case Form::choice: return "VALUE";
    case Form::named_block: return "NAME";
    case Form::path_and_size: return "PATH SIZE";
    case Form::host_and_port: return "HOST PORT";
    case Form::host_name_and_port: return "HOST TLS-NAME PORT";
  }
  return {};
}

std::size_t values_taken(Form form) { return words_of(example_of(form)).size(); }

Verdict judge(const Key& key, const std::vector<std::string>& values, Version version) {
  const auto taken = values_taken(key.form);
  if (taken == 0) return std::nullopt;
  const auto written = fmt::format("write {} {}", key.name, example_of(key.form));
  if (values.size() < taken || values.front() == "{") return Complaint{"a value is missing", written};
  if (values.front() == "=") return Complaint{"the `=` is read as its value", written};
  const std::string& last = values[taken - 1];
  switch (key.form) {
    case Form::flag: return judge_flag(last, version);
    case Form::number:
    case Form::path_and_size: return judge_number(key, last, key.least, key.most);
    case Form::seconds: return judge_seconds(last);
    case Form::choice: return judge_choice(key, last);
    case Form::port:
    case Form::host_and_port:
    case Form::host_name_and_port: return judge_number(key, last, 1024, 65535);
    default: return std::nullopt;
  }
}

Complaint of_other_release(const Key& key, Version version) {
  const bool gone = version >= key.until;
  const Version edge = gone ? key.until : key.since;
  const auto release = edge.patch == 0 ? fmt::format("{}.{}", edge.major, edge.minor) : edge.text();
  const auto other = counterpart_of(key.name);
  const bool xdr_changed =
      edge == new_xdr && (key.block.starts_with("xdr") || key.name.find("xdr") != std::string::npos);
  return {
      fmt::format("`{}` {} {}{}, so Aerospike {} does not start", key.name, gone ? "was removed in" : "only came in",
                  release, xdr_changed ? ", when XDR was rewritten" : "", version.text()),
      (other.empty() ? "remove it" : fmt::format("use `{}`, its nearest match in {}", other, version.text())) +
          ", or state the release that you run"};
}

// What the server accepts, though not as it was meant.
void note_slips(const Directive& directive, std::vector<Problem>& problems) {
  const Key& key = *directive.key;
  const auto note = [&](Flaw flaw, std::string cause, std::string fix) {
    problems.push_back({flaw, std::string(key.name), {directive.where, std::move(cause), std::move(fix)}});
  };
  const auto taken = values_taken(key.form);
  if (taken > 0 && directive.values.size() > taken && directive.values[taken] != "{") {
    note(Flaw::ignored,
         fmt::format("`{}` takes {}, and the rest of the line is ignored", key.name,
                     counted(static_cast<Count>(taken), "value")),
         "give each key and each } a line of its own, join a unit to its number, and start a comment with #");
  }
  const auto word = directive.word();
  if (key.form == Form::number && is_in_milliseconds(key) && lowercase(word).ends_with('m')) {
    const auto millis = directive.number().value_or(0);
    note(Flaw::misread_unit,
         fmt::format("the m of `{} {}` multiplies by 1,048,576, which makes {} ms, or {}", key.name, word,
                     format_count(millis), format_duration(from_millis(millis))),
         fmt::format("write milliseconds with no unit: {} for minutes, or {}", millis / MiB * 60'000, millis / MiB));
  }
}

}  // namespace

std::optional<std::uint64_t> parse_number(std::string_view word) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc{}) return std::nullopt;
  const auto unit = lowercase(word.substr(static_cast<std::size_t>(end - word.data())));
  if (unit.empty()) return number;
  const auto power = std::string_view("kmgtp").find(unit);
  if (unit.size() > 1 || power == std::string_view::npos) return std::nullopt;
  const auto bits = 10 * (power + 1);
  return number > UINT64_MAX >> bits ? UINT64_MAX : number << bits;
}

Directive read_directive(const Key& key, const Line& line, Version version, std::vector<Problem>& problems) {
  Directive directive{.key = &key, .values = line.values, .where = line.where, .usable = false};
  const auto note = [&](Flaw flaw, Complaint complaint) {
    problems.push_back({flaw, line.key, {line.where, std::move(complaint.cause), std::move(complaint.fix)}});
    return directive;
  };
  if (!key.is_in(version)) return note(Flaw::other_release, of_other_release(key, version));
  if (version >= key.ignored_from) {
    return note(
        Flaw::ignored,
        {fmt::format("`{}` is deprecated, and Aerospike {} ignores it", key.name, version.text()), "remove it"});
  }
  if (std::ranges::any_of(line.values, has_placeholder)) return directive;
  if (const auto complaint = judge(key, line.values, version)) {
    return note(Flaw::bad_value,
                {fmt::format("{}: {}, so Aerospike does not start", key.name, complaint->cause), complaint->fix});
  }
  directive.usable = true;
  note_slips(directive, problems);
  return directive;
}

const Directive* Directive::find(std::string_view name) const {
  const auto found = all(name);
  return found.empty() ? nullptr : found.back();
}

std::vector<const Directive*> Directive::all(std::string_view name) const {
  std::vector<const Directive*> found;
  for (const Directive& directive : inside) {
    if (directive.key->name == name) found.push_back(&directive);
  }
  return found;
}

const Directive* Directive::find(std::string_view block, std::string_view name) const {
  const Directive* last = nullptr;
  for (const Directive* each : all(block)) {
    if (const Directive* found = each->find(name)) last = found;
  }
  return last;
}

std::optional<bool> Directive::flag() const {
  if (!usable) return std::nullopt;
  const auto lower = lowercase(word());
  return lower == "true" || lower == "yes";
}

std::optional<std::int64_t> Directive::number() const {
  const auto number = usable ? parse_number(key->form == Form::path_and_size ? values[1] : word()) : std::nullopt;
  if (!number) return std::nullopt;
  return static_cast<std::int64_t>(std::min<std::uint64_t>(*number, INT64_MAX));
}

}  // namespace mirrorlab::settings::aerospike
