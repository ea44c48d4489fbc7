//! The other datasets that `view` puts in the scene of its first, such as a model beside a radar.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use anyhow::Result;
use serde_json::{Map, json};
use skybrick_field::Time;
use skybrick_ingest::assemble::Selection;

use crate::{arrival::Arrival, dataset::Dataset, report::tell, sources::Feed};

const FOLDER: &str = "with/";
/// A model is cut to a radar's square and this many degrees more, for the air that flows in.
const MARGIN: f64 = 1.0;

pub enum Companion {
    Dataset(PathBuf),
    Source(Arc<Arrival>),
}

#[derive(Default)]
pub struct Companions(pub Vec<Companion>);

/// What the first dataset asks of the sources beside it.
pub struct Lead {
    /// Their own.
    pub selection: Selection,
    /// The first and last time of observations, or `None` within if they go on arriving.
    observed: Option<Option<[Time; 2]>>,
}

impl Lead {
    /// `selection` is what was asked of it.
    pub fn of(folder: &Path, selection: &Selection, is_live: bool) -> Result<Self> {
        let mut dataset = Dataset::open(folder)?;
        let (mut area, mut observed) = (selection.area, None);
        if let Some((first, index)) = dataset.first_field()? {
            let square = index.footprint();
            if index.levels.sweeps().is_some() {
                let [last, top] = square.shape().map(|count| count - 1);
                let [[west, _], [_, south], [east, _], [_, north]] =
                    [[0, top], [0, 0], [last, top], [last / 2, top]].map(|column| square.lon_lat(column));
                let around =
                    format!("{},{},{},{}", west - MARGIN, south - MARGIN, east + MARGIN, north + MARGIN);
                area = area.or(around.parse().ok());
            }
            let times = selection
                .times
                .iter()
                .flat_map(|span| span.ends())
                .chain(dataset.manifest.times.iter().copied());
            let period = times.clone().min().zip(times.max()).map(Into::into);
            observed = first.run.is_none().then_some(period.filter(|_| !is_live));
        }
        Ok(Self { selection: Selection { area, run: selection.run, ..Selection::default() }, observed })
    }

    /// A source that fails leaves the first dataset on show.
    pub fn start(&self, feed: Feed) -> Companion {
        let arrival = match self.observed.filter(|_| feed.is_open_forecast()) {
            Some(period) => Arrival::start_beside(feed, period),
            None => Arrival::start(feed),
        };
        let awaited = arrival.clone();
        thread::spawn(move || awaited.wait().inspect_err(|cause| tell(&format!("error: {cause:#}"))));
        Companion::Source(arrival)
    }
}

impl Companions {
    /// The scene that names them, unless there are none.
    pub fn scene(&self) -> Option<String> {
        let datasets = Map::from_iter(
            (2..self.0.len() + 2).map(|n| (format!("d{n}"), format!("{FOLDER}{n}/data/").into())),
        );
        (!datasets.is_empty()).then(|| json!({ "datasets": datasets }).to_string())
    }

    /// The folder of the one that a path leads into, and the rest of that path. It waits for a source's first step.
    pub fn find<'a>(&self, path: &'a str) -> Option<(PathBuf, &'a str)> {
        let (number, rest) =
            path.strip_prefix(FOLDER)?.split_once('/').filter(|(_, rest)| rest.starts_with("data/"))?;
        match self.0.get(number.parse::<usize>().ok()?.checked_sub(2)?)? {
            Companion::Dataset(folder) => Some((folder.clone(), rest)),
            Companion::Source(arrival) => Some((arrival.wait().ok()?, rest)),
        }
    }
}
