//! Which object before a change each object after it is.

use std::collections::{HashMap, HashSet};

use crate::{
    check::Checked,
    engine::model::{Key, fingerprint},
};

/// What an object is known by.
type Way<'a> = &'a dyn Fn(&Checked) -> Option<u64>;

/// For each new object, the position of its old self. Each way to know one is tried on those that are left.
pub fn of(old: &[Checked], new: &[Checked]) -> Vec<Option<usize>> {
    let cluster = |own: &Checked| own.unit.plan.destination.cluster.clone();
    let key = |own: &Checked| own.manifest.object.key.clone();
    // A renamed ScaledObject has the same target, and any other object the same spec.
    let purpose = |own: &Checked| {
        let Key {
            kind, namespace, ..
        } = key(own);
        let target = own
            .manifest
            .object
            .scaled()
            .and_then(|scaled| Some(scaled.scale_target_ref.as_ref()?.key(&namespace)));
        let spec = || {
            own.manifest
                .origin
                .node
                .get("spec")
                .map(|spec| spec.to_value())
        };
        fingerprint((kind, namespace, target.ok_or_else(spec)))
    };
    let [old_names, new_names] =
        [old, new].map(|all| HashSet::<_>::from_iter(all.iter().map(|own| cluster(own).name)));
    let is_renamed_cluster = |own: &Checked| {
        !old_names.contains(&cluster(own).name) || !new_names.contains(&cluster(own).name)
    };
    let ways: [Way; 7] = [
        &|own| Some(fingerprint((cluster(own), &own.unit.plan.name, key(own)))),
        &|own| Some(fingerprint((cluster(own), key(own)))),
        &|own| Some(fingerprint((cluster(own), purpose(own)))),
        &|own| Some(fingerprint((cluster(own).name, key(own)))),
        &|own| Some(fingerprint((cluster(own).name, purpose(own)))),
        &|own| is_renamed_cluster(own).then(|| fingerprint(key(own))),
        &|own| is_renamed_cluster(own).then(|| purpose(own)),
    ];
    let (mut pairs, mut taken) = (vec![None; new.len()], HashSet::new());
    for way in ways {
        let mut left = HashMap::<_, Vec<usize>>::new();
        for (at, own) in old
            .iter()
            .enumerate()
            .rev()
            .filter(|(at, _)| !taken.contains(at))
        {
            left.entry(way(own)).or_default().push(at);
        }
        for (own, pair) in new
            .iter()
            .zip(&mut pairs)
            .filter(|(_, pair)| pair.is_none())
        {
            *pair = way(own).and_then(|known_by| left.get_mut(&Some(known_by))?.pop());
            taken.extend(*pair);
        }
    }
    pairs
}
