//! The fields of glTF's JSON that geometry depends on. No other field is checked.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::GltfError;

/// An object's `extras`, as text. They may be anything, and large.
pub(crate) type Extras = Option<Box<RawValue>>;

/// Follows a reference from `owner` into one of the root's lists.
pub(super) fn get<'a, T>(
    list: &'a [T],
    kind: &'static str,
    index: u32,
    owner: impl FnOnce() -> String,
) -> Result<&'a T, GltfError> {
    list.get(index as usize).ok_or_else(|| GltfError::BadReference { owner: owner(), kind, index })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    pub(super) asset: Option<Asset>,
    pub(super) extensions_required: Vec<String>,
    pub(super) extras: Extras,
    pub(super) scene: Option<u32>,
    pub(super) scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) skins: Vec<Skin>,
    pub(super) materials: Vec<Material>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<View>,
    pub(super) buffers: Vec<Buffer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Asset {
    pub(super) version: String,
    pub(super) min_version: Option<String>,
    pub(super) extras: Extras,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<u32>,
    pub(super) extras: Extras,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: Option<String>,
    pub(super) children: Vec<u32>,
    pub(super) mesh: Option<u32>,
    pub(super) skin: Option<u32>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) matrix: Option<Box<[f64; 16]>>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) extras: Extras,
    pub(super) extensions: NodeExtensions,
}

impl Node {
    pub(super) fn instancing(&self) -> Option<&InstanceAttributes> {
        self.mesh.and(self.extensions.instancing.as_ref()).map(|instancing| &instancing.attributes)
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.extensions.visibility.as_ref().is_some_and(|own| own.visible == Some(false))
    }
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    visibility: Option<Visibility>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Instancing {
    attributes: InstanceAttributes,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct InstanceAttributes {
    pub(super) translation: Option<u32>,
    pub(super) rotation: Option<u32>,
    pub(super) scale: Option<u32>,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Vec<u32>,
    pub(super) inverse_bind_matrices: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct Material {
    pub(super) name: Option<String>,
    pub(super) extras: Extras,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub(super) name: Option<String>,
    pub(super) primitives: Vec<Primitive>,
    pub(super) weights: Vec<f64>,
    pub(super) extras: Extras,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub(super) attributes: Attributes,
    pub(super) indices: Option<u32>,
    pub(super) mode: Option<u32>,
    pub(super) targets: Vec<Target>,
    pub(super) extras: Extras,
    pub(super) extensions: PrimitiveExtensions,
}

impl Primitive {
    /// The accessor and the weight of each morph target that moves a vertex.
    pub(super) fn moving_targets(&self, weights: &[f64]) -> impl Iterator<Item = (u32, f64)> {
        let weighted = self.targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0);
        weighted.filter_map(|(target, &weight)| Some((target.position?, weight)))
    }
}

#[derive(Deserialize)]
pub(super) struct Target {
    #[serde(rename = "POSITION")]
    position: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Attributes {
    pub(super) position: Option<u32>,
    joints_0: Option<u32>,
    joints_1: Option<u32>,
    joints_2: Option<u32>,
    joints_3: Option<u32>,
    weights_0: Option<u32>,
    weights_1: Option<u32>,
    weights_2: Option<u32>,
    weights_3: Option<u32>,
}

impl Attributes {
    /// Each has four joints to a vertex, the heaviest first. Viewers read only one or two.
    pub(super) const INFLUENCE_SETS: usize = 4;

    /// The joints and the weights of each set.
    pub(super) fn influences(&self) -> [(Option<u32>, Option<u32>); Self::INFLUENCE_SETS] {
        [
            (self.joints_0, self.weights_0),
            (self.joints_1, self.weights_1),
            (self.joints_2, self.weights_2),
            (self.joints_3, self.weights_3),
        ]
    }
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub(super) draco: Option<Box<Draco>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "draco"), allow(dead_code))]
pub(super) struct Draco {
    pub(super) buffer_view: u32,
    /// Ids within the Draco stream, not accessors.
    pub(super) attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<u32>,
    #[serde(default)]
    pub(super) byte_offset: u64,
    pub(super) component_type: u32,
    #[serde(default)]
    pub(super) normalized: bool,
    pub(super) count: u64,
    #[serde(rename = "type")]
    pub(super) shape: String,
    pub(super) sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub(super) count: u64,
    pub(super) indices: SparseList,
    pub(super) values: SparseList,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseList {
    pub(super) buffer_view: u32,
    #[serde(default)]
    pub(super) byte_offset: u64,
    /// Only the indices have one.
    pub(super) component_type: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub(super) buffer: u32,
    #[serde(default)]
    pub(super) byte_offset: u64,
    pub(super) byte_length: u64,
    pub(super) byte_stride: Option<u64>,
    #[serde(default)]
    pub(super) extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub(super) meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "meshopt"), allow(dead_code))]
pub(super) struct Meshopt {
    pub(super) buffer: u32,
    #[serde(default)]
    pub(super) byte_offset: u64,
    pub(super) byte_length: u64,
    pub(super) byte_stride: u64,
    pub(super) count: u64,
    pub(super) mode: String,
    pub(super) filter: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
    pub(super) byte_length: u64,
}
