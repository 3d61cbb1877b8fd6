//! A game with no physics: two teams pull a rope, over a bad network, until one side wins.

use std::time::Duration;

use rollback::*;

const WINNING_CM: i32 = 500;

struct TugOfWar {
    rope_cm: i32,
}

impl Simulation for TugOfWar {
    /// Whether the player pulls.
    type Input = bool;
    type State = i32;
    /// Where the rope is.
    type Output = i32;

    fn step(&mut self, pulls: &[bool]) -> Result<i32, SimulationError> {
        let teams = pulls.iter().zip([1, -1].into_iter().cycle());
        self.rope_cm += teams.map(|(&pulls, side)| i32::from(pulls) * side).sum::<i32>();
        Ok(self.rope_cm)
    }

    fn save(&self) -> i32 {
        self.rope_cm
    }

    fn load(&mut self, state: &i32) -> Result<(), SimulationError> {
        self.rope_cm = *state;
        Ok(())
    }

    fn encode(&self, state: &i32) -> Result<Vec<u8>, SimulationError> {
        Ok(state.to_le_bytes().into())
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        let rope_cm = i32::from_le_bytes(bytes.try_into()?);
        self.load(&rope_cm.clamp(-2 * WINNING_CM, 2 * WINNING_CM))
    }

    fn is_over(&self) -> bool {
        self.rope_cm.abs() >= WINNING_CM
    }
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), Error> {
    let bad = Conditions::new(Duration::from_millis(80), Duration::from_millis(30), 0.2);
    let mut game = Testbed::new(Settings::new(4), Link::new(bad, 7), |_| TugOfWar { rope_cm: 0 })?;
    let pulls = |player: PeerId, frame: Frame| frame.0 % 40 < 30 - 7 * u32::from(player.0);

    game.run(200, pulls);
    game.freeze(PeerId(3), 300);
    assert!(game.run(10_000, pulls));

    for (player, log) in game.logs() {
        let Anchor { frame, checksum, .. } = log.outcome.clone().expect("the game has ended")?;
        println!("{player}: {} rollbacks, over at {frame}, {checksum:.8}", log.stats.rollbacks);
    }
    println!("{:?}", game.log(PeerId(3)).events);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
