//! What a renderer and a mixer are told.

use std::collections::BTreeMap;

use rollback::*;

use crate::toy::*;

/// Each player's horn sounds in a frame in which its input is not what it was.
#[derive(Default)]
struct Horns {
    state: (u32, [u8; 2]),
}

impl Simulation for Horns {
    type Input = u8;
    type State = (u32, [u8; 2]);
    /// Each who sounded, with its input. A third sounds by itself, unless player 1 is pressing 7.
    type Output = Vec<(usize, u32)>;

    fn step(&mut self, inputs: &[u8]) -> Result<Self::Output, SimulationError> {
        let (frame, last) = self.state;
        self.state = (frame + 1, inputs.try_into()?);
        let changed = (0..2).filter(|&player| inputs[player] != last[player]);
        let clock = (frame % 10 == 1 && inputs[1] != 7).then_some((2, frame));
        Ok(changed.map(|player| (player, inputs[player].into())).chain(clock).collect())
    }

    fn save(&self) -> Self::State {
        self.state
    }

    fn load(&mut self, state: &Self::State) -> Result<(), SimulationError> {
        self.state = *state;
        Ok(())
    }

    fn encode(&self, (frame, last): &Self::State) -> Result<Vec<u8>, SimulationError> {
        Ok([&frame.to_le_bytes()[..], last].concat())
    }

    fn decode(&mut self, _: &[u8]) -> Result<(), SimulationError> {
        Err("nobody catches up here".into())
    }
}

fn press(player: PeerId, frame: Frame) -> u8 {
    (frame.0 / [7, 20][player.index()]) as u8
}

/// Plays a match, and shows each of player 0's ticks to a function.
fn watch(mut see: impl FnMut(&Session<Horns>, &Tick<Horns>)) {
    let settings = Settings::new(2).with_frames(300);
    let mut sessions =
        [0, 1].map(|id| Session::new(Horns::default(), settings, PeerId(id)).unwrap());
    let mut link = steady_link(80);
    for now in (0..500).map(at) {
        let tick = tick_all(&mut sessions, &mut link, now, press).remove(0).unwrap();
        see(&sessions[0], &tick);
    }
    assert!(sessions[0].settled_frame() == Frame(300) && sessions[0].stats().rollbacks >= 10);
}

#[test]
fn what_was_predicted_and_not_cancelled_is_what_settles() {
    let (mut shown, mut rollbacks) = (BTreeMap::new(), 0);
    watch(|session, tick| {
        assert_eq!(tick.rolled_back_to, tick.cancelled.first().map(|(frame, _)| *frame));
        rollbacks += u64::from(tick.rolled_back_to.is_some());
        for (frame, output) in &tick.cancelled {
            assert_eq!(shown.remove(frame).as_ref(), Some(output));
        }
        for (frame, output) in session.predicted(tick) {
            assert_eq!(shown.insert(frame, output.clone()), None);
        }
        assert_eq!(shown.len() as u32, session.current_frame().0);
        assert!(tick.settled.iter().all(|settled| shown[&settled.frame] == settled.output));
        assert_eq!(rollbacks, session.stats().rollbacks);
    });
}

#[test]
fn a_sound_starts_at_once_and_only_once_and_a_wrong_one_is_stopped() {
    let (mut started, mut stopped, mut real) = (Vec::new(), Vec::new(), Vec::new());
    watch(|session, tick| {
        let cues = session.cues(tick, Vec::clone);
        for &(frame, (player, _)) in &cues.start {
            assert!(player != 0 || frame + 1 == session.current_frame(), "{frame} sounded late");
        }
        started.extend(cues.start.into_iter().map(|(_, cue)| cue));
        stopped.extend(cues.stop.into_iter().map(|(_, cue)| cue));
        real.extend(tick.settled.iter().flat_map(|settled| settled.output.clone()));
    });
    // Player 1 starts to press 7 in frame 140, which is news to player 0 until after frame 141.
    assert_eq!(stopped, [(2, 141)]);
    real.extend(stopped);
    started.sort();
    real.sort();
    assert_eq!(started, real);
}

#[test]
fn the_previous_state_is_one_frame_older_and_leads_to_the_present_one() {
    watch(|session, _| {
        let (present, previous) = (session.simulation().state, session.previous_state());
        assert_eq!(
            previous.map(|previous| previous.0 + 1),
            Some(present.0).filter(|&frame| frame > 0)
        );
        if let Some(&(frame @ 3.., last)) = previous {
            assert_eq!(last[0], press(PeerId(0), Frame(frame - 1)));
        }
    });
}
