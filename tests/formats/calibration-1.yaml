version: 1
description: Ours
costs: {record: 9 us, broker_request: 2 ms}
