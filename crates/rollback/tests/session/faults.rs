//! Seeded schedules of faults. The long run is ignored unless it is asked for.

use std::ops::Range;

use fastrand::Rng;
use rollback::*;

use crate::toy::*;

const FRAMES: u32 = 700;
/// The default time-out is 120 ticks. A loss just before or after an outage lengthens it.
const SHORT_OUTAGE_TICKS: Range<u32> = 1..105;
const LONG_OUTAGE_TICKS: Range<u32> = 105..400;

fn random_match(random: &mut Rng) -> (Settings, Link) {
    let mut settings = Settings::new(random.u8(2..=8)).with_frames(FRAMES);
    settings.input_delay = random.u32(0..=6);
    settings.rollback_window = random.choice([0, 2, 8, 8, 8, 20]).unwrap();
    settings.checksum_interval = random.choice([1, 7, 120]).unwrap();
    let mut conditions =
        Conditions::new(ms(random.u64(0..120)), ms(random.u64(0..40)), 0.25 * random.f64());
    (conditions.duplication, conditions.reordering) = (0.2 * random.f64(), 0.2 * random.f64());
    (settings, Link::new(conditions, random.u64(..)))
}

/// Plays one schedule. In a mild one every outage is short. In a harsh one they are long and
/// overlap, and peers crash and restart. Returns how many peers ended in an error.
fn play(seed: u64) -> usize {
    let mut random = Rng::with_seed(seed);
    let ((settings, link), is_harsh) = (random_match(&mut random), seed % 2 == 1);
    let mut testbed = Testbed::new(settings, link, |_| Toy::default()).unwrap();
    let (players, mut restarts) = (settings.players, 0);
    let mut remembering = Vec::from_iter((0..players).map(PeerId));
    testbed.start(PeerId(players), Toy::default()).unwrap();

    for _ in 0..random.u8(1..=5) {
        let ticks = random.u32(if is_harsh && random.clone().bool() {
            LONG_OUTAGE_TICKS
        } else {
            SHORT_OUTAGE_TICKS
        });
        let [a, b] = [(); 2].map(|()| PeerId(random.u8(..players)));
        match random.u8(..if is_harsh { 7 } else { 4 }) {
            0 => testbed.freeze(a, ticks),
            1 => testbed.link.cut(a, b),
            2 => testbed.link.partition([a]),
            3 => testbed.link.partition((0..players).map(PeerId).filter(|_| random.bool())),
            4 => testbed.crash(a),
            5 => testbed.leave(a),
            _ => {
                restarts += 1;
                testbed.start(a, Toy::default()).unwrap();
                remembering.retain(|&peer| peer != a);
                // If all have restarted, this may be a new match, and not the one that was watched.
                if remembering.is_empty() {
                    testbed.start(PeerId(players), Toy::default()).unwrap();
                }
            }
        }
        testbed.run(ticks, script);
        if !is_harsh || random.bool() {
            testbed.link.heal();
            testbed.run(random.u32(if is_harsh { 0..60 } else { 40..100 }), script);
        }
    }
    testbed.link.heal();
    assert!(testbed.run(40_000, script), "it hangs");

    let history = one_history(testbed.logs().map(|(_, log)| log));
    for (frame, inputs) in &history {
        for (player, input) in (0..).map(PeerId).zip(inputs) {
            let may_be_default = is_harsh || *frame < settings.input_delay;
            assert!(
                *input == script(player, Frame(*frame)) || (may_be_default && input.is_empty())
            );
        }
    }
    testbed.logs().for_each(|(_, log)| check_bounds(&settings, log));
    let outcomes = Vec::from_iter(testbed.logs().filter_map(|(_, log)| log.outcome.clone()));
    let anchors = Vec::from_iter(outcomes.iter().flatten());
    assert!(anchors.iter().all(|anchor| *anchor == anchors[0] && anchor.frame == Frame(FRAMES)));
    for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
        let is_isolation =
            matches!(error, Error::CutOff { .. } | Error::NoSource { .. } | Error::NoAnswer { .. });
        let is_all_there = (0..players).all(|id| testbed.session(PeerId(id)).is_some());
        assert!(is_harsh && is_isolation && (restarts > 0 || !is_all_there), "{error}");
    }
    outcomes.len() - anchors.len()
}

/// The bounds that the manual states.
fn check_bounds(settings: &Settings, log: &PeerLog<Toy>) {
    let Stats { most_states, most_inputs, most_hashes, desyncs, ignored, .. } = log.stats;
    let players = usize::from(settings.players);
    assert!(most_states <= settings.rollback_window as usize + 100, "{most_states} states");
    assert!(most_inputs <= 3700 * players && most_hashes <= 1800 + 136 * players);
    assert_eq!((desyncs, ignored.malformed, ignored.far_future), (0, 0, 0));
    assert!(!log.events.iter().any(|event| matches!(event, Event::Equivocation { .. })));
}

fn play_all(seeds: Range<u64>) {
    let play =
        |seed| std::panic::catch_unwind(|| play(seed)).unwrap_or_else(|_| panic!("seed {seed}"));
    let failed = seeds.clone().filter(|&seed| play(seed) > 0).count();
    assert!((1..seeds.count() / 4).contains(&failed), "{failed} schedules ended in an error");
}

#[test]
fn a_hundred_schedules_end_with_one_history() {
    play_all(0..100);
}

#[test]
#[ignore = "it takes a minute"]
fn a_thousand_schedules_end_with_one_history() {
    play_all(100..1100);
}

#[test]
fn a_long_match_holds_no_more_than_a_short_one() {
    let most = |frames| {
        let mut testbed =
            Testbed::new(Settings::new(3).with_frames(frames), steady_link(30), |_| Toy::default())
                .unwrap();
        testbed.run(100, script);
        testbed.crash(PeerId(2));
        finish(&mut testbed, &[0, 1]);
        let Stats { most_states, most_inputs, most_hashes, .. } = testbed.log(PeerId(0)).stats;
        [most_states, most_inputs, most_hashes]
    };
    assert!(most(12_000).into_iter().zip(most(3_000)).all(|(long, short)| long <= short + 3));
}
