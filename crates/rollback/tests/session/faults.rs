//! Seeded schedules of faults. The long run is ignored unless it is asked for.

use std::ops::Range;

use fastrand::Rng;
use rollback::*;

use crate::liar::{Gang, Trick};
use crate::toy::*;

/// Twenty seconds.
const FRAMES: u32 = 1200;
/// The default time-out is 120 ticks. A loss just before or after an outage lengthens it.
const SHORT_OUTAGE_TICKS: Range<u32> = 1..105;
const LONG_OUTAGE_TICKS: Range<u32> = 105..400;

/// A match with random settings, on a link that is bad in every way.
struct Schedule {
    random: Rng,
    settings: Settings,
    testbed: Testbed<Toy>,
    /// In a mild one every outage is short. In a harsh one they are long and overlap, and players
    /// crash, leave and restart.
    is_harsh: bool,
    /// A player who is not there at the start.
    joiner: Option<PeerId>,
    /// A path between players that never works.
    lasting_cut: Vec<(PeerId, PeerId)>,
}

impl Schedule {
    fn new(mode: Mode, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let players = random.u8(2..=8);
        let mut settings = Settings::new(players).with_frames(FRAMES);
        settings.input_delay = random.u32(0..=6);
        settings.rollback_window = random.choice([0, 2, 8, 8, 8, 20]).unwrap();
        settings.checksum_interval = random.choice([1, 7, 120]).unwrap();
        let mut conditions =
            Conditions::new(ms(random.u64(0..120)), ms(random.u64(0..40)), 0.25 * random.f64());
        (conditions.duplication, conditions.reordering) = (0.2 * random.f64(), 0.2 * random.f64());
        conditions.damage = 0.02 * random.f64();

        let joiner = Some(PeerId(random.u8(..players))).filter(|_| players > 2 && random.bool());
        (settings.start_within, settings.min_players) = match (mode, joiner) {
            (Mode::Peers, None) => (settings.start_within, Some(players)),
            _ => (ms(500), None),
        };
        let [a, b] = [(); 2].map(|()| PeerId(random.u8(..players)));
        // Two who are alone together, before the third joins, have nobody to go through.
        let has_relay = players - u8::from(joiner.is_some()) > 2;
        let lasting_cut =
            [(a, b), (b, a)][..if has_relay { random.usize(..3) } else { 0 }].to_vec();

        let link = Link::new(conditions, random.u64(..));
        let mut testbed = mode.with(settings, link, |_| Toy::default());
        joiner.inspect(|&joiner| testbed.crash(joiner));
        testbed.start(PeerId(players), Toy::default()).unwrap();
        let mut schedule =
            Self { random, settings, testbed, is_harsh: seed % 2 == 1, joiner, lasting_cut };
        schedule.heal();
        schedule
    }

    fn heal(&mut self) {
        self.testbed.link.heal();
        self.lasting_cut.iter().for_each(|&(from, to)| self.testbed.link.cut(from, to));
    }

    fn players(&self) -> Players {
        Players::all(self.settings.players)
    }

    /// Plays up to five faults. A cut is to or from `hub`, if there is one. No more than
    /// `most_fresh` players start afresh. Returns those who did.
    fn inflict(
        &mut self,
        hub: Option<PeerId>,
        most_fresh: usize,
        mut run: impl FnMut(&mut Testbed<Toy>, u32) -> bool,
    ) -> Players {
        let (players, mut fresh) = (self.players(), Players::from_iter(self.joiner));
        if let Some(joiner) = self.joiner {
            run(&mut self.testbed, self.random.u32(90..250));
            self.testbed.start(joiner, Toy::default()).unwrap();
        }
        for _ in 0..self.random.u8(1..=5) {
            let Self { random, testbed, is_harsh, .. } = self;
            let is_long = *is_harsh && random.bool();
            let ticks = random.u32(if is_long { LONG_OUTAGE_TICKS } else { SHORT_OUTAGE_TICKS });
            // With a host the match does not wait, so an outage could outlast it.
            if hub.is_some() && testbed.now() + at(ticks) > at(FRAMES - 300) {
                break;
            }
            let [a, b] = [(); 2].map(|()| PeerId(random.u8(..players.len() as u8)));
            match random.u8(..if *is_harsh { 7 } else { 4 }) {
                1 if random.bool() => testbed.link.cut(a, hub.unwrap_or(b)),
                1 => testbed.link.cut(hub.unwrap_or(b), a),
                2 => testbed.link.partition([a]),
                3 => testbed.link.partition(players.iter().filter(|_| random.bool())),
                4 => testbed.crash(a),
                5 => testbed.leave(a),
                6 if (fresh | a).len() <= most_fresh => {
                    testbed.start(a, Toy::default()).unwrap();
                    fresh = fresh | a;
                    // If all have restarted, this may be a new match, and not the one that was watched.
                    if fresh == players {
                        testbed.start(PeerId(players.len() as u8), Toy::default()).unwrap();
                    }
                }
                _ => testbed.freeze(a, ticks),
            }
            run(testbed, ticks);
            if !self.is_harsh || self.random.bool() {
                self.heal();
                run(
                    &mut self.testbed,
                    self.random.u32(if self.is_harsh { 0..60 } else { 40..100 }),
                );
            }
        }
        self.heal();
        fresh
    }
}

/// Plays one schedule among peers. Returns whether any ended in an error.
fn among_peers(seed: u64) -> bool {
    let mut schedule = Schedule::new(Mode::Peers, seed);
    let players = schedule.players();
    // A majority that starts afresh, apart from the rest, may rightly begin another match.
    let most_fresh = players.len() / if schedule.joiner.is_some() { 2 } else { 1 };
    let fresh = schedule.inflict(None, most_fresh, |testbed, ticks| testbed.run(ticks, script));
    let Schedule { settings, mut testbed, is_harsh, joiner, .. } = schedule;
    assert!(testbed.run(60_000, script), "it hangs");

    let history = one_history(testbed.logs().map(|(_, log)| log));
    for (frame, inputs) in &history {
        for (player, input) in (0..).map(PeerId).zip(inputs) {
            // One who is slow to be heard may miss an open start, and join as the joiner does.
            let may_be_default = is_harsh || *frame < settings.input_delay || joiner.is_some();
            assert!(
                *input == script(player, Frame(*frame)) || (may_be_default && input.is_empty())
            );
        }
    }
    assert!(is_harsh || history[&(FRAMES - 1)].iter().all(|input| !input.is_empty()));
    for (_, log) in testbed.logs() {
        check_bounds(&settings, log);
        assert_eq!((log.stats.desyncs, log.stats.ignored.far_future), (0, 0));
        assert!(!log.events.iter().any(|event| matches!(event, Event::Equivocation { .. })));
    }
    let outcomes = Vec::from_iter(testbed.logs().filter_map(|(_, log)| log.outcome.clone()));
    let anchors = Vec::from_iter(outcomes.iter().flatten());
    assert!(anchors.iter().all(|anchor| *anchor == anchors[0] && anchor.frame == Frame(FRAMES)));
    for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
        use Error::*;
        let is_isolation =
            matches!(error, CutOff { .. } | NoSource { .. } | NoAnswer { .. } | MatchOver { .. });
        let is_all_there = players.iter().all(|id| testbed.session(id).is_some());
        assert!(is_harsh && is_isolation && (!fresh.is_empty() || !is_all_there), "{error}");
    }
    outcomes.len() > anchors.len()
}

/// Plays one schedule with a host, in which any players but one may be liars. Returns whether any was.
fn with_a_host(seed: u64) -> bool {
    let mut schedule = Schedule::new(Mode::Hosted, seed);
    let (players, random) = (schedule.players(), &mut schedule.random);
    let sure = (players - Players::from_iter(schedule.joiner)).iter().next().unwrap();
    let liars = Players::from_iter((players - sure).iter().filter(|_| random.u8(..3) == 0));
    let tricks = Vec::from_iter(liars.iter().map(|id| (id, random.choice(Trick::ALL).unwrap())));
    let gang = Gang::new(&mut schedule.testbed, &tricks, seed);
    schedule
        .inflict(Some(PeerId::HOST), players.len() - 1, |testbed, ticks| gang.run(testbed, ticks));
    let Schedule { settings, mut testbed, .. } = schedule;
    // A host starts when it first hears someone, which an outage may put off.
    let (now, frame) = (testbed.now(), testbed.host().unwrap().settled_frame());
    let late_start = now.saturating_sub(at(frame.0) + ms(1000));
    gang.run(&mut testbed, FRAMES + 300 - frame.0);

    let honest =
        Vec::from_iter((players - liars).iter().filter(|&id| testbed.session(id).is_some()));
    let judged = || honest.iter().copied().chain([PeerId(settings.players), PeerId::HOST]);
    let history = one_history(judged().map(|id| testbed.log(id)));
    let outcome = |id| testbed.log(id).outcome.clone().unwrap_or_else(|| panic!("{id} hangs"));
    if honest.is_empty() && testbed.log(PeerId::HOST).settled.is_empty() {
        return false;
    }
    for id in judged() {
        assert_eq!(outcome(id).unwrap(), outcome(PeerId::HOST).unwrap(), "{id}");
        check_bounds(&settings, testbed.log(id));
    }
    for &id in &honest {
        let log = testbed.log(id);
        let took = log.ended_at.unwrap() - late_start;
        assert!(took <= at(FRAMES).mul_f64(1.1), "{id} took {took:?}");
        assert!(log.stats.desyncs == 0 && !history[&(FRAMES - 1)][id.index()].is_empty());
        // Each input is its own, or a stand-in that repeats the last: never another's forgery.
        let mut last = &vec![];
        for (&frame, inputs) in &history {
            let input = &inputs[id.index()];
            assert!(*input == script(id, Frame(frame)) || input.is_empty() || input == last);
            last = input;
        }
    }
    !liars.is_empty()
}

/// The same with a relay, and honest players. Returns whether any ended in an error.
fn with_a_relay(seed: u64) -> bool {
    let mut schedule = Schedule::new(Mode::Relayed, seed);
    let players = schedule.players();
    schedule.inflict(Some(PeerId::HOST), players.len() - 1, |testbed, ticks| {
        testbed.run(ticks, script)
    });
    let Schedule { settings, mut testbed, is_harsh, .. } = schedule;
    assert!(testbed.run(60_000, script), "it hangs");
    one_history(testbed.logs().map(|(_, log)| log));
    testbed.logs().for_each(|(_, log)| check_bounds(&settings, log));
    let outcomes = Vec::from_iter(testbed.logs().filter_map(|(_, log)| log.outcome.clone()));
    let anchors = Vec::from_iter(outcomes.iter().flatten());
    assert!(anchors.iter().all(|anchor| *anchor == anchors[0] && anchor.frame == Frame(FRAMES)));
    // A relay has no state of its own, so it is lost if all who have it go.
    assert!(is_harsh || outcomes.len() == anchors.len(), "{outcomes:?}");
    outcomes.len() > anchors.len()
}

/// The bounds that the manual states.
fn check_bounds(settings: &Settings, log: &PeerLog<Toy>) {
    let Stats { most_states, most_inputs, most_hashes, .. } = log.stats;
    let players = usize::from(settings.players);
    assert!(most_states <= settings.rollback_window as usize + 101, "{most_states} states");
    assert!(most_inputs <= 3700 * players && most_hashes <= 1800 + 136 * players);
}

/// The share of the schedules for which `play` returns true.
fn share(seeds: Range<u64>, play: fn(u64) -> bool) -> f64 {
    let results =
        Vec::from_iter(seeds.map(|seed| std::panic::catch_unwind(|| play(seed)).map_err(|_| seed)));
    let failed = Vec::from_iter(results.iter().filter_map(|result| result.err()));
    assert_eq!(failed, [0; 0], "these seeds failed");
    results.iter().filter(|result| **result == Ok(true)).count() as f64 / results.len() as f64
}

#[test]
fn a_hundred_schedules_among_peers_end_with_one_history() {
    assert!((0.01..0.25).contains(&share(0..100, among_peers)));
}

#[test]
fn a_hundred_schedules_with_a_host_and_liars_end_on_time_with_its_hash() {
    assert!(share(0..100, with_a_host) > 0.5);
}

#[test]
fn a_hundred_schedules_with_a_relay_end_with_one_history() {
    assert!(share(0..100, with_a_relay) < 0.25);
}

#[test]
#[ignore = "it takes minutes"]
fn a_thousand_schedules_among_peers_end_with_one_history() {
    assert!((0.01..0.25).contains(&share(100..1100, among_peers)));
}

#[test]
#[ignore = "it takes minutes"]
fn a_thousand_schedules_with_a_host_or_a_relay_end_with_one_history() {
    assert!(share(100..1100, with_a_host) > 0.5 && share(100..1100, with_a_relay) < 0.25);
}

#[test]
fn a_long_match_holds_no_more_than_a_short_one() {
    for (mode, id) in
        [(Mode::Peers, 0), (Mode::Hosted, 0), (Mode::Hosted, HOST), (Mode::Relayed, HOST)]
    {
        let most = |frames| {
            let mut testbed =
                mode.with(Settings::new(3).with_frames(frames), steady_link(30), |_| {
                    Toy::default()
                });
            testbed.run(100, script);
            testbed.crash(PeerId(2));
            finish(&mut testbed, &[0, 1]);
            let Stats { most_states, most_inputs, most_hashes, .. } = testbed.log(PeerId(id)).stats;
            [most_states, most_inputs, most_hashes]
        };
        assert!(most(12_000).into_iter().zip(most(3_000)).all(|(long, short)| long <= short + 3));
    }
}
