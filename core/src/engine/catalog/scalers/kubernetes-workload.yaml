summary: The number of pods that match a selector.
since: "2.4"
before: { "2.16": { parser: keyed } }
parameters:
  podSelector: { type: selector, required: true, before: { "2.16": { parser: trimmed } } }
  value: { type: float, before: { "2.16": { when: "!formula" } } }
  activationValue: { type: float, since: "2.8" }
  groupByNode: { type: bool, since: "2.20" }
metrics:
  - { is: count, target: value }
conditions:
  no-value: { when: "!formula", require: [value], because: no `scalingModifiers` formula sets the target }
  value-not-positive:
    when: value && !formula && (value == 0 || (value < 0 && !before(2.16)))
    at: value
    invalid: "`value` must be above 0"
    help: set the number of matching pods that one replica serves
