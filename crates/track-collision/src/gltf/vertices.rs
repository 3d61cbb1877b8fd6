//! Gives the vertices of a primitive, from its accessors or its Draco stream, and poses them.

use physics_core::glam::DVec3;

use super::GltfError;
use super::accessor::AccessorReader;
use super::budget::Allowance;
use super::buffers::Buffers;
#[cfg(feature = "draco")]
use super::draco;
use super::schema::{Attributes, Primitive, Root};
use super::skin::Skin;

pub(super) struct VertexReader<'a> {
    root: &'a Root,
    buffers: &'a Buffers<'a>,
    pub(super) allowance: &'a Allowance,
    pub(super) primitive: &'a Primitive,
    /// What messages call the primitive.
    place: &'a str,
    #[cfg(feature = "draco")]
    stream: Option<draco::Stream<'a>>,
}

impl<'a> VertexReader<'a> {
    /// Decompresses the primitive, if it is compressed, and pays for those triangles.
    pub(super) fn new(
        root: &'a Root,
        buffers: &'a Buffers<'a>,
        allowance: &'a Allowance,
        primitive: &'a Primitive,
        place: &'a str,
    ) -> Result<Self, GltfError> {
        let compressed = primitive.extensions.draco.as_deref();
        // Only a file that also holds the uncompressed data can be read without the decoder.
        #[cfg(not(feature = "draco"))]
        for index in
            compressed.iter().flat_map(|_| [primitive.attributes.position, primitive.indices])
        {
            let accessor = index.and_then(|index| root.accessors.get(index as usize));
            if accessor.is_some_and(|accessor| accessor.buffer_view.is_none()) {
                return Err(GltfError::FeatureDisabled { feature: "draco" });
            }
        }
        Ok(Self {
            root,
            buffers,
            allowance,
            primitive,
            place,
            #[cfg(feature = "draco")]
            stream: compressed
                .map(|compressed| draco::Stream::new(compressed, buffers, allowance, place))
                .transpose()?,
        })
    }

    pub(super) fn draco_triangles(&self) -> Option<&[[u32; 3]]> {
        #[cfg(feature = "draco")]
        return self.stream.as_ref().map(|stream| &stream.triangles[..]);
        #[cfg(not(feature = "draco"))]
        None
    }

    pub(super) fn accessor(&self, index: u32) -> Result<AccessorReader<'a>, GltfError> {
        AccessorReader::new(self.root, index, self.buffers, || self.place.into())
    }

    /// As stored.
    pub(super) fn positions(&self) -> Result<Vec<DVec3>, GltfError> {
        let positions = self.attribute(|all| all.position)?.unwrap_or_default();
        Ok(positions.into_iter().map(DVec3::from_array).collect())
    }

    /// Adds each morph target, times its weight.
    pub(super) fn morph(&self, positions: &mut [DVec3], weights: &[f64]) -> Result<(), GltfError> {
        for (target, weight) in self.primitive.moving_targets(weights) {
            let target = self.accessor(target)?;
            target.check_count(positions.len() as u64)?;
            self.allowance.vertices.spend(target.source.count)?;
            for (position, offset) in positions.iter_mut().zip(target.offsets()?) {
                *position += DVec3::from_array(offset) * weight;
            }
        }
        Ok(())
    }

    /// Returns for each position whether the skin mirrors it, or nothing if it has no joints.
    pub(super) fn skin(
        &self,
        positions: &mut [DVec3],
        skin: &Skin,
    ) -> Result<Vec<bool>, GltfError> {
        let bad = |problem| GltfError::BadSkin { place: self.place.into(), problem };
        let mut sets = Vec::new();
        for set in 0..Attributes::INFLUENCE_SETS {
            let Some(joints) = self.attribute(|all| all.influences()[set].0)? else { continue };
            let weights = self.attribute(|all| all.influences()[set].1)?.unwrap_or_default();
            if [joints.len(), weights.len()] != [positions.len(); 2] {
                return Err(bad("lacks joints or weights for some vertices"));
            }
            sets.push((joints, weights));
        }
        if sets.is_empty() {
            return Ok(Vec::new());
        }
        skin.apply(positions, &sets).ok_or_else(|| bad("uses a joint that its skin lacks"))
    }

    /// A Draco stream may hold any of the attributes. The others are plain accessors.
    fn attribute<const N: usize>(
        &self,
        pick: impl Fn(&Attributes) -> Option<u32>,
    ) -> Result<Option<Vec<[f64; N]>>, GltfError> {
        let Some(index) = pick(&self.primitive.attributes) else { return Ok(None) };
        let accessor = self.accessor(index)?;
        #[cfg(feature = "draco")]
        if let Some(stream) = &self.stream
            && let Some(id) = pick(stream.attributes)
        {
            self.allowance.vertices.spend(stream.point_count() as u64)?;
            return stream.vectors(id, accessor.source.normalized, self.place).map(Some);
        }
        self.allowance.vertices.spend(accessor.source.count)?;
        accessor.vectors().map(Some)
    }
}
