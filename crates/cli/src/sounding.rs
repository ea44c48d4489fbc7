//! `skybrick sounding`

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use skybrick_field::sounding::Ascent;
use skybrick_viewer::Sounding;

use crate::{
    dataset::Dataset,
    points::{self, Point},
    reader::Moment,
};

#[derive(clap::Args)]
pub struct Args {
    /// A dataset
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Such as -97.5,35.3; in an idealised run, 5km,-10km
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, value_parser = parse_place)]
    at: Point,
    #[command(flatten)]
    moment: Moment,
    /// For programs, with the column's levels
    #[arg(long)]
    json: bool,
}

fn parse_place(text: &str) -> Result<Point> {
    ensure!(text.split(',').count() == 2, "give LON,LAT, such as -97.5,35.3");
    points::parse_point(text)
}

/// Each with its key, what people call it, and its unit.
fn figures(Sounding { diagnosis, .. }: &Sounding) -> Vec<(String, String, Option<f64>, &'static str)> {
    let mut figures = Vec::new();
    let parcels = [("sb", &diagnosis.surface), ("ml", &diagnosis.mixed), ("mu", &diagnosis.most_unstable)];
    for (prefix, ascent) in parcels {
        let mut add = |key: &str, name: &str, unit, of: fn(&Ascent) -> Option<f64>| {
            let name = format!("{} {name}", prefix.to_uppercase());
            figures.push((format!("{prefix}{key}"), name, ascent.as_ref().and_then(of), unit));
        };
        add("cape", "CAPE", "J/kg", |it| Some(it.cape));
        add("cin", "CIN", "J/kg", |it| Some(it.cin));
        add("_lcl_hpa", "LCL", "hPa", |it| Some(it.lcl / 100.0));
        add("_lfc_hpa", "LFC", "hPa", |it| Some(it.lfc? / 100.0));
        add("_el_hpa", "EL", "hPa", |it| Some(it.el? / 100.0));
    }
    let winds = diagnosis.hodograph.as_ref();
    let others = [
        ("precipitable_water", "Precipitable water", diagnosis.precipitable_water, "mm"),
        ("shear_0_1km", "Shear, 0-1 km", winds.map(|it| it.shear_0_1km), "m/s"),
        ("shear_0_6km", "Shear, 0-6 km", winds.map(|it| it.shear_0_6km), "m/s"),
        ("srh_0_1km", "Helicity, 0-1 km", winds.map(|it| it.srh_0_1km), "m²/s²"),
        ("srh_0_3km", "Helicity, 0-3 km", winds.map(|it| it.srh_0_3km), "m²/s²"),
        ("right_mover_u", "Right mover, eastward", winds.map(|it| it.right_mover[0]), "m/s"),
        ("right_mover_v", "Right mover, northward", winds.map(|it| it.right_mover[1]), "m/s"),
        ("left_mover_u", "Left mover, eastward", winds.map(|it| it.left_mover[0]), "m/s"),
        ("left_mover_v", "Left mover, northward", winds.map(|it| it.left_mover[1]), "m/s"),
    ];
    figures.extend(others.map(|(key, name, value, unit)| (key.into(), name.into(), value, unit)));
    figures
}

/// Null where it is missing.
fn rounded(value: f64) -> Value {
    json!((value * 1e3).round() / 1e3 + 0.0)
}

pub fn run(Args { folder, at, moment, json }: Args) -> Result<()> {
    let sounding = moment.reader(&mut Dataset::open(&folder)?, &[&at])?.sounding(at.lon_lat)?;
    let mut out = io::stdout().lock();
    if !json {
        writeln!(out, "{}, from {:.0} hPa up", sounding.time, sounding.levels[0].pa / 100.0)?;
        for (_, name, value, unit) in figures(&sounding) {
            match value.filter(|value| !value.is_nan()) {
                Some(value) => writeln!(out, "{name:24}{value:8.1} {unit}")?,
                None => writeln!(out, "{name:24}{:>8}", "-")?,
            }
        }
        return Ok(());
    }
    let figures = figures(&sounding).into_iter();
    let mut all = Map::from_iter(figures.map(|(key, _, value, _)| (key, value.map_or(Value::Null, rounded))));
    let levels = sounding.levels.iter().map(|level| {
        let names =
            ["pressure_hpa", "height_m", "temperature", "dew_point", "eastward_wind", "northward_wind"];
        let values =
            [level.pa / 100.0, level.m, level.temperature, level.dew_point, level.wind[0], level.wind[1]];
        Map::from_iter(names.into_iter().map(String::from).zip(values.map(rounded)))
    });
    all.extend([("time".into(), json!(sounding.time)), ("levels".into(), levels.collect())]);
    Ok(writeln!(out, "{}", Value::Object(all))?)
}
