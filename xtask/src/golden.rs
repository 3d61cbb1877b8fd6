use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use conformance::golden::{self, Golden, Verdict};

use crate::output::{Output, progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this scene
    scene: Option<String>,
    /// Rewrites the goldens, and lists those that moved
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let goldens = match &args.scene {
        Some(name) => vec![Golden::named(name)?],
        None => Golden::all(),
    };
    let mut verdicts = Vec::new();
    let bar = progress(goldens.len() as u64, "")?;
    for golden in goldens {
        bar.set_message(golden.name());
        let judge = if args.bless { Golden::bless } else { Golden::check };
        verdicts.push((golden.name(), judge(&golden, &golden.run()?, &golden::folder())?));
        bar.inc(1);
    }
    drop(bar);

    let said = verdicts.iter().map(|(name, verdict)| match verdict {
        Verdict::New if args.bless => (*name, "blessed: new".into()),
        _ if args.bless && *verdict != Verdict::Same => (*name, format!("blessed: {verdict}")),
        _ => (*name, verdict.to_string()),
    });
    let rows: Vec<_> = said.clone().map(|(name, text)| vec![name.into(), text]).collect();
    args.output.print(&said.collect::<BTreeMap<_, _>>(), &rows)?;

    let failures = verdicts.iter().filter(|(_, verdict)| *verdict != Verdict::Same);
    let failures: Vec<_> = failures.map(|(name, verdict)| format!("{name} {verdict}")).collect();
    ensure!(args.bless || failures.is_empty(), "{}", failures.join("; "));
    Ok(())
}
