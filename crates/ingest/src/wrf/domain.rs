//! When and where each record of a WRF file is.
//!
//! The grid comes from `XLAT` and `XLONG` of that record: a nest may move, and the attributes that
//! give the centre are stale in a cropped file.

use std::sync::Arc;

use skybrick_field::{Earth, Projection, Time};

use super::{TIME, X, Y};
use crate::{
    Error, Layout,
    cf::{self, calendar},
    container::{Attributes, Container, Planes},
    mesh::Mesh,
};

const EARTH: Earth = Earth::sphere(6_370_000.0);

pub struct Snapshot {
    record: usize,
    pub time: Option<Time>,
    pub run: Option<Time>,
    pub layout: Arc<Layout>,
}

impl Snapshot {
    pub fn select(&self, planes: Planes) -> Planes {
        at_record(planes, self.record)
    }
}

fn at_record(mut planes: Planes, record: usize) -> Planes {
    if let Some(axis) = planes.variable.axis_of(TIME) {
        planes.at[axis] = record;
    }
    planes
}

pub fn snapshots(container: &Container) -> Result<Vec<Snapshot>, Error> {
    let attributes = &container.attributes;
    if attributes.number("MAP_PROJ") == Some(0.0) {
        return Err(Error::Unsupported("it is an idealised WRF run, which has no place on the Earth".into()));
    }
    let mut dimensions = container.variables.iter().flat_map(|own| &own.dimensions);
    let count = dimensions.find(|own| own.name == TIME).map_or(1, |own| own.len);
    cf::check_instance_count(count)?;
    let places = places(container)?;
    let may_move = places[0].variable.axis_of(TIME).is_some();
    let run = attributes.first_text(&["SIMULATION_START_DATE", "START_DATE"]).and_then(parse_date);

    let mut snapshots: Vec<Snapshot> = Vec::new();
    for (record, time) in times(container, count)?.into_iter().enumerate() {
        let layout = match snapshots.last().map(|last| &last.layout) {
            Some(last) if !may_move => last.clone(),
            last => {
                let mesh = Mesh::read(places.clone().map(|planes| at_record(planes, record)))?;
                match last.filter(|last| mesh.is_roughly(last)) {
                    Some(unmoved) => unmoved.clone(),
                    None => Arc::new(mesh.layout(projection(attributes), EARTH).ok_or_else(|| {
                        Error::Damaged(format!(
                            "XLAT and XLONG of record {} lie on no map projection",
                            record + 1
                        ))
                    })?),
                }
            }
        };
        snapshots.push(Snapshot { record, time, run, layout });
    }
    Ok(snapshots)
}

fn places(container: &Container) -> Result<[Planes; 2], Error> {
    let planes = |name: &str| {
        let variable = container.variable(name).or(container.variable(&format!("{name}_M")))?.clone();
        let horizontal = [variable.axis_of(X)?, variable.axis_of(Y)?];
        Some(Planes { horizontal, vertical: None, at: vec![0; variable.dimensions.len()], variable })
    };
    planes("XLONG").zip(planes("XLAT")).map(Into::into).ok_or_else(|| {
        Error::Unsupported(
            "it is WRF output without XLAT and XLONG; `ncks -A -v XLAT,XLONG WRFOUT FILE` copies them in"
                .into(),
        )
    })
}

fn times(container: &Container, count: usize) -> Result<Vec<Option<Time>>, Error> {
    let stamps =
        container.variable("Times").filter(|own| !own.is_numeric()).map(|own| own.strings()).transpose()?;
    if let Some(stamps) = stamps.filter(|stamps| stamps.len() == count) {
        let parse = |stamp: &String| {
            let time =
                parse_date(stamp).ok_or_else(|| Error::Damaged(format!("{stamp:?} in Times is no date")));
            time.map(Some)
        };
        return stamps.iter().map(parse).collect();
    }
    let counted = ["XTIME", TIME, "time"].into_iter().filter_map(|name| container.variable(name));
    let counted = counted
        .filter(|own| calendar::counts_from_a_date(own.units()))
        .map(|own| calendar::Instants::read(own));
    match counted.into_iter().next().transpose()?.filter(|instants| instants.seconds.len() == count) {
        Some(instants) => {
            Ok(instants.seconds.iter().map(|&seconds| instants.calendar.time(seconds)).collect())
        }
        None if count == 1 => Ok(vec![None]),
        None => Err(Error::Ambiguous(
            "it is WRF output without times; `ncks -A -v Times WRFOUT FILE` copies them in".into(),
        )),
    }
}

fn parse_date(stamp: &str) -> Option<Time> {
    stamp.trim_matches(['\0', ' ']).replacen('_', "T", 1).replace('_', ":").parse().ok()
}

/// As `module_llxy.F` sets them up. The origin of the plane is free, since positions come from the mesh.
fn projection(attributes: &Attributes) -> Option<Projection> {
    let number = |name| attributes.number(name);
    let (central_lon, true_lat) = (number("STAND_LON")?, number("TRUELAT1")?);
    Some(match number("MAP_PROJ")? as i32 {
        1 => {
            let is_secant = |second: &f64| second.abs() <= 90.0 && (second - true_lat).abs() > 0.1;
            let second = number("TRUELAT2").filter(is_secant).unwrap_or(true_lat);
            Projection::Lambert { central_lon, origin_lat: true_lat, parallels: [true_lat, second] }
        }
        2 => Projection::PolarStereographic { central_lon, true_lat },
        3 => Projection::Mercator { central_lon, true_lat },
        6 => match number("POLE_LAT").filter(|lat| lat.abs() != 90.0) {
            Some(pole_lat) => {
                Projection::RotatedPole { pole_lon: 180.0 - central_lon, pole_lat, north_pole_grid_lon: 0.0 }
            }
            None => Projection::LonLat,
        },
        _ => return None,
    })
}
