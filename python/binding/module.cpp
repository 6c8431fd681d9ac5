// mirrorlab._core. Scenarios cross as packed bytes and results as JSON, so that this one file is all that is compiled
// against pybind11. mirrorlab/_core.pyi describes it.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "base/files.hpp"
#include "experiment/kinds.hpp"
#include "experiment/quantity.hpp"
#include "experiment/result_json.hpp"
#include "python/binding/unlocked.hpp"
#include "testbed/plan/report.hpp"
#include "testbed/report/html.hpp"
#include "testbed/report/repeat.hpp"
#include "testbed/report/sections.hpp"
#include "testbed/report/summary.hpp"
#include "testbed/run/engine_process.hpp"
#include "testbed/run/packed.hpp"
#include "testbed/sweep/output.hpp"

namespace mirrorlab::python {
namespace {

namespace py = pybind11;
using namespace py::literals;

using Words = std::vector<std::string>;
using Settings = std::vector<std::pair<std::string, std::string>>;

// A user's files need not be UTF-8.
py::str text(std::string_view bytes) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

py::list texts(const Words& words) {
  py::list list;
  for (const auto& word : words) list.append(text(word));
  return list;
}

template <typename... Arguments>
void set_error(const char* type, const Arguments&... arguments) {
  const py::object kind = py::module_::import("mirrorlab._errors").attr(type);
  PyErr_SetObject(kind.ptr(), kind(arguments...).ptr());
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const InputError& error) {
    const auto& [where, cause, fix] = error.diagnostic();
    set_error("InputError", text(cause), text(fix), text(where.file), where.line);
  } catch (const RunError& error) {
    set_error("RunError", text(error.what()));
  }
}

// Runners on loan from those that are idle, since an engine takes longer to start than a small run takes. The GIL
// guards the idle ones.
class Loan {
 public:
  explicit Loan(std::size_t count) : runners(count) {
    for (auto next = runners.begin(); next != runners.end() && !idle().empty(); ++next) {
      *next = std::move(idle().back());
      idle().pop_back();
    }
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    for (auto last = runners.rbegin(); last != runners.rend() && std::ssize(idle()) < sweep::usable_cores(); ++last) {
      idle().push_back(std::move(*last));
    }
  }

  std::vector<Runner> runners;

 private:
  // Never destroyed: a fork of this process must neither use its parent's engines nor end them.
  static std::vector<Runner>& idle() {
    static pid_t owner = 0;
    static std::vector<Runner>* kept = nullptr;
    if (std::exchange(owner, getpid()) != getpid()) kept = new std::vector<Runner>;
    return *kept;
  }
};

py::dict read(ScenarioSource source) {
  const Scenario scenario = [&] {
    const Unlocked unlocked;
    return read_scenario(source);
  }();
  return py::dict("packed"_a = py::bytes(pack(source)), "name"_a = text(source.name),
                  "description"_a = text(scenario.description), "seed"_a = scenario.seed,
                  "duration"_a = to_seconds(scenario.duration), "expects"_a = !scenario.expectations.empty(),
                  "warnings"_a = texts(scenario.warnings));
}

ScenarioSource changed(const std::string& packed, const Words& overrides) {
  auto source = unpack(packed);
  source.overrides.insert(source.overrides.end(), overrides.begin(), overrides.end());
  return source;
}

std::string run(const std::string& packed, const Words& overrides, const py::function& progress) {
  auto source = changed(packed, overrides);
  source.folder.reset();
  Loan loan(1);
  Unlocked unlocked;
  return to_json(loan.runners[0].run(source, [&](double seconds) { unlocked.visit([&] { progress(seconds); }); }));
}

// A live run has the lab's versions, not the scenario's.
ScenarioSource as_it_ran(ScenarioSource source, const Result& result) {
  if (result.backend == "sim") return source;
  const Scenario scenario = read_scenario(source);
  const auto adopt = [&](const std::string& name, const char* key) {
    const auto* version = std::get_if<std::string>(find_field(result.versions, name));
    if (version != nullptr) source.overrides.push_back(name + key + *version);
  };
  for (const Cluster& cluster : scenario.clusters) adopt(cluster.name, ".kafka=");
  for (const Pipeline& pipeline : scenario.pipelines) {
    if (producer_of(pipeline) != nullptr) adopt(pipeline.name, ".client=");
  }
  return source;
}

void write_report(const std::string& path, const std::string& packed, const std::string& json,
                  const report::ShellOptions& options) {
  const Unlocked unlocked;
  require_writable(path, {});
  auto source = unpack(packed);
  source.folder.reset();
  const Result result = result_from_json(json);
  const auto command = report::command_repeating("run", source, options);
  source.overrides.push_back("seed=" + std::to_string(result.seed));
  write_file(path, report::html(as_it_ran(source, result), result, command));
}

// As JSON and as text. It takes less time than starting a program would.
py::tuple estimate(const std::string& packed, const std::string& outage) {
  auto source = unpack(packed);
  const auto estimate = plan::estimate(read_scenario(source), parse_duration(outage, {"outage"}));
  return py::make_tuple(to_json(estimate), text(summary(estimate, {.unicode = true})));
}

std::optional<Duration> duration_of(std::optional<double> seconds) {
  if (!seconds) return std::nullopt;
  return from_seconds(*seconds);
}

py::tuple attempt(const std::string& packed, std::optional<double> timeout) {
  const auto outcome = [&] {
    Loan loan(1);
    Unlocked unlocked;
    return sweep::attempt(loan.runners[0], unpack(packed), duration_of(timeout), [&] { unlocked.visit(); });
  }();
  return py::make_tuple(outcome.passed, text(outcome.error), outcome.metrics);
}

std::unique_ptr<sweep::Sweep> open_sweep(const std::string& packed, const std::vector<Settings>& settings,
                                         std::vector<std::uint64_t> seeds, const std::optional<std::string>& out) {
  std::vector<sweep::Point> points;
  for (const Settings& own : settings) {
    sweep::Point& point = points.emplace_back();
    for (const auto& [path, value] : own) point.push_back({path, value});
  }
  Unlocked unlocked;
  const sweep::Pulse pulse = [&] { unlocked.visit(); };
  return std::make_unique<sweep::Sweep>(sweep::Design(unpack(packed), std::move(points), std::move(seeds), pulse), out,
                                        pulse);
}

void run_sweep(sweep::Sweep& sweep, std::size_t jobs, std::optional<double> timeout, const py::function& progress) {
  Loan loan(jobs);
  Unlocked unlocked;
  run_pending(sweep, loan.runners, duration_of(timeout), [&] { unlocked.visit([&] { progress(sweep.done()); }); });
}

// In seconds, bytes, records or a share, with the name of that unit.
std::optional<std::pair<double, std::string>> quantity(const std::string& written) {
  using Amount = std::pair<double, std::string>;
  static constexpr auto volume = [](Volume volume, const std::string& per) {
    return Amount(volume.amount, (volume.in_records ? "records" : "B") + per);
  };
  const std::array<Amount (*)(const std::string&), 5> readers{
      [](const std::string& it) { return Amount(parse_number(it, {}), ""); },
      [](const std::string& it) { return Amount(to_seconds(parse_duration(it, {})), "s"); },
      [](const std::string& it) { return volume(parse_volume(it, {}), ""); },
      [](const std::string& it) { return volume(parse_load_rate(it, {}), "/s"); },
      [](const std::string& it) { return Amount(parse_share(it, {}), "share"); }};
  for (const auto reader : readers) {
    try {
      return reader(written);
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

std::string unit_of(const std::string& path) {
  const Metric* metric = sweep::metric_at(path);
  switch (metric != nullptr ? metric->unit : MetricUnit::count) {
    case MetricUnit::seconds: return "s";
    case MetricUnit::bytes: return "B";
    case MetricUnit::bytes_per_second: return "B/s";
    case MetricUnit::records_per_second: return "records/s";
    case MetricUnit::share: return "share";
    case MetricUnit::percent: return "%";
    case MetricUnit::milliseconds: return "ms";
    default: return "";
  }
}

void bind_scenarios(py::module_& core) {
  core.def("open_scenario", [](const std::string& name) { return py::bytes(pack(open_scenario(name))); });
  core.def("make_scenario", [](const std::string& name, const std::string& yaml, const std::string& folder) {
    return py::bytes(pack({.name = name, .text = yaml, .folder = folder}));
  });
  core.def("read", [](const std::string& packed, const Words& more) { return read(changed(packed, more)); });
  core.def("source", [](const std::string& packed) {
    const auto source = unpack(packed);
    return py::make_tuple(text(source.text), texts(source.overrides));
  });
  core.def("bundled", [] {
    py::dict descriptions;
    for (const auto& [name, description] : bundled_scenarios()) descriptions[text(name)] = text(description);
    return descriptions;
  });
}

void bind_runs(py::module_& core) {
  core.attr("result_version") = result_format_version;
  core.def("find_engine_in", find_engine_in);
  core.def("run", run);
  core.def("write_report", write_report);
  core.def("estimate", estimate);
  core.def("summary",
           [](const std::string& json) { return text(report::summary(result_from_json(json), {.unicode = true})); });
  core.def("format_metric", [](const std::string& path, const Value& value) { return format_metric(path, value); });
  core.def("is_fault", [](const std::string& kind) { return report::is_fault({.kind = kind}); });
  core.def("unit_of", unit_of);
  core.def("quantity", quantity);
}

void bind_sweeps(py::module_& core) {
  using sweep::Sweep;
  core.attr("most_runs") = sweep::most_runs;
  core.attr("most_jobs") = sweep::most_jobs;
  core.def("usable_cores", sweep::usable_cores);
  core.def("attempt", attempt);
  py::class_<Sweep>(core, "Sweep")
      .def(py::init(&open_sweep))
      .def("warnings", [](const Sweep& sweep) { return texts(sweep.design().warnings()); })
      .def("pending", &Sweep::pending)
      .def("source_of",
           [](const Sweep& sweep, std::size_t run) { return py::bytes(pack(sweep.design().source_of(run))); })
      .def("record",
           [](Sweep& sweep, std::size_t run, bool passed, std::string error, Fields metrics) {
             sweep.record(run, {passed, std::move(error), std::move(metrics)});
           })
      .def("run", run_sweep)
      .def("close", &Sweep::close)
      .def("finish", [](Sweep& sweep) {
        const Unlocked unlocked;
        sweep.finish();
        return to_json(sweep);
      });
}

}  // namespace
}  // namespace mirrorlab::python

PYBIND11_MODULE(_core, core) {
  using namespace mirrorlab::python;
  core.attr("version") = MIRRORLAB_VERSION;
  pybind11::register_local_exception_translator(translate);
  bind_scenarios(core);
  bind_runs(core);
  bind_sweeps(core);
}
