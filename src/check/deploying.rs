//! Faults in how a KEDA object is deployed, which no rule on the object alone can see.

use std::ptr;

use super::world::UnitWorld;
use crate::{
    engine::{
        finding::Finding,
        model::{FieldPath, Segment},
        rules::manifest::{DUPLICATE_OBJECT, NOT_DEPLOYED, UNSUBSTITUTED_VARIABLE},
        wording::quoted,
    },
    report::printable,
    repository::{At, Deployer, Manifest, Role, kustomization_in},
};

impl UnitWorld<'_, '_> {
    pub fn deploying_faults(&self, manifest: &Manifest) -> Vec<Finding> {
        if manifest.is_embedded {
            return Vec::new();
        }
        self.redefinition(manifest)
            .into_iter()
            .chain(self.not_deployed(manifest))
            .chain(self.unsubstituted(manifest))
            .collect()
    }

    fn redefinition(&self, manifest: &Manifest) -> Option<Finding> {
        let key = &manifest.object.key;
        let (unit, first) = self
            .scope
            .originals
            .get(key)
            .filter(|(_, first)| manifest.is_judged() && !ptr::eq(*first, manifest))?;
        let place = match unit.is_rendered {
            // Two units may bring the same object, as long as they agree on it.
            _ if !unit.plan.is_plain_file()
                && !ptr::eq(*unit, self.unit)
                && first.object.body == manifest.object.body =>
            {
                return None;
            }
            _ if unit.failure().is_some() || self.unit.failure().is_some() => return None,
            true => format!("in {}", printable(&unit.plan.name)),
            false => format!(
                "at {}:{}",
                printable(&first.origin.file.name),
                first.origin.position().line
            ),
        };
        let help = "only the one applied last stays; if they are for different clusters, keep them in different folders";
        Some(DUPLICATE_OBJECT.finding(
            FieldPath::of("metadata.name"),
            format!("{key} is also defined {place}"),
            help,
        ))
    }

    /// Said once for a file.
    fn not_deployed(&self, manifest: &Manifest) -> Option<Finding> {
        let (plan, repository) = (&self.unit.plan, self.scopes.repository);
        self.unit
            .contents
            .manifests
            .first()
            .filter(|first| ptr::eq(*first, manifest))?;
        let finding = |message: &str, help| {
            NOT_DEPLOYED
                .finding(
                    FieldPath::of("kind"),
                    format!("nothing deploys this file: {message}"),
                    help,
                )
                .doubtful_if(true)
        };
        match plan.role {
            Role::UnlistedFile => {
                let (folder, name) = (plan.entry().parent()?, plan.entry().file_name()?.to_str()?);
                let is_commented_out = repository
                    .read_in(folder, kustomization_in(folder)?)
                    .is_some_and(|file| file.text.contains(name));
                let finding = finding(
                    "the kustomization beside it does not list it",
                    "add it to `resources`, or delete it; until then its references are not checked",
                );
                Some(if is_commented_out {
                    finding.note()
                } else {
                    finding
                })
            }
            Role::File
                if self.scopes.is_gitops
                    && !repository.is_named(plan.entry())
                    && plan.destination.cluster.name.is_none() =>
            {
                Some(
                    finding(
                        "no Flux or Argo CD object in this repository leads to it",
                        "if it is not applied in another way, add it to a folder that is deployed",
                    )
                    .note(),
                )
            }
            _ => None,
        }
    }

    fn unsubstituted(&self, manifest: &Manifest) -> impl Iterator<Item = Finding> {
        let plan = &self.unit.plan;
        let is_known = plan.unchecked.is_empty()
            && !plan.destination.has_variables
            && plan.destination.trial.is_none();
        let deployer = plan.applying.deployer.filter(|_| is_known);
        // A Job's script has variables of its own, and so may an external scaler.
        let is_external = |path: &FieldPath| {
            let trigger = path
                .trigger()
                .and_then(|index| manifest.object.scaled()?.triggers.get(index));
            path.is_parameter() && trigger.is_some_and(|own| own.scaler.starts_with("external"))
        };
        let is_read_by_keda = move |path: &&FieldPath| {
            path.starts_with("spec")
                && !is_external(path)
                && !path
                    .segments()
                    .contains(&Segment::Key("jobTargetRef".into()))
        };
        manifest.object.placeholders().iter().filter(is_read_by_keda).filter_map(move |path| {
            let text = manifest.origin.node.at(path.segments())?.as_str().filter(|text| !text.contains("(?"))?;
            let name = text.split("${").skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()).find(|name| name.starts_with(|c: char| !c.is_ascii_digit()))?;
            let help = match deployer? {
                Deployer::ArgoCd => "Argo CD fills in variables only through a plugin; write the value, or set it with a patch",
                _ => "set it in `postBuild` of the Flux Kustomization that deploys this, or write the value",
            };
            let message = format!("nothing fills in the variable {}, so it reaches the cluster as it is written", quoted(name));
            // Argo CD may choose a plugin by itself. A Flux object whose parent is out of sight may be patched by it.
            let is_certain = deployer != Some(Deployer::ArgoCd) && (plan.destination.cluster.name.is_some() || plan.destination.declared_by.len() > 2);
            Some(UNSUBSTITUTED_VARIABLE.finding(path.clone(), message, help).about(name).doubtful_if(!is_certain))
        })
    }
}
