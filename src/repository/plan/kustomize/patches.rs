//! A kustomization's patches.

use std::path::Path;

use serde_json::{Value, json};

use super::{Copier, Item, Kustomization, take};
use crate::{
    repository::plan::{inputs::Purpose, spec::plain, unchecked::Affects},
    yaml,
};

impl Copier<'_> {
    pub(super) fn patches(&mut self, own: &mut Kustomization) {
        let folder = own.folder;
        let mut patches = Vec::new();
        for item in own.take_list("patchesStrategicMerge") {
            let patch = self.inline_or_file(folder, item).map(|text| {
                if is_inline(&text) {
                    json!({"patch": text})
                } else {
                    json!({"path": text})
                }
            });
            patches.extend(
                patch
                    .into_iter()
                    .flat_map(|patch| self.aimed(patch, true))
                    .collect::<Vec<_>>(),
            );
        }
        for item in own.take_list("patches") {
            // Old versions of kustomize had the merge patches here.
            let patch = if item.0.is_string() {
                (json!({"path": item.0}), item.1)
            } else {
                item
            };
            let is_incomplete = self.plan.unknown(Affects::MoreObjects).is_some();
            patches.extend(
                self.patch(folder, patch)
                    .into_iter()
                    .flat_map(|patch| self.aimed(patch, is_incomplete))
                    .collect::<Vec<_>>(),
            );
        }
        own.put_list("patches", patches);
        own.rewrite_list("patchesJson6902", |item| self.patch(folder, item));
    }

    pub(super) fn patch(&mut self, folder: &Path, (mut patch, at): Item) -> Option<Value> {
        let target = patch
            .as_object_mut()
            .and_then(|fields| take(fields, "target"))
            .map(|(_, target)| target);
        if let Some(target) = &target {
            patch["target"] = target.clone();
        }
        if patch["patch"].is_string() {
            self.plan
                .add(Purpose::Patch(target.clone()), at.fields("patch"));
        }
        self.with_file(folder, (patch, at), "path", Purpose::Patch(target))
    }

    pub(super) fn inline_or_file(&mut self, folder: &Path, item: Item) -> Option<Value> {
        if !is_inline(&item.0) {
            return self.file(folder, &item, Purpose::Patch(None), Affects::AnyField);
        }
        self.plan.add(Purpose::Patch(None), item.1);
        Some(item.0)
    }

    /// The patch that was just added, as one patch for each of its documents.
    /// One with a target may match nothing, as it must if its object is in a base that was left out.
    fn aimed(&self, patch: Value, may_split: bool) -> Vec<Value> {
        let text = patch["patch"].as_str().or(self
            .plan
            .inputs
            .list
            .last()
            .map(|input| input.source.text()));
        let text = text
            .filter(|_| may_split && patch["target"].is_null())
            .unwrap_or_default();
        let is_incomplete = self.plan.unknown(Affects::MoreObjects).is_some();
        let documents = yaml::split(text)
            .filter_map(|span| Some((span.of(text), yaml::parse(text, span).ok()?.to_value())));
        let split = documents.filter(|(_, object)| object.is_object()).map(|(text, object)| {
            let target = is_incomplete.then(|| json!({"kind": object["kind"], "name": regex::escape(&plain(&object["metadata"]["name"]))}));
            json!({"patch": text, "target": target})
        });
        Some(Vec::from_iter(split))
            .filter(|split| !split.is_empty())
            .unwrap_or_else(|| vec![patch.clone()])
    }
}

fn is_inline(text: &Value) -> bool {
    text.as_str()
        .is_some_and(|text| text.contains(['\n', '{']) && text.contains("kind"))
}
