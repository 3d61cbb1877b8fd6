//! Finds the islands that have come to rest, and puts them to sleep.
//!
//! A body is *still* in a frame if it may sleep, and none of its points moves faster than
//!
//! ```text
//! 0.01 × min(the length unit, 10 × its radius) a second
//! ```
//!
//! An island falls asleep once all its bodies have been still for half a second, if nothing drives it, and
//! it is *held*: pushed by or joined to something that is not dynamic, or locked against gravity. One that
//! floats must be weightless, and not move at all. A kinematic body is an island by itself, and must
//! not move at all either.

use super::layout::Layout;
use super::report::Bond;
use super::sets::Sets;
use crate::sleep::SleepingIsland;
use crate::{
    Body, BodyId, ColliderId, Contact, ContactRules, ContactSurface, Error, Pose, Settings, Vec3,
    Velocity, World, WorldParts,
};

const STILL_SPEED: f32 = 0.01;
const RADII_PER_UNIT: f32 = 10.0;
/// Friction that is within this share of its limit still holds.
const GRIP_TOLERANCE: f32 = 1.05;

/// Half a second.
fn still_frames(settings: &Settings) -> u8 {
    (settings.frames_per_second / 2) as u8
}

/// Counts a frame in which a body went here from `before`. Returns whether it has been still for long enough.
pub(super) fn count_frame(
    body: &mut Body,
    before: &Pose,
    radius_m: f32,
    settings: &Settings,
) -> bool {
    let (unit_m, enough) = (settings.length_unit_m, still_frames(settings));
    let Velocity { linear_mps, angular_rad_s } = body.velocity;
    // Parting an overlap moves a body, and gives it no speed.
    let has_crept = |most_mps: f32| {
        let turn_rad = 2.0 * (body.pose.rotation * before.rotation.conjugate()).xyz().length();
        body.pose.translation.distance(before.translation) + turn_rad * radius_m
            > most_mps * settings.frame_s()
    };
    let most_mps = STILL_SPEED * unit_m.min(RADII_PER_UNIT * radius_m);
    let is_still = body.may_sleep
        && match body.is_dynamic() {
            true => {
                linear_mps.length() + angular_rad_s.length() * radius_m <= most_mps
                    && !has_crept(most_mps)
            }
            false => body.velocity == Velocity::default(),
        };
    body.still_frames = if is_still { body.still_frames.saturating_add(1).min(enough) } else { 0 };
    body.still_frames == enough
}

/// What is known of an island.
#[derive(Clone, Copy, Default)]
struct Verdict {
    is_restless: bool,
    is_held: bool,
    needs_holding: bool,
    /// Its place among those that fall asleep.
    number: Option<usize>,
}

#[derive(Default)]
pub(super) struct Rest {
    sets: Sets,
    /// By the first row of each island.
    verdicts: Vec<Verdict>,
}

impl Rest {
    /// Takes the islands that may sleep out of what a frame has left.
    pub(super) fn find(
        &mut self,
        state: &mut WorldParts,
        layout: &Layout,
        bonds: &[Bond],
    ) -> Vec<SleepingIsland> {
        self.judge(state, layout, bonds);
        let (Self { sets, verdicts }, mut islands) = (self, Vec::<SleepingIsland>::new());
        for row in 0..layout.ground() {
            let verdict = &mut verdicts[sets.first(row)];
            if !verdict.is_restless && (verdict.is_held || !verdict.needs_holding) {
                let number = *verdict.number.get_or_insert(islands.len());
                islands.resize_with(islands.len().max(number + 1), SleepingIsland::default);
                islands[number].bodies.push(layout.roles[row].id);
            }
        }
        if islands.is_empty() {
            return islands;
        }
        let WorldParts { bodies, colliders, contact_loads, contacts, sensor_touches, .. } = state;
        // What is between two bodies goes with the dynamic one, or else with the first.
        let mut number_of = |pair: [ColliderId; 2]| {
            let rows = pair.into_iter().filter_map(|id| bodies.row(colliders.get(id).ok()?.body));
            verdicts[sets.first(rows.min_by_key(|&row| !layout.roles[row].is_dynamic)?)].number
        };
        contact_loads.retain(|load| {
            number_of(load.colliders).map(|at| islands[at].contact_loads.push(*load)).is_none()
        });
        contacts.retain(|&contact| {
            number_of(contact.colliders)
                .map(|at| islands[at].contacts.push(Contact { started: false, ..contact }))
                .is_none()
        });
        sensor_touches.retain(|touch| {
            number_of([touch.sensor, touch.collider])
                .map(|at| islands[at].sensor_touches.push(*touch))
                .is_none()
        });
        islands
    }

    fn judge(&mut self, state: &WorldParts, layout: &Layout, bonds: &[Bond]) {
        let (Self { sets, verdicts }, roles) = (self, &layout.roles);
        let row_of = |id: ColliderId| {
            state.colliders.get(id).ok().and_then(|collider| state.bodies.row(collider.body))
        };
        let sensed = state.sensor_touches.iter().map(|touch| Bond {
            rows: [touch.sensor, touch.collider].map(|id| row_of(id).unwrap_or(layout.ground())),
            has_pushed: false,
        });
        let joined =
            layout.whole.joints(layout).map(|link| Bond { rows: link.bodies, has_pushed: true });
        sets.reset(roles.len());
        verdicts.clear();
        verdicts.resize(roles.len(), Verdict::default());
        for Bond { rows: [a, b], has_pushed } in bonds.iter().copied().chain(sensed).chain(joined) {
            let (own, other) = if roles[a].is_dynamic { (a, b) } else { (b, a) };
            if roles[other].is_dynamic {
                sets.join([own, other]);
            } else {
                verdicts[own].is_held |= has_pushed;
                verdicts[own].is_restless |=
                    other != layout.ground() && state.bodies[other].velocity != Velocity::default();
            }
        }
        for link in layout.whole.joints(layout) {
            let is_driven = state.joints[link.joint]
                .def
                .motor
                .is_some_and(|motor| motor.target_speed != 0.0 && motor.max_effort > 0.0);
            link.bodies
                .into_iter()
                .filter(|&row| roles[row].is_dynamic)
                .for_each(|row| verdicts[row].is_restless |= is_driven);
        }
        for row in 0..layout.ground() {
            let (body, own) = (&state.bodies[row], verdicts[row]);
            let gravity_mps2 = state.settings.gravity_mps2 * body.gravity_scale;
            let has_weight = body.is_dynamic() && gravity_mps2 != Vec3::ZERO;
            let island = &mut verdicts[sets.first(row)];
            island.is_restless |=
                own.is_restless || body.still_frames < still_frames(&state.settings);
            island.is_held |= own.is_held || body.locks().linear(gravity_mps2) != gravity_mps2;
            island.needs_holding |= has_weight || body.velocity != Velocity::default();
        }
    }
}

impl World {
    pub(super) fn fall_asleep(&mut self, island: SleepingIsland) -> Result<(), Error> {
        for &id in &island.bodies {
            let body = self.parts.bodies.get_mut(id)?;
            (body.velocity, body.still_frames) = (Velocity::default(), 0);
        }
        let id = self.parts.islands.insert(island)?;
        self.lay_down(id)
    }

    /// A body of each sleeping island that has a contact which the rules would no longer let rest.
    pub(super) fn unsettled_by(&self, rules: &dyn ContactRules) -> Vec<BodyId> {
        let holds = |contact: &Contact| {
            let [Ok(a), Ok(b)] =
                contact.colliders.map(|id| self.collider(id).map(|collider| collider.def.surface))
            else {
                return false;
            };
            let (colliders, point, normal) = (contact.colliders, contact.point, contact.normal);
            let (friction, restitution) = (a.friction_with(&b), a.restitution_with(&b));
            let mut surface = ContactSurface {
                colliders,
                point,
                normal,
                friction,
                restitution,
                surface_velocities_mps: [Vec3::ZERO; 2],
            };
            rules.adjust(&mut surface);
            let grips = contact.friction_impulse_ns.length()
                <= GRIP_TOLERANCE * surface.friction * contact.normal_impulse_ns;
            let [first, second] = surface.surface_velocities_mps;
            rules.may_touch(colliders) && first == second && (grips || surface.friction >= friction)
        };
        let islands = self.parts.islands.iter().map(|(_, island)| island);
        islands
            .filter(|island| !island.contacts.iter().all(holds))
            .map(|island| island.bodies[0])
            .collect()
    }
}
