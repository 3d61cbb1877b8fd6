//! Reads vectors and indices through accessors: packed, interleaved, sparse or quantised.

use super::GltfError;
use super::buffers::{Buffers, range};
use super::schema::{Accessor, Root, Sparse, SparseList, get};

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

    /// Reads components from the start of `bytes`.
    pub(super) fn vector<const N: usize>(self, bytes: &[u8], is_normalized: bool) -> [f64; N] {
        std::array::from_fn(|at| self.number(&bytes[at * self.size()..], is_normalized))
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
    index: u32,
    pub(super) source: &'a Accessor,
    buffers: &'a Buffers<'a>,
}

impl<'a> AccessorReader<'a> {
    pub(super) fn new(
        root: &'a Root,
        index: u32,
        buffers: &'a Buffers<'a>,
        owner: impl FnOnce() -> String,
    ) -> Result<Self, GltfError> {
        Ok(Self { index, source: get(&root.accessors, "accessor", index, owner)?, buffers })
    }

    /// The gap between two values that it can hold, or 0 if it holds reals.
    pub(super) fn step(&self) -> f64 {
        match Component::from_code(self.source.component_type) {
            None | Some(Component::F32) => 0.0,
            Some(kind) => kind.number(&1_u32.to_le_bytes(), self.source.normalized),
        }
    }

    pub(super) fn check_count(&self, count: u64) -> Result<(), GltfError> {
        let problem = "has not as many elements as those that it goes with";
        (self.source.count == count).then_some(()).ok_or(self.bad(problem))
    }

    /// Of 3 or 4 components, or the 16 of a matrix.
    pub(super) fn vectors<const N: usize>(&self) -> Result<Vec<[f64; N]>, GltfError> {
        self.check_has_data().and_then(|()| self.offsets())
    }

    /// The same for a morph target, which may well be nearly all zeros.
    pub(super) fn offsets<const N: usize>(&self) -> Result<Vec<[f64; N]>, GltfError> {
        let (shape, problem) = match N {
            3 => ("VEC3", "must be a VEC3 of a known component type"),
            4 => ("VEC4", "must be a VEC4 of a known component type"),
            _ => ("MAT4", "must be a MAT4 of a known component type"),
        };
        let kind = Component::from_code(self.source.component_type)
            .filter(|_| self.source.shape == shape)
            .ok_or(self.bad(problem))?;
        self.read(N * kind.size(), [0.0; N], |bytes| kind.vector(bytes, self.source.normalized))
    }

    pub(super) fn indices(&self) -> Result<Vec<u32>, GltfError> {
        let kind = Component::for_indices(self.source.component_type)
            .filter(|_| self.source.shape == "SCALAR")
            .ok_or(self.bad("holds indices, so must be a SCALAR of unsigned integers"))?;
        self.check_has_data()?;
        self.read(kind.size(), 0, |bytes| kind.bits(bytes))
    }

    fn check_has_data(&self) -> Result<(), GltfError> {
        let Accessor { buffer_view, count, ref sparse, .. } = *self.source;
        let zeros = count.saturating_sub(sparse.as_ref().map_or(0, |sparse| sparse.count));
        let has_data = buffer_view.is_some() || zeros <= MAX_IMPLICIT_ZEROS;
        has_data.then_some(()).ok_or(self.bad("claims many elements but has no data for them"))
    }

    fn read<T: Clone>(
        &self,
        size: usize,
        zero: T,
        decode: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>, GltfError> {
        let Accessor { buffer_view, byte_offset, count, ref sparse, .. } = *self.source;
        let patches = sparse.as_ref().map(|sparse| self.patches(sparse, size)).transpose()?;
        let mut values = match buffer_view {
            Some(view) => self.elements(view, byte_offset, count, size)?.map(&decode).collect(),
            None => vec![zero; count as usize],
        };
        for (at, bytes) in patches.into_iter().flatten() {
            let value = values.get_mut(at as usize);
            *value.ok_or(self.bad("has a sparse index past its count"))? = decode(bytes);
        }
        Ok(values)
    }

    /// The index and the bytes of each element that a sparse accessor replaces.
    fn patches(
        &self,
        sparse: &Sparse,
        size: usize,
    ) -> Result<impl Iterator<Item = (u32, &[u8])>, GltfError> {
        if sparse.count > self.source.count {
            return Err(self.bad("has more sparse values than elements"));
        }
        let kind = (sparse.indices.component_type.and_then(Component::for_indices))
            .ok_or(self.bad("has sparse indices that are not unsigned integers"))?;
        let list = |list: &SparseList, size| {
            self.elements(list.buffer_view, list.byte_offset, sparse.count, size)
        };
        let indices = list(&sparse.indices, kind.size())?.map(move |bytes| kind.bits(bytes));
        Ok(indices.zip(list(&sparse.values, size)?))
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
