use race::CarSpec;

/// Which reference cars take part.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fleet {
    /// Only light cars.
    Light,
    /// Only heavy cars.
    Heavy,
    /// Light and heavy by turns.
    Mixed,
}

impl Fleet {
    /// The cars for a grid of this size.
    pub fn cars(self, count: u8) -> Vec<CarSpec> {
        let is_heavy = |slot: u8| self == Self::Heavy || (self == Self::Mixed && slot % 2 == 1);
        (0..count)
            .map(|slot| if is_heavy(slot) { CarSpec::heavy() } else { CarSpec::light() })
            .collect()
    }
}
