//! Decodes a primitive compressed with `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointIndex};

use super::GltfError;
use super::accessor::Component;
use super::budget::Allowance;
use super::buffers::{Buffers, range};
use super::schema::{Attributes, Draco};

/// A primitive, decompressed.
pub(super) struct Stream<'a> {
    mesh: Mesh,
    /// The ids of those that it holds.
    pub(super) attributes: &'a Attributes,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl<'a> Stream<'a> {
    pub(super) fn new(
        draco: &'a Draco,
        buffers: &Buffers,
        allowance: &Allowance,
        place: &str,
    ) -> Result<Self, GltfError> {
        let (bytes, _) = buffers.view(draco.buffer_view, || place.into())?;
        let mesh = decompress(bytes, allowance, place)?;
        let triangles = mesh.faces().iter().map(|face| face.map(|point| point.0)).collect();
        Ok(Self { mesh, attributes: &draco.attributes, triangles })
    }

    pub(super) fn point_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub(super) fn vectors<const N: usize>(
        &self,
        id: u32,
        is_normalized: bool,
        place: &str,
    ) -> Result<Vec<[f64; N]>, GltfError> {
        self.decode(id, is_normalized).ok_or_else(|| GltfError::Draco {
            place: place.into(),
            reason: format!("its attribute {id} is missing, or does not suit its use"),
        })
    }

    fn decode<const N: usize>(&self, id: u32, is_normalized: bool) -> Option<Vec<[f64; N]>> {
        let attribute = self.mesh.attribute_by_unique_id(id)?;
        let kind = match attribute.data_type() {
            _ if usize::from(attribute.num_components()) != N => return None,
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return None,
        };
        let stride = u64::try_from(attribute.byte_stride()).ok()?;
        let vector = |point| {
            let offset = stride.checked_mul(attribute.mapped_index(PointIndex(point)).0.into())?;
            let bytes = range(attribute.buffer().data(), offset, (N * kind.size()) as u64)?;
            Some(kind.vector(bytes, is_normalized))
        };
        (0..self.point_count() as u32).map(vector).collect()
    }
}

fn decompress(stream: &[u8], allowance: &Allowance, place: &str) -> Result<Mesh, GltfError> {
    let limits = DecodeLimits::default()
        .with_max_faces(allowance.triangles.left())
        .with_max_points(allowance.vertices.left())
        .with_max_decoded_bytes(allowance.decoded_bytes.left());
    let mut mesh = Mesh::new();
    let mut input = DecoderBuffer::new(stream).with_limits(limits);
    MeshDecoder::new().decode(&mut input, &mut mesh).map_err(|error| match error.kind() {
        // Only the message tells which limit it was.
        ErrorKind::LimitExceeded if error.message().contains("faces") => {
            allowance.triangles.exceeded()
        }
        ErrorKind::LimitExceeded => allowance.decoded_bytes.exceeded(),
        _ => GltfError::Draco { place: place.into(), reason: error.to_string() },
    })?;
    let attributes = (0..mesh.num_attributes()).map(|id| mesh.attribute(id).buffer().data_size());
    // At least the stream's length, or many primitives could decode one long stream for nothing.
    allowance.decoded_bytes.spend(attributes.sum::<usize>().max(stream.len()) as u64)?;
    allowance.triangles.spend(mesh.num_faces() as u64)?;
    Ok(mesh)
}
