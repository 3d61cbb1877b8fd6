//! `cargo bench -p conformance --bench worlds`: the memory that each of many races on one track
//! adds. It reads Linux's `/proc`.

#![allow(clippy::print_stdout, reason = "a benchmark reports")]

mod memory;

use std::error::Error;

use conformance::Fleet;
use memory::resident_mb;
use race::{Race, RaceDef};
use track_collision::Fixture;

const WORLDS: usize = 100;

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let def = RaceDef::new(Fixture::Jungle.track(Some(8))?, Fleet::Mixed.cars(8));
    let run_half = || {
        let mut races =
            (0..WORLDS / 2).map(|_| Race::new(def.clone())).collect::<Result<Vec<_>, _>>()?;
        for _ in 0..60 {
            races.iter_mut().try_for_each(|race| race.step(&[]).map(drop))?;
        }
        Ok::<_, race::Error>(races)
    };
    let before_mb = resident_mb()?;
    // Each thread allocates from an arena of its own, so what the import freed hides nothing.
    let halves = std::thread::scope(|scope| {
        [scope.spawn(run_half), scope.spawn(run_half)].map(|half| half.join())
    });
    let each_mb = (resident_mb()? - before_mb) / WORLDS as f64;

    let counts = def.registry.as_ref().ok_or("no registry")?.counts();
    println!(
        "{WORLDS} races share {} batches of {} shapes in memory",
        counts.batches, counts.keyed
    );
    println!("each adds {each_mb:.2} MB  (≤ 2)");
    halves.into_iter().try_for_each(|half| Ok(half.map_err(|_| "a thread panicked")?.map(drop)?))
}
