//! CfRadial 1: rays along `time`, each with all gates of `range` or, if ragged, with a part of `n_points`.

use std::{ops::Range, sync::Arc};

use jiff::civil::DateTime;
use skybrick_field::{Levels, Plane};

use super::{
    Site, Volume,
    moment::Moment,
    scan::{Gates, MAX_VALUES, NO_CONE, Rays, Scan, check_count, check_size, median, positive},
};
use crate::{
    Error, Remark, Source,
    cf::{calendar::Instants, units},
    container::{Container, Variable, element_count},
};

/// A ship or an aircraft that has moved further within a volume gives no cones.
const MOST_MOVEMENT_DEG: f64 = 0.02;

pub fn recognises(container: &Container) -> bool {
    ["sweep_start_ray_index", "sweep_group_name"].iter().any(|name| container.variable(name).is_some())
}

/// The variables that describe rays and sweeps. An optional one that is absent is empty.
struct Table<'a> {
    container: &'a Container,
    angles: Vec<[f64; 2]>,
    ranges_m: Vec<f64>,
    range_count: usize,
    /// Of each ray, if they are ragged: where it lies in `n_points`.
    ragged: Vec<Range<usize>>,
    first_gates_m: Vec<f64>,
    spacings_m: Vec<f64>,
    nyquists: Vec<f64>,
}

fn optional(container: &Container, name: &str) -> Result<Vec<f64>, Error> {
    let Some(variable) = container.variable(name).filter(|own| own.is_numeric()) else {
        return Ok(Vec::new());
    };
    let to_metres = units::factor(variable.units(), "m").unwrap_or(1.0);
    Ok(variable.coordinates()?.into_iter().map(|value| value * to_metres).collect())
}

fn required<'a>(container: &'a Container, name: &str) -> Result<&'a Variable, Error> {
    let lack = || Error::Damaged(format!("it lacks the variable {name}, which CfRadial requires"));
    container.variable(name).map(|own| &**own).filter(|own| !own.dimensions.is_empty()).ok_or_else(lack)
}

fn size(variable: &Variable) -> usize {
    element_count(variable.dimensions.iter().map(|own| own.len))
}

pub fn read(container: &Container) -> Result<Source, Error> {
    if container.variable("sweep_start_ray_index").is_none() {
        return Err(Error::Unsupported(
            "it is CfRadial 2; `RadxConvert -cfradial -f FILE` makes version 1 of it".into(),
        ));
    }
    let sweep_count = size(required(container, "sweep_start_ray_index")?);
    if sweep_count > Levels::MAX_COUNT {
        return Err(Error::Unsupported(format!(
            "it has over {} sweeps, which is the limit",
            Levels::MAX_COUNT
        )));
    }
    let table = Table::new(container)?;
    let along =
        [required(container, "azimuth")?, required(container, "range")?].map(|own| own.dimensions.last());
    let is_moment = |own: &&Arc<Variable>| match &own.dimensions[..] {
        [points] => points.name == "n_points" && !table.ragged.is_empty(),
        [rays, gates] => [Some(rays), Some(gates)] == along,
        _ => false,
    };
    let variables = container.variables.iter().filter(is_moment).filter(|own| own.is_numeric());
    let moments: Vec<_> = variables.map(|own| (own, Arc::new(Moment::of_sweeps(own)))).collect();

    check_count(sweep_count * moments.len())?;
    moments.iter().try_for_each(|(variable, _)| table.check_fit(variable))?;

    let [starts, ends] =
        ["sweep_start_ray_index", "sweep_end_ray_index"].map(|name| required(container, name)?.coordinates());
    let modes = container.variable("sweep_mode").map(|own| own.strings()).transpose()?.unwrap_or_default();
    let (targets, widths) = (
        optional(container, "fixed_angle")?,
        [optional(container, "radar_beam_width_v")?, optional(container, "radar_beam_width_h")?],
    );
    let beam_width_deg = widths.concat().into_iter().find_map(positive);
    let (mut scans, mut skipped) = (Vec::new(), Vec::new());
    for (number, (start, end)) in starts?.into_iter().zip(ends?).enumerate() {
        // A scan that was stopped may list more rays than it has.
        let span = start as usize..(end as usize).saturating_add(1).min(table.angles.len());
        let is_slice = modes.get(number).is_some_and(|mode| {
            ["rhi", "vertical", "elevation_surveillance"].iter().any(|word| mode.contains(word))
        });
        let angles = table.angles.get(span.clone()).filter(|_| !is_slice && start >= 0.0).unwrap_or_default();
        check_size([1, angles.len()])?;
        let Some(rays) = Rays::arrange(angles) else {
            skipped.push(Remark { name: format!("sweep {number}"), reason: NO_CONE.into() });
            continue;
        };
        let rows: Arc<[usize]> = rays.order.iter().map(|ray| span.start + ray).collect();
        let count = rows
            .iter()
            .map(|&ray| table.ragged.get(ray).map_or(table.range_count, Range::len))
            .max()
            .unwrap_or(0);
        let sweep = rays.sweep(table.gates(number, &rows)?, count, beam_width_deg)?;
        let nyquist = positive(of_rays(&table.nyquists, &rows).fold(0.0, f64::max));
        for (variable, moment) in &moments {
            let place = |&ray: &usize| match variable.dimensions.len() {
                1 => table.ragged[ray].clone(),
                _ => ray * table.range_count..ray * table.range_count + count.min(table.range_count),
            };
            let (variable, places): (_, Vec<_>) = (Arc::clone(variable), rows.iter().map(place).collect());
            scans.push(Scan {
                moment: moment.clone(),
                sweep: sweep.clone(),
                target_deg: targets
                    .get(number)
                    .copied()
                    .filter(|target| (target - sweep.elevation_deg).abs() < 0.5),
                nyquist,
                is_raw: false,
                read: Arc::new(move || read_rays(&variable, &places, count)),
            });
        }
    }
    let station = container.attributes.first_text(&["instrument_name", "site_name"]).map(Into::into);
    Volume { station, site: site(container)?, ..Volume::new(start(container)?, scans) }.into_source(skipped)
}

/// What is given for each ray, or once for all.
fn of_rays(values: &[f64], rays: &[usize]) -> impl Iterator<Item = f64> {
    rays.iter().filter_map(|&ray| values.get(if values.len() == 1 { 0 } else { ray })).copied()
}

impl<'a> Table<'a> {
    fn new(container: &'a Container) -> Result<Self, Error> {
        let [azimuths, elevations] =
            ["azimuth", "elevation"].map(|name| required(container, name)?.coordinates());
        let mut angles: Vec<[f64; 2]> = azimuths?.into_iter().zip(elevations?).map(Into::into).collect();
        // A ray on the way to a sweep lies on no cone, and would keep out the one that closes the turn.
        for ([azimuth, _], in_transition) in angles.iter_mut().zip(optional(container, "antenna_transition")?)
        {
            if in_transition == 1.0 {
                *azimuth = f64::NAN;
            }
        }
        let (starts, counts) = (optional(container, "ray_start_index")?, optional(container, "ray_n_gates")?);
        let place =
            |(start, count): (f64, f64)| start as usize..(start as usize).saturating_add(count as usize);
        let ragged: Vec<_> = starts.into_iter().zip(counts).map(place).collect();
        if !ragged.is_empty() && ragged.len() != angles.len() {
            return Err(Error::Damaged("its ray_start_index and ray_n_gates do not fit its rays".into()));
        }
        Ok(Self {
            container,
            angles,
            ranges_m: optional(container, "range")?,
            range_count: required(container, "range")?.dimensions.last().map_or(0, |own| own.len),
            ragged,
            first_gates_m: optional(container, "ray_start_range")?,
            spacings_m: optional(container, "ray_gate_spacing")?,
            nyquists: optional(container, "nyquist_velocity")?,
        })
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
        let row = if required(self.container, "range")?.dimensions.len() > 1 { sweep } else { 0 };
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

fn site(container: &Container) -> Result<Option<Site>, Error> {
    let [lons, lats, altitudes] = ["longitude", "latitude", "altitude"].map(|name| optional(container, name));
    let track = [lons?, lats?];
    let [lon, lat] = track.clone().map(median);
    let strays = |(all, middle): (&Vec<f64>, f64)| {
        median(all.iter().map(|own| (own - middle).abs())) > MOST_MOVEMENT_DEG
    };
    if track.iter().zip([lon, lat]).any(strays) {
        return Err(Error::Unsupported(
            "its radar moves during the scan, and only a standing one is read".into(),
        ));
    }
    Ok(Site::stated(lon, lat, median(altitudes?)))
}

fn start(container: &Container) -> Result<DateTime, Error> {
    let Instants { calendar, seconds } = Instants::read(required(container, "time")?)?;
    let first = calendar.time(seconds.into_iter().fold(f64::INFINITY, f64::min).floor());
    let first = first.and_then(|time| time.to_string().trim_end_matches('Z').parse().ok());
    first.ok_or_else(|| Error::Damaged("its rays have no time".into()))
}
