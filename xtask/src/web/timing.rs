//! Has Node play a race through the npm package, a turn at a time.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use conformance::Error;
use conformance::bench::{WasmCosts, WasmTurn};

use super::package::Package;
use crate::tool::{self, NODE};

const PLAYER: &str = include_str!("player.js");
const GZIPPED_BYTES: &str = "String(zlib.gzipSync(fs.readFileSync('backtrack_bg.wasm')).length)";

/// Also returns the module's size, gzipped.
pub(crate) fn time_beside_native(rounds: u16) -> Result<(Vec<WasmCosts>, u32)> {
    let (node, package) = (NODE.find()?, Package::build()?);
    fs::write(package.folder().join("player.js"), PLAYER)?;
    let measure = |scene| {
        let recording = conformance::Scene::record(&scene)?;
        fs::write(package.folder().join("scene.race"), recording.to_bytes()?)?;
        let mut command = Command::new(&node);
        command.current_dir(package.folder()).arg("player.js");
        let mut player = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut asks, answers) =
            player.stdin.take().zip(player.stdout.take()).context("Node has no pipes")?;
        let mut answers = BufReader::new(answers).lines();
        let mut turn = |first: u32, last: u32| -> Result<WasmTurn> {
            writeln!(asks, "[{first}, {last}]")?;
            Ok(serde_json::from_str(&answers.next().context("Node gave no answer")??)?)
        };
        let costs = WasmCosts::measure(&scene, rounds, |first, last| {
            turn(first.0, last.0).map_err(|cause| Error::Elsewhere(cause.to_string()))
        });
        drop(asks);
        player.wait()?;
        Ok(costs?)
    };
    let scenes = WasmCosts::SCENES.into_iter().map(measure).collect::<Result<_>>()?;
    let size = tool::output(
        Command::new(&node).current_dir(package.folder()).args(["--print", GZIPPED_BYTES]),
        &[],
    )?;
    Ok((scenes, serde_json::from_slice(&size)?))
}
