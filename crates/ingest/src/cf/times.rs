//! When each part of a variable is valid, and when its forecast started.

use std::cmp::Reverse;

use skybrick_field::Time;

use super::{
    calendar::{Duration, Instants, counts_from_a_date},
    role::{Coordinates, Role},
    vertical::label,
};
use crate::{
    Error, Remark,
    container::{Dimension, Variable, element_count, remedy},
};

/// The coordinates that date a variable.
pub struct Times<'a> {
    /// Any date but a stated start.
    time: Option<&'a Variable>,
    run: Option<&'a Variable>,
    /// They add up: WeatherNext has the hours within each step along a dimension of their own.
    leads: Vec<&'a Variable>,
}

/// Their values.
pub struct Timetable<'a> {
    /// The valid time, but for the leads that are `pending`.
    base: (&'a Variable, Instants),
    run: Option<(&'a Variable, Instants)>,
    pending: Vec<Lead<'a>>,
    /// Those that have passed by the `base`.
    elapsed: Vec<Lead<'a>>,
}

struct Lead<'a> {
    variable: &'a Variable,
    values: Vec<f64>,
    unit: Option<Duration>,
}

impl<'a> Times<'a> {
    pub fn new(coordinates: &Coordinates<'a>, is_label: impl Fn(&Variable) -> bool) -> Self {
        let all = |role| coordinates.with(role).map(|own| &**own).filter(|own| is_label(own));
        let is_dated = |own: &Variable| counts_from_a_date(own.units());
        // A lone time that is no date says nothing, and is not needed to tell stacks apart.
        let times = all(Role::Time).filter(|own| is_dated(own) || count(own) > 1);
        let time = times.min_by_key(|own| {
            (Reverse(count(own)), !is_dated(own), !is_called_valid(own), Reverse(own.dimensions.len()))
        });
        let lead = |is_within| all(Role::Lead).find(|own| own.name.contains("subtime") == is_within);
        Self { time, run: all(Role::Run).next(), leads: [false, true].into_iter().filter_map(lead).collect() }
    }

    pub fn run_along(&self, dimension: &str) -> bool {
        self.time.iter().chain(&self.run).chain(&self.leads).any(|own| own.axis_of(dimension).is_some())
    }

    /// `None` if the variable has no date.
    pub fn read(&self) -> Result<Option<Timetable<'a>>, Error> {
        let read = |own: &'a Variable| Ok::<_, Error>((own, Instants::read(own)?));
        let (mut pending, mut elapsed) = (Vec::new(), Vec::new());
        for &variable in &self.leads {
            let lead =
                Lead { variable, values: variable.coordinates()?, unit: Duration::of(variable.units()) };
            match self.time {
                Some(time) if self.has_elapsed(&lead, time)? => elapsed.push(lead),
                _ => pending.push(lead),
            }
        }
        let is_start = !pending.is_empty() && elapsed.is_empty();
        let Some(base) = (if is_start { self.run.or(self.time) } else { self.time.or(self.run) }) else {
            return self.leads.iter().find(|own| count(own) > 1).map_or(Ok(None), |lead| Err(no_start(lead)));
        };
        if let Some(lead) = pending.iter().find(|own| own.unit.is_none() && !own.is_zero()) {
            let name = &lead.variable.name;
            return Err(Error::Ambiguous(format!(
                "the lead time {name} has no unit of time; set its units, as to hours; {}",
                remedy::set_attribute(name, "units", "hours")
            )));
        }
        Ok(Some(Timetable { base: read(base)?, run: self.run.map(read).transpose()?, pending, elapsed }))
    }

    /// Whether `time` is the valid time of `lead`, and not its start.
    fn has_elapsed(&self, lead: &Lead, time: &Variable) -> Result<bool, Error> {
        let along = &lead.variable.dimensions;
        let is_within = |others: &[&Variable], own: &Dimension| {
            own.len == 1 || others.iter().any(|other| other.dimensions.contains(own))
        };
        // A time that does not move with the lead is the start, whatever its name.
        if !along.iter().all(|own| is_within(&[time], own)) {
            return Ok(false);
        }
        if is_called_valid(time) || along.iter().any(|own| time.dimensions.contains(own)) {
            return Ok(true);
        }
        // WeatherBench's `time` is the start, whatever it has kept of its source's attributes.
        let is_stated = time.standard_name() == "time" && lead.variable.name != "prediction_timedelta";
        if let Some(run) = self.run {
            let says_more = !time.dimensions.iter().all(|own| is_within(&[run, lead.variable], own));
            return Ok(is_stated || says_more || lead.unit.is_none());
        }
        // A valid time is often counted from the start, and then equals the lead.
        let counts_lead = lead.unit.zip(Duration::counted_by(time.units())).is_some_and(|(a, b)| a == b)
            && !lead.is_zero()
            && time.coordinates()? == lead.values;
        Ok(is_stated && along.is_empty() || counts_lead)
    }
}

impl Timetable<'_> {
    /// The valid time and the start, given the `position` of each coordinate's value. `None` if
    /// the valid time is missing.
    pub fn at(&self, position: impl Fn(&Variable) -> usize) -> Option<(Time, Option<Time>)> {
        let (calendar, base_s) = (self.base.1.calendar, self.base.1.seconds[position(self.base.0)]);
        let shifted = |leads: &[Lead], sign: f64| {
            leads.iter().fold(base_s, |seconds, lead| {
                match (lead.values[position(lead.variable)], lead.unit) {
                    (0.0, _) => seconds,
                    (count, Some(unit)) => calendar.after(seconds, sign * count, unit),
                    (_, None) => f64::NAN,
                }
            })
        };
        let run = match &self.run {
            Some((run, starts)) => starts.calendar.time(starts.seconds[position(run)]),
            None if self.elapsed.is_empty() => calendar.time(base_s).filter(|_| !self.pending.is_empty()),
            // To the minute, so that rounded leads do not make several runs of one.
            None => calendar.time((shifted(&self.elapsed, -1.0) / 60.0).round() * 60.0),
        };
        Some((calendar.time(shifted(&self.pending, 1.0))?, run))
    }

    /// That a time was taken for the start, where its shape does not show it.
    pub fn inferred(&self) -> Option<Remark> {
        let lead = self.pending.iter().find(|own| count(own.variable) == 1 && !own.is_zero())?;
        (self.run.is_none() && self.elapsed.is_empty()).then(|| Remark {
            name: "the valid time".into(),
            reason: format!("{} is the start, and {} is added", self.base.0.name, lead.variable.name),
        })
    }
}

impl Lead<'_> {
    fn is_zero(&self) -> bool {
        self.values.iter().all(|&value| value == 0.0)
    }
}

fn count(coordinate: &Variable) -> usize {
    element_count(coordinate.dimensions.iter().map(|own| own.len))
}

fn is_called_valid(time: &Variable) -> bool {
    time.name == "datetime" || ["valid", "verif"].iter().any(|word| label(time).contains(word))
}

fn no_start(lead: &Variable) -> Error {
    let unit = if Duration::of(lead.units()).is_some() { lead.units() } else { "hours" };
    let (name, units) = (&lead.name, format!("{unit} since 2000-01-01 00:00"));
    Error::Ambiguous(format!(
        "{name} holds lead times, and the file has no start; set its units with the start's date, as to \
         \"{units}\"; {}",
        remedy::set_attribute(name, "units", &units)
    ))
}
