//! What can be wrong with a glTF file.

use crate::spelling::shorten;

/// Why the geometry of a glTF or GLB file could not be read.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum GltfError {
    /// The file starts like neither JSON nor GLB.
    #[error("the file is neither glTF nor GLB")]
    NotGltf,
    /// The file is not glTF 2.
    #[error("the file is glTF version {version}, and only version 2 can be read")]
    Version { version: String },
    /// The file says that a reader of glTF 2.0 would get it wrong.
    #[error("the file's minVersion asks for glTF {version}, and only 2.0 can be read")]
    MinVersion { version: String },
    /// The file ends early.
    #[error("the file is truncated: it ends too early, after {bytes} bytes")]
    Truncated { bytes: u64 },
    /// The JSON is malformed, or a field has the wrong type.
    #[error("the file's JSON is not valid glTF: {reason}")]
    Json { reason: String },
    /// The geometry may depend on an extension that is not implemented.
    #[error("the file needs the extension {name}, which is not supported; export without it")]
    UnsupportedExtension { name: String },
    /// The geometry is compressed, and the decoder was left out of this build.
    #[error("the geometry is compressed, and this build lacks the Cargo feature `{feature}`")]
    FeatureDisabled { feature: &'static str },
    /// An index into one of the file's lists is out of range.
    #[error("{owner} refers to {kind} {index}, which does not exist")]
    BadReference { owner: String, kind: &'static str, index: u32 },
    /// A node is its own ancestor.
    #[error("{node} is its own ancestor")]
    NodeCycle { node: String },
    /// A node is a child twice, or both a child and a root of the scene.
    #[error("{node} has more than one parent")]
    TwoParents { node: String },
    /// Nodes are nested deeper than any real scene's.
    #[error("{node} is nested more than {limit} nodes deep")]
    TooDeep { node: String, limit: usize },
    /// A transform is not finite, or makes a vertex so, or has a rotation of length zero.
    #[error("the transform of {node} gives coordinates that are not finite")]
    BadTransform { node: String },
    /// Nothing in the scene has triangles, lines or points.
    #[error("the scene holds no meshes with triangles")]
    NoMeshes,
    /// The scene has no surfaces.
    #[error("the scene holds only lines or points, and no triangles")]
    OnlyLinesOrPoints,
    /// A primitive's mode is none of the seven that glTF defines.
    #[error("{place} has the unknown mode {mode}")]
    UnknownMode { place: String, mode: u32 },
    /// A position is NaN or infinite.
    #[error("vertex {vertex} of {place} is not finite")]
    NonFiniteVertex { place: String, vertex: usize },
    /// A triangle uses a vertex that does not exist.
    #[error("{place} uses index {index}, but has only {vertices} vertices")]
    IndexOutOfRange { place: String, index: u32, vertices: usize },
    /// A skin cannot be posed.
    #[error("the skin of {node} has node {joint} as a joint, which is not in the scene")]
    JointNotInScene { node: String, joint: u32 },
    /// A primitive's joints or weights do not fit it, or its skin.
    #[error("{place} {problem}")]
    BadSkin { place: String, problem: &'static str },
    /// An accessor does not suit its use, or does not fit its data.
    #[error("accessor {accessor} {problem}")]
    BadAccessor { accessor: u32, problem: &'static str },
    /// A buffer view does not fit its buffer.
    #[error("buffer view {view} runs past the end of buffer {buffer}")]
    ViewOutOfRange { view: u32, buffer: u32 },
    /// A buffer is shorter than it says.
    #[error("buffer {buffer} is truncated: it holds {bytes} of its {expected} bytes")]
    TruncatedBuffer { buffer: u32, bytes: u64, expected: u64 },
    /// A buffer has no URI, and is not a GLB's binary chunk.
    #[error("buffer {buffer} has no data")]
    NoBufferData { buffer: u32 },
    /// An embedded buffer cannot be decoded.
    #[error("the data URI of buffer {buffer} is not valid base64")]
    BadDataUri { buffer: u32 },
    /// A buffer's URI leads out of the file's folder, or names a scheme or host.
    #[error("buffer {buffer} is at {uri:?}, which is not a relative path within the file's folder")]
    ForbiddenUri { buffer: u32, uri: String },
    /// A buffer is external, and the file was given without its folder.
    #[error("buffer {buffer} is the external file {uri:?}, and no folder was given to find it in")]
    NoFolder { buffer: u32, uri: String },
    /// An external buffer is missing or unreadable.
    #[error("cannot read buffer {buffer} from {uri:?}: {reason}")]
    UnreadableBuffer { buffer: u32, uri: String, reason: String },
    /// A primitive's Draco data is damaged.
    #[error("cannot decode the Draco data of {place}: {reason}")]
    Draco { place: String, reason: String },
    /// A buffer view's meshopt data is damaged or of an unknown kind.
    #[error("cannot decode the meshopt data of buffer view {view}: {reason}")]
    Meshopt { view: u32, reason: &'static str },
    /// The file and its external buffers are over budget.
    #[error("the file and its buffers exceed the limit of {limit} bytes")]
    TooManyBytes { limit: u64 },
    /// The decompressed geometry is over budget.
    #[error("the geometry decompresses to more than the limit of {limit} bytes")]
    TooManyDecodedBytes { limit: u64 },
    /// The triangles, counted once for each node that shows them, are over budget.
    #[error("the scene exceeds the limit of {limit} triangles")]
    TooManyTriangles { limit: u64 },
    /// There are more vertices than the budget's triangles could use.
    #[error("the meshes exceed the limit of {limit} vertices")]
    TooManyVertices { limit: u64 },
    /// The nodes and their GPU instances are over budget.
    #[error("the file exceeds the limit of {limit} nodes")]
    TooManyNodes { limit: u64 },
    /// There are more primitives and morph targets than the budget has triangles.
    #[error("the meshes exceed the limit of {limit} primitives and morph targets")]
    TooManyPrimitives { limit: u64 },
}

/// How a message names a node or a mesh, such as `node 3 "Road"`.
pub(super) fn label(kind: &str, index: u32, name: Option<&str>) -> String {
    match name {
        Some(name) => format!("{kind} {index} {:?}", shorten(name)),
        None => format!("{kind} {index}"),
    }
}
