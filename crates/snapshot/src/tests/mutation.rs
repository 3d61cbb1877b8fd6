//! Hostile states, with every digest repaired. Set `MUTATIONS` to run more of them.

use super::*;
use crate::stored::V2;
use crate::{Error, OpenLimits};

/// Both sides of the limits on input, and what lies beyond all of them.
const FLOATS: [f32; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    1e-40,
    1e-6,
    1e-4,
    0.3,
    99.0,
    999.0,
    -19_999.0,
    1e6,
    9e14,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

/// Every number in a tree.
fn numbers(value: &mut serde_cbor::Value) -> Vec<&mut serde_cbor::Value> {
    use serde_cbor::Value::{Array, Bool, Float, Integer, Map};
    match value {
        Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Map(fields) => fields.values_mut().flat_map(numbers).collect(),
        Bool(_) | Integer(_) | Float(_) => vec![value],
        _ => Vec::new(),
    }
}

/// Changes one value, id or flag, and leaves the rest decodable.
fn change_a_value(native: &mut Vec<u8>, random: &mut Random) {
    use serde_cbor::Value::{Bool, Float, Integer};
    let Ok(parts) = native::decode_parts::<V2>(native) else { return };
    let mut tree = serde_cbor::value::to_value(parts).unwrap();
    let mut numbers = numbers(&mut tree);
    match numbers.swap_remove(random.below(numbers.len())) {
        Bool(flag) => *flag = !*flag,
        Integer(number) => *number = [random.below(9) as i128, 255][random.below(8) / 7],
        Float(number) => {
            *number = [*number * -1.0, *number * 1e3, FLOATS[random.below(FLOATS.len())].into()]
                [random.below(5).min(2)]
        }
        _ => unreachable!(),
    }
    if let Ok(parts) = serde_cbor::value::from_value::<V2>(tree) {
        *native = native::encode_parts(&parts).unwrap();
    }
}

fn mutate(native: &mut Vec<u8>, random: &mut Random) {
    for _ in 0..=random.below(3) {
        let at = random.below(native.len());
        match random.below(8) {
            0 => native[at] ^= 1 << random.below(8),
            1 => native[at] = [0, 1, 250, 251, 253, 255][random.below(6)],
            _ => change_a_value(native, random),
        }
    }
}

#[test]
fn a_mutated_state_is_refused_whole_or_steps_without_a_panic() {
    let cases: u64 = std::env::var("MUTATIONS").map_or(600, |count| count.parse().unwrap());
    let engines = [Policy::Sealed, Policy::Open(OpenLimits::default())].map(busy_yard);
    let mut reached_the_last_check = 0;
    for case in 0..cases {
        let mut engine = engines[case as usize % 2].clone();
        let (before, mut random) =
            (engine.to_bytes(), Random(case.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let result = engine
            .load_state(&forge(&engine, |contents| mutate(&mut contents.native, &mut random)));
        reached_the_last_check += u64::from(matches!(result, Ok(()) | Err(Error::TrialStep(_))));
        match result {
            Ok(()) => (0..60).for_each(|_| _ = engine.world.step()),
            Err(_) => assert!(engine.to_bytes() == before, "case {case}"),
        }
    }
    assert!(reached_the_last_check >= cases / 10, "only {reached_the_last_check} of {cases}");
}
