//! A carrier and its balanced wheels, which the solver takes as one body.
//!
//! A wheel is *balanced* if, with `c` its centre and `I` its inertia about the axle `x`:
//!
//! ```text
//! |c across x| ≤ 0.08 R      |I_yy − I_zz|, 2 |I_yz|, |I_xy| and |I_xz| ≤ 0.15 (I_yy + I_zz)
//! ```
//!
//! It is then taken as exactly so, which a hull that stands for a round mesh never quite is.

use crate::joint::Joint;
use crate::mass::{MassProperties, MassSum};
use crate::{Vec3, WorldParts};

const MAX_OFF_CENTRE: f32 = 0.08;
const MAX_UNEVENNESS: f32 = 0.15;

/// A carrier with its balanced wheels, as one body. It is all in the carrier's frame, with no wheel
/// steered or risen.
pub(super) struct Rig {
    /// Without the wheels' inertia about their axles.
    pub(super) mass: MassProperties,
    pub(super) hubs: Vec<Hub>,
}

pub(super) struct Hub {
    pub(super) row: usize,
    pub(super) joint: usize,
    /// From the rig's centre of mass to the wheel's, where it is mounted.
    pub(super) arm: Vec3,
    axle: Vec3,
    pub(super) mass_kg: f32,
    /// About the axle, and about any line across it.
    pub(super) inertia: f32,
    pub(super) tipping_inertia: f32,
}

impl Hub {
    pub(super) fn steered_axle(&self, joint: &Joint) -> Vec3 {
        let is_steered = joint.axle.is_some_and(|axle| axle.steer_rad != 0.0);
        if is_steered { joint.first_frame().rotation * Vec3::X } else { self.axle }
    }
}

impl Rig {
    /// `axles` holds the rows of each joint and of its wheel. None if there are none.
    pub(super) fn new(
        state: &WorldParts,
        carrier: usize,
        axles: impl Iterator<Item = (usize, usize)>,
    ) -> Option<Self> {
        let (mut sum, mut hubs) = (MassSum::default(), Vec::new());
        sum.add(state.bodies[carrier].mass);
        for (joint, row) in axles {
            let (mount, wheel) = (state.joints[joint].def.frames[0], &state.bodies[row].mass);
            let (inertia, centre) =
                (wheel.reconstruct_inertia_matrix(), Vec3::X * wheel.local_com.x);
            let (mass_kg, tipping_inertia) =
                (wheel.mass(), (inertia.y_axis.y + inertia.z_axis.z) / 2.0);
            sum.add(
                MassProperties::new(
                    centre,
                    mass_kg,
                    Vec3::new(0.0, tipping_inertia, tipping_inertia),
                )
                .transform_by(&mount),
            );
            hubs.push(Hub {
                row,
                joint,
                arm: mount * centre,
                axle: mount.rotation * Vec3::X,

                mass_kg,
                inertia: inertia.x_axis.x,
                tipping_inertia,
            });
        }
        let mass = sum.total()?;
        hubs.iter_mut().for_each(|hub| hub.arm -= mass.local_com);
        (!hubs.is_empty()).then_some(Self { mass, hubs })
    }
}

pub(super) fn is_balanced(mass: &MassProperties, radius_m: f32) -> bool {
    let inertia = mass.reconstruct_inertia_matrix();
    let (y, z) = (inertia.y_axis, inertia.z_axis);
    let is_even = [y.y - z.z, 2.0 * y.z, y.x, z.x]
        .iter()
        .all(|part| part.abs() <= MAX_UNEVENNESS * (y.y + z.z));
    is_even && mass.local_com.with_x(0.0).length() <= MAX_OFF_CENTRE * radius_m
}
