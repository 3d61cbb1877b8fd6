use crate::{BatchId, ShapeKey};

/// Why a call was refused. The registry is always left as it was.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The id is taken by other shapes.
    #[error("batch {0} is already registered with other content")]
    ContentMismatch(BatchId),
    /// One of the shapes is in another batch. A copy of it would be accepted.
    #[error("a shape is already registered in batch {0}")]
    AlreadyRegistered(BatchId),
    /// The batch was released, or never registered here.
    #[error("there is no batch {0}")]
    UnknownBatch(BatchId),
    /// The batch has fewer shapes.
    #[error("batch {} has no shape {}", .0.batch, .0.index)]
    UnknownIndex(ShapeKey),
    /// Only meshes and hulls have a built-in definition.
    #[error("only a mesh or a convex hull can be registered without a definition")]
    UnsupportedShape,
}
