#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/version.hpp"

namespace mirrorlab::settings {

enum class Type {
  int16,
  int32,
  int64,
  decimal,
  boolean,
  choice,
  list,
  text,
  opaque,  // Any value will do, a placeholder included.
};

enum class Role {
  modelled,
  unmodelled,  // Could change the real outcome, but has no effect here.
  aside,       // Of MirrorMaker 2's checkpoints, heartbeats and offset syncs, which are not simulated.
  irrelevant,
};

// What becomes of a value below 1, where that would keep simulated time from moving.
enum class Zero { fine, refused, raised };

// Where in an mm2.properties a connector key counts.
enum class Reach { anywhere, flow_only, srm_only };

struct Range {
  std::int64_t low = 0;
  std::int64_t high = std::numeric_limits<std::int64_t>::max();
};

struct Default {
  std::string_view value;
  Version since{};
};

struct Lifetime {
  Version since{};
  std::optional<Version> until;  // The first release without the key.

  [[nodiscard]] bool contains(Version version) const { return since <= version && (!until || version < *until); }
};

struct Key {
  std::string name;  // One that ends in * stands for every key that starts so.
  std::string_view alias;
  Type type = Type::int32;
  std::optional<Type> real_type;  // Of an opaque key: what the real program demands. Range and choices go with it.
  Range range;
  std::string_view choices;  // Separated by commas.
  bool any_case = false;
  std::vector<Default> defaults;  // Oldest first. None: the value comes from another key.
  Lifetime life;
  Zero zero = Zero::fine;
  Role role = Role::modelled;
  Reach reach = Reach::anywhere;
  std::string_view instead;  // The key that does this job where this one does not exist.
  std::string_view meaning;  // Of a key that is not modelled: what that means for the answer.

  [[nodiscard]] std::optional<std::string_view> default_in(Version version) const;
  [[nodiscard]] Range limits() const;  // The range, narrowed to what the type holds.
  [[nodiscard]] Type checked_as() const { return real_type.value_or(type); }
  [[nodiscard]] bool is_integer() const;
};

// Every key that one kind of program knows, in any version. A subclass declares the modelled ones as its members.
class Catalogue {
 public:
  struct Traits {
    std::string_view owner;  // As in "a setting of the Java producer".
    std::string_view product = "Kafka";
    bool refuses_unknown = false;
    bool loose_words = false;  // Choices in any case, and t, f, 1 and 0 as booleans.
  };

  explicit Catalogue(Traits traits) : traits_(traits) {}
  Catalogue(const Catalogue&) = delete;
  Catalogue& operator=(const Catalogue&) = delete;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] const std::map<std::string, Key, std::less<>>& keys() const { return keys_; }
  [[nodiscard]] const std::vector<const Key*>& in_declared_order() const { return order_; }

  // By name, alias or family, in whichever version it exists.
  [[nodiscard]] const Key* find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names(Version version) const;

 protected:
  ~Catalogue() = default;

  const Key& add(Key key);

  // These take blank-separated words of the form name[@since-until][:values][=default], as in "old.key@-4.0
  // new.key@3.7:int[1..]=10". The values are bool, short, int, long or double, with or without a range, or else choices
  // with commas between, after a ~ if their case does not matter.
  void irrelevant(std::string_view words, Reach reach = Reach::anywhere);
  void unmodelled(std::string_view words, std::string_view consequence, Reach reach = Reach::anywhere);
  void aside(std::string_view words);

 private:
  void add_words(std::string_view words, const Key& pattern);

  Traits traits_;
  std::map<std::string, Key, std::less<>> keys_;
  std::map<std::string_view, const Key*, std::less<>> aliases_;
  std::vector<const Key*> order_;
  std::vector<const Key*> families_;
};

// The name that `key` is most likely a slip for: a few letters off, or with one word left out.
std::optional<std::string> nearest_key(std::string_view key, const std::vector<std::string>& names);

// "3.7" for the first release of that line.
std::string release_name(Version version);

}  // namespace mirrorlab::settings
