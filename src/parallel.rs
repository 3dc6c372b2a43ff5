//! Spreads a command's work over the cores.

use std::{iter, thread};

/// How many items a thread takes at a time. Fewer are not worth a thread.
const SHARE: usize = 512;

/// As [`Iterator::map`], in order, but a batch at a time on every core.
pub fn map<T: Sync, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(&T) -> R + Sync,
) -> impl Iterator<Item = R> {
    let mut items = items.into_iter();
    let batches = iter::from_fn(move || {
        let mut batch: Vec<T> = items.by_ref().take(SHARE).collect();
        if batch.len() == SHARE {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            batch.extend(items.by_ref().take(SHARE * (cores - 1)));
        }
        let run = |share: &[T]| share.iter().map(&work).collect::<Vec<R>>();
        let mut shares = batch.chunks(SHARE);
        let own = shares.next()?;
        Some(thread::scope(|scope| {
            let others: Vec<_> = shares.map(|share| scope.spawn(|| run(share))).collect();
            let mut results = run(own);
            for other in others {
                results.extend(
                    other
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
            results
        }))
    });
    batches.flatten()
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_every_item_in_order() {
        for count in [0, 1, super::SHARE, 9999] {
            assert!(
                super::map(0..count, |number| number * 2).eq((0..count).map(|number| number * 2))
            );
        }
    }
}
