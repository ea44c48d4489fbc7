//! Rays along `time`, each with all gates of `range` or, if ragged, with a part of `n_points`.

use std::{ops::Range, sync::Arc};

use jiff::civil::DateTime;
use skybrick_field::{Grid, Plane, Time};

use crate::{
    Error,
    cf::{calendar::Instants, units},
    container::{Container, Group, Variable, element_count},
    radar::{
        moment::Moment,
        rays::Rays,
        scan::{Gates, MAX_VALUES, Scan, check_count, check_size, median, positive},
    },
};

/// The variables of a file or of one of its groups.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    variables: &'a [Arc<Variable>],
    /// The most numbers that a description of rays or gates may have. Groups may be many.
    limit: usize,
}

impl<'a> Scope<'a> {
    pub fn of_root(container: &'a Container) -> Self {
        Self { variables: &container.variables, limit: usize::MAX }
    }

    pub fn of_group(group: &'a Group) -> Self {
        Self { variables: &group.variables, limit: Grid::MAX_SIDE }
    }

    pub fn get(&self, name: &str) -> Option<&'a Variable> {
        self.variables.iter().find(|own| own.name == name).map(|own| &**own)
    }

    /// Empty if it is absent.
    pub fn optional(&self, name: &str) -> Result<Vec<f64>, Error> {
        let Some(variable) = self.get(name).filter(|own| own.is_numeric()) else { return Ok(Vec::new()) };
        let to_metres = units::factor(variable.units(), "m").unwrap_or(1.0);
        Ok(self.bounded(variable)?.coordinates()?.into_iter().map(|value| value * to_metres).collect())
    }

    fn required(&self, name: &str) -> Result<&'a Variable, Error> {
        let lack = || Error::Damaged(format!("it lacks the variable {name}, which CfRadial requires"));
        self.bounded(self.get(name).filter(|own| !own.dimensions.is_empty()).ok_or_else(lack)?)
    }

    fn bounded(&self, variable: &'a Variable) -> Result<&'a Variable, Error> {
        let (name, limit) = (&variable.name, self.limit);
        let excess =
            || Error::Unsupported(format!("a sweep's {name} has over {limit} values, which is the limit"));
        (size(variable) <= limit).then_some(variable).ok_or_else(excess)
    }

    pub fn sweep_count(&self) -> usize {
        self.get("sweep_start_ray_index").map_or(1, size)
    }
}

fn size(variable: &Variable) -> usize {
    element_count(variable.dimensions.iter().map(|own| own.len))
}

/// The variables that describe rays and sweeps. An optional one that is absent is empty.
pub struct Table<'a> {
    scope: Scope<'a>,
    moments: Vec<(&'a Arc<Variable>, Arc<Moment>)>,
    angles: Vec<[f64; 2]>,
    times: Instants,
    ranges_m: Vec<f64>,
    range_count: usize,
    /// Of each ray, if they are ragged: where it lies in `n_points`.
    ragged: Vec<Range<usize>>,
    first_gates_m: Vec<f64>,
    spacings_m: Vec<f64>,
    nyquists: Vec<f64>,
}

/// What the file calls one sweep.
pub struct Listed {
    number: usize,
    /// Empty for a vertical slice.
    rays: Range<usize>,
    target_deg: Option<f64>,
}

/// What is given for each ray, or once for all.
fn of_rays(values: &[f64], rays: &[usize]) -> impl Iterator<Item = f64> {
    rays.iter().filter_map(|&ray| values.get(if values.len() == 1 { 0 } else { ray })).copied()
}

impl<'a> Table<'a> {
    pub fn new(scope: Scope<'a>) -> Result<Self, Error> {
        let [azimuths, elevations] = ["azimuth", "elevation"].map(|name| scope.required(name)?.coordinates());
        let mut angles: Vec<[f64; 2]> = azimuths?.into_iter().zip(elevations?).map(Into::into).collect();
        // A ray on the way to a sweep lies on no cone, and would keep out the one that closes the turn.
        for ([azimuth, _], in_transition) in angles.iter_mut().zip(scope.optional("antenna_transition")?) {
            if in_transition == 1.0 {
                *azimuth = f64::NAN;
            }
        }
        let (starts, counts) = (scope.optional("ray_start_index")?, scope.optional("ray_n_gates")?);
        let place =
            |(start, count): (f64, f64)| start as usize..(start as usize).saturating_add(count as usize);
        let ragged: Vec<_> = starts.into_iter().zip(counts).map(place).collect();
        if !ragged.is_empty() && ragged.len() != angles.len() {
            return Err(Error::Damaged("its ray_start_index and ray_n_gates do not fit its rays".into()));
        }
        let along = [scope.required("azimuth")?, scope.required("range")?].map(|own| own.dimensions.last());
        let is_moment = |own: &&Arc<Variable>| match &own.dimensions[..] {
            [points] => points.name == "n_points" && !ragged.is_empty(),
            [rays, gates] => [Some(rays), Some(gates)] == along,
            _ => false,
        };
        let variables = scope.variables.iter().filter(is_moment).filter(|own| own.is_numeric());
        let table = Self {
            scope,
            moments: variables.map(|own| (own, Arc::new(Moment::of_sweeps(own)))).collect(),
            angles,
            times: Instants::read(scope.required("time")?)?,
            ranges_m: scope.optional("range")?,
            range_count: along[1].map_or(0, |own| own.len),
            ragged,
            first_gates_m: scope.optional("ray_start_range")?,
            spacings_m: scope.optional("ray_gate_spacing")?,
            nyquists: scope.optional("nyquist_velocity")?,
        };
        check_count(scope.sweep_count() * table.moments.len())?;
        table.moments.iter().try_for_each(|(variable, _)| table.check_fit(variable))?;
        Ok(table)
    }

    /// The time of its first ray.
    pub fn start(&self) -> Option<DateTime> {
        self.earliest(self.times.seconds.iter().copied())?.to_string().trim_end_matches('Z').parse().ok()
    }

    fn earliest(&self, seconds: impl Iterator<Item = f64>) -> Option<Time> {
        self.times.calendar.time(seconds.fold(f64::INFINITY, f64::min).floor())
    }

    pub fn sweeps(&self) -> Result<Vec<Listed>, Error> {
        let scope = self.scope;
        let [starts, ends] = match scope.get("sweep_start_ray_index") {
            Some(starts) => [starts.coordinates()?, scope.required("sweep_end_ray_index")?.coordinates()?],
            None => [vec![0.0], vec![f64::INFINITY]],
        };
        let modes = scope.get("sweep_mode").map(|own| scope.bounded(own)?.strings());
        let modes = modes.transpose()?.unwrap_or_default();
        let targets = [scope.optional("fixed_angle")?, scope.optional("sweep_fixed_angle")?].concat();
        let listed = |(number, (start, end)): (usize, (f64, f64))| {
            let is_slice = modes.get(number).is_some_and(|mode| {
                ["rhi", "vertical", "elevation_surveillance"].iter().any(|word| mode.contains(word))
            });
            // A scan that was stopped may list more rays than it has.
            let rays = start as usize..(end as usize).saturating_add(1).min(self.angles.len());
            let rays = if start >= 0.0 && !is_slice { rays } else { 0..0 };
            Listed { number, rays, target_deg: targets.get(number).copied() }
        };
        Ok(starts.into_iter().zip(ends).enumerate().map(listed).collect())
    }

    /// None if it is no sweep around the radar.
    pub fn scans(&self, listed: &Listed, beam_width_deg: Option<f64>) -> Result<Vec<Scan>, Error> {
        let angles = self.angles.get(listed.rays.clone()).unwrap_or_default();
        check_size([1, angles.len()])?;
        let mut scans = Vec::new();
        for rays in Rays::arrange(angles, listed.target_deg) {
            check_count(scans.len() + self.moments.len())?;
            let rows: Vec<usize> = rays.order.iter().map(|ray| listed.rays.start + ray).collect();
            let lengths = rows.iter().map(|&ray| self.ragged.get(ray).map_or(self.range_count, Range::len));
            let count = lengths.max().unwrap_or(0);
            let start = self.earliest(of_rays(&self.times.seconds, &rows));
            let sweep = rays.sweep(self.gates(listed.number, &rows)?, count, beam_width_deg, start)?;
            let nyquist = positive(of_rays(&self.nyquists, &rows).fold(0.0, f64::max));
            for (variable, moment) in &self.moments {
                let place = |&ray: &usize| match variable.dimensions.len() {
                    1 => self.ragged[ray].clone(),
                    _ => ray * self.range_count..ray * self.range_count + count.min(self.range_count),
                };
                let (variable, places): (_, Vec<_>) =
                    (Arc::clone(variable), rows.iter().map(place).collect());
                scans.push(Scan {
                    moment: moment.clone(),
                    sweep: sweep.clone(),
                    target_deg: rays.target_deg,
                    nyquist,
                    is_raw: false,
                    read: Arc::new(move || read_rays(&variable, &places, count)),
                });
            }
        }
        Ok(scans)
    }

    /// Checks that all rays lie inside a moment, at places that 32 bits can count.
    fn check_fit(&self, moment: &Variable) -> Result<(), Error> {
        let fits = match &moment.dimensions[..] {
            [points] => self.ragged.iter().all(|ray| ray.is_empty() || ray.end <= points.len),
            [rays, gates] => self.angles.len() <= rays.len && gates.len > 0,
            _ => false,
        };
        if size(moment) as u64 > MAX_VALUES {
            return Err(Error::Unsupported(format!(
                "its {} has over {MAX_VALUES} values, which is the limit",
                moment.name
            )));
        }
        if !fits {
            return Err(Error::Damaged(format!("its rays do not fit its variable {}", moment.name)));
        }
        Ok(())
    }

    /// From the rays' own geometry, else from `range`, which since version 1.4 may have a row for each sweep.
    fn gates(&self, sweep: usize, rays: &[usize]) -> Result<Gates, Error> {
        let first_m = median(of_rays(&self.first_gates_m, rays));
        if let Some(spacing_m) =
            positive(median(of_rays(&self.spacings_m, rays))).filter(|_| first_m.is_finite())
        {
            return Ok(Gates { first_m, spacing_m });
        }
        let row = if self.scope.required("range")?.dimensions.len() > 1 { sweep } else { 0 };
        let row = self.ranges_m.iter().skip(row * self.range_count).take(self.range_count);
        let ranges: Vec<f64> = row.copied().take_while(|range| range.is_finite()).collect();
        let [first_m, .., last_m] = ranges[..] else {
            return Err(Error::Damaged("its range has fewer than two gates".into()));
        };
        let spacing_m = (last_m - first_m) / (ranges.len() - 1) as f64;
        if ranges
            .iter()
            .zip(0..)
            .any(|(range, gate)| (range - first_m - spacing_m * f64::from(gate)).abs() > spacing_m / 4.0)
        {
            return Err(Error::Unsupported("its gates are unevenly spaced".into()));
        }
        Ok(Gates { first_m, spacing_m })
    }
}

/// `places` count all elements of the variable, whatever its shape.
fn read_rays(variable: &Variable, places: &[Range<usize>], gates: usize) -> Result<Plane, Error> {
    let row = variable.dimensions.get(1).map_or(1, |own| own.len);
    let filled = places.iter().filter(|place| !place.is_empty());
    let (start, end) = (filled.clone().map(|place| place.start).min(), filled.map(|place| place.end).max());
    let rows = start.unwrap_or(0) / row..end.unwrap_or(0).div_ceil(row);
    let mut all = variable.part(&[rows.clone(), 0..row][..variable.dimensions.len()])?;
    variable.mark_no_echo(&mut all.values);
    let mut values = vec![f32::NAN; gates * places.len()];
    for (ray, place) in values.chunks_exact_mut(gates).zip(places).filter(|(_, place)| !place.is_empty()) {
        ray[..place.len()].copy_from_slice(&all.values[place.start - rows.start * row..][..place.len()]);
    }
    Ok(Plane { values, step: all.step })
}
