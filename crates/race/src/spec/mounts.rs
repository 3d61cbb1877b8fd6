//! Puts each part on the chassis.

use std::collections::BTreeMap;

use physics_core::Pose;
use physics_core::frozen::Frozen;

use super::design::{Design, MountDef, PartDef, pose};
use super::error::{CarFault, count, within};
use super::{PartKind, Proxy};

const WHEELBASE_MM: f64 = 96.0;
const WHEELBASE_TOLERANCE_MM: f64 = 0.1;
/// The sine of 60°.
const MAX_AXLE_TILT: f64 = 0.866_025_403_784_438_6;

/// For each kind of part: how few and how many a car has, and the mounts that they go on.
pub(super) const KINDS: [(PartKind, usize, usize, &[&str]); 8] = [
    (PartKind::Chassis, 1, 1, &[]),
    (PartKind::Body, 1, 1, &["Mount_Body_F", "Mount_Body_RL", "Mount_Body_RC", "Mount_Body_RR"]),
    (PartKind::Tyre, 4, 4, &TYRE_SLOTS),
    (PartKind::Roller, 0, 6, &ROLLER_SLOTS),
    (PartKind::Motor, 1, 1, &["Mount_Motor"]),
    (PartKind::Battery, 1, 1, &["Mount_Battery"]),
    (PartKind::Chip, 0, 1, &["Mount_Chip"]),
    (PartKind::Weapon, 0, 1, &["Mount_Weapon"]),
];
const TYRE_SLOTS: [&str; 4] = ["Mount_Tire_FL", "Mount_Tire_FR", "Mount_Tire_RL", "Mount_Tire_RR"];
const ROLLER_SLOTS: [&str; 6] = [
    "Mount_Roller_FL",
    "Mount_Roller_FR",
    "Mount_Roller_CL",
    "Mount_Roller_CR",
    "Mount_Roller_RL",
    "Mount_Roller_RR",
];
/// One for each slot above.
const MAX_MOUNTS: usize = 18;

/// The chassis's mounts. Each is taken by one part at most.
pub(super) struct Slots<'a>(BTreeMap<&'a str, (Pose, bool)>);

impl<'a> Slots<'a> {
    pub(super) fn new(chassis: &'a PartDef) -> Result<Self, CarFault> {
        count("mounts", chassis.mounts.len(), 0, MAX_MOUNTS)?;
        let mut slots = BTreeMap::<&str, (Pose, bool)>::new();
        for mount in &chassis.mounts {
            let (name, pose) = (mount.name.as_str(), mount.pose()?);
            if !KINDS.iter().any(|kind| kind.3.contains(&name)) {
                return Err(fault(name, "no kind of part goes on a mount of this name"));
            } else if slots.contains_key(name) {
                return Err(fault(name, "it is given twice"));
            }
            for (other, (at, _)) in &slots {
                let gap_mm = f64::from(at.translation.distance(pose.translation)) * 1e3;
                within(&format!("its distance from {other:?}, in mm,"), gap_mm, 3.0..=4e3)
                    .map_err(|cause| fault(name, cause))?;
            }
            slots.insert(name, (pose, false));
        }
        let slots = Self(slots);
        slots.check_axles()?;
        Ok(slots)
    }

    fn check_axles(&self) -> Result<(), CarFault> {
        let mut z_mm = Vec::new();
        for name in TYRE_SLOTS {
            let (axle, _) = self.0.get(name).ok_or_else(|| fault(name, "it is missing"))?;
            let tilt = (axle.rotation * physics_core::Vec3::X).y.abs().into();
            within("the sine of its axle's tilt", tilt, 0.0..=MAX_AXLE_TILT)
                .map_err(|cause| fault(name, cause))?;
            z_mm.push(f64::from(axle.translation.z) * 1e3);
        }
        let range = WHEELBASE_MM - WHEELBASE_TOLERANCE_MM..=WHEELBASE_MM + WHEELBASE_TOLERANCE_MM;
        (0..2).try_for_each(|side| {
            within("the wheelbase, in mm,", z_mm[2 + side] - z_mm[side], range.clone()).map(drop)
        })
    }

    pub(super) fn check_reach(&self, chassis: &[Proxy]) -> Result<(), CarFault> {
        let bounds = super::part::bounds(chassis, Pose::IDENTITY);
        self.0.iter().try_for_each(|(name, (pose, _))| {
            let outside_mm =
                1e3 * pose.translation.distance(pose.translation.clamp(bounds.mins, bounds.maxs));
            within("its distance outside the chassis, in mm,", outside_mm.into(), 0.0..=30.0)
                .map(drop)
                .map_err(|cause| fault(name, cause))
        })
    }

    /// Takes a part's slot. Returns the slot's pose, and the part's.
    pub(super) fn take(&mut self, part: &PartDef) -> Result<(Pose, Pose), CarFault> {
        let names = slots_for(part);
        let mut offered = names.iter().copied().filter(|name| self.0.contains_key(name));
        let name = match (&part.slot, offered.next(), offered.next()) {
            (Some(name), ..) if names.contains(&name.as_str()) => name.as_str(),
            (Some(name), ..) => {
                return Err(fault(name, format!("this kind of part goes on {}", names.join(", "))));
            }
            (None, only, None) => only.unwrap_or(names[0]),
            (None, ..) => {
                return Err(CarFault::Rule("it fits several mounts, so it needs a `slot`"));
            }
        };
        let (slot, is_taken) =
            self.0.get_mut(name).ok_or_else(|| fault(name, "the chassis lacks it"))?;
        if std::mem::replace(is_taken, true) {
            return Err(fault(name, "another part is on it"));
        }
        let own = part
            .mounts
            .iter()
            .find(|own| own.fits(name))
            .ok_or_else(|| fault(name, "none of the part's own mounts fits it"))?;
        Ok((*slot, *slot * own.pose()?.inverse()))
    }
}

/// The slots for which a part's mesh may supply a mount. What a car's file lists always comes first.
pub(super) struct Wanted {
    slots: Vec<&'static str>,
    is_chassis: bool,
}

impl Wanted {
    pub(super) fn by(part: &PartDef, design: &Design) -> Self {
        let is_listed = |slot: &&str| part.mounts.iter().any(|own| own.fits(slot));
        let is_chassis = part.kind.thaw() == PartKind::Chassis;
        let riders = if is_chassis { &design.parts[..] } else { std::slice::from_ref(part) };
        let lacking =
            riders.iter().map(choices_for).filter(|choices| !choices.iter().any(is_listed));
        Self { slots: lacking.flatten().collect(), is_chassis }
    }

    pub(super) fn takes(&self, mount: &MountDef) -> bool {
        self.slots
            .iter()
            .any(|&slot| if self.is_chassis { mount.name == slot } else { mount.fits(slot) })
    }
}

/// The mount by which a part goes on the chassis.
pub(super) fn own_mount(part: &PartDef) -> Option<&MountDef> {
    let choices = choices_for(part);
    part.mounts.iter().find(|own| choices.iter().any(|slot| own.fits(slot)))
}

fn slots_for(part: &PartDef) -> &'static [&'static str] {
    KINDS.iter().find(|kind| kind.0 == part.kind.thaw()).map_or(&[], |kind| kind.3)
}

/// Those that its `slot` leaves.
fn choices_for(part: &PartDef) -> Vec<&'static str> {
    let is_meant = |name: &&str| part.slot.as_ref().is_none_or(|slot| slot == name);
    slots_for(part).iter().copied().filter(is_meant).collect()
}

impl MountDef {
    fn fits(&self, slot: &str) -> bool {
        slot.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    }

    pub(super) fn pose(&self) -> Result<Pose, CarFault> {
        pose(self.position_mm, self.axes).map_err(|cause| fault(&self.name, cause))
    }
}

fn fault(name: &str, cause: impl ToString) -> CarFault {
    CarFault::Mount { name: name.into(), cause: cause.to_string() }
}
