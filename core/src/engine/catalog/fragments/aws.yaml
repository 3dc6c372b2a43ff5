# How every AWS trigger signs in: KEDA's `GetAwsAuthorization`.
parser: plain
clouds: [aws]
parameters:
  identityOwner: {}
  awsRoleArn: { from: [auth] }
  awsAccessKeyID: { from: [auth, auth.awsAccessKeyId, metadata, env] }
  awsSecretAccessKey: { from: [auth, env], credential: true }
  awsSessionToken: { from: [auth], credential: true, since: "2.6" }
let:
  # For `aws-eks` and `aws-kiam`, KEDA fills in `awsRoleArn` from the workload's annotations.
  awsIdentity: identity in ['aws', 'aws-eks', 'aws-kiam']
  awsNeedsKeys: "!awsIdentity && identityOwner in ['', 'pod'] && !awsRoleArn"
  awsIdInAuth: auth.awsAccessKeyID || auth.awsAccessKeyId
  awsKeysInAuth: awsIdInAuth && auth.awsSecretAccessKey
  awsKeysInEnv: >-
    (metadata.awsAccessKeyID || env.awsAccessKeyID) && env.awsSecretAccessKey
    && (before(2.19) || !awsIdInAuth)
conditions:
  aws-no-credentials:
    when: awsNeedsKeys && !awsAccessKeyID && !awsSecretAccessKey
    at: [awsAccessKeyID, awsSecretAccessKey, awsRoleArn, identityOwner]
    missing: the trigger has no AWS credentials and no identity
    help: >-
      reference a TriggerAuthentication with `podIdentity.provider: aws` (KEDA 2.13 or later), or one
      that supplies `awsRoleArn`, or `awsAccessKeyID` and `awsSecretAccessKey`; or set
      `identityOwner: operator` in the metadata to use the role of KEDA's operator
  aws-key-id:
    when: awsNeedsKeys && awsSecretAccessKey
    require: [awsAccessKeyID]
    because: "`awsSecretAccessKey` is given"
  aws-secret-key:
    when: awsNeedsKeys && awsAccessKeyID
    require: [awsSecretAccessKey]
    because: "`awsAccessKeyID` is given"
  aws-keys-apart:
    when: awsNeedsKeys && awsAccessKeyID && awsSecretAccessKey && !awsKeysInAuth && !awsKeysInEnv
    at: awsAccessKeyID
    conflict: only one of `awsAccessKeyID` and `awsSecretAccessKey` comes from the authentication, and KEDA reads them as a pair
    help: supply both through the authentication, or both through `awsAccessKeyIDFromEnv` and `awsSecretAccessKeyFromEnv`
  aws-identity-owner:
    when: identity != 'aws' && !(identityOwner in ['', 'pod', 'operator'])
    at: identityOwner
    advice: "`identityOwner` is neither `pod` nor `operator`, so KEDA ignores the trigger's credentials and uses its own role"
    help: write `pod` or `operator`; `keda` and `workload` belong in a TriggerAuthentication's `podIdentity.identityOwner`
