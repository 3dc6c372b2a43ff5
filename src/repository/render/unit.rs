//! A plan, and the objects that came of it.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use crate::{
    engine::model::{Body, Reader},
    redact::{self, Secrets},
    repository::{
        objects::{Contents, ReadMode},
        plan::{Affects, Cause, Plan, Purpose, Role, Tool, Unchecked, Values},
    },
    yaml::{self, TextFile},
};

pub struct Unit {
    pub plan: Plan,
    pub contents: Contents,
    /// Otherwise its objects are as the files have them.
    pub is_rendered: bool,
    /// Whether any of the given paths has a part in it.
    pub is_selected: bool,
    /// Whether it was the same before the change that is being judged.
    pub is_unchanged: bool,
    /// Values from Secrets, which no message may show.
    pub secrets: Secrets,
}

impl Unit {
    pub fn new(plan: Plan, contents: Contents, is_rendered: bool) -> Self {
        let inputs = plan
            .inputs
            .list
            .iter()
            .filter(|input| input.purpose != Purpose::SecretValues);
        let public = inputs
            .flat_map(|input| documents(input.source.text()))
            .filter(|text| !redact::is_secret(text));
        let secrets = Secrets::new(
            plan.secrets.iter().map(String::as_str),
            public.chain([&*plan.name, &plan.destination.namespace]),
        );
        Self {
            plan,
            contents,
            is_rendered,
            is_selected: false,
            is_unchanged: false,
            secrets,
        }
    }

    pub(super) fn as_written(plan: Plan, reader: &Reader) -> Self {
        let mut contents = Contents::default();
        for (input, mode) in plan
            .inputs
            .list
            .iter()
            .filter_map(|input| Some((input, input.read_mode()?)))
        {
            contents.read(
                input.source.file(),
                mode,
                reader,
                &plan.destination.namespace,
                &plan.applying,
            );
        }
        Self::new(plan, contents, false)
    }

    pub(super) fn rendered(mut plan: Plan, text: &str, reader: &Reader) -> Self {
        let file = Arc::new(TextFile::new(&plan.name, text.as_bytes()));
        let read = |plan: &Plan| {
            let mut contents = Contents::default();
            contents.read(
                &file,
                ReadMode::Rendered,
                reader,
                &plan.destination.namespace,
                &plan.applying,
            );
            contents
        };
        let mut contents = read(&plan);
        // Where some objects name a namespace and the rest name none, `kubectl -n` is given that one.
        let scaled = contents
            .objects
            .iter()
            .filter(|own| matches!(own.object.body, Body::Scaled(_) | Body::Workload(_)));
        let mut namespaces =
            BTreeSet::from_iter(scaled.map(|own| own.object.key.namespace.clone()));
        if plan.role != Role::Deployed
            && plan.destination.namespace == "default"
            && namespaces.remove("default")
            && namespaces.len() == 1
        {
            plan.destination.namespace = namespaces.pop_first().unwrap_or_default();
            contents = read(&plan);
        }
        Self::new(plan, contents, true)
    }

    /// `said` is the tool's error.
    pub(super) fn refused(plan: Plan, said: &str, reader: &Reader) -> Self {
        let mut unit = Self::as_written(plan, reader);
        let plan = &unit.plan;
        let lacks_something = match &plan.tool {
            // Whoever installs it has other values, but the same templates.
            _ if plan.role == Role::Chart => !said.contains(": parse error"),
            _ if plan
                .unchecked
                .iter()
                .any(|unchecked| unchecked.cause != Cause::MayFail) =>
            {
                true
            }
            Tool::Helm(release) => {
                plan.name.contains("${")
                    || release.values.iter().any(
                        |(Values::Text(text) | Values::Set(_, _, text))| {
                            text.contains("${") || text.contains("<path:")
                        },
                    )
            }
            // A pipeline may fill in the files first.
            _ => {
                plan.role == Role::Kustomization
                    && (unit.contents.has_templates
                        || plan
                            .inputs
                            .with(Purpose::Settings)
                            .any(|input| input.source.text().contains("${")))
            }
        };
        let reason = all_secrets(plan).hide_in_error(said);
        let at = plan.declared_at.clone();
        unit.plan.note(
            &at,
            if lacks_something {
                Cause::Unknown
            } else {
                Cause::Fails
            },
            Affects::WholeUnit,
            reason,
        );
        unit
    }

    /// Why it was not rendered, if it was meant to be.
    pub fn failure(&self) -> Option<&Unchecked> {
        self.plan.unknown(Affects::WholeUnit)
    }

    /// The names of those that no longer render. They have not lost their objects.
    pub fn failing<'a>(units: impl IntoIterator<Item = &'a Self>) -> HashSet<&'a Arc<str>> {
        let failing = units.into_iter().filter(|unit| unit.failure().is_some());
        failing.map(|unit| &unit.plan.name).collect()
    }

    /// Whether its objects are known to reach a cluster as they came out.
    pub fn is_applied_as_it_is(&self) -> bool {
        let is_sure = self
            .plan
            .unchecked
            .iter()
            .all(|own| matches!(own.affects, Affects::MoreObjects | Affects::Nothing));
        self.is_selected
            && is_sure
            && self.plan.role != Role::UnlistedFile
            && self.plan.destination.trial.is_none()
    }

    pub fn has_keda(&self) -> bool {
        !self.contents.manifests.is_empty() || self.plan.inputs.have_keda()
    }

    /// What is not known of it and may hide a KEDA object, or a fault in one.
    pub fn gaps(&self) -> impl Iterator<Item = &Unchecked> {
        let all = self.plan.unchecked.iter();
        let matters = all.len() > 0 && (self.has_keda() || self.plan.inputs.may_deploy());
        all.filter(
            move |unchecked| match (unchecked.cause, unchecked.affects) {
                (Cause::Keda | Cause::Guess, _) | (Cause::Unknown, Affects::Data) => false,
                (_, Affects::MoreObjects) => true,
                (_, Affects::WholeUnit) => matters || matches!(self.plan.tool, Tool::Plain),
                _ => matters,
            },
        )
    }
}

/// Every value from a Secret that the tool reads, whether or not it can reach a KEDA object.
fn all_secrets(plan: &Plan) -> Secrets {
    let has_generator = plan
        .inputs
        .texts()
        .any(|text| text.contains("ecretGenerator"));
    let mut values = Vec::from_iter(plan.secrets.iter().map(String::as_str));
    for input in &plan.inputs.list {
        let text = &input.source.file().text;
        match input.purpose {
            Purpose::Template | Purpose::Archive => {}
            Purpose::Settings if has_generator => values.extend(redact::generator_values(text)),
            _ => values.extend(documents(text).flat_map(redact::secret_values)),
        }
    }
    Secrets::new(values, [])
}

fn documents(text: &str) -> impl Iterator<Item = &str> {
    yaml::split(text).map(|span| span.of(text))
}
