//! Cars, from files' bytes.

use std::collections::BTreeMap;

use race::{CarFile, CarSpec, MAX_CAR_BYTES, Skill};

use track_collision::MaterialTable;
use wasm_bindgen::prelude::*;

use crate::boundary::{self, JsBytes, Result, entries, read, unconverted, write};
use crate::track;

unconverted!(
    JsMeshFiles: "Record<string, Bytes>",
    JsChip: "Partial<Record<Skill, number>>",
    JsSkills: "Skill[]",
);

#[wasm_bindgen(typescript_custom_section)]
const NAMES: &str = r#"
/** The first four are sent once for each press. The rest are sent in every frame that they are held. */
export type Skill =
  | "boost" | "brake" | "jump" | "slam"
  | "swerve_left" | "swerve_right" | "stabilize" | "weapon";
"#;

/// A car that is checked, measured, and ready for any number of races.
#[wasm_bindgen]
#[derive(Clone)]
pub struct Car(pub(crate) CarSpec);

#[wasm_bindgen]
impl Car {
    /// 204 g and 6 m/s, with a ram.
    pub fn light() -> Self {
        Self(CarSpec::light())
    }

    /// 364 g and 5.4 m/s, with a rotor.
    pub fn heavy() -> Self {
        Self(CarSpec::heavy())
    }

    /// From a car's file. If that names meshes, give each one's GLB under its name.
    #[wasm_bindgen(js_name = fromJson)]
    pub fn from_json(bytes: JsBytes, meshes: Option<JsMeshFiles>) -> Result<Self> {
        let meshes = meshes.map_or(Ok(Vec::new()), |meshes| entries("meshes", &meshes))?;
        let json = boundary::bytes("the file", &bytes, MAX_CAR_BYTES)?;
        let mut files = BTreeMap::new();
        for (name, file) in meshes {
            files.insert(name, track::file(&file)?);
        }
        Ok(Self(CarFile::from_memory(&json, &files, &MaterialTable::default())?.car))
    }

    /// The form to store or send: its file, with each mesh replaced by what was measured of it.
    #[wasm_bindgen(js_name = toJson, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
    pub fn to_json(&self) -> Vec<u8> {
        self.0.to_json()
    }

    /// The same car with other skills on its chip, each with its percentage of the power.
    #[wasm_bindgen(js_name = withChip)]
    pub fn with_chip(&self, skills: JsChip) -> Result<Self> {
        let skills: BTreeMap<Skill, u8> = read("skills", skills)?;
        Ok(Self(self.0.with_chip(&Vec::from_iter(skills))?))
    }

    /// Another handle to it, which is freed apart.
    #[wasm_bindgen(js_name = clone)]
    pub fn share(&self) -> Self {
        self.clone()
    }

    /// As its file gives it.
    #[wasm_bindgen(getter)]
    pub fn name(&self) -> String {
        self.0.name().into()
    }

    /// Those on its chip.
    #[wasm_bindgen(getter)]
    pub fn skills(&self) -> Result<JsSkills> {
        write(&Vec::from_iter(
            Skill::ALL.iter().filter(|&&skill| self.0.allocation_pct(skill).is_some()),
        ))
    }
}
