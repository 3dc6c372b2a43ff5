//! The configuration file that `serve`, `check` and `audit` share.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use globset::{Glob, GlobSet};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use crate::{
    engine::{
        Engine,
        custom::CustomRule,
        exception::Exception,
        model::{Key, Kind, Object, SecretProducer, SecretProducers, Selector, Text, is_dns_label},
        policy::{Level, Mode, Policy},
        rule::Severity,
        rules,
        version::FullVersion,
        wording::{listed, nearest, quoted},
        world::World,
    },
    repository::{Cluster, ClusterSettings, config_file},
    yaml,
};

/// The flags of every command that judges.
#[derive(Clone, clap::Args)]
#[group(id = "judging")]
pub struct Options {
    /// The KEDA version to check against [default: the operator's, else the newest known]
    #[arg(long, value_name = "X.Y[.Z]", env = "SCALEGUARD_KEDA_VERSION")]
    keda_version: Option<FullVersion>,
    /// KEDA's namespace, where a ClusterTriggerAuthentication's Secrets are [default: the operator's, else keda]
    #[arg(long, value_name = "NS", env = "SCALEGUARD_KEDA_NAMESPACE")]
    keda_namespace: Option<Text>,
    /// A YAML file with rule levels, the mode and exceptions
    #[arg(long, value_name = "FILE", env = "SCALEGUARD_CONFIG")]
    config: Option<PathBuf>,
}

#[derive(Default)]
pub struct Config {
    pub engine: Engine,
    pub policy: Policy,
    /// What `check` and `fix` leave out, in the syntax of `.gitignore`.
    pub exclude: Vec<String>,
    pub keda_versions: Vec<KedaVersion>,
    pub clusters: BTreeMap<String, ClusterSettings>,
    /// The label of an object, or else of its namespace, that names its team.
    pub owner_label: Option<Text>,
    /// Field managers that are denied as kubectl is.
    pub kubectl_managers: Vec<Text>,
}

/// The KEDA of the cluster whose files are under a path.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KedaVersion {
    pub path: String,
    pub version: FullVersion,
}

impl Options {
    pub fn load(self) -> anyhow::Result<Config> {
        let read = |path: &Path| {
            load(path).with_context(|| format!("cannot use the configuration {}", path.display()))
        };
        let mut config = self
            .config
            .as_deref()
            .map(read)
            .transpose()?
            .unwrap_or_default();
        config.engine.overrides.version = self.keda_version;
        config.engine.overrides.namespace = self.keda_namespace;
        Ok(config)
    }

    /// Without `--config`, reads the file that is nearest above the paths.
    pub fn load_for(mut self, paths: &[PathBuf]) -> anyhow::Result<Config> {
        if self.config.is_none() {
            self.config = config_file(paths)?;
        }
        self.load()
    }
}

impl Config {
    /// By `ownerLabel`: the object's own, or else its namespace's.
    pub fn owner(&self, object: &Object, world: &dyn World) -> Option<Text> {
        let label = self.owner_label.as_ref()?;
        object.labels.get(label).cloned().or_else(|| {
            let namespace = Key::new(Kind::Namespace, "", object.key.namespace.clone());
            world.get(&namespace).found()?.labels.get(label).cloned()
        })
    }

    pub fn cluster(&self, cluster: &Cluster) -> Option<&ClusterSettings> {
        self.clusters.get(cluster.name.as_deref()?)
    }
}

/// The file as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct File {
    mode: Option<String>,
    rules: BTreeMap<String, Value>,
    allow_ignore_annotation: Option<bool>,
    exceptions: Vec<WrittenException>,
    kubectl_managers: Vec<Text>,
    vendor_scalers: Vec<String>,
    secret_makers: Vec<SecretProducer>,
    custom_rules: Vec<WrittenRule>,
    exclude: Vec<String>,
    keda_versions: Vec<KedaVersion>,
    clusters: BTreeMap<String, ClusterSettings>,
    owner_label: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenException {
    rules: Vec<String>,
    kind: Option<Text>,
    namespace: Option<Text>,
    name: Option<Text>,
    selector: Selector,
    expires: Option<String>,
    #[serde(rename = "reason")]
    _reason: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    id: String,
    expression: String,
    message: String,
    level: Option<Value>,
    kinds: Option<Vec<String>>,
}

pub fn load(path: &Path) -> anyhow::Result<Config> {
    let text = yaml::TextFile::read(path)?.text;
    let documents: Result<Vec<_>, _> = yaml::values(&text).collect();
    let file = match &documents.map_err(|error| anyhow!("at {}: {error}", error.position(&text)))?[..]
    {
        [] => File::default(),
        [map @ Value::Object(_)] => serde_path_to_error::deserialize(map).map_err(explain)?,
        [_] => bail!("expected a map"),
        _ => bail!("expected one YAML document"),
    };
    let mut levels = BTreeMap::new();
    let mut custom_rules = Vec::new();
    for written in &file.custom_rules {
        let (custom, level) = custom_rule(written)
            .with_context(|| format!("in customRules: {}", quoted(&written.id)))?;
        ensure!(
            levels.insert(custom.rule.id, level).is_none(),
            "in customRules: two rules have the id {}",
            quoted(&written.id)
        );
        custom_rules.push(custom);
    }
    let mut engine = Engine::default().with_custom_rules(custom_rules);
    engine.overrides.vendor_scalers = Some(
        globs(&file.vendor_scalers)
            .context("in vendorScalers")?
            .into(),
    );
    engine.reader.producers = SecretProducers::with(file.secret_makers);

    for (id, written) in &file.rules {
        let id = rule(&engine, id).context("in rules")?;
        let level = level(written).with_context(|| format!("in rules: {id}"))?;
        ensure!(
            level != Level::Deny || id != rules::UNCHECKED.id,
            "in rules: {id} cannot be set to deny: what is unknown never denies"
        );
        levels.insert(id, level);
    }
    let exceptions = file
        .exceptions
        .into_iter()
        .zip(1..)
        .map(|(written, number)| {
            exception(&engine, written).with_context(|| format!("in exceptions: item {number}"))
        });
    let policy = Policy {
        mode: file
            .mode
            .as_deref()
            .map_or(Ok(Mode::default()), mode)
            .context("in mode")?,
        levels,
        allow_ignore_annotation: file.allow_ignore_annotation.unwrap_or(true),
        exceptions: exceptions.collect::<Result<_, _>>()?,
    };
    Ok(Config {
        engine,
        policy,
        exclude: file.exclude,
        keda_versions: file.keda_versions,
        clusters: file.clusters,
        owner_label: file.owner_label,
        kubectl_managers: file.kubectl_managers,
    })
}

/// serde lists the keys that it expected, each in backticks, and this picks the nearest.
fn explain(error: serde_path_to_error::Error<serde_json::Error>) -> anyhow::Error {
    let message = error.inner().to_string();
    let mut names = message.split('`').skip(1).step_by(2);
    match names
        .next()
        .filter(|_| message.starts_with("unknown field"))
    {
        Some(key) => unknown("key", key, names),
        None => anyhow!(message),
    }
    .context(format!("in {}", error.path()))
}

fn globs(patterns: &[String]) -> Result<GlobSet, globset::Error> {
    GlobSet::new(
        patterns
            .iter()
            .map(|pattern| Glob::new(pattern))
            .collect::<Result<Vec<_>, _>>()?,
    )
}

fn mode(name: &str) -> anyhow::Result<Mode> {
    Mode::from_label(name).ok_or_else(|| unknown("mode", name, ["warn", "enforce", "strict"]))
}

fn level(written: &Value) -> anyhow::Result<Level> {
    match written.as_str().unwrap_or_default() {
        "deny" => Ok(Level::Deny),
        "warn" => Ok(Level::Warn),
        // To kubectl and Helm, and so here, an unquoted `off` is false.
        name if name == "off" || *written == false => Ok(Level::Off),
        name => Err(unknown("level", name, ["deny", "warn", "off"])),
    }
}

fn custom_rule(written: &WrittenRule) -> anyhow::Result<(CustomRule, Level)> {
    ensure!(
        is_dns_label(&written.id) && written.id.len() <= 63,
        "an id has up to 63 lower-case letters, digits and inner dashes"
    );
    ensure!(!written.message.trim().is_empty(), "the message is empty");
    let level = written.level.as_ref().map_or(Ok(Level::Deny), level)?;
    let severity = if level == Level::Deny {
        Severity::Error
    } else {
        Severity::Warning
    };
    let kind = |name: &String| {
        Some(Kind::in_group("keda.sh", name))
            .filter(Kind::is_keda)
            .ok_or_else(|| unknown_kind(name))
    };
    let kinds = match &written.kinds {
        Some(names) => names.iter().map(kind).collect::<Result<_, _>>()?,
        None => vec![Kind::ScaledObject, Kind::ScaledJob],
    };
    let rule = CustomRule::compile(
        &written.id,
        &written.expression,
        &written.message,
        severity,
        kinds,
    );
    Ok((rule.map_err(anyhow::Error::msg)?, level))
}

fn exception(engine: &Engine, written: WrittenException) -> anyhow::Result<Exception> {
    ensure!(
        !written.rules.is_empty(),
        "an exception needs `rules`, a list of rule ids"
    );
    let glob = |pattern: &str| Glob::new(pattern).map(|glob| glob.compile_matcher());
    let mut rules = Vec::new();
    for pattern in &written.rules {
        let (glob, before) = (glob(pattern)?, rules.len());
        rules.extend(
            engine
                .rules()
                .map(|rule| rule.id)
                .filter(|id| glob.is_match(id)),
        );
        if rules.len() == before {
            rule(engine, pattern)?;
        }
    }
    let [kind, namespace, name] = [&written.kind, &written.namespace, &written.name]
        .map(|field| field.as_deref().map(glob).transpose());
    let kind = kind?;
    if let Some(glob) = kind
        .as_ref()
        .filter(|glob| !Kind::KEDA.iter().any(|kind| glob.is_match(kind.name())))
    {
        return Err(unknown_kind(glob.glob().glob()));
    }
    let expires = written.expires.map(|date| date.parse()).transpose();
    Ok(Exception {
        rules,
        kind,
        namespace: namespace?,
        name: name?,
        selector: written.selector,
        expires: expires.context("`expires` is not a date such as 2030-12-31")?,
    })
}

fn rule(engine: &Engine, id: &str) -> anyhow::Result<&'static str> {
    let ids = engine.rules().map(|rule| rule.id);
    match (ids.clone().find(|known| *known == id), nearest(id, ids)) {
        (Some(id), _) => Ok(id),
        (None, Some(near)) => bail!(
            "unknown rule {}; did you mean {}?",
            quoted(id),
            quoted(near)
        ),
        (None, None) => bail!("unknown rule {}; `scaleguard rules` lists them", quoted(id)),
    }
}

fn unknown_kind(name: &str) -> anyhow::Error {
    unknown("kind", name, Kind::KEDA.iter().map(Kind::name))
}

fn unknown<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str> + Clone,
) -> anyhow::Error {
    match nearest(name, known.clone()) {
        Some(near) => anyhow!(
            "unknown {what} {}; did you mean {}?",
            quoted(name),
            quoted(near)
        ),
        None => anyhow!(
            "unknown {what} {}; expected {}",
            quoted(name),
            listed(known, "or")
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::exception::expired;

    fn config(yaml: &str) -> Result<Config, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, yaml).unwrap();
        load(file.path()).map_err(|error| format!("{error:#}"))
    }

    fn read(yaml: &str) -> Result<Policy, String> {
        config(yaml).map(|config| config.policy)
    }

    /// The format is a promise: this file must open in every later release.
    #[test]
    fn reads_every_setting() {
        let policy = read(
            "mode: strict\nallowIgnoreAnnotation: false\n\
             rules: {auth-not-found: warn, target-not-found: deny, unchecked: off}\n\
             exceptions:\n- {rules: [auth-not-found], kind: ScaledJob, namespace: shop, name: old, reason: why}\n",
        )
        .unwrap();
        assert_eq!(
            (policy.mode, policy.allow_ignore_annotation),
            (Mode::Strict, false)
        );
        let levels = [
            ("auth-not-found", Level::Warn),
            ("target-not-found", Level::Deny),
            ("unchecked", Level::Off),
        ];
        assert_eq!(policy.levels, levels.into());
        let Exception {
            rules,
            kind,
            namespace,
            name,
            ..
        } = &policy.exceptions[0];
        assert_eq!(rules, &["auth-not-found"]);
        assert_eq!(
            [kind, namespace, name].map(|field| field.as_ref().unwrap().glob().glob()),
            ["ScaledJob", "shop", "old"]
        );
    }

    #[test]
    fn an_exception_takes_globs_a_selector_and_a_last_day() {
        let manifest = serde_json::json!({
            "apiVersion": "keda.sh/v1alpha1",
            "kind": "ScaledJob",
            "metadata": {"name": "old-report", "labels": {"tier": "batch"}},
        });
        for (fields, covers, has_expired) in [
            (
                "kind: 'Scaled*', namespace: 'team-*', name: '{old,new}-*'",
                true,
                false,
            ),
            ("namespace: team", false, false),
            ("selector: {matchLabels: {tier: batch}}", true, false),
            (
                "selector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}",
                false,
                false,
            ),
            ("expires: 9999-01-01", true, false),
            ("expires: 2020-01-01", false, true),
        ] {
            let yaml = format!("exceptions: [{{rules: ['deprecated-*'], {fields}}}]");
            let Config { engine, policy, .. } = config(&yaml).unwrap();
            let object = &engine.reader.manifest(&manifest, "team-a").unwrap();
            let exceptions = policy.exceptions;
            assert_eq!(
                exceptions[0].covers(object, "deprecated-metric-name"),
                covers,
                "{fields}"
            );
            assert!(!exceptions[0].covers(object, "auth-not-found"));
            assert_eq!(
                expired(&exceptions).count(),
                usize::from(has_expired),
                "{fields}"
            );
        }
    }

    #[test]
    fn an_empty_file_is_the_default() {
        for yaml in ["", "# nothing yet\n", "rules:\nexceptions:\n", "{}"] {
            assert_eq!(read(yaml).unwrap().mode, Mode::Enforce, "{yaml:?}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_correction() {
        for (yaml, expected) in [
            ("mdoe: warn", r#"unknown key "mdoe"; did you mean "mode"?"#),
            (
                "mode: audit",
                r#"in mode: unknown mode "audit"; expected warn, enforce or strict"#,
            ),
            (
                "rules: {auth-not-fuond: off}",
                r#"did you mean "auth-not-found"?"#,
            ),
            (
                "rules: {auth-not-found: error}",
                "auth-not-found: unknown level \"error\"; expected deny, warn or off",
            ),
            ("rules: {unchecked: deny}", "never denies"),
            (
                "exceptions: [{namespace: shop}]",
                "item 1: an exception needs `rules`",
            ),
            (
                "exceptions: [{rules: [unchecked], kind: ScaledObjects}]",
                r#"did you mean "ScaledObject"?"#,
            ),
            ("exceptions: [{rules: ['nothing-*']}]", "unknown rule"),
            (
                "exceptions: [{rules: [unchecked], expires: 31.12.2030}]",
                "not a date",
            ),
            (
                "exceptions: [{rules: [unchecked], selector: {matchLables: {a: b}}}]",
                r#"did you mean "matchLabels"?"#,
            ),
            (
                "customRules: [{id: cap, message: m, expression: '1 +'}]",
                r#"in customRules: "cap": at 1:4"#,
            ),
            (
                "customRules: [{id: cap, message: m, expresion: 'true'}]",
                r#"did you mean "expression"?"#,
            ),
            (
                "secretMakers: [{group: a.b, kind: C, makes: [{nmae: [a]}]}]",
                r#"did you mean "name"?"#,
            ),
            ("[]", "expected a map"),
            ("mode: warn\nrules: [", "at 2:"),
            ("mode: warn\n---\nmode: strict", "one YAML document"),
        ] {
            let error = read(yaml).unwrap_err();
            assert!(error.contains(expected), "{yaml}: {error}");
        }
    }
}
