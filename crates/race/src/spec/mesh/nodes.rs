//! What the names of a part's nodes mean: its mounts, and its weapon's links and projectiles.

use physics_core::glam::DMat3;
use track_collision::{MeshFile, NamedNode};

use super::super::design::{Axes, MountDef, Point};
use super::super::spelling::mount_name;

/// The mounts that a file's nodes stand for, in its order.
pub(super) fn mounts(file: &MeshFile, scale: f64) -> impl Iterator<Item = MountDef> {
    file.named.iter().filter_map(move |node| {
        Some(MountDef {
            name: mount_name(without_copy_number(&node.name))?.into(),
            position_mm: position_mm(node, scale),
            // A scale of the mount's own stays, for admission to refuse.
            axes: Some((node.transform.matrix3 / node.inherited_scale).to_cols_array_2d()),
        })
    })
}

/// Blender calls the second `Mount_Tire` of a file `Mount_Tire.001`.
fn without_copy_number(name: &str) -> &str {
    let split = name
        .rsplit_once('.')
        .filter(|(_, number)| number.bytes().all(|byte| byte.is_ascii_digit()));
    split.map_or(name, |(stem, _)| stem)
}

/// The place of the one node with this name. If none has just that name, letter case is ignored.
pub(super) fn find(file: &MeshFile, name: &str) -> Result<usize, String> {
    let found = matching(file.named.iter().map(|node| node.name.as_str()), name)?;
    match found[..] {
        [only] => Ok(only),
        _ => Err(format!("it has {} nodes named {name:?}", found.len())),
    }
}

/// The places of all the names that are this one, which there must be.
pub(super) fn matching<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Result<Vec<usize>, String> {
    let is_exact = names.clone().any(|own| own == name);
    let is_meant = |own: &str| own == name || !is_exact && own.eq_ignore_ascii_case(name);
    let found =
        Vec::from_iter(names.enumerate().filter(|(_, own)| is_meant(own)).map(|(at, _)| at));
    if found.is_empty() { Err(format!("it has no node named {name:?}")) } else { Ok(found) }
}

/// For each mesh, the nearest of some nodes that it is at or under.
pub(super) fn holders(file: &MeshFile, claimed: &[usize]) -> Vec<Option<usize>> {
    let above = |&at: &usize| file.named[at].parent;
    let holder =
        |&node: &Option<usize>| std::iter::successors(node, above).find(|at| claimed.contains(at));
    file.named_as.iter().map(holder).collect()
}

pub(super) fn position_mm(node: &NamedNode, scale: f64) -> Point {
    (node.transform.translation * scale * 1e3).into()
}

/// Where its X and Y point. A mesh's node may be scaled or mirrored, which its vertices have taken in.
pub(super) fn axes(node: &NamedNode) -> Axes {
    let DMat3 { x_axis, y_axis, .. } = node.transform.matrix3;
    let [x, y] = [x_axis, y_axis.reject_from(x_axis)].map(|axis| axis.normalize_or_zero());
    [x, y, x.cross(y)].map(Into::into)
}
