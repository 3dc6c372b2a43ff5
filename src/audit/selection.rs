//! Which objects a label selector takes. The API server decides, so it means what it does to kubectl.

use std::collections::HashMap;

use anyhow::{Context, bail};
use kube::{
    Api, ResourceExt,
    api::{ApiResource, DynamicObject, GroupVersionKind, ListParams},
};

use crate::engine::model::{Key, Kind, Text};

const PAGE_SIZE: u32 = 500;

/// Each with its uid. No namespace stands for all, and for the cluster's own kind too.
pub async fn select(
    client: &kube::Client,
    namespaces: &[Text],
    selector: Option<&str>,
) -> anyhow::Result<HashMap<Key, String>> {
    let mut selected = HashMap::new();
    for kind in Kind::KEDA {
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(
            kind.group(),
            "v1alpha1",
            kind.name(),
        ));
        let apis = match namespaces {
            [] => vec![Api::all_with(client.clone(), &resource)],
            _ if !kind.is_namespaced() => Vec::new(),
            _ => Vec::from_iter(
                namespaces
                    .iter()
                    .map(|name| Api::namespaced_with(client.clone(), name, &resource)),
            ),
        };
        for api in apis {
            add(&mut selected, &api, &kind, selector).await?;
        }
    }
    Ok(selected)
}

async fn add(
    selected: &mut HashMap<Key, String>,
    api: &Api<DynamicObject>,
    kind: &Kind,
    selector: Option<&str>,
) -> anyhow::Result<()> {
    let mut filter = ListParams::default().limit(PAGE_SIZE);
    filter.label_selector = selector.map(str::to_owned);
    loop {
        let page = match api.list_metadata(&filter).await {
            Err(kube::Error::Api(status)) if status.code == 404 => return Ok(()),
            // The first page's snapshot has expired, so the rest is listed in one piece.
            Err(kube::Error::Api(status))
                if status.code == 410 && filter.continue_token.is_some() =>
            {
                (filter.limit, filter.continue_token) = (None, None);
                continue;
            }
            Err(kube::Error::Api(status)) if status.code == 400 => {
                bail!("the label selector is not valid: {}", status.message)
            }
            page => page.with_context(|| format!("cannot list {kind} objects in the cluster"))?,
        };
        selected.extend(page.items.iter().map(|object| {
            let key = Key::new(
                kind.clone(),
                object.namespace().unwrap_or_default(),
                object.name_any(),
            );
            (key, object.uid().unwrap_or_default())
        }));
        filter.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if filter.continue_token.is_none() {
            return Ok(());
        }
    }
}
