//! The objects to simulate, and how the user names them and their triggers.

use std::collections::BTreeSet;

use anyhow::{anyhow, bail, ensure};

use crate::{
    engine::{
        Judgement,
        model::Key,
        rule::Impact,
        scaling::{Settings, Source, Unmodelled},
        wording::{listed, nearest, quoted},
    },
    redact::Secrets,
};

/// A ScaledObject or ScaledJob as one unit renders it.
pub struct Subject<'a> {
    pub key: &'a Key,
    pub unit: &'a str,
    /// What no output may show.
    pub secrets: &'a Secrets,
    pub settings: Result<Settings<'a>, Unmodelled>,
    /// The first error of its own that keeps KEDA from scaling it.
    pub error: Option<String>,
}

impl<'a> Subject<'a> {
    pub fn new(judgement: &Judgement<'a>, unit: &'a str, secrets: &'a Secrets) -> Self {
        let mut errors = judgement.findings.iter().filter(|finding| {
            finding.is_error()
                && finding.depends_on.is_none()
                && finding.rule.impact == Impact::Broken
        });
        let mut settings = Settings::of(&judgement.resolved);
        // Every count would give away a number that was filled in from a Secret.
        for trigger in settings.iter_mut().flat_map(|own| &mut own.triggers) {
            let metric = &mut trigger.metric;
            let is_secret =
                |number: Option<f64>| number.is_some_and(|it| it != 0.0 && secrets.has_number(it));
            if trigger.source == Source::External
                && (is_secret(metric.target) || is_secret(metric.activation))
            {
                (metric.target, metric.activation) = (None, None);
            }
        }
        Self {
            key: &judgement.resolved.object.key,
            unit,
            secrets,
            settings,
            error: errors
                .next()
                .map(|finding| secrets.hide_in_finding(&finding.message)),
        }
    }

    pub fn title(&self) -> String {
        format!("{} ({})", self.key.in_full(), self.unit)
    }

    /// Why no count can be given for it.
    pub fn refusal(&self) -> Option<String> {
        let reason = self.settings.as_ref().err().map(ToString::to_string);
        let reason = self
            .error
            .clone()
            .or(reason.map(|text| self.secrets.hide_in_finding(&text)))?;
        Some(format!("{} cannot be simulated: {reason}", self.title()))
    }

    /// Whether that is the object's fault, and not a limit of scaleguard.
    pub fn is_faulty(&self) -> bool {
        self.error.is_some()
            || matches!(
                self.settings,
                Err(Unmodelled::Counts | Unmodelled::NoTrigger)
            )
    }
}

/// Those with this `[NAMESPACE/]NAME`. `needs_one` refuses objects of several names.
pub fn select<'s, 'a>(
    subjects: impl IntoIterator<Item = &'s Subject<'a>>,
    name: Option<&str>,
    needs_one: bool,
) -> anyhow::Result<Vec<&'s Subject<'a>>> {
    let mut subjects = Vec::from_iter(subjects);
    ensure!(
        !subjects.is_empty(),
        "there is no ScaledObject or ScaledJob"
    );
    let name_of = |subject: &Subject| match name.is_some_and(|name| name.contains('/')) {
        true => format!("{}/{}", subject.key.namespace, subject.key.name),
        false => subject.key.name.to_string(),
    };
    let names = BTreeSet::from_iter(subjects.iter().map(|subject| name_of(subject)));
    match name {
        Some(name) if !names.contains(name) => {
            bail!(
                "there is no ScaledObject or ScaledJob {}; {}",
                quoted(name),
                offer(name, &names)
            )
        }
        Some(name) => subjects.retain(|subject| name_of(subject) == name),
        None => ensure!(
            !needs_one || names.len() == 1,
            "there are several objects; name {} with `object:` in a scenario, or with --name",
            listed(names.iter().map(|name| quoted(name)), "or")
        ),
    }
    Ok(subjects)
}

/// The trigger with this name, or the only one of this type.
pub fn trigger_named(settings: &Settings, name: &str) -> anyhow::Result<usize> {
    let triggers = &settings.triggers;
    let mut of_type = (0..triggers.len()).filter(|&index| triggers[index].scaler == name);
    let labels = || triggers.iter().map(|trigger| &trigger.label);
    match (
        labels().position(|label| label == name),
        of_type.next(),
        of_type.next(),
    ) {
        (Some(index), ..) | (_, Some(index), None) => Ok(index),
        (_, Some(_), Some(_)) => Err(anyhow!(
            "several triggers have the type {}; {}",
            quoted(name),
            offer("", labels())
        )),
        _ => Err(anyhow!(
            "there is no trigger {}; {}",
            quoted(name),
            offer(name, labels())
        )),
    }
}

pub fn offer<T: AsRef<str>>(given: &str, names: impl IntoIterator<Item = T> + Clone) -> String {
    // Among so few names, two slips in a short one still tell which is meant.
    let is_near = |name: &T| {
        (4..=12).contains(&given.len()) && strsim::osa_distance(given, name.as_ref()) <= 2
    };
    match nearest(given, names.clone()).or_else(|| names.clone().into_iter().find(is_near)) {
        Some(near) => format!("did you mean {}?", quoted(near.as_ref())),
        None => {
            let names = names
                .into_iter()
                .map(|name| quoted(name.as_ref()).to_string());
            format!("use {}", listed(names, "or"))
        }
    }
}
