//! The KEDA that serves a namespace.

use std::sync::Arc;

use globset::GlobSet;

use super::{
    catalog::OLDEST_COVERED,
    model::{Object, Operator, Relation, Setting, Text},
    version::Version,
    world::{Doubt, World},
};

const DEFAULT_NAMESPACE: &str = "keda";
/// Where KEDA's chart, AKS's add-on and OpenShift's operator install it.
const USUAL_NAMESPACES: [&str; 3] = [DEFAULT_NAMESPACE, "kube-system", "openshift-keda"];

/// What the user says about KEDA, which wins over what its operator shows.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub version: Option<Version>,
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
    Absent,
    /// Out of sight, or vouched for by `--keda-version`.
    Unseen,
}

impl Installation {
    /// An empty namespace is that of a cluster-scoped object, which every operator serves.
    pub fn serving(namespace: &str, world: &dyn World, overrides: &Overrides) -> Self {
        let related = world.related(&Relation::Operators);
        let mut operators: Vec<_> = related
            .objects
            .iter()
            .filter_map(|object| Some((object, object.operator()?)))
            .collect();
        narrow(&mut operators, |(object, _)| {
            overrides.namespace.as_ref() == Some(&object.key.namespace)
        });
        let watching = narrow(&mut operators, |(_, operator)| watches(operator, namespace));
        // Anyone who may create a Deployment can name it `keda-operator`, but not in these.
        narrow(&mut operators, |(object, _)| {
            USUAL_NAMESPACES.contains(&&*object.key.namespace)
        });

        // Files seldom hold the operator; then the defaults are what the user expects.
        let in_sight = related.doubt.is_none_or(Doubt::is_unseen);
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

        let version_is_certain = overrides.version.is_some()
            || (in_sight && agreed(versions.clone(), Version::NEWEST).is_some());
        Self {
            version: overrides
                .version
                .or(versions.clone().flatten().next())
                .unwrap_or(Version::NEWEST),
            version_is_certain,
            version_is_known: version_is_certain
                && (overrides.version.is_some() || !operators.is_empty()),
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
                Some((object, _)) if watching => Presence::Watching(Arc::clone(object)),
                Some((object, _)) if related.doubt.is_none_or(Doubt::is_unseen) => {
                    Presence::Elsewhere(Arc::clone(object))
                }
                None if related.doubt.is_none() && overrides.version.is_none() => Presence::Absent,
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
