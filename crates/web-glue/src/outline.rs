//! What the changes need to know of a module's functions.

use std::collections::BTreeMap;

use wasmparser::{
    CustomSectionReader, FuncType, FunctionBody, KnownCustom, Name, Naming, Operator, Parser,
    Payload,
};

use crate::Result;

/// A function's *index* counts the imported ones, which come first. Its *place* counts only those with a body.
#[derive(Default)]
pub(crate) struct Outline<'a> {
    pub(crate) imported: u32,
    pub(crate) types: Vec<FuncType>,
    /// By place.
    pub(crate) type_indices: Vec<u32>,
    /// By place.
    pub(crate) bodies: Vec<&'a [u8]>,
    /// By index, as in `core::option::unwrap_failed`.
    paths: BTreeMap<u32, String>,
}

impl<'a> Outline<'a> {
    pub(crate) fn of(module: &'a [u8]) -> Result<Self> {
        let mut outline = Self::default();
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                // wasm-bindgen imports nothing but functions.
                Payload::ImportSection(imports) => {
                    outline.imported = imports.into_imports().count() as u32;
                }
                Payload::TypeSection(types) => {
                    outline.types = all(types.into_iter_err_on_gc_types())?
                }
                Payload::FunctionSection(indices) => outline.type_indices = all(indices)?,
                Payload::CodeSectionEntry(body) => outline.bodies.push(body.as_bytes()),
                Payload::CustomSection(section) => outline.add_paths(&section)?,
                _ => {}
            }
        }
        Ok(outline)
    }

    fn add_paths(&mut self, section: &CustomSectionReader) -> Result<()> {
        let KnownCustom::Name(lists) = section.as_known() else { return Ok(()) };
        for list in lists {
            let Name::Function(functions) = list? else { continue };
            for Naming { index, name } in all(functions)? {
                self.paths.insert(index, without_hashes(name));
            }
        }
        Ok(())
    }

    /// The indices of the functions whose paths pass the test.
    pub(crate) fn find(&self, test: impl Fn(&str) -> bool) -> impl Iterator<Item = u32> {
        self.paths.iter().filter(move |(_, path)| test(path)).map(|(&index, _)| index)
    }

    pub(crate) fn type_at(&self, place: u32) -> &FuncType {
        &self.types[self.type_indices[place as usize] as usize]
    }
}

/// A hash follows each crate's name, as in `core[c5930c85a12de822]::fmt::write`.
fn without_hashes(name: &str) -> String {
    let is_hash = |word: &str| word.len() > 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut pieces = name.split('[');
    let mut path = String::from_iter(pieces.next());
    for piece in pieces {
        match piece.split_once(']') {
            Some((word, rest)) if is_hash(word) => path += rest,
            _ => path.extend(["[", piece]),
        }
    }
    path
}

/// Reads a section's items to its end.
pub(crate) fn all<T>(
    items: impl IntoIterator<Item = wasmparser::Result<T>>,
) -> wasmparser::Result<Vec<T>> {
    items.into_iter().collect()
}

/// A body's instructions.
pub(crate) fn operators<'a>(body: &FunctionBody<'a>) -> wasmparser::Result<Vec<Operator<'a>>> {
    all(body.get_operators_reader()?)
}
