//! Reads positions and indices through accessors: packed, interleaved, sparse or quantised.

use physics_core::glam::DVec3;

use super::GltfError;
use super::buffers::{Buffers, range};
use super::schema::{Accessor, Sparse, SparseList};

/// An accessor without a view is zeros that take no room in the file, so nothing else bounds them.
/// Zeros make only degenerate triangles, and a real mesh has few.
const MAX_IMPLICIT_ZEROS: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Option<Self> {
        match code {
            5120 => Some(Self::I8),
            5121 => Some(Self::U8),
            5122 => Some(Self::I16),
            5123 => Some(Self::U16),
            5125 => Some(Self::U32),
            5126 => Some(Self::F32),
            _ => None,
        }
    }

    fn for_indices(code: u32) -> Option<Self> {
        Self::from_code(code).filter(|kind| matches!(kind, Self::U8 | Self::U16 | Self::U32))
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// Reads three components from the start of `bytes`.
    pub(super) fn position(self, bytes: &[u8], is_normalized: bool) -> DVec3 {
        let axis = |axis: usize| self.number(&bytes[axis * self.size()..], is_normalized);
        DVec3::new(axis(0), axis(1), axis(2))
    }

    fn number(self, bytes: &[u8], is_normalized: bool) -> f64 {
        let bits = self.bits(bytes);
        let (value, one) = match self {
            Self::I8 => (f64::from(bits as i8), f64::from(i8::MAX)),
            Self::U8 => (f64::from(bits), f64::from(u8::MAX)),
            Self::I16 => (f64::from(bits as i16), f64::from(i16::MAX)),
            Self::U16 => (f64::from(bits), f64::from(u16::MAX)),
            Self::U32 => (f64::from(bits), f64::from(u32::MAX)),
            Self::F32 => return f64::from(f32::from_bits(bits)),
        };
        if is_normalized { (value / one).max(-1.0) } else { value }
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        bytes[..self.size()].iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }
}

/// One accessor. Its count must have been paid for before it is read.
pub(super) struct AccessorReader<'a> {
    pub(super) index: u32,
    pub(super) source: &'a Accessor,
    pub(super) buffers: &'a Buffers<'a>,
}

impl AccessorReader<'_> {
    pub(super) fn positions(&self) -> Result<Vec<DVec3>, GltfError> {
        let kind = Component::from_code(self.source.component_type)
            .filter(|_| self.source.shape == "VEC3")
            .ok_or(self.bad("holds positions, so must be a VEC3 of a known component type"))?;
        self.read(3 * kind.size(), |bytes| kind.position(bytes, self.source.normalized))
    }

    pub(super) fn indices(&self) -> Result<Vec<u32>, GltfError> {
        let kind = Component::for_indices(self.source.component_type)
            .filter(|_| self.source.shape == "SCALAR")
            .ok_or(self.bad("holds indices, so must be a SCALAR of unsigned integers"))?;
        self.read(kind.size(), |bytes| kind.bits(bytes))
    }

    fn read<T: Clone + Default>(
        &self,
        size: usize,
        decode: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>, GltfError> {
        let Accessor { buffer_view, byte_offset, count, ref sparse, .. } = *self.source;
        let patches = match sparse {
            Some(sparse) => self.patches(sparse, size)?,
            None => Vec::new(),
        };
        let mut values = match buffer_view {
            Some(view) => self.elements(view, byte_offset, count, size)?.map(&decode).collect(),
            None if count > patches.len() as u64 + MAX_IMPLICIT_ZEROS => {
                return Err(self.bad("claims many elements but has no data for them"));
            }
            None => vec![T::default(); count as usize],
        };
        for (at, bytes) in patches {
            let value = values.get_mut(at as usize);
            *value.ok_or(self.bad("has a sparse index past its count"))? = decode(bytes);
        }
        Ok(values)
    }

    /// The index and the bytes of each element that a sparse accessor replaces.
    fn patches(&self, sparse: &Sparse, size: usize) -> Result<Vec<(u32, &[u8])>, GltfError> {
        if sparse.count > self.source.count {
            return Err(self.bad("has more sparse values than elements"));
        }
        let kind = (sparse.indices.component_type.and_then(Component::for_indices))
            .ok_or(self.bad("has sparse indices that are not unsigned integers"))?;
        let list = |list: &SparseList, size| {
            self.elements(list.buffer_view, list.byte_offset, sparse.count, size)
        };
        let indices = list(&sparse.indices, kind.size())?.map(|bytes| kind.bits(bytes));
        Ok(indices.zip(list(&sparse.values, size)?).collect())
    }

    /// Slices that each start with an element of `size` bytes.
    fn elements(
        &self,
        view: u32,
        offset: u64,
        count: u64,
        size: usize,
    ) -> Result<std::slice::Chunks<'_, u8>, GltfError> {
        let (bytes, stride) = self.buffers.view(view, || format!("accessor {}", self.index))?;
        let stride = stride.unwrap_or(size as u64);
        if stride < size as u64 {
            return Err(self.bad("has elements larger than the stride of its buffer view"));
        }
        // The last element needs no padding after it.
        let length = (count.checked_sub(1))
            .map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size as u64));
        let bytes =
            range(bytes, offset, length).ok_or(self.bad("runs past the end of its buffer view"))?;
        Ok(bytes.chunks(usize::try_from(stride).unwrap_or(usize::MAX)))
    }

    fn bad(&self, problem: &'static str) -> GltfError {
        GltfError::BadAccessor { accessor: self.index, problem }
    }
}
