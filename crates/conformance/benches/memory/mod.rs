//! The process's memory, from Linux's `/proc`.

use std::error::Error;

pub(crate) fn resident_mb() -> Result<f64, Box<dyn Error + Send + Sync>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let field = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
    Ok(field.trim().trim_end_matches(" kB").parse::<f64>()? * 1024.0 / 1e6)
}
