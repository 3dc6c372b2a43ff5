# The Google Cloud scalers that first use their key when they are polled.
include: [gcp]
conditions:
  gcp-key-file-unread:
    when: gcpKeyFile
    at: credentialsFromEnvFile
    unusable: this scaler never opens the file behind `credentialsFromEnvFile`, so every poll fails
    help: supply the key itself, through `credentialsFromEnv` or an authentication's `GoogleApplicationCredentials`
