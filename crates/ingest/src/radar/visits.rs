//! Which scans of a moment make its volume, and which are repeats of its low sweeps (SAILS, MRLE).
//!
//! An antenna may *visit* an elevation several times within a volume. On one visit it may turn more than
//! once, with other pulses: those are the halves of a split cut, of which one counts.

use skybrick_field::Plane;

use super::scan::Scan;
use crate::Error;

/// For each elevation of one moment's `scans`, which are in the order of their measurement: its visits.
pub fn by_elevation<'a>(scans: &[&'a Scan]) -> Vec<Vec<Vec<&'a Scan>>> {
    let mut elevations = Vec::<Vec<Vec<&Scan>>>::new();
    let mut last = None;
    for &scan in scans {
        let known = elevations.iter().position(|visits| scan.repeats(visits[0][0]));
        let at = known.unwrap_or(elevations.len());
        elevations.resize(elevations.len().max(at + 1), Vec::new());
        let visits = &mut elevations[at];
        // A file may be given twice, or beside its own chunks.
        let copied = visits.iter().position(|visit| visit.iter().any(|other| is_copy(scan, other)));
        let goes_on = |visit: &usize| {
            last == Some(at) && !visits[*visit].iter().any(|other| has_pulses_of(scan, other))
        };
        match copied.or(visits.len().checked_sub(1).filter(goes_on)) {
            Some(visit) => visits[visit].push(scan),
            None => visits.push(vec![scan]),
        }
        last = Some(at);
    }
    elevations
}

fn is_copy(a: &Scan, b: &Scan) -> bool {
    a.sweep.time == b.sweep.time && (a.sweep.time.is_some() || a.sweep == b.sweep)
}

/// Whether the file says so. Then the two are no halves of a split cut.
fn has_pulses_of(a: &Scan, b: &Scan) -> bool {
    let pulses = |scan: &Scan| (scan.nyquist, scan.sweep.gates, scan.sweep.gate_spacing_m);
    a.nyquist.is_some() && pulses(a) == pulses(b)
}

/// One scan for each elevation, from the lowest up: for the volume, and then for each repeat.
pub fn choose<'a>(elevations: &[Vec<Vec<&'a Scan>>]) -> Result<Vec<Vec<&'a Scan>>, Error> {
    let mut chosen = vec![Vec::new(); elevations.iter().map(Vec::len).max().unwrap_or(0)];
    for visits in elevations {
        // Where the first visit has failed, a later one fills the volume too.
        chosen[0].push(best(visits.concat())?);
        for (repeat, visit) in chosen.iter_mut().zip(visits).skip(1) {
            repeat.push(best(visit.clone())?);
        }
    }
    for scans in &mut chosen {
        scans.sort_by(|a, b| a.sweep.elevation_deg.total_cmp(&b.sweep.elevation_deg));
        scans.dedup_by_key(|scan| scan.sweep.elevation_deg);
    }
    Ok(chosen)
}

/// The first that has values. Of a split cut, velocity and width come from the Doppler half, which has the
/// higher Nyquist velocity.
fn best(mut tries: Vec<&Scan>) -> Result<&Scan, Error> {
    if tries[0].moment.is_doppler() {
        let highest = tries.iter().filter_map(|scan| scan.nyquist).fold(0.0, f64::max);
        tries.sort_by_key(|scan| scan.nyquist.is_some_and(|nyquist| nyquist < 0.7 * highest));
    }
    for scan in tries.iter().filter(|_| tries.len() > 1) {
        if !is_blank(&(scan.read)()?) {
            return Ok(scan);
        }
    }
    Ok(tries[0])
}

pub fn is_blank(plane: &Plane) -> bool {
    plane.values.iter().all(|value| value.is_nan())
}
