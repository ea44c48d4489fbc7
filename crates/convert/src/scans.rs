//! Joins what arrives of a radar's scan to what the dataset has of it.

use std::collections::{BTreeMap, BTreeSet};

use skybrick_field::{Sweep, Time};
use skybrick_ingest::assemble::{Label, Part, scan_times};

use crate::{Error, arrival::Arrival, folder::Folder, ledger::Ledger, steps::StepKey};

/// Gives the `arrivals` of a mosaic the times of their scans. A scan is dated by its earliest level, so
/// that of `ledger` may have to move. Also gives the steps that it has left.
pub(crate) fn date(
    folder: &Folder,
    ledger: &mut Ledger,
    arrivals: &[Arrival],
) -> Result<(Vec<Arrival>, Vec<StepKey>), Error> {
    let mut stamps: BTreeSet<Time> = arrivals.iter().filter_map(|own| own.part.label.scan_stamp()).collect();
    let Some((&first, &last)) = stamps.first().zip(stamps.last()) else {
        return Ok((arrivals.to_vec(), Vec::new()));
    };
    let arriving = stamps.clone();
    let held = ledger.steps.around(folder, (Some(first), 0)..=(Some(last), 0), 1)?;
    stamps.extend(held.iter().filter_map(|entry| entry.key.0));
    let times = scan_times(stamps);
    let scans: BTreeSet<Time> = arriving.iter().map(|stamp| times[stamp]).collect();
    let moves = times.into_iter().filter(|(stamp, scan)| stamp != scan && scans.contains(scan));
    let moves: BTreeMap<Time, Time> = moves.collect();
    let mut vacated = Vec::new();
    for (&from, &to) in &moves {
        vacated.extend(ledger.move_step(folder, from, to)?);
    }
    let mut arrivals = arrivals.to_vec();
    for Arrival { part: Part { label, .. }, .. } in &mut arrivals {
        label.time = label.scan_stamp().and_then(|stamp| moves.get(&stamp).copied()).or(label.time);
    }
    Ok((arrivals, vacated))
}

/// Whether `fuller` is the same moment of the same polar volume, with all that `label` covers and more.
/// So a volume that was converted before all its chunks were there is completed later.
pub(crate) fn supersedes(fuller: &Label, label: &Label) -> bool {
    /// More rays move a sweep's median a little.
    const SAME_DEG: f64 = 0.2;
    const WHOLE_DEG: f64 = 350.0;
    let (Some(more), Some(less)) = (&fuller.polar, &label.polar) else { return false };
    let (more, less) = (&more.sweeps.sweeps, &less.sweeps.sweeps);
    // The other half of a split cut, which may have stood in for it, has other azimuths.
    let is_whole = |sweep: &Sweep| sweep.azimuths.len() as f64 * sweep.ray_spacing_deg > WHOLE_DEG;
    let holds = |a: &Sweep, b: &Sweep| {
        (a.elevation_deg - b.elevation_deg).abs() < SAME_DEG
            && (a.first_gate_m, a.gate_spacing_m) == (b.first_gate_m, b.gate_spacing_m)
            && (is_whole(a) || b.azimuths.iter().all(|azimuth| a.azimuths.binary_search(azimuth).is_ok()))
    };
    let rays = |sweeps: &[Sweep]| sweeps.iter().map(|sweep| sweep.azimuths.len()).sum::<usize>();
    (&fuller.variable.name, fuller.site()) == (&label.variable.name, label.site())
        && rays(more) > rays(less)
        && less.iter().all(|sweep| more.iter().any(|own| holds(own, sweep)))
}
