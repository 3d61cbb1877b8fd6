//! The examples' game, which has no physics: two teams pull a rope, until one side wins.

use rollback::{Frame, PeerId, Simulation, SimulationError};

pub(crate) struct TugOfWar {
    pub(crate) rope_cm: i32,
    pub(crate) winning_cm: i32,
}

/// Each player pulls for a share of the time, and the lower ones for more.
pub(crate) fn pulls(player: PeerId, frame: Frame) -> bool {
    frame.0 % 40 < 30 - 7 * u32::from(player.0)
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
        self.load(&rope_cm.clamp(-2 * self.winning_cm, 2 * self.winning_cm))
    }

    fn is_over(&self) -> bool {
        self.rope_cm.abs() >= self.winning_cm
    }
}
