//! An engine as a simulation.

use rollback::{PeerId, Players, Simulation, SimulationError};
use serde::{Deserialize, Serialize};

use super::*;

/// Counts the players of each frame, up to ten.
#[derive(Clone, Serialize, Deserialize)]
struct Census(usize);

impl crate::Game for Census {
    type Input = ();
    type Output = bool;
    const VERSION: &'static str = "census 2";

    fn step(
        &mut self,
        world: &mut World,
        _: &[()],
        present: Players,
    ) -> Result<bool, SimulationError> {
        self.0 += present.len();
        Ok(world.step().map(|_| present.contains(PeerId(1)))?)
    }

    fn check(&self, _: &World) -> Result<(), String> {
        (self.0 <= 10).then_some(()).ok_or("too many".into())
    }

    fn is_over(&self, _: &World) -> bool {
        self.0 >= 4
    }
}

fn census() -> Engine<Census> {
    Engine::new(yard(), Census(0), Policy::Sealed, None).unwrap()
}

#[test]
fn the_game_is_told_who_is_present_and_says_when_it_is_over() {
    let mut engine = census();
    assert!(engine.step(&[(); 3]).unwrap() && !engine.is_over());
    assert!(!engine.step_with_presence(&[(); 3], Players::all(1)).unwrap() && engine.is_over());
    assert_eq!(engine.version(), format!("{}; census 2", crate::engine_version()));
}

#[test]
fn the_hash_and_the_report_cover_both_the_world_and_the_game() {
    let (start, mut counted, mut stepped) = (census(), census(), census());
    counted.game.0 = 1;
    stepped.world.step().unwrap();
    let hash = |engine: &Engine<Census>| engine.hash(&engine.save()).unwrap();
    assert!(
        hash(&start) == hash(&census())
            && hash(&start) != hash(&counted)
            && hash(&start) != hash(&stepped)
    );
    let [found] = &start.explain(&start.to_bytes().unwrap(), &counted.to_bytes().unwrap())[..]
    else {
        panic!()
    };
    assert_eq!(found.subject, "game");
}

#[test]
fn a_state_from_a_peer_passes_the_games_own_check() {
    let (mut ours, mut theirs) = (census(), census());
    for (count, loads) in [(10, true), (11, false)] {
        theirs.game.0 = count;
        assert_eq!(ours.decode(&theirs.encode(&theirs.save()).unwrap()).is_ok(), loads);
    }
    assert_eq!(ours.game.0, 10);
}
