use physics_core::{Frame, StepStats};

/// What a frame gives out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct StepOutput {
    /// How many steps the race has now taken.
    pub frame: Frame,
    /// The laps that each car has completed, by slot.
    pub laps: Vec<u8>,
    /// How much work the physics took.
    pub work: StepStats,
}
