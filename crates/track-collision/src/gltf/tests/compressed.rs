//! Draco and meshopt, with and without their features.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder,
    PointAttribute,
};
use meshopt_rs::index::buffer::encode_index_buffer;
use meshopt_rs::index::sequence::encode_index_sequence;
use meshopt_rs::vertex::buffer::encode_vertex_buffer;

use super::*;

const INDICES: [u32; 6] = [0, 1, 2, 1, 3, 2];
const POSITIONS: &str = "bufferViews/0/extensions/EXT_meshopt_compression";

fn draco_square(speed: i32) -> File {
    let mut positions = PointAttribute::new();
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 4);
    positions.buffer_mut().write(0, &floats(&[A, B, C, D]));
    let mut mesh = Mesh::new();
    mesh.add_attribute(positions);
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&INDICES);
    let mut options = EncoderOptions::new();
    options.set_global_int("encoding_speed", speed);
    options.set_global_int("decoding_speed", speed);
    options.set_attribute_int(0, "quantization_bits", 8);
    let (mut encoder, mut stream) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut stream).unwrap();
    let draco = json!({ "bufferView": 0, "attributes": { "POSITION": 0 } });
    (File::square().view(0, stream.data()))
        .with("meshes/0/primitives/0/extensions/KHR_draco_mesh_compression", draco)
        .with("accessors/0/bufferView", Value::Null)
        .with("accessors/1/bufferView", Value::Null)
}

/// Replaces a view by a compressed one, whose fallback buffer has no data.
fn compress(file: File, view: usize, data: &[u8], mode: &str, count: u32, stride: u32) -> File {
    let file = file.view(view, data).with("buffers/1/byteLength", 100);
    let mut meshopt = file.json["bufferViews"][view].clone();
    (meshopt["mode"], meshopt["count"]) = (mode.into(), count.into());
    meshopt["byteStride"] = stride.into();
    let name = ["EXT_meshopt_compression", "KHR_meshopt_compression"][view];
    let plain =
        json!({ "buffer": 1, "byteLength": count * stride, "extensions": { name: meshopt } });
    file.with(&format!("bufferViews/{view}"), plain)
}

fn meshopt_square(positions: &[u8], index_mode: &str) -> File {
    let mut data = [0; 1024];
    let length = encode_vertex_buffer(&mut data, positions.as_chunks::<12>().0, Default::default());
    let file = compress(File::square(), 0, &data[..length.unwrap()], "ATTRIBUTES", 4, 12);
    let length = match index_mode {
        "TRIANGLES" => encode_index_buffer(&mut data, &INDICES, Default::default()).unwrap(),
        _ => encode_index_sequence(&mut data, &INDICES, Default::default()),
    };
    compress(file, 1, &data[..length], index_mode, 6, 2).with("accessors/1/componentType", 5123)
}

#[test]
fn draco_is_decoded_or_its_feature_is_named() {
    // The speeds choose among the format's ways to store connectivity.
    for file in [0, 5, 10].map(draco_square) {
        check_survives_damage(&file);
        check(file, if cfg!(feature = "draco") { Ok(&SQUARE) } else { Err("feature `draco`") });
    }
}

#[test]
#[cfg(feature = "draco")]
fn draco_may_leave_the_positions_uncompressed_and_be_morphed() {
    const PRIMITIVE: &str = "meshes/0/primitives/0";
    // At this speed the points keep their order.
    let raised = [A, B, C, D].map(|[x, y, _]| [x, y, 2.0]);
    let expected = SQUARE.map(|triangle| triangle.map(|[x, y, _]| [x, y, 2.0]));
    let plain = (draco_square(10).vectors(&format!("{PRIMITIVE}/attributes/POSITION"), &raised))
        .with(
            &format!("{PRIMITIVE}/extensions/KHR_draco_mesh_compression/attributes"),
            json!({ "NORMAL": 0 }),
        );
    check(plain, Ok(&expected));
    let morphed = (draco_square(10).with(&format!("{PRIMITIVE}/targets"), json!([{}])))
        .vectors(&format!("{PRIMITIVE}/targets/0/POSITION"), &[[0.0, 0.0, 2.0]; 4]);
    check(morphed.with("meshes/0/weights", [1]), Ok(&expected));
}

#[test]
#[cfg(feature = "meshopt")]
fn meshopt_may_filter_the_rotations_of_instances() {
    // Three components of 0, and then their scale with the place of the fourth: half a turn about Z.
    let rotation: [u8; 8] = [0, 0, 0, 0, 0, 0, 0xfe, 0x7f];
    let mut data = [0; 1024];
    let length = encode_vertex_buffer(&mut data, &[rotation], Default::default()).unwrap();
    let meshopt = json!({ "buffer": 0, "byteOffset": File::square().binary.len(), "byteLength": length,
        "mode": "ATTRIBUTES", "filter": "QUATERNION", "count": 1, "byteStride": 8 });
    let accessor = json!({ "bufferView": 2, "componentType": 5122, "normalized": true, "count": 1, "type": "VEC4" });
    let file = (File::square().view(2, &data[..length]).with("accessors/2", accessor))
        .with("bufferViews/2/extensions/EXT_meshopt_compression", meshopt)
        .with("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/ROTATION", 2);
    check(file, Ok(&SQUARE.map(|triangle| triangle.map(|[x, y, z]| [-x, -y, z]))));
}

#[test]
#[cfg(feature = "draco")]
fn draco_stays_within_the_budget() {
    let file = draco_square(5);
    assert!(read(&file.glb(), None, BUDGET).unwrap().nodes[0].is_draco);
    check_result(read(&file.glb(), None, Budget { triangles: 1, ..BUDGET }), Err("1 triangles"));
    let billion = [0x80, 0x80, 0x80, 0x80, 0x04];
    let claim = [&b"DRACO\x02\x02\x01\0\0\0"[..], &billion, &billion, &[0; 16]].concat();
    check(file.clone().view(0, &claim), Err("Draco data of mesh 0"));
    check(file.view(0, b"DRACO"), Err("Draco data of mesh 0 \"Tile\""));
}

#[test]
fn meshopt_is_decoded_or_its_feature_is_named() {
    let expected: Expected =
        if cfg!(feature = "meshopt") { Ok(&SQUARE) } else { Err("feature `meshopt`") };
    for mode in ["TRIANGLES", "INDICES"] {
        let file = meshopt_square(&floats(&[A, B, C, D]), mode);
        check_survives_damage(&file);
        check(file, expected);
    }
    // A mantissa of two under an exponent of minus one.
    let words = [A, B, C, D].map(|point| point.map(|value| [2 * value as u8, 0, 0, 0xff]));
    let file = meshopt_square(words.as_flattened().as_flattened(), "INDICES");
    check(file.with(&format!("{POSITIONS}/filter"), "EXPONENTIAL"), expected);
}

#[test]
#[cfg(feature = "meshopt")]
fn meshopt_vertex_codec_1_has_three_kinds_of_difference() {
    // x: zigzag halves, stored plainly. y: an exclusive or rotated by 4 bits. z: constant bytes.
    let controls = [0b11_11_10_10, 0b00_10_10_11, 0b10_10_10_10];
    let x = [0, 0, 0xff, 0, 0, 0x7f, 0x7e, 0x7f];
    // The last plane is one group of single bits, of which the third is an escape.
    let y = [0, 0, 3, 0, 1, 0b100, 0, 0xf8];
    let data = [&[0xa1][..], &controls, &x, &y, &[0; 21], &[1, 0x42, 0]].concat();
    let file = compress(File::square(), 0, &data, "ATTRIBUTES", 4, 12);
    check_survives_damage(&file);
    check(file, Ok(&SQUARE));
}

#[test]
#[cfg(feature = "meshopt")]
fn meshopt_claims_are_checked_before_decoding() {
    let file = meshopt_square(&floats(&[A, B, C, D]), "TRIANGLES");
    let with = |key: &str, value: u32| file.clone().with(&format!("{POSITIONS}/{key}"), value);
    check(with("count", u32::MAX), Err("buffer view 0: its count and stride do not fit"));
    check(with("byteStride", 13), Err("its stride"));
    check(with("byteLength", 40), Err("damaged"));
    let tight = Budget { file_bytes: 10_000, ..BUDGET };
    check_result(read(&with("count", 1000).glb(), None, tight), Err("decompresses to more"));
}
