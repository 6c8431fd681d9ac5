import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/**
 * Runs Kafka nodes in one JVM, which starts far sooner than one for each. Arguments: the cluster's id, its brokers'
 * addresses, and a properties file for each node.
 *
 * <p>A line of standard input moves leaders, which librdkafka cannot. Its words are TOPIC:PARTITION:LEADER:REPLICAS.
 * The line "count FILE" writes the brokers' totals of requests, bytes and records to that file.
 */
public final class Nodes {
  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> error.printStackTrace());
    try {
      start(arguments[0], Arrays.copyOfRange(arguments, 2, arguments.length));
    } catch (Throwable error) {
      giveUp(error);
    }
    tell("nodes are up");
    serve(arguments[1]);
  }

  private static void start(String clusterId, String[] files) throws Exception {
    List<KafkaRaftServer> nodes = new ArrayList<>();
    for (String file : files) {
      KafkaConfig config = KafkaConfig.fromProps(Utils.loadProps(file), false);
      StorageTool.execute(new String[] {"format", "-t", clusterId, "-c", file, "--ignore-formatted"}, System.out);
      nodes.add(new KafkaRaftServer(config, Time.SYSTEM));
    }
    Runtime.getRuntime().addShutdownHook(new Thread(() -> nodes.forEach(KafkaRaftServer::shutdown)));
    List<Thread> starters = new ArrayList<>();
    for (KafkaRaftServer node : nodes) {
      Thread starter = new Thread(node::startup);
      starter.setUncaughtExceptionHandler((thread, error) -> giveUp(error));
      starter.start();
      starters.add(starter);
    }
    for (Thread starter : starters) starter.join();
  }

  /** On a line of its own, even if a logger is in the middle of one. */
  private static void tell(String news) {
    System.out.println("\nmirrorlab: " + news);
  }

  private static void giveUp(Throwable error) {
    error.printStackTrace();
    tell("failed: " + error);
    Runtime.getRuntime().halt(1);
  }

  private static void serve(String brokers) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      if (line.startsWith("count ")) {
        writeCounts(line.substring("count ".length()));
        continue;
      }
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", brokers, "request.timeout.ms", "3000"))) {
        moveLeaders(admin, line.trim().split(" "));
        tell("leaders moved");
      } catch (Exception error) {
        tell("failed: leaders did not move: " + error);
      }
    }
  }

  private static void writeCounts(String file) throws Exception {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    Map<String, Long> counts = new TreeMap<>();
    for (String type : List.of("kafka.network:type=RequestMetrics", "kafka.server:type=BrokerTopicMetrics")) {
      for (ObjectName meter : beans.queryNames(new ObjectName(type + ",name=*PerSec,*"), null)) {
        Map<String, String> tags = meter.getKeyPropertyList();
        String name = tags.get("name") + " " + tags.getOrDefault("request", tags.getOrDefault("topic", ""));
        counts.merge(name.trim(), (Long) beans.getAttribute(meter, "Count"), Long::sum);
      }
    }
    Path whole = Files.write(Path.of(file + ".new"), counts.entrySet().stream().map(Object::toString).toList());
    Files.move(whole, Path.of(file), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Only a preferred leader can be elected, so it is put first for a moment. */
  private static void moveLeaders(Admin admin, String[] moves) throws Exception {
    Map<TopicPartition, Optional<NewPartitionReassignment>> during = new HashMap<>();
    Map<TopicPartition, Optional<NewPartitionReassignment>> after = new HashMap<>();
    for (String move : moves) {
      String[] parts = move.split(":");
      TopicPartition partition = new TopicPartition(parts[0], Integer.parseInt(parts[1]));
      Integer leader = Integer.valueOf(parts[2]);
      List<Integer> replicas = Arrays.stream(parts[3].split(",")).map(Integer::valueOf).toList();
      List<Integer> reordered = new ArrayList<>(replicas);
      reordered.remove(leader);
      reordered.add(0, leader);
      during.put(partition, Optional.of(new NewPartitionReassignment(reordered)));
      after.put(partition, Optional.of(new NewPartitionReassignment(replicas)));
    }
    admin.alterPartitionReassignments(during).all().get();
    for (Optional<Throwable> error : admin.electLeaders(ElectionType.PREFERRED, during.keySet()).partitions().get().values()) {
      if (error.isPresent() && !(error.get() instanceof org.apache.kafka.common.errors.ElectionNotNeededException)) {
        throw new IllegalStateException(error.get());
      }
    }
    admin.alterPartitionReassignments(after).all().get();
  }
}
