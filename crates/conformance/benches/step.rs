//! `cargo bench -p conformance`: one frame in each kind of traffic, a save and load, and a hash.

use conformance::{Scene, StockRace};
use criterion::{BatchSize, Criterion};
use race::Race;

fn at_frame(scene: Scene, frame: u32) -> Race {
    let mut race = scene.start().unwrap();
    for _ in 0..frame {
        race.step(&scene.inputs(&race)).unwrap();
    }
    race
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let moments = [
        ("straight", Scene::LANES, 150),
        ("bend", Scene::LANES, 300),
        ("crowd", Scene::OPEN_ROAD, 330),
        ("crash", Scene::PILE_UP, 9),
        ("largest", Scene::LARGEST, 400),
    ];
    for (name, scene, frame) in moments {
        let race = at_frame(scene, frame);
        criterion.bench_function(&format!("step/{name}"), |bencher| {
            bencher.iter_batched_ref(
                || race.clone(),
                |race| race.step(&[]).unwrap(),
                BatchSize::SmallInput,
            );
        });
    }

    let mut race = at_frame(Scene::LANES, 300);
    let mut stock = StockRace::new(&race).unwrap();
    criterion.bench_function("step/stock", |bencher| bencher.iter(|| stock.step()));
    let mut saved = race.save_state();
    criterion.bench_function("save_and_load", |bencher| {
        bencher.iter(|| {
            race.save_into(&mut saved);
            race.load_own_state(&saved).unwrap();
        });
    });
    criterion.bench_function("exact_hash", |bencher| bencher.iter(|| race.exact_hash()));
    criterion.bench_function("encode", |bencher| bencher.iter(|| race.to_bytes().unwrap()));
    criterion.final_summary();
}
