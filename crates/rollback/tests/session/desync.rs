//! Checksums, votes and reports.

use rollback::*;

use crate::toy::*;

/// The last player goes wrong in these frames.
fn one_faulty(settings: Settings, frames: std::ops::Range<u32>) -> Testbed<Toy> {
    let start =
        |id: PeerId| Toy::faulty(if id.0 + 1 == settings.players { frames.clone() } else { 0..0 });
    Testbed::new(settings, bad_link(), start).unwrap()
}

#[test]
fn wrong_predictions_on_a_slow_link_are_no_desync() {
    let mut settings = Settings::new(2).with_frames(400);
    (settings.input_delay, settings.checksum_interval) = (0, 1);
    let mut testbed = Testbed::new(settings, steady_link(150), |_| Toy::default()).unwrap();
    finish(&mut testbed, &[0, 1]);
    for (_, log) in testbed.logs() {
        assert!(log.stats.rollbacks > 20 && log.events.is_empty() && log.stats.desyncs == 0);
    }
}

#[test]
fn the_minority_is_named_and_the_report_leads_to_its_frame() {
    for (interval, agreed, compared) in [(120, 120, 240), (1, 200, 201)] {
        let mut settings = Settings::new(3).with_frames(900);
        settings.checksum_interval = interval;
        let mut testbed = one_faulty(settings, 200..201);
        let history = finish(&mut testbed, &[0, 1]);

        for (peer, log) in testbed.logs() {
            assert_eq!(
                log.events[0],
                Event::Desync { frame: Frame(compared), minority: vec![PeerId(2)] }
            );
            assert_eq!(log.outcome.clone().unwrap().unwrap().frame, Frame(900));
            let report = reports(log)[0];
            assert_eq!((report.agreed, report.diverged_in), (Frame(agreed), Some(Frame(200))));
            assert_eq!(report.peer == Some(PeerId(2)), peer != PeerId(2));
            assert_eq!(report.differences[0].field, "byte 4");
            let inputs = history.range(agreed..compared).map(|(_, inputs)| inputs.clone());
            assert_eq!(report.inputs::<Vec<u8>>().unwrap(), Vec::from_iter(inputs));
        }
        assert!(absences(&history, 2).last() < Some(&600));
    }
}

#[test]
fn with_no_strict_majority_the_match_is_void() {
    for players in [2, 4] {
        let start = |id: PeerId| Toy::faulty(if id.0 < players / 2 { 0..0 } else { 50..51 });
        let mut testbed = Testbed::new(Settings::new(players), bad_link(), start).unwrap();
        assert!(testbed.run(400, script));
        for (peer, log) in testbed.logs() {
            assert!(matches!(error(&testbed, peer.0), Error::Tied { frame: Frame(120) }));
            assert_eq!(reports(log)[0].diverged_in, Some(Frame(50)));
        }
    }
}

#[test]
fn the_third_desync_running_is_persistent() {
    let mut testbed = one_faulty(Settings::new(3).with_frames(1500), 50..u32::MAX);
    finish(&mut testbed, &[0, 1]);
    assert!(matches!(error(&testbed, 2), Error::PersistentDesync { .. }));
    assert_eq!(testbed.log(PeerId(2)).stats.desyncs, 3);
}

#[test]
fn the_anchor_catches_what_went_wrong_after_the_last_checksum() {
    let mut testbed = one_faulty(Settings::new(3).with_frames(130), 125..126);
    finish(&mut testbed, &[0, 1]);
    let [right, mended] = [0, 2].map(|peer| testbed.log(PeerId(peer)));
    assert_eq!(right.events[0], Event::Desync { frame: Frame(130), minority: vec![PeerId(2)] });
    assert_eq!(mended.outcome.clone().unwrap().ok(), right.outcome.clone().unwrap().ok());
}

/// Ends by its own state, and so at another frame if that is wrong.
struct Countdown(Toy);

impl Simulation for Countdown {
    type Input = Vec<u8>;
    type State = (u32, u64);
    type Output = ();

    fn step(&mut self, _: &[Vec<u8>]) -> Result<(), SimulationError> {
        self.0.mix += 1 + 30 * u64::from(self.0.faulty.contains(&self.0.frame));
        self.0.frame += 1;
        Ok(())
    }

    fn save(&self) -> (u32, u64) {
        self.0.save()
    }

    fn load(&mut self, state: &(u32, u64)) -> Result<(), SimulationError> {
        self.0.load(state)
    }

    fn encode(&self, state: &(u32, u64)) -> Result<Vec<u8>, SimulationError> {
        self.0.encode(state)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        self.0.faulty = 0..0;
        self.0.decode(bytes)
    }

    fn is_over(&self) -> bool {
        self.0.mix >= 200
    }
}

#[test]
fn peers_whose_matches_end_at_different_frames_find_it_out() {
    for (early, end) in [(&[2][..], 200), (&[0, 1], 170)] {
        let start = |id: PeerId| {
            Countdown(Toy::faulty(if early.contains(&id.0) { 130..131 } else { 0..0 }))
        };
        let mut testbed = Testbed::new(Settings::new(3), bad_link(), start).unwrap();
        assert!(testbed.run(1000, script));
        for (_, log) in testbed.logs() {
            assert_eq!(
                log.events[0],
                Event::Desync { frame: Frame(170), minority: vec![PeerId(2)] }
            );
            assert_eq!(log.outcome.clone().unwrap().unwrap().frame, Frame(end));
        }
    }
}

/// Leaves a count of its steps out of its saved state, and lets it matter in frame 20.
struct Forgetful(Toy, u64);

impl Simulation for Forgetful {
    type Input = Vec<u8>;
    type State = (u32, u64);
    type Output = u64;

    fn step(&mut self, inputs: &[Vec<u8>]) -> Result<u64, SimulationError> {
        self.1 += 1;
        self.0.mix ^= if self.0.frame == 20 { self.1 } else { 0 };
        self.0.step(inputs)
    }

    fn save(&self) -> (u32, u64) {
        self.0.save()
    }

    fn load(&mut self, state: &(u32, u64)) -> Result<(), SimulationError> {
        self.0.load(state)
    }

    fn encode(&self, state: &(u32, u64)) -> Result<Vec<u8>, SimulationError> {
        self.0.encode(state)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        self.0.decode(bytes)
    }
}

#[test]
fn a_sync_test_finds_state_that_is_not_saved() {
    let inputs = |frame| [script(PeerId(0), Frame(frame))];
    let (mut sound, mut plain) = (SyncTest::new(Toy::default(), 8).unwrap(), Toy::default());
    for frame in 0..50 {
        assert_eq!(sound.step(&inputs(frame)).unwrap(), plain.step(&inputs(frame)).unwrap());
    }

    let mut leaky = SyncTest::new(Forgetful(Toy::default(), 0), 8).unwrap();
    let error = (0..50).find_map(|frame| leaky.step(&inputs(frame)).err()).unwrap();
    assert!(
        error.to_string().contains("the states parted in frame 20\n  state byte 4: "),
        "{error}"
    );
}

#[test]
fn one_bad_frame_is_one_desync_since_it_is_not_played_again() {
    let mut settings = Settings::new(3).with_frames(500);
    settings.checksum_interval = 1;
    let mut testbed = one_faulty(settings, 130..131);
    testbed.start(PeerId(3), Toy::faulty(250..251)).unwrap();
    finish(&mut testbed, &[0, 1]);
    for log in [2, 3].map(|peer| testbed.log(PeerId(peer))) {
        assert!(matches!(log.outcome, Some(Ok(_))), "{:?}", log.outcome);
        assert_eq!(log.stats.desyncs, 1);
    }
}
