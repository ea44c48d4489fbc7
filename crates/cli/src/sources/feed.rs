//! One source, from finding its steps or scans to adding them to a dataset.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use skybrick_convert::Upkeep;
use skybrick_field::Time;
use skybrick_ingest::assemble::{Contents, Selection};

use super::{
    Gauge, STATION, SourceArgs,
    archive::Hours,
    chunks::Chunks,
    client::Client,
    delivery::{Destination, Promise, megabytes},
    forecast::{Runs, Share},
    has_stations,
    scans::{Radar, Scan},
    table::{self, Kind, Source},
    timestamp,
};
use crate::{
    remote,
    report::{Progress, counted, tell},
};

/// Steps come in order, so after so many that are not there, none is looked for.
const MOST_ABSENT: usize = 2;

/// A source, with the part of it that is wanted.
pub struct Feed {
    /// As it was given.
    pub name: String,
    title: String,
    promise: Promise,
    root: String,
    finder: Finder,
    /// Which run of a forecast to take.
    run: Option<Timestamp>,
    selection: Selection,
    client: Client,
}

enum Finder {
    Forecast(Runs),
    Radar(Radar),
    Archive(Box<Hours>),
}

/// Is told each step or scan that the dataset has gained.
pub type Arrived<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

impl Feed {
    pub(super) fn open(
        args: &SourceArgs,
        name: &str,
        source: Source,
        station: &str,
        selection: &Selection,
    ) -> Result<Self> {
        let root = args.root(&source.root)?;
        let has_stations = has_stations(&source);
        let is_code = !station.is_empty() && station.chars().all(|letter| letter.is_ascii_alphanumeric());
        ensure!(is_code || !has_stations, "give a station's code after a colon, as in nexrad:KTLX");
        ensure!(station.is_empty() || has_stations, "it has no stations");
        let promise = Promise::new(&source, args.steps.as_ref());
        let (mut client, selection) = (Client::new()?, &mut selection.clone());
        let finder = match source.kind {
            Kind::Archive(archive) => {
                client.gauge = remote::client()?.gauge.clone();
                Finder::Archive(Hours::new(archive, &root, args.steps.as_ref(), selection)?.into())
            }
            Kind::Forecast(mut forecast) => {
                forecast.steps = args.steps.clone().unwrap_or(forecast.steps);
                Finder::Forecast(Runs::new(forecast, root.clone(), selection)?)
            }
            Kind::Scans(mut scans) => {
                scans.key = scans.key.replace(STATION, station);
                let chunks = scans.chunks.take().map(|table::Chunks { root, key }| {
                    let key = key.replace(STATION, station);
                    args.root(&root).map(|root| Chunks::new(table::Chunks { root, key }))
                });
                let (chunks, periods) = (chunks.transpose()?, selection.times.clone());
                Finder::Radar(Radar { scans, root: root.clone(), periods, chunks })
            }
        };
        Ok(Self {
            name: name.into(),
            title: source.title.replace(STATION, station),
            promise,
            root,
            finder,
            run: selection.run.map(timestamp).transpose()?,
            // The keys choose those.
            selection: Selection { run: None, times: Vec::new(), ..selection.clone() },
            client,
        })
    }

    /// Its datasets will say when newer data are due.
    pub fn kept_current(mut self) -> Self {
        self.promise.is_kept_current = true;
        self
    }

    pub fn gauge(&self) -> Arc<Gauge> {
        self.client.gauge.clone()
    }

    /// Whether it is a radar's last minutes, to which more will come.
    pub fn is_live(&self) -> bool {
        matches!(&self.finder, Finder::Radar(radar) if radar.periods.is_empty())
    }

    /// Whether it is a forecast whose run is still to be chosen.
    pub fn is_open_forecast(&self) -> bool {
        matches!(self.finder, Finder::Forecast(_)) && self.run.is_none()
    }

    /// Settles a forecast on its newest run for a period, and on the steps that span that. No period is the hours around now.
    pub fn cover(&mut self, period: Option<[Time; 2]>) -> Result<()> {
        let Finder::Forecast(runs) = &mut self.finder else { return Ok(()) };
        let (now, hour) = (Timestamp::now(), SignedDuration::from_hours(1));
        let period @ [first, _] = match period {
            Some([first, last]) => [timestamp(first)?, timestamp(last)?],
            None => [now - hour, now + hour],
        };
        let none = || format!("{}: no run of the two days before {first} reaches that time", self.name);
        self.run = Some(runs.cover(&self.client, period)?.with_context(none)?);
        Ok(())
    }

    /// Whether it is of the past, so that there is nothing to follow.
    pub fn is_archive(&self) -> bool {
        matches!(self.finder, Finder::Archive(_))
    }

    /// Settles on the newest run that has all steps, unless one was named. Gives a text that tells its
    /// dataset from any other.
    pub fn pin(&mut self) -> Result<String> {
        let periods = match &mut self.finder {
            Finder::Archive(hours) => &hours.pin().with_context(|| self.name.clone())?[..],
            Finder::Forecast(runs) if self.run.is_none() => {
                let last = *runs.steps.last().context("there is no step")?;
                let url =
                    runs.url(Timestamp::from_second(Timestamp::now().as_second() / 86_400 * 86_400)?, last);
                let none = || {
                    format!("{}: no run of the last two days has the step {last} h, as at {url}", self.name)
                };
                self.run = Some(runs.newest(&self.client, last, None)?.with_context(none)?);
                &[][..]
            }
            Finder::Forecast(_) => &[],
            Finder::Radar(radar) => &radar.periods,
        };
        Ok(format!("{} {} {:?} {periods:?} {:?}", self.title, self.root, self.run, self.selection))
    }

    fn destination<'a>(&'a self, folder: &'a Path, upkeep: Upkeep) -> Destination<'a> {
        Destination { folder, title: &self.title, promise: &self.promise, selection: &self.selection, upkeep }
    }

    /// Adds to `folder` all that it lacks, after [`Self::pin`]. `is_watched` lets the first picture come first.
    pub fn fill(&self, folder: &Path, upkeep: Upkeep, is_watched: bool, arrived: Arrived) -> Result<()> {
        let (runs, run) = match (&self.finder, self.run) {
            (Finder::Forecast(runs), Some(run)) => (runs, run),
            (Finder::Forecast(_), None) => bail!("no run is chosen"),
            (Finder::Archive(hours), _) => {
                return hours.fill(&self.name, &self.destination(folder, upkeep), arrived);
            }
            (Finder::Radar(radar), _) => {
                let count = self.take_scans(radar, folder, upkeep, true, arrived)?;
                ensure!(count > 0, self.no_scan(radar));
                return Ok(());
            }
        };
        let destination = self.destination(folder, upkeep);
        let steps =
            Vec::from_iter(runs.steps.iter().copied().filter(|&it| !destination.has(&step_name(run, it))));
        let absent = |step| format!("{}: there is no {}", self.name, runs.url(run, step));
        if let Some(&first) = steps.first() {
            let downloads =
                runs.downloads(&self.client, run, first, Share::All)?.with_context(|| absent(first))?;
            let size = megabytes(&downloads) * steps.len() as f64;
            self.client.gauge.plan(size);
            tell(&format!("{}, run {run}: {}, about {size:.0} MB", self.title, counted(steps.len(), "step")));
        }
        let is_hurried = is_watched && self.selection.variables.is_empty();
        for step in steps {
            let goes_first = is_hurried && step == runs.steps[0];
            ensure!(self.take_step(runs, &destination, (run, step), goes_first, arrived)?, absent(step));
        }
        Ok(())
    }

    /// Of a forecast: the newest run that has begun, if it follows `after`.
    pub fn newer_run(&self, after: Option<Timestamp>) -> Result<Option<Timestamp>> {
        match &self.finder {
            Finder::Forecast(runs) => runs.newest(&self.client, runs.steps[0], after),
            Finder::Radar(_) | Finder::Archive(_) => Ok(None),
        }
    }

    /// Adds to `folder` what has come so far, of a forecast's `run` or of a radar.
    pub fn poll(&self, folder: &Path, run: Option<Timestamp>, arrived: Arrived) -> Result<()> {
        let (runs, run) = match (&self.finder, run) {
            (Finder::Forecast(runs), Some(run)) => (runs, run),
            (Finder::Forecast(_), None) | (Finder::Archive(_), _) => return Ok(()),
            (Finder::Radar(radar), _) => {
                return self.take_scans(radar, folder, Upkeep::default(), false, arrived).map(drop);
            }
        };
        let (destination, mut absent, mut fault) = (self.destination(folder, Upkeep::default()), 0, Ok(()));
        for &step in runs.steps.iter().filter(|&&step| !destination.has(&step_name(run, step))) {
            // A step that is late or damaged must not hold back the next.
            match self.take_step(runs, &destination, (run, step), false, arrived) {
                Ok(true) => absent = 0,
                outcome => (absent, fault) = (absent + 1, fault.and(outcome.map(drop))),
            }
            if absent == MOST_ABSENT {
                break;
            }
        }
        fault
    }

    /// False if it is not there.
    fn take_step(
        &self,
        runs: &Runs,
        destination: &Destination,
        (run, step): (Timestamp, u16),
        goes_first: bool,
        arrived: Arrived,
    ) -> Result<bool> {
        let name = step_name(run, step);
        let first = format!("{name}, first fields");
        let shares: &[_] = match destination.has(&first) {
            true => &[(Share::Rest, &name)],
            false if goes_first => &[(Share::First, &first), (Share::Rest, &name)],
            false => &[(Share::All, &name)],
        };
        for &(share, name) in shares {
            let Some(downloads) = runs.downloads(&self.client, run, step, share)? else { return Ok(false) };
            let size = megabytes(&downloads);
            destination.deliver(&self.client, downloads, name)?;
            arrived(&format!("{}: {name} ({size:.1} MB)", self.name))?;
        }
        Ok(true)
    }

    /// Gives how many there are, new or not.
    fn take_scans(
        &self,
        radar: &Radar,
        folder: &Path,
        upkeep: Upkeep,
        tells_size: bool,
        arrived: Arrived,
    ) -> Result<usize> {
        let window = self.is_live().then(|| format!("{}m", radar.scans.minutes).parse().ok()).flatten();
        let destination = self.destination(folder, Upkeep { keep: upkeep.keep.or(window), ..upkeep });
        // Neither bucket's outage stops the other.
        let mut fault = Ok(());
        let mut listed =
            |scans: Result<Vec<Scan>>| scans.map_err(|cause| fault = Err(cause)).unwrap_or_default();
        let archived = listed(radar.scans(&self.client));
        let mut scans = listed(radar.latest(&self.client, archived.first().map(|it| it.time), &destination));
        scans.extend(archived);
        let count = scans.len();
        scans.retain(|scan| !destination.has(&scan.name()));
        if tells_size && !scans.is_empty() {
            let size: f64 = scans.iter().map(|scan| megabytes(&scan.downloads)).sum();
            self.client.gauge.plan(size);
            tell(&format!("{}: {}, {size:.0} MB", self.title, counted(scans.len(), "scan")));
        }
        // So that the first picture is of a whole volume.
        let whole = scans.iter().position(|scan| scan.is_whole).filter(|_| tells_size);
        whole.inspect(|&at| scans[..=at].rotate_right(1));
        for scan in scans {
            let name = scan.name();
            let event = format!("{}: {name} ({:.1} MB)", self.name, megabytes(&scan.downloads));
            // One that is damaged must not hold back the others.
            match destination.deliver(&self.client, scan.downloads, &name) {
                // Its first sweeps may lack all that is selected.
                Err(_) if !scan.is_whole => {}
                outcome => fault = fault.and(outcome.and_then(|()| arrived(&event))),
            }
        }
        fault.map(|()| count)
    }

    /// What its first step or its newest scan holds, and all its times, after [`Self::pin`].
    pub fn sample(&self) -> Result<(Contents, Vec<Time>)> {
        let (downloads, times) = match (&self.finder, self.run) {
            (Finder::Archive(hours), _) => return Ok((hours.sample(&self.title)?, hours.times.clone())),
            (Finder::Forecast(runs), run) => {
                let (run, first) = (run.context("no run is chosen")?, runs.steps[0]);
                let downloads = runs.downloads(&self.client, run, first, Share::All)?;
                let valid =
                    |&step: &u16| (run + SignedDuration::from_hours(step.into())).to_string().parse().ok();
                let absent = || format!("{}: there is no {}", self.name, runs.url(run, first));
                (downloads.with_context(absent)?, runs.steps.iter().filter_map(valid).collect())
            }
            (Finder::Radar(radar), _) => {
                let scans = radar.scans(&self.client)?;
                let times = scans.iter().map(|scan| scan.time).collect();
                (scans.into_iter().next().with_context(|| self.no_scan(radar))?.downloads, times)
            }
        };
        tell(&format!("{}: reading one of its times, {:.0} MB", self.title, megabytes(&downloads)));
        let nowhere = self.destination(Path::new(""), Upkeep::default());
        Ok((nowhere.open(&self.client, downloads, &Progress::new())?.0, times))
    }

    fn no_scan(&self, radar: &Radar) -> String {
        format!("{}: there is no scan of that time at {}", self.name, radar.url())
    }
}

fn step_name(run: Timestamp, step: u16) -> String {
    format!("{run} + {step} h")
}
