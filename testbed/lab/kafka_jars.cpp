#include "testbed/lab/kafka_jars.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "testbed/lab/java_sources.hpp"

namespace mirrorlab::lab {
namespace {

namespace fs = std::filesystem;

constexpr Version fetched_version{4, 1, 1};
constexpr Version oldest_version{3, 9};

constexpr const char* pom = R"(<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>mirrorlab</groupId><artifactId>lab</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{0}</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>connect-mirror</artifactId><version>{0}</version></dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId><artifactId>log4j-slf4j-impl</artifactId><version>2.24.3</version>
    </dependency>
  </dependencies>
</project>
)";

// The lab reads what these say, or a reader of --logs needs it; the rest is at WARN.
const std::vector<std::pair<std::string_view, std::string_view>> log_levels{
    {"org.apache.kafka.controller.ReplicationControlManager", "DEBUG"},
    {"state.change.logger", "INFO"},
    {"org.apache.kafka.connect.runtime.WorkerSourceTask", "DEBUG"},
    {"org.apache.kafka.connect.runtime.AbstractWorkerSourceTask", "INFO"},
    {"org.apache.kafka.connect.runtime.Worker", "INFO"},
    {"org.apache.kafka.connect.runtime.distributed.DistributedHerder", "INFO"},
    {"org.apache.kafka.connect.runtime.distributed.WorkerCoordinator", "INFO"},
    {"org.apache.kafka.connect.mirror.MirrorSourceTask", "INFO"},
    {"org.apache.kafka.common.config.AbstractConfig", "INFO"},
    {"org.apache.kafka.clients.producer.ProducerConfig", "INFO"},
    {"org.apache.kafka.clients.consumer.ConsumerConfig", "INFO"},
};
constexpr std::string_view log_pattern = "%p %d{HH:mm:ss,SSS} [%t] %m%n";

// Kafka 4 logs with Log4j 2, and Kafka 3 with Log4j 1.
void write_log_configs(const Path& folder) {
  auto second = fmt::format(
      "appender.out.type=Console\nappender.out.name=out\nappender.out.layout.type=PatternLayout\n"
      "appender.out.layout.pattern={}\nrootLogger.level=WARN\nrootLogger.appenderRef.out.ref=out\n"
      "shutdownHook=disable\n",
      log_pattern);
  auto first = fmt::format(
      "log4j.rootLogger=WARN,out\nlog4j.appender.out=org.apache.log4j.ConsoleAppender\n"
      "log4j.appender.out.layout=org.apache.log4j.PatternLayout\nlog4j.appender.out.layout.ConversionPattern={}\n",
      log_pattern);
  for (std::size_t index = 0; index < log_levels.size(); ++index) {
    const auto& [name, level] = log_levels[index];
    second += fmt::format("logger.l{0}.name={1}\nlogger.l{0}.level={2}\n", index, name, level);
    first += fmt::format("log4j.logger.{}={}\n", name, level);
  }
  write_file(folder / "log4j2.properties", second);
  write_file(folder / "log4j.properties", first);
}

Path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && Path(cache).is_absolute()) return Path(cache) / "mirrorlab";
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == 0) throw RunError("the lab needs a cache: set HOME or XDG_CACHE_HOME");
  return Path(home) / ".cache/mirrorlab";
}

Path fetched_folder() { return cache_folder() / ("kafka-" + fetched_version.text()); }

// `make` fills a path that then takes the name `wanted`, unless a concurrent run was quicker.
void make_once(const Path& wanted, const std::function<void(const Sandbox&, const Path&)>& make) {
  if (fs::exists(wanted)) return;
  fs::create_directories(wanted.parent_path());
  const Sandbox workshop(wanted.parent_path());
  make(workshop, workshop.folder() / "made");
  std::error_code error;
  fs::rename(workshop.folder() / "made", wanted, error);
  if (!fs::exists(wanted)) throw RunError(fmt::format("cannot make {}: {}", wanted.string(), error.message()));
}

void require(const std::string& program, std::string_view fix) {
  if (!find_program(program)) throw RunError(fmt::format("the lab needs `{}`, which is missing: {}", program, fix));
}

void fetch(const Sandbox& workshop, const Path& to) {
  require("mvn", "install Maven (Debian's maven), or give --kafka-home");
  write_file(workshop.folder() / "pom.xml", fmt::format(fmt::runtime(pom), fetched_version.text()));
  workshop.run({"mvn", "--batch-mode", "--quiet", "--file", workshop.folder() / "pom.xml",
                "dependency:copy-dependencies", "-DoutputDirectory=" + to.string()});
}

Words jars_in(const Path& folder) {
  Words jars;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".jar") jars.push_back(fs::absolute(entry.path()));
  }
  std::ranges::sort(jars);
  return jars;
}

Words jars_of_home(const Path& home) { return jars_in(fs::is_directory(home / "libs") ? home / "libs" : home); }

std::string stamp_of(const Path& file) {
  return fmt::format("{} {}", fs::canonical(file).string(), fs::last_write_time(file).time_since_epoch().count());
}

}  // namespace

Version kafka_version(const Options& options) {
  if (!options.kafka_home) return fetched_version;
  constexpr std::string_view prefix = "kafka_2.13-";
  for (const auto& jar : jars_of_home(*options.kafka_home)) {
    const std::string name = Path(jar).stem();
    const auto version = name.starts_with(prefix) ? Version::parse(name.substr(prefix.size())) : std::nullopt;
    if (version && *version >= oldest_version) return *version;
  }
  throw InputError({"--kafka-home"},
                   fmt::format("'{}' has no libs/{}VERSION.jar of Kafka 3.9 or later", *options.kafka_home, prefix),
                   "name the folder of an unpacked Apache Kafka, or leave the option out to fetch one");
}

bool needs_fetching(const Options& options) { return !options.kafka_home && !fs::exists(fetched_folder()); }

KafkaJars::KafkaJars(const Options& options, const Sandbox& sandbox)
    : sandbox_(sandbox), stock_jvms_(options.stock_jvms) {
  for (const char* tool : {"java", "javac", "jar"}) require(tool, "install JDK 17 (Debian's default-jdk-headless)");
  if (!options.kafka_home) make_once(fetched_folder(), fetch);
  const Words jars = options.kafka_home ? jars_of_home(*options.kafka_home) : jars_in(fetched_folder());

  std::string inputs = stamp_of(find_program("java").value_or(""));
  for (const auto& jar : jars) inputs += stamp_of(jar);
  for (const JavaSource& source : java_sources()) inputs += source.text;
  programs_ = cache_folder() / fmt::format("programs-{:016x}", std::hash<std::string>{}(inputs));
  compile_programs(join(jars, ":"));
  class_path_ = (programs_ / "lab.jar").string() + ":" + join(jars, ":");
  write_log_configs(sandbox.folder());
}

void KafkaJars::compile_programs(const std::string& kafka_jars) {
  make_once(programs_, [&](const Sandbox& workshop, const Path& to) {
    const Path classes = workshop.folder() / "classes";
    Words javac{"javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-cp", kafka_jars, "-d", classes};
    for (const JavaSource& source : java_sources()) {
      javac.push_back(workshop.folder() / source.name);
      write_file(javac.back(), source.text);
    }
    workshop.run(javac);
    fs::create_directory(to);
    workshop.run({"jar", "--create", "--file", to / "lab.jar", "-C", classes, "."});
  });
}

Words KafkaJars::java(const std::string& main_class, Bytes heap, const Words& arguments) {
  const Path& folder = sandbox_.folder();
  Words command{"java",
                fmt::format("-Xmx{}k", heap / KiB),
                "-XX:-UsePerfData",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:ErrorFile=" + (folder / "crash-%p.log").string(),
                "-Djava.io.tmpdir=" + folder.string(),
                "-Djava.net.preferIPv4Stack=true",
                "-Dlog4j2.disableJmx=true",
                "-Dlog4j2.configurationFile=" + (folder / "log4j2.properties").string(),
                "-Dlog4j.configuration=file:" + (folder / "log4j.properties").string()};
  if (stock_jvms_) {
    command.insert(command.end(), {"-Xms256m", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20"});
  } else {
    command.insert(command.end(), {"-Xms64m", "-Xmn32m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"});
  }
  if (fs::exists(archive_of(main_class))) {
    command.push_back("-XX:SharedArchiveFile=" + archive_of(main_class).string());
  } else if (const auto [list, first] = class_lists_.emplace(main_class, folder / (main_class + ".classes")); first) {
    command.push_back("-XX:DumpLoadedClassList=" + list->second.string());
  }
  command.insert(command.end(), {"-cp", class_path_, main_class});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

void KafkaJars::archive_classes() const {
  for (const auto& entry : class_lists_) {
    const std::string classes = contents_of(entry.second);
    if (classes.empty() || fs::exists(archive_of(entry.first))) continue;
    const Sandbox workshop(programs_);
    const Path list = workshop.folder() / "classes";
    const Path archive = workshop.folder() / "archive";
    write_file(list, classes.substr(0, classes.rfind('\n') + 1));  // Its JVM may be in the middle of a line.
    // An archive only saves time, so the lab goes without one that cannot be made.
    if (workshop.succeeds({"java", "-Xshare:dump", "-XX:-UsePerfData", "-XX:SharedClassListFile=" + list.string(),
                           "-XX:SharedArchiveFile=" + archive.string(), "-cp", class_path_}))
      fs::rename(archive, archive_of(entry.first));
  }
}

}  // namespace mirrorlab::lab
