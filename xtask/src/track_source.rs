//! The arguments that name a track.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use track_collision::{CentreLine, Fixture, Import, Options, Ribbon, TrackSource};

#[derive(clap::Args)]
pub(crate) struct TrackArgs {
    /// A fixture (oval, snowy, urban, jungle, loop), a centre-line CSV, or a glTF or GLB file
    track: PathBuf,
    /// Multiplies the track's size; 0.15 suits a real circuit
    #[arg(long, value_name = "S", default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f64,
}

impl TrackArgs {
    /// Also returns every file that it is made from.
    pub(crate) fn import(&self, lanes: Option<u8>) -> Result<(Import, Vec<PathBuf>)> {
        let (options, name) = (Options::default(), || self.track.display().to_string());
        let source = self.source(lanes, &options).with_context(name)?;
        let own = self.fixture().is_none().then(|| self.track.clone());
        let files = own.into_iter().chain(source.buffer_files().to_vec()).collect();
        Ok((source.import(&options).with_context(name)?, files))
    }

    fn fixture(&self) -> Option<Fixture> {
        self.track.to_str().and_then(Fixture::named)
    }

    fn source(&self, lanes: Option<u8>, Options { limits, .. }: &Options) -> Result<TrackSource> {
        let Self { track: path, scale } = self;
        if let Some(fixture) = self.fixture() {
            ensure!(lanes.is_none() || *scale == 1.0, "a fixture's lanes cannot be scaled");
            return Ok(fixture.source(lanes)?.scaled(*scale)?);
        }
        ensure!(path.exists(), "there is no such file or fixture");
        let Some(lanes) = lanes else { return Ok(TrackSource::open(path, *scale, limits)?) };
        ensure!(
            !TrackSource::is_gltf(path),
            "lanes are built along a centre line: a mesh has only the walls that it was drawn with"
        );
        Ok(Ribbon::new(CentreLine::open(path, limits)?.scaled(*scale)?)
            .with_lanes(lanes)
            .source(limits)?)
    }
}
