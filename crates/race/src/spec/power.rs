//! How a motor splits its power between torque and top speed.

/// The torque from each watt that goes to torque.
const TORQUE_NM_PER_W: f32 = 0.0002;
/// The top speed from each watt that goes to speed.
const SPEED_MPS_PER_W: f32 = 0.015;

/// What the motor makes of its power.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Power {
    pub(crate) torque_nm: f32,
    pub(crate) top_speed_mps: f32,
}

impl Power {
    pub(crate) fn new(drive_mw: u64, torque_pct: u8) -> Self {
        let watts = |pct: u8| drive_mw as f32 / 1e3 * f32::from(pct) / 100.0;
        Self {
            torque_nm: watts(torque_pct) * TORQUE_NM_PER_W,
            top_speed_mps: watts(100 - torque_pct) * SPEED_MPS_PER_W,
        }
    }
}
