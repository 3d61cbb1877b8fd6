//! The arguments that name a track.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use track_collision::{CentreLine, Fixture, Limits, Ribbon, Track};

#[derive(clap::Args)]
pub(crate) struct TrackSource {
    /// A fixture's name (oval), or a centre-line CSV
    track: PathBuf,
    /// Multiplies the track's size; 0.15 suits a real circuit
    #[arg(long, value_name = "S", default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f64,
}

impl TrackSource {
    pub(crate) fn load(&self, lanes: Option<u8>) -> Result<Track> {
        self.build(lanes, &Limits::default()).with_context(|| self.track.display().to_string())
    }

    fn build(&self, lanes: Option<u8>, limits: &Limits) -> Result<Track> {
        let mut ribbon = match self.track.to_str().and_then(Fixture::named) {
            Some(fixture) => fixture.ribbon(),
            None => {
                let file =
                    File::open(&self.track).context("it names no fixture, and cannot be opened")?;
                let mut bytes = Vec::new();
                file.take(limits.file_bytes + 1).read_to_end(&mut bytes)?;
                Ribbon::new(CentreLine::from_csv(&bytes, limits)?)
            }
        };
        ribbon.centre_line = ribbon.centre_line.scaled(self.scale)?;
        ribbon.lanes = lanes;
        Ok(ribbon.build(limits)?)
    }
}
