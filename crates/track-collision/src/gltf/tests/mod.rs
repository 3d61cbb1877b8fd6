//! Small files built in memory, and the helpers that the tests share.

mod compressed;
mod files;
mod geometry;
mod posed;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Budget, Document, GltfError, read};

const BUDGET: Budget = Budget { file_bytes: 1 << 22, triangles: 1000, nodes: 30_000 };
/// The corners of a unit square.
const A: [f64; 3] = [0.0, 0.0, 0.0];
const B: [f64; 3] = [1.0, 0.0, 0.0];
const C: [f64; 3] = [0.0, 1.0, 0.0];
const D: [f64; 3] = [1.0, 1.0, 0.0];
const SQUARE: [Triangle; 2] = [[A, B, C], [B, D, C]];

type Triangle = [[f64; 3]; 3];
/// The triangles, or a part of the error's message.
type Expected<'a> = Result<&'a [Triangle], &'a str>;

#[derive(Clone)]
struct File {
    json: Value,
    binary: Vec<u8>,
}

impl File {
    /// Accessor and view 0 hold the positions, and 1 the indices.
    fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "name": "Road", "mesh": 0 }],
            "meshes": [{
                "name": "Tile",
                "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }],
            }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
                { "bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR" },
            ],
            "bufferViews": [{}, {}],
            "buffers": [{}],
        });
        Self { json, binary: Vec::new() }
            .view(0, &floats(&[A, B, C, D]))
            .view(1, &[0, 1, 2, 1, 3, 2])
    }

    /// Sets the value at a path such as `nodes/0/scale`. A list grows to hold it.
    fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        let slot =
            path.split('/').fold(&mut self.json, |at, key| match (at, key.parse::<usize>()) {
                (Value::Array(list), Ok(index)) => {
                    list.resize(list.len().max(index + 1), Value::Null);
                    &mut list[index]
                }
                (at, _) => &mut at[key],
            });
        *slot = value.into();
        self
    }

    fn view(mut self, index: usize, bytes: &[u8]) -> Self {
        let view =
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        let length = self.binary.len();
        self.with(&format!("bufferViews/{index}"), view).with("buffers/0/byteLength", length)
    }

    fn text(&self) -> Vec<u8> {
        self.json.to_string().into_bytes()
    }

    fn embedded(&self) -> Vec<u8> {
        let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(&self.binary));
        self.clone().with("buffers/0/uri", uri).text()
    }

    fn glb(&self) -> Vec<u8> {
        let (json, binary) = (self.text(), &self.binary[..]);
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + binary.len())];
        [
            header.as_flattened(),
            &word(json.len()),
            b"JSON",
            &json,
            &word(binary.len()),
            b"BIN\0",
            binary,
        ]
        .concat()
    }
}

fn floats<const N: usize>(points: &[[f64; N]]) -> Vec<u8> {
    points.as_flattened().iter().flat_map(|&value| (value as f32).to_le_bytes()).collect()
}

#[track_caller]
fn check(file: File, expected: Expected) {
    check_result(read(&file.glb(), None, BUDGET), expected);
    check_result(read(&file.embedded(), None, BUDGET), expected);
}

#[track_caller]
fn check_result(result: Result<Document, GltfError>, expected: Expected) {
    match (result, expected) {
        (Ok(document), Ok(expected)) => assert_eq!(triangles(&document), normalised(expected)),
        (Err(error), Err(part)) => assert!(error.to_string().contains(part), "{error}"),
        (result, _) => panic!("expected {expected:?}, got {result:?}"),
    }
}

fn triangles(document: &Document) -> Vec<Triangle> {
    let all = document.nodes.iter().flat_map(|node| {
        node.triangles.iter().map(|corners| corners.map(|at| node.vertices[at as usize].to_array()))
    });
    normalised(&all.collect::<Vec<_>>())
}

/// Compression may reorder triangles and rotate their corners.
fn normalised(triangles: &[Triangle]) -> Vec<Triangle> {
    let order = |a: &Triangle, b: &Triangle| a.partial_cmp(b).unwrap();
    let least = |&[a, b, c]: &Triangle| [[a, b, c], [b, c, a], [c, a, b]].into_iter().min_by(order);
    let mut triangles: Vec<_> = triangles.iter().filter_map(least).collect();
    triangles.sort_by(order);
    triangles
}

/// Changes a few bytes at a time, half of the time only in the binary chunk.
fn check_survives_damage(file: &File) {
    let glb = file.glb();
    let mut state = 1_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for round in 0..4000 {
        let mut bytes = glb.clone();
        let span = if round % 2 == 0 { glb.len() } else { file.binary.len() };
        for _ in 0..=below(3) {
            let byte = &mut bytes[glb.len() - 1 - below(span)];
            // A digit stays one, so that the JSON still parses.
            *byte = if byte.is_ascii_digit() { b'0' + below(10) as u8 } else { below(256) as u8 };
        }
        if let Ok(document) = read(&bytes, None, BUDGET) {
            assert!(
                triangles(&document).as_flattened().as_flattened().iter().all(|x| x.is_finite())
            );
        }
    }
}
