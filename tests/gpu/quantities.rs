//! Each quantity in its customary name, unit, palette and interval, however a file spells it.

use serde_json::{Value, json};
use skybrick_field::Levels;

use crate::derived::datasets::{Asker, Datasets, lon_lat_grid, near, pressure_levels, single};

/// One variable that rises from `low` to `high` over 40° of longitude.
fn ramp(name: &str, units: &str, levels: &Levels, [low, high]: [f64; 2]) -> Asker {
    let (data, grid) = (Datasets::default(), lon_lat_grid([41, 21], 1.0));
    let field = data.field(&grid, levels, None, &|lon, _, _| low + (high - low) * lon / 40.0);
    data.add("run", 1, &[single(name, units, field)]);
    data.viewer("run")
}

fn first_layer(viewer: &mut Asker, layer: Value) -> Value {
    viewer.show(json!({ "layers": [layer] }))["layers"][0].clone()
}

#[test]
fn a_variable_is_shown_in_its_customary_unit_unless_another_is_chosen() {
    // A knot is 1852 m in an hour, and standard gravity is 9.80665 m/s².
    let cases = [
        ("tp", "m", 2.672e-4, "0.2672 mm", None),
        ("tp", "kg m**-2", 3.0, "3 mm", None),
        ("prate", "kg m**-2 s**-1", 1e-3, "3.6 mm/h", None),
        ("prate", "m s-1", 1e-6, "3.6 mm/h", None),
        ("specific_humidity_ml", "kg kg**-1", 0.012, "12 g/kg", None),
        ("prmsl", "Pa", 100_400.0, "1004 hPa", None),
        ("PB", "Pa", 85_000.0, "850 hPa", None),
        ("gh@tropopause", "gpm", 5520.0, "552 dam", None),
        ("z", "m**2 s**-2", 5520.0 * 9.80665, "552 dam", None),
        ("orography", "m", 800.0, "800 m", None),
        ("relative_vorticity", "1/s", 1.2e-4, "12 ×10⁻⁵ s⁻¹", None),
        ("relative_humidity_2m", "1", 0.8, "80 %", None),
        ("2t", "K", 253.15, "253.15 K", Some("−20 °C")),
        ("wind_speed", "m/s", 18.52, "18.52 m/s", Some("36 kt")),
        ("air_potential_temperature", "K", 300.0, "300 K", None),
        ("temperature_anomaly", "K", 2.0, "2 K", None),
        ("lifted_index", "K", -4.0, "−4 K", None),
        ("upward_wind", "m/s", 2.0, "2 m/s", None),
        ("radial_velocity", "m/s", 18.52, "18.52 m/s", Some("36 kt")),
        ("unheard_of", "K", 253.15, "253.15 K", Some("−20 °C")),
    ];
    for (name, units, value, customary, chosen) in cases {
        let mut viewer = ramp(name, units, &Levels::Surface, [0.0, 1.0]);
        let choices = [json!({}), json!({ "speed": "kt", "temperature": "C" })];
        for (units, expected) in choices.iter().zip([customary, chosen.unwrap_or(customary)]) {
            viewer.show(json!({ "units": units, "layers": [{ "type": "slice", "hidden": true }] }));
            assert_eq!(viewer.0.viewer.status().layers[0].about.shown.label(value), expected, "{name}");
        }
    }
}

#[test]
fn defaults_are_round_in_the_unit_shown() {
    let levels = pressure_levels([850, 500, 300].into_iter());
    // From 0 to 126.3 kt, of which 95 % are 120.
    let mut wind = ramp("wind_speed", "m/s", &levels, [0.0, 65.0]);
    let knots = |value: &Value| json!(value.as_f64().unwrap() * 3600.0 / 1852.0);
    assert_eq!(first_layer(&mut wind, json!({}))["layer"]["value"], 62.0);
    let in_knots = wind.show(json!({ "units": { "speed": "kt" }, "layers": [{}] }));
    near(&knots(&in_knots["layers"][0]["layer"]["value"]), 120.0, 1e-4);

    // From −42.5 to 22.5 °C.
    let mut heat = ramp("temperature", "K", &levels, [230.65, 295.65]);
    assert_eq!(first_layer(&mut heat, json!({}))["layer"]["value"], 273.15);
}

#[test]
fn contours_have_the_customary_interval_unless_it_makes_too_few_or_too_many() {
    for (name, units, range, expected) in [
        ("msl", "Pa", [98_000.0, 101_000.0], "Sea-level pressure: Every 4 hPa"),
        ("msl", "Pa", [100_000.0, 100_600.0], "Sea-level pressure: Every 0.5 hPa"),
        ("z", "m2 s-2", [50_000.0, 57_000.0], "Geopotential height: Every 4 dam"),
        ("zg", "m", [0.0, 16_000.0], "Geopotential height: Every 100 dam"),
    ] {
        let mut viewer = ramp(name, units, &Levels::Surface, range);
        first_layer(&mut viewer, json!({ "type": "contours" }));
        let legend = &viewer.0.viewer.snapshot().legends[0];
        let name = legend.name.to_string();
        assert_eq!(format!("{}: {}", name.split(" · ").next().unwrap(), legend.note), expected);
    }
}

#[test]
fn rain_is_clear_where_it_is_dry_in_any_unit() {
    for (name, units, millimetre) in
        [("tp", "m", 1e-3), ("tp", "kg m-2", 1.0), ("prate", "kg m-2 s-1", 1.0 / 3600.0)]
    {
        let mut viewer = ramp(name, units, &Levels::Surface, [0.0, 0.2 * millimetre]);
        first_layer(&mut viewer, json!({ "type": "slice" }));
        let snapshot = viewer.0.viewer.snapshot();
        let (status, bar) = (&snapshot.status.layers[0], &snapshot.legends[0].bars[0]);
        let ticks = Vec::from_iter(bar.ticks.iter().map(|tick| tick.1.as_str()));
        assert_eq!(ticks, ["0.1", "0.5", "1", "2", "5", "10", "20", "50", "100"]);

        // The legend has the colour that the GPU's table has, on both sides of each step.
        let [low, high] = status.range.unwrap();
        let colors = status.layer.transfer([low, high]).unwrap().colors();
        for (share, label) in &bar.ticks {
            for side in [-0.01, 0.01] {
                let value = (label.parse::<f64>().unwrap() + side) * millimetre;
                let [red, green, blue, alpha] = colors[((value - low) / (high - low) * 2048.0) as usize];
                let drawn = (alpha > 0).then_some([red, green, blue]);
                assert_eq!(drawn, bar.color_at(share + side).map(|color| color.0), "{label} {units}");
                assert_eq!(drawn.is_none(), value < 0.1 * millimetre, "{label} {units}");
            }
        }
    }
}
