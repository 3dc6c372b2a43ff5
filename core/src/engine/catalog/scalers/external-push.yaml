summary: A metric from a gRPC service of your own, which also pushes activity to KEDA.
open: true
before: { "2.18": { parser: plain } }
include: [external]
