//! Writes that replicas may race for, to the ValidatingWebhookConfiguration and the Secret.

use std::time::Duration;

use k8s_openapi::api::admissionregistration::v1::ValidatingWebhookConfiguration;
use kube::{
    Api, ResourceExt,
    api::{Patch, PatchParams},
};
use serde_json::json;

/// The name of the Service and of the ValidatingWebhookConfiguration.
pub const NAME: &str = "scaleguard";
pub const STEP_TIMEOUT: Duration = Duration::from_secs(15);
pub const RETRY: Duration = Duration::from_secs(2);
/// Bounds the load on the API server if something else keeps undoing these writes.
pub const PAUSE: Duration = Duration::from_millis(50);

/// Sets a field of `clientConfig` in these webhooks, unless someone has written since `seen`.
pub async fn set_in_webhooks(
    configurations: &Api<ValidatingWebhookConfiguration>,
    seen: &ValidatingWebhookConfiguration,
    webhooks: impl IntoIterator<Item = usize>,
    field: &str,
    value: &str,
) -> anyhow::Result<bool> {
    // Setting the version makes a lost race a 409. A `test` operation would make it a 422.
    let version = seen.resource_version();
    let mut patch =
        vec![json!({"op": "replace", "path": "/metadata/resourceVersion", "value": version})];
    patch.extend(webhooks.into_iter().map(|index| {
        json!({"op": "add", "path": format!("/webhooks/{index}/clientConfig/{field}"), "value": value})
    }));
    let patch = Patch::<()>::Json(serde_json::from_value::<json_patch::Patch>(patch.into())?);
    won_race(configurations.patch(NAME, &as_scaleguard(), &patch).await)
}

pub fn as_scaleguard() -> PatchParams {
    PatchParams {
        field_manager: Some(NAME.into()),
        ..PatchParams::default()
    }
}

/// Losing to another writer is no error: the next step starts from what they wrote.
pub fn won_race<T>(outcome: kube::Result<T>) -> anyhow::Result<bool> {
    match outcome {
        Ok(_) => Ok(true),
        Err(kube::Error::Api(status)) if status.is_conflict() || status.is_not_found() => Ok(false),
        Err(error) => Err(explain(error)),
    }
}

/// The API server's own sentence, without kube's dump of the whole status.
pub fn explain(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow::anyhow!(status.message),
        error => error.into(),
    }
}
