//! Which cars take part.

use std::io::Read;
use std::path::{Path, PathBuf};

use race::{CarFile, CarSpec, MAX_CAR_BYTES, MAX_CARS};
use track_collision::{MaterialTable, parsing};

use crate::Error;

macro_rules! cars {
    ($($name:literal),*) => { [$(include_bytes!(concat!("../../../fixtures/cars/", $name, ".json"))),*] };
}

const MIXED: [&[u8]; 8] =
    cars!("archer", "sprinter", "wedge", "pusher", "spinner", "flail", "hammer", "lodestone");

/// A built-in set of cars.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fleet {
    /// Only light cars.
    Light,
    /// Only heavy cars.
    Heavy,
    /// Light and heavy by turns.
    Reference,
    /// Eight different cars with hull parts, which between them have every skill and weapon.
    Mixed,
}

impl Fleet {
    /// The cars for a grid of this size.
    pub fn cars(self, count: u8) -> Vec<CarSpec> {
        let admit = |json| {
            CarSpec::from_json(json, &MaterialTable::default()).expect("the fixtures are legal")
        };
        let kinds = match self {
            Self::Light => vec![CarSpec::light()],
            Self::Heavy => vec![CarSpec::heavy()],
            Self::Reference => vec![CarSpec::light(), CarSpec::heavy()],
            Self::Mixed => MIXED.map(admit).into(),
        };
        kinds.into_iter().cycle().take(count.into()).collect()
    }

    /// The same for a built-in fleet's name, or else for a file: one car, or a JSON list of the
    /// paths of cars from its own folder. They are repeated to fill the grid.
    ///
    /// Also returns every file that was read.
    pub fn find(name: &Path, count: u8) -> Result<(Vec<CarSpec>, Vec<PathBuf>), Error> {
        let built_in = [("light", Self::Light), ("heavy", Self::Heavy), ("mixed", Self::Mixed)];
        if let Some((_, fleet)) =
            built_in.into_iter().find(|(own, _)| name.as_os_str().eq_ignore_ascii_case(own))
        {
            return Ok((fleet.cars(count), Vec::new()));
        }
        // It is read only once, as it may be a pipe.
        let mut bytes = Vec::new();
        std::fs::File::open(name)
            .and_then(|file| file.take(MAX_CAR_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| {
                refusal(name, format!("it is not light, heavy, mixed or a file: {cause}"))
            })?;

        let (materials, mut files) = (MaterialTable::default(), listed(name, &bytes)?);
        let read = if files.is_empty() {
            let car = CarFile::from_json(&bytes, name.parent().unwrap_or(name), &materials);
            vec![car.map_err(|cause| refusal(name, cause))?]
        } else {
            let open = |path: &PathBuf| {
                CarFile::open(path, &materials).map_err(|cause| refusal(path, cause))
            };
            files.iter().map(open).collect::<Result<_, _>>()?
        };
        files.push(name.into());
        files.extend(read.iter().flat_map(|file| file.mesh_files.clone()));
        Ok((read.into_iter().map(|file| file.car).cycle().take(count.into()).collect(), files))
    }
}

/// The cars that a fleet's file lists, or none if it is itself a car.
fn listed(file: &Path, bytes: &[u8]) -> Result<Vec<PathBuf>, Error> {
    let text = parsing::text(bytes);
    if !text.trim_start().starts_with('[') {
        return Ok(Vec::new());
    }
    let names: Vec<String> = serde_json::from_str(&text)
        .map_err(|cause| refusal(file, format!("a fleet lists the paths of cars: {cause}")))?;
    if !(1..=MAX_CARS).contains(&names.len()) {
        return Err(refusal(
            file,
            format!("a fleet lists 1 to {MAX_CARS} cars, and not {}", names.len()),
        ));
    }
    Ok(names.iter().map(|car| file.with_file_name(car.replace('\\', "/"))).collect())
}

fn refusal(path: &Path, cause: impl ToString) -> Error {
    Error::Fleet { path: path.into(), cause: cause.to_string() }
}
