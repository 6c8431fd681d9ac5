#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "settings/catalogue/key.hpp"
#include "settings/remarks.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::settings {

// Of two spellings from one layer, the loser is probably a mistake. Across layers it is overridden on purpose.
enum class Layer { imposed, shared, file, scenario };

// An entry on its way to one program, which sees it under `key` and with `value`.
struct Assignment {
  std::string key;
  std::string value;
  Entry entry;
  Layer layer = Layer::file;
};

// In rising precedence.
using Assignments = std::vector<Assignment>;

Assignments plain_assignments(const Entries& entries);

// What Connect sets on a client that it builds.
Assignment imposed(const Key& key, std::string value, const Location& where);

// Names the key that does here what a key of some other program does there.
using Counterpart = std::function<std::optional<std::string>(std::string_view)>;

// One program's settings, checked against its catalogue. Remarks on each that is unknown, invalid, overridden or not
// modelled.
class Values {
 public:
  using Keys = std::initializer_list<std::reference_wrapper<const Key>>;
  Values(const Catalogue& catalogue, Version version, const Assignments& assignments, Remarks remarks,
         const Counterpart& counterpart = {});

  [[nodiscard]] bool has(const Key& key) const { return key.life.contains(version_); }
  [[nodiscard]] bool is_set(const Key& key) const { return set_.contains(key.name); }
  // A placeholder or an invalid value is not known, and reads as the default.
  [[nodiscard]] bool is_known(const Key& key) const { return !unknown_.contains(key.name); }
  [[nodiscard]] std::optional<Entry> origin(const Key& key) const;  // Empty unless the user set it.
  [[nodiscard]] Origins origins() const;

  [[nodiscard]] std::string_view untrimmed(const Key& key) const;
  [[nodiscard]] std::string text(const Key& key) const;
  [[nodiscard]] bool flag(const Key& key) const;
  [[nodiscard]] std::int64_t number(const Key& key) const;
  [[nodiscard]] int small_number(const Key& key) const { return static_cast<int>(number(key)); }
  [[nodiscard]] Duration millis(const Key& key) const;
  [[nodiscard]] std::vector<std::string> list(const Key& key) const;

  // For messages: "acks=1" in the user's spelling, or "acks=all (the default)"; and that spelling alone.
  [[nodiscard]] std::string describe(const Key& key) const;
  [[nodiscard]] std::string spelling(const Key& key) const;
  // Where the user set the first of these that they set at all.
  [[nodiscard]] Location where(Keys keys) const;

  // Of the values of `keys` together, at where(keys). Nothing is said unless all are known.
  void warn(Flaw flaw, Keys keys, std::string cause, std::string fix) const;
  void refuse(Flaw flaw, Keys keys, std::string cause, std::string fix) const;

 private:
  void accept(const Assignment& assignment, const Counterpart& counterpart);
  void reject_unknown(const Assignment& assignment, const Counterpart& counterpart) const;
  void reject(Flaw flaw, const Assignment& assignment, const std::string& reason,
              const std::optional<std::string>& better) const;
  void check(const Key& key, const Entry& entry);
  void check_for_the_model(const Key& key, const Entry& entry) const;
  [[nodiscard]] bool all_known(Keys keys) const;
  [[nodiscard]] bool at_default(const Key& key) const;

  const Catalogue* catalogue_;
  Version version_;
  Remarks remarks_;
  std::map<std::string, Assignment, std::less<>> set_;
  std::set<std::string, std::less<>> unknown_;
};

// A socket buffer's size, or nothing where `kernel_decides`.
std::optional<Bytes> pinned_buffer(const Values& values, const Key& key, std::int64_t kernel_decides);

// Kafka's connections.max.idle.ms, where a negative value is for ever.
Duration idle_limit(const Values& values, const Key& key);

}  // namespace mirrorlab::settings
