//! `skybrick convert`

use std::{
    env,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Result, anyhow};
use skybrick_convert::{Delivery, Error, Report, Upkeep, Window};
use skybrick_field::{Time, radar::repeat_of};
use skybrick_ingest::{
    Site,
    assemble::{BoundingBox, Selection, Span},
    memory::MOST_THREADS,
};

use crate::{
    dataset::Dataset,
    inputs, remote,
    report::{Progress, counted, summary, tell, tell_once},
    sources::SourceArgs,
};

/// A global model has hundreds.
const SURFACES_NAMED: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Files and Zarr stores by path or URL, folders of them, or one source
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The dataset's folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Keep only the times within this span of the newest, such as 90m, 3h or 2d
    #[arg(long, value_name = "DURATION")]
    keep: Option<Window>,
    /// Replace what the dataset has of a variable, time and member where the input differs
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Taking a part")]
pub struct SelectionArgs {
    /// Names in the file, or standard names such as wind_speed [default: all, and the derived fields]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    variables: Vec<String>,
    /// An area, in degrees
    #[arg(long, value_name = "WEST,SOUTH,EAST,NORTH", allow_hyphen_values = true)]
    bbox: Option<BoundingBox>,
    /// Levels or ranges, such as 850,500..200: hPa (also for hybrid levels), m, degrees for sweeps, or level numbers
    #[arg(long, value_name = "A,B..C", value_delimiter = ',')]
    levels: Vec<Span<f64>>,
    /// Valid times or ranges in UTC, such as 2018-11-15T00..2018-11-16T12
    #[arg(long, value_name = "A,B..C", value_delimiter = ',')]
    times: Vec<Span<Time>>,
    /// The start of the forecast to take, where the input holds several [a source's default: the newest]
    #[arg(long, value_name = "TIME")]
    run: Option<Time>,
    /// Keep every Nth ray and gate, or row and column
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    thin: Option<u8>,
    /// Where the radar's antenna is, in degrees and metres above sea level [default: from the file or its station's code]
    #[arg(long, value_name = "LON,LAT,ALT_M", allow_hyphen_values = true, help_heading = "Radar")]
    site: Option<Site>,
}

impl From<SelectionArgs> for Selection {
    fn from(SelectionArgs { variables, bbox, levels, times, run, thin, site }: SelectionArgs) -> Self {
        let variables =
            variables.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect();
        Self { variables, levels, times, run, area: bbox, thin: thin.map(Into::into), site }
    }
}

/// Comes before any parallel work, since each thread costs memory.
pub fn limit_threads() -> Result<()> {
    let asked = env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse::<NonZeroUsize>().ok());
    if asked.or_else(|| thread::available_parallelism().ok()).is_some_and(|count| count.get() > MOST_THREADS)
    {
        rayon::ThreadPoolBuilder::new().num_threads(MOST_THREADS).build_global()?;
    }
    Ok(())
}

pub fn run(args: Args) -> Result<()> {
    limit_threads()?;
    let (upkeep, selection) = (Upkeep { keep: args.keep, replace: args.replace }, args.selection.into());
    let (manifest, changed) = if let Some(mut feed) = args.source.feed(&args.inputs, &selection)? {
        let mut changed = false;
        feed.pin()?;
        feed.fill(&args.output, upkeep, false, &mut |event| {
            tell(event);
            changed = true;
            Ok(())
        })?;
        (Dataset::open(&args.output)?.manifest, changed)
    } else {
        let progress = Progress::new();
        let files = inputs::list(&args.inputs)?;
        let contents = inputs::read(&files, Some(&selection), &progress)?;
        let report = write(contents, &args.inputs, &selection, upkeep, &args.output, progress)?;
        (report.manifest, report.changed)
    };
    let (flat, deep): (Vec<_>, Vec<_>) = manifest.variables.iter().partition(|variable| variable.surface);
    let mut names: Vec<String> = deep.iter().map(|variable| variable.name.clone()).collect();
    names.retain(|name| repeat_of(name).is_none());
    match flat.len() {
        ..=SURFACES_NAMED => names.extend(flat.iter().map(|variable| variable.name.clone())),
        count => names.push(format!("{count} 2-D fields")),
    }
    let holds = match manifest.times.len() {
        0 => "nothing to draw yet".into(),
        times => format!(
            "{} at {} for {}",
            names.join(", "),
            counted(times, "time"),
            counted(manifest.members.len(), "member")
        ),
    };
    let state = if changed { "now has" } else { "is unchanged, with" };
    tell(&format!("{} {state} {holds}", args.output.display()));
    Ok(())
}

/// Converts the `contents` of `inputs`, and says what was left out.
pub fn write(
    contents: impl Into<Delivery>,
    inputs: &[PathBuf],
    selection: &Selection,
    upkeep: Upkeep,
    folder: &Path,
    progress: Progress,
) -> Result<Report> {
    let outcome = skybrick_convert::update(contents, selection, upkeep, folder, &|share| {
        progress.advance("Converting", share)
    });
    drop(progress);
    match &outcome {
        Ok(report) => {
            let lines = [
                summary("Inferred", &report.inferred),
                summary("Skipped", &report.skipped),
                summary("Dropped", &report.dropped),
                summary("Replaced", &report.replaced),
                summary("Not drawn yet:", &report.waiting),
            ];
            lines.into_iter().flatten().for_each(tell_once);
        }
        Err(error @ Error::NothingToConvert(skipped)) => {
            summary("Skipped", skipped).iter().for_each(|line| tell(line));
            let others = if inputs.len() > 1 { " and the rest" } else { "" };
            return Err(anyhow!("{}{others}: {error}", remote::public(&inputs[0]).display()));
        }
        Err(_) => {}
    }
    Ok(outcome?)
}
