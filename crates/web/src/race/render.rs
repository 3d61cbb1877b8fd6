//! A race's render frames, as typed arrays.

use js_sys::{Float32Array, Uint8Array};
use physics_core::{Pose, Quat, Vec3};
use race::{PartKind, PartShape, PenaltyCause, PenaltyPhase, Placement, RoundEnd};
use serde::Serialize;
use serde_wasm_bindgen::preserve;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::output::{Party, Standing};
use crate::mesh::{Mesh, floats, seven};

/// Of a cylinder.
const SIDES: u8 = 24;

#[wasm_bindgen(typescript_custom_section)]
const NAMES: &str = r#"
/** What a part of a car is for. */
export type PartKind = "chassis" | "body" | "tyre" | "roller" | "motor" | "battery" | "chip" | "weapon";
/** Why a car is being put back. */
export type PenaltyCause = "kill_zone" | "fall" | "off_route" | "stuck" | "overturned" | "wrong_way";
/** How far that has got. */
export type PenaltyPhase = "slowing" | "fading_out" | "fading_in";
"#;

/// One rigid thing to draw: a part of a car, a link or a projectile of its weapon, or an entity.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(super) struct Model {
    /// As its file gives it.
    name: String,
    /// The entity, or the part that it is or belongs to.
    owner: Party,
    /// What that part is for.
    part_kind: Option<PartKind>,
    /// What it collides as, in its own frame.
    meshes: Vec<Mesh>,
}

/// A race at one moment. A pose is seven numbers: a position, and then a rotation.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RenderFrame {
    /// How many steps the race has taken.
    frame: u32,
    /// For each of the race's `models`.
    #[serde(with = "preserve")]
    poses: Float32Array,
    /// For each model, 1 until it has broken or is gone.
    #[serde(with = "preserve")]
    is_present: Uint8Array,
    /// The pose of each car, by slot. −Z is forward.
    #[serde(with = "preserve")]
    car_poses: Float32Array,
    /// By slot.
    cars: Vec<CarFrame>,
    /// For each disc of fluid that was fired, a pose with +Y out of the surface, and then a radius.
    #[serde(with = "preserve")]
    puddles: Float32Array,
    /// The same for each patch of wet or snowy ground.
    #[serde(with = "preserve")]
    patches: Float32Array,
    /// What broke in the last five seconds.
    fragments: Vec<Fragments>,
    end: Option<RoundEnd>,
}

/// One car in a render frame.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct CarFrame {
    standing: Standing,
    speed_mps: f32,
    /// What is left in its battery.
    charge_pct: f32,
    /// For each part, from 0 to 1, where it breaks.
    #[serde(with = "preserve")]
    fatigue: Float32Array,
    /// For each part.
    #[serde(with = "preserve")]
    celsius: Float32Array,
    /// How many of its rivals' parts it has broken.
    destructions: u32,
    /// What it is going through, if it is being put back.
    penalty: Option<Penalty>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct Penalty {
    cause: PenaltyCause,
    phase: PenaltyPhase,
    frames_left: u8,
}

/// What is left of a part or an entity. It has no body: draw it flying from here.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct Fragments {
    owner: Party,
    /// When it broke.
    frame: u32,
    position: Vec3,
    rotation: Quat,
    velocity_mps: Vec3,
}

/// Each car's parts and then its weapon's nodes, and last the entities, as in [`placements`].
pub(super) fn models(race: &race::Race) -> Vec<Model> {
    let mut models = Vec::new();
    for (slot, (car, drawn)) in race.cars().zip(race.render_frame().cars).enumerate() {
        let parts = car.spec().parts();
        let model = |name: &str, part: usize, node| Model {
            name: name.into(),
            owner: Party::Car { slot, part },
            part_kind: Some(parts[part].kind()),
            meshes: parts[part].shapes().filter(|shape| shape.node == node).map(mesh).collect(),
        };
        models.extend(parts.iter().enumerate().map(|(at, part)| model(part.name(), at, None)));
        if let Some(weapon) = parts.iter().position(|part| part.kind() == PartKind::Weapon) {
            let nodes = drawn.weapon_nodes.iter().enumerate();
            models.extend(nodes.map(|(at, node)| model(&node.name, weapon, Some(at))));
        }
    }
    models.extend(race.track().course().entities.iter().enumerate().map(|(index, entity)| Model {
        name: entity.name.clone(),
        owner: Party::Entity { index },
        part_kind: None,
        meshes: entity.props.iter().map(Mesh::of_prop).collect(),
    }));
    models
}

fn placements(frame: &race::RenderFrame) -> impl Iterator<Item = Option<Placement>> {
    let cars = frame.cars.iter().flat_map(|car| {
        let nodes = car.weapon_nodes.iter().map(|node| node.placement);
        car.parts.iter().map(|part| part.placement).chain(nodes)
    });
    cars.chain(frame.entities.iter().map(|entity| entity.placement))
}

fn mesh(PartShape { shape, pose, material, .. }: PartShape) -> Mesh {
    let (vertices, triangles) = shape.triangles(SIDES);
    Mesh::new(&material.name, vertices.into_iter().map(|vertex| pose * vertex), &triangles)
}

impl RenderFrame {
    pub(crate) fn between(earlier: Option<&race::SavedRace>, now: &race::Race, share: f32) -> Self {
        let now = now.render_frame();
        Self::of(
            &earlier.map(|earlier| earlier.render_frame().interpolate(&now, share)).unwrap_or(now),
        )
    }

    pub(super) fn of(frame: &race::RenderFrame) -> Self {
        let poses =
            placements(frame).map(|placed| placed.map_or(Pose::IDENTITY, |placed| placed.pose));
        let disc = |pose, radius_m| seven(pose).into_iter().chain([radius_m]);
        let patches = frame.patches.iter().flat_map(|patch| {
            disc(
                Pose::from_parts(patch.position, Quat::from_rotation_arc(Vec3::Y, patch.normal)),
                patch.def.radius_m,
            )
        });
        Self {
            frame: frame.frame.0,
            poses: floats(poses.flat_map(seven)),
            is_present: Vec::from_iter(placements(frame).map(|placed| u8::from(placed.is_some())))
                [..]
                .into(),
            car_poses: floats(frame.cars.iter().flat_map(|car| seven(car.placement.pose))),
            cars: frame.cars.iter().map(CarFrame::of).collect(),
            puddles: floats(
                frame
                    .puddles
                    .iter()
                    .flat_map(|puddle| disc(puddle.placement.pose, puddle.radius_m)),
            ),
            patches: floats(patches),
            fragments: frame.fragments.iter().map(Fragments::of).collect(),
            end: frame.end,
        }
    }
}

impl CarFrame {
    fn of(car: &race::CarFrame) -> Self {
        Self {
            standing: Standing::of(&car.standing),
            speed_mps: car.placement.velocity.linear_mps.length(),
            charge_pct: car.charge_pct,
            fatigue: floats(car.parts.iter().map(|part| part.state.fatigue)),
            celsius: floats(car.parts.iter().map(|part| part.state.celsius)),
            destructions: car.destructions,
            penalty: car.penalty.map(|race::Penalty { cause, phase, frames_left, .. }| Penalty {
                cause,
                phase,
                frames_left,
            }),
        }
    }
}

impl Fragments {
    fn of(race::FragmentsFrame { owner, frame, placement, .. }: &race::FragmentsFrame) -> Self {
        Self {
            owner: Party::of(owner),
            frame: frame.0,
            position: placement.pose.translation,
            rotation: placement.pose.rotation,
            velocity_mps: placement.velocity.linear_mps,
        }
    }
}
