# The custom rules of the target `engine`: each variable, and the functions that parse a user's text.
customRules:
  - id: numbers
    message: "no"
    expression: triggers.all(t, t.metadata.all(k, int(t.metadata[k]) * 2 > 0 || double(t.metadata[k]) < 1.0))
  - id: text
    message: "no"
    expression: >-
      triggers.exists(t, t.metadata.exists(k, t.metadata[k].split(',').exists_one(a, a.matches(t.name))
        || t.metadata[k].replace(k, t.type).substring(1, 5).indexOf(t.name) > 0 || t.metadata[k].charAt(2) == 'a'))
  - id: resolved
    message: "no"
    expression: >-
      target.containers.all(c, 'cpu' in c.requests) && triggers.all(t, t.identity != '' || size(t.sources) > 0)
  - id: whole
    message: "no"
    kinds: [ScaledObject, ScaledJob, TriggerAuthentication, ClusterTriggerAuthentication]
    expression: object.spec.maxReplicaCount + 1 < 9 || object.spec == object.metadata || 'a' in namespaceLabels
