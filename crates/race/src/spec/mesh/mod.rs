//! Turns a part's glTF file into what a car's file could have said itself: proxies, mounts, and the
//! links or projectiles of a weapon.

mod hull;
mod nodes;
mod wheel;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Component, Path, PathBuf};

use physics_core::Pose;
use physics_core::frozen::Frozen;
use shape_registry::{Mesh, exposed_areas};
use track_collision::{Limits, MeshFile};

use super::PartKind;
use super::design::{AreasDef, MeshDef, MountDef, PartDef, ProxyDef, ShapeDef, WeaponDef};
use super::error::{CarFault, count, within};
use super::mounts::{Wanted, own_mount};
use super::proxy::{MAX_HULL_POINTS, MAX_PROXIES};
use super::weapon::{MAX_LINKS, MAX_PROJECTILES};

/// Of a whole part.
const MAX_TRIANGLES: u64 = 100_000;

type Fault = Box<dyn Error>;

/// Where a car's meshes are.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Folder(&'a Path),
    /// By the names that the car gives them.
    Memory(&'a BTreeMap<String, Vec<u8>>),
}

impl Source<'_> {
    fn open(self, name: &str) -> Result<MeshFile, Fault> {
        let mut limits = Limits::default();
        limits.visual_triangles = MAX_TRIANGLES;
        match self {
            Self::Folder(folder) => {
                let path = PathBuf::from(name.replace('\\', "/"));
                let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
                if !path.components().all(stays) {
                    return Err("it must lie in or under the car's folder".into());
                }
                Ok(MeshFile::open(folder.join(path), &limits)?)
            }
            Self::Memory(files) => Ok(MeshFile::from_gltf(
                files.get(name).ok_or("it was not given with the car")?,
                &limits,
            )?),
        }
    }
}

/// A part's file, in metres.
struct Model<'a> {
    file: MeshFile,
    scale: f64,
    /// By mesh, as are the materials.
    names: Vec<String>,
    materials: Vec<&'a String>,
}

/// Fills a part in from its mesh. Returns the files that it read.
pub(super) fn fill(
    part: &mut PartDef,
    def: &MeshDef,
    wanted: &Wanted,
    source: Source,
) -> Result<Vec<PathBuf>, CarFault> {
    let refuse = |cause: Fault| CarFault::Mesh { file: def.file.clone(), cause: cause.to_string() };
    let model = Model::open(def, source).map_err(refuse)?;
    let found = nodes::mounts(&model.file, model.scale).filter(|mount| wanted.takes(mount));
    part.mounts.extend(found);

    let is_wheel = matches!(part.kind.thaw(), PartKind::Tyre | PartKind::Roller);
    let axle = own_mount(part).filter(|_| is_wheel).map(MountDef::pose).transpose()?;
    let fixed = model.take_pieces(&mut part.weapon).map_err(refuse)?;
    part.proxies.extend(model.proxies(&fixed, axle).map_err(refuse)?);
    Ok(model.file.files)
}

impl<'a> Model<'a> {
    fn open(def: &'a MeshDef, source: Source) -> Result<Self, Fault> {
        let mut file = source.open(&def.file)?;
        count("nodes with triangles", file.nodes.len(), 1, MAX_PROXIES)?;
        let names = Vec::from_iter((0..file.nodes.len()).map(|mesh| file.name_of(mesh)));
        let mut materials = vec![&def.material; names.len()];
        for (name, material) in &def.materials {
            let meant = nodes::matching(names.iter().map(String::as_str), name)?;
            meant.into_iter().for_each(|at| materials[at] = material);
        }
        let scale = within("its scale", def.scale.unwrap_or(1.0), 1e-6..=1e6)?;
        file.nodes
            .iter_mut()
            .flat_map(|node| node.vertices.as_flattened_mut())
            .for_each(|x| *x *= scale);
        Ok(Self { file, scale, names, materials })
    }

    /// Gives each link and projectile that has no proxy the node of its name. Returns the meshes
    /// that are left.
    fn take_pieces(&self, weapon: &mut Option<WeaponDef>) -> Result<Vec<usize>, Fault> {
        let (mut links, mut projectiles) = (Vec::new(), Vec::new());
        match weapon {
            Some(WeaponDef::Actuated { actuators }) => {
                links.extend(actuators.iter_mut().flat_map(|actuator| &mut actuator.links));
            }
            Some(WeaponDef::Launch { projectiles: all }) => projectiles.extend(all),
            _ => {}
        }
        links.retain(|link| link.proxies.is_empty());
        projectiles.retain(|projectile| projectile.proxy.is_none());
        count("links", links.len(), 0, MAX_LINKS)?;
        count("projectiles", projectiles.len(), 0, MAX_PROJECTILES)?;

        let names =
            links.iter().map(|link| &link.name).chain(projectiles.iter().map(|one| &one.name));
        let mut claimed = Vec::new();
        for name in names {
            let node = nodes::find(&self.file, name)?;
            if claimed.contains(&node) {
                return Err(format!("node {name:?} is used twice").into());
            }
            claimed.push(node);
        }
        let holders = nodes::holders(&self.file, &claimed);
        let held_by =
            |holder| Vec::from_iter((0..holders.len()).filter(|&at| holders[at] == holder));

        for (link, &at) in links.into_iter().zip(&claimed) {
            let (node, meshes) = (&self.file.named[at], held_by(Some(at)));
            count(&format!("meshes in link {:?}", link.name), meshes.len(), 1, MAX_PROXIES)?;
            link.proxies = self.proxies(&meshes, None)?;
            if link.axes.is_none() && link.position_mm == [0.0; 3] {
                (link.position_mm, link.axes) =
                    (nodes::position_mm(node, self.scale), Some(nodes::axes(node)));
            }
        }
        for (projectile, &at) in projectiles.into_iter().zip(&claimed) {
            let meshes = held_by(Some(at));
            count(&format!("meshes in projectile {:?}", projectile.name), meshes.len(), 1, 1)?;
            let centre_mm = nodes::position_mm(&self.file.named[at], self.scale);
            projectile.proxy =
                self.proxies(&meshes, None)?.pop().map(|proxy| centred(proxy, centre_mm));
        }
        Ok(held_by(None))
    }

    /// One for each of some meshes that move together: a hull with that mesh's volume and areas, or
    /// a cylinder if it is round about an axle and has more corners than a hull can.
    fn proxies(&self, chosen: &[usize], axle: Option<Pose>) -> Result<Vec<ProxyDef>, Fault> {
        let nodes = chosen.iter().map(|&at| &self.file.nodes[at]);
        let meshes = nodes.map(|node| Mesh::new(node.vertices.clone(), node.triangles.clone()));
        let meshes = meshes.collect::<Result<Vec<_>, _>>()?;
        let measured = chosen.iter().zip(&meshes).zip(exposed_areas(&meshes));
        let proxies = measured.map(|((&at, mesh), areas)| {
            let in_node = |cause: &dyn Error| format!("node {:?}: {cause}", self.names[at]);
            let vertices = &self.file.nodes[at].vertices;
            let mut volume_m3 = mesh.volume().map_err(|cause| in_node(&cause))?.m3;
            let points_mm = hull::points_mm(vertices).map_err(|cause| in_node(&cause))?;
            let axle = axle.filter(|_| points_mm.len() == MAX_HULL_POINTS);
            let (shape, position_mm, axes) =
                match axle.and_then(|axle| wheel::round(vertices, axle)) {
                    Some(wheel::Round { shape, position_mm, axes, solid_m3 }) => {
                        // Shells that overlap, such as a hub in its tyre, were measured twice.
                        volume_m3 = volume_m3.min(solid_m3);
                        (shape, position_mm, Some(axes))
                    }
                    None => {
                        let (exposed, projected) =
                            (areas.exposed_m2 * 1e6, areas.projected_m2.map(|m2| m2 * 1e6));
                        (
                            ShapeDef::Hull {
                                points_mm,
                                areas_mm2: Some(AreasDef { exposed, projected }),
                            },
                            [0.0; 3],
                            None,
                        )
                    }
                };
            let (material, volume_cm3) = (self.materials[at].clone(), Some(volume_m3 * 1e6));
            Ok(ProxyDef { material, shape, position_mm, axes, volume_cm3 })
        });
        proxies.collect()
    }
}

/// The same hull, with its own origin at a point of its part.
fn centred(mut proxy: ProxyDef, centre_mm: [f64; 3]) -> ProxyDef {
    if let ShapeDef::Hull { points_mm, .. } = &mut proxy.shape {
        points_mm
            .iter_mut()
            .for_each(|point| *point = [0, 1, 2].map(|axis| point[axis] - centre_mm[axis]));
        proxy.position_mm = centre_mm;
    }
    proxy
}
