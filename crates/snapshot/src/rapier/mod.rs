//! States of a plain Rapier world.

mod diff;
mod engine;
mod native;
mod policy;
mod shapes;
mod version;

use serde::{Deserialize, Serialize};

pub(crate) use diff::subjects;
pub use engine::{RapierEngine, RapierState};
pub use shapes::RapierRegistry;
pub use version::rapier_engine_version;

/// Rapier's settings are many, so they are only in the native part.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct NoConfig;

impl crate::envelope::Config for NoConfig {
    const MAGIC: &'static str = "backtrack-rapier-state";
    const VERSION: u32 = 1;
}
