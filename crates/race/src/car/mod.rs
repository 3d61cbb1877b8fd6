//! The systems that act on a car. None knows of another: they meet in its ledger.

pub(crate) mod aero;
pub(crate) mod breakage;
pub(crate) mod drive;
pub(crate) mod fatigue;
pub(crate) mod heat;
pub(crate) mod magnetism;
pub(crate) mod rolling;
pub(crate) mod skills;
pub(crate) mod zones;
