use std::collections::BTreeMap;
use std::sync::Mutex;

/// The results are in the order of the items.
pub(crate) fn on_every_core<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let next = || queue.lock().expect("taking an item cannot panic").next();
    let results = std::thread::scope(|scope| {
        let worker = || Vec::from_iter(std::iter::from_fn(next).map(|(at, item)| (at, work(item))));
        let workers = Vec::from_iter(
            (0..std::thread::available_parallelism().map_or(1, usize::from))
                .map(|_| scope.spawn(worker)),
        );
        BTreeMap::from_iter(
            workers.into_iter().flat_map(|worker| worker.join().expect("a check panicked")),
        )
    });
    results.into_values().collect()
}
