//! The dataset of format version 1 that every release must open. It is never written again.
//!
//! A separate program made it from the specification, with PROJ for the places and zlib for the
//! bricks. Its values follow the formulas here.

use std::{collections::BTreeSet, fs, io, sync::Arc};

use skybrick_bricks::{
    BrickList, Fetch, FieldEntry, FieldIndex, Kind, LoadedField, MANIFEST_PATH, Manifest, ObjectId, Region,
    Store, Wait, probe,
};
use skybrick_field::{Altitude, Missing, Place};

/// Half of the steps in which values, and coordinates, are stored.
const WITHIN: [f64; 2] = [0.00501, 0.1251];

pub fn read(path: &str) -> io::Result<Vec<u8>> {
    fs::read(format!("{}/../../tests/fixtures/format-1/dataset/{path}", env!("CARGO_MANIFEST_DIR")))
}

pub fn manifest() -> Manifest {
    Manifest::parse(&read(MANIFEST_PATH).unwrap()).unwrap()
}

fn ask<T>(question: impl FnMut(&mut Store) -> Result<T, Wait>) -> T {
    Store::default().resolve(|request: &Fetch| read(&request.path), question).unwrap()
}

pub fn fields(name: &str) -> Vec<(FieldEntry, Arc<FieldIndex>)> {
    let index = ask(|store| store.fields_of(manifest().variable(name).unwrap()));
    index.fields.iter().map(|entry| (*entry, ask(|store| store.get(entry.field)))).collect()
}

fn sample(entry: &FieldEntry, [lon, lat]: [f64; 2], altitude: Altitude) -> Result<f64, Missing> {
    ask(|store| probe(store, entry.field, Place { lon, lat, altitude }))
}

fn value(entry: &FieldEntry, [lon, lat]: [f64; 2], level: f64) -> f64 {
    let later = if entry.time.day == 30 { 1000.0 } else { 0.0 };
    100.0 * lon.to_radians().sin() + 2.0 * lat + 10.0 * level + later + 100.0 * f64::from(entry.member)
}

fn surface_pa(lat: f64) -> f64 {
    1e5 - 100.0 * lat
}

/// Halfway between the two lowest levels.
fn midway(level_type: &str, lat: f64) -> Altitude {
    let between = |low: f64, high: f64| Altitude::PressureHpa((low * high).sqrt() / 100.0);
    match level_type {
        "pressure" => between(1e5, 9e4),
        "hybrid" => between(surface_pa(lat), 100.0 + 0.9 * surface_pa(lat)),
        "auxiliary_pressure" => between(surface_pa(lat), 0.9 * surface_pa(lat)),
        "auxiliary_height" => Altitude::HeightM(250.0 + 10.0 * lat),
        _ => Altitude::HeightM(250.0),
    }
}

/// Compares every point of every tier with `expected` of its full-resolution column and its level.
fn assert_points(
    name: &str,
    field: &Arc<FieldIndex>,
    expected: impl Fn([usize; 2], usize) -> Result<f64, Missing>,
) {
    let ([nx, ny], levels) = (field.grid.shape(), 0..field.levels.count());
    for tier in 0..field.values.tiers.len() {
        let loaded = ask(|store| LoadedField::load(store, field, Region::whole(field, tier, levels.clone())));
        for (j, row) in (0..ny).step_by(1 << tier).enumerate() {
            let length = field.grid.row_lengths.as_ref().map_or(nx, |lengths| lengths[row]);
            let kept = length.div_ceil(1 << tier);
            for (i, k) in (0..kept).flat_map(|i| levels.clone().map(move |k| (i, k))) {
                let column =
                    if field.grid.row_lengths.is_some() { (i * length + kept / 2) / kept } else { i << tier };
                let (got, expected) = (loaded.values.point([i, j], k), expected([column, row], k));
                assert!(
                    is_near(got, expected, WITHIN[0]),
                    "{name}, tier {tier}, {i} {j} {k}: {got:?}, not {expected:?}"
                );
            }
        }
    }
}

fn is_near(got: Result<f64, Missing>, expected: Result<f64, Missing>, within: f64) -> bool {
    got == expected || got.is_ok_and(|got| expected.is_ok_and(|expected| (got - expected).abs() <= within))
}

#[test]
fn it_is_as_it_was_made_and_its_names_are_found() {
    // Every other file hangs from this checksum.
    assert_eq!(ObjectId::of(&read(MANIFEST_PATH).unwrap()).to_string(), "ef8961caeca3c65c1756f2c5");
    let manifest = manifest();
    assert_eq!(
        (&*manifest.title, &*manifest.members, manifest.variables.len()),
        ("Format 1, 格式", &[0, 3][..], 16)
    );
    assert_eq!(manifest.times[1].to_string(), "2001-02-30T06:00:00Z");
    assert_eq!(manifest.variable("temperature@hybrid").unwrap().name, "global");
    assert!(manifest.variable("ensemble@surface:2").unwrap().surface);
    let steps = fields("ensemble").into_iter().map(|(entry, _)| (entry.time.day, entry.member, entry.run));
    let run = Some(manifest.times[0]);
    assert_eq!(steps.collect::<Vec<_>>(), [(28, 0, run), (28, 3, run), (30, 3, run)]);
}

#[test]
fn every_grid_and_kind_of_level_has_the_values_of_the_formula() {
    for variable in manifest().variables.iter().filter(|variable| variable.level_type != "sweep") {
        let name = &*variable.name;
        for (entry, field) in fields(name) {
            assert_points(name, &field, |column, level| match (column, level) {
                ([1, 1], 0) => Err(Missing::NoData),
                (_, 2) if name == "ensemble" => Err(Missing::NoData),
                _ => Ok(value(&entry, field.grid.lon_lat(column), level as f64)),
            });
            for column in [[0, 0], [2, 3], [4, 2]] {
                let place = field.grid.lon_lat(column);
                let got = sample(&entry, place, midway(&variable.level_type, place[1]));
                let expected = value(&entry, place, if variable.surface { 0.0 } else { 0.5 });
                assert!(
                    is_near(got, Ok(expected), 2.0 * WITHIN[0]),
                    "{name} at {place:?}: {got:?}, not {expected}"
                );
            }
        }
    }

    let (entry, _) = &fields("global")[0];
    let across_the_seam = (value(entry, [330.0, 10.0], 0.5) + value(entry, [0.0, 10.0], 0.5)) / 2.0;
    assert!(is_near(
        sample(entry, [-15.0, 10.0], midway("hybrid", 10.0)),
        Ok(across_the_seam),
        2.0 * WITHIN[0]
    ));
    let (_, field) = &fields("lambert_tangent")[0];
    let ground = ask(|store| LoadedField::load(store, field, Region::whole(field, 0, 0..1))).ground.unwrap();
    assert!(is_near(ground.point([3, 2], 0), Ok(surface_pa(field.grid.lon_lat([3, 2])[1])), WITHIN[1]));
}

#[test]
fn every_radar_blend_has_the_values_of_its_rule() {
    use Missing::{NoData, NoEcho, RangeFolded};
    let eastward = [Ok(10.0), Err(NoEcho), Ok(20.0), Err(RangeFolded), Ok(24.0), Ok(-24.0)];
    // At the gates 0.25, 2.25 and 4.4 of that ray.
    for (name, blended) in [
        ("echo", [7.5, 20.0, 4.8]),
        ("moment", [10.0, 20.0, 4.8]),
        ("circular", [10.0, 20.0, 24.8]),
        ("nearest", [10.0, 20.0, 24.0]),
    ] {
        let (entry, field) = &fields(name)[0];
        assert_points(name, field, |[gate, ray], sweep| match (sweep, ray, gate) {
            (0, 2, ..6) => eastward[gate],
            (1, 4.., _) | (1, _, 9..) => Err(NoData),
            _ => Ok(((gate + 3 * ray + 7 * sweep) % 20) as f64),
        });
        let east = |range: f64, elevation_deg: f64| {
            let (earth, (sin, cos)) = (6_371_000.0, elevation_deg.to_radians().sin_cos());
            let (along, up) = (range * cos, 4.0 / 3.0 * earth + range * sin);
            let height = 100.0 + along.hypot(up) - 4.0 / 3.0 * earth;
            sample(entry, [10.0 + (4.0 / 3.0 * along.atan2(up)).to_degrees(), 0.0], Altitude::HeightM(height))
        };
        for (gate, expected) in [0.25, 2.25, 4.4].into_iter().zip(blended) {
            let got = east(2000.0 + 1000.0 * gate, 0.5);
            assert!(is_near(got, Ok(expected), 1e-4), "{name} at gate {gate}: {got:?}");
        }
        assert!(is_near(east(2000.0 + 250.0 * 8.0, 4.0), Ok(18.0), 1e-4), "{name}");
    }
}

#[test]
fn its_bricks_have_every_predictor_and_every_kind_of_deflate_block() {
    let (mut predictors, mut blocks) = (BTreeSet::new(), BTreeSet::new());
    for (_, field) in manifest().variables.iter().flat_map(|variable| fields(&variable.name)) {
        for &list in &field.values.tiers {
            for entry in &ask(|store| store.get::<BrickList>(list)).bricks {
                let bytes = read(&entry.0.path(Kind::Brick)).unwrap();
                predictors.insert(bytes[7]);
                blocks.insert(bytes[8] >> 1 & 0b11);
            }
        }
    }
    assert_eq!((predictors.len(), blocks.len()), (8, 3));
}
