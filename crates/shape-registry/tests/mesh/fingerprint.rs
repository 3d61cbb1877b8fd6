use fastrand::Rng;
use sha2::{Digest, Sha256};
use shape_registry::{Fingerprint, Verdict};

use crate::assert_near;
use crate::shapes::Shape;

fn print(shape: &Shape) -> Fingerprint {
    shape.mesh().fingerprint(&["body"])
}

#[test]
fn an_asymmetric_mesh_keeps_its_hash_in_every_disguise() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let closed = Shape::lump(&mut rng);
        for shape in [closed.clone().without(0..1), closed] {
            let original = print(&shape);
            assert!(!original.is_mirror && !original.is_degenerate);
            let (offset, scale) = ([(); 3].map(|()| 100.0 * rng.f64()), 1e-3 + 50.0 * rng.f64());
            let disguises = [
                (shape.shuffled(&mut rng), false),
                (shape.moved(offset), false),
                (shape.scaled(scale), false),
                (shape.rotated(seed), false),
                (shape.mirrored(), true),
                (
                    shape.mirrored().rotated(seed).scaled(scale).moved(offset).shuffled(&mut rng),
                    true,
                ),
            ];
            for (at, (copy, is_mirror)) in disguises.iter().enumerate() {
                let copy = print(copy);
                assert_eq!(copy.primary, original.primary, "seed {seed}, disguise {at}");
                assert_eq!((copy.features, copy.is_mirror), (original.features, *is_mirror));
            }
        }
    }
}

#[test]
fn a_repaired_mirror_or_a_nudged_vertex_is_only_a_copy() {
    for seed in 0..20 {
        let shape = Shape::lump(&mut Rng::with_seed(seed));
        let mut nudged = shape.clone();
        nudged.vertices[3][1] += 1e-3;
        for copy in [shape.mirrored().rewound().rotated(seed), nudged] {
            let similarity = print(&shape).compare(&print(&copy));
            assert_eq!((similarity.verdict, similarity.score), (Verdict::Copy, 100));
        }
    }
}

#[test]
fn a_box_is_laid_longest_side_first() {
    let fingerprint = print(&Shape::cuboid([0.0; 3], [1.0, 5.0, 3.0]));
    let (features, axes) = (fingerprint.features, fingerprint.pca_axes);
    assert_eq!((fingerprint.version, features.vertex_count), (1, 8));
    // In the unit cube it is 1 × 0.6 × 0.2.
    assert_eq!((features.volume, features.surface_area), (120_000_000, 1_840_000_000));
    assert_eq!(features.aabb_dims, [65_535, 39_321, 13_107]);
    for (steps, extent) in features.barycenter.into_iter().zip(features.aabb_dims) {
        assert_near(steps.into(), f64::from(extent) / 2.0, 0.5);
    }
    assert_eq!([axes[0][1], axes[1][2], axes[2][0]].map(f64::abs), [1.0; 3]);
}

#[test]
fn the_hash_is_of_the_documented_bytes() {
    // Its base lies along X, and its height is 0.2 of that. Standing on the base sorts first,
    // since the first vertex is then all zeros.
    let vertices = vec![[-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
    let mesh = Shape { vertices, triangles: vec![[0, 1, 2]] }.mesh();
    // By UTF-16 code unit U+10000 comes before U+FFFD, and by UTF-8 after it.
    let fingerprint = mesh.fingerprint(&["\u{fffd}", "a", "\u{10000}"]);

    let mut bytes = Vec::from(3u32.to_le_bytes());
    let corners: [u16; 9] = [0, 0, 0, 32_768, 13_107, 0, 65_535, 0, 0];
    bytes.extend(corners.into_iter().flat_map(u16::to_le_bytes));
    bytes.extend([1, 0, 1, 2, 3].into_iter().flat_map(u32::to_le_bytes));
    for name in ["a", "\u{10000}", "\u{fffd}"] {
        bytes.extend((name.len() as u32).to_le_bytes().into_iter().chain(name.bytes()));
    }
    assert_eq!(fingerprint.primary.to_string(), format!("{:x}", Sha256::digest(bytes)));
    // The vertex mean is a third of the way up.
    assert_eq!(fingerprint.features.barycenter, [32_768, 4369, 0]);
}

#[test]
fn names_change_the_hash_but_their_order_does_not() {
    let mesh = Shape::lump(&mut Rng::with_seed(1)).mesh();
    let named = mesh.fingerprint(&["ab", "c"]);
    assert_eq!(named, mesh.fingerprint(&["c", "ab"]));
    assert_eq!(named.compare(&mesh.fingerprint(&["a", "bc"])).verdict, Verdict::Copy);
}

#[test]
fn a_cube_is_degenerate_and_keeps_its_axes() {
    let fingerprint = print(&Shape::cube(0.0, 1.0).rotated(1));
    assert!(fingerprint.is_degenerate);
    assert_eq!([0, 1, 2].map(|axis| fingerprint.pca_axes[axis][axis].abs()), [1.0; 3]);
}

#[test]
fn a_shape_with_two_equal_axes_keeps_its_hash_when_moved_and_scaled() {
    let prism = Shape::cuboid([0.0; 3], [1.0, 5.0, 1.0]);
    let mut rng = Rng::with_seed(2);
    for _ in 0..50 {
        let copy = prism.scaled(0.1 + rng.f64()).moved([(); 3].map(|()| rng.f64()));
        assert_eq!(print(&copy).primary, print(&prism).primary);
    }
}

#[test]
fn rounding_gives_a_sheet_neither_a_volume_nor_a_mirror() {
    let sheet = Shape::sheet().mapped(|[x, y, z]| [x, 5.0 * y, z]);
    for seed in 0..20 {
        let fingerprint = print(&sheet.rotated(seed).rounded());
        assert_eq!((fingerprint.features.volume, fingerprint.is_mirror), (0, false));
        assert_eq!(fingerprint.primary, print(&sheet).primary);
    }
}

#[test]
fn vertices_within_one_step_count_once() {
    let mut cuboid = Shape::cuboid([0.0; 3], [1.0, 5.0, 3.0]);
    cuboid.vertices.push([1e-9; 3]);
    cuboid.triangles.push([0, 8, 1]);
    assert_eq!(print(&cuboid).features.vertex_count, 8);
}

/// Stored fingerprints must stay valid, so this alone is pinned and not derived.
#[test]
fn version_1_gives_the_same_bits_everywhere() {
    let shape = Shape::sphere(12).mapped(|[x, y, z]| [3.0 * x + y * y, 2.0 * y + x * z, z + x * x]);
    let fingerprint = print(&shape.rotated(1));
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&fingerprint, config).unwrap();
    assert_eq!(
        format!("{:x}", Sha256::digest(&bytes)),
        "2237b6e2f3647d006b0fc593b76697ea02f5f2ade5eb5b76b2fc176a12c2e689"
    );
    assert_eq!(
        bincode::serde::decode_from_slice(&bytes, config).ok(),
        Some((fingerprint, bytes.len()))
    );
}
