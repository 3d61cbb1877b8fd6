use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::table::Id;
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
    /// Hashes reals by their bits, and a world in all that a step can change.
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
        self.integer(world.frame().0.into());
        for (_, body) in world.bodies().filter(|(_, body)| body.kind != BodyKind::Fixed) {
            self.pose(&body.pose).velocity(&body.velocity);
        }
        if self.exact {
            self.structure(world);
            self.history(world);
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

    /// The settings, what exists, and all that an edit can change about it.
    fn structure(&mut self, world: &World) {
        let (parts, settings) = (&world.parts, world.settings());
        self.vector(settings.gravity_mps2).real(settings.length_unit_m);
        self.words(
            &[settings.sub_steps, settings.solver_iterations, settings.max_cuts].map(u32::from),
        );
        self.words(&[parts.bodies.issued(), parts.bodies.len() as u32]);
        for (id, body) in parts.bodies.iter() {
            let place = if body.kind == BodyKind::Fixed { Some(body.pose) } else { body.target };
            self.words(&[
                id.number(),
                body.kind as u32,
                body.enabled.into(),
                place.is_some().into(),
            ]);
            self.reals(&[
                body.damping.linear_per_s,
                body.damping.angular_per_s,
                body.gravity_scale,
            ]);
            self.vector(body.remainder_m)
                .vector(body.force_n)
                .vector(body.torque_nm)
                .real(body.mass.inv_mass);
            place.iter().fold(&mut *self, Self::pose);
        }
        self.words(&[parts.colliders.issued(), parts.colliders.len() as u32]);
        for (id, collider) in parts.colliders.iter() {
            let def = &collider.def;
            self.words(&[id.number(), collider.body.number(), collider.enabled.into()]);
            self.words(&[def.filter.member_of, def.filter.collides_with]).integer(def.user_data);
            self.reals(&[def.surface.friction, def.surface.restitution]);
        }
        self.words(&[parts.joints.issued(), parts.joints.len() as u32]);
        for (id, joint) in parts.joints.iter() {
            let motor = joint.def.motor.map(|motor| [motor.target_speed, motor.max_effort]);
            self.words(&[id.number(), motor.is_some().into()]).reals(&motor.unwrap_or_default());
        }
    }

    /// What the last frame left for the next.
    fn history(&mut self, world: &World) {
        let parts = &world.parts;
        for (_, joint) in parts.joints.iter() {
            self.reals(&joint.load);
        }
        self.integer(parts.contact_loads.len() as u64);
        for load in &parts.contact_loads {
            self.words(&load.colliders.map(Id::number));
            self.vector(load.arm).vector(load.normal);
            self.real(load.force.normal).vector(load.force.friction);
        }
        self.integer(parts.contacts.len() as u64);
        for contact in &parts.contacts {
            self.words(&contact.colliders.map(Id::number))
                .words(&[contact.started.into(), contact.times.0.into()]);
            self.vector(contact.point).vector(contact.normal).vector(contact.friction_impulse_ns);
            self.reals(&[contact.normal_impulse_ns, contact.slip_speed_mps]);
            for motion in &contact.before {
                self.vector(motion.centre_of_mass).velocity(&motion.velocity);
            }
        }
        self.integer(parts.sensor_touches.len() as u64);
        for touch in &parts.sensor_touches {
            self.words(&[touch.sensor.number(), touch.collider.number()]);
        }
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
