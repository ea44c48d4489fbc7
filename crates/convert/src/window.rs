//! A rolling window: a dataset keeps only the times within some span of its newest.
//!
//! Of older times only the constants stay that place the others, unlisted. What stays depends on the
//! labels alone, and the window never moves back, so the order of jobs makes no difference.

use std::{collections::BTreeSet, fs::File, path::Path, str::FromStr};

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, civil::DateTime};
use skybrick_field::Time;
use skybrick_ingest::{
    Remark,
    assemble::{Label, Part},
};

use crate::{
    Error, WORK_FOLDER,
    arrival::Arrival,
    folder::Folder,
    ledger::{Ledger, Step, StoredPart, same_constant, step_key},
    steps::StepKey,
};

/// An empty file in the work folder. The manifest is that of any other dataset with the same times.
const ROLLING: &str = "rolling";

/// How far back from its newest time a dataset reaches. It is written as `90m`, `3h` or `2d`.
#[derive(Clone, Copy, Debug)]
pub struct Window(SignedDuration);

/// What moving the window has done.
#[derive(Default)]
pub(crate) struct Shift {
    /// The steps that have lost their fields, or whose input is not taken.
    pub(crate) emptied: BTreeSet<StepKey>,
    /// Whether steps now borrow other values.
    pub(crate) has_new_constants: bool,
    /// The dataset's times that are gone.
    pub(crate) dropped: BTreeSet<Remark>,
    /// The inputs that are too old.
    pub(crate) skipped: BTreeSet<Remark>,
}

/// Whether a job has kept a window of the dataset at `root`. It then stays one and the same dataset,
/// whatever its times and runs become.
pub fn is_rolling(root: &Path) -> bool {
    root.join(WORK_FOLDER).join(ROLLING).exists()
}

pub(crate) fn mark_rolling(root: &Path) {
    File::create_new(root.join(WORK_FOLDER).join(ROLLING)).ok();
}

impl FromStr for Window {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let span =
            text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        let span = span.ok().filter(|span| !span.is_negative());
        span.map(Self).ok_or("give a length of time with its unit, such as 90m, 3h or 2d")
    }
}

impl Window {
    /// The earliest time that is kept; `None` if that is before all.
    fn start(self, newest: Time) -> Option<Time> {
        let Time { year, month, day, hour, minute, second } = newest;
        let clock = [hour, minute, second].into_iter().fold(0, |sum, part| 60 * sum + i64::from(part));
        let into_month = SignedDuration::from_secs((i64::from(day) - 1) * 86_400 + clock) - self.0;
        // A model's calendar may have a 30 February, so days within the month are counted in January.
        let stays = !into_month.is_negative();
        let first = DateTime::new(year as i16, if stays { 1 } else { month as i8 }, 1, 0, 0, 0, 0).ok()?;
        let start: Time = first.checked_add(into_month).ok()?.to_string().parse().ok()?;
        Some(if stays { Time { month, ..start } } else { start })
    }

    /// Refuses an input from the future that would push out all of a dataset from the past. A wrong
    /// clock would otherwise empty it, and keep every later scan out.
    pub(crate) fn check_dates(
        self,
        folder: &Folder,
        ledger: &Ledger,
        arrivals: &[Arrival],
    ) -> Result<(), Error> {
        const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(1);
        let now = (Timestamp::now() + CLOCK_SLACK).strftime("%FT%TZ").to_string().parse().ok();
        // A forecast is as old as its run.
        let is_ahead = |label: &Label| weather_time(label).is_some() && label.run.or(label.time) > now;
        let ahead = arrivals.iter().map(|own| &own.part).filter(|part| is_ahead(&part.label));
        let Some(Part { label, origin, .. }) = ahead.max_by_key(|part| part.label.time) else {
            return Ok(());
        };
        let held = newest(folder, ledger, &[])?;
        if held.is_some() && held <= now && held < label.time.and_then(|time| self.start(time)) {
            return Err(Error::Conflict(format!(
                "{origin} has {label}, which is in the future and would push every other time out of --keep; give --replace if the date is right"
            )));
        }
        Ok(())
    }

    /// Takes what is older than the window out of `ledger` and `arrivals`.
    pub(crate) fn shift(
        self,
        folder: &Folder,
        ledger: &mut Ledger,
        arrivals: &mut Vec<Arrival>,
    ) -> Result<Shift, Error> {
        let mut shift = Shift::default();
        let Some(start) = newest(folder, ledger, arrivals)?.and_then(|time| self.start(time)) else {
            return Ok(shift);
        };
        let if_old = |time: Option<Time>| time.filter(|&time| time < start);
        let remark = |name| Remark { name, reason: format!("--keep reaches back to {start}") };

        let mut held = constants(folder, ledger)?;
        let labels = held.iter().map(|part| &part.label).chain(arrivals.iter().map(|own| &own.part.label));
        let constants: Vec<Label> = labels.filter(|label| label.is_constant()).cloned().collect();
        // Some models bring them with each time, so only the last of each kind is held on to.
        let stays = |label: &mut Label| {
            if if_old(label.time).is_none() {
                return true;
            }
            label.hide();
            let is_later = |other: &Label| other.time > label.time && same_constant(other, label);
            label.is_constant() && label.is_coordinate() && !constants.iter().rev().any(is_later)
        };

        arrivals.retain_mut(|Arrival { part, .. }| {
            let time = if_old(weather_time(&part.label));
            shift.skipped.extend(time.map(|time| remark(format!("{} at {time}", part.origin))));
            shift.emptied.extend(if_old(part.label.time).map(|_| step_key(&part.label)));
            stays(&mut part.label)
        });
        let keys = ledger.steps.all(folder)?.into_iter().map(|entry| entry.key);
        for key in keys.filter(|key| if_old(key.0).is_some()) {
            let before = ledger.step(folder, key)?.parts;
            let time = before.iter().find_map(|part| weather_time(&part.label));
            shift.dropped.extend(time.map(|time| remark(time.to_string())));
            let mut parts = before.clone();
            parts.retain_mut(|part| stays(&mut part.label));
            if parts.is_empty() {
                ledger.set_step(folder, key, None)?;
            } else if parts == before {
                continue;
            } else {
                ledger.set_step(
                    folder,
                    key,
                    Some(folder.apart().save(Step { parts, ..Step::default() })?),
                )?;
            }
            shift.emptied.insert(key);
        }

        held.retain_mut(|part| stays(&mut part.label));
        let arrays = |lent: &[StoredPart]| BTreeSet::from_iter(lent.iter().map(|part| part.array.id));
        let before = arrays(&std::mem::take(&mut ledger.constants));
        for part in &held {
            ledger.note_constant(part);
        }
        shift.has_new_constants = arrays(&ledger.constants) != before;
        Ok(shift)
    }
}

/// A constant's date says nothing of the weather, and may be any.
fn weather_time(label: &Label) -> Option<Time> {
    label.time.filter(|_| !label.is_constant())
}

fn newest(folder: &Folder, ledger: &Ledger, arrivals: &[Arrival]) -> Result<Option<Time>, Error> {
    let arriving = arrivals.iter().filter_map(|own| weather_time(&own.part.label)).max();
    for entry in ledger.steps.all(folder)?.iter().rev().take_while(|entry| entry.key.0 > arriving) {
        if ledger.step(folder, entry.key)?.parts.iter().any(|part| weather_time(&part.label).is_some()) {
            return Ok(entry.key.0);
        }
    }
    Ok(arriving)
}

/// Those of all steps, and not only the ones that are lent.
fn constants(folder: &Folder, ledger: &Ledger) -> Result<Vec<StoredPart>, Error> {
    let mut constants = Vec::new();
    if !ledger.constants.is_empty() {
        for entry in ledger.steps.all(folder)? {
            let parts = ledger.step(folder, entry.key)?.parts;
            constants.extend(parts.into_iter().filter(|part| part.label.is_constant()));
        }
    }
    Ok(constants)
}
