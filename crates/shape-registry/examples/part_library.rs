//! A service that takes players' parts: it weighs each mesh, and notices a copy of one that it has.

use shape_registry::{FingerprintIndex, Mesh, MeshError};

const ABS_KG_PER_M3: f64 = 1050.0;

/// The corner of a box with these sides, in metres.
fn wedge([x, y, z]: [f64; 3]) -> Result<Mesh, MeshError> {
    let corners = vec![[0.0; 3], [x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]];
    Mesh::new(corners, vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), MeshError> {
    let uploads = [
        ("nose", wedge([0.06, 0.02, 0.04])?),
        ("fin", wedge([0.004, 0.03, 0.09])?),
        ("my own nose", wedge([0.12, 0.04, 0.08])?),
    ];
    let (mut library, mut copies) = (FingerprintIndex::default(), Vec::new());
    for (name, mesh) in uploads {
        println!("{name}: {:.1} g", mesh.volume()?.m3 * ABS_KG_PER_M3 * 1e3);
        let fingerprint = mesh.fingerprint(&[]);
        for (&original, similarity) in library.search(&fingerprint) {
            println!("  beside {original}: {:?}", similarity.verdict);
            copies.push((name, original));
        }
        library.insert(name, fingerprint);
    }
    assert_eq!(copies, [("my own nose", "nose")]);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
