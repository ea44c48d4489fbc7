//! The `level_type` of a 2-D field: ecCodes' `typeOfLevel`, and after a colon the surface's value or
//! the layer's two, as in `heightAboveGround:10` and `depthBelowLandLayer:0-0.1`.

use crate::Level;

/// From code table 4.5 with NCEP's additions: the name, and whether the kind has a value.
fn kind_name(kind: u8) -> Option<(&'static str, bool)> {
    let plain = |name| (name, false);
    Some(match kind {
        1 => plain("surface"),
        2 => plain("cloudBase"),
        3 => plain("cloudTop"),
        4 => plain("isothermZero"),
        5 => plain("adiabaticCondensation"),
        6 => plain("maxWind"),
        7 => plain("tropopause"),
        8 => plain("nominalTop"),
        9 => plain("seaBottom"),
        10 => plain("atmosphere"),
        20 => ("isothermal", true),
        100 => ("isobaric", true),
        101 => plain("meanSea"),
        102 => ("heightAboveSea", true),
        103 => (Level::ABOVE_GROUND, true),
        104 => ("sigma", true),
        105 => ("hybrid", true),
        106 => ("depthBelowLand", true),
        107 => ("theta", true),
        108 => ("pressureFromGround", true),
        109 => ("potentialVorticity", true),
        151 => ("soil", true),
        160 => ("depthBelowSea", true),
        200 => plain("atmosphereSingleLayer"),
        204 => plain("highestTroposphericFreezing"),
        211 => plain("boundaryLayerCloudLayer"),
        212 => plain("lowCloudBottom"),
        213 => plain("lowCloudTop"),
        214 => plain("lowCloudLayer"),
        215 => plain("cloudCeiling"),
        220 => plain("planetaryBoundaryLayer"),
        222 => plain("middleCloudBottom"),
        223 => plain("middleCloudTop"),
        224 => plain("middleCloudLayer"),
        232 => plain("highCloudBottom"),
        233 => plain("highCloudTop"),
        234 => plain("highCloudLayer"),
        242 => plain("convectiveCloudBottom"),
        243 => plain("convectiveCloudTop"),
        244 => plain("convectiveCloudLayer"),
        _ => return None,
    })
}

/// One surface of GRIB2's `kind`, or the layer between two.
pub fn level_type(kind: u8, values: &[f64]) -> String {
    let layer = if values.len() > 1 { "Layer" } else { "" };
    match kind_name(kind) {
        Some((name, false)) => name.into(),
        Some((name, true)) => with_values(&format!("{name}{layer}"), values),
        None => with_values(&format!("level{kind}"), values),
    }
}

/// The same for GRIB1's table 3, with the values in GRIB2's units.
pub fn level_type_of_edition1(kind: u8, octets: [u8; 2]) -> String {
    let value = f64::from(u16::from_be_bytes(octets));
    let layer = |times: f64, over: f64| octets.map(|octet| f64::from(octet) * times / over);
    match kind {
        ..=9 | 160 | 204.. => level_type(kind, &[value]),
        20 => level_type(20, &[value / 100.0]),
        101 => level_type(100, &layer(1000.0, 1.0)),
        102 => level_type(101, &[]),
        106 => level_type(103, &layer(100.0, 1.0)),
        108 => level_type(104, &layer(1.0, 100.0)),
        111 => level_type(106, &[value / 100.0]),
        112 => level_type(106, &layer(1.0, 100.0)),
        115 => level_type(108, &[value * 100.0]),
        116 => level_type(108, &layer(100.0, 1.0)),
        117 => level_type(109, &[value / 1e9]),
        125 => level_type(103, &[value / 100.0]),
        200 => ENTIRE_ATMOSPHERE.into(),
        _ => with_values(&format!("level{kind}"), &[value]),
    }
}

pub const ENTIRE_ATMOSPHERE: &str = "entireAtmosphere";

fn with_values(name: &str, values: &[f64]) -> String {
    let values: Vec<String> = values.iter().map(f64::to_string).collect();
    if values.is_empty() { name.into() } else { format!("{name}:{}", values.join("-")) }
}
