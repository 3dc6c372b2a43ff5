//! Sorted lists, for what is gathered once and then read in order.
//!
//! A `BTreeMap` would do, but costs several times as much code for each type that it holds.

/// In order, and each once.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    fn sort<T: Ord>(mut items: Vec<T>) -> Vec<T> {
        items.sort_unstable();
        items.dedup();
        items
    }
    sort(Vec::from_iter(items))
}

/// In the order of the keys. The values of one key keep their order.
pub fn grouped<K: Ord, V>(entries: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by(|(a, _), (b, _)| a.cmp(b));
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in entries {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_are_dropped_wherever_they_stand() {
        assert_eq!(distinct(["b", "a", "c", "b", "a"]), ["a", "b", "c"]);
    }

    #[test]
    fn a_group_keeps_the_order_of_its_values() {
        let groups = grouped((0..100).rev().map(|number| (number % 2, number)));
        let from = |first| Vec::from_iter((0..=first).rev().step_by(2));
        assert_eq!(groups, [(0, from(98)), (1, from(99))]);
    }
}
