//! Atmospheres whose derived fields are known in closed form, on every kind of grid and level.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use skybrick_field::{Axis, Column, Earth, Grid, Plane, Projection, thermodynamics};
use skybrick_ingest::{
    Level, Quantity, Quantity::*, Source, Stack, Standard, VariableInfo, assemble::Field, derive,
};

use super::{Loaded, standard_fields};

const RADIUS_M: f64 = 6_371_000.0;
const GRAVITY: f64 = 9.806_65;
const SCALE_HEIGHT_M: f64 = 7_500.0;
/// The air turns like a solid body about this unit vector, so it blows across both poles.
const AXIS: [f64; 3] = [0.48, 0.6, 0.64];

/// Longitude and latitude in degrees.
type Place = [f64; 2];

/// The parts of [`AXIS`] that point east, north and up.
fn axis_at(place: Place) -> [f64; 3] {
    let ([x, y, z], [lon, lat]) = (AXIS, place.map(f64::to_radians));
    let outward = x * lon.cos() + y * lon.sin();
    [y * lon.cos() - x * lon.sin(), z * lat.cos() - outward * lat.sin(), z * lat.sin() + outward * lat.cos()]
}

/// The wind at the rotation's equator, which grows by [`SHEAR`] for each pascal.
fn top_speed(pa: f64) -> f64 {
    70.0 + SHEAR * pa
}
const SHEAR: f64 = -6e-4;

fn wind(place: Place, pa: f64) -> [f64; 2] {
    let [east, north, _] = axis_at(place);
    [top_speed(pa) * north, -top_speed(pa) * east]
}

fn vorticity(place: Place, pa: f64) -> f64 {
    2.0 * top_speed(pa) * axis_at(place)[2] / RADIUS_M
}

fn theta(place: Place, pa: f64) -> f64 {
    350.0 - 6e-4 * pa - 30.0 * axis_at(place)[2]
}

fn potential_vorticity(place: Place, pa: f64) -> f64 {
    let absolute = vorticity(place, pa) + 2.0 * 7.292_115e-5 * place[1].to_radians().sin();
    let tilting = SHEAR * -30.0 * (1.0 - axis_at(place)[2].powi(2)) / RADIUS_M;
    -1e6 * GRAVITY * (absolute * -6e-4 + tilting)
}

/// It slopes enough that derivatives along hybrid levels would be far off.
fn surface_pa(place: Place) -> f64 {
    85_000.0 + 15_000.0 * axis_at(place)[2]
}

fn height_m(pa: f64) -> f64 {
    SCALE_HEIGHT_M * (1e5 / pa).ln()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Pressure,
    Hybrid,
    AuxiliaryPressure,
    AuxiliaryHeight,
    Height,
}

/// A file under construction, with 20 levels from the top down.
struct Model {
    grid: Arc<Grid>,
    kind: Kind,
    stacks: Vec<Stack>,
    /// How many levels have been read, of all stacks.
    reads: Arc<AtomicUsize>,
}

impl Model {
    const LEVELS: usize = 20;

    fn new(grid: Grid, kind: Kind) -> Self {
        let mut model = Self { grid: Arc::new(grid), kind, stacks: Vec::new(), reads: Arc::default() };
        match kind {
            Kind::Pressure | Kind::Height => {}
            Kind::Hybrid => model.add_surface(SurfacePressure, surface_pa),
            Kind::AuxiliaryPressure => model.add(Pressure, |_, pa| pa),
            Kind::AuxiliaryHeight => model.add(Height, |_, pa| height_m(pa)),
        }
        model
    }

    fn add(&mut self, quantity: Quantity, value: impl Fn(Place, f64) -> f64) {
        let kind = self.kind;
        let share = |index: usize| (index as f64 + 4.8) / (Self::LEVELS as f64 + 4.0);
        let level = |index| match kind {
            Kind::Pressure => Level::Pressure { pa: 1e5 * share(index) },
            Kind::Hybrid => Level::Hybrid { a_pa: 0.0, b: share(index) },
            Kind::Height => Level::Height { m: height_m(1e5 * share(index)) },
            _ => Level::Model { number: index as f64 },
        };
        let base_pa =
            |place| if matches!(kind, Kind::Pressure | Kind::Height) { 1e5 } else { surface_pa(place) };
        self.push(quantity, (0..Self::LEVELS).map(level).collect(), |place, k| {
            value(place, share(k) * base_pa(place))
        });
    }

    fn add_surface(&mut self, quantity: Quantity, value: impl Fn(Place) -> f64) {
        self.push(quantity, [Level::Surface].into(), |place, _| value(place));
    }

    fn push(&mut self, quantity: Quantity, levels: Arc<[Level]>, value: impl Fn(Place, usize) -> f64) {
        let (grid, reads, [nx, _]) = (self.grid.clone(), self.reads.clone(), self.grid.shape());
        let mut planes = vec![Plane::from(vec![f32::NAN; grid.point_count()]); levels.len()];
        for ([i, j], place) in columns(&grid) {
            (0..levels.len()).for_each(|k| planes[k].values[j * nx + i] = value(place, k) as f32);
        }
        let variable = VariableInfo {
            name: format!("{quantity:?}"),
            long_name: String::new(),
            units: String::new(),
            quantity: Some((quantity, [1.0, 0.0])),
            hidden: false,
        };
        self.stacks.push(Stack {
            variable: Arc::new(variable),
            time: None,
            run: None,
            member: None,
            grid,
            level_type: "level".into(),
            levels,
            read: Arc::new(move |levels| {
                reads.fetch_add(levels.len(), Ordering::Relaxed);
                Ok(skybrick_ingest::LazyPlane::ready(planes[levels].to_vec()))
            }),
        });
    }

    fn add_wind(&mut self, along_grid: bool) {
        let grid = self.grid.clone();
        for (part, quantities) in
            [[EastwardWind, GridXWind], [NorthwardWind, GridYWind]].into_iter().enumerate()
        {
            self.add(quantities[usize::from(along_grid)], |place, pa| {
                let [east, north] = wind(place, pa);
                let (sin, cos) = if along_grid { bearing_of_y(&grid, place).sin_cos() } else { (0.0, 1.0) };
                [east * cos - north * sin, east * sin + north * cos][part]
            });
        }
    }

    fn fields(&self) -> Vec<Field> {
        standard_fields(Source { stacks: self.stacks.clone(), ..Source::default() })
    }
}

fn columns(grid: &Grid) -> impl Iterator<Item = (Column, Place)> {
    let row = move |j| (0..grid.row_length(j)).map(move |i| ([i, j], grid.lon_lat([i, j])));
    (0..grid.shape()[1]).flat_map(row)
}

/// Each projection's own rule, in radians clockwise from north.
fn bearing_of_y(grid: &Grid, [lon, lat]: Place) -> f64 {
    let from = |central_lon: f64| skybrick_field::wrap_degrees(lon - central_lon).to_radians();
    match grid.projection {
        Projection::LonLat | Projection::Mercator { .. } => 0.0,
        Projection::Lambert { central_lon, parallels, .. } => {
            from(central_lon) * parallels[0].to_radians().sin()
        }
        Projection::PolarStereographic { central_lon, true_lat } => from(central_lon) * true_lat.signum(),
        // The course of the great circle to the grid's pole.
        Projection::RotatedPole { pole_lon, pole_lat, .. } => {
            let (apart, lat) = (-from(pole_lon), lat.to_radians());
            apart.sin().atan2(lat.cos() * pole_lat.to_radians().tan() - lat.sin() * apart.cos())
        }
        _ => unreachable!("it is not among the grids"),
    }
}

fn grids() -> Vec<Grid> {
    let axis = |start, step, count| Axis::Regular { start, step, count };
    let grid = |projection, x, y| Grid::new(projection, Earth::sphere(RADIUS_M), x, y);
    let plane = |projection| grid(projection, axis(-1e6, 2e5, 11), axis(-9e5, 1.5e5, 12));
    let rotated = Projection::RotatedPole { pole_lon: -170.0, pole_lat: 40.0, north_pole_grid_lon: 0.0 };
    let uneven = (0..60).map(|j| f64::from(j) * 3.0 - 88.5 + 0.3 * f64::from(j).sin()).collect();
    let octahedral = (0..60).map(|j: usize| 20 + 4 * j.min(59 - j)).collect();
    vec![
        grid(Projection::LonLat, axis(-180.0, 3.0, 120), axis(-90.0, 3.0, 61)),
        grid(Projection::LonLat, axis(170.0, 2.0, 12), axis(30.0, 1.5, 10)),
        Grid {
            row_lengths: Some(octahedral),
            ..grid(Projection::LonLat, axis(0.0, 360.0 / 136.0, 136), Axis::Listed(uneven))
        },
        // It holds the true pole.
        grid(rotated, axis(-20.0, 2.0, 21), axis(10.5, 2.0, 20)),
        plane(Projection::Lambert { central_lon: -95.0, origin_lat: 50.0, parallels: [25.0, 25.0] }),
        plane(Projection::Lambert { central_lon: 178.0, origin_lat: -40.0, parallels: [-35.0, -35.0] }),
        plane(Projection::PolarStereographic { central_lon: -105.0, true_lat: 60.0 }),
        plane(Projection::PolarStereographic { central_lon: 20.0, true_lat: -71.0 }),
        grid(Projection::Mercator { central_lon: 0.0, true_lat: 20.0 }, axis(0.0, 2e5, 9), axis(4e6, 2e5, 9)),
    ]
}

/// Compares every point of the field `name`; `expected` takes the pressure.
fn check(fields: &[Field], name: &str, tolerance: f64, expected: impl Fn(Place, f64) -> f64) {
    let loaded = Loaded::new(fields, name);
    let Field { label, levels, .. } = loaded.field;
    assert_eq!(levels.count(), Model::LEVELS);
    let by_pressure = loaded.field.pressure().is_some();
    for (column, place) in columns(&label.grid) {
        for [position, found] in loaded.column(column) {
            let pa = if by_pressure { position } else { 1e5 * (-position / SCALE_HEIGHT_M).exp() };
            let (expected, on) = (expected(place, pa), label.grid.projection);
            assert!(
                (found - expected).abs() <= tolerance,
                "{name} on {on:?} at {place:?}, {pa} Pa: {found}, not {expected}"
            );
        }
    }
}

fn check_dynamics(grid: Grid, kind: Kind, along_grid: bool) {
    let mut model = Model::new(grid, kind);
    model.add_wind(along_grid);
    model.add(Temperature, |place, pa| theta(place, pa) * (pa / 1e5).powf(2.0 / 7.0));
    if matches!(kind, Kind::Height | Kind::AuxiliaryHeight) {
        // Without a pressure, vorticity is at constant height, which is the same here.
        check(&model.fields(), "relative_vorticity", 1.5e-7, vorticity);
        model.add(Pressure, |_, pa| pa);
    }
    let fields = model.fields();
    check(&fields, "eastward_wind", 1e-3, |place, pa| wind(place, pa)[0]);
    check(&fields, "northward_wind", 1e-3, |place, pa| wind(place, pa)[1]);
    check(&fields, "wind_speed", 1e-4, |place, pa| wind(place, pa)[0].hypot(wind(place, pa)[1]));
    check(&fields, "potential_temperature", 2e-4, theta);
    // Under 1 % of the largest values.
    check(&fields, "relative_vorticity", 1.5e-7, vorticity);
    check(&fields, "potential_vorticity", 5e-3, potential_vorticity);
}

#[test]
fn winds_and_vorticities_hold_on_every_grid_up_to_its_edges_seam_and_poles() {
    for grid in grids() {
        check_dynamics(grid.clone(), Kind::Hybrid, true);
        check_dynamics(grid, Kind::Pressure, false);
    }
}

#[test]
fn a_speed_and_a_direction_give_components_and_vorticity() {
    let mut model = Model::new(grids().remove(4), Kind::Pressure);
    model.add(WindSpeed, |place, pa| wind(place, pa)[0].hypot(wind(place, pa)[1]));
    model.add(WindDirection, |place, pa| 180.0 + wind(place, pa)[0].atan2(wind(place, pa)[1]).to_degrees());
    let fields = model.fields();
    check(&fields, "eastward_wind", 1e-3, |place, pa| wind(place, pa)[0]);
    check(&fields, "northward_wind", 1e-3, |place, pa| wind(place, pa)[1]);
    check(&fields, "relative_vorticity", 1.5e-7, vorticity);
}

#[test]
fn winds_and_vorticities_hold_on_every_kind_of_level() {
    for kind in [Kind::AuxiliaryPressure, Kind::AuxiliaryHeight, Kind::Height] {
        check_dynamics(grids().remove(4), kind, true);
    }
}

/// Of one virtual temperature throughout, which gives it the scale height [`SCALE_HEIGHT_M`].
fn isothermal(kind: Kind) -> Model {
    let mut model = Model::new(grids().remove(1), kind);
    let humidity = |pa: f64| 1e-7 * pa;
    model.add(Temperature, |_, pa| SCALE_HEIGHT_M * GRAVITY / 287.0475 / (1.0 + 0.607_83 * humidity(pa)));
    model.add(SpecificHumidity, |_, pa| humidity(pa));
    model
}

#[test]
fn heights_are_added_up_from_the_ground_or_taken_from_the_levels() {
    let mut hybrid = isothermal(Kind::Hybrid);
    assert!(hybrid.fields().iter().all(|field| field.label.variable.name != "geopotential_height"));
    hybrid.add_surface(Orography, |place| height_m(surface_pa(place)));
    let mut both = isothermal(Kind::AuxiliaryPressure);
    both.add(Height, |_, pa| height_m(pa));
    for model in [hybrid, both, isothermal(Kind::AuxiliaryHeight)] {
        check(&model.fields(), "geopotential_height", 0.02, |_, pa| height_m(pa));
    }
    let lessened = |_, pa| height_m(pa) * 6_371_009.0 / (6_371_009.0 + height_m(pa));
    check(&isothermal(Kind::Height).fields(), "geopotential_height", 0.02, lessened);
}

#[test]
fn heights_stop_where_levels_are_left_out() {
    let levels_with_height = |absent: std::ops::Range<usize>| {
        let mut model = isothermal(Kind::Hybrid);
        let Stack { levels, read, .. } = model.stacks.pop().unwrap();
        for kept in [0..absent.start, absent.end..Model::LEVELS] {
            let (read, first) = (read.clone(), kept.start);
            let read = Arc::new(move |own: std::ops::Range<usize>| read(first + own.start..first + own.end));
            let mut stack = Stack { levels: levels[kept].into(), read, ..model.stacks[1].clone() };
            Arc::make_mut(&mut stack.variable).name = "q".into();
            Arc::make_mut(&mut stack.variable).quantity = Some((SpecificHumidity, [1.0, 0.0]));
            model.stacks.push(stack);
        }
        model.add_surface(Orography, |_| 0.0);
        let fields = model.fields();
        fields
            .iter()
            .find(|field| field.label.variable.name == "geopotential_height")
            .map(|field| field.levels.count())
    };
    assert_eq!(levels_with_height(8..9), Some(19));
    assert_eq!(levels_with_height(8..13), Some(7));
    assert_eq!(levels_with_height(17..20), None);
}

/// All but a radar's moments, which come last.
fn derivable() -> impl Iterator<Item = Standard> {
    Standard::ALL.into_iter().take_while(|standard| standard.quantity != Reflectivity)
}

#[test]
fn slabs_equal_the_whole_and_read_little_more_than_their_own_levels() {
    let mut model = isothermal(Kind::Hybrid);
    model.add_wind(false);
    model.add_surface(Orography, |_| 0.0);
    let fields = model.fields();
    assert_eq!(fields.len(), derivable().count());
    for field in fields {
        let whole = field.values.read(0..Model::LEVELS).unwrap();
        for slab in [0..1, 1..4, 4..7, 18..20, 9..10] {
            let follows_the_last = slab.start < 7;
            model.reads.store(0, Ordering::Relaxed);
            assert_eq!(field.values.read(slab.clone()).unwrap(), whole[slab]);
            let (reads, name) = (model.reads.load(Ordering::Relaxed), &field.label.variable.name);
            assert!(reads <= 17 || !follows_the_last, "{name} read {reads} levels");
        }
    }
}

#[test]
fn each_field_can_be_made_from_its_listed_ingredients_alone() {
    for humidity in [SpecificHumidity, MixingRatio, DewPoint, RelativeHumidity] {
        let mut model = Model::new(grids().remove(4), Kind::Height);
        model.add_wind(true);
        for quantity in [humidity, PotentialTemperature, Pressure] {
            model.add(quantity, |_, _| 1.0);
        }
        for standard in derivable() {
            let needed = derive::ingredients(standard.quantity);
            let is_needed = |stack: &Stack| needed.iter().any(|&quantity| stack.variable.measures(quantity));
            let stacks = model.stacks.iter().filter(|stack| is_needed(stack)).cloned().collect();
            let fields = standard_fields(Source { stacks, ..Source::default() });
            assert!(
                fields.iter().any(|field| field.label.variable.name == standard.name),
                "{}",
                standard.name
            );
        }
    }
}

/// The expected values are MetPy's, for 20 °C and a vapour pressure of 1500 Pa at 850 hPa.
#[test]
fn every_measure_of_humidity_gives_the_same_and_specific_humidity_comes_first() {
    let measures = [
        (SpecificHumidity, 0.011_049_42),
        (MixingRatio, 0.011_172_88),
        (RelativeHumidity, 64.2468),
        (DewPoint, 286.191_53),
    ];
    for (quantity, value) in measures {
        let mut model = Model::new(grids().remove(1), Kind::Height);
        for (quantity, value) in [(quantity, value), (Temperature, 293.15), (Pressure, 85_000.0)] {
            model.add(quantity, |_, _| value);
        }
        check(&model.fields(), "relative_humidity", 1e-3, |_, _| 64.2468);
        check(&model.fields(), "equivalent_potential_temperature", 0.1, |_, _| 341.071);
        if quantity == SpecificHumidity {
            model.add(RelativeHumidity, |_, _| 99.0);
            check(&model.fields(), "dew_point", 1e-3, |_, _| 286.1843);
        }
    }
}

#[test]
fn dry_air_has_no_dew_point_and_missing_air_has_nothing() {
    let vapour = |humidity| thermodynamics::vapour_pressure_of_specific_humidity(humidity, 1e5);
    let theta_e = |humidity| thermodynamics::equivalent_potential_temperature(250.0, vapour(humidity), 1e5);
    assert_eq!([theta_e(0.0), theta_e(-1e-7)], [250.0; 2]);
    assert!(thermodynamics::dew_point(vapour(0.0)).is_nan() && theta_e(f32::NAN).is_nan());
}
