//! GRIB files written by ecCodes (see `make_fixtures.py`), and the same with their bytes rearranged.

mod centres;
mod damage;
mod heights;
mod images;
mod layouts;
mod limits;
mod meshes;
mod sections;

use skybrick_field::{Plane, Projection};
use skybrick_ingest::{Error, Level, Quantity, Source, Stack, grib, open_input};

const GRIDS: &[u8] = include_bytes!("grids.grib");
const PACKINGS: &[u8] = include_bytes!("packings.grib");
const PRODUCTS: &[u8] = include_bytes!("products.grib");
const THINNED: &[u8] = include_bytes!("thinned.grib");
const VARIANTS: &[u8] = include_bytes!("variants.grib");

fn open(bytes: &[u8]) -> Source {
    open_input(bytes.to_vec().into()).unwrap()
}

fn read_all(bytes: Vec<u8>) -> Result<(), Error> {
    grib::read(bytes.into())?.stacks.iter().try_for_each(|stack| stack.planes(0..1).map(drop))
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let refusal = result.err().expect("a refusal").to_string();
    assert!(refusal.contains(words), "{refusal}");
}

fn plane(stack: &Stack) -> Plane {
    stack.planes(0..1).unwrap().remove(0)
}

/// The messages of a fixture, none of which has the end mark among its values.
fn messages(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut messages = Vec::new();
    while let Some(at) = bytes.windows(8).position(|window| window == b"7777GRIB") {
        messages.push(bytes.split_off(..at + 4).unwrap());
    }
    messages.push(bytes);
    messages
}

#[test]
fn every_grid_and_scanning_mode_puts_values_where_eccodes_does() {
    let source = open(GRIDS);
    assert_eq!((source.stacks.len(), source.skipped), (messages(GRIDS).len(), vec![]));
    for (index, stack) in source.stacks.iter().enumerate() {
        let (grid, values, [nx, ny]) = (&stack.grid, plane(stack).values, stack.grid.shape());
        for (i, j) in (0..ny).flat_map(|j| (0..grid.row_length(j)).map(move |i| (i, j))) {
            let [lon, lat] = grid.lon_lat([i, j]).map(f64::to_radians);
            let expected = 100.0 * (lat.cos() * (lon.cos() + 2.0 * lon.sin()) + 3.0 * lat.sin());
            let found = f64::from(values[j * nx + i]);
            assert!((found - expected).abs() < 0.006, "message {index} at {i},{j}: {found} for {expected}");
        }
        let is_global = grid.projection == Projection::LonLat && grid.x.mean_step() > 20.0;
        assert_eq!(grid.wraps, is_global, "message {index}");
        assert!(nx != 7, "message {index} keeps its repeated column");
    }
}

#[test]
fn winds_are_along_the_grid_only_where_its_axes_turn() {
    for stack in open(GRIDS).stacks {
        let upright = matches!(stack.grid.projection, Projection::LonLat | Projection::Mercator { .. });
        let expected = if upright { Quantity::EastwardWind } else { Quantity::GridXWind };
        assert_eq!(stack.variable.quantity, Some((expected, [1.0, 0.0])));
    }
}

#[test]
fn the_rows_of_a_regional_reduced_grid_are_filled_up_to_the_longest() {
    let source = open(THINNED);
    assert_eq!((source.stacks.len(), source.skipped.len(), source.inferred.len()), (6, 0, 1));
    // The Gaussian rows of 45 and 40 points a circle end at 24° and 27°, short of the last column.
    let (atlantic, gaussian) = (([9, 5], [-30.0, 60.0], 0), ([7, 3], [-14.4, 28.8], 2));
    let american = ([9, 5], [-120.0, -30.0], 0);
    for (stack, (shape, ends, missing)) in
        source.stacks.iter().zip([american, atlantic, american, atlantic, gaussian, gaussian])
    {
        let (grid, Plane { values, step }) = (&stack.grid, plane(stack));
        let found_ends = [grid.x.first(), grid.x.last()].map(|lon| (lon * 1e6).round() / 1e6);
        let found_missing = values.iter().filter(|value| value.is_nan()).count();
        assert_eq!((grid.shape(), found_ends, found_missing, step), (shape, ends, missing, None));
        for (at, &found) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let [lon, lat] = grid.lon_lat([at % shape[0], at / shape[0]]);
            assert!((f64::from(found) - lon * (100.0 + lat) / 100.0).abs() < 1e-3, "{found} at {lon}, {lat}");
        }
    }
}

#[test]
fn reduced_rows_that_do_not_add_up_to_the_values_are_skipped() {
    for message in &messages(THINNED)[4..] {
        let mut bytes = message.to_vec();
        let at = bytes.windows(6).position(|window| window == [0, 40, 0, 45, 0, 50]).unwrap();
        bytes[at + 1] = 20;
        assert!(open(&bytes).skipped[0].reason.contains("do not add up"));
    }
}

fn pattern(bits: u32, index: u64, count: u64) -> u64 {
    let most = (1 << bits) - 1;
    most & match index % 480 {
        _ if index + 1 == count => most,
        ..200 => 0,
        200..300 => index % 7 / 6,
        300..400 => index * 3 + index * index % 11,
        _ => (index * index * 2_654_435_761) >> 7,
    }
}

#[test]
fn every_packing_gives_back_its_numbers_with_and_without_a_bitmap() {
    let source = open(PACKINGS);
    assert_eq!((source.stacks.len(), source.skipped), (messages(PACKINGS).len(), vec![]));
    for (message, stack) in source.stacks.iter().enumerate() {
        let Level::Pressure { pa } = stack.levels[0] else { panic!("message {message} has no pressure") };
        let (bits, plane) = ((pa / 100.0) as u32 - 100, plane(stack));
        assert_eq!(plane.values.len(), 630);
        for (index, &found) in (0..).zip(&plane.values) {
            if stack.variable.name == "r" && index % 7 == 3 {
                assert!(found.is_nan(), "message {message} at {index}");
            } else {
                assert_eq!(found, 5.0 + pattern(bits, index, 630) as f32, "message {message} at {index}");
            }
        }
        let is_float = bits == 10;
        assert_eq!(plane.step, (bits > 0 && !is_float).then_some(1.0), "message {message}");
    }
}

/// Names, levels, times and members are those of `grib_ls`, but for the names that it lacks or shares.
#[test]
fn products_are_named_placed_and_dated() {
    use Quantity::*;
    let (at_500, start) = (Level::Pressure { pa: 50_000.0 }, "2024-02-28T12:00:00Z");
    let hybrid = |a_pa, b| Level::Hybrid { a_pa, b };
    let model = |number| Level::Model { number };
    let expected = [
        ("t", "isobaricInhPa", Level::Pressure { pa: 30.0 }, "2024-02-29T13:30:00Z", None, Some(Temperature)),
        ("q", "hybrid", hybrid(3000.0, 0.25), start, None, Some(SpecificHumidity)),
        ("lnsp", "surface", Level::Surface, start, None, Some(LogSurfacePressure)),
        ("z", "surface", Level::Surface, start, None, Some(Orography)),
        ("z", "hybrid", hybrid(1000.0, 0.0), start, None, Some(GeopotentialHeight)),
        ("pres", "hybrid", model(7.0), start, None, Some(Pressure)),
        ("HHL", "generalVertical", model(3.0), start, None, Some(Height)),
        ("QI", "generalVerticalLayer", model(3.0), start, None, None),
        ("HSURF", "surface", Level::Surface, start, None, Some(Orography)),
        ("refd", "heightAboveSea", Level::Height { m: 1500.0 }, start, None, Some(Reflectivity)),
        ("u", "isobaricInhPa", at_500, start, Some(7), Some(EastwardWind)),
        ("u_spread", "isobaricInhPa", at_500, start, None, None),
        ("avg_v", "isobaricInhPa", at_500, "2024-02-29T18:00:00Z", None, Some(NorthwardWind)),
        ("go3", "isobaricInhPa", at_500, start, None, None),
        ("param0.190.250", "isobaricInhPa", at_500, start, None, None),
        ("t", "isobaricInhPa", at_500, start, Some(3), Some(Temperature)),
        ("q", "hybrid", hybrid(2000.0, 0.75), start, None, Some(SpecificHumidity)),
        ("clwmr", "isobaricInhPa", at_500, "2024-03-12T00:00:00Z", None, None),
        ("gh", "isobaricInhPa", at_500, start, None, Some(GeopotentialHeight)),
        ("pres", "surface", Level::Surface, start, None, Some(SurfacePressure)),
    ];
    let (flat, stacks): (Vec<_>, Vec<_>) =
        open(PRODUCTS).stacks.into_iter().partition(|stack| stack.variable.name == "2t");
    assert_eq!((&*flat[0].level_type, flat[0].variable.quantity), ("heightAboveGround:2", None));
    assert_eq!(stacks.len(), expected.len());
    for (Stack { variable, level_type, levels, time, run, member, .. }, expected) in
        stacks.iter().zip(expected)
    {
        let (time, quantity) = (time.unwrap().to_string(), variable.quantity.map(|(quantity, _)| quantity));
        assert_eq!((&*variable.name, &**level_type, levels[0], &*time, *member, quantity), expected);
        assert_eq!(run.unwrap().to_string(), start);
    }
    assert_eq!(stacks[3].variable.quantity.unwrap().1, [1.0 / 9.806_65, 0.0]);
}

/// Parameters, times and members are those of `grib_ls`, or else of the code tables of the WMO and NCEP.
/// It takes ECMWF's local codes for those of any centre.
#[test]
fn fields_that_differ_do_not_share_a_name_or_a_member() {
    let (start, isobaric) = ("2024-02-28T12:00:00Z", "isobaricInhPa");
    let apart = |name| (name, isobaric, start, None, false);
    let member = |number| ("u", isobaric, start, Some(number), true);
    let expected = [
        apart("cimixr"),
        apart("QI"),
        apart("param0.1.96"),
        apart("lcc"),
        apart("param0.6.193"),
        apart("cwork"),
        apart("t_error"),
        apart("t_increment"),
        apart("t_areamax"),
        apart("t_ensemble3"),
        apart("massden_62001_size0.2-2um"),
        apart("massden_62001_size2-3.6um_at0.55um"),
        member(1002),
        member(2),
        member(2),
        member(5),
        apart("t_increment"),
        ("t", isobaric, "2024-02-28T06:00:00Z", None, true),
        ("t", isobaric, "2024-02-28T18:00:00Z", None, true),
        ("t_sd", isobaric, "2024-02-29T00:00:00Z", None, false),
        ("u", "heightAboveGround:80", start, None, false),
        ("u", "heightAboveGround:500", start, None, false),
        ("u", "heightAboveGround", start, None, true),
        ("u", "heightAboveGround", start, None, true),
    ];
    let Source { stacks, skipped, .. } = open(VARIANTS);
    assert_eq!((stacks.len(), skipped), (expected.len(), vec![]));
    for (Stack { variable, level_type, time, member, .. }, expected) in stacks.iter().zip(expected) {
        let time = time.unwrap().to_string();
        assert_eq!((&*variable.name, &**level_type, &*time, *member, variable.quantity.is_some()), expected);
    }
    let described = [0, 2].map(|at| (&*stacks[at].variable.long_name, &*stacks[at].variable.units));
    assert_eq!(described, [("Cloud ice mixing-ratio", "kg/kg"), ("Mass density of rain", "kg m-3")]);
    assert_eq!(open(messages(VARIANTS)[19]).stacks[0].variable.name, "t_sd", "also alone in its file");
}

#[test]
fn what_is_not_read_is_listed_with_its_remedy() {
    let skipped = open(PRODUCTS).skipped;
    let expected = [("pv", "theta"), ("u", "grib_set -r"), ("vo", "cdo sp2gp")];
    assert_eq!(skipped.len(), expected.len(), "{skipped:?}");
    for (name, words) in expected {
        assert!(skipped.iter().any(|skip| skip.name == name && skip.reason.contains(words)), "{skipped:?}");
    }
}
