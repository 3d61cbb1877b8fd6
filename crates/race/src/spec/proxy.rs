//! A *proxy* is one convex collider of a part, with its material and its measures.

use std::f64::consts::PI;

use physics_core::parry3d::bounding_volume::Aabb;
use physics_core::parry3d::shape::TypedShape;
use physics_core::{Pose, Quat, Shape, Vec3};
use shape_registry::{Areas, Mesh, exposed_areas};
use track_collision::{Material, MaterialTable, Scope};

use super::design::{AreasDef, ProxyDef, ShapeDef, metres, pose};
use super::error::{CarFault, count, within};

pub(super) const MAX_PROXIES: usize = 32;
pub(super) const MAX_HULL_POINTS: usize = 26;
/// No volume may pass this share of the shape's box. Its claims are held closer.
const MAX_FILL: f64 = 1.1;
/// To find what covers it, a cylinder is taken as a prism of this many sides.
const CYLINDER_SIDES: u8 = 24;

#[derive(Debug, Clone)]
pub(crate) struct Proxy {
    pub(crate) shape: Shape,
    /// Of the shape, in the car's frame.
    pub(crate) pose: Pose,
    /// Which of its part's pieces it is on, if not on the primary body.
    pub(crate) piece: Option<usize>,
    pub(crate) material: Material,
    pub(crate) volume_m3: f64,
    /// Of the shape, were it solid.
    pub(super) solid_m3: f64,
    pub(crate) mass_kg: f32,
    /// What no other proxy covers, or what its mesh has. In the shape's own axes.
    pub(crate) areas: Areas,
    /// Those of the bare shape, which is what a rival feels.
    pub(crate) outline: Areas,
    /// It is a hull that gives the areas of a mesh.
    pub(super) stands_for_a_mesh: bool,
}

impl Proxy {
    /// Proxies that move together, and so may cover each other. `origin` is their part's.
    pub(super) fn group(
        defs: &[ProxyDef],
        origin: Pose,
        piece: Option<usize>,
        materials: &MaterialTable,
    ) -> Result<Vec<Self>, CarFault> {
        count("proxies", defs.len(), 1, MAX_PROXIES)?;
        let whole = defs.iter().map(|def| Self::new(def, origin, piece, materials));
        let whole = whole.collect::<Result<Vec<_>, _>>()?;
        let mut proxies = whole.clone();
        for (at, (proxy, def)) in proxies.iter_mut().zip(defs).enumerate() {
            match &def.shape {
                ShapeDef::Hull { areas_mm2: Some(areas), .. } => proxy.areas = declared(areas)?,
                _ if whole.len() > 1 => proxy.cover(&whole, at)?,
                _ => {}
            }
        }
        Ok(proxies)
    }

    fn new(
        def: &ProxyDef,
        origin: Pose,
        piece: Option<usize>,
        materials: &MaterialTable,
    ) -> Result<Self, CarFault> {
        let refuse = |cause| CarFault::Material { name: def.material.clone(), cause };
        let (_, material) = materials.find(&def.material).map_err(|_| refuse("is unknown"))?;
        if material.scope == Scope::Tracks {
            return Err(refuse("is for tracks only"));
        }
        let (shape, turn, solid_m3, areas) = measure(&def.shape)?;
        let box_cm3 = f64::from(shape.parry().compute_local_aabb().volume()) * 1e6;
        let volume_cm3 = def.volume_cm3.unwrap_or(solid_m3 * 1e6);
        let volume_m3 = within("a proxy's volume_cm3", volume_cm3, 0.0..=MAX_FILL * box_cm3)? / 1e6;
        let mass_g = within(
            "a proxy's mass, in g,",
            volume_cm3 * f64::from(material.density_g_cm3),
            0.002..=1e6,
        )?;
        let pose = origin * pose(def.position_mm, def.axes)? * Pose::from_rotation(turn);
        let stands_for_a_mesh = matches!(def.shape, ShapeDef::Hull { areas_mm2: Some(_), .. });
        let (material, mass_kg) = (material.clone(), (mass_g / 1e3) as f32);
        Ok(Self {
            shape,
            pose,
            piece,
            material,
            volume_m3,
            solid_m3,
            mass_kg,
            areas,
            stands_for_a_mesh,
            outline: areas,
        })
    }

    /// Takes from its areas the share that lies inside the others.
    fn cover(&mut self, group: &[Self], at: usize) -> Result<(), CarFault> {
        let meshes = group.iter().map(|other| mesh(&other.shape, self.pose.inv_mul(&other.pose)));
        let meshes = meshes.collect::<Result<Vec<_>, _>>()?;
        let (bare, covered) = (exposed_areas(&meshes[at..=at])[0], exposed_areas(&meshes)[at]);
        self.areas.exposed_m2 *= covered.exposed_m2 / bare.exposed_m2;
        for (side, area) in self.areas.projected_m2.iter_mut().enumerate() {
            *area *= covered.projected_m2[side] / bare.projected_m2[side];
        }
        Ok(())
    }

    pub(crate) fn is_solid(&self) -> bool {
        !self.material.is_fluid()
    }

    /// Its bounding box in some frame of the car.
    pub(crate) fn bounds_in(&self, frame: Pose) -> Aabb {
        self.shape.parry().compute_aabb(&frame.inv_mul(&self.pose))
    }

    /// The middle of its shape, in the shape's own frame.
    pub(crate) fn middle(&self) -> Vec3 {
        self.shape.parry().compute_local_aabb().center()
    }

    /// How far it reaches along a direction, when its shape has this pose.
    pub(crate) fn reach_m(&self, pose: Pose, direction: Vec3) -> f32 {
        let furthest =
            self.shape.parry().as_support_map().map(|shape| shape.support_point(&pose, direction));
        furthest.unwrap_or(pose.translation).dot(direction)
    }

    /// How far it reaches from a hub's X axis.
    pub(super) fn radius_about_m(&self, hub: Pose) -> f32 {
        let pose = hub.inv_mul(&self.pose);
        let off_axle = |point: Vec3| (pose * point).with_x(0.0).length();
        match self.shape.parry().as_typed_shape() {
            TypedShape::Cylinder(cylinder) => off_axle(Vec3::ZERO) + cylinder.radius,
            _ => {
                self.shape.triangles(CYLINDER_SIDES).0.into_iter().map(off_axle).fold(0.0, f32::max)
            }
        }
    }
}

/// A shape, what turns it into its proxy's axes, and its volume and areas if solid and bare.
fn measure(def: &ShapeDef) -> Result<(Shape, Quat, f64, Areas), CarFault> {
    let areas =
        |exposed_m2, [x, y, z]: [f64; 3]| Areas { exposed_m2, projected_m2: [x, x, y, y, z, z] };
    Ok(match *def {
        ShapeDef::Box { size_mm } => {
            let (shape, [x, y, z]) = (Shape::cuboid(metres(size_mm)?)?, size_mm.map(|mm| mm / 1e3));
            let faces = [y * z, z * x, x * y];
            (shape, Quat::IDENTITY, x * y * z, areas(2.0 * faces.iter().sum::<f64>(), faces))
        }
        ShapeDef::Cylinder { diameter_mm, length_mm } => {
            let size = metres([diameter_mm, length_mm, 0.0])?;
            let (end, side) = (PI * diameter_mm * diameter_mm / 4e6, diameter_mm * length_mm / 1e6);
            let turn = Quat::from_rotation_arc(Vec3::Y, Vec3::X);
            let areas = areas(2.0 * end + PI * side, [side, end, side]);
            (Shape::cylinder(size.x / 2.0, size.y)?, turn, end * length_mm / 1e3, areas)
        }
        ShapeDef::Hull { ref points_mm, .. } => {
            count("a hull's points", points_mm.len(), 4, MAX_HULL_POINTS)?;
            let shape =
                Shape::hull(points_mm.iter().copied().map(metres).collect::<Result<_, _>>()?)?;
            let mesh = mesh(&shape, Pose::IDENTITY)?;
            let volume_m3 = mesh.volume().map_or(0.0, |volume| volume.m3);
            (shape, Quat::IDENTITY, volume_m3, exposed_areas(&[mesh])[0])
        }
    })
}

fn declared(def: &AreasDef) -> Result<Areas, CarFault> {
    let m2 = |mm2| Ok::<_, CarFault>(within("an area, in mm²,", mm2, 0.0..=1e7)? / 1e6);
    let mut areas = Areas { exposed_m2: m2(def.exposed)?, ..Areas::default() };
    for (area, mm2) in areas.projected_m2.iter_mut().zip(def.projected) {
        *area = m2(mm2)?;
    }
    Ok(areas)
}

fn mesh(shape: &Shape, pose: Pose) -> Result<Mesh, CarFault> {
    let (points, triangles) = shape.triangles(CYLINDER_SIDES);
    let points = points.into_iter().map(|point| (pose * point).as_dvec3().into()).collect();
    Mesh::new(points, triangles).map_err(|_| CarFault::Rule("a proxy has no surface"))
}
