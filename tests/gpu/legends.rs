//! What legends say, in English.

use serde_json::{Value, json};
use skybrick_field::Levels;
use skybrick_viewer::Legend;

use crate::{
    derived::datasets::{Datasets, lon_lat_grid, pressure_levels, single},
    support::TIMES,
};

/// Of an ensemble's `t` in K with the 2-D `t@tropopause`, shown in °C and flight levels.
fn legends(layers: Value) -> Vec<Legend> {
    let (data, grid) = (Datasets::default(), lon_lat_grid([11, 6], 1.0));
    let levels = pressure_levels([850, 500, 300, 100].into_iter());
    let field = |member| {
        let value = |lon, _, hpa| 200.0 + lon + hpa / 10.0 + f64::from(member);
        (TIMES[0], member, data.field(&grid, &levels, None, &value))
    };
    let flat = data.field(&grid, &Levels::Surface, None, &|lon, _, _| 210.0 + lon);
    data.add("run", 2, &[("t", "K", vec![field(0), field(1)]), single("t@tropopause", "K", flat)]);
    let mut viewer = data.viewer("run");
    let units = json!({ "temperature": "C", "altitude": "FL" });
    viewer.show(json!({ "units": units, "datasets": { "d2": "run" }, "layers": layers }));
    viewer.0.viewer.snapshot().legends
}

fn words(legend: &Legend) -> String {
    format!("{} | {} | {}", legend.name, legend.value, legend.note).replace('\u{a0}', " ")
}

#[test]
fn a_legend_names_the_statistic_the_surface_and_the_limits() {
    let condition = json!({ "variable": "t", "range": [253.15, 273.15] });
    let legends = legends(json!([
        { "type": "slice", "variable": "t", "at": 500, "statistic": "above", "threshold": 253.15, "minus": "d2" },
        { "type": "slice", "variable": "t", "axis": "lon", "at": 5, "statistic": "spread", "filter": [0.5, 1e20] },
        { "type": "contours", "variable": "t", "at": 500, "interval": 2, "member": 1, "filter": [-1e20, 263.15] },
        { "variable": "t", "value": 263.15, "where": condition, "filter": [0, 1] },
        { "type": "volume", "variable": "t", "hidden": true },
        { "type": "slice", "variable": "t@tropopause", "opacity": 0.4 },
    ]));
    // ICAO's standard atmosphere has 500 hPa at 18,289 ft.
    let expected = [
        "Probability: t > −20 °C difference · FL183 | % | From 2 members · Minus run · run",
        "t · Spread · 5°E | °C | ≥ 0.5 °C · From 2 members",
        "t | FL183 | Every 2 °C · ≤ −10 °C · Member 1",
        "t | −10 °C | Where: t −20 to 0 °C",
        "t@tropopause · tropopause | °C | Opacity 40 %",
    ];
    assert_eq!(Vec::from_iter(legends.iter().map(words)), expected);
    assert_eq!(legends[4].layer, 5);
}

#[test]
fn a_bar_ascends_in_the_unit_shown_and_has_round_numbers_of_it() {
    let palette = json!([[0, "#000000"], [1, "#c80000"]]);
    let legends = legends(json!([
        { "type": "slice", "variable": "t", "palette": palette, "range": [258.15, 278.15], "interval": 10 },
        // FL450 and FL250 in ICAO's standard atmosphere.
        { "variable": "t", "value": 240, "color_by": "altitude", "palette": palette, "range": [147.48, 376.01] },
    ]));
    let [banded, heights] = [0, 1].map(|n| &legends[n].bars[0]);
    let ticks = [banded, heights].map(|bar| Vec::from_iter(bar.ticks.iter().map(|tick| tick.1.as_str())));
    assert_eq!(ticks, [["−15", "−10", "−5", "0", "5"], ["250", "300", "350", "400", "450"]]);
    // The bands end at −10 and 0 °C, and their middles are at 0, 1/2 and 1 of the palette.
    assert_eq!(
        [0.24, 0.26, 0.74, 0.76].map(|share| banded.color_at(share).unwrap().0[0]),
        [0, 100, 100, 200]
    );
    // FL300 is at 300.90 hPa.
    assert!((heights.ticks[1].0 - (376.01 - 300.90) / (376.01 - 147.48)).abs() < 1e-3);
    assert_eq!([0.0, 1.0].map(|share| heights.color_at(share).unwrap().0[0]), [200, 0]);
}
