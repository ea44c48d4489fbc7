//! CfRadial. Version 1 has the rays of all sweeps in one table, and version 2 a group for each sweep.

mod table;

use skybrick_field::Levels;

use self::table::{Scope, Table};
use super::{
    Site, Volume,
    scan::{NO_CONE, check_count, median, positive},
};
use crate::{
    Error, Remark, Source,
    container::{Container, Group},
};

/// A ship or an aircraft that has moved further within a volume gives no cones.
const MOST_MOVEMENT_DEG: f64 = 0.02;
/// The vertical one first. WMO's FM 301 has them without the prefix.
const BEAM_WIDTHS: [&str; 4] = ["radar_beam_width_v", "beam_width_v", "radar_beam_width_h", "beam_width_h"];

pub fn recognises(container: &Container) -> bool {
    container.variable("sweep_start_ray_index").is_some() || container.groups.iter().any(is_sweep)
}

/// By what it holds, since xradar's `sweep_group_name` does not name the groups.
fn is_sweep(group: &Group) -> bool {
    ["azimuth", "elevation", "range"].iter().all(|name| Scope::of_group(group).get(name).is_some())
}

pub fn read(container: &Container) -> Result<Source, Error> {
    let root = Scope::of_root(container);
    let parameters = inner(&container.groups, "radar_parameters").unwrap_or(root);
    let widths = BEAM_WIDTHS.iter().map(|name| parameters.optional(name)).collect::<Result<Vec<_>, _>>()?;
    let beam_width_deg = widths.into_iter().flatten().find_map(positive);

    let mut groups: Vec<&Group> = container.groups.iter().filter(|group| is_sweep(group)).collect();
    // `sweep_10` comes after `sweep_9`.
    groups.sort_by_key(|group| (group.name.len(), &group.name));
    let scopes = match groups[..] {
        [] => vec![root],
        _ => groups.iter().map(|group| Scope::of_group(group)).collect(),
    };
    if scopes.iter().map(Scope::sweep_count).fold(0, usize::saturating_add) > Levels::MAX_COUNT {
        return Err(Error::Unsupported(format!(
            "it has over {} sweeps, which is the limit",
            Levels::MAX_COUNT
        )));
    }
    let (mut scans, mut skipped, mut starts, mut number) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for scope in scopes {
        let table = Table::new(scope)?;
        starts.extend(table.start());
        for sweep in table.sweeps()? {
            let own = table.scans(&sweep, beam_width_deg)?;
            if own.is_empty() {
                skipped.push(Remark { name: format!("sweep {number}"), reason: NO_CONE.into() });
            }
            scans.extend(own);
            check_count(scans.len())?;
            number += 1;
        }
    }
    let start = starts.into_iter().min().ok_or_else(|| Error::Damaged("its rays have no time".into()))?;
    let track = groups.first().and_then(|group| inner(&group.groups, "georeference"));
    let site = site(root)?.or(track.map(site).transpose()?.flatten());
    // xradar writes "None" for what it does not know.
    let names = ["instrument_name", "site_name"].map(|name| container.attributes.text(name));
    let station = names.into_iter().find(|name| !matches!(*name, "" | "None")).map(Into::into);
    Volume { station, site, ..Volume::new(start, scans) }.into_source(skipped)
}

fn inner<'a>(groups: &'a [Group], name: &str) -> Option<Scope<'a>> {
    groups.iter().find(|group| group.name == name).map(Scope::of_group)
}

fn site(scope: Scope) -> Result<Option<Site>, Error> {
    let [lons, lats, altitudes] = ["longitude", "latitude", "altitude"].map(|name| scope.optional(name));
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
