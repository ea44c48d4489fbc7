//! The derived fields of volumes and mosaics, and the repeats of low sweeps.

use std::sync::Arc;

use skybrick_field::{Blend, Missing, Plane, Sweep};
use skybrick_ingest::{
    LazyPlane, Level, Quantity, Stack, VariableInfo,
    assemble::{Part, Planes, Selection},
};

use super::{File, contents, fixture, write::*};
use crate::support::{Dataset, assert_close, hour, lon_lat_grid, variables};

/// Blowing to the east, and so folded beyond 12 m/s.
const WIND: f64 = 20.0;
const SURVEILLANCE: Cut = Cut { rays_per_turn: 360, ..VOLUME[0] };
const DOPPLER: Cut = Cut { elevation: 0.5, rays_per_turn: 360, ..VOLUME[1] };

fn at(elevation: f64, extra_db: f64) -> Cut {
    Cut { elevation, extra_db, ..DOPPLER }
}

/// A volume in an even wind, with insects in the west and rain elsewhere.
fn polarimetric(cuts: &[Cut]) -> File {
    let mut rays = messages_31(cuts, 0).split_off(1);
    for ray in &mut rays {
        let azimuth = f64::from(f32::from_be_bytes(ray[40..44].try_into().unwrap()));
        let [phase, speed] = [b"DPHI", b"DVEL"].map(|name| ray.windows(4).position(|own| own == name));
        let phase = phase.unwrap();
        let percent = if (240.0..300.0).contains(&azimuth) { 50 } else { 99 };
        ray[phase..][..4].copy_from_slice(b"DRHO");
        ray[phase + 20..][..8].copy_from_slice(&[100.0, 0.0].map(f32::to_be_bytes).concat());
        let end = speed.unwrap_or(ray.len());
        ray[phase + 28..end].as_chunks_mut().0.fill([0, percent]);
        let code = (2.0 * velocity(WIND * azimuth.to_radians().sin(), 12.0) + 129.0).round() as u8;
        ray.iter_mut().skip(end + 28).filter(|own| **own > 1).for_each(|own| *own = code);
    }
    ("volume".into(), nexrad(b"KTST", &rays.concat()))
}

/// A split cut and two more sweeps. The lowest comes twice more, and the second once.
fn with_repeats() -> File {
    let again = |extra_db| [Cut { extra_db, ..SURVEILLANCE }, at(0.5, 30.0)];
    polarimetric(
        &[&again(0.0)[..], &[at(1.5, 0.0)], &again(-2.0), &[at(1.5, -2.0), at(2.5, 0.0)], &again(-4.0)]
            .concat(),
    )
}

impl Dataset {
    fn names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.manifest().variables.into_iter().map(|variable| variable.name));
        names.sort();
        names
    }

    /// In seconds after the start of the volume.
    fn sweep_times(&self, name: &str) -> Vec<Option<i64>> {
        let (start, field) = (self.manifest().times[0].seconds(), self.field(name));
        field
            .levels
            .sweeps()
            .unwrap()
            .sweeps
            .iter()
            .map(|sweep| Some(sweep.time?.seconds() - start))
            .collect()
    }
}

#[test]
fn a_volume_and_its_repeats_are_dealiased_and_cleaned() {
    let dataset = Dataset::of_files([with_repeats()]);
    for (repeat, extra_db) in [("", 0.0), ("@repeat1", -2.0), ("@repeat2", -4.0)] {
        let along = |name: &str, azimuth, km| dataset.along(&format!("{name}{repeat}"), [azimuth, 0.5, km]);
        for azimuth in [0.0, 37.0, 90.0, 200.0] {
            let (sin, cos) = f64::to_radians(azimuth).sin_cos();
            assert_close(along("dealiased_velocity", azimuth, 20.0), WIND * sin, 0.26);
            assert_close(
                along("clean_reflectivity", azimuth, 20.0),
                dbz([azimuth, 0.5, 20.0]) + extra_db,
                0.3,
            );
            assert_close(along("azimuthal_shear", azimuth, 20.0), WIND * cos / 20e3, 3e-4);
        }
        assert_close(along("radial_velocity", 90.0, 20.0), WIND - 24.0, 0.26);
        assert_eq!(along("dealiased_velocity", 90.0, 35.0), Err(Missing::RangeFolded));
        assert_close(along("reflectivity", 270.0, 25.0), dbz([270.0, 0.5, 25.0]) + extra_db, 0.3);
        assert_eq!(
            ["clean_reflectivity", "azimuthal_shear"].map(|name| along(name, 270.0, 25.0)),
            [Err(Missing::NoEcho); 2]
        );
    }
    let blends =
        ["dealiased_velocity", "azimuthal_shear", "clean_reflectivity"].map(|name| dataset.field(name).blend);
    assert_eq!(blends, [Blend::Moment, Blend::Moment, Blend::Echo]);
    assert!(
        dataset
            .field("dealiased_velocity")
            .levels
            .sweeps()
            .unwrap()
            .sweeps
            .iter()
            .all(|own| own.wrap.is_none())
    );
}

#[test]
fn column_products_are_of_the_clean_volume() {
    let dataset = Dataset::of_files([with_repeats()]);
    let over = |name, azimuth, km| dataset.along(name, [azimuth, 0.0, km]);
    assert_close(over("composite_reflectivity", 90.0, 20.0), dbz([90.0, 2.5, 20.0]), 0.3);
    // The upper edge of the highest beam, over an Earth that curves away by 24 m.
    assert_close(over("echo_top", 90.0, 20.0), 324.0 + 20e3 * 2.975_f64.to_radians().tan(), 2.0);
    let z = [0.5, 1.5, 2.5].map(|elevation| 10_f64.powf(dbz([90.0, elevation, 20.0]) / 10.0));
    let liquid = z.windows(2).map(|pair| 3.44e-6 * pair[0].midpoint(pair[1]).powf(4.0 / 7.0) * 349.3).sum();
    assert_close(over("vil", 90.0, 20.0), liquid, 0.01);
    for name in ["composite_reflectivity", "echo_top", "vil"] {
        let found = [(270.0, 25.0), (90.0, 35.0), (45.0, 50.0)].map(|(azimuth, km)| over(name, azimuth, km));
        assert_eq!(found, [Missing::NoEcho, Missing::NoEcho, Missing::NoData].map(Err), "{name}");
        assert!(dataset.manifest().variable_aloft(name).unwrap().surface);
    }
}

#[test]
fn each_repeat_has_its_own_elevations_and_times_and_no_standard_name() {
    let dataset = Dataset::of_files([with_repeats(), with_repeats()]);
    assert_eq!(dataset.times().len(), 1);
    // A sweep takes 20 s.
    for (name, seconds) in [
        ("REF", &[0, 40, 120][..]),
        ("VEL", &[20, 40, 120]),
        ("REF@repeat1", &[60, 100]),
        ("azimuthal_shear@repeat1", &[80, 100]),
        ("clean_reflectivity@repeat2", &[140]),
        ("VEL@repeat2", &[160]),
    ] {
        assert_eq!(dataset.sweep_times(name), Vec::from_iter(seconds.iter().copied().map(Some)), "{name}");
        assert_eq!(dataset.manifest().variable(name).unwrap().standard_name.is_none(), name.contains('@'));
    }
    assert_eq!(dataset.elevations("REF@repeat1"), [0.5, 1.5]);
    assert!(!dataset.lists("REF@repeat3") && !dataset.lists("vil@repeat1"));
}

#[test]
fn one_elevation_that_is_scanned_on_and_on_repeats() {
    let dataset = Dataset::of_files([polarimetric(&[SURVEILLANCE, DOPPLER, SURVEILLANCE, DOPPLER])]);
    assert_eq!(
        ["REF@repeat1", "VEL@repeat1"].map(|name| dataset.sweep_times(name)),
        [[Some(40)], [Some(60)]]
    );
}

#[test]
fn a_variable_brings_its_repeats_and_no_ingredients() {
    let whole = Dataset::of_files([with_repeats()]);
    for (asked, name, repeats) in [
        ("reflectivity", "REF", 2),
        ("VEL@repeat1", "VEL", 2),
        ("azimuthal_shear", "azimuthal_shear", 2),
        ("echo_top", "echo_top", 0),
    ] {
        let dataset = Dataset::new();
        dataset.add_files([with_repeats()], &variables(&[asked])).unwrap();
        let expected = [name.into()].into_iter().chain((1..=repeats).map(|n| format!("{name}@repeat{n}")));
        assert_eq!(dataset.names(), Vec::from_iter(expected));
        assert_eq!(dataset.field(name).values.scales, whole.field(name).values.scales);
    }
}

#[test]
fn every_format_that_dates_its_sweeps_is_heeded() {
    let site = Selection { site: Some(SITE), ..Selection::default() };
    for bytes in [
        nexrad(b"", &messages_1(&VOLUME).concat()),
        cinrad_legacy(&VOLUME, 20, 3132),
        cinrad_standard(&VOLUME),
    ] {
        let dataset = Dataset::new();
        dataset.add_files([("volume".into(), bytes)], &site).unwrap();
        assert_eq!(dataset.sweep_times("reflectivity"), [0, 40, 80].map(Some));
        assert_eq!(dataset.sweep_times("reflectivity@repeat1"), [Some(60)]);
    }
    for (name, seconds) in
        [("cfradial.nc", [0, 78]), ("cfradial2.nc", [0, 40]), ("odim_xradar.h5.gz", [0, 36])]
    {
        assert_eq!(
            Dataset::of_files([fixture(name)]).sweep_times("reflectivity"),
            seconds.map(Some),
            "{name}"
        );
    }
}

#[test]
fn sweeps_have_no_time_where_the_file_has_none_of_their_own() {
    let (dataset, mut bytes) = (Dataset::new(), cinrad_legacy(&VOLUME, 12, 700));
    bytes.chunks_exact_mut(700).for_each(|record| record[28..32].fill(0));
    dataset
        .add_files([("sb".into(), bytes)], &Selection { site: Some(SITE), ..Selection::default() })
        .unwrap();
    assert_eq!((dataset.sweep_times("dBZ"), dataset.sweep_times("dBZ@repeat1")), (vec![None; 3], vec![None]));
    assert_eq!(Dataset::of_files([("sc".into(), cinrad_sc(&SMALL_VOLUME))]).sweep_times("dBZ"), [None; 2]);
}

#[test]
fn a_dataset_whose_sweeps_have_no_times_takes_the_same_volume_again() {
    let (dataset, all) = (Dataset::new(), Selection::default());
    let mut earlier = contents([with_repeats()]).unwrap();
    earlier.join_volumes(None, |_| true).unwrap();
    earlier.parts.retain(|part| part.label.variable.repeat().is_none());
    for Part { label, .. } in &mut earlier.parts {
        Arc::make_mut(label.polar.as_mut().unwrap())
            .sweeps
            .sweeps
            .iter_mut()
            .for_each(|sweep| sweep.time = None);
    }
    skybrick_convert::convert(earlier, &all, &dataset.root, &|_| {}).unwrap();
    dataset.add_files([with_repeats()], &all).unwrap();
    dataset.assert_equals(&Dataset::of_files([with_repeats()]));
}

#[test]
fn a_velocity_that_the_file_has_dealiased_stays_as_it_is() {
    let (dataset, all) = (Dataset::new(), Selection::default());
    let mut unfolded = contents([fixture("cfradial.nc")]).unwrap();
    unfolded.join_volumes(None, |_| true).unwrap();
    unfolded.parts.retain(|part| part.label.variable.name == "V_FIXED");
    Arc::make_mut(&mut unfolded.parts[0].label.variable).quantity =
        Some((Quantity::RadialVelocity, [1.0, 0.0]));
    skybrick_convert::convert(unfolded, &all, &dataset.root, &|_| {}).unwrap();
    assert_eq!(dataset.field("dealiased_velocity").values, dataset.field("V_FIXED").values);
}

#[test]
fn a_vast_volume_is_thinned_for_its_composite() {
    const SHAPE: [usize; 2] = [2000, 3600];
    let (dataset, mut vast) = (
        Dataset::new(),
        contents([polarimetric(&[1.0, 2.0, 3.0, 4.0, 5.0].map(|own| at(own, 0.0)))]).unwrap(),
    );
    vast.join_volumes(None, |_| true).unwrap();
    vast.parts.retain(|part| part.label.variable.name == "REF");
    let Part { label, planes, .. } = &mut vast.parts[0];
    let volume = &mut Arc::make_mut(label.polar.as_mut().unwrap()).sweeps;
    for sweep in &mut volume.sweeps {
        let azimuths = (0..36_000).step_by(10).collect();
        *sweep = Sweep {
            first_gate_m: 0.0,
            gate_spacing_m: 50.0,
            gates: SHAPE[0],
            ray_spacing_deg: 0.1,
            azimuths,
            ..*sweep
        };
    }
    label.grid = Arc::new(volume.grid([SITE.lon, SITE.lat]));
    // A tenth of the azimuth, and a fifth of the range in km.
    let value = |at: usize| (at / SHAPE[0] + at % SHAPE[0]) as f32 / 100.0;
    let read = LazyPlane::reader(move |_| Ok(Vec::from_iter((0..SHAPE[0] * SHAPE[1]).map(value)).into()));
    *planes = Planes::new(5, SHAPE[0] * SHAPE[1], read);
    skybrick_convert::convert(vast, &variables(&["composite_reflectivity"]), &dataset.root, &|_| {}).unwrap();
    assert_close(dataset.along("composite_reflectivity", [300.0, 0.0, 80.0]), 46.0, 0.15);
}

/// Large enough for several bands of rows and slabs of levels. Its echoes weaken by 2 dB a level.
fn mosaic(name: &str, levels: Vec<Level>) -> Stack {
    let (grid, own) = (lon_lat_grid([0.0, 0.0], 0.01, [300, 200]), levels.clone());
    let variable = VariableInfo { name: name.into(), ..Quantity::Reflectivity.standard().unwrap().into() };
    let read = move |level: usize| {
        let km = if let Level::Height { m } = own[level] { m as f32 / 1e3 } else { -5.0 };
        let value = |at: usize| match (at % 300, at / 300) {
            (..100, _) => f32::NAN,
            (x, y) if x < 200 || x < y + 60 => Plane::NO_ECHO,
            (_, y) => 40.0 + y as f32 / 10.0 - 2.0 * km,
        };
        Ok(Vec::from_iter((0..300 * 200).map(value)).into())
    };
    Stack {
        variable: Arc::new(variable),
        time: Some(hour(0)),
        run: None,
        member: None,
        grid,
        level_type: if levels.len() > 1 { "heightAboveSea" } else { "surface" }.into(),
        levels: levels.into(),
        read: LazyPlane::reader(read),
    }
}

#[test]
fn a_mosaic_has_column_products_and_its_own_composite_counts() {
    let heights = |kms: std::ops::Range<u32>| {
        mosaic("dbz", kms.map(|km| Level::Height { m: 1e3 * f64::from(km) }).collect())
    };
    let dataset = Dataset::of([heights(1..9)]);
    dataset.add([heights(9..22)]).unwrap();
    dataset.assert_equals(&Dataset::of([heights(1..22)]));
    let at = |name, lon, lat| dataset.at_height(name, [lon, lat], 0.0);
    for lat in [0.0, 0.82, 0.83, 1.99] {
        assert_close(at("composite_reflectivity", 2.9, lat), 38.0 + 10.0 * lat, 0.01);
        assert_close(at("echo_top", 2.9, lat), 11_000.0 + 5000.0 * lat, 10.0);
        assert_eq!([at("vil", 0.5, lat), at("vil", 1.5, lat)], [Err(Missing::NoData), Err(Missing::NoEcho)]);
    }
    let layers = (1..21).map(|km| 10_f64.powf(4.0 - 0.2 * f64::from(km)) * (1.0 + 10_f64.powf(-0.2)) / 2.0);
    assert_close(at("vil", 2.9, 0.0), layers.map(|z| 3.44e-3 * z.powf(4.0 / 7.0)).sum(), 0.01);

    dataset.add([mosaic("Composite", vec![Level::Surface])]).unwrap();
    assert_close(at("composite_reflectivity", 2.9, 1.0), 60.0, 0.01);
}
