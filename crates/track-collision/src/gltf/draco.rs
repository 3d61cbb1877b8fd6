//! Decodes a primitive compressed with `KHR_draco_mesh_compression`.

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex,
};
use physics_core::glam::DVec3;

use super::GltfError;
use super::accessor::Component;
use super::budget::Allowance;
use super::buffers::{Buffers, range};
use super::schema::Draco;

pub(super) fn decode(
    draco: &Draco,
    is_normalized: bool,
    buffers: &Buffers,
    allowance: &Allowance,
    place: &str,
) -> Result<(Vec<DVec3>, Vec<[u32; 3]>), GltfError> {
    let (stream, _) = buffers.view(draco.buffer_view, || place.into())?;
    let mesh = decompress(stream, allowance, place)?;
    let positions = (draco.attributes.position)
        .and_then(|id| mesh.attribute_by_unique_id(id))
        .and_then(|attribute| positions(attribute, mesh.num_points(), is_normalized))
        .ok_or_else(|| GltfError::Draco {
            place: place.into(),
            reason: "it holds no usable positions".into(),
        })?;
    Ok((positions, mesh.faces().iter().map(|face| face.map(|point| point.0)).collect()))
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
    allowance.vertices.spend(mesh.num_points() as u64)?;
    Ok(mesh)
}

fn positions(attribute: &PointAttribute, count: usize, is_normalized: bool) -> Option<Vec<DVec3>> {
    let kind = match (attribute.num_components(), attribute.data_type()) {
        (3, DataType::Int8) => Component::I8,
        (3, DataType::Uint8) => Component::U8,
        (3, DataType::Int16) => Component::I16,
        (3, DataType::Uint16) => Component::U16,
        (3, DataType::Uint32) => Component::U32,
        (3, DataType::Float32) => Component::F32,
        _ => return None,
    };
    let stride = u64::try_from(attribute.byte_stride()).ok()?;
    let position = |point| {
        let offset = stride.checked_mul(attribute.mapped_index(PointIndex(point)).0.into())?;
        let bytes = range(attribute.buffer().data(), offset, 3 * kind.size() as u64)?;
        Some(kind.position(bytes, is_normalized))
    };
    (0..count as u32).map(position).collect()
}
