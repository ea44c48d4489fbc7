//! The shader's exact sampler against the one in `f64`. Picking on a slice reads the first.

use serde_json::json;
use skybrick_field::{Altitude, Grid, Place};
use skybrick_viewer::{Offscreen, Settings};

use crate::{
    fields::{global, jet, lambert, mountains, on_each_level_type, reduced, regional, without_holes},
    support::{Field, Files, scene},
};

/// Less than half the bricks' own step, with room for a place that is rounded to `f32`.
const WITHIN: f64 = 0.004;
const SIZE: [f64; 2] = [120.0, 90.0];

/// `probe` does not hide what is under the ground on pressure levels; the picture does.
fn expected(viewer: &mut Offscreen, field: &Field, place: Place) -> Option<f64> {
    let Altitude::PressureHpa(hpa) = place.altitude else { unreachable!() };
    let is_buried = |&(column, weight): &([usize; 2], f64)| {
        let [lon, lat] = field.grid.lon_lat(column);
        weight > 0.0 && mountains(lon, lat) < hpa
    };
    viewer
        .probe("field", place)
        .unwrap()
        .filter(|_| !field.grid.stencil([place.lon, place.lat]).unwrap().iter().any(is_buried))
}

/// `plane` is the grid of the scene.
fn compare(plane: &Grid, grid: &Grid) {
    for (name, field) in on_each_level_type(grid, jet) {
        // Where the field is missing a pick has no place, so a field without holes gives it.
        let ruler = without_holes(plane.clone(), |_, _, _| 1.0);
        let files = Files::dataset(&[("ruler", &[ruler]), ("field", std::slice::from_ref(&field))]);
        let mut viewer = files.viewer(SIZE, Settings { full_resolution: true, ..Settings::default() });
        let (mut values, mut missing) = (0, 0);
        for (axis, at, pitch) in [("level", 410.0, 90.0), ("level", 850.0, 90.0), ("lat", 35.4, 5.0)] {
            let mut picks = |variable: &str| {
                let camera =
                    json!({ "lon": 180, "lat": 35, "distance_km": 6000, "heading": 0, "pitch": pitch });
                let layer = json!({ "type": "slice", "variable": variable, "axis": axis, "at": at, "range": [0, 70] });
                let vertical = json!({ "range": [1080, 50], "exaggeration": 130 });
                viewer
                    .show(scene(json!({ "camera": camera, "vertical": vertical, "layers": [layer] })))
                    .unwrap();
                (0..130)
                    .map(|n| viewer.pick([4.3 + 9.1 * f64::from(n % 13), 3.7 + 9.1 * f64::from(n / 13)]))
                    .collect::<Vec<_>>()
            };
            let (places, picked) = (picks("ruler"), picks("field"));
            for (ruler, pick) in
                places.into_iter().zip(picked).filter_map(|(ruler, pick)| Some((ruler?, pick)))
            {
                let place = pick.map_or(ruler.place, |pick| pick.place);
                match (pick.map(|pick| pick.value), expected(&mut viewer, &field, place)) {
                    (Some(shader), Some(exact)) if (shader - exact).abs() <= WITHIN => values += 1,
                    (None, None) => missing += 1,
                    (shader, exact) => {
                        panic!("{name} levels at {place:?}: the shader has {shader:?}, not {exact:?}")
                    }
                }
            }
        }
        assert!(
            values > 60 && missing > 20,
            "{name} levels: only {values} values and {missing} missing places"
        );
    }
}

#[test]
fn on_a_regional_grid_across_180_degrees() {
    compare(&regional(81, 61), &regional(81, 61));
}

#[test]
fn across_the_seam_of_a_global_grid() {
    compare(&global(144), &global(144));
}

#[test]
fn on_a_reduced_grid_with_uneven_rows() {
    compare(&reduced(), &reduced());
}

#[test]
fn on_a_grid_of_another_projection() {
    compare(&regional(81, 61), &lambert());
}
