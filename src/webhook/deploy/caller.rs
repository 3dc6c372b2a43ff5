//! Who is applying. Anyone can forge the signs; see the threat model.
//!
//! What must be recognised is a person with kubectl, who can change the order. Everything else is
//! taken for a tool, so the tools that are named here only get better words or more allowance.

use super::helm::Helm;
use crate::{
    config::Config,
    engine::{
        model::{MetadataKey, Object},
        policy::Caller,
    },
    webhook::request::Request,
};

/// How the names of the tools' default ServiceAccounts end.
const ARGO_CD_USERS: [&str; 2] = ["argocd-application-controller", ":argocd-manager"];
const VELERO_USERS: [&str; 2] = [":velero", "velero-server"];

/// Their presence shows that a tool made the object.
const TOOL_KEYS: [MetadataKey; 2] = [MetadataKey::Tool, MetadataKey::ArgoCdHook];

pub fn is_kubectl(request: &Request, config: &Config) -> bool {
    let manager = &request.field_manager;
    let is_named = manager == "kubectl" || manager.starts_with("kubectl-");
    // Argo CD borrows kubectl's name when it moves an object to server-side apply.
    (is_named && !is_argo_cd(request)) || config.kubectl_managers.iter().any(|name| name == manager)
}

pub fn is_argo_cd(request: &Request) -> bool {
    is_among(request, ARGO_CD_USERS)
}

pub fn recognize(request: &Request, object: &Object, by_hand: bool, helm: Option<&Helm>) -> Caller {
    let (manager, old) = (request.field_manager.as_str(), request.old_object.as_ref());
    let known_metadata = &object.known_metadata;

    // Velero's label stays for good, so it must be new, unless Velero is using a name again.
    // A copy of a restored object has it too, hence not for kubectl.
    let restore = known_metadata.get(MetadataKey::VeleroRestore);
    let earlier = old.and_then(|old| old.known_metadata.get(MetadataKey::VeleroRestore));
    if !by_hand && restore.is_some() && (restore != earlier || is_among(request, VELERO_USERS)) {
        return Caller::Restore;
    }

    // Helm's manager is the name of the program, such as `helm-controller`.
    let is_helm = manager.contains("helm");
    // The request says more than the object, which keeps the marks of every tool that has had it.
    match (manager, helm) {
        _ if by_hand => Caller::Kubectl,
        (_, Some(Helm::RollingBack(_))) => Caller::Rollback,
        ("kustomize-controller", _) => Caller::Flux,
        ("argocd-controller", _) => Caller::ArgoCd,
        (_, Some(Helm::Applying(_))) => Caller::Helm,
        (_, Some(Helm::Unknown)) if is_helm && old.is_some() => Caller::PossibleRollback,
        (_, Some(_)) if is_helm => Caller::UnseenRelease,
        // `Replace=true` names no manager, and tracking by label leaves no mark of Argo CD's own.
        _ if is_argo_cd(request) => Caller::ArgoCd,
        ("", _) if known_metadata.has(MetadataKey::Flux) => Caller::Flux,
        ("", _) if known_metadata.has(MetadataKey::ArgoCd) => Caller::ArgoCd,
        ("", None)
            if !object.is_controlled && !TOOL_KEYS.iter().any(|key| known_metadata.has(*key)) =>
        {
            Caller::Kubectl
        }
        _ => Caller::Tool,
    }
}

fn is_among(request: &Request, endings: [&str; 2]) -> bool {
    let user = request.user.username.as_deref().unwrap_or_default();
    endings.iter().any(|ending| user.ends_with(ending))
}
