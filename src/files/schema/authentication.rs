//! The spec of TriggerAuthentication and ClusterTriggerAuthentication.

use super::{
    STRINGS,
    shape::{Field, Limit::*, Shape, field, object, text},
};

pub const SPEC: Shape = object(&[
    field("secretTargetRef", Shape::List(&KEY)),
    field("configMapTargetRef", Shape::List(&KEY)).since(13),
    field("env", Shape::List(&VARIABLE)),
    field("podIdentity", IDENTITY),
    field("hashiCorpVault", VAULT),
    field("azureKeyVault", AZURE).since(7),
    field("gcpSecretManager", GCP).since(13),
    field("awsSecretManager", AWS).since(13),
    field("boundServiceAccountToken", Shape::List(&TOKEN)).since(17),
    text("filePath").since(19),
    field("oauth2", OAUTH2).since(20),
]);

const PARAMETER: Field = text("parameter").required();
const NAME: Field = text("name").required();

const KEY: Shape = object(&[PARAMETER, NAME, text("key").required()]);
const VARIABLE: Shape = object(&[PARAMETER, NAME, text("containerName")]);
const TOKEN: Shape = object(&[PARAMETER, text("serviceAccountName").required()]);

const FROM_SECRET: Shape = object(&[field("valueFrom", VALUE_FROM).required()]);
const VALUE_FROM: Shape = object(&[field("secretKeyRef", SECRET_KEY_REF).required()]);
const SECRET_KEY_REF: Shape = object(&[NAME, text("key").required()]);

const IDENTITY: Shape = object(&[
    text("provider").required().limited(&[
        (
            13,
            OneOf(&[
                "azure",
                "azure-workload",
                "gcp",
                "aws",
                "aws-eks",
                "aws-kiam",
            ]),
        ),
        (
            14,
            OneOf(&[
                "azure",
                "azure-workload",
                "gcp",
                "aws",
                "aws-eks",
                "aws-kiam",
                "none",
            ]),
        ),
        (
            15,
            OneOf(&["azure-workload", "gcp", "aws", "aws-eks", "none"]),
        ),
    ]),
    text("identityId").since(8),
    text("identityTenantId").since(14),
    text("identityAuthorityHost").since(14),
    text("identityOwner")
        .since(13)
        .limited(&[(13, OneOf(&["keda", "workload"]))]),
    text("roleArn").since(13),
    text("externalID").since(20),
]);

const VAULT: Shape = object(&[
    text("address").required(),
    text("authentication")
        .required()
        .limited(&[(20, OneOf(&["token", "kubernetes"]))]),
    secrets(&VAULT_SECRET),
    field("credential", VAULT_CREDENTIAL),
    text("namespace").since(5),
    text("role"),
    text("mount"),
]);

const VAULT_CREDENTIAL: Shape = object(&[
    text("token"),
    text("serviceAccount"),
    text("serviceAccountName").since(18),
]);

const VAULT_SECRET: Shape = object(&[
    PARAMETER,
    text("path").required(),
    text("key").required(),
    text("type")
        .since(13)
        .limited(&[(20, OneOf(&["secretV2", "secret", "pki", ""]))]),
    field("pkiData", PKI).since(13),
]);

const PKI: Shape = object(&[
    text("commonName"),
    text("altNames"),
    text("ipSans"),
    text("uriSans"),
    text("otherSans"),
    text("ttl"),
    text("format"),
]);

const AZURE: Shape = object(&[
    text("vaultUri").required(),
    secrets(&object(&[PARAMETER, NAME, text("version")])),
    field("credentials", AZURE_CREDENTIALS),
    field("podIdentity", IDENTITY).since(9),
    field("cloud", AZURE_CLOUD),
]);

const AZURE_CREDENTIALS: Shape = object(&[
    text("clientId").required(),
    text("tenantId").required(),
    field("clientSecret", FROM_SECRET).required(),
]);

const AZURE_CLOUD: Shape = object(&[
    text("type").required(),
    text("keyVaultResourceURL"),
    text("activeDirectoryEndpoint"),
]);

const GCP: Shape = object(&[
    secrets(&object(&[
        PARAMETER,
        text("id").required(),
        text("version"),
    ])),
    field(
        "credentials",
        object(&[field("clientSecret", FROM_SECRET).required()]),
    ),
    field("podIdentity", IDENTITY),
]);

const AWS: Shape = object(&[
    secrets(&AWS_SECRET),
    field("credentials", AWS_CREDENTIALS),
    field("podIdentity", IDENTITY),
    text("region"),
]);

const AWS_SECRET: Shape = object(&[
    PARAMETER,
    NAME,
    text("versionId"),
    text("versionStage"),
    text("secretKey").since(17),
]);

const AWS_CREDENTIALS: Shape = object(&[
    field("accessKey", FROM_SECRET).required(),
    field("accessSecretKey", FROM_SECRET).required(),
    field("accessToken", FROM_SECRET),
]);

const OAUTH2: Shape = object(&[
    text("type").limited(&[(20, OneOf(&["clientCredentials"]))]),
    text("clientId").required(),
    text("tokenUrl").required(),
    field("clientSecret", FROM_SECRET),
    field("scopes", Shape::List(&Shape::Text)),
    field("tokenUrlParams", STRINGS),
]);

const fn secrets(secret: &'static Shape) -> Field {
    field("secrets", Shape::List(secret))
        .required()
        .limited(&[(20, NotEmpty)])
}
