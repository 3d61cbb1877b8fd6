//! The most that a race holds.

/// The most cars in one race.
pub const MAX_CARS: usize = 8;
/// The most weather patches at one time.
pub const MAX_PATCHES: usize = 50;
