/// Why a mesh was refused. Vertices and triangles count from 0.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum MeshError {
    /// There is nothing to measure.
    #[error("the mesh has no triangle with three different corners")]
    Empty,
    /// There are over 100,000 vertices, before welding.
    #[error("the mesh has {count} vertices, and the limit is {limit}")]
    TooManyVertices { count: usize, limit: usize },
    /// There are over 100,000 triangles.
    #[error("the mesh has {count} triangles, and the limit is {limit}")]
    TooManyTriangles { count: usize, limit: usize },
    /// A triangle names a vertex that does not exist.
    #[error("triangle {triangle} uses index {index}, but there are {vertices} vertices")]
    IndexOutOfRange { triangle: usize, index: u32, vertices: usize },
    /// A coordinate is NaN or infinite, or beyond any world.
    #[error("vertex {vertex} is not finite, or over a million km from the origin")]
    BadVertex { vertex: usize },
    /// Too many regions lie in one place.
    #[error(
        "the regions overlap too much: finding their exposed areas would pass the limit of {limit} tests"
    )]
    TooMuchOverlap { limit: u64 },
    /// Neither the exact method nor the estimate finds a volume.
    #[error("the mesh encloses no volume: it is flat, or open along X")]
    NoVolume,
}
