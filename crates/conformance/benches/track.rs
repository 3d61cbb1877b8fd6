//! `cargo bench -p conformance --bench track`: the cost of each layout, and of a large import.

#![allow(clippy::print_stdout, reason = "a benchmark reports")]

use conformance::bench;

fn main() -> Result<(), conformance::Error> {
    for gate in bench::layout_costs()? {
        println!("{:10} {:18} {:.3}  ({})", gate.subject, gate.check, gate.figure, gate.limit);
    }
    let [small_ms, large_ms] = bench::import_ms()?;
    println!("import: {small_ms:.0} ms for 50,000 triangles, {large_ms:.0} ms for 500,000");
    println!("import: ratio {:.1}  (≤ 15)", large_ms / small_ms);
    // Only Linux tells.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("import: peak memory {}  (≤ 1 GB)", peak.trim());
    }
    Ok(())
}
