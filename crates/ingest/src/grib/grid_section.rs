//! The grid sections of both editions.

use skybrick_field::{Earth, Projection, wrap_degrees};

use super::{
    geometry::{Description, Geometry, Spacing, misfit_rows, spectral, staggered_rows, unread_grid},
    octets::Octets,
    record::GridSection,
};
use crate::Error;

const GRIB1_SPHERE: Earth = Earth::sphere(6_367_470.0);
const USUAL_SPHERE: Earth = Earth::sphere(6_371_229.0);
const IAU_1965: Earth = spheroid(6_378_160.0, 6_356_775.0);

const fn spheroid(major_m: f64, minor_m: f64) -> Earth {
    Earth { radius_m: major_m, flattening: 1.0 - minor_m / major_m }
}

impl GridSection {
    pub fn geometry(&self) -> Result<Geometry, Error> {
        match self {
            Self::Edition1(section, row_lengths) => edition1(Octets(section), row_lengths)?.geometry(),
            Self::Edition2(section) => {
                let section = Octets(section).require(14, "grid section")?;
                let (geometry, stated) = (edition2(section)?.geometry()?, section.unsigned(7..=10));
                if geometry.point_count as u64 == stated {
                    Ok(geometry)
                } else if geometry.is_thinned() {
                    Err(misfit_rows())
                } else {
                    let count = geometry.point_count;
                    Err(Error::Damaged(format!("its grid has {count} points, but is said to have {stated}")))
                }
            }
        }
    }
}

fn edition1(section: Octets, row_lengths: &[usize]) -> Result<Description, Error> {
    if section.0.is_empty() {
        return Err(Error::Unsupported(
            "its grid is given only by a number in its centre's catalogue".into(),
        ));
    }
    let kind = section.byte(6);
    let len = match kind {
        0 | 4 | 5 => 28,
        1 | 3 | 205 => 34,
        10 | 14 => 42,
        50 | 60 | 70 | 80 => return Err(spectral()),
        201..=203 => return Err(staggered_rows()),
        _ => return Err(unread_grid(&format!("GRIB1 grid type {kind}"))),
    };
    let section = section.require(len, "grid section")?;
    let degrees = |first: usize| section.signed(first..=first + 2) as f64 / 1000.0;
    let metres =
        |first: usize| Spacing::Metres([first, first + 3].map(|at| section.signed(at..=at + 2).abs() as f64));
    let (flags, scanning) = (section.byte(17), section.byte(28) & 0xe0);
    let in_degrees = Spacing::Degrees {
        last: [degrees(21), degrees(18)],
        step_x: section.given(24..=25).map(|step| step as f64 / 1000.0),
        gaussian: matches!(kind, 4 | 14).then(|| section.unsigned(26..=27) as usize),
    };
    let (projection, spacing) = match kind {
        1 => (Description::mercator([degrees(14), degrees(21)], degrees(24), scanning), metres(29)),
        3 => (Description::lambert(degrees(18), [degrees(29), degrees(32)]), metres(21)),
        5 => (Description::polar(degrees(18), 60.0, section.byte(27)), metres(21)),
        10 | 14 => (Description::rotated([degrees(36), degrees(33)], section.ibm(39)), in_degrees),
        _ => (Projection::LonLat, in_degrees),
    };
    let description = Description {
        earth: if flags & 0x40 == 0 { GRIB1_SPHERE } else { IAU_1965 },
        shape: [7, 9].map(|first| section.unsigned(first..=first + 1) as usize),
        row_lengths: row_lengths.into(),
        first: [degrees(14), degrees(11)],
        spacing,
        projection,
        scanning,
        component_flags: flags,
    };
    match kind {
        205 => description.around([degrees(21), degrees(18)], [degrees(32), degrees(29)]),
        _ => Ok(description),
    }
}

fn edition2(section: Octets) -> Result<Description, Error> {
    let template = section.unsigned(13..=14);
    let (len, scanning_at) = match template {
        0 | 40 | 32769 => (72, 72),
        1 | 41 => (84, 72),
        10 => (72, 60),
        20 => (65, 65),
        30 => (81, 65),
        140 => (64, 64),
        50..=53 => return Err(spectral()),
        32768 => return Err(staggered_rows()),
        _ => return Err(unread_grid(&format!("grid template 3.{template}"))),
    };
    let section = section.require(len, "grid section")?;
    let is_projected = matches!(template, 10 | 20 | 30 | 140);
    let given = |first: usize| section.given(first..=first + 3).filter(|&n| n > 0).map(|n| n as f64);
    let (basic_angle, parts) = match (given(39), given(43)) {
        _ if is_projected => (1.0, 1e6),
        (angle, parts) => (angle.unwrap_or(1.0), parts.unwrap_or(1e6)),
    };
    let degrees = |first: usize| section.signed(first..=first + 3) as f64 * basic_angle / parts;
    let metres = |first: usize| {
        Spacing::Metres([first, first + 4].map(|at| section.signed(at..=at + 3).abs() as f64 / 1000.0))
    };
    let scanning = section.byte(scanning_at);
    let in_degrees = Spacing::Degrees {
        last: [degrees(60), degrees(56)],
        step_x: given(64).map(|_| degrees(64)),
        gaussian: matches!(template, 40 | 41).then(|| section.unsigned(68..=71) as usize),
    };
    let (projection, spacing) = match template {
        1 | 41 => (Description::rotated([degrees(77), degrees(73)], section.ieee(81)), in_degrees),
        // Angles past the 90° that are allowed are left over from another template in NCEP's files.
        10 if degrees(61) > 0.0 && degrees(61) <= 90.0 => {
            return Err(Error::Unsupported("a slanted Mercator grid is not read".into()));
        }
        10 => (Description::mercator([degrees(43), degrees(56)], degrees(48), scanning), metres(65)),
        20 => (Description::polar(degrees(52), degrees(48), section.byte(64)), metres(56)),
        30 => (Description::lambert(degrees(52), [degrees(66), degrees(70)]), metres(56)),
        140 => {
            (Projection::AzimuthalEqualArea { lon: wrap_degrees(degrees(51)), lat: degrees(47) }, metres(56))
        }
        _ => (Projection::LonLat, in_degrees),
    };
    let shape = [31, 35].map(|first| section.unsigned(first..=first + 3) as usize);
    let first_at = if is_projected { 39 } else { 47 };
    let flags_at = if matches!(template, 10 | 20 | 30) { 47 } else { 55 };
    let description = Description {
        // Points that are given in degrees lie where they do on any Earth.
        earth: if is_projected { earth(section)? } else { earth(section).unwrap_or(USUAL_SPHERE) },
        shape,
        row_lengths: row_lengths(section, len, shape[1])?,
        first: [degrees(first_at + 4), degrees(first_at)],
        spacing,
        projection,
        scanning,
        component_flags: section.byte(flags_at),
    };
    match template {
        32769 => {
            let last = [77, 73].map(|first| given(first).map_or(0.0, |_| degrees(first)));
            description.around([degrees(60), degrees(56)], last)
        }
        _ => Ok(description),
    }
}

/// The list that follows the template of a reduced grid.
fn row_lengths(section: Octets, template_len: usize, rows: usize) -> Result<Vec<usize>, Error> {
    let width = usize::from(section.byte(11));
    if width == 0 || section.given(31..=34).is_some() {
        return Ok(Vec::new());
    }
    let list = section.skip(template_len).require(rows.saturating_mul(width), "list of row lengths")?;
    Ok((0..rows).map(|row| list.unsigned(row * width + 1..=(row + 1) * width) as usize).collect())
}

/// Code table 3.2.
fn earth(section: Octets) -> Result<Earth, Error> {
    let length = |first: usize| {
        let value = section.unsigned(first + 1..=first + 4) as f64 / 10f64.powi(section.byte(first).into());
        // Some writers give metres for kilometres, or the reverse; no Earth is a thousand times off.
        [value, value * 1000.0].into_iter().find(|metres| (6e6..7e6).contains(metres))
    };
    let earth = match section.byte(15) {
        0 => Some(GRIB1_SPHERE),
        1 => length(16).map(Earth::sphere),
        2 => Some(IAU_1965),
        3 | 7 => length(21).zip(length(26)).map(|(major, minor)| spheroid(major, minor)),
        4 | 5 | 10 => Some(spheroid(6_378_137.0, 6_356_752.314)),
        6 => Some(USUAL_SPHERE),
        8 => Some(Earth::sphere(6_371_200.0)),
        9 => Some(spheroid(6_377_563.396, 6_356_256.909)),
        _ => None,
    };
    earth.ok_or_else(|| {
        Error::Unsupported(
            "it gives no usable shape of the Earth; `grib_set -s shapeOfTheEarth=6 IN OUT` sets the usual one".into(),
        )
    })
}
