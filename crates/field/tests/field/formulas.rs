//! The language of formulas, and their derivatives against those of known fields.

use skybrick_field::{
    Axis, Earth, Grid, Projection, VerticalAxis,
    formula::{Block, Catalogue, Fault, Formula, Given, NAMED, Operand},
};

const RADIUS_M: f64 = 6_371_229.0;
const LEVELS: usize = 12;

fn compile(text: &str) -> Result<Formula, Fault> {
    let find = |name: &str, dataset: Option<&str>| {
        let units = match name {
            _ if dataset.is_some_and(|id| id != "old") => return None,
            "t" | "temperature" | "potential_temperature" | "2t" => "K",
            "u" | "v" | "eastward_wind" | "northward_wind" => "m s**-1",
            "geopotential_height" => "gpm",
            "relative_vorticity" => "1/s",
            "relative_humidity" => "%",
            "msl" => "hPa",
            "q" => "g/kg",
            _ => return None,
        };
        Some(Operand { units: units.into(), conversion: [1.0, 0.0], is_flat: ["2t", "msl"].contains(&name) })
    };
    Formula::compile(text, &Catalogue { axis: VerticalAxis::Pressure, find: &find })
}

#[test]
fn units_follow_from_those_of_the_variables() {
    for (text, units, is_flat) in [
        ("= t − “2t”", "K", false),
        ("msl - 1000 hPa", "Pa", true),
        ("ddx(t)[850 hPa]", "K m-1", true),
        ("ddp(t)", "K Pa-1", false),
        ("column(q)", "kg m-2", true),
        ("sqrt(u^2 + v^2) > 20 kt", "", false),
        ("(t - t[-6 h]) / 6h", "K s-1", false),
        ("u[320 K] - u[old][320 K]", "m s-1", true),
        ("relative_humidity - 50", "%", false),
        ("frontogenesis", "K m-1 s-1", false),
        ("ellrod_index", "s-2", false),
        ("richardson_number", "", false),
        ("icing_index", "%", false),
    ] {
        let formula = compile(text).unwrap_or_else(|fault| panic!("{text}: {fault:?}"));
        assert_eq!((&*formula.units, formula.is_flat), (units, is_flat), "{text}");
    }
    assert!(NAMED.iter().all(|(name, _)| compile(name).is_ok()));
}

#[test]
fn an_error_names_its_place_in_the_text() {
    for (text, at, words) in [
        ("= t + u", 5, "K and m s-1"),
        ("= pressure < 500", 12, "Pa and a plain number"),
        ("= t * tt", 7, "no variable tt"),
        ("= 2t - t", 3, "\"2t\""),
        ("= (t + t", 9, ") is missing"),
        ("= t t", 5, "operator"),
        ("= t +", 6, "a number or a name"),
        ("= eval(t)", 3, "no function eval"),
        ("= msl[500 hPa]", 7, "no levels"),
        ("= t[500]", 5, "such as 500 hPa"),
        ("= t[new]", 3, "dataset \"new\""),
        ("= log(t)", 3, "plain number, not K"),
        ("= t ^ u", 5, "exponent"),
        ("= 1 + 2", 1, "needs a variable"),
        ("= level_mean(u * v)", 3, "one of the dataset's variables"),
        ("= ddx(ddx(ddx(ddx(t))))", 1, "at most 3"),
        (&"(".repeat(900), 25, "nest"),
        (&"t+".repeat(600), 1001, "1000 characters"),
        (&format!("t{}", "*t".repeat(400)), 256, "128 steps"),
    ] {
        let Fault { at: own, cause } = compile(text).unwrap_err();
        assert!(own == at && cause.contains(words), "{text}: {own}: {cause}");
    }
}

#[test]
fn no_text_makes_it_panic() {
    let pieces = [
        "t",
        "u",
        "msl",
        "(",
        ")",
        "[",
        "]",
        ",",
        "+",
        "-",
        "*",
        "^",
        "<",
        "\"",
        "1",
        "e",
        ".",
        " hPa",
        " K",
        " h",
        "°",
        "ddx(",
        "ddz(",
        "column(",
        "min(",
        "anomaly(",
        "divergence(",
        "pressure",
        "coriolis",
    ];
    let (mut random, grid, mut evaluated) = (fastrand::Rng::with_seed(1), lon_lat(3), 0);
    for _ in 0..300_000 {
        let text = String::from_iter((0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]));
        if let Ok(formula) = compile(&text) {
            let values = evaluate(&formula, &grid, &|_, _| 1.0);
            assert_eq!(values.len(), 9 * if formula.is_flat { 1 } else { LEVELS }, "{text}");
            evaluated += 1;
        }
    }
    assert!(evaluated > 1000, "{evaluated}");
}

fn lon_lat(count: usize) -> Grid {
    let axis = |start| Axis::Regular { start, step: 0.5, count };
    Grid::new(Projection::LonLat, Earth::sphere(RADIUS_M), axis(170.0), axis(50.0))
}

/// A longitude and a latitude in radians, and Pa. The levels slope, as over mountains.
fn points(grid: &Grid) -> Vec<[f64; 3]> {
    let nx = grid.x.count();
    let point = |n: usize| {
        let [lon, lat] = grid.lon_lat([n % nx, n / nx % grid.y.count()]).map(f64::to_radians);
        let hills =
            1.0 + 0.03 * (9.0 * lat.cos() * lon.cos()).sin() + 0.03 * (7.0 * lat.cos() * lon.sin()).sin();
        [lon, lat, hills * (95_000.0 - 6000.0 * (n / grid.point_count()) as f64)]
    };
    (0..LEVELS * grid.point_count()).map(point).collect()
}

fn evaluate(formula: &Formula, grid: &Grid, field: &dyn Fn(&str, [f64; 3]) -> f64) -> Vec<f32> {
    let points = points(grid);
    let inputs = formula.inputs.iter().map(|(input, is_flat)| {
        let own = if *is_flat { &points[..grid.point_count()] } else { &points };
        own.iter().map(|&point| field(&input.variable, point) as f32).collect()
    });
    let given = Given {
        grid: grid.clone(),
        axis: VerticalAxis::Pressure,
        coordinate: points.iter().map(|point| point[2] as f32).collect(),
        is_sloping: true,
        ground: vec![80_000.0; grid.point_count()],
        inputs: inputs.collect(),
        headings: Vec::new(),
    };
    Block::new(given).evaluate(formula)
}

/// The wind is the gradient of x = cos(lat) cos(lon), plus a turning about the Earth's axis, and grows upward.
#[test]
fn derivatives_are_at_constant_pressure_and_toward_east_and_north_on_any_grid() {
    let side = Axis::Regular { start: -1.01e6, step: 5e4, count: 41 };
    let polar = Projection::PolarStereographic { central_lon: -105.0, true_lat: 60.0 };
    let strength = |pa: f64| 60.0 - pa / 2000.0;
    let field = |name: &str, [lon, lat, pa]: [f64; 3]| match name {
        "u" => strength(pa) * (lat.cos() - lon.sin()),
        "v" => -strength(pa) * lat.sin() * lon.cos(),
        _ => 30.0 * lat.cos() * lon.cos() + pa / 2000.0,
    };
    let rate = |pa: f64| strength(pa) / RADIUS_M;
    type Exact<'a> = &'a dyn Fn([f64; 3]) -> f64;
    let cases: [(&str, f64, Exact); 8] = [
        ("ddx(t)", 5e-6, &|[lon, ..]| -30.0 * lon.sin() / RADIUS_M),
        ("ddy(t)", 5e-6, &|[lon, lat, _]| -30.0 * lat.sin() * lon.cos() / RADIUS_M),
        ("ddp(t)", 5e-4, &|_| 5e-4),
        ("divergence(u, v)", 5e-6, &|[lon, lat, pa]| -2.0 * rate(pa) * lat.cos() * lon.cos()),
        ("vorticity(u, v)", 5e-6, &|[_, lat, pa]| 2.0 * rate(pa) * lat.sin()),
        ("hypot(stretching(u, v), shearing(u, v))", 5e-6, &|_| 0.0),
        ("t[600 hPa]", 10.0, &|[lon, lat, _]| 30.0 * lat.cos() * lon.cos() + 30.0),
        ("coriolis / sin(latitude)", 1e-6, &|_| 1.458_423e-4),
    ];
    for grid in [lon_lat(41), Grid::new(polar, Earth::sphere(RADIUS_M), side.clone(), side)] {
        for (text, size, exact) in cases {
            let text = if text.starts_with("coriolis") {
                format!("{text} + 0 * msl / 1 Pa / 1 s")
            } else {
                text.into()
            };
            for (own, point) in
                evaluate(&compile(&text).unwrap(), &grid, &field).into_iter().zip(points(&grid))
            {
                assert!((f64::from(own) - exact(point)).abs() < 0.01 * size, "{text} at {point:?}: {own}");
            }
        }
        // From the ground at 800 hPa to the top level.
        let tops = &points(&grid)[(LEVELS - 1) * grid.point_count()..];
        for (own, top) in evaluate(&compile("column(q)").unwrap(), &grid, &|_, _| 2.0).into_iter().zip(tops) {
            assert!((f64::from(own) - 0.002 * (80_000.0 - top[2]) / 9.806_65).abs() < 1e-3, "{own}");
        }
    }
}

/// u = a·x and v = b·x, with x from the meridian of 0°, near the equator, on a grid whose axes are turned.
#[test]
fn deformation_is_split_along_east_and_north() {
    let axis = |start| Axis::Regular { start, step: 1e4, count: 5 };
    let polar = Projection::PolarStereographic { central_lon: -30.0, true_lat: 60.0 };
    let [x, y] = polar.forward(Earth::sphere(RADIUS_M), [0.0, 0.0]);
    let grid = Grid::new(polar, Earth::sphere(RADIUS_M), axis(x - 2e4), axis(y - 2e4));
    let field = |name: &str, [lon, ..]: [f64; 3]| RADIUS_M * lon * if name == "u" { 3e-5 } else { 1e-5 };
    for (text, exact) in [("stretching(u, v)", 3e-5), ("shearing(u, v)", 1e-5)] {
        assert!(
            evaluate(&compile(text).unwrap(), &grid, &field).iter().all(|own| (own - exact).abs() < 1e-7),
            "{text}"
        );
    }
}

#[test]
fn the_icing_index_peaks_in_saturated_air_at_minus_7_degrees() {
    for (celsius, humidity, index) in
        [(-7.0, 104.0, 100.0), (-3.5, 75.0, 37.5), (1.0, 100.0, 0.0), (-20.0, 30.0, 0.0)]
    {
        let field = |name: &str, _| if name == "temperature" { 273.15 + celsius } else { humidity };
        assert!((evaluate(&compile("icing_index").unwrap(), &lon_lat(2), &field)[0] - index).abs() < 0.01);
    }
    assert!(evaluate(&compile("icing_index").unwrap(), &lon_lat(2), &|_, _| f64::NAN)[0].is_nan());
}
