valid:
  identity: aws
  metadata:
    awsRegion: eu-north-1
    tableName: orders
    keyConditionExpression: "#state = :state"
    expressionAttributeNames: '{"#state": "state"}'
    expressionAttributeValues: '{":state": {"S": "new"}}'
    targetValue: "10"
cases:
  - { metadata: { targetValue: null }, expect: [no-target] }
  - { metadata: { targetValue: null }, formula: true }
  - { metadata: { expressionAttributeNames: "{}" }, expect: [attribute-names] }
  - { metadata: { expressionAttributeNames: "state" }, expect: [attribute-names] }
  - { metadata: { expressionAttributeValues: "new" }, expect: [invalid expressionAttributeValues] }
  - { metadata: { expressionAttributeValues: '{":state": "new"}' }, expect: [attribute-values] }
  - { metadata: { expressionAttributeValues: '{":state": {"N": 1}}' }, expect: [attribute-values] }
  - { metadata: { expressionAttributeValues: '{":state": {"SS": ["new"]}}' }, expect: [attribute-values] }
  - { metadata: { expressionAttributeValues: '{":state": {"L": [{"N": "1"}, {"BOOL": true}]}}' } }
