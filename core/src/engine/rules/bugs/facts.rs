//! What the table of bugs may ask of an object, and of the trigger at hand.

use std::cell::OnceCell;

use crate::engine::{
    catalog::Value,
    formula::Formula,
    model::{Authentication, MetadataKey, Relation, Scaled},
    resolve::{RuleContext, Trigger},
};

pub struct Facts<'c> {
    context: &'c RuleContext<'c>,
    scaled: &'c Scaled,
    fallback_replicas: String,
    formula_variables: OnceCell<Vec<&'c str>>,
}

impl<'c> Facts<'c> {
    pub fn of(context: &'c RuleContext<'c>) -> Option<Self> {
        let scaled = context.scaled()?;
        let fallback = context
            .scaled_object()
            .and_then(|scaled| scaled.fallback.as_ref());
        Some(Self {
            context,
            scaled,
            fallback_replicas: fallback
                .map(|fallback| fallback.replicas.to_string())
                .unwrap_or_default(),
            formula_variables: OnceCell::new(),
        })
    }

    /// Empty if it is false, or not set.
    pub fn get<'a>(&'a self, name: &str, trigger: &'a Trigger) -> &'a str {
        let (scaled, known_metadata) = (self.scaled, &self.context.object.known_metadata);
        let strategy = scaled.scaling_strategy.as_deref();
        let metrics = || {
            scaled
                .triggers
                .iter()
                .filter(|trigger| !trigger.is_resource())
        };
        let authentication = trigger.authentication.as_ref().and_then(|used| used.spec());
        let text = match name {
            "strategy" => Some(scaled.strategy()),
            "statedStrategy" => strategy.map(|stated| stated.strategy.as_str()),
            "runningJobPercentage" => {
                strategy.map(|stated| stated.custom_scaling_running_job_percentage.0.as_str())
            }
            "rolloutStrategy" => Some(scaled.rollout()),
            "fallback" => Some(self.fallback_replicas.as_str()),
            "fallbackBehavior" => scaled
                .fallback
                .as_ref()
                .map(|fallback| fallback.behavior.as_str()),
            "formulaTarget" => scaled
                .modifiers()
                .map(|modifiers| modifiers.target.as_str()),
            "statesAverageValue" if metrics().any(|own| own.metric_type == "AverageValue") => {
                Some("true")
            }
            "statesAverageValue" => metrics()
                .any(|own| own.metric_type.is_empty())
                .then_some("by default"),
            "secretsManagerLogin" => authentication.and_then(secrets_manager_login),
            _ => match name {
                "formula" => scaled.modifiers().is_some(),
                "canBeAtZero" => {
                    self.context.scaled_object().is_some()
                        && self.context.object.has_known_counts()
                        && scaled.rests_at_zero()
                }
                "customTarget" => !scaled.has_standard_target(),
                "severalMetrics" => metrics().nth(1).is_some(),
                "hpaBehavior" => scaled
                    .behavior()
                    .is_some_and(|own| *own != Default::default()),
                "pausedOneWay" => {
                    known_metadata.has(MetadataKey::PausedScaleIn)
                        || known_metadata.has(MetadataKey::PausedScaleOut)
                }
                "pausedReplicas" => known_metadata.has(MetadataKey::PausedReplicas),
                "queueLengthDeduction" => {
                    strategy.is_some_and(|stated| {
                        stated.custom_scaling_queue_length_deduction.is_some()
                    }) || self
                        .context
                        .object
                        .has_placeholder_in("spec.scalingStrategy")
                }
                "fractionalTarget" => self.has_fractional_target(trigger),
                "inFormula" => self
                    .formula_variables()
                    .contains(&trigger.spec.name.as_str()),
                "otherAwsRegion" => self.shares_credentials_across_regions(trigger),
                "sharedVaultCertificate" => authentication
                    .and_then(|spec| spec.vault_login.as_ref())
                    .is_some_and(|login| login.shares_certificate),
                _ => false,
            }
            .then_some("true"),
        };
        text.unwrap_or_default()
    }

    fn formula_variables(&self) -> &[&str] {
        self.formula_variables.get_or_init(|| {
            let formula = self
                .scaled
                .modifiers()
                .and_then(|own| Formula::parse(&own.formula).ok());
            formula.map(|formula| formula.variables).unwrap_or_default()
        })
    }

    fn has_fractional_target(&self, trigger: &Trigger) -> bool {
        let version = self.context.keda.version;
        let parameters = trigger
            .scaler
            .into_iter()
            .flat_map(|scaler| scaler.parameters(version));
        let mut targets = parameters
            .filter(|parameter| parameter.target)
            .filter_map(|target| trigger.place_of(target, version));
        targets.any(|(_, value)| matches!(value, Value::Text(text) if text.trim().parse().is_ok_and(|target: f64| target.fract() > 0.0)))
    }

    /// Only triggers that name the same authentication are compared.
    fn shares_credentials_across_regions(&self, trigger: &Trigger) -> bool {
        let (Some(used), Some(region)) = (
            &trigger.authentication,
            trigger.spec.metadata.get("awsRegion"),
        ) else {
            return false;
        };
        let users = self
            .context
            .hints
            .related(&Relation::Uses(used.key().clone()))
            .objects;
        let others = users
            .iter()
            .map(AsRef::as_ref)
            .filter(|user: &&_| !self.context.hints.is_leaving(user));
        let others = others.filter(|user| user.key != self.context.object.key);
        others.chain([self.context.object]).any(|user| {
            user.scaled()
                .into_iter()
                .flat_map(|scaled| &scaled.triggers)
                .any(|other| {
                    other
                        .metadata
                        .get("awsRegion")
                        .is_some_and(|other| other != region)
                        && other.authentication(&user.key.namespace).as_ref() == Some(used.key())
                })
        })
    }
}

fn secrets_manager_login(spec: &Authentication) -> Option<&'static str> {
    let fails = spec
        .vault_faults
        .iter()
        .any(|fault| fault.field == "spec.awsSecretManager");
    match spec
        .secrets_manager_identity()
        .filter(|identity| !matches!(&*identity.provider, "" | "none"))
    {
        _ if !spec.file_path.is_empty() => None,
        None => fails.then_some("none"),
        Some(identity) => {
            (identity.role_arn.is_some() || identity.is_owned_by_workload()).then_some("role")
        }
    }
}
