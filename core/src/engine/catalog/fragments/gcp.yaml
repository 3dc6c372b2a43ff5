# How every Google Cloud trigger signs in: KEDA's `GetGCPAuthorization`.
parser: plain
clouds: [gcp]
parameters:
  GoogleApplicationCredentials: { from: [auth], credential: true }
  credentials: { from: [env], parser: deferred, credential: true }
  credentialsFromEnvFile: {}
let:
  gcpKeyFile: identity != 'gcp' && !GoogleApplicationCredentials && !credentials && credentialsFromEnvFile
conditions:
  gcp-no-credentials:
    when: identity != 'gcp' && !GoogleApplicationCredentials && !credentials && !credentialsFromEnvFile
    at: [GoogleApplicationCredentials, credentials]
    missing: the trigger has no Google Cloud credentials and no identity
    help: >-
      reference a TriggerAuthentication with `podIdentity.provider: gcp`, or one that supplies a
      service account's JSON key as `GoogleApplicationCredentials`; or name the variable that holds
      the key in `credentialsFromEnv`
