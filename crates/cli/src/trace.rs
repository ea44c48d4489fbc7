//! `skybrick trace`

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use skybrick_field::{Altitude, VerticalAxis};
use skybrick_viewer::{Layer, Motion, Paths};

use crate::{
    dataset::Dataset,
    points::{self, Point, Table},
    reader::Moment,
    report::{counted, tell},
};

const MOST_PARCELS: usize = 200_000;
const MOST_POINTS: usize = 40_000_000;
const LEAST_BAND: usize = 1000;
const MOST_HOURS: f64 = 720.0;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true))]
pub struct Args {
    /// A dataset
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where a parcel starts, such as 5,50,500hPa or 5,50,3000m; it may be repeated
    #[arg(long, group = "where", value_name = "LON,LAT,LEVEL", allow_hyphen_values = true, value_parser = points::parse_point)]
    from: Vec<Point>,
    /// A table of lon, lat, and pressure_hpa or height_m; - is standard input
    #[arg(long, group = "where", value_name = "CSV")]
    points: Option<PathBuf>,
    /// Negative hours go back
    #[arg(long, allow_hyphen_values = true, value_parser = parse_hours)]
    hours: f64,
    /// A variable or a formula to read along the way, into the column `value`
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// On isentropes, add the heat of condensation
    #[arg(long)]
    moist: bool,
    #[command(flatten)]
    moment: Moment,
}

fn parse_hours(text: &str) -> Result<f64, String> {
    let hours = text.parse().ok().filter(|hours: &f64| *hours != 0.0 && hours.abs() <= MOST_HOURS);
    hours.ok_or_else(|| format!("give a number from -{MOST_HOURS} to {MOST_HOURS}, other than 0"))
}

pub fn run(args: Args) -> Result<()> {
    let mut dataset = Dataset::open(&args.folder)?;
    let table = args.points.as_deref().map(|path| Table::open(path, true)).transpose()?;
    let rows = table.iter().flat_map(|(_, table)| &table.rows).map(|row| &row.point);
    let points = Vec::from_iter(args.from.iter().chain(rows));
    ensure!(
        (1..=MOST_PARCELS).contains(&points.len()),
        "give 1 to {MOST_PARCELS} parcels, not {}",
        points.len()
    );
    let axis = match points[0].altitude.context(points::FORM)? {
        Altitude::PressureHpa(_) => VerticalAxis::Pressure,
        Altitude::HeightM(_) => VerticalAxis::Height,
    };
    let seed = |point: &&Point| {
        ensure!(
            point.indices == [None; 2],
            "all parcels start at one time and in one member; give those as options"
        );
        let position =
            point.altitude.context(points::FORM)?.on(axis).context("give all levels in hPa, or all in m")?;
        Ok([point.lon_lat[0], point.lon_lat[1], position])
    };
    let seeds = points.iter().map(seed).collect::<Result<Vec<_>>>()?;
    let scene = args.moment.reader(&mut dataset, &points)?.scene;
    let layer = Layer {
        hours: Some(args.hours),
        moist: args.moist,
        color_by: args.variable.clone(),
        ..Layer::default()
    };
    let paths = on_all_cores(&seeds, |seeds| {
        let mut reader = dataset.reader()?;
        reader.scene = scene.clone();
        Ok(reader.trace(&layer, axis, seeds, MOST_POINTS / points.len())?)
    })?;
    ensure!(paths.points.iter().any(|points| !points.is_empty()), "no parcel starts within the data");
    report(&paths, &seeds, args.hours);
    write(&paths, axis, args.variable.is_some())
}

/// Each takes a band of longitudes, so that few bricks are read twice.
fn on_all_cores(seeds: &[[f64; 3]], trace: impl Fn(&[[f64; 3]]) -> Result<Paths> + Sync) -> Result<Paths> {
    let mut order = Vec::from_iter(0..seeds.len());
    order.sort_by(|&a, &b| seeds[a][0].total_cmp(&seeds[b][0]));
    let bands = order.par_chunks(seeds.len().div_ceil(rayon::current_num_threads()).max(LEAST_BAND));
    let mut parts: Vec<Paths> =
        bands.map(|band| trace(&Vec::from_iter(band.iter().map(|&n| seeds[n])))).collect::<Result<_>>()?;
    let mut points = vec![Vec::new(); seeds.len()];
    for (n, own) in order.into_iter().zip(parts.iter_mut().flat_map(|part| part.points.drain(..))) {
        points[n] = own;
    }
    Ok(Paths { points, ..parts.swap_remove(0) })
}

/// What differs from what was asked for.
fn report(Paths { motion, times, points }: &Paths, seeds: &[[f64; 3]], hours: f64) {
    match motion {
        Motion::Kinematic => {}
        Motion::Isentropic | Motion::Moist => {
            tell("note: the data have no vertical motion, so parcels follow isentropes")
        }
        Motion::Level => {
            tell("note: the data have no vertical motion and no temperature, so parcels keep their level")
        }
    }
    let last = times[times.len() - 1];
    if last != times[0].after(3600.0 * hours) {
        tell(&format!("warning: the data end at {last}, and so do the paths"));
    }
    let is_raised = |(seed, points): &(&[f64; 3], &Vec<[f32; 4]>)| {
        points.first().is_some_and(|first| (f64::from(first[2]) - seed[2]).abs() > 1.0 + 1e-3 * seed[2].abs())
    };
    for (count, what) in [
        (points.iter().filter(|points| points.is_empty()).count(), "would start outside the data"),
        (points.iter().filter(|points| (1..times.len()).contains(&points.len())).count(), "left the domain"),
        (
            seeds.iter().zip(points).filter(is_raised).count(),
            "started on another level, the nearest that the data allow",
        ),
    ] {
        if count > 0 {
            tell(&format!("warning: {} {what}", counted(count, "parcel")));
        }
    }
}

fn write(Paths { times, points, .. }: &Paths, axis: VerticalAxis, has_values: bool) -> Result<()> {
    let (mut out, are_several) = (io::stdout().lock(), points.len() > 1);
    let level = if axis == VerticalAxis::Pressure { "pressure_hpa" } else { "height_m" };
    let more =
        [(has_values, ",value"), (are_several, ",parcel")].map(|(has, name)| if has { name } else { "" });
    writeln!(out, "time,lon,lat,{level}{}", more.concat())?;
    let (times, per_unit) =
        (Vec::from_iter(times.iter().map(ToString::to_string)), axis.si_per_unit() as f32);
    let rows = |(parcel, points): (usize, &Vec<[f32; 4]>)| {
        let (mut rows, mut digits) = (String::new(), zmij::Buffer::new());
        let end = if are_several { format!(",{parcel}\n") } else { "\n".into() };
        for (time, &[lon, lat, position, value]) in times.iter().zip(points) {
            rows += time;
            for number in [lon, lat, position / per_unit].into_iter().chain(has_values.then_some(value)) {
                rows.push(',');
                rows += if number.is_nan() { "nan" } else { digits.format(number) };
            }
            rows += &end;
        }
        rows
    };
    for (first, some) in (0..).step_by(1024).zip(points.chunks(1024)) {
        let texts: Vec<String> =
            some.par_iter().enumerate().map(|(n, points)| rows((first + n, points))).collect();
        out.write_all(texts.concat().as_bytes())?;
    }
    Ok(())
}
