//! The bounds that more than one part of the protocol relies on.

/// The largest encoded state that a player catches up from.
pub const MAX_SNAPSHOT_BYTES: usize = 4_194_304;
/// The largest that a spectator joins from.
pub const MAX_SPECTATOR_SNAPSHOT_BYTES: usize = 5_657_942;

/// Settled inputs and hashes are kept this long: half a minute, for a slow transfer to catch up on.
pub(crate) const HISTORY_FRAMES: u32 = 1800;
/// Every state at a multiple of this is a checkpoint: two seconds' worth is quick to replay.
pub(crate) const CHECKPOINT_INTERVAL: u32 = 120;
/// Peers settle at different moments, so each offers a few for a majority to have one in common.
pub(crate) const CHECKPOINTS_KEPT: usize = 3;

/// Settling between peers waits when this many polls are open, since each holds a state.
pub(crate) const MAX_OPEN_POLLS: usize = 64;
/// No honest peer sends this many hashes that have yet to be compared.
pub(crate) const MAX_HASHES_AHEAD: usize = 2 * MAX_OPEN_POLLS;

/// How many frames one who is behind simulates in a tick.
pub(crate) const MAX_STEPS_PER_TICK: usize = 4;
/// How far a hosted player's inputs may run ahead. It allows a round trip of nearly two seconds.
pub(crate) const MAX_LEAD_FRAMES: u32 = 120;
