//! The wire format of `admission.k8s.io/v1`.
//!
//! kube's types for it build both objects in full. These borrow from the body, and leave the old
//! object and the user unparsed until something needs them.

use std::{borrow::Cow, collections::BTreeMap};

use k8s_openapi::api::authentication::v1::UserInfo;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{admit::Verdict, message};
use crate::engine::{
    model::{Kind, Object, Text},
    wording::quoted,
};

const API_VERSION: &str = "admission.k8s.io/v1";
const KIND: &str = "AdmissionReview";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    #[serde(default)]
    api_version: Text,
    #[serde(default)]
    kind: Text,
    #[serde(borrow)]
    request: Option<Review<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review<'a> {
    #[serde(borrow)]
    uid: Cow<'a, str>,
    kind: GroupVersionKind,
    pub operation: Operation,
    #[serde(default)]
    namespace: Text,
    sub_resource: Option<Text>,
    dry_run: Option<bool>,
    options: Option<RequestOptions>,
    user_info: Option<&'a RawValue>,
    object: Option<&'a RawValue>,
    old_object: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GroupVersionKind {
    group: Text,
    version: Text,
    kind: Text,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    Create,
    Update,
    Delete,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestOptions {
    field_manager: Text,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    api_version: &'static str,
    kind: &'static str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct Status {
    code: u16,
    reason: &'static str,
    message: String,
}

impl<'a> Review<'a> {
    /// The error is for the client, and quotes none of the body.
    pub fn parse(body: &'a [u8]) -> Result<Self, String> {
        let text = std::str::from_utf8(body).map_err(|_| "the body is not UTF-8")?;
        let envelope: Envelope = serde_json::from_str(text).map_err(|error| {
            let fault = if error.is_data() {
                "is not an AdmissionReview: a field is missing or has the wrong type"
            } else {
                "is not JSON"
            };
            format!(
                "the body {fault} at line {}, column {}",
                error.line(),
                error.column()
            )
        })?;
        if (envelope.api_version.as_str(), envelope.kind.as_str()) != (API_VERSION, KIND) {
            return Err(format!(
                "expected an {KIND} of {API_VERSION}, not {} of {}",
                quoted(&envelope.kind),
                quoted(&envelope.api_version)
            ));
        }
        let review = envelope
            .request
            .ok_or("the AdmissionReview has no request")?;
        if review.object.is_none()
            && matches!(review.operation, Operation::Create | Operation::Update)
        {
            return Err("the AdmissionReview has no object".into());
        }
        Ok(review)
    }

    /// The kind, if rules know it.
    pub fn kind(&self) -> Option<Kind> {
        let is_main = self
            .sub_resource
            .as_ref()
            .is_none_or(|name| name.is_empty());
        Some(Kind::in_group(&self.kind.group, &self.kind.kind))
            .filter(|kind| kind.is_keda() && self.kind.version == "v1alpha1" && is_main)
    }

    pub fn object(&self) -> Option<Object> {
        Object::parse(&self.kind()?, self.object?, &self.namespace).ok()
    }

    pub fn old_object(&self) -> Option<Object> {
        Object::parse(&self.kind()?, self.old_object?, &self.namespace).ok()
    }

    pub fn object_size(&self) -> usize {
        self.object.map_or(0, |object| object.get().len())
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run == Some(true)
    }

    pub fn field_manager(&self) -> &str {
        self.options
            .as_ref()
            .map_or("", |options| &options.field_manager)
    }

    pub fn user(&self) -> UserInfo {
        self.user_info
            .and_then(|user| UserInfo::deserialize(user).ok())
            .unwrap_or_default()
    }

    pub fn answer(&self, verdict: &Verdict) -> Vec<u8> {
        // With 422 kubectl would drop the message, and `apply --force` would delete the live object.
        let status = message::denial(verdict).map(|message| Status {
            code: 403,
            reason: "Forbidden",
            message,
        });
        let response = Response {
            uid: &self.uid,
            allowed: status.is_none(),
            status,
            warnings: message::warnings(verdict),
            audit_annotations: message::audit_annotations(verdict),
        };
        let mut reply = Vec::with_capacity(256);
        // Writing strings and maps with string keys to memory cannot fail.
        drop(serde_json::to_writer(
            &mut reply,
            &Reply {
                api_version: API_VERSION,
                kind: KIND,
                response,
            },
        ));
        reply
    }
}
