//! What ties a stored format's *frozen* types to the live ones.
//!
//! A frozen type holds only primitives, lists and other frozen types, and is never edited, so no
//! change to a live type can move a stored byte or a digest. Conversions name every field and
//! variant: a new one does not compile until it is given a stored form.
//!
//! Shared with the crates that store something. It is no part of the API.

use serde::Deserialize;

use crate::{Frame, Quat, Vec3};

/// What every version of every stored format starts with.
#[derive(Deserialize)]
pub struct Header {
    format: String,
    version: u32,
}

/// Why a [`Header`] is not one that can be read.
pub enum Mismatch {
    /// It is of another format, as this says.
    Format(String),
    Version(u32),
}

impl Header {
    /// Its version, if it is of this format, and of a version from 1 to `latest`.
    pub fn check(&self, magic: &str, latest: u32) -> Result<u32, Mismatch> {
        if !self.format.eq_ignore_ascii_case(magic) {
            let found: String = self.format.chars().take(2 * magic.len()).collect();
            Err(Mismatch::Format(format!("its format is not {magic}, but {found:?}")))
        } else if (1..=latest).contains(&self.version) {
            Ok(self.version)
        } else {
            Err(Mismatch::Version(self.version))
        }
    }
}

/// The stored form of `Live`.
pub trait Frozen<Live> {
    fn freeze(live: &Live) -> Self;
    fn thaw(self) -> Live;
}

/// Declares frozen structs and enums, each as `Name = its live type`, and implements `Serialize`,
/// `Deserialize` and [`Frozen`] for them. Fields and variants have the names of the live ones.
/// A tuple variant names its value, as in `Moving(motion: Motion)`, and that name is not stored.
#[doc(hidden)]
#[macro_export]
macro_rules! frozen {
    () => {};
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident = $live:ty {
            $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)?
        }
        $($rest:tt)*
    ) => {
        #[derive(::serde::Serialize, ::serde::Deserialize)]
        $(#[$meta])*
        $vis struct $name {
            $($(#[$field_meta])* $vis $field: $type),*
        }

        impl $crate::frozen::Frozen<$live> for $name {
            fn freeze(live: &$live) -> Self {
                type Live = $live;
                let Live { $($field),* } = live;
                Self { $($field: $crate::frozen::Frozen::freeze($field)),* }
            }

            fn thaw(self) -> $live {
                type Live = $live;
                Live { $($field: $crate::frozen::Frozen::thaw(self.$field)),* }
            }
        }

        $crate::frozen! { $($rest)* }
    };
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident = $live:ty {
            $(
                $(#[$variant_meta:meta])*
                $variant:ident
                $(($value:ident: $value_type:ty))?
                $({ $($field:ident: $type:ty),* $(,)? })?
            ),* $(,)?
        }
        $($rest:tt)*
    ) => {
        #[derive(::serde::Serialize, ::serde::Deserialize)]
        $(#[$meta])*
        $vis enum $name {
            $($(#[$variant_meta])* $variant $(($value_type))? $({ $($field: $type),* })?),*
        }

        impl $crate::frozen::Frozen<$live> for $name {
            fn freeze(live: &$live) -> Self {
                type Live = $live;
                match live {
                    $(Live::$variant $(($value))? $({ $($field),* })? => Self::$variant
                        $(($crate::frozen::Frozen::freeze($value)))?
                        $({ $($field: $crate::frozen::Frozen::freeze($field)),* })?,)*
                }
            }

            fn thaw(self) -> $live {
                type Live = $live;
                match self {
                    $(Self::$variant $(($value))? $({ $($field),* })? => Live::$variant
                        $(($crate::frozen::Frozen::thaw($value)))?
                        $({ $($field: $crate::frozen::Frozen::thaw($field)),* })?,)*
                }
            }
        }

        $crate::frozen! { $($rest)* }
    };
}

macro_rules! stored_as_they_are {
    ($($type:ty),*) => {$(
        impl Frozen<Self> for $type {
            fn freeze(live: &Self) -> Self {
                live.clone()
            }

            fn thaw(self) -> Self {
                self
            }
        }
    )*};
}

// A list and not a blanket, so that a frozen type cannot hold a live one.
stored_as_they_are!(bool, u8, u32, u64, i64, f32, f64, String, std::num::NonZeroU32);

impl<Live, F: Frozen<Live>, const N: usize> Frozen<[Live; N]> for [F; N] {
    fn freeze(live: &[Live; N]) -> Self {
        live.each_ref().map(F::freeze)
    }

    fn thaw(self) -> [Live; N] {
        self.map(F::thaw)
    }
}

impl<Live, F: Frozen<Live>> Frozen<Option<Live>> for Option<F> {
    fn freeze(live: &Option<Live>) -> Self {
        live.as_ref().map(F::freeze)
    }

    fn thaw(self) -> Option<Live> {
        self.map(F::thaw)
    }
}

impl<Live, F: Frozen<Live>> Frozen<Vec<Live>> for Vec<F> {
    fn freeze(live: &Vec<Live>) -> Self {
        live.iter().map(F::freeze).collect()
    }

    fn thaw(self) -> Vec<Live> {
        self.into_iter().map(F::thaw).collect()
    }
}

impl Frozen<usize> for u64 {
    fn freeze(live: &usize) -> Self {
        *live as u64
    }

    /// An index too large for this CPU stays out of every range.
    fn thaw(self) -> usize {
        self.try_into().unwrap_or(usize::MAX)
    }
}

impl Frozen<Frame> for u32 {
    fn freeze(&Frame(frame): &Frame) -> Self {
        frame
    }

    fn thaw(self) -> Frame {
        Frame(self)
    }
}

/// `[x, y, z]`.
impl Frozen<Vec3> for [f32; 3] {
    fn freeze(live: &Vec3) -> Self {
        live.to_array()
    }

    fn thaw(self) -> Vec3 {
        Vec3::from_array(self)
    }
}

/// `[x, y, z, w]`.
impl Frozen<Quat> for [f32; 4] {
    fn freeze(live: &Quat) -> Self {
        live.to_array()
    }

    fn thaw(self) -> Quat {
        Quat::from_array(self)
    }
}
