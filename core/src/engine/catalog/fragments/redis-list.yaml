parameters:
  listName: { required: true }
  listLength: { target: true, type: int, default: 5 }
  activationListLength: { type: int, since: "2.8" }
metrics:
  - { is: backlog, inHand: false }
