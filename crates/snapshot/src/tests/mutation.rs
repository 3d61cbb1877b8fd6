//! Hostile states, with every digest repaired. Set `MUTATIONS` to run more of them.

use super::*;
use crate::cbor::to_cbor;
use crate::diff;
use crate::envelope::Envelope;
use crate::stored::V2;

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
    let cases = cases();
    let [sealed, open] = [Policy::Sealed, open()].map(busy_rigged_yard);
    // Its hull and its mesh are written in full, the hull for two colliders.
    let mut grown = open.clone();
    let rock = hull(6, 0.0);
    for x in [2.0, 3.0] {
        add(&mut grown.world, BodyKind::Dynamic, [x, 0.4, 0.0], rock.clone());
    }
    add(&mut grown.world, BodyKind::Fixed, [0.0, 0.01, 0.0], ColliderDef::new(floor([1, 1])));
    let writers_and_readers = [[&sealed; 2], [&open; 2], [&open, &sealed], [&grown, &open]];
    let mut reached_the_last_check = 0;
    for case in 0..cases {
        let [writer, reader] = writers_and_readers[case as usize % 4];
        let (mut engine, before) = (reader.clone(), reader.to_bytes().unwrap());
        let mut random = Random(case.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let forged = try_forge(writer, |contents| mutate(&mut contents.native, &mut random));
        let Ok(bytes) = forged else { continue };
        let result = engine.load_state(&bytes);
        reached_the_last_check += u64::from(matches!(result, Ok(()) | Err(Error::TrialStep(_))));
        if result.is_ok() {
            assert!(diff(&before, &bytes).is_ok() && engine.to_bytes().is_ok(), "case {case}");
            (0..60).for_each(|_| _ = engine.world.step());
        } else {
            assert!(engine.to_bytes() == Ok(before), "case {case}");
        }
    }
    assert!(reached_the_last_check >= cases / 10, "only {reached_the_last_check} of {cases}");
}

/// One state has more than one packing, so a rare flip changes nothing that is unpacked.
#[test]
fn mutated_packing_is_refused_or_gives_the_same_state() {
    let (mut engine, mut random) = (busy_yard(open()), Random(1));
    let before = engine.to_bytes().unwrap();
    let honest = <Envelope>::read(&before).unwrap();
    for case in 0..cases() / 4 {
        let mut envelope = honest.clone();
        let at = random.below(envelope.packed.len());
        envelope.packed[at] ^= 1 << random.below(8);
        envelope.game_bytes = [envelope.game_bytes, 30_000_000][random.below(2)];
        match engine.load_state(&to_cbor("", &envelope).unwrap()) {
            Ok(()) => assert!(engine.to_bytes().unwrap() == before, "case {case}"),
            Err(error) => assert_eq!(error, Error::Digest, "case {case}"),
        }
    }
}

fn cases() -> u64 {
    std::env::var("MUTATIONS").map_or(600, |count| count.parse().unwrap())
}
