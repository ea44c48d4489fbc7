//! A reanalysis in one Zarr store, which is taken a time at a time.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use skybrick_bricks::Provider;
use skybrick_convert::Delivery;
use skybrick_field::Time;
use skybrick_ingest::{
    Standard,
    assemble::{Contents, Selection, Span},
};

use super::{
    Arrived,
    delivery::Destination,
    forecast::wanted,
    table::{Archive, Field, Role, Steps},
    timestamp,
};
use crate::{
    convert,
    remote::{Address, Sight, Store, client, glance},
    report::{Progress, counted, tell},
};

/// A dataset remembers only a few more.
const MOST_TIMES: usize = 4000;
const HOUR: SignedDuration = SignedDuration::from_hours(1);

pub struct Hours {
    archive: Archive,
    address: Address,
    fields: Vec<Field>,
    /// Once it is pinned, never empty.
    pub times: Vec<Time>,
    store: Option<Store>,
}

fn time(stamp: Timestamp) -> Result<Time> {
    stamp.to_string().parse().map_err(anyhow::Error::msg)
}

impl Hours {
    /// Gives `selection` the default levels, and the dataset's names for the store's.
    pub fn new(
        archive: Archive,
        root: &str,
        steps: Option<&Steps>,
        selection: &mut Selection,
    ) -> Result<Self> {
        ensure!(selection.run.is_none(), "it has no runs; give --times");
        ensure!(steps.is_none() || !selection.times.is_empty(), "--steps counts from --times; give that too");
        let mut fields = archive.fields.clone();
        for name in selection.variables.iter_mut().filter(|name| Standard::named(name).is_none()) {
            match fields.iter().find(|field| field.name == *name || field.index == *name) {
                Some(field) => name.clone_from(&field.name),
                None => {
                    let (index, name) = (name.clone(), name.clone());
                    fields.push(Field { index, name, level: None, quantity: None, role: Role::Extra });
                }
            }
        }
        if selection.levels.is_empty() {
            selection.levels.push(archive.levels);
        }
        Ok(Self {
            address: Address::parse(root)?.context("its root is no URL")?.join(&archive.key),
            fields: wanted(&fields, &selection.variables)?,
            times: hours(&selection.times, steps, archive.stride_hours.get())?,
            archive,
            store: None,
        })
    }

    /// Opens the store, and settles on its newest hour unless others were named. Gives them all.
    pub fn pin(&mut self) -> Result<Vec<Span<Time>>> {
        let address = &self.address;
        let mut store =
            Store::open(address)?.with_context(|| format!("there is no Zarr store at {address}"))?;
        let names = BTreeMap::from_iter(self.fields.iter().map(|field| (&*field.index, &*field.name)));
        store.zarr.keep(&names).with_context(|| address.to_string())?;
        let day = |names: &[String]| {
            let days =
                names.iter().filter_map(|name| store.zarr.attribute(name).get(..10)?.parse::<Time>().ok());
            days.max().with_context(|| format!("{address}: it has no date in {}", names.join(" or ")))
        };
        let (first, last) =
            (day(&self.archive.first_day)?, Time { hour: 23, ..day(&self.archive.last_day)? });
        if self.times.is_empty() {
            self.times.push(last);
        }
        for time in &self.times {
            ensure!((first..=last).contains(time), "it has {first} to {last}, and not {time}");
        }
        self.store = Some(store);
        Ok(self.times.iter().copied().map(Span::at).collect())
    }

    fn store(&self) -> Result<&Store> {
        self.store.as_ref().context("no time is chosen")
    }

    fn files(&self, time: Time) -> Result<Vec<String>> {
        let files = self.store()?.zarr.files_at(time).with_context(|| self.address.to_string())?;
        ensure!(!files.is_empty(), "{}: it has no time {time}", self.address);
        Ok(files)
    }

    fn contents(&self, selection: Option<&Selection>, title: &str) -> Result<Contents> {
        let mut contents = Contents::default();
        contents.add(&self.address.to_string(), self.store()?.describe(selection)?);
        contents.complete()?;
        contents.retitle(title);
        Ok(contents)
    }

    /// Its fields, without their values.
    pub fn sample(&self, title: &str) -> Result<Contents> {
        let mut contents = self.contents(None, title)?;
        contents.skipped.clear();
        Ok(contents)
    }

    /// Adds the times that `destination` lacks. `name` is the source's.
    pub fn fill(&self, name: &str, destination: &Destination, arrived: Arrived) -> Result<()> {
        let times =
            Vec::from_iter(self.times.iter().copied().filter(|time| !destination.has(&time.to_string())));
        let Some(&first) = times.first() else { return Ok(()) };
        let size = |key: String| {
            let address = self.address.join(&key);
            match glance(&address)? {
                Sight::File { version, .. } => Ok(version.size.unwrap_or(0)),
                Sight::Absent => bail!("{address}: it is not there"),
                Sight::Refused(why) => bail!("{address}: {why}"),
            }
        };
        let client = client()?;
        let each_mb = client.each(self.files(first)?, size)?.iter().sum::<u64>() as f64 / 1e6;
        let all_mb = each_mb * times.len() as f64;
        client.gauge.plan(all_mb);
        tell(&format!("{}: {}, about {all_mb:.0} MB", destination.title, counted(times.len(), "time")));
        for time in times {
            client.gauge.begin(each_mb);
            let size = self.deliver(time, destination)?;
            arrived(&format!("{name}: {time} ({:.1} MB)", size as f64 / 1e6))?;
        }
        Ok(())
    }

    /// Gives the bytes that it took.
    fn deliver(&self, time: Time, destination: &Destination) -> Result<u64> {
        let Destination { folder, title, promise, selection, upkeep } = *destination;
        let (files, keys) = (&self.store()?.files, self.files(time)?);
        let one = Selection { times: vec![Span::at(time)], ..selection.clone() };
        let contents = self.contents(Some(&one), title)?;
        let name = time.to_string();
        let provider =
            Some(Provider { planned_times: Some(self.times.len() as u32), ..promise.provider(&name) });
        files.in_passing(|| {
            let (progress, share) = (Progress::new(), 1.0 / keys.len() as f64);
            // Its dates may run ahead of its chunks, and an hour without values must not count as fetched.
            let fetch = |key: String| files.require(&key).inspect(|_| progress.advance("Fetching", share));
            let size = client()?.each(keys, fetch)?.iter().sum();
            convert::write(
                Delivery { contents, provider },
                &[self.address.to_string().into()],
                selection,
                upkeep,
                folder,
                progress,
            )?;
            destination.remember(&name);
            Ok(size)
        })
    }
}

/// Those of `periods`: `steps` after each start, or else one every `stride` hours, and its last.
fn hours(periods: &[Span<Time>], steps: Option<&Steps>, stride: u8) -> Result<Vec<Time>> {
    let mut hours = BTreeSet::new();
    for period in periods {
        let [first, last] = period.ends();
        ensure!(
            [first, last].iter().all(|end| end.minute + end.second == 0),
            "--times takes whole hours of it"
        );
        let date = |time| timestamp(time).with_context(|| format!("there is no {time}"));
        let (first, last) = (date(first)?, date(last)?);
        let length = last.duration_since(first).as_hours();
        let offsets: Vec<i64> = match steps {
            Some(steps) => {
                steps.0.iter().map(|&step| step.into()).filter(|&it| length == 0 || it <= length).collect()
            }
            None => (0..length).step_by(stride.into()).take(MOST_TIMES).chain([length]).collect(),
        };
        ensure!(!offsets.is_empty(), "none of --steps is within --times");
        for offset in offsets {
            hours.insert(time(first.checked_add(HOUR * offset as i32)?)?);
        }
        ensure!(hours.len() <= MOST_TIMES, "a job takes at most {MOST_TIMES} times of it");
    }
    Ok(hours.into_iter().collect())
}
