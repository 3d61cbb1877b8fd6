//! Rollback sessions with real physics.

use std::time::Duration;

use conformance::net::NetRace;
use conformance::{Fleet, Scene};
use physics_core::{Pose, Vec3};
use race::{CarSpec, Input, Race, RaceDef, Recorder, Recording, SavedRace, Skill, StepOutput};
use rollback::*;
use track_collision::{Fixture, MaterialTable};

/// A race that is watched, and in which something may happen to the first car at one frame.
struct Meddled {
    race: Race,
    at: Option<u32>,
    /// Each frame in which it has simulated a shot, and a break. A rollback does not undo these.
    shots: Vec<u32>,
    breaks: Vec<u32>,
}

impl Meddled {
    fn new(race: Race, at: Option<u32>) -> Self {
        Self { race, at, shots: Vec::new(), breaks: Vec::new() }
    }
}

impl Simulation for Meddled {
    type Input = Input;
    type State = SavedRace;
    type Output = StepOutput;

    fn step(&mut self, inputs: &[Input]) -> Result<StepOutput, SimulationError> {
        if self.at == Some(self.race.frame().0) {
            self.race.place_car(0, Pose::from_translation(Vec3::new(4.0, 0.3, 0.0)), Vec3::ZERO)?;
        }
        let shots = |race: &Race| race.cars().map(|car| car.shots_fired()).sum::<usize>();
        let (before, output) = (shots(&self.race), self.race.step(inputs)?);
        self.shots.extend((shots(&self.race) > before).then_some(output.frame.0));
        self.breaks.extend(
            output.fragments.iter().any(|new| new.frame == output.frame).then_some(output.frame.0),
        );
        Ok(output)
    }

    fn save(&self) -> SavedRace {
        self.race.save()
    }

    fn load(&mut self, state: &SavedRace) -> Result<(), SimulationError> {
        self.race.load(state)
    }

    fn encode(&self, state: &SavedRace) -> Result<Vec<u8>, SimulationError> {
        self.race.encode(state)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        self.at = None;
        self.race.decode(bytes)
    }

    fn explain(&self, ours: &[u8], theirs: &[u8]) -> Vec<Difference> {
        self.race.explain(ours, theirs)
    }
}

fn race(cars: u8, laps: u8) -> Race {
    let track = Fixture::Oval.track(Some(cars)).unwrap();
    Race::new(RaceDef::new(track, Fleet::Light.cars(cars)).with_laps(laps)).unwrap()
}

fn link(latency_ms: u64, jitter_ms: u64, loss: f64) -> Link {
    let [latency, jitter] = [latency_ms, jitter_ms].map(Duration::from_millis);
    Link::new(Conditions::new(latency, jitter, loss), 1)
}

fn script(player: PeerId, frame: Frame) -> Input {
    let kick = [Skill::Boost, Skill::Brake][frame.0 as usize / 30 % 2];
    Input::skills((frame.0 % 30 == 7 * u32::from(player.0) + 2).then_some(kick))
}

/// Each peer has a race of its own, as on its own machine.
fn testbed(players: u8, frames: u32) -> Testbed<Race> {
    let settings = Settings::new(players).with_frames(frames);
    Testbed::new(settings, link(60, 20, 0.1), |_| race(players, 3)).unwrap()
}

/// Runs to the end, where all have one anchor, and had the first peer's hash for each frame since
/// `from`. Returns the first frame that the last peer settled without a break.
fn agree<S: Simulation<Input = Input>>(testbed: &mut Testbed<S>, from: u32) -> u32 {
    assert!(testbed.run(5000, script));
    let (first, mut unbroken) = (testbed.log(PeerId(0)), 0);
    for (peer, log) in testbed.logs() {
        assert_eq!(log.outcome.clone().unwrap().unwrap(), first.outcome.clone().unwrap().unwrap());
        for settled in log.settled.iter().filter(|settled| settled.frame.0 >= from) {
            assert_eq!(settled.hash, first.settled[settled.frame.0 as usize].hash, "{peer}");
        }
        let last_run = log.settled.chunk_by(|a, b| a.frame + 1 == b.frame).last();
        unbroken = last_run.unwrap()[0].frame.0;
    }
    unbroken
}

fn rejoined_at<S: Simulation>(log: &PeerLog<S>) -> u32 {
    let rejoined =
        |event: &Event| if let Event::Rejoined { from, .. } = event { Some(from.0) } else { None };
    log.events.iter().find_map(rejoined).unwrap()
}

#[test]
fn a_peer_frozen_for_300_frames_rejoins_and_agrees_for_600_more() {
    let mut testbed = testbed(3, 1000);
    testbed.run(60, script);
    testbed.freeze(PeerId(2), 300);
    assert!(agree(&mut testbed, 0) < 400);

    let log = testbed.log(PeerId(0));
    assert!(rejoined_at(log) < 400 && log.stats.rollbacks > 20 && log.stats.desyncs == 0);
    assert!(
        log.settled[400..]
            .iter()
            .all(|settled| settled.inputs[2] == script(PeerId(2), settled.frame))
    );
}

fn meddled(players: u8) -> Testbed<Meddled> {
    let start = |id: PeerId| Meddled::new(race(players, 3), (id.0 == players - 1).then_some(100));
    Testbed::new(Settings::new(players).with_frames(400), link(60, 20, 0.1), start).unwrap()
}

fn assert_names_the_first_car(log: &PeerLog<Meddled>) {
    let mut events = log.events.iter();
    let report = events
        .find_map(|event| if let Event::Report(report) = event { Some(report) } else { None });
    assert_eq!(report.unwrap().diverged_in, Some(Frame(100)));
    assert!(report.unwrap().differences[0].subject.ends_with("(car 0)"));
}

#[test]
fn a_corrupted_peer_among_three_is_named_and_recovers() {
    let mut testbed = meddled(3);
    agree(&mut testbed, 200);
    for (_, log) in testbed.logs() {
        let [Event::Desync { frame, minority }, ..] = &log.events[..] else {
            panic!("{:?}", log.events)
        };
        assert_eq!((*frame, &minority[..], log.stats.desyncs), (Frame(120), &[PeerId(2)][..], 1));
        assert_names_the_first_car(log);
        assert!(rejoined_at(log) < 300);
    }
}

#[test]
fn two_that_disagree_tie() {
    let mut testbed = meddled(2);
    assert!(testbed.run(500, script));
    assert!(
        testbed
            .logs()
            .all(|(_, log)| matches!(log.outcome, Some(Err(Error::Tied { frame: Frame(120) }))))
    );
}

#[test]
fn in_a_hosted_race_of_two_either_may_crash_or_desync_and_the_other_finishes() {
    for (odd, crashes) in [(0, true), (1, true), (0, false), (1, false)] {
        let start = |id: PeerId| Meddled::new(race(2, 3), (id.0 == odd && !crashes).then_some(100));
        let mut testbed =
            Testbed::hosted(Settings::new(2).with_frames(300), link(60, 20, 0.1), start).unwrap();
        testbed.run(100, script);
        if crashes {
            testbed.crash(PeerId(odd));
        }
        assert!(testbed.run(500, script));

        let [host, other, odd] =
            [PeerId::HOST, PeerId(1 - odd), PeerId(odd)].map(|id| testbed.log(id));
        let anchor = |log: &PeerLog<Meddled>| log.outcome.clone().unwrap().unwrap();
        assert_eq!(
            (anchor(other), other.settled.len(), other.stats.desyncs),
            (anchor(host), 300, 0)
        );
        if !crashes {
            assert_eq!(anchor(odd), anchor(host));
            assert_names_the_first_car(odd);
        }
    }
}

#[test]
fn a_player_who_joins_at_frame_170_ends_with_the_offline_hash() {
    for is_hosted in [false, true] {
        let conditions = link(60, 20, 0.1).conditions;
        let race = NetRace {
            is_hosted,
            conditions,
            join_at: Some(Frame(170)),
            ..NetRace::new(Scene::SKILLS, 2, 330)
        };
        let results = race.simulate(|_| {}).unwrap();
        let report = race.report(&results).unwrap();
        assert!(
            report.agrees() && report.absent.is_empty() && report.settled_hashes.len() == 2,
            "{report:?}"
        );
        // Its absence changed the race, and so did its inputs once it was there.
        for players in [1, 2] {
            assert_ne!(
                NetRace::new(Scene::SKILLS, players, 330).report(&[]).unwrap().offline_hash,
                report.offline_hash
            );
        }
    }
}

#[test]
fn a_hosts_recording_of_a_race_seeks_and_verifies() {
    let settings = Settings::new(2).with_frames(100);
    let mut testbed = Testbed::hosted(settings, link(20, 5, 0.1), |_| race(2, 3)).unwrap();
    testbed.record(PeerId::HOST).unwrap();
    assert!(testbed.run(300, script));
    let log = testbed.log(PeerId::HOST);
    let (recording, mut replay) = (MatchRecording::open(&log.recording).unwrap(), race(2, 3));
    recording.verify(&mut replay).unwrap();
    recording.seek(&mut replay, Frame(50)).unwrap();
    assert_eq!(replay.exact_hash().0, log.settled[49].hash.0);
    assert!(matches!(recording.verify(&mut race(2, 2)), Err(RecordingError::OtherVersion { .. })));
}

#[test]
fn a_late_spectator_matches_every_checksum() {
    let mut testbed = testbed(2, 500);
    testbed.run(200, script);
    testbed.start(PeerId(2), race(2, 3)).unwrap();
    assert_eq!(agree(&mut testbed, 0), 120);
    assert_eq!(testbed.log(PeerId(2)).stats.desyncs, 0);
}

#[test]
fn a_mispredicted_lap_is_never_delivered_as_settled() {
    let mut start = race(2, 1);
    let gate = *start.route().start();
    let pose = start.cars().nth(1).unwrap().primary().pose();
    let short_of_the_line = pose.translation - gate.forward * 0.15 - gate.up * 0.045;
    start.place_car(1, Pose::from_parts(short_of_the_line, pose.rotation), gate.forward).unwrap();

    let mut settings = Settings::new(2).with_frames(20);
    settings.input_delay = 0;
    let mut testbed = Testbed::new(settings, link(200, 0, 0.0), |_| start.clone()).unwrap();
    let brakes = |player, frame: Frame| {
        Input::skills((player == PeerId(1) && frame.0 < 8).then_some(Skill::Brake))
    };
    let mut was_predicted = false;
    while !testbed.run(1, brakes) {
        let shown = testbed.session(PeerId(0)).unwrap().simulation();
        was_predicted |= shown.cars().any(|car| car.finished_at().is_some());
    }
    let settled = &testbed.log(PeerId(0)).settled;
    assert!(was_predicted && settled.len() == 20);
    assert!(settled.iter().all(|settled| settled.output.finished.is_empty()));
}

#[test]
fn early_wrong_predictions_on_a_300_ms_round_trip_are_no_desync() {
    let mut settings = Settings::new(2).with_frames(150);
    (settings.input_delay, settings.checksum_interval) = (0, 1);
    let mut testbed = Testbed::new(settings, link(150, 0, 0.0), |_| race(2, 3)).unwrap();
    agree(&mut testbed, 0);
    assert!(testbed.logs().all(|(_, log)| log.stats.rollbacks >= 4 && log.events.is_empty()));
}

#[test]
fn races_that_differ_outside_their_state_do_not_start() {
    let edits: [fn(&mut RaceDef); 3] = [
        |def| def.laps = 2,
        |def| def.registry = None,
        |def| {
            let standard = MaterialTable::default();
            let mut rubber = standard.find("rubber").unwrap().1.clone();
            rubber.strength.as_mut().unwrap().ultimate_mpa *= 2.0;
            let table = MaterialTable::new(standard.iter().cloned().chain([rubber])).unwrap();
            def.cars[0] = CarSpec::from_json(&def.cars[0].to_json(), &table).unwrap();
        },
    ];
    let plain = RaceDef::new(Fixture::Oval.track(Some(2)).unwrap(), Fleet::Light.cars(2));
    for edit in edits {
        let mut defs = [plain.clone(), plain.clone()];
        edit(&mut defs[1]);
        let start = |id: PeerId| Race::new(defs[id.index()].clone()).unwrap();
        let mut testbed = Testbed::new(Settings::new(2), link(10, 0, 0.0), start).unwrap();
        assert!(testbed.run(200, script));
        for (_, log) in testbed.logs() {
            assert!(
                matches!(log.outcome, Some(Err(Error::Mismatch { .. }))) && log.settled.is_empty()
            );
        }
    }
}

#[test]
fn a_peer_that_froze_records_the_real_race_up_to_there_and_then_gets_an_error() {
    let mut testbed = testbed(3, 450);
    [0, 2].into_iter().for_each(|id| testbed.record(PeerId(id)).unwrap());
    testbed.run(60, script);
    testbed.freeze(PeerId(2), 240);
    agree(&mut testbed, 0);
    let real = &testbed.log(PeerId(0)).settled;
    let record = |id| {
        let mut recorder = Recorder::new(race(3, 3)).unwrap();
        let steps = testbed
            .log(PeerId(id))
            .settled
            .iter()
            .try_for_each(|settled| recorder.step(&settled.inputs).map(drop));
        (steps, recorder.finish())
    };
    let convert = |id| {
        Recording::of_match(
            &MatchRecording::open(&testbed.log(PeerId(id)).recording).unwrap(),
            race(3, 3),
        )
    };

    let (steps, whole) = record(0);
    assert!(steps.is_ok() && whole.last_hash().0 == real[449].hash.0);
    assert!(convert(0).unwrap() == whole);

    let (steps, part) = record(2);
    assert!(matches!(steps, Err(race::RecordingError::Gap { .. })));
    assert_eq!(part.last_hash().0, real[part.frames().end().0 as usize - 1].hash.0);
    assert!(convert(2).unwrap_err().to_string().contains("lacks the frames"));
}

#[test]
fn a_race_passes_the_sync_test() {
    let (mut test, mut plain) = (SyncTest::new(race(2, 3), 4).unwrap(), race(2, 3));
    for frame in (0..90).map(Frame) {
        let inputs = [0, 1].map(|player| script(PeerId(player), frame));
        assert_eq!(test.step(&inputs).unwrap(), plain.step(&inputs).unwrap());
    }
}

#[test]
fn the_comparison_with_an_offline_race_can_fail() {
    let race = NetRace::new(Scene::LANES, 2, 50);
    let peers = race.simulate(|_| {}).unwrap();
    assert!(race.report(&peers).unwrap().agrees());
    assert!(!NetRace { seed: 2, ..race }.report(&peers).unwrap().agrees());
}

#[test]
fn rolling_back_across_a_shot_and_a_break_gives_the_offline_race() {
    for scene in [Scene::BATTLE, Scene::MELTDOWN] {
        let mut settings = Settings::new(2).with_frames(60);
        (settings.input_delay, settings.checksum_interval) = (0, 1);
        // Neither chip has a jump, but pressing it is mispredicted, so most frames are replayed.
        let input = |player: PeerId, frame: Frame| {
            let mut input = scene.input(physics_core::Frame(frame.0), player.index());
            input
                .events
                .extend(Input::skills(frame.0.is_multiple_of(2).then_some(Skill::Jump)).events);
            input
        };
        let start = |_| Meddled::new(scene.start().unwrap(), None);
        let mut testbed = Testbed::new(settings, link(70, 10, 0.1), start).unwrap();
        assert!(testbed.run(1000, input));

        let mut offline = scene.start().unwrap();
        for frame in (0..60).map(Frame) {
            offline.step(&[0, 1].map(|player| input(PeerId(player), frame))).unwrap();
        }
        let Meddled { race, shots, breaks, .. } = testbed.session(PeerId(0)).unwrap().simulation();
        // More were simulated than really happened, so some were rolled back.
        let fired: usize = offline.cars().map(|car| car.shots_fired()).sum();
        let broken =
            offline.cars().flat_map(|car| car.parts()).filter_map(|part| part.broken).count();
        assert!(
            (1..shots.len()).contains(&fired) && (1..breaks.len()).contains(&broken),
            "{}: {shots:?}, {breaks:?}",
            scene.name
        );
        assert_eq!(race.exact_hash(), offline.exact_hash());
        assert!(testbed.logs().all(|(_, log)| matches!(log.outcome, Some(Ok(_)))));
    }
}

#[test]
fn all_peers_end_a_race_by_its_own_rules_with_the_same_anchor() {
    let (scene, settings) = (Scene::COURSE, Settings::new(3));
    // No chip here has a slam, but pressing it is mispredicted.
    let input = |player: PeerId, frame: Frame| {
        let mut input = scene.input(physics_core::Frame(frame.0), player.index());
        input.events.extend(Input::skills(frame.0.is_multiple_of(9).then_some(Skill::Slam)).events);
        input
    };
    let mut testbed =
        Testbed::new(settings, link(70, 20, 0.1), |_| scene.start().unwrap()).unwrap();
    assert!(testbed.run(2000, input));

    let mut offline = scene.start().unwrap();
    while !offline.is_over() {
        offline.step(&scene.inputs(&offline)).unwrap();
    }
    for (_, log) in testbed.logs() {
        let anchor = log.outcome.clone().unwrap().unwrap();
        assert_eq!(
            (anchor.frame.0, anchor.checksum.0),
            (offline.frame().0, offline.exact_hash().0)
        );
        assert!(
            log.stats.rollbacks > 10 && log.settled.last().unwrap().output.end == offline.end()
        );
    }
}
