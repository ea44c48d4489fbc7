//! Towns, counties, the scale bar and the north mark.

use glam::DVec2;
use serde_json::{Value, json};
use skybrick_field::{Axis, Earth, Grid, Projection};
use skybrick_viewer::{Label, Offscreen, Settings};

use crate::{
    fields::{lambert, pressure_levels, regional},
    support::{Field, Files, scene},
};

const SIZE: [f64; 2] = [600.0, 400.0];
/// On a sphere of 6371 km.
const KM_PER_DEGREE: f64 = 111.195;

/// With a bare map, but for these lines of places.
fn files(grid: Grid, cities: &str, towns: &str) -> Files {
    let field = Field { grid, levels: pressure_levels(), surface: None, values: |_, _, hpa| hpa };
    let files = Files::dataset(&[("p", &[field])]);
    add_places(&files, cities, towns);
    files
}

pub fn add_places(files: &Files, cities: &str, towns: &str) {
    add_bare_map(files);
    let places = [("map-cities.bin", cities), ("map-towns.bin", towns)];
    files.contents.lock().unwrap().extend(places.map(|(name, text)| (name.into(), stored(text))));
}

/// One deflate block that is stored as it is.
fn stored(text: &str) -> Vec<u8> {
    let length = text.len() as u16;
    [&[1][..], &length.to_le_bytes(), &(!length).to_le_bytes(), text.as_bytes()].concat()
}

/// All of the map's files, with nothing in them.
pub fn add_bare_map(files: &Files) {
    let outlines = [&5_u32.to_le_bytes()[..], &stored("")].concat().repeat(288);
    let mut contents = files.contents.lock().unwrap();
    contents.extend(["10m", "50m", "counties"].map(|name| (format!("map-{name}.bin"), outlines.clone())));
    contents.extend(["cities", "towns", "airports"].map(|name| (format!("map-{name}.bin"), stored(""))));
}

/// Straight down on the ground, from where a pixel is `pixel_km` wide in a field of view of 30°.
fn from_above([lon, lat]: [f64; 2], pixel_km: f64) -> Value {
    let distance_km = pixel_km * SIZE[1] / 2.0 / 15_f64.to_radians().tan();
    let camera = json!({ "lon": lon, "lat": lat, "level": 1000, "distance_km": distance_km, "heading": 0, "pitch": 90 });
    json!({ "map": true, "camera": camera, "vertical": { "range": [1000, 200], "exaggeration": 20 }, "layers": [] })
}

fn labels(viewer: &mut Offscreen, shown: Value) -> Vec<Label> {
    viewer.show(scene(shown)).unwrap();
    viewer.viewer.snapshot().labels
}

fn find<'a>(labels: &'a [Label], text: &str) -> Option<&'a Label> {
    labels.iter().find(|label| label.text == text)
}

/// The middle of its symbol.
fn spot(label: &Label) -> DVec2 {
    DVec2::from(label.at) + (DVec2::from(label.symbol[0]) + DVec2::from(label.symbol[2])) / 2.0
}

fn has_fetched(files: &Files, name: &str) -> bool {
    files.fetched.lock().unwrap().iter().any(|fetch| fetch.path == name)
}

#[test]
fn towns_lie_at_their_places_and_are_fetched_and_named_as_the_camera_nears() {
    let files = files(
        regional(9, 7),
        "City\t\t35\t-179.5\t900\nAbroad\t\t35\t0\t900\n",
        "Village\t\t34.6\t180\t40\n",
    );
    let mut viewer = files.viewer(SIZE, Settings::default());
    let far = labels(&mut viewer, from_above([180.0, 35.0], 4.0));
    assert!(["City", "© GeoNames"].iter().all(|text| find(&far, text).is_some()));
    assert!(
        find(&far, "Village").or(find(&far, "Abroad")).is_none() && !has_fetched(&files, "map-towns.bin")
    );

    let near = labels(&mut viewer, from_above([180.0, 35.0], 0.5));
    let east = 0.5 * KM_PER_DEGREE * 35_f64.to_radians().cos();
    for (name, km) in [("City", DVec2::new(east, 0.0)), ("Village", DVec2::new(0.0, 0.4 * KM_PER_DEGREE))] {
        let found = spot(find(&near, name).unwrap());
        assert!(found.distance(DVec2::from(SIZE) / 2.0 + km / 0.5) < 0.1, "{name}: {found}");
    }
    assert_eq!(labels(&mut viewer, from_above([180.0, 35.0], 4.0)), far);
    assert!(!has_fetched(&files, "map-counties.bin"));

    let mut bare = from_above([180.0, 35.0], 0.5);
    bare["map"] = false.into();
    assert_eq!(labels(&mut viewer, bare), []);
}

#[test]
fn crowded_towns_keep_clear_of_each_other_and_of_all_other_labels() {
    let line = |n: u32| format!("Town {n}\t\t{}\t{}\t{}\n", 20 + n / 40, 160 + n % 40, 900 + n * 7 % 100);
    let files = files(regional(9, 7), &String::from_iter((0..1200).map(line)), "");
    let mut shown = from_above([180.0, 35.0], 7.0);
    shown["camera"]["pitch"] = 50.into();
    let labels = labels(&mut files.viewer(SIZE, Settings::default()), shown);
    let towns = Vec::from_iter(labels.iter().filter(|label| label.text.starts_with("Town")));
    assert!(towns.len() > 20 && labels.len() > towns.len() + 5, "{labels:?}");
    // Letters are at most 7 pixels wide on average, and 12 high.
    let ends = |label: &Label| {
        let width = 7.0 * label.text.chars().count() as f64;
        [0.0, width].map(|x| label.at[0] + x - width * label.align.before())
    };
    for (town, other) in towns.iter().flat_map(|town| labels.iter().map(move |other| (*town, other))) {
        let is_beside = ends(town)[1] < ends(other)[0] || ends(other)[1] < ends(town)[0];
        assert!(town == other || is_beside || (town.at[1] - other.at[1]).abs() > 12.0, "{town:?} {other:?}");
    }
}

#[test]
fn a_missing_or_damaged_file_is_a_notice_until_it_is_back() {
    let files = files(regional(9, 7), "City\t\t35\t180\t900\n", "Village\t\tnorth\t180\t40\n");
    let cities = files.contents.lock().unwrap().remove("map-cities.bin").unwrap();
    files.contents.lock().unwrap().get_mut("map-airports.bin").unwrap().truncate(3);
    let mut viewer = files.viewer(SIZE, Settings::default());
    assert!(find(&labels(&mut viewer, from_above([180.0, 35.0], 0.5)), "© GeoNames").is_none());
    let notices = viewer.viewer.status().notices;
    assert_eq!(notices.len(), 3);
    for (notice, file) in notices.iter().zip(["cities", "towns", "airports"]) {
        assert!(notice.to_string().contains(file), "{notice}");
    }
    files.contents.lock().unwrap().insert("map-cities.bin".into(), cities);
    viewer.viewer.send(skybrick_viewer::Command::Retry);
    assert!(find(&labels(&mut viewer, from_above([180.0, 35.0], 0.5)), "City").is_some());
}

fn grid(projection: Projection, [x, y, step]: [f64; 3]) -> Grid {
    let axis = |start| Axis::Regular { start, step, count: 9 };
    Grid::new(projection, Earth::sphere(6_371_000.0), axis(x), axis(y))
}

#[test]
fn counties_are_fetched_only_for_a_close_view_of_the_us() {
    let files = files(grid(Projection::LonLat, [-100.0, 30.0, 2.0]), "", "");
    let mut viewer = files.viewer(SIZE, Settings::default());
    for (pixel_km, is_fetched) in [(3.0, false), (0.5, true)] {
        labels(&mut viewer, from_above([-92.0, 38.0], pixel_km));
        assert_eq!(has_fetched(&files, "map-counties.bin"), is_fetched);
    }
    assert_eq!(viewer.viewer.status().notices, []);
}

fn bar_pixels(labels: &[Label], text: &str) -> f64 {
    let symbol = &find(labels, text).unwrap_or_else(|| panic!("{labels:?}")).symbol;
    symbol[2][0] - symbol[1][0]
}

#[test]
fn the_scale_bar_is_true_where_the_plane_is_not() {
    // The plane is true at 35° N.
    let stretch = 35_f64.to_radians().cos() / 48_f64.to_radians().cos();
    let mut viewer = files(regional(9, 7), "", "").viewer(SIZE, Settings::default());
    let pixels = bar_pixels(&labels(&mut viewer, from_above([180.0, 48.0], 2.0)), "100 km");
    assert!((pixels - 50.0 * stretch).abs() < 0.1, "{pixels}");
}

#[test]
fn the_north_mark_follows_the_meridian_and_not_the_grid() {
    let mut viewer = files(lambert(), "", "").viewer(SIZE, Settings::default());
    let mut shown = from_above([185.0, 35.0], 2.0);
    shown["camera"]["heading"] = 90.into();
    let labels = labels(&mut viewer, shown);
    // Facing east, north is on the left.
    let arrow = &find(&labels, "N").unwrap().symbol;
    let pointing = (DVec2::from(arrow[0]) - DVec2::from(arrow[2])).normalize();
    assert!(pointing.distance(DVec2::NEG_X) < 1e-3, "{pointing}");
}

#[test]
fn an_idealised_run_has_a_scale_bar_but_no_towns_and_no_north() {
    let plane = Projection::Cartesian { coriolis: 0.0, beta: 0.0 };
    let files = files(grid(plane, [-4e3, -4e3, 1e3]), "City\t\t0\t0\t900\n", "");
    let labels = labels(&mut files.viewer(SIZE, Settings::default()), from_above([0.0, 0.0], 0.008));
    assert!((bar_pixels(&labels, "500 m") - 62.5).abs() < 0.1);
    assert!(find(&labels, "N").is_none() && !has_fetched(&files, "map-cities.bin"));
}
