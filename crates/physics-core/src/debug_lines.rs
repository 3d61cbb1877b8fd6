//! A world as straight lines, for a caller to draw.

use parry3d::shape::TypedShape;
use serde::{Deserialize, Serialize};

use crate::{ColliderId, JointId, Shape, Vec3, World};

/// A circle is drawn with this many lines.
const CIRCLE_LINES: u32 = 24;
/// In length units: how long a contact's normal and a joint's axis are drawn.
const MARK_LENGTH: f32 = 0.25;

/// What a [`DebugLine`] shows. Colour by this, or by what the world says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LineSource {
    /// Part of a collider's outline.
    Collider(ColliderId),
    /// A joint's axis, or the way from one of its bodies through its anchors to the other.
    Joint(JointId),
    /// The normal of a contact, from its point.
    Contact([ColliderId; 2]),
}

/// One line, in world space.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DebugLine {
    /// One end.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// What it shows.
    pub source: LineSource,
}

impl World {
    /// Lines for the enabled colliders, the joints and the contacts that `accept` lets through. A mesh has
    /// one for each edge, so draw fixed ones once and leave them out from then on.
    pub fn debug_lines(&self, accept: impl Fn(LineSource) -> bool) -> Vec<DebugLine> {
        let (mut lines, mark_m) = (Vec::new(), MARK_LENGTH * self.settings().length_unit_m);
        let active = |id| self.body(id).ok().filter(|body| body.is_active());
        for (id, collider) in self.colliders() {
            let source = LineSource::Collider(id);
            if let Some(body) = active(collider.body).filter(|_| collider.enabled && accept(source))
            {
                let (pose, (points, edges)) =
                    (body.pose * collider.def.pose, outline(&collider.def.shape));
                let ends = edges.into_iter().map(|edge| edge.map(|at| pose * points[at as usize]));
                lines.extend(ends.map(|[from, to]| DebugLine { from, to, source }));
            }
        }
        for (id, joint) in self.parts.joints.iter() {
            let source = LineSource::Joint(id);
            let [Some(first), Some(second)] = joint.def.bodies.map(active) else { continue };
            let (frame, anchor) =
                (first.pose * joint.first_frame(), second.pose * joint.def.frames[1].translation);
            let ends = [
                [first.centre_of_mass(), frame.translation],
                [frame.translation, anchor],
                [anchor, second.centre_of_mass()],
                [frame.translation, frame * (Vec3::X * mark_m)],
            ];
            lines.extend(ends.into_iter().filter(|_| accept(source)).map(|[from, to]| DebugLine {
                from,
                to,
                source,
            }));
        }
        let contacts = self.contacts().iter().map(|contact| DebugLine {
            from: contact.point,
            to: contact.point + contact.normal * mark_m,
            source: LineSource::Contact(contact.colliders),
        });
        lines.extend(contacts.filter(|line| accept(line.source)));
        lines
    }
}

/// Points in the shape's frame, and the pairs of them that lines join.
fn outline(shape: &Shape) -> (Vec<Vec3>, Vec<[u32; 2]>) {
    match (shape.solid().typed, shape.as_mesh()) {
        (TypedShape::Ball(ball), _) => ball.to_outline(CIRCLE_LINES),
        (TypedShape::Cuboid(cuboid), _) => cuboid.to_outline(),
        (TypedShape::Cylinder(cylinder), _) => cylinder.to_outline(CIRCLE_LINES),
        (TypedShape::Capsule(capsule), _) => capsule.to_outline(CIRCLE_LINES),
        (TypedShape::ConvexPolyhedron(hull), _) => {
            let faces = hull.faces().iter().map(|face| {
                &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
                    [..face.num_vertices_or_edges as usize]
            });
            (hull.points().to_vec(), edges_of(faces))
        }
        (_, Some(mesh)) => (
            mesh.vertices().to_vec(),
            edges_of(mesh.triangles().iter().map(|corners| &corners[..])),
        ),
        (_, None) => Default::default(),
    }
}

/// Each edge of some polygons, once.
fn edges_of<'a>(polygons: impl Iterator<Item = &'a [u32]>) -> Vec<[u32; 2]> {
    let sides = polygons.flat_map(|corners| corners.iter().zip(corners.iter().cycle().skip(1)));
    let mut edges = Vec::from_iter(sides.map(|(&a, &b)| [a.min(b), a.max(b)]));
    edges.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
    edges.dedup();
    edges
}
