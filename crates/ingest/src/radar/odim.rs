//! EUMETNET OPERA's ODIM_H5, versions 2.0 to 2.4: polar volumes and single scans.

use std::sync::Arc;

use jiff::civil::DateTime;
use skybrick_field::Plane;

use super::{
    Site, Volume,
    moment::Moment,
    scan::{Gates, NO_CONE, Rays, Scan, check_count, check_size, midway_deg, positive},
};
use crate::{
    Error, Remark, Source,
    container::{Attributes, Container, Group, Kind},
};

pub fn recognises(container: &Container) -> bool {
    !Scope::default().within(&container.groups).0.text("object").is_empty()
}

/// The attributes of `what`, `where` and `how` that hold at some depth, the nearest first.
#[derive(Clone, Default)]
struct Scope(Attributes);

impl Scope {
    fn within(&self, groups: &[Group]) -> Self {
        let own = groups.iter().filter(|group| matches!(&*group.name, "what" | "where" | "how"));
        let all = own.map(|group| &group.attributes).chain([&self.0]);
        Self(Attributes(all.flat_map(|attributes| attributes.0.iter().cloned()).collect()))
    }

    fn required(&self, name: &str) -> Result<f64, Error> {
        self.0
            .number(name)
            .ok_or_else(|| Error::Damaged(format!("it lacks the attribute {name}, which ODIM requires")))
    }
}

/// The groups named `prefix` and a number, by that number.
fn numbered<'a>(groups: &'a [Group], prefix: &str) -> Vec<&'a Group> {
    let number = |group: &Group| group.name.strip_prefix(prefix)?.parse::<u32>().ok();
    let mut found: Vec<&Group> = groups.iter().filter(|group| number(group).is_some()).collect();
    found.sort_by_key(|group| number(group));
    found
}

pub fn read(container: &Container) -> Result<Source, Error> {
    let root = Scope(container.attributes.clone()).within(&container.groups);
    let object = root.0.text("object");
    if !matches!(object, "PVOL" | "SCAN" | "AZIM") {
        return Err(Error::Unsupported(format!(
            "it is an ODIM {object}, and only polar volumes (PVOL) and scans (SCAN) are read"
        )));
    }
    let (mut scans, mut skipped) = (Vec::new(), Vec::new());
    for dataset in numbered(&container.groups, "dataset") {
        let scope = root.within(&dataset.groups);
        for data in numbered(&dataset.groups, "data") {
            check_count(scans.len() + skipped.len() + 1)?;
            match scan(&scope.within(&data.groups), data)? {
                Some(scan) => scans.push(scan),
                None => skipped.push(Remark { name: dataset.name.clone(), reason: NO_CONE.into() }),
            }
        }
    }
    let stamp = format!("{}{}", root.0.text("date"), root.0.text("time"));
    let start = DateTime::strptime("%Y%m%d%H%M%S", &stamp).map_err(|_| {
        Error::Damaged(format!("its date and time, \"{stamp}\", are not YYYYMMDD and HHMMSS"))
    })?;
    let source = |key| root.0.text("source").split([',', ';']).find_map(|pair| pair.trim().strip_prefix(key));
    let [lon, lat, height] = ["lon", "lat", "height"].map(|name| root.0.number(name).unwrap_or(f64::NAN));
    let station = ["PLC:", "NOD:", "RAD:", "WMO:"].into_iter().find_map(source).map(Into::into);
    Volume { station, site: Site::stated(lon, lat, height), ..Volume::new(start, scans) }.into_source(skipped)
}

/// `None` if it is no sweep around the radar.
fn scan(scope: &Scope, data: &Group) -> Result<Option<Scan>, Error> {
    let attributes = &scope.0;
    let Some(elevation_deg) = attributes.number("elangle").filter(|_| attributes.text("product") != "RHI")
    else {
        return Ok(None);
    };
    // Some writers give 359.8° for a sweep below the horizon.
    let elevation_deg = if elevation_deg > 180.0 { elevation_deg - 360.0 } else { elevation_deg };
    let array = data.variables.iter().find(|own| own.name == "data" && own.dimensions.len() == 2).cloned();
    let array = array
        .ok_or_else(|| Error::Damaged(format!("a group {} lacks its table of rays and gates", data.name)))?;
    let [ray_count, gate_count] = [0, 1].map(|axis| array.dimensions[axis].len);
    check_size([gate_count.max(1), ray_count])?;
    let angles: Vec<_> =
        azimuths(attributes, ray_count).into_iter().map(|azimuth| [azimuth, elevation_deg]).collect();
    let Some(rays) = Rays::arrange(&angles) else { return Ok(None) };
    let spacing_m = scope.required("rscale")?;
    let gates = Gates { first_m: start_m(attributes) + spacing_m / 2.0, spacing_m };
    let beam_width_deg = ["beamwV", "beamwidth", "beamwH"].iter().find_map(|name| attributes.number(name));
    let sweep = rays.sweep(gates, gate_count, beam_width_deg)?;

    let mut moment = Moment::named(attributes.first_text(&["quantity"]).unwrap_or(&data.name));
    moment.is_unfolded |= moment.is_doppler()
        && (attributes.text("dealiased") == "True" || attributes.number("dealiased") == Some(1.0));
    let (gain, offset) =
        (attributes.number("gain").unwrap_or(1.0), attributes.number("offset").unwrap_or(0.0));
    if !gain.is_normal() || !offset.is_finite() {
        let name = &moment.variable.name;
        return Err(Error::Damaged(format!("its {name} has the impossible gain {gain} or offset {offset}")));
    }
    let [no_echo, no_data] =
        ["undetect", "nodata"].map(|name| attributes.number(name).map(|code| code as f32));
    let value = move |code: f32| match Some(code) {
        flag if flag == no_echo => Plane::NO_ECHO,
        flag if flag == no_data => f32::NAN,
        _ => (f64::from(code) * gain + offset) as f32,
    };
    let read = move || {
        let codes = array.stored()?;
        let mut values = Vec::with_capacity(codes.len());
        for ray in &rays.order {
            values.extend(codes[ray * gate_count..][..gate_count].iter().copied().map(value));
        }
        Ok(Plane { values, step: matches!(array.kind, Kind::Integer { .. }).then_some(gain.abs()) })
    };
    let nyquist = attributes.number("NI").and_then(positive);
    Ok(Some(Scan {
        moment: Arc::new(moment),
        sweep,
        target_deg: Some(elevation_deg),
        nyquist,
        is_raw: false,
        read: Arc::new(read),
    }))
}

/// Version 2.4 changed kilometres to metres, and writers of either get that wrong. No radar starts
/// at 100 km, nor at a few metres.
fn start_m(attributes: &Attributes) -> f64 {
    let least_metres = if attributes.text("Conventions") >= "ODIM_H5/V2_4" { 5.0 } else { 100.0 };
    let start = attributes.number("rstart").unwrap_or(0.0);
    if start.abs() >= least_metres { start } else { start * 1000.0 }
}

/// The rows run clockwise from north; `a1gate` only says which was measured first.
fn azimuths(attributes: &Attributes, count: usize) -> Vec<f64> {
    let [starts, stops] = ["startazA", "stopazA"].map(|name| attributes.numbers(name));
    let width = 360.0 / count as f64;
    // Some writers fill these with one number.
    if starts.len() == count && starts.first() != starts.last() {
        let stop = |ray: usize| stops.get(ray).copied().unwrap_or(starts[ray] + width);
        return (0..count).map(|ray| midway_deg(starts[ray], stop(ray))).collect();
    }
    let sector = attributes.number("startaz").zip(attributes.number("stopaz"));
    let sector = sector
        .map(|(start, stop)| (start, (stop - start).rem_euclid(360.0)))
        .filter(|(_, span)| (5.0..350.0).contains(span));
    let (start, span) = sector.unwrap_or((attributes.number("astart").unwrap_or(0.0), 360.0));
    (0..count).map(|ray| start + (ray as f64 + 0.5) * span / count as f64).collect()
}
