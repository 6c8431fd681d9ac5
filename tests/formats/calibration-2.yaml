version: 2
description: "Fitted by mirrorlab calibrate to measurements.csv"
client: librdkafka
costs:
  record: 1.05 us           # 0 s to 2.6 us
  megabyte: 530 us          # 0 s to 4.29 ms
  poll: 133 us              # 38.6 us to 228 us
  gzip: 21.7 ms             # 3.21 ms to 40.1 ms
  snappy: 6.1 ms            # 0 s to 13.8 ms
  lz4: 5.54 ms              # 0 s to 12.8 ms
  zstd: 9.06 ms             # 0 s to 18.6 ms
  decompress: 871 us        # 0 s to 4.8 ms
  send_request: 70.7 us     # 0 s to 150 us
  send_megabyte: 1.9 ms     # 1.13 ms to 2.67 ms
  ack_record: 218 ns        # 0 s to 501 ns
  broker_request: 207 us    # 146 us to 269 us
  broker_megabyte: 1.24 ms  # 780 us to 1.7 ms
