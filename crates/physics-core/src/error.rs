use crate::{BodyId, BodyKind, ColliderId, JointId};

/// Why a call was refused. The world is always left as it was.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// A number was NaN or infinite.
    #[error("{what} is not finite")]
    NotFinite { what: &'static str },
    /// A number, or the length of a vector, was outside its limits.
    #[error("{what} is {value}, outside {min} to {max}")]
    OutOfRange { what: &'static str, value: f32, min: f32, max: f32 },
    /// The body was removed, or belongs to another world.
    #[error("there is no {0}")]
    UnknownBody(BodyId),
    /// The collider was removed, or belongs to another world.
    #[error("there is no {0}")]
    UnknownCollider(ColliderId),
    /// The joint was removed, or belongs to another world.
    #[error("there is no {0}")]
    UnknownJoint(JointId),
    /// The call does not apply to this kind of body.
    #[error("{body} is {kind:?}, so it cannot {action}")]
    WrongBodyKind { body: BodyId, kind: BodyKind, action: &'static str },
    /// A dynamic body has no enabled collider with mass.
    #[error("{0} is dynamic but has no mass: give it a collider, or disable it")]
    Massless(BodyId),
    /// A joint or wheel would tie a body to itself, or a wheel to a wheel.
    #[error("{0} cannot be joined to itself, nor carry a wheel while being one")]
    BadJoint(BodyId),
    /// A body that is fixed, disabled or in another island is listed as asleep.
    #[error("{0} cannot be in a sleeping island")]
    BadIsland(BodyId),
    /// So many bodies are on one spot that a step would need too much time and memory.
    #[error("the bodies are too crowded: a step would need over {limit} {what}")]
    Crowded { what: &'static str, limit: usize },
    /// A joint was asked for something that its kind lacks, such as a motor on a ball joint.
    #[error("this kind of joint has no free axis for that: see `JointKind`")]
    NoFreeAxis,
    /// Only a joint that was made by [`add_wheel`](crate::World::add_wheel) can do that.
    #[error("{0} is not a wheel's axle")]
    NotAxle(JointId),
    /// A character needs exactly one enabled, solid, convex collider.
    #[error("{0} cannot be a character: it needs exactly one solid, convex collider")]
    BadCharacter(BodyId),
    /// A height field's heights do not fill its grid.
    #[error(
        "{heights} heights do not make two or more whole rows of {columns}, which must be two or more"
    )]
    BadGrid { heights: usize, columns: usize },
    /// A mesh was used where a shape needs an inside.
    #[error("a mesh has no inside, so it cannot be {role}: use convex shapes, or decompose it")]
    MeshNotAllowed { role: &'static str },
    /// A Parry shape has no [`ShapeDef`](crate::ShapeDef).
    #[error("this kind of Parry shape is not supported")]
    UnsupportedShape,
    /// A hull's points lie in one plane.
    #[error("the hull's points enclose no volume")]
    FlatHull,
    /// A mesh has no triangles.
    #[error("the mesh has no triangles")]
    EmptyMesh,
    /// A triangle names a vertex that does not exist.
    #[error("triangle {triangle} uses vertex {index}, but the mesh has {vertices} vertices")]
    IndexOutOfRange { triangle: usize, index: u32, vertices: usize },
    /// A triangle has no area, and so no normal.
    #[error("triangle {triangle} has no area")]
    DegenerateTriangle { triangle: usize },
    /// A mesh's edge normals do not match its triangles.
    #[error("the mesh has {triangles} triangles but edge normals for {normals}")]
    EdgeNormalCount { triangles: usize, normals: usize },
    /// Frames or ids have run past `u32::MAX`.
    #[error("the world has run out of {what}")]
    Exhausted { what: &'static str },
    /// A list in [`WorldParts`](crate::WorldParts) is not in its canonical order.
    #[error("the {what} are out of order")]
    Unordered { what: &'static str },
    /// The gravity or the integration parameters of a `RapierWorld` were written to.
    #[error("the world's gravity and integration parameters are locked, but were changed")]
    SettingsChanged,
    /// The solver produced a non-finite result, usually from extreme mass ratios.
    #[error("the solver lost control of {0}")]
    Diverged(BodyId),
}
