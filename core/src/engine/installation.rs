//! The KEDA that serves an object.

use std::sync::Arc;

use globset::GlobSet;

use super::{
    catalog::OLDEST_COVERED,
    model::{Audience, Key, Object, Operator, Relation, Setting, Text, Tokens},
    version::{FullVersion, Version},
    world::{UnknownReason, World},
};

const DEFAULT_NAMESPACE: &str = "keda";
/// Where KEDA's chart, AKS's add-on and OpenShift's operator install it.
const USUAL_NAMESPACES: [&str; 3] = [DEFAULT_NAMESPACE, "kube-system", "openshift-keda"];

/// The release that brought token audiences, the list of Vault's addresses and label selectors.
pub const POLICIES_SINCE: Version = Version::v2(21);
/// The audience that KEDA's chart approves by default.
pub const VAULT_AUDIENCE: &str = "vault";

/// What the user says about KEDA, which wins over what its operator shows.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub version: Option<FullVersion>,
    /// If that version is only planned, the one that runs now.
    pub upgraded_from: Option<Version>,
    pub namespace: Option<Text>,
    /// The trigger types that a vendor's build of KEDA adds.
    pub vendor_scalers: Option<Arc<GlobSet>>,
}

impl Overrides {
    /// Where to look for KEDA before its operator has been seen.
    pub fn keda_namespace(&self) -> Text {
        self.namespace
            .clone()
            .unwrap_or(Text::new_static(DEFAULT_NAMESPACE))
    }
}

#[derive(Clone)]
pub struct Installation {
    /// The version to judge by. It may be newer than the catalog.
    pub version: Version,
    /// If not, a finding that depends on the version only warns.
    pub version_is_certain: bool,
    /// The user or an operator gave it. Otherwise it is the newest, for want of a word on it.
    pub version_is_known: bool,
    /// The same version with its patch.
    pub full_version: FullVersion,
    /// It is known to be that very release, with no other's fixes.
    pub is_exact: bool,
    /// Which tokens it sends to other servers; `None` if that cannot be told.
    pub tokens: Option<Tokens>,
    /// It is a planned upgrade from a release before [`POLICIES_SINCE`].
    pub gains_policies: bool,
    /// Where a ClusterTriggerAuthentication's Secrets are.
    pub namespace: Text,
    pub namespace_is_certain: bool,
    /// Whether every Secret is read from that namespace; `None` if that cannot be told.
    pub restricts_secrets: Option<bool>,
    pub presence: Presence,
    vendor_scalers: Option<Arc<GlobSet>>,
}

#[derive(Clone)]
pub enum Presence {
    /// The Deployment of the operator that watches the namespace.
    Watching(Arc<Object>),
    /// There are operators, but they watch other namespaces.
    Elsewhere(Arc<Object>),
    /// Those that watch the namespace select other labels.
    OtherLabels(Arc<Object>),
    Absent,
    /// Out of sight, or vouched for by `--keda-version`.
    Unseen,
}

impl Installation {
    /// Every operator serves an object that has no namespace.
    pub fn serving(served: &Object, world: &dyn World, overrides: &Overrides) -> Self {
        let related = world.related(&Relation::Operators);
        let mut operators: Vec<_> = related
            .objects
            .iter()
            .filter_map(|object| Some((object, object.operator()?)))
            .collect();
        narrow(&mut operators, |(object, _)| {
            overrides.namespace.as_ref() == Some(&object.key.namespace)
        });
        let watching = narrow(&mut operators, |(_, operator)| {
            watches(operator, &served.key.namespace)
        });
        let selecting = narrow(&mut operators, |(_, operator)| {
            let version = overrides.version.or(operator.version);
            let selector = match served.key.kind.is_authentication() {
                true => &operator.watch_authentication_labels,
                false => &operator.watch_labels,
            };
            version.is_some_and(|version| version.minor < POLICIES_SINCE)
                || selector.matches(&served.labels)
        });
        // Anyone who may create a Deployment can name it `keda-operator`, but not in these.
        narrow(&mut operators, |(object, _)| {
            USUAL_NAMESPACES.contains(&&*object.key.namespace)
        });

        // Files seldom hold the operator; then the defaults are what the user expects.
        let in_sight = related.unknown.is_none_or(UnknownReason::is_unseen);
        let versions = operators.iter().map(|(_, operator)| operator.version);
        let homes = operators
            .iter()
            .map(|(object, operator)| home(object, operator, overrides));
        let restrictions =
            operators
                .iter()
                .map(|(_, operator)| match &operator.restrict_secret_access {
                    Setting::Is(value) => Some(value.eq_ignore_ascii_case("true")),
                    Setting::Unknown => None,
                });
        let default_home = overrides.keda_namespace();

        let minors = versions.clone().map(|version| Some(version?.minor));
        let version_is_certain =
            overrides.version.is_some() || (in_sight && agreed(minors, Version::NEWEST).is_some());
        let version_is_known =
            version_is_certain && (overrides.version.is_some() || !operators.is_empty());
        let full_version =
            (overrides.version.or(versions.flatten().next())).unwrap_or(Version::NEWEST.into());
        let is_that_release = |operator: &Operator| {
            operator.is_upstream_build && operator.version == Some(full_version)
        };
        let gains_policies = full_version.minor >= POLICIES_SINCE
            && overrides
                .upgraded_from
                .is_some_and(|from| from < POLICIES_SINCE);
        let settings = || operators.iter().map(|(_, operator)| *operator);
        Self {
            version: full_version.minor,
            version_is_certain,
            version_is_known,
            full_version,
            is_exact: version_is_known
                && (overrides.version.is_some() || settings().all(is_that_release)),
            tokens: tokens(settings(), full_version.minor, gains_policies),
            gains_policies,
            namespace: homes
                .clone()
                .flatten()
                .next()
                .unwrap_or(default_home.clone()),
            namespace_is_certain: agreed(homes, default_home).is_some()
                && (in_sight || !operators.is_empty() || overrides.namespace.is_some()),
            vendor_scalers: overrides.vendor_scalers.clone(),
            restricts_secrets: agreed(restrictions, false),
            presence: match operators.first() {
                Some((object, _)) if watching && selecting => {
                    Presence::Watching(Arc::clone(object))
                }
                Some((object, _)) if watching && in_sight => {
                    Presence::OtherLabels(Arc::clone(object))
                }
                Some((object, _)) if in_sight => Presence::Elsewhere(Arc::clone(object)),
                None if related.unknown.is_none() && overrides.version.is_none() => {
                    Presence::Absent
                }
                _ => Presence::Unseen,
            },
        }
    }

    /// The Deployment of the operator that serves the namespace.
    pub fn operator(&self) -> Option<&Object> {
        match &self.presence {
            Presence::Watching(operator) => Some(operator),
            _ => None,
        }
    }

    /// That operator with its settings, if its release acts on those of [`POLICIES_SINCE`].
    pub fn policies(&self) -> Option<(&Key, &Operator)> {
        let object = self.operator().filter(|_| self.version >= POLICIES_SINCE)?;
        Some((&object.key, object.operator()?))
    }

    pub fn has_vendor_scaler(&self, name: &str) -> bool {
        self.vendor_scalers
            .as_ref()
            .is_some_and(|globs| globs.is_match(name))
    }

    /// Whether `fix` may make an edit that the releases from `since` on accept. A guess never edits.
    pub fn surely_has(&self, since: Version) -> bool {
        let oldest = if self.version_is_known {
            self.version
        } else {
            OLDEST_COVERED
        };
        self.version_is_certain && since <= oldest
    }

    /// Whether this KEDA is at least `version`; `None` if that cannot be told.
    pub fn is_at_least(&self, version: Version) -> Option<bool> {
        self.version_is_certain.then_some(self.version >= version)
    }
}

/// Keeps the items that pass, if there are any, and says whether there were.
fn narrow<T>(items: &mut Vec<T>, passes: impl Fn(&T) -> bool) -> bool {
    let any = items.iter().any(&passes);
    items.retain(|item| !any || passes(item));
    any
}

/// The one value that every operator has, or the default if there is no operator.
fn agreed<T: PartialEq>(mut values: impl Iterator<Item = Option<T>>, default: T) -> Option<T> {
    let Some(first) = values.next() else {
        return Some(default);
    };
    values
        .all(|value| value == first)
        .then_some(first)
        .flatten()
}

fn tokens<'a>(
    operators: impl Iterator<Item = &'a Operator>,
    version: Version,
    is_upgrade: bool,
) -> Option<Tokens> {
    if version < POLICIES_SINCE {
        return Some(Tokens::Legacy);
    }

    // An older operator's settings say nothing of a newer one's, unless they are carried over.
    let stated = operators.map(|operator| {
        let is_older = operator
            .version
            .is_some_and(|own| own.minor < POLICIES_SINCE);
        operator
            .tokens
            .as_ref()
            .filter(|_| is_upgrade || !is_older)
            .map(Some)
    });
    let stated = agreed(stated, None).flatten().cloned();
    if !is_upgrade {
        return stated;
    }
    let mut tokens = stated.unwrap_or(Tokens::For(Vec::new()));
    if let Tokens::For(audiences) = &mut tokens {
        audiences.push(Audience {
            audience: Text::new_static(VAULT_AUDIENCE),
            ..Audience::default()
        });
    }
    Some(tokens)
}

fn watches(operator: &Operator, namespace: &str) -> bool {
    match &operator.watch_namespaces {
        Setting::Is(list) if !matches!(list.as_str(), "" | "\"\"") && !namespace.is_empty() => {
            list.split(',').any(|watched| watched == namespace)
        }
        _ => true,
    }
}

fn home(object: &Object, operator: &Operator, overrides: &Overrides) -> Option<Text> {
    match &operator.cluster_object_namespace {
        Setting::Is(namespace) if !namespace.is_empty() => Some(namespace.clone()),
        Setting::Is(_) => Some(
            overrides
                .namespace
                .as_ref()
                .unwrap_or(&object.key.namespace)
                .clone(),
        ),
        Setting::Unknown => overrides.namespace.clone(),
    }
}
