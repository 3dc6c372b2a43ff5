summary: Items that an Amazon DynamoDB query returns.
since: "2.7"
before: { "2.16": { parser: plain } }
include: [aws-service]
parameters:
  awsRegion:
    from: [metadata, auth]
    required: true
    before: { "2.16": { from: [metadata] } }
  tableName: { required: true }
  indexName: { since: "2.11" }
  keyConditionExpression: { required: true }
  filterExpression: { since: "2.18" }
  expressionAttributeNames: { required: true }
  expressionAttributeValues: { type: json-object, required: true }
  targetValue: { target: true, type: int, default: -1 }
  activationTargetValue: { type: int, since: "2.8" }
conditions:
  no-target:
    when: "!formula && (!targetValue || (targetValue == -1 && !before(2.16)))"
    at: targetValue
    missing: "`targetValue` is missing or -1"
    help: set `targetValue` to the number of items that one replica should handle
  attribute-names:
    # KEDA reads this with a parser that is laxer than JSON, so only the outline is checked.
    when: >-
      expressionAttributeNames
      && !matches(expressionAttributeNames, '(?s)^\s*\{\s*"(\\.|[^"])*"\s*:\s*["n{].*\}')
    at: expressionAttributeNames
    invalid: "`expressionAttributeNames` is not a JSON object that maps at least one placeholder to a name"
    help: 'write an object such as `{"#state": "state"}`'
  attribute-values:
    when: >-
      expressionAttributeValues
      && (matches(expressionAttributeValues, '^\s*\{\s*"[^"\\]*"\s*:\s*[^{\s]')
      || matches(expressionAttributeValues, '\{\s*"(S|N|B)"\s*:\s*[-\dtf]')
      || (matches(expressionAttributeValues, '^\s*\{\s*"[^"\\]*"\s*:\s*\{\s*"\w*"')
      && !matches(expressionAttributeValues, '"(S|N|B|BOOL|L|M|NULL)"')))
    at: expressionAttributeValues
    invalid: a value in `expressionAttributeValues` is not in DynamoDB's typed form
    help: 'wrap each in `S`, `N`, `B`, `BOOL`, `L`, `M` or `NULL`, and quote numbers: `{":year": {"N": "2024"}}`'
