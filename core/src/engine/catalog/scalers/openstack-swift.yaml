summary: The number of objects in an OpenStack Swift container.
since: "2.1"
before: { "2.19": { parser: keyed } }
parameters:
  containerName: { required: true }
  swiftURL: { http: true }
  objectCount: { target: true, type: int, default: 2 }
  activationObjectCount: { type: int, since: "2.8" }
  objectPrefix: {}
  objectDelimiter: {}
  objectLimit: {}
  onlyFiles: { type: bool }
  timeout: { type: int, default: 30 }
  authURL: { from: [auth], required: true, address: true, before: { "2.19": { parser: plain } } }
  regionName: { from: [auth], since: "2.2" }
  userID: { from: [auth], before: { "2.19": { parser: plain } } }
  password: { from: [auth], credential: true, before: { "2.19": { parser: plain } } }
  projectID: { from: [auth], before: { "2.19": { parser: plain } } }
  appCredentialID: { from: [auth], before: { "2.19": { parser: plain } } }
  appCredentialSecret: { from: [auth], credential: true, before: { "2.19": { parser: plain } } }
metrics:
  - { is: backlog }
conditions:
  auth-url-line-break:
    until: "2.18"
    when: newline(authURL)
    at: authURL
    invalid: "`authURL` holds a line break, which this scaler does not trim"
    help: store the value without it, as `printf %s` and `echo -n` write it
  auth-url-scheme:
    when: authURL && !newline(authURL) && !(scheme(authURL) in ['http', 'https'])
    at: authURL
    invalid: "`authURL` is not an `http://` or `https://` URL"
    help: give Keystone's address, as `https://keystone.example:5000/v3`
  no-login:
    when: "!userID && !appCredentialID"
    at: [userID, appCredentialID]
    missing: the trigger has no way to log in to OpenStack
    help: supply `userID`, `password` and `projectID`, or `appCredentialID` and `appCredentialSecret`, through the authentication
  user-login: { when: userID, require: [password, projectID], because: "`userID` is given" }
  # From 2.19 an application credential wins over a user.
  application-login:
    when: appCredentialID && (!userID || !before(2.19))
    require: [appCredentialSecret]
    because: "`appCredentialID` is given"
