//! When and where each record of a WRF file is.
//!
//! The grid comes from `XLAT` and `XLONG` of that record: a nest may move, and the attributes that
//! give the centre are stale in a cropped file.

use std::sync::Arc;

use skybrick_field::{Earth, Projection, Time};

use super::{X, Y};
use crate::{
    Error, Layout, Remark,
    c_grid::{Dimensions, Snapshot, Staggered, length_of},
    cf::{self, calendar},
    container::{Attributes, Container, Variable},
    idealised,
    mesh::Mesh,
};

const EARTH: Earth = Earth::sphere(6_370_000.0);

pub fn snapshots(
    container: &Container,
    names: Dimensions,
    inferred: &mut Vec<Remark>,
) -> Result<Vec<Snapshot>, Error> {
    let count = length_of(container, names.time).unwrap_or(1);
    cf::check_instance_count(count)?;
    let starts = ["SIMULATION_START_DATE", "START_DATE"];
    let run = starts.into_iter().find_map(|name| parse_date(container.attributes.text(name)));
    let times = times(container, count, run)?;
    let layouts = layouts(container, names, count, inferred)?;
    // One layout may serve all records.
    let records = times.into_iter().zip(layouts.into_iter().cycle()).enumerate();
    Ok(records.map(|(record, (time, layout))| Snapshot { record, time, run, layout }).collect())
}

fn layouts(
    container: &Container,
    names: Dimensions,
    count: usize,
    inferred: &mut Vec<Remark>,
) -> Result<Vec<Arc<Layout>>, Error> {
    let field = |name: &str| {
        let variable = container.variable(name).or(container.variable(&format!("{name}_M")))?;
        let is_centred = variable.axis_of(X).is_some() && variable.axis_of(Y).is_some();
        Staggered::new(container, names, variable)
            .ok()
            .filter(|own| is_centred && own.level_dimension().is_none())
    };
    let places: Option<[Staggered; 2]> = field("XLONG").zip(field("XLAT")).map(Into::into);
    let mesh_at =
        |places: &[Staggered; 2], record| Mesh::read(places.each_ref().map(|own| own.at_record(record)));
    if container.attributes.number("MAP_PROJ") == Some(0.0) {
        // The idealised runs on a globe have real places. The others have one place, or metres.
        let fit =
            places.map(|places| mesh_at(&places, 0)).transpose()?.and_then(|mesh| mesh.fit(None, EARTH));
        if let Some(globe) = fit.filter(|fit| fit.layout.grid.wraps) {
            return Ok(vec![Arc::new(globe.layout)]);
        }
        let [x, y] = about_centre(container)
            .ok_or_else(|| Error::Unsupported("it is an idealised WRF run without DX and DY".into()))?;
        let coriolis = field("F").map(|own| idealised::ends(&own.at_record(0))).transpose()?;
        return Ok(vec![idealised::layout(&x, &y, coriolis, inferred)?]);
    }
    let Some(places) = places else { return Ok(vec![by_attributes(container, count, inferred)?]) };

    let may_move = places[0].at_record(0).variable.axis_of(names.time).is_some();
    let (mut layouts, mut last_mesh) = (Vec::<Arc<Layout>>::new(), None::<Mesh>);
    for record in 0..if may_move { count } else { 1 } {
        let mesh = mesh_at(&places, record)?;
        let is_same = last_mesh.as_ref().is_some_and(|last| last.coincides_with(&mesh));
        let layout = match layouts.last() {
            Some(last) if is_same || !mesh.contradicts(last) => last.clone(),
            last => {
                let fit = mesh.fit(projection(&container.attributes), EARTH).ok_or_else(|| {
                    Error::Damaged(format!(
                        "XLAT and XLONG of record {} lie on no map projection",
                        record + 1
                    ))
                })?;
                let unsaid: Vec<_> =
                    fit.remarks("XLONG and XLAT").filter(|own| !inferred.contains(own)).collect();
                inferred.extend(unsaid);
                // Only a patch has moved, or come or gone.
                last.filter(|last| mesh.touches(last)).cloned().unwrap_or_else(|| Arc::new(fit.layout))
            }
        };
        layouts.push(layout);
        if !is_same {
            last_mesh = Some(mesh);
        }
    }
    Ok(layouts)
}

/// The mass points' x and y in metres from the middle of the file's part of the domain.
fn about_centre(container: &Container) -> Option<[Vec<f64>; 2]> {
    let shape = [length_of(container, X)?, length_of(container, Y)?];
    Layout::check_shape(shape).ok()?;
    let along = |count: usize, step: f64| {
        (0..count).map(|index| step * (index as f64 - (count - 1) as f64 / 2.0)).collect()
    };
    Some([
        along(shape[0], container.attributes.number("DX")?),
        along(shape[1], container.attributes.number("DY")?),
    ])
}

/// For archives that keep `XLAT` and `XLONG` in a file of their own. The attributes hold only for the
/// whole of a domain, and in a nest, which may move, only for the first record.
fn by_attributes(
    container: &Container,
    count: usize,
    inferred: &mut Vec<Remark>,
) -> Result<Arc<Layout>, Error> {
    let number = |name| container.attributes.number(name);
    let layout = || {
        let projection = projection(&container.attributes).filter(|own| !own.is_in_degrees())?;
        (count == 1 || number("GRID_ID")? == 1.0).then_some(())?;
        let centre = projection.forward(EARTH, [number("CEN_LON")?, number("CEN_LAT")?]);
        let mut axes = about_centre(container)?;
        for (axis, faces) in
            ["WEST-EAST_GRID_DIMENSION", "SOUTH-NORTH_GRID_DIMENSION"].into_iter().enumerate()
        {
            (number(faces)? == (axes[axis].len() + 1) as f64).then_some(())?;
            axes[axis].iter_mut().for_each(|m| *m += centre[axis]);
        }
        Layout::new(projection, EARTH, &axes[0], &axes[1]).ok()
    };
    let layout = layout().ok_or_else(|| {
        Error::Unsupported(
            "it is WRF output without XLAT and XLONG; `ncks -A -v XLAT,XLONG WRFOUT FILE` copies them in"
                .into(),
        )
    })?;
    let reason = "there are no XLAT and XLONG, so the attributes of the whole domain place it";
    inferred.push(Remark { name: "the grid".into(), reason: reason.into() });
    Ok(Arc::new(layout))
}

fn times(container: &Container, count: usize, run: Option<Time>) -> Result<Vec<Option<Time>>, Error> {
    const STAMP_LETTERS: usize = "0000-00-00_00:00:00".len();
    let stamps =
        container.variable("Times").filter(|own| !own.is_numeric()).map(|own| own.strings()).transpose()?;
    // xarray writes a `Times` that it has not decoded as one string for each letter.
    let joined = |stamps: Vec<String>| match stamps.len() == count * STAMP_LETTERS {
        true => stamps.chunks(STAMP_LETTERS).map(<[String]>::concat).collect(),
        false => stamps,
    };
    if let Some(stamps) = stamps.map(joined).filter(|stamps| stamps.len() == count) {
        let parse = |stamp: &String| match parse_date(stamp) {
            // The date of geogrid's constants.
            None if count == 1 && stamp.starts_with("0000-00-00") => Ok(None),
            None => Err(Error::Damaged(format!("{stamp:?} in Times is no date"))),
            time => Ok(time),
        };
        return stamps.iter().map(parse).collect();
    }
    // `XTIME` comes last, since single precision loses the minutes of a long run.
    let counted = ["Time", "time", "Times", "XTIME"].into_iter().filter_map(|name| container.variable(name));
    let dated = counted.clone().find(|own| own.is_numeric() && calendar::counts_from_a_date(own.units()));
    let times = match (dated, container.variable("XTIME").zip(run)) {
        (Some(dated), _) => {
            let instants = calendar::Instants::read(dated)?;
            instants.seconds.iter().map(|&seconds| instants.calendar.time(seconds)).collect()
        }
        (None, Some((minutes, run))) => after(run, minutes)?,
        (None, None) => Vec::new(),
    };
    match times {
        times if times.len() == count => Ok(times),
        _ if count == 1 => Ok(vec![None]),
        _ => Err(Error::Ambiguous(
            "it is WRF output without times; `ncks -A -v Times WRFOUT FILE` copies them in".into(),
        )),
    }
}

/// Older versions say of `XTIME` only that it is the minutes since the start.
fn after(start: Time, minutes: &Variable) -> Result<Vec<Option<Time>>, Error> {
    Ok(minutes.coordinates()?.into_iter().map(|minutes| calendar::after(start, 60.0 * minutes)).collect())
}

pub fn parse_date(stamp: &str) -> Option<Time> {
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
