#include "settings/formats/auto_restart.hpp"
#include "settings/formats/placement.hpp"
#include "tests/experiment/support.hpp"

namespace mirrorlab {
namespace {

using settings::MirrorPart;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

// Each of these puts the given lines where their numbers are easy to tell.
std::string worker(const std::string& lines = "") {  // From line 1.
  return lines + "\nbootstrap.servers=b:9092\ngroup.id=g\noffset.storage.topic=offsets\n";
}

std::string connector(const std::string& members = "") {  // From line 2.
  return "{\n" + members + R"(
"connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector", "name": "copy",
"source.cluster.alias": "A", "target.cluster.alias": "B", "source.cluster.bootstrap.servers": "a:9092"})";
}

struct Resource {
  std::string spec;  // On line 3, and each of the others on the next. All are members of flow maps.
  std::string target;
  std::string source;
  std::string mirror;
  std::string block;

  [[nodiscard]] std::string text() const {
    return "apiVersion: kafka.strimzi.io/v1\nkind: KafkaMirrorMaker2\nspec: {" + spec + "\n target: {" + target +
           " alias: B, bootstrapServers: b, groupId: g, configStorageTopic: c, statusStorageTopic: s, "
           "offsetStorageTopic: o},\n mirrors: [{source: {" +
           source + " alias: A, bootstrapServers: a},\n " + mirror + "\n sourceConnector: {" + block + "}}]}\n";
  }
};

constexpr const char* old_schema = R"(---
apiVersion: v1
kind: Secret
---
# Nothing here.
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaMirrorMaker2
metadata: {name: both}
spec:
  version: 3.6.1
  connectCluster: B
  resources: {limits: {memory: 4Gi}}
  clusters:
    - {alias: A, bootstrapServers: a}
    - alias: B
      bootstrapServers: b
      config:
        offset.flush.timeout.ms: 7
    - {alias: C, bootstrapServers: c}
  mirrors:
    - {sourceCluster: C, targetCluster: B, sourceConnector: {tasksMax: 9}}
    - sourceCluster: A
      targetCluster: B
      sourceConnector:
        tasksMax: 2
      topicsBlacklistPattern: secret.*
)";

Scenario on(const Files& files, Strings overrides = {}) {
  std::string names;
  for (const auto& file : files) names += (names.empty() ? "" : ", ") + file.first;
  overrides.insert(overrides.begin(), "dr.config_file=[" + names + "]");
  return with(overrides, files);
}

Scenario on_strimzi(Resource resource, Strings overrides = {}) {
  if (resource.spec.empty()) resource.spec = "jvmOptions: {-Xmx: 2g},";
  return on(Files{{"k.yaml", resource.text()}}, std::move(overrides));
}

Scenario on_connect(const std::string& lines, const std::string& members, Strings overrides = {}) {
  return on(Files{{"c.json", connector(members)}, {"w.properties", worker(lines)}}, std::move(overrides));
}

MirrorSpec spec_of(const Scenario& scenario) { return std::get<MirrorSpec>(scenario.pipelines[0].spec); }
settings::MirrorConfig config_of(const Scenario& scenario) { return spec_of(scenario).config; }

std::string reached(const Scenario& scenario) {
  const auto config = config_of(scenario);
  if (config.consumer.max_poll_records == 7) return "consumer";
  if (config.producer.batch_size == 7) return "producer";
  if (config.core.commit_timeout == 7ms) return "worker";
  return config.max_tasks == 7 ? "connector" : "";
}

struct Spelling {
  const char* key;
  const char* reaches;
  const char* fix = "";
};

void expect_outcome(const Scenario& scenario, const Spelling& spelling, const std::string& place) {
  SCOPED_TRACE(spelling.key);
  EXPECT_EQ(reached(scenario), spelling.reaches);
  if (*spelling.reaches != 0) {
    EXPECT_THAT(scenario.warnings, IsEmpty());
  } else {
    EXPECT_THAT(scenario.warnings,
                ElementsAre(AllOf(StartsWith(place + spelling.key + " is ignored"), testing::EndsWith(spelling.fix))));
  }
}

TEST(Formats, AConnectorsKeysGoWhereConnectSendsThem) {
  for (const Spelling& spelling :
       std::vector<Spelling>{{"tasks.max", "connector"},
                             {"consumer.max.poll.records", "consumer"},
                             {"source.consumer.max.poll.records", "consumer"},
                             {"producer.override.batch.size", "producer"},
                             {"producer.batch.size", "", "write producer.override.batch.size"},
                             {"batch.size", "", "write producer.override.batch.size"},
                             {"target.cluster.batch.size", "", "write producer.override.batch.size"},
                             {"source.cluster.max.poll.records", "", "write consumer.max.poll.records"},
                             {"consumer.override.max.poll.records", "", "write consumer.max.poll.records"},
                             {"offset.flush.timeout.ms", "", "write offset.flush.timeout.ms in w.properties"},
                             {"A->B.tasks.max", "", "write tasks.max"},
                             {"task.max", "", "write tasks.max"},
                             {"clusters", "", "remove it"}}) {
    expect_outcome(on_connect("", std::string("\"") + spelling.key + "\": 7,"), spelling, "c.json:2: ");
  }
}

TEST(Formats, AWorkersKeysGoWhereConnectSendsThem) {
  for (const Spelling& spelling :
       std::vector<Spelling>{{"offset.flush.timeout.ms", "worker"},
                             {"producer.batch.size", "producer"},
                             {"batch.size", "", "write producer.override.batch.size in c.json"},
                             {"producer.override.batch.size", "", "write producer.override.batch.size in c.json"},
                             {"consumer.max.poll.records", "", "write consumer.max.poll.records in c.json"},
                             {"tasks.max", "", "write tasks.max in c.json"},
                             {"offset.flush.timeot.ms", "", "write offset.flush.timeout.ms"}}) {
    expect_outcome(on_connect(std::string(spelling.key) + "=7", ""), spelling, "w.properties:1: ");
  }
}

TEST(Formats, StrimziPassesOnOnlySomeKeys) {
  const auto config = [](const Spelling& spelling) { return std::string("config: {") + spelling.key + ": 7},"; };
  for (const Spelling& spelling : std::vector<Spelling>{{"producer.batch.size", "producer"},
                                                        {"offset.flush.timeout.ms", "worker"},
                                                        {"rest.port", "", "authentication"}}) {
    expect_outcome(on_strimzi({.target = config(spelling)}), spelling, "k.yaml:4: ");
  }
  for (const Spelling& spelling :
       std::vector<Spelling>{{"consumer.max.poll.records", "",
                              "write consumer.max.poll.records in spec.mirrors[0].sourceConnector.config"},
                             {"offset.flush.timeout.ms", "", "write offset.flush.timeout.ms in spec.target.config"}}) {
    expect_outcome(on_strimzi({.source = config(spelling)}), spelling, "k.yaml:5: ");
  }
  for (const Spelling& spelling :
       std::vector<Spelling>{{"consumer.max.poll.records", "consumer"},
                             {"tasks.max", "", "write tasksMax in spec.mirrors[0].sourceConnector"}}) {
    expect_outcome(on_strimzi({.block = config(spelling)}), spelling, "k.yaml:7: ");
  }
  expect_outcome(on_strimzi({.block = "tasksMax: 7"}), {"tasksMax", "connector"}, "");
  expect_outcome(on_strimzi({.block = "taskMax: 7"}), {"taskMax", "", "write tasksMax"}, "k.yaml:7: ");
}

TEST(Formats, AManifestHasMoreWordsForTrue) {
  EXPECT_TRUE(
      config_of(on_strimzi({.block = "config: {producer.override.enable.idempotence: yes}"})).producer.idempotent);
  EXPECT_THAT(config_of(on_strimzi({.mirror = "topicsExcludePattern: 'no',"})).topics.exclude, ElementsAre("no"));
}

TEST(Formats, TheLaterLayerWins) {
  const auto overridden = on_connect("producer.batch.size=5", R"("producer.override.batch.size": "6",)");
  EXPECT_EQ(config_of(overridden).producer.batch_size, 6);
  EXPECT_THAT(overridden.warnings, IsEmpty());
  EXPECT_EQ(reached(on_connect("", R"("producer.override.batch.size": "${N}",)", {"dr.producer.batch.size=7"})),
            "producer");

  const auto patterns = on_strimzi({.mirror = "topicsPattern: ord.*,", .block = "config: {topics: other}"});
  EXPECT_THAT(config_of(patterns).topics.include, ElementsAre("ord.*"));
  EXPECT_THAT(patterns.warnings, ElementsAre(StartsWith("k.yaml:7: topics is ignored: topicsPattern (k.yaml:6)")));

  const auto twice = on_connect("", "\"tasks.max\": 3,\n\"tasks.max\": 7,");
  EXPECT_EQ(reached(twice), "connector");
  EXPECT_THAT(twice.warnings, ElementsAre(StartsWith("c.json:2: tasks.max is set again on line 3")));
  EXPECT_EQ(reached(on_strimzi({.block = "tasksMax: 3, tasksMax: 7"})), "connector");
}

TEST(Formats, EveryShapeOfConnectorReadsAlike) {
  const auto bare = connector(R"("tasks.max": "7",)");
  const auto named = R"({"name": "copy", "config": )" + bare + "}";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : named) utf16.append({letter, '\0'});
  for (const auto& text :
       Strings{bare, named, "[" + named + "]", R"({"copy": {"info": )" + named + "}}", "\xEF\xBB\xBF" + named, utf16,
               "connector.class=MirrorSource\ntasks.max=7\nsource.cluster.alias=A"}) {
    const auto config = config_of(on(Files{{"file", text}}));
    EXPECT_EQ(config.max_tasks, 7) << text;
    EXPECT_EQ(config.connector_origins.at("tasks.max").where, (Location{"file", 2})) << text;
    EXPECT_EQ(config.topics.source_alias, "A");
  }
}

TEST(Formats, AWorkersFileServesAlone) {
  const auto config = config_of(on(Files{{"w.properties", worker("producer.batch.size=7")}}, {"dr.tasks=3"}));
  EXPECT_EQ(config.producer.batch_size, 7);
  EXPECT_EQ(config.max_tasks, 3);
  EXPECT_EQ(config.offsets_topic, "offsets");
}

TEST(Formats, TheOldSchemaAmongOtherDocuments) {
  const Files files{{"k.yaml", old_schema}};
  EXPECT_THAT(complaint([&] { on(files); }),
              AllOf(HasSubstr("several source connectors: C->B, A->B"), HasSubstr("flow: C->B")));
  const auto scenario = on(files, {"dr.flow=A->B", "dr.client=null"});
  const auto config = config_of(scenario);
  EXPECT_THAT(scenario.warnings, IsEmpty());
  EXPECT_EQ(config.producer.client.name(), "java-3.6.1");
  EXPECT_EQ(config.max_tasks, 2);
  EXPECT_EQ(config.worker_origins.at("offset.flush.timeout.ms").where.line, 19);
  EXPECT_THAT(config.topics.exclude, ElementsAre("secret.*"));
  EXPECT_EQ(config.offsets_topic, "mirrormaker2-cluster-offsets");
  EXPECT_EQ(scenario.pipelines[0].workers, 3);
  EXPECT_EQ(placement_of(config, MirrorPart::worker, "session.timeout.ms").place(), "k.yaml, spec.clusters[1].config");
}

TEST(Formats, PodsSetTheWorkers) {
  const auto pipeline = [](const std::string& spec, const Strings& overrides = {}) {
    return on_strimzi({.spec = spec}, overrides).pipelines[0];
  };
  const std::string limits = "replicas: 2, resources: {limits: {cpu: 3000m, memory: 4Gi}},";
  const auto limited = pipeline(limits);
  EXPECT_EQ(std::tuple(limited.workers, limited.host.cores, limited.host.memory, limited.host.heap),
            std::tuple(2, 3, 4 * GiB, 3 * GiB));
  EXPECT_EQ(pipeline(limits + " jvmOptions: {-Xmx: 512m},").host.heap, 512 * MiB);
  EXPECT_EQ(pipeline(limits + " jvmOptions: {-Xms: 512m},").host.heap, GiB);
  EXPECT_EQ(pipeline(limits + " jvmOptions: {-XX: {MaxRAMPercentage: 50}},").host.heap, 2 * GiB);
  const auto stated =
      pipeline("replicas: '${N}', resources: {limits: {cpu: 1}},", {"dr.workers=5", "dr.host={cores: 6, heap: 1 GiB}"});
  EXPECT_EQ(std::tuple(stated.workers, stated.host.cores, stated.host.heap), std::tuple(5, 6, GiB));
  EXPECT_THAT(
      on_strimzi({.spec = "resources: {limits: {cpu: 500m}},"}).warnings,
      ElementsAre(HasSubstr("cpu=500m is simulated as 1 core"), HasSubstr("the heap follows the node's memory")));
}

TEST(Formats, AutoRestartIsOnOnceItsBlockIsThere) {
  const auto restart = [](const std::string& block, const Strings& overrides = {}) {
    return auto_restart_of(config_of(on_strimzi({.block = block}, overrides)));
  };
  EXPECT_TRUE(restart("autoRestart: {}"));
  EXPECT_EQ(restart("autoRestart: {maxRestarts: 4}").value_or(settings::AutoRestart{}).most_restarts, 4);
  EXPECT_FALSE(restart(""));
  EXPECT_FALSE(restart("autoRestart: {enabled: no}"));
  EXPECT_FALSE(restart("autoRestart: {enabled: true}", {"dr.restart_after=never"}));
}

TEST(Formats, AdviceIsInTheFilesOwnSyntax) {
  const auto advice = [](const Scenario& scenario, MirrorPart part, const char* key, const char* value = "7") {
    const auto placement = placement_of(config_of(scenario), part, key);
    return placement.place() + " | " + placement.line(value);
  };
  const auto connect = on_connect("", R"("source.consumer.fetch.min.bytes": 2,)");
  EXPECT_EQ(advice(connect, MirrorPart::producer, "linger.ms"), R"(c.json | "producer.override.linger.ms": "7")");
  EXPECT_EQ(advice(connect, MirrorPart::consumer, "fetch.min.bytes"),
            R"(c.json | "source.consumer.fetch.min.bytes": "7")");
  EXPECT_EQ(advice(connect, MirrorPart::worker, "session.timeout.ms"), "w.properties | session.timeout.ms = 7");
  EXPECT_EQ(advice(on_connect("", "", {"dr.client=java-2.8"}), MirrorPart::producer, "linger.ms"),
            "w.properties | producer.linger.ms = 7");
  const auto strimzi = on_strimzi({});
  EXPECT_EQ(advice(strimzi, MirrorPart::connector, "tasks.max"),
            "k.yaml, spec.mirrors[0].sourceConnector | tasksMax: 7");
  EXPECT_EQ(advice(strimzi, MirrorPart::connector, "topics", "a\\.*"),
            R"(k.yaml, spec.mirrors[0] | topicsPattern: "a\\.*")");
  EXPECT_EQ(advice(strimzi, MirrorPart::worker, "offset.storage.topic", "x"),
            "k.yaml, spec.target | offsetStorageTopic: x");
  EXPECT_EQ(advice(with({}), MirrorPart::connector, "tasks.max"), " | primary->backup.tasks.max = 7");
}

TEST(Formats, TheLabGetsTheSameFlowAsAnMm2Properties) {
  const auto spec = spec_of(
      on_connect("producer.linger.ms=5\noffset.flush.timeout.ms=7",
                 R"("producer.override.linger.ms": 6, "consumer.max.poll.records": 8, "producer.batch.size": 9,)"));
  settings::Warnings warnings;
  const auto again = resolve_mirror(spec.written, warnings);
  EXPECT_EQ(std::tuple(again.producer.linger, again.core.commit_timeout, again.consumer.max_poll_records,
                       again.producer.batch_size),
            std::tuple(6ms, 7ms, 8, 16384));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(Formats, WarnsOfWhatSpoilsTheCopies) {
  EXPECT_THAT(on_connect("value.converter=org.apache.kafka.connect.json.JsonConverter", "").warnings,
              ElementsAre(StartsWith("w.properties:1: value.converter=")));
  EXPECT_THAT(on_connect("value.converter=x.JsonConverter", R"("value.converter": "x.ByteArrayConverter",)").warnings,
              IsEmpty());
  EXPECT_THAT(on_connect("", R"("producer.override.bootstrap.servers": "a:9092",)").warnings,
              Contains(HasSubstr("the copies go to the source cluster")));
}

TEST(Formats, ErrorsNameTheLine) {
  const auto file = [](const std::string& text) { return Files{{"f", text}}; };
  const std::vector<std::pair<Files, std::string>> cases{
      {file(connector("\"a\": \"hunter2\"\n\"b\": 1,")), "f:3: this is not valid JSON: something is missing"},
      {file(connector(R"("topics": "hunter2\.b",)")), "f:2: this is not valid JSON: a backslash"},
      {file(connector("// hunter2")), "f:2: this is not valid JSON: Connect refuses comments"},
      {file("{\"a\": 1,\n}"), "f:2: this is not valid JSON: a comma follows"},
      {file("{\"a\": 1\n\n"), "f:1: this is not valid JSON: it ends"},
      {file("{\"a\": " + std::string(100, '[')), "f:1: this is nested"},
      {file("{\"a\": 1}"), "f:1: this JSON holds no connector"},
      {file(connector(R"("topics": ["a"],)")), "f:2: topics holds a list"},
      {file(connector(R"("tasks.max": ${TASKS},)")), "f:2: tasks.max holds a placeholder"},
      {file(R"({"connector.class": "MirrorSourceConnector"})"),
       "f:1: the connector does not start without source.cluster.alias"},
      {file(R"({"connector.class": "MirrorCheckpointConnector"})"),
       "f:1: this connector is not a MirrorSourceConnector"},
      {{{"c", connector(R"("producer.override.acks": 1,)")},
        {"w", worker("connector.client.config.override.policy=None")}},
       "c:2: Connect refuses the connector"},
      {{{"c", connector()}, {"m", "clusters=A,B"}}, "c: this file does not go with m"},
      {file("# {{ .Values.a }}\nkind: KafkaMirrorMaker2\nspec: \"{{ .Values.b }}\""), "f:3: this is a Helm template"},
      {file("{{- if $on }}\napiVersion: v1\nkind: KafkaMirrorMaker2\n{{- end }}"), "f:1: this is a template"},
      {file("apiVersion: v1\nkind: Kafka"), "f: this manifest holds no KafkaMirrorMaker2, only Kafka"},
      {file(edited("connectCluster: B", "connectCluster: A", old_schema)), "f:22: the workers run on A"},
      {file(edited("sourceCluster: C", "sourceCluster: D", old_schema)), "f:22: sourceCluster=D names no alias"},
      {file(Resource{.spec = "replicas: 0,"}.text()), "f:3: with replicas=0"},
      {file(Resource{.spec = "resources: {limits: {memory: 512m}},"}.text()), "f:3: memory=512m is not an amount"},
      {file(Resource{.block = "state: paused"}.text()), "f:7: with state=paused, nothing is copied"},
      {file(Resource{.block = "tasksMax: many"}.text()), "f:7: tasksMax=many is not valid"}};
  for (const auto& [files, start] : cases) {
    const Files& given = files;
    EXPECT_THAT(complaint([&] { on(given); }), AllOf(StartsWith(start), Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace mirrorlab
