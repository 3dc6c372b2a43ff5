//! An admission request, with its objects cut down to what rules read.

use k8s_openapi::api::authentication::v1::UserInfo;
use kube::{
    api::ObjectMeta,
    core::{
        DynamicResourceScope,
        admission::{
            AdmissionRequest, AdmissionResponse, AdmissionReview, META_API_VERSION_V1, META_KIND,
            Operation,
        },
    },
};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::engine::{
    limits,
    model::{Kind, KnownMetadata, Object, Reader, Streamed},
    wording::quoted,
};

/// Room for a user in thousands of groups. kube's types take a hundred times this in memory.
const LARGEST_ENVELOPE: usize = 256 << 10;

pub struct Request {
    /// `None` for a subresource, or for a version of KEDA's kinds that no rule is about.
    pub kind: Option<Kind>,
    /// `None` in a delete, or if its metadata is malformed.
    pub object: Option<Object>,
    /// The stored object, in an update or a delete.
    pub old_object: Option<Object>,
    pub operation: Operation,
    pub is_dry_run: bool,
    pub field_manager: String,
    pub user: UserInfo,
    /// The length of the whole review.
    pub bytes: usize,
    /// A response that allows the request.
    pub response: AdmissionResponse,
}

impl Request {
    /// The error is for the client, and quotes none of the body.
    pub fn parse(body: &[u8], reader: &Reader) -> Result<Self, String> {
        let text = str::from_utf8(body).map_err(|_| "the body is not UTF-8")?;
        // A value takes two bytes at least, so a shorter review is within every limit on values.
        let is_short = text.len() < 2 * limits::VALUES;
        if !is_short && bytes_beside_objects(text) > LARGEST_ENVELOPE {
            return Err(format!(
                "the body is not an AdmissionReview with at most {} KiB beside its objects",
                LARGEST_ENVELOPE >> 10
            ));
        }
        // One pass reads nearly every request. What it cannot read is gone over again with care.
        if is_short
            && !reader.keeps_json
            && let Ok(review) = review::<Streamed>(text)
            && (review.object.iter().chain(&review.old_object))
                .all(|object| object.form.kind().name() == review.kind.kind)
        {
            let read = |_: &Kind, object: Streamed, namespace: &str| Some(object.finish(namespace));
            return Ok(Self::new(review, text.len(), read));
        }
        let read = |kind: &Kind, json: &RawValue, namespace: &str| {
            let mut object = reader.parse(kind, json, namespace).ok()?;
            if !kind.is_keda() {
                // They tell who is applying it.
                object.known_metadata = KnownMetadata::parse_all(json).ok()?;
            }
            Some(object)
        };
        Ok(Self::new(review::<&RawValue>(text)?, text.len(), read))
    }

    pub fn is_delete(&self) -> bool {
        self.operation == Operation::Delete
    }

    fn new<T>(
        review: AdmissionRequest<Reviewed<T>>,
        bytes: usize,
        read: impl Fn(&Kind, T, &str) -> Option<Object>,
    ) -> Self {
        let response = AdmissionResponse::from(&review);
        let is_main = review.sub_resource.as_ref().is_none_or(String::is_empty);
        let kind = Some(Kind::in_group(&review.kind.group, &review.kind.kind))
            .filter(|kind| is_main && (!kind.is_keda() || review.kind.version == "v1alpha1"));
        let namespace = review.namespace.as_deref().unwrap_or_default();
        let read = |object: Reviewed<T>| read(kind.as_ref()?, object.form, namespace);
        let options = review.options.as_ref();
        let manager = options.and_then(|options| options.0["fieldManager"].as_str());
        Self {
            object: review.object.and_then(read),
            old_object: review.old_object.and_then(read),
            kind,
            operation: review.operation,
            is_dry_run: review.dry_run,
            field_manager: manager.unwrap_or_default().into(),
            user: review.user_info,
            bytes,
            response,
        }
    }
}

fn bytes_beside_objects(text: &str) -> usize {
    #[derive(Deserialize)]
    struct Review<'a> {
        #[serde(borrow)]
        request: Objects<'a>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Objects<'a> {
        #[serde(borrow)]
        object: Option<&'a RawValue>,
        old_object: Option<&'a RawValue>,
    }
    serde_json::from_str(text).map_or(text.len(), |Review { request }| {
        let objects = request.object.iter().chain(&request.old_object);
        text.len() - objects.map(|json| json.get().len()).sum::<usize>()
    })
}

fn review<'a, T: Deserialize<'a>>(text: &'a str) -> Result<AdmissionRequest<Reviewed<T>>, String> {
    let review: AdmissionReview<Reviewed<T>> = serde_json::from_str(text).map_err(|error| {
        let fault = match error.is_data() {
            true => "is not an AdmissionReview: a field is missing or has the wrong type",
            false => "is not JSON",
        };
        let (line, column) = (error.line(), error.column());
        format!("the body {fault} at line {line}, column {column}")
    })?;
    let (kind, version) = (&review.types.kind, &review.types.api_version);
    if kind != META_KIND || version != META_API_VERSION_V1 {
        let found = format!("{} of {}", quoted(kind), quoted(version));
        return Err(format!(
            "expected an {META_KIND} of {META_API_VERSION_V1}, not {found}"
        ));
    }
    let review: AdmissionRequest<_> =
        (review.try_into()).map_err(|_| "the AdmissionReview has no request")?;
    if let (Operation::Create | Operation::Update, None) = (&review.operation, &review.object) {
        return Err("the AdmissionReview has no object".into());
    }
    Ok(review)
}

/// In place of kube's `DynamicObject`, which would build a tree of every field of both objects.
#[derive(Deserialize)]
#[serde(transparent)]
struct Reviewed<T> {
    form: T,
    /// Always empty: kube asks for it, and never reads it.
    #[serde(skip)]
    metadata: ObjectMeta,
}

impl<T> k8s_openapi::Resource for Reviewed<T> {
    const API_VERSION: &'static str = "";
    const GROUP: &'static str = "";
    const KIND: &'static str = "";
    const VERSION: &'static str = "";
    const URL_PATH_SEGMENT: &'static str = "";
    type Scope = DynamicResourceScope;
}

impl<T> k8s_openapi::Metadata for Reviewed<T> {
    type Ty = ObjectMeta;

    fn metadata(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn metadata_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
