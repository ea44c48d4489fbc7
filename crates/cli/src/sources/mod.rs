//! Public forecasts and radars, which are inputs by their names.

mod archive;
mod chunks;
pub mod client;
mod delivery;
mod feed;
mod forecast;
mod gauge;
mod index;
mod scans;
mod table;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use jiff::Timestamp;
use skybrick_field::Time;
use skybrick_ingest::assemble::Selection;

use self::{
    delivery::{Destination, Download},
    table::{Kind, Role, Source, Steps},
};
pub use self::{
    feed::{Arrived, Feed},
    gauge::{Gauge, Reading},
};
use crate::{
    location::is_url,
    report::{counted, printable},
};

const STATION: &str = "{station}";

#[derive(clap::Args)]
pub struct TableArgs {
    /// A JSON file that changes the table of sources, or adds to it
    #[arg(long = "sources", value_name = "FILE", value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sources")]
pub struct SourceArgs {
    /// A forecast's lead times in hours, such as 0..48/3 [default: as `skybrick sources` lists them]
    #[arg(long, value_name = "A..B/N")]
    steps: Option<Steps>,
    /// Another root for the same keys
    #[arg(long, value_name = "URL")]
    mirror: Option<String>,
    #[command(flatten)]
    table: TableArgs,
}

/// A source, as a page offers it.
#[derive(serde::Serialize)]
pub struct Offer {
    name: String,
    title: String,
    credit: String,
    has_stations: bool,
}

fn timestamp(time: Time) -> Result<Timestamp> {
    Ok(time.to_string().parse()?)
}

fn has_stations(source: &Source) -> bool {
    matches!(&source.kind, Kind::Scans(scans) if scans.key.contains(STATION))
}

/// `skybrick sources`
pub fn list(args: TableArgs) -> Result<()> {
    for (name, Source { title, credit, terms, root, kind, .. }) in table::load(args.file.as_deref())? {
        let (name, takes) = match kind {
            Kind::Forecast(forecast) => {
                let fields = forecast.fields.iter().filter(|field| field.role != Role::Mesh);
                let fields = Vec::from_iter(fields.map(|field| &*field.name)).join(", ");
                let (steps, hours) = (&forecast.steps.0, forecast.cycle_hours);
                let last = steps.last().unwrap_or(&0);
                (
                    name,
                    format!("A run every {hours} h; {} to {last} h; {fields}", counted(steps.len(), "step")),
                )
            }
            Kind::Archive(archive) => {
                let fields = Vec::from_iter(archive.fields.iter().map(|field| &*field.name)).join(", ");
                (
                    name,
                    format!("Every {} h of --times, or else its newest hour; {fields}", archive.stride_hours),
                )
            }
            Kind::Scans(scans) if scans.key.contains(STATION) => {
                (format!("{name}:STATION"), format!("The last {} minutes", scans.minutes))
            }
            Kind::Scans(scans) => (name, format!("The last {} minutes", scans.minutes)),
        };
        let heading = format!("{name}: {} · {credit}", title.replace(STATION, "STATION"));
        writeln!(
            io::stdout(),
            "{}",
            [heading, takes, root, terms].map(|line| printable(&line)).join("\n    ")
        )?;
    }
    Ok(())
}

impl SourceArgs {
    /// The source that `inputs` name, unless they are files.
    pub fn feed(&self, inputs: &[PathBuf], selection: &Selection) -> Result<Option<Feed>> {
        let feed = self.first_feed(inputs, selection)?;
        ensure!(feed.is_none() || inputs.len() == 1, "a source is a dataset of its own; give it alone");
        self.check_use(inputs).map(|()| feed)
    }

    pub fn first_feed(&self, inputs: &[PathBuf], selection: &Selection) -> Result<Option<Feed>> {
        let names = inputs.iter().filter(|input| !input.exists()).filter_map(|input| input.to_str());
        names.filter_map(|name| self.named(name, selection).transpose()).next().transpose()
    }

    pub fn is_source(&self, input: &Path) -> Result<bool> {
        let name = input.to_str().filter(|_| !input.exists()).and_then(|name| name.split(':').next());
        name.map_or(Ok(false), |key| {
            Ok(table::load(self.table.file.as_deref())?.contains_key(&key.to_lowercase()))
        })
    }

    /// Fails if its options were given for inputs among which there is no source.
    pub fn check_use(&self, inputs: &[PathBuf]) -> Result<()> {
        let has_source = || inputs.iter().any(|input| self.is_source(input).unwrap_or(false));
        ensure!(
            self.steps.is_none() && self.mirror.is_none() || has_source(),
            "--steps and --mirror are for a source; `skybrick sources` lists them"
        );
        Ok(())
    }

    /// All sources of the table, by their names.
    pub fn offers(&self) -> Result<Vec<Offer>> {
        let offer = |(name, source): (String, Source)| Offer {
            name,
            title: source.title.replace(STATION, "").trim().into(),
            has_stations: has_stations(&source),
            credit: source.credit,
        };
        Ok(table::load(self.table.file.as_deref())?.into_iter().map(offer).collect())
    }

    /// `None` if the table has no such source.
    pub fn named(&self, name: &str, selection: &Selection) -> Result<Option<Feed>> {
        let (key, station) = name.split_once(':').unwrap_or((name, ""));
        let Some(source) = table::load(self.table.file.as_deref())?.remove(&key.to_lowercase()) else {
            return Ok(None);
        };
        Feed::open(self, name, source, &station.to_uppercase(), selection)
            .with_context(|| name.to_owned())
            .map(Some)
    }

    fn root(&self, own: &str) -> Result<String> {
        let root = format!("{}/", self.mirror.as_deref().unwrap_or(own).trim_end_matches('/'));
        ensure!(is_url(&root), "{root} is not an http or https URL");
        Ok(root)
    }
}
