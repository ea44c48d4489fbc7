//! From the scans of any number of files to one stack for each moment of each volume, and of each repeat
//! of its low sweeps.

use std::{collections::BTreeMap, sync::Arc};

use jiff::{SignedDuration, civil::DateTime};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use skybrick_field::{Blend, Plane, Sweep, Sweeps, radar::repeat_name};

use super::{
    Site, Volume, folding,
    scan::{Scan, check_size},
    visits::{self, is_blank},
};
use crate::{Error, LazyPlane, Level, Quantity, Stack, assemble::without_panic, grib::time_label};

/// No scan strategy takes longer.
const LONGEST_VOLUME: SignedDuration = SignedDuration::from_mins(15);
/// Files of whole volumes may start this far apart in elevation.
const CLEAR_LEAP_DEG: f64 = 0.5;

/// What a polar field has besides its grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Polar {
    pub sweeps: Sweeps,
    pub blend: Blend,
}

/// A file's name, and what it holds.
type Piece = (Arc<str>, Volume);

/// A moment's stack, with its geometry and the name of its first file.
pub type Joined = (Stack, Polar, Arc<str>);

/// `site` overrides that of the files, and only sweeps at an elevation that `is_wanted` are kept.
pub fn join(
    mut pieces: Vec<Piece>,
    site: Option<Site>,
    is_wanted: impl Fn(f64) -> bool + Sync,
) -> Result<Vec<Joined>, Error> {
    pieces.sort_by(|a, b| (a.1.start, &a.0).cmp(&(b.1.start, &b.0)));
    check_one_radar(&pieces)?;
    let is_wanted = |scan: &Scan| is_wanted(scan.target_deg.unwrap_or(scan.sweep.elevation_deg));
    let of_volume = |((origin, first), scans): &(&Piece, Vec<&Scan>)| {
        let site = site.or(first.site).ok_or_else(|| {
            Error::Ambiguous(format!(
                "{origin}: the radar's position is not in the file, nor is a known station's code in it or in its name; \
                 give --site LON,LAT,ALT_M"
            ))
        })?;
        let mut by_name = BTreeMap::<_, Vec<&Scan>>::new();
        scans.iter().for_each(|scan| by_name.entry(&scan.moment.variable.name).or_default().push(scan));
        let of_moment = |own: Vec<&Scan>| {
            let rivals = scans.iter().filter(|scan| is_wanted(scan));
            let is_foremost = own[0].moment.is_foremost(rivals.map(|scan| &*scan.moment));
            let mut elevations = visits::by_elevation(&own);
            elevations.retain(|visits| is_wanted(visits[0][0]));
            let joined = |(repeat, scans): (usize, Vec<&Scan>)| {
                let (stack, polar) = stack(&scans, repeat, is_foremost, site, first.start)?;
                Ok((stack, polar, origin.clone()))
            };
            without_panic(|| visits::choose(&elevations)?.into_iter().enumerate().map(joined).collect())
                .map_err(|cause| {
                    Error::Damaged(format!("{origin}: reading {}: {cause}", own[0].moment.variable.name))
                })
        };
        Ok(by_name.into_values().map(of_moment).collect::<Result<Vec<Vec<_>>, Error>>()?.concat())
    };
    Ok(volumes(&pieces).par_iter().map(of_volume).collect::<Result<Vec<_>, Error>>()?.concat())
}

fn check_one_radar(pieces: &[Piece]) -> Result<(), Error> {
    let mut sites = pieces.iter().filter_map(|(origin, volume)| Some((origin, volume.site?)));
    let Some((first, site)) = sites.next() else { return Ok(()) };
    match sites.find(|(_, other)| !other.is_near(&site)) {
        Some((second, _)) => Err(Error::Ambiguous(format!(
            "{first} and {second} are from different radars; give each its own dataset"
        ))),
        None => Ok(()),
    }
}

/// Each volume's first piece and all its scans. The pieces, which ascend in time, belong together
/// until one repeats a moment at an elevation.
fn volumes(pieces: &[Piece]) -> Vec<(&Piece, Vec<&Scan>)> {
    let start = |at: usize| pieces[at].1.start;
    let elevation = |at: usize| pieces[at].1.scans[0].sweep.elevation_deg;
    let mut firsts = Vec::from_iter((!pieces.is_empty()).then_some(0));
    for at in 1..pieces.len() {
        let first = firsts[firsts.len() - 1];
        let is_repeated = |&earlier: &usize| {
            let repeats = |scan: &Scan| pieces[earlier].1.scans.iter().any(|other| scan.repeats(other));
            start(earlier) < start(at) && pieces[at].1.scans.iter().any(repeats)
        };
        if let Some(earlier) = (first..at).rfind(is_repeated) {
            // The new volume may have begun with elevations that the old one lacks. It did so where
            // the antenna leapt back, unless no leap stands out.
            let leap = |other: &usize| {
                let head_start = if start(*other) == start(at) { CLEAR_LEAP_DEG } else { 0.0 };
                (elevation(*other) - elevation(other - 1)).abs() + head_start
            };
            let candidates = (earlier + 1..=at).filter(|&other| start(other - 1) < start(other));
            firsts.extend(candidates.max_by(|a, b| leap(a).total_cmp(&leap(b))));
        } else if start(at).duration_since(start(first)) >= LONGEST_VOLUME {
            firsts.push(at);
        }
    }
    firsts.push(pieces.len());
    let volume = |ends: &[usize]| {
        (&pieces[ends[0]], pieces[ends[0]..ends[1]].iter().flat_map(|(_, own)| &own.scans).collect())
    };
    firsts.windows(2).map(volume).collect()
}

/// `repeat` is 0 for the volume itself.
fn stack(
    scans: &[&Scan],
    repeat: usize,
    is_foremost: bool,
    site: Site,
    start: DateTime,
) -> Result<(Stack, Polar), Error> {
    let moment = &scans[0].moment;
    let mut variable = moment.variable.clone();
    if repeat > 0 {
        variable.name = repeat_name(&variable.name, repeat);
    }
    variable.quantity.take_if(|_| !is_foremost);
    let wraps = match moment.quantity().filter(|_| !moment.is_unfolded) {
        Some(Quantity::RadialVelocity) => {
            folding::of_velocity(scans)?.inspect(|_| variable.long_name += ", not dealiased")
        }
        Some(Quantity::DifferentialPhase) => Some(vec![folding::of_phase(scans)?; scans.len()]),
        _ => None,
    };
    let wraps = wraps.unwrap_or_else(|| vec![None; scans.len()]);
    let blend = if wraps.iter().any(Option::is_some) { Blend::Circular } else { moment.blend() };
    let sweeps = scans.iter().zip(wraps).map(|(scan, wrap)| Sweep { wrap, ..scan.sweep.clone() }).collect();
    let sweeps = Sweeps { altitude_m: site.altitude_m, sweeps };
    let [width, height] = sweeps.shape();
    check_size([width, height])?;

    let reads: Vec<_> = scans.iter().map(|scan| (scan.read.clone(), scan.sweep.gates)).collect();
    let padded = move |level: usize| {
        let (plane, mut values) = (reads[level].0()?, vec![f32::NAN; width * height]);
        // Converters keep a split cut's spare half as a second moment, with fill on all other sweeps.
        if is_foremost || !is_blank(&plane) {
            for (row, ray) in values.chunks_exact_mut(width).zip(plane.values.chunks_exact(reads[level].1)) {
                row[..ray.len()].copy_from_slice(ray);
            }
        }
        Ok(Plane { values, step: plane.step })
    };
    let stack = Stack {
        variable: Arc::new(variable),
        time: Some(time_label(start)),
        run: None,
        member: None,
        grid: Arc::new(sweeps.grid([site.lon, site.lat])),
        level_type: "sweep".into(),
        levels: sweeps
            .sweeps
            .iter()
            .map(|sweep| Level::Sweep { elevation_deg: sweep.elevation_deg })
            .collect(),
        read: LazyPlane::reader(padded),
    };
    Ok((stack, Polar { sweeps, blend }))
}
