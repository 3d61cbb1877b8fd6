use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use conformance::golden::{self, Golden, Verdict};
use conformance::portable::Guest;

use crate::build::build_folder;
use crate::files::{self, Claims};
use crate::output::{Output, progress};
use crate::parallel::on_every_core;
use crate::target::Target;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only these. `lossless` and `handover` test saved states on the target
    #[arg(value_name = "SCENE")]
    scenes: Vec<String>,
    /// Rewrites the goldens, and lists those that moved
    #[arg(long, conflicts_with = "target")]
    bless: bool,
    /// Where they run
    #[arg(long, value_enum, default_value = "native")]
    target: Target,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy)]
enum Check {
    Golden(Golden),
    Lossless,
    Handover,
}

/// What to say of a check: an error if it failed.
type Outcome = Result<String, String>;

pub(crate) fn run(args: &Args) -> Result<()> {
    let checks = checks(args)?;
    let runner = args.target.prepare()?;
    let carry = |request: &[u8]| {
        runner.ask(request).map_err(|cause| conformance::Error::Elsewhere(format!("{cause:#}")))
    };

    let bar = progress(checks.len() as u64, "goldens")?;
    let outcomes = on_every_core(&checks, |check| {
        let outcome = check.run(Guest(&carry), args.bless);
        bar.inc(1);
        outcome.unwrap_or_else(|error| Err(format!("fails: {error:#}")))
    });
    drop(bar);

    let outcomes = Vec::from_iter(checks.iter().map(Check::name).zip(outcomes));
    let said = outcomes.iter().map(|(name, Ok(text) | Err(text))| (*name, text));
    let rows = Vec::from_iter(said.clone().map(|(name, text)| vec![name.into(), text.clone()]));
    args.output.print(&BTreeMap::from_iter(said), &rows)?;

    let failures = Vec::from_iter(
        outcomes
            .iter()
            .filter_map(|(name, outcome)| Some(format!("{name} {}", outcome.as_ref().err()?))),
    );
    ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(())
}

fn checks(args: &Args) -> Result<Vec<Check>> {
    let extras = [Check::Lossless, Check::Handover];
    if args.scenes.is_empty() {
        let extras = extras.into_iter().filter(|_| args.target != Target::Native);
        return Ok(Golden::all().into_iter().map(Check::Golden).chain(extras).collect());
    }
    let named = args.scenes.iter().map(|name| {
        let extra = extras.into_iter().find(|check| check.name().eq_ignore_ascii_case(name));
        extra.map_or_else(|| Ok(Check::Golden(Golden::named(name)?)), Ok)
    });
    named.collect()
}

impl Check {
    fn name(&self) -> &'static str {
        match self {
            Self::Golden(golden) => golden.name(),
            Self::Lossless => "lossless",
            Self::Handover => "handover",
        }
    }

    fn run(&self, guest: Guest, bless: bool) -> Result<Outcome> {
        let faults = match self {
            Self::Golden(golden) if bless => {
                let (verdict, text) = golden.bless(&guest.run(golden)?, &golden::folder())?;
                save(&golden.path(&golden::folder()), text.into())?;
                return Ok(Ok(match verdict {
                    Verdict::Same => Verdict::Same.to_string(),
                    Verdict::New => "blessed: new".into(),
                    verdict => format!("blessed: {verdict}"),
                }));
            }
            Self::Golden(golden) => return compare(golden, guest),
            Self::Lossless => guest.lossless_faults()?,
            Self::Handover => guest.handover_faults()?,
        };
        Ok(if faults.is_empty() {
            Ok(Verdict::Same.to_string())
        } else {
            Err(format!("fails: {}", faults.join(", ")))
        })
    }
}

/// Leaves a recording of a scene that moved, made where it moved.
fn compare(golden: &Golden, guest: Guest) -> Result<Outcome> {
    Ok(match (golden, golden.check(&guest.run(golden)?, &golden::folder())?) {
        (_, Verdict::Same) => Ok(Verdict::Same.to_string()),
        (Golden::Ours(scene), verdict @ Verdict::Moved { .. }) => {
            let path = build_folder().join("golden").join(scene.name).with_extension("race");
            save(&path, guest.record(scene)?)?;
            Err(format!("{verdict}: see `cargo xtask replay {} --html moved.html`", path.display()))
        }
        (_, verdict) => Err(verdict.to_string()),
    })
}

fn save(path: &Path, bytes: Vec<u8>) -> Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    files::write([(&Claims::default().output(path)?, bytes)])
}
