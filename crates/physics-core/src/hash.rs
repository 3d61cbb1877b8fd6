mod exact;

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{BodyKind, Error, Pose, Vec3, Velocity, World};

/// Rounds to the nearest thousandth, halves away from zero: metres become millimetres.
pub fn quantise(value: f32) -> Result<i64, Error> {
    let rounded = value.is_finite().then(|| (f64::from(value) * 1000.0).round() as i64);
    rounded.ok_or(Error::NotFinite { what: "a hashed value" })
}

/// A SHA-256 digest. It displays as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StateHash(pub [u8; 32]);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Hashes a world together with a game's own state. Every number goes in little-endian.
///
/// ```
/// # use physics_core::{Settings, StateHasher, World};
/// # let world = World::new(Settings::default())?;
/// let (score, fuel_l) = (3, 41.5);
/// let hash = StateHasher::exact().world(&world).integer(score).real(fuel_l).finish()?;
/// assert_ne!(hash, world.exact_hash());
/// # Ok::<(), physics_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct StateHasher {
    pub(crate) exact: bool,
    sha: Sha256,
    error: Option<Error>,
}

impl StateHasher {
    /// Hashes reals by their bits, and a world in everything: its settings, shapes and
    /// definitions, and all that a step or an edit can change.
    pub fn exact() -> Self {
        Self { exact: true, sha: Sha256::new(), error: None }
    }

    /// Hashes reals through [`quantise`], and a world by its frame and its moving bodies' poses
    /// and velocities. This hides drift of less than a millimetre.
    pub fn quantised() -> Self {
        Self { exact: false, ..Self::exact() }
    }

    /// Adds a whole number.
    pub fn integer(&mut self, value: u64) -> &mut Self {
        self.sha.update(value.to_le_bytes());
        self
    }

    /// Adds a real number.
    pub fn real(&mut self, value: f32) -> &mut Self {
        if self.exact {
            self.sha.update(value.to_le_bytes());
        } else {
            match quantise(value) {
                Ok(thousandths) => self.sha.update(thousandths.to_le_bytes()),
                Err(error) => self.error = Some(error),
            }
        }
        self
    }

    /// Adds three real numbers.
    pub fn vector(&mut self, vector: Vec3) -> &mut Self {
        self.reals(&vector.to_array())
    }

    /// Adds a world.
    pub fn world(&mut self, world: &World) -> &mut Self {
        if self.exact {
            exact::add_world(&mut self.sha, &world.parts);
            return self;
        }
        self.integer(world.frame().0.into());
        for (_, body) in world.bodies().filter(|(_, body)| body.kind != BodyKind::Fixed) {
            self.pose(&body.pose).velocity(&body.velocity);
        }
        self
    }

    /// The hash so far. It fails only if a quantised real was not finite.
    pub fn finish(&self) -> Result<StateHash, Error> {
        self.error.clone().map_or_else(|| Ok(self.digest()), Err)
    }

    pub(crate) fn digest(&self) -> StateHash {
        StateHash(self.sha.clone().finalize().into())
    }

    pub(crate) fn reals(&mut self, values: &[f32]) -> &mut Self {
        values.iter().fold(self, |hasher, &value| hasher.real(value))
    }

    #[cfg(feature = "rapier")]
    pub(crate) fn words(&mut self, words: &[u32]) -> &mut Self {
        words.iter().for_each(|word| self.sha.update(word.to_le_bytes()));
        self
    }

    pub(crate) fn pose(&mut self, pose: &Pose) -> &mut Self {
        self.vector(pose.translation).reals(&pose.rotation.to_array())
    }

    fn velocity(&mut self, velocity: &Velocity) -> &mut Self {
        self.vector(velocity.linear_mps).vector(velocity.angular_rad_s)
    }
}

/// # Hashes
impl World {
    /// The [exact](StateHasher::exact) hash of this world alone.
    pub fn exact_hash(&self) -> StateHash {
        StateHasher::exact().world(self).digest()
    }

    /// The [quantised](StateHasher::quantised) hash of this world alone.
    pub fn state_hash(&self) -> StateHash {
        StateHasher::quantised().world(self).digest()
    }
}
