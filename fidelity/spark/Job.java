import java.io.FileReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.streaming.Durations;
import org.apache.spark.streaming.api.java.*;
import org.apache.spark.streaming.kafka010.*;
import org.apache.spark.streaming.receiver.Receiver;
import org.apache.spark.streaming.scheduler.*;

/**
 * Runs streaming jobs on a Kafka topic, one for each properties file named, and writes each one's batches as CSV.
 * Tasks sleep for their records, so that a job can have more slots than the machine has cores.
 */
public final class Job {
  private final Properties plan = new Properties();
  private final SortedMap<Long, BatchInfo> completed = new ConcurrentSkipListMap<>();

  public static void main(String[] files) throws Exception {
    for (String file : files) new Job().run(file);
    System.exit(0);
  }

  private int number(String key) {
    return Integer.parseInt(plan.getProperty(key, "0"));
  }

  private void run(String file) throws Exception {
    plan.load(new FileReader(file));
    int interval = number("interval_ms");
    var context = new JavaStreamingContext(new JavaSparkContext(configuration()), Durations.milliseconds(interval));
    process(number("receivers") > 0 ? received(context) : direct(context));
    context.addStreamingListener(new StreamingListener() {
      @Override
      public void onBatchCompleted(StreamingListenerBatchCompleted event) {
        completed.put(event.batchInfo().batchTime().milliseconds(), event.batchInfo());
      }
    });

    try (var producer = new KafkaProducer<>(client(), new ByteArraySerializer(), new ByteArraySerializer())) {
      producer.partitionsFor(plan.getProperty("topic"));
      context.start();
      // Empty batches run first. They start the consumers, and the rate estimator ignores them.
      while (completed.size() < 3) Thread.sleep(10);
      long start = (System.currentTimeMillis() / interval + 1) * interval;
      long end = start + number("duration_ms");
      write(producer, start, end);
      while (completed.subMap(start + 1, end + 1).size() < (end - start) / interval) Thread.sleep(50);
      report(start, end);
    }
    context.stop(true, false);
  }

  private SparkConf configuration() {
    var conf = new SparkConf().setAppName("fidelity").setMaster("local[" + number("cores") + "]");
    conf.set("spark.ui.enabled", "false");
    conf.set("spark.driver.bindAddress", "127.0.0.1").set("spark.driver.host", "127.0.0.1");
    for (String key : plan.stringPropertyNames()) {
      if (key.startsWith("spark.")) conf.set(key, plan.getProperty(key));
    }
    return conf;
  }

  private HashMap<String, Object> client() {
    return new HashMap<>(Map.of("bootstrap.servers", plan.getProperty("bootstrap")));
  }

  private HashMap<String, Object> consumer() {
    var config = client();
    config.put("key.deserializer", ByteArrayDeserializer.class);
    config.put("value.deserializer", ByteArrayDeserializer.class);
    config.put("group.id", plan.getProperty("topic"));
    config.put("enable.auto.commit", false);
    config.put("auto.offset.reset", "earliest");
    return config;
  }

  private ArrayList<TopicPartition> partitions(int first, int step) {
    return new ArrayList<>(IntStream.iterate(first, index -> index < number("partitions"), index -> index + step)
        .mapToObj(index -> new TopicPartition(plan.getProperty("topic"), index)).toList());
  }

  private JavaDStream<byte[]> direct(JavaStreamingContext context) {
    var assigned = ConsumerStrategies.<byte[], byte[]>Assign(partitions(0, 1), consumer());
    return KafkaUtils.createDirectStream(context, LocationStrategies.PreferConsistent(), assigned)
        .map(ConsumerRecord::value);
  }

  private JavaDStream<byte[]> received(JavaStreamingContext context) {
    int receivers = number("receivers");
    return IntStream.range(0, receivers)
        .mapToObj(index -> new Reader(consumer(), partitions(index, receivers)))
        .<JavaDStream<byte[]>>map(context::receiverStream)
        .reduce(JavaDStream::union).orElseThrow();
  }

  private void process(JavaDStream<byte[]> stream) {
    long recordNanos = number("record_us") * 1000L;
    long shuffleNanos = number("shuffle_us") * 1000L;
    boolean cached = plan.containsKey("cache");
    if (shuffleNanos > 0 || cached) stream = stream.mapPartitions(records -> sleepFor(records, recordNanos));
    if (shuffleNanos > 0) stream = stream.repartition(number("spark.default.parallelism"));
    if (cached) stream = stream.cache();
    long lastNanos = shuffleNanos > 0 || cached ? shuffleNanos : recordNanos;
    for (int output = 0; output < Math.max(1, number("outputs")); ++output) {
      stream.foreachRDD(batch -> batch.foreachPartition(records -> sleepFor(records, lastNanos)));
    }
  }

  private static Iterator<byte[]> sleepFor(Iterator<byte[]> records, long recordNanos) {
    var all = new ArrayList<byte[]>();
    records.forEachRemaining(all::add);
    long until = System.nanoTime() + all.size() * recordNanos;
    while (System.nanoTime() < until) LockSupport.parkNanos(until - System.nanoTime());
    return all.iterator();
  }

  /** Writes evenly from start to end, and the backlog as soon as the batch of `start` has its offsets. */
  private void write(Producer<byte[], byte[]> producer, long start, long end) throws InterruptedException {
    String topic = plan.getProperty("topic");
    int partitions = number("partitions");
    byte[] value = new byte[100];
    long sent = 0;
    for (long now = 0; now < end; Thread.sleep(10)) {
      now = Math.min(System.currentTimeMillis(), end);
      long due = (now - start) * number("rate") / 1000 + (now > start + 100 ? number("backlog") : 0);
      for (; sent < due; ++sent) producer.send(new ProducerRecord<>(topic, (int) (sent % partitions), null, value));
    }
  }

  private void report(long start, long end) throws Exception {
    var lines = new ArrayList<>(List.of("time,records,scheduling_delay,processing_time"));
    completed.subMap(start + 1, end + 1).forEach((time, batch) -> lines.add(String.format(Locale.ROOT,
        "%.3f,%d,%.3f,%.3f", (time - start) / 1e3, batch.numRecords(), (Long) batch.schedulingDelay().get() / 1e3,
        (Long) batch.processingDelay().get() / 1e3)));
    Files.write(Path.of(plan.getProperty("out")), lines);
  }

  /** Stores one record at a time, which is the way that Spark's rate limiter paces. */
  private static final class Reader extends Receiver<byte[]> {
    private final HashMap<String, Object> config;
    private final ArrayList<TopicPartition> partitions;

    Reader(HashMap<String, Object> config, ArrayList<TopicPartition> partitions) {
      super(StorageLevel.MEMORY_AND_DISK_SER());
      this.config = config;
      this.partitions = partitions;
    }

    @Override
    public void onStart() {
      new Thread(this::read).start();
    }

    @Override
    public void onStop() {}

    private void read() {
      try (var consumer = new KafkaConsumer<byte[], byte[]>(config)) {
        consumer.assign(partitions);
        while (!isStopped()) consumer.poll(Duration.ofMillis(100)).forEach(record -> store(record.value()));
      }
    }
  }
}
