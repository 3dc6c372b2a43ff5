//! Which tool is applying, going by its marks. Anyone can forge them; see the threat model.

use super::review::Review;
use crate::engine::{
    model::{Mark, Object},
    policy::Deploy,
};

/// How the names of the tools' default ServiceAccounts end.
const ARGO_CD_USERS: [&str; 2] = ["argocd-application-controller", ":argocd-manager"];
const VELERO_USERS: [&str; 2] = [":velero", "velero-server"];

/// `helm` is what Helm's records say, unless they gave the release itself.
pub fn recognize(
    review: &Review,
    object: &Object,
    old: Option<&Object>,
    helm: Option<Deploy>,
    in_release: bool,
) -> Option<Deploy> {
    let user = review.user().username.unwrap_or_default();
    let is_among = |endings: [&str; 2]| endings.iter().any(|ending| user.ends_with(ending));

    // Velero's label stays for good, so it must be new, unless Velero is using a name again.
    let restore = object.marks.get(Mark::VeleroRestore);
    let earlier = old.and_then(|old| old.marks.get(Mark::VeleroRestore));
    if restore.is_some() && (restore != earlier || is_among(VELERO_USERS)) {
        return Some(Deploy::Restore);
    }

    // The request says more than the object, which keeps the marks of every tool that has had it.
    match review.field_manager() {
        _ if helm == Some(Deploy::Rollback) => helm,
        "kustomize-controller" => Some(Deploy::Flux),
        "argocd-controller" => Some(Deploy::ArgoCd),
        // A person is changing an object that a tool made.
        "kubectl-edit" | "kubectl-patch" => None,
        _ if in_release => None,
        // Helm's manager is the name of the program, such as `helm-controller`.
        manager if manager.contains("helm") && helm.is_some() => match old {
            Some(_) => Some(Deploy::PossibleRollback),
            None => helm,
        },
        _ if object.marks.has(Mark::Flux) => Some(Deploy::Flux),
        // `Replace=true` names no manager, and tracking by label leaves no mark of Argo CD's own.
        _ if object.marks.has(Mark::ArgoCd) || is_among(ARGO_CD_USERS) => Some(Deploy::ArgoCd),
        _ => helm,
    }
}
