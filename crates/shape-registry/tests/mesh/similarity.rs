use fastrand::Rng;
use shape_registry::{Fingerprint, FingerprintIndex, MeshDigest, Verdict};

use crate::shapes::Shape;

/// A fingerprint with these nine features, and a hash made of `id`.
fn print(id: u8, values: [u16; 9]) -> Fingerprint {
    let mut fingerprint = Shape::sheet().mesh().fingerprint(&[]);
    let [count, volume, area, x, y, z, barycenter @ ..] = values;
    let features = &mut fingerprint.features;
    (features.vertex_count, features.volume) = (count.into(), volume.into());
    (features.surface_area, features.aabb_dims) = (area.into(), [x, y, z]);
    (features.barycenter, fingerprint.primary) = (barycenter, MeshDigest([id; 32]));
    fingerprint
}

/// Nine features of 1000, but for one.
fn but(feature: usize, value: u16) -> [u16; 9] {
    std::array::from_fn(|at| if at == feature { value } else { 1000 })
}

#[track_caller]
fn check(a: &Fingerprint, b: &Fingerprint, score: u8, verdict: Verdict) {
    assert_eq!((a.compare(b).score, a.compare(b).verdict), (score, verdict));
    assert_eq!(a.compare(b), b.compare(a));
}

#[test]
fn a_difference_of_8_percent_in_every_feature_scores_92() {
    check(&print(0, [1000; 9]), &print(1, [920; 9]), 92, Verdict::Copy);
}

#[test]
fn the_worst_feature_decides_the_verdict() {
    let cases = [
        (1000, 100, Verdict::Copy),
        (891, 90, Verdict::Copy),
        (890, 89, Verdict::Review),
        (691, 70, Verdict::Review),
        (690, 69, Verdict::Pass),
        (0, 0, Verdict::Pass),
    ];
    for feature in 0..9 {
        for (value, score, verdict) in cases {
            check(&print(0, [1000; 9]), &print(1, but(feature, value)), score, verdict);
        }
    }
}

#[test]
fn zeros_agree_and_the_largest_features_do_not_overflow() {
    let (mut a, mut b) = (print(0, [0; 9]), print(1, [0; 9]));
    check(&a, &b, 100, Verdict::Copy);
    (a.features.volume, b.features.volume) = (u64::MAX, u64::MAX / 2);
    check(&a, &b, 50, Verdict::Pass);
}

#[test]
fn the_same_hash_is_exact_unless_the_versions_differ() {
    let (a, mut b) = (print(0, [1000; 9]), print(0, [999; 9]));
    check(&a, &b, 100, Verdict::Exact);
    b.version = 2;
    check(&a, &b, 0, Verdict::Pass);
}

#[test]
fn a_search_gives_the_hash_first_and_then_candidates_by_score() {
    let mut index = FingerprintIndex::default();
    assert_eq!(index.search(&print(0, [1000; 9])), []);
    index.insert("flatter", print(1, but(5, 800)));
    index.insert("denser", print(2, but(0, 1100)));
    index.insert("much denser", print(3, but(0, 1200)));
    index.insert("much thinner", print(4, but(1, 850)));
    index.insert("unlike", print(5, but(2, 500)));
    index.insert("renamed", print(6, [1000; 9]));
    index.insert("same", print(0, but(1, 0)));
    let mut newer = print(0, [1000; 9]);
    newer.version = 2;
    index.insert("newer", newer);

    let found = index.search(&print(0, [1000; 9]));
    assert_eq!(
        Vec::from_iter(found.iter().map(|&(&key, similarity)| (key, similarity.score))),
        [("same", 100), ("renamed", 100), ("denser", 91), ("flatter", 80)]
    );
}

#[test]
fn a_search_finds_every_copy_that_comparing_would() {
    let mut rng = Rng::with_seed(1);
    let prints = Vec::from_iter((0..=255).map(|id| {
        print(id, std::array::from_fn(|at| if at < 2 { rng.u16(80..130) } else { 1000 }))
    }));
    let mut index = FingerprintIndex::default();
    prints.iter().enumerate().for_each(|(at, print)| index.insert(at, print.clone()));
    for query in &prints {
        let mut found = Vec::from_iter(index.search(query).into_iter().map(|(&at, _)| at));
        found.sort_unstable();
        let is_copy = |&at: &usize| query.compare(&prints[at]).verdict <= Verdict::Copy;
        assert_eq!(found, Vec::from_iter((0..prints.len()).filter(is_copy)));
    }
}
