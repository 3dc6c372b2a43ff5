//! The ScaledObjects and ScaledJobs that a change to another object can reach.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    index::Index,
    installation::{Installation, Overrides},
    model::{Body, Key, Kind, Object, Relation, Text},
    world::Files,
};

/// Those in `index` that read `changed`, directly or through an authentication or a workload, or
/// that scale the same workload. There is no limit on their number.
pub fn dependents(changed: &Object, index: &Index, overrides: &Overrides) -> BTreeSet<Key> {
    let through = match changed.key.kind {
        Kind::Secret | Kind::ConfigMap => readers(&changed.key, index, overrides),
        _ => Vec::new(),
    };
    let links = through.iter().map(|reader| &***reader).chain([changed]);
    let users = links.flat_map(|link| index.all_related(&leads_to_users(link)));
    let reached = users.chain(through.iter().copied());
    reached
        .filter(|user| user.scaled().is_some() && user.key != changed.key)
        .map(|user| user.key.clone())
        .collect()
}

fn leads_to_users(object: &Object) -> Relation {
    let key = object.key.clone();
    match &object.body {
        _ if key.kind.is_authentication() => Relation::Uses(key),
        Body::Hpa(hpa) => Relation::Scales(Key::new(
            hpa.target_kind.clone(),
            key.namespace,
            hpa.target_name.clone(),
        )),
        _ => Relation::Scales(key),
    }
}

/// The authentications, workloads and ScaledJobs that name a Secret or ConfigMap.
fn readers<'a>(source: &Key, index: &'a Index, overrides: &Overrides) -> Vec<&'a Arc<Object>> {
    let looks_there = |authentication: &&Arc<Object>| {
        let (own, complete) = (&authentication.key.namespace, false);
        *own == source.namespace || {
            let keda = Installation::serving(authentication, &Files { index, complete }, overrides);
            keda.namespace == source.namespace
                && (own.is_empty() || keda.restricts_secrets != Some(false))
        }
    };
    let anywhere = Key {
        namespace: Text::default(),
        ..source.clone()
    };
    let authentications = index.all_related(&Relation::Reads(anywhere));
    let pods = index.all_related(&Relation::Reads(source.clone()));
    authentications.filter(looks_there).chain(pods).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::{authentication, deployment, document, objects, scaled_object};

    const READS_BROKER: &str = "secretTargetRef: [{parameter: host, name: broker, key: url}]";

    fn reached(changed: &str, stored: &str) -> Vec<Text> {
        let index = objects(stored).into_iter().collect();
        let keys = dependents(&objects(changed)[0], &index, &Overrides::default());
        keys.into_iter().map(|key| key.name).collect()
    }

    fn secret(name: &str, namespace: &str) -> String {
        let metadata = format!("name: {name}, namespace: {namespace}");
        document("v1", "Secret", &metadata, "")
    }

    #[test]
    fn a_secret_reaches_those_that_read_it_by_any_way() {
        let user = scaled_object("triggers: [{authenticationRef: {name: auth}}]");
        let pod = "containers: [{name: app, envFrom: [{secretRef: {name: broker}}]}]";
        let job = format!("spec: {{jobTargetRef: {{template: {{spec: {{{pod}}}}}}}}}");
        for stored in [
            authentication(READS_BROKER) + &user,
            deployment(pod) + &user,
            document("keda.sh/v1alpha1", "ScaledJob", "name: worker", &job),
        ] {
            assert_eq!(reached(&secret("broker", "default"), &stored), ["worker"]);
            for unrelated in [
                secret("other", "default"),
                secret("broker", "shop"),
                secret("broker", "keda"),
                secret("broker", "default").replace("Secret", "ConfigMap"),
            ] {
                assert!(reached(&unrelated, &stored).is_empty(), "{unrelated}");
            }
        }
    }

    #[test]
    fn a_shared_authentication_reads_in_kedas_namespace_and_has_any_number_of_users() {
        let kind = "ClusterTriggerAuthentication";
        let shared = authentication(READS_BROKER).replace("TriggerAuthentication", kind);
        let user = scaled_object(&format!(
            "triggers: [{{authenticationRef: {{name: auth, kind: {kind}}}}}]"
        ));
        let users = (0..100).map(|number| user.replace("worker", &format!("worker-{number}")));
        let stored = shared.clone() + &String::from_iter(users);
        assert_eq!(reached(&shared, &stored).len(), 100);
        assert_eq!(reached(&secret("broker", "keda"), &stored).len(), 100);
        assert!(reached(&secret("broker", "default"), &stored).is_empty());
    }

    #[test]
    fn a_keda_with_restricted_access_reads_every_secret_in_its_namespace() {
        let env = "env: [{name: KEDA_RESTRICT_SECRET_ACCESS, value: 'true'}]";
        let container = format!("{{name: keda-operator, image: 'keda:2.20.0', {env}}}");
        let spec = format!("spec: {{template: {{spec: {{containers: [{container}]}}}}}}");
        let metadata = "name: keda-operator, namespace: keda";
        let stored = document("apps/v1", "Deployment", metadata, &spec)
            + &authentication(READS_BROKER)
            + &scaled_object("triggers: [{authenticationRef: {name: auth}}]");
        assert_eq!(reached(&secret("broker", "keda"), &stored), ["worker"]);
    }
}
