//! EUMETNET OPERA's ODIM_H5, versions 2.0 to 2.4: polar volumes and single scans.

use std::sync::Arc;

use jiff::civil::DateTime;
use skybrick_field::{Plane, wrap_degrees};

use super::{
    Site, Volume,
    moment::Moment,
    rays::{LEVEL_DEG, Rays},
    scan::{Gates, NO_CONE, Scan, check_count, check_size, midway_deg, positive},
};
use crate::{
    Error, Remark, Source,
    container::{Attributes, Container, Group, Kind},
    grib::time_label,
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

    /// ODIM asks for the text "True", and writers take liberties.
    fn is_true(&self, name: &str) -> bool {
        let text = self.0.text(name).to_lowercase();
        matches!(&*text, "true" | "yes" | "y") || self.0.number(name) == Some(1.0)
    }

    /// From the attributes `date` and `time`, each after `prefix`.
    fn time(&self, prefix: &str) -> Result<DateTime, Error> {
        let stamp = ["date", "time"].map(|name| self.0.text(&format!("{prefix}{name}"))).concat();
        DateTime::strptime("%Y%m%d%H%M%S", &stamp).map_err(|_| {
            Error::Damaged(format!("its date and time, \"{stamp}\", are not YYYYMMDD and HHMMSS"))
        })
    }

    fn is_by_xradar(&self) -> bool {
        self.0.text("_modification_program") == "xradar"
    }

    /// The codes for no echo and for no data.
    fn flags(&self) -> [Option<f64>; 2] {
        let [undetect, nodata] = ["undetect", "nodata"].map(|name| self.0.number(name));
        // xradar writes the type's greatest number as `undetect`. Its sources have no echo where an
        // unsigned code is 0, and else where they are filled.
        match undetect {
            _ if !self.is_by_xradar() => [undetect, nodata],
            Some(255.0 | 65_535.0) => [Some(0.0), nodata],
            _ => [nodata; 2],
        }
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
    let (mut scans, mut skipped, mut starts, mut failed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for dataset in numbered(&container.groups, "dataset") {
        let scope = root.within(&dataset.groups);
        starts.extend(scope.time("start"));
        for data in numbered(&dataset.groups, "data") {
            check_count(scans.len() + skipped.len() + 1)?;
            let scope = scope.within(&data.groups);
            let mut own = scans_of(&scope, data)?;
            if own.is_empty() {
                skipped.push(Remark { name: dataset.name.clone(), reason: NO_CONE.into() });
            }
            if scope.is_true("malfunc") {
                failed.extend(own.iter_mut().map(blank_out));
            }
            scans.extend(own);
        }
    }
    // xradar dates a volume by the day of its start and the time of its end.
    let start = starts.into_iter().min().filter(|_| root.is_by_xradar()).map_or_else(|| root.time(""), Ok)?;
    let reason =
        format!("no data at {start}Z, when the file says that the radar malfunctioned (how/malfunc)");
    skipped.extend(failed.into_iter().map(|name| Remark { name, reason: reason.clone() }));
    let source = |key| root.0.text("source").split([',', ';']).find_map(|pair| pair.trim().strip_prefix(key));
    let [lon, lat, height] = ["lon", "lat", "height"].map(|name| root.0.number(name).unwrap_or(f64::NAN));
    let station = ["PLC:", "NOD:", "RAD:", "WMO:"].into_iter().find_map(source).map(Into::into);
    let volume = Volume { station, site: Site::stated(lon, lat, height), ..Volume::new(start, scans) };
    let inferred = root.is_by_xradar().then(|| Remark {
        name: "no echo".into(),
        reason: "xradar does not mark it, so it is an unsigned code of 0, or else the fill value".into(),
    });
    Ok(Source { inferred: inferred.into_iter().collect(), ..volume.into_source(skipped)? })
}

/// Gives its name. It keeps its place, so that nothing is interpolated across it.
fn blank_out(scan: &mut Scan) -> String {
    let points = scan.sweep.gates * scan.sweep.azimuths.len();
    scan.read = Arc::new(move || Ok(vec![f32::NAN; points].into()));
    format!("{} at {:.1}°", scan.moment.variable.name, scan.sweep.elevation_deg)
}

/// None if it is no sweep around the radar.
fn scans_of(scope: &Scope, data: &Group) -> Result<Vec<Scan>, Error> {
    let attributes = &scope.0;
    let Some(elevation_deg) = attributes.number("elangle").filter(|_| attributes.text("product") != "RHI")
    else {
        return Ok(Vec::new());
    };
    // Some writers give 359.8° for a sweep below the horizon.
    let elevation_deg = if elevation_deg > 180.0 { elevation_deg - 360.0 } else { elevation_deg };
    let array = data.variables.iter().find(|own| own.name == "data" && own.dimensions.len() == 2).cloned();
    let array = array
        .ok_or_else(|| Error::Damaged(format!("a group {} lacks its table of rays and gates", data.name)))?;
    let [ray_count, gate_count] = [0, 1].map(|axis| array.dimensions[axis].len);
    check_size([gate_count.max(1), ray_count])?;
    let angles =
        azimuths(attributes, ray_count).into_iter().zip(elevations(attributes, elevation_deg, ray_count));
    let sweeps = Rays::arrange(&Vec::from_iter(angles.map(Into::into)), Some(elevation_deg));
    if sweeps.is_empty() {
        return Ok(Vec::new());
    }
    let spacing_m = scope.required("rscale")?;
    let gates = Gates { first_m: start_m(attributes) + spacing_m / 2.0, spacing_m };
    let beam_width_deg = ["beamwV", "beamwidth", "beamwH"].iter().find_map(|name| attributes.number(name));

    let mut moment = Moment::named(attributes.first_text(&["quantity"]).unwrap_or(&data.name));
    moment.is_unfolded |= moment.is_doppler() && scope.is_true("dealiased");
    let (gain, offset) =
        (attributes.number("gain").unwrap_or(1.0), attributes.number("offset").unwrap_or(0.0));
    if !gain.is_normal() || !offset.is_finite() {
        let name = &moment.variable.name;
        return Err(Error::Damaged(format!("its {name} has the impossible gain {gain} or offset {offset}")));
    }
    let [no_echo, no_data] = scope.flags().map(|code| code.map(|code| code as f32));
    let value = move |code: f32| match Some(code) {
        flag if flag == no_echo => Plane::NO_ECHO,
        flag if flag == no_data => f32::NAN,
        _ => (f64::from(code) * gain + offset) as f32,
    };
    let moment = Arc::new(moment);
    let start = scope.time("start").ok().map(time_label);
    let scan = |rays: Rays| {
        let (sweep, array) = (rays.sweep(gates, gate_count, beam_width_deg, start)?, array.clone());
        let read = move || {
            let codes = array.stored()?;
            let mut values = Vec::with_capacity(codes.len());
            for ray in &rays.order {
                values.extend(codes[ray * gate_count..][..gate_count].iter().copied().map(value));
            }
            Ok(Plane { values, step: matches!(array.kind, Kind::Integer { .. }).then_some(gain.abs()) })
        };
        Ok(Scan {
            moment: moment.clone(),
            sweep,
            target_deg: rays.target_deg,
            nyquist: attributes.number("NI").and_then(positive),
            is_raw: false,
            read: Arc::new(read),
        })
    };
    sweeps.into_iter().map(scan).collect()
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

/// The sweep's `nominal` one, but for rays that state a clearly different one of their own.
fn elevations(attributes: &Attributes, nominal: f64, count: usize) -> Vec<f64> {
    let [mut own, starts, stops] = ["elangles", "startelA", "stopelA"].map(|name| attributes.numbers(name));
    if own.len() != count {
        own = starts.into_iter().zip(stops).map(|(start, stop)| midway_deg(start, stop)).collect();
    }
    let is_off = |own: f64| wrap_degrees(own - nominal).abs() > LEVEL_DEG;
    // Some writers fill these with one number, or with those of the volume's sweeps.
    if own.len() != count || own.iter().copied().all(is_off) {
        return vec![nominal; count];
    }
    own.into_iter().map(|own| if is_off(own) { own } else { nominal }).collect()
}
