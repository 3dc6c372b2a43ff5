summary: A metric from a gRPC service of your own, which KEDA polls.
open: true
before: { "2.18": { parser: plain } }
include: [external]
