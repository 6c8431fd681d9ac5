import java.io.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;

/**
 * One change-data-capture subscription on Apache's producer: it sends a change log, with a producer for each topic,
 * and saves a bookmark behind all that is acknowledged. An error that a producer gives up on ends it.
 *
 * <p>Arguments: the producer's properties, the change log, the bookmark, the subscription's number, the bookmark's
 * interval and the pause before a restart in milliseconds (-1 is never), and each TOPIC:PARTITIONS. change_log.hpp has
 * the files' formats.
 *
 * <p>Standard output has the JSON lines of `mirrorlab replicate --events`.
 */
public final class Subscription {
  private static final int CHANGE_SIZE = 28;
  private static final int LABEL_SIZE = 12;
  private static final long SHUTDOWN_MILLIS = 5000;
  private static final byte[] NOISE = new byte[1 << 20];
  private static volatile boolean stopping;

  private final Path log;
  private final Path bookmark;
  private final String number;
  private final long interval;
  private final List<String> topics;
  private final List<Producer<byte[], byte[]>> producers = new ArrayList<>();
  private final ConcurrentSkipListSet<Long> unacknowledged = new ConcurrentSkipListSet<>();
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final Random random = new Random(1);
  private volatile long next;

  public static void main(String[] arguments) throws Exception {
    new Random(1).nextBytes(NOISE);
    Thread main = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(main)));
    long pause = Long.parseLong(arguments[5]);
    while (!stopping) {
      new Subscription(arguments).run();
      long until = pause < 0 ? Long.MAX_VALUE : System.currentTimeMillis() + pause;
      while (!stopping && System.currentTimeMillis() < until) Thread.sleep(10);
    }
  }

  private static void stop(Thread main) {
    stopping = true;
    try {
      main.join(SHUTDOWN_MILLIS + 500);
    } catch (InterruptedException ignored) {
      // The JVM ends either way.
    }
  }

  private Subscription(String[] arguments) throws IOException {
    log = Path.of(arguments[1]);
    bookmark = Path.of(arguments[2]);
    number = arguments[3];
    interval = Long.parseLong(arguments[4]);
    topics = Arrays.stream(arguments).skip(6).map(topic -> topic.split(":")[0]).toList();
    next = Files.exists(bookmark) ? Long.parseLong(Files.readString(bookmark).trim()) : 0;
    Properties properties = Utils.loadProps(arguments[0]);
    for (String topic : topics) {
      properties.put("client.id", "subscription-" + topic);
      producers.add(new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer()));
    }
  }

  private void run() throws Exception {
    tell("task_started", "");
    // A send can block for a minute, and neither the bookmark nor the news of a failure may wait for it.
    Thread sender = new Thread(this::sendChanges);
    sender.setDaemon(true);
    sender.start();
    long due = System.currentTimeMillis() + interval;
    while (failure.get() == null && !stopping) {
      Thread.sleep(5);
      if (System.currentTimeMillis() < due) continue;
      saveBookmark();
      due = System.currentTimeMillis() + interval;
    }
    Throwable error = failure.get();
    if (error == null) {
      flush(sender);
    } else {
      String text = error.toString().replaceAll("[\"\\\\\\p{Cntrl}]", " ");
      tell("task_failed", ", \"error\": \"" + text + "\"");
    }
    for (Producer<byte[], byte[]> producer : producers) producer.close(java.time.Duration.ZERO);
    sender.join(SHUTDOWN_MILLIS);
  }

  private void flush(Thread sender) throws Exception {
    long until = System.currentTimeMillis() + SHUTDOWN_MILLIS;
    while ((sender.isAlive() || !unacknowledged.isEmpty()) && System.currentTimeMillis() < until) Thread.sleep(5);
    saveBookmark();
  }

  private void sendChanges() {
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
      file.seek(next * CHANGE_SIZE);
      while (failure.get() == null && !stopping) {
        int ready = (int) Math.min(500, file.length() / CHANGE_SIZE - next);
        if (ready == 0) Thread.sleep(1);
        ByteBuffer changes = ByteBuffer.allocate(ready * CHANGE_SIZE);
        file.readFully(changes.array());
        while (changes.hasRemaining() && failure.get() == null) send(changes);
      }
    } catch (Throwable error) {
      failure.compareAndSet(null, error);
    }
  }

  private void send(ByteBuffer changes) {
    int topic = changes.getInt();
    int partition = changes.getInt();
    byte[] value = new byte[changes.getInt()];
    int noisy = changes.getInt();
    changes.get(value, 0, LABEL_SIZE);
    for (int at = LABEL_SIZE; at < noisy; at += NOISE.length / 2) {
      System.arraycopy(NOISE, random.nextInt(NOISE.length / 2), value, at, Math.min(noisy - at, NOISE.length / 2));
    }
    long position = next;
    unacknowledged.add(position);
    next = position + 1;
    producers.get(topic).send(new ProducerRecord<>(topics.get(topic), partition, null, value), (stored, error) -> {
      if (error == null) {
        unacknowledged.remove(position);
      } else {
        failure.compareAndSet(null, error);
      }
    });
  }

  private void saveBookmark() throws IOException {
    long sent = next;
    Long oldest = unacknowledged.ceiling(0L);
    Path fresh = Path.of(bookmark + ".new");
    Files.writeString(fresh, Long.toString(oldest == null ? sent : Math.min(oldest, sent)));
    Files.move(fresh, bookmark, StandardCopyOption.ATOMIC_MOVE);
  }

  /** On a line of its own, even if a logger is in the middle of one. */
  private void tell(String kind, String more) {
    System.out.println("\n{\"kind\": \"" + kind + "\", \"task\": " + number + more + "}");
  }
}
