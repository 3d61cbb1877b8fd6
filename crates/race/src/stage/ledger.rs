//! What one system tells a later one about a car.

use physics_core::{ColliderId, Vec3};
use track_collision::RoutePlace;

use crate::setup::Setup;
use crate::spec::MAX_PARTS;

#[derive(Default)]
pub(crate) struct Ledger {
    /// By part.
    pub(crate) heat: [Inflow; MAX_PARTS],
    /// The fatigue that its parts have taken, and who gave it.
    pub(crate) harm: Vec<Harm>,
    /// The share of its drive that fluids take away.
    pub(crate) grip_loss: f32,
    /// Of its weapon, if that is a magnet and has been paid for.
    pub(crate) magnet_strength_n: f32,
    /// Its weapon has links, and power to turn them.
    pub(crate) drives_links: bool,
    /// Where it has driven, if it is competing.
    pub(crate) stride: Option<Stride>,
}

/// How a car's centre of mass moved in one frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stride {
    pub(crate) from: Vec3,
    pub(crate) to: Vec3,
    /// Of `to`.
    pub(crate) place: RoutePlace,
}

/// What reaches a part in one frame.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Inflow {
    pub(crate) energy_j: f32,
    pub(crate) power_w: f32,
    /// To surfaces, which stay at the air's temperature.
    pub(crate) contact_w_per_k: f32,
}

/// Whose doing some damage is. Of two that did as much, the first in this order gets the credit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// By slot. Its shots and fluids count as its own.
    Car(usize),
    Track,
}

impl Source {
    pub(crate) fn of(setup: &Setup, collider: ColliderId) -> Self {
        setup.owner(collider).map_or(Self::Track, |owner| Self::Car(owner.slot))
    }

    /// The same for a sensor, which may be a puddle.
    pub(crate) fn of_zone(setup: &Setup, zone: ColliderId) -> Self {
        let spilt = setup
            .cars
            .iter()
            .position(|car| car.discs.iter().flatten().any(|disc| disc.collider == zone));
        spilt.map_or(Self::of(setup, zone), Self::Car)
    }
}

/// Fatigue that a part took in this frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Harm {
    pub(crate) part: usize,
    pub(crate) source: Source,
    pub(crate) fatigue: f32,
}
