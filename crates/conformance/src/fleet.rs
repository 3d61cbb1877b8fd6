//! Which cars take part.

use std::io::Read;
use std::path::Path;

use race::{CarSpec, MAX_CARS};
use track_collision::MaterialTable;

use crate::Error;

/// A list of eight files takes far less, so a longer file is a car.
const MAX_LIST_BYTES: u64 = 65_536;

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
    pub fn find(name: &Path, count: u8) -> Result<Vec<CarSpec>, Error> {
        let built_in = [("light", Self::Light), ("heavy", Self::Heavy), ("mixed", Self::Mixed)];
        if let Some((_, fleet)) =
            built_in.into_iter().find(|(own, _)| name.as_os_str().eq_ignore_ascii_case(own))
        {
            return Ok(fleet.cars(count));
        }
        let refuse = |path: &Path, cause: String| Error::Fleet { path: path.into(), cause };
        let mut start = Vec::new();
        std::fs::File::open(name)
            .and_then(|file| file.take(MAX_LIST_BYTES).read_to_end(&mut start))
            .map_err(|cause| {
                refuse(name, format!("it is not light, heavy, mixed or a file: {cause}"))
            })?;
        let text = encoding_rs::UTF_8.decode(&start).0;

        let mut paths = vec![name.to_path_buf()];
        if text.trim_start().starts_with('[') {
            let names: Vec<String> = serde_json::from_str(&text).map_err(|cause| {
                refuse(name, format!("a fleet lists the paths of cars: {cause}"))
            })?;
            paths = names.iter().map(|car| name.with_file_name(car.replace('\\', "/"))).collect();
        }
        if !(1..=MAX_CARS).contains(&paths.len()) {
            return Err(refuse(
                name,
                format!("a fleet lists 1 to {MAX_CARS} cars, and not {}", paths.len()),
            ));
        }
        let cars = paths.iter().map(|path| {
            CarSpec::open(path, &MaterialTable::default())
                .map_err(|cause| refuse(path, cause.to_string()))
        });
        Ok(cars.collect::<Result<Vec<_>, _>>()?.into_iter().cycle().take(count.into()).collect())
    }
}
