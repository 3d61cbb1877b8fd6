//! Times measuring and fingerprinting, at 10,000 vertices and at the limits.
//!
//! Volumes and fingerprints start from raw arrays, so they include checking and welding.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/mesh/shapes.rs"]
mod shapes;

use std::time::Duration;

use criterion::Criterion;
use shape_registry::exposed_areas;

use self::shapes::Shape;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    // 71 bands weld to 9,942 vertices, of 10,224.
    let egg = Shape::sphere(71).mapped(|[x, y, z]| [3.0 * x + y * y, 2.0 * y, z]);
    measure(&mut criterion, "10k_vertices", &egg.rotated(1));
    measure(&mut criterion, "100k_slivers", &Shape::cylinder(25_000).rotated(1));
    for count in [2, 32] {
        enclose(&mut criterion, count);
    }
    criterion.final_summary();
}

fn measure(criterion: &mut Criterion, name: &str, closed: &Shape) {
    let open = closed.clone().without(1000..1001);
    let mut group = criterion.benchmark_group(name);
    for (name, shape, is_estimated) in [("volume", closed, false), ("voxel_volume", &open, true)] {
        assert_eq!(shape.mesh().volume().map(|volume| volume.is_estimated), Ok(is_estimated));
        group.bench_function(name, |bencher| bencher.iter(|| shape.mesh().volume()));
    }
    group.bench_function("fingerprint", |bencher| {
        bencher.iter(|| closed.mesh().fingerprint(&["body"]))
    });
    group.finish();
}

/// Shares 100,000 long thin triangles between cylinders that all cut through each other.
fn enclose(criterion: &mut Criterion, count: u32) {
    let cylinder = Shape::cylinder(25_000 / count);
    let regions: Vec<_> = (0..count).map(|seed| cylinder.rotated(seed.into()).mesh()).collect();
    criterion.bench_function(&format!("100k_slivers/areas_of_{count}_regions"), |bencher| {
        bencher.iter(|| exposed_areas(&regions))
    });
}
