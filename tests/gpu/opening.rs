//! The time that a dataset opens on.

use serde_json::json;
use skybrick_field::Levels;

use crate::{
    derived::datasets::{Datasets, lon_lat_grid},
    support::TIMES,
};

#[test]
fn a_radar_opens_on_its_newest_scan_and_a_model_on_its_first_time() {
    let (data, grid) = (Datasets::default(), lon_lat_grid([4, 3], 1.0));
    let levels = Levels::Height { m: vec![1000.0, 3000.0] };
    let variable = |name, units| {
        let field = |time| (time, 0, data.field(&grid, &levels, None, &|_, _, _| 1.0));
        (name, units, TIMES.map(field).into())
    };
    data.add("mosaic", 1, &[variable("reflectivity", "dBZ")]);
    // Neither names a run.
    data.add("model", 1, &[variable("reflectivity", "dBZ"), variable("temperature", "K")]);
    for (url, scene, expected) in [
        ("mosaic", json!({ "layers": [] }), TIMES[2]),
        ("mosaic", json!({ "layers": [], "time": TIMES[0] }), TIMES[0]),
        ("model", json!({ "layers": [] }), TIMES[0]),
    ] {
        assert_eq!(data.viewer(url).show(scene)["time"], expected, "{url}");
    }
}
