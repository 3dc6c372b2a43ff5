//! Which tool is applying, going by its marks. Anyone can forge them; see the threat model.

use super::review::Review;
use crate::engine::{
    model::{Mark, Object},
    policy::Deploy,
};

/// `helm` is what Helm's records say, unless they gave the release itself.
pub fn recognize(
    review: &Review,
    object: &Object,
    old: Option<&Object>,
    helm: Option<Deploy>,
    in_release: bool,
) -> Option<Deploy> {
    // Velero's label stays on an object for good, so only a new one means a restore.
    let restore = object.marks.get(Mark::VeleroRestore);
    if restore.is_some() && restore != old.and_then(|old| old.marks.get(Mark::VeleroRestore)) {
        return Some(Deploy::Restore);
    }
    if helm == Some(Deploy::Rollback) || in_release {
        return helm;
    }
    match review.field_manager() {
        // A person is changing an object that a tool made.
        "kubectl-edit" | "kubectl-patch" => helm,
        manager if manager == "kustomize-controller" || object.marks.has(Mark::Flux) => {
            Some(Deploy::Flux)
        }
        manager if manager == "argocd-controller" || object.marks.has(Mark::ArgoCd) => {
            Some(Deploy::ArgoCd)
        }
        // Tracking by label, with a client-side apply, leaves no mark of Argo CD's own.
        _ if review.user().username.is_some_and(|name| {
            name.ends_with("argocd-application-controller") || name.ends_with(":argocd-manager")
        }) =>
        {
            Some(Deploy::ArgoCd)
        }
        _ => helm,
    }
}
