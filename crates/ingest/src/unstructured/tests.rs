//! Meshes of each model's kind, with a field that is linear in space.

use super::*;
use skybrick_field::Projection;

const SLOPE: DVec3 = DVec3::new(30.0, 50.0, -20.0);

fn remap(centres: &[DVec3]) -> Result<Arc<Remap>, Error> {
    let [lons, lats] =
        [0, 1].map(|part| Vec::from_iter(centres.iter().map(|&own| lon_lat(own)[part] as f32)));
    Remap::of([&lons, &lats])
}

/// Each point of the grid, and whether it has a value, after checking that value. A triangle is flat, so
/// it lies below the sphere, by at most half the square of its radius.
fn checked(centres: &[DVec3], radius: f64) -> (Arc<Remap>, Vec<(DVec3, bool)>) {
    let remap = remap(centres).unwrap();
    let values = Vec::from_iter(centres.iter().map(|centre| centre.dot(SLOPE) as f32));
    let nx = remap.grid.x.count();
    let point = |(at, value): (usize, f32)| {
        let place = direction(remap.grid.lon_lat([at % nx, at / nx]));
        let error = (f64::from(value) - place.dot(SLOPE)).abs();
        assert!(
            value.is_nan() || error < SLOPE.length() * radius * radius / 2.0 + 2e-5,
            "{error} at {place}"
        );
        (place, !value.is_nan())
    };
    let points = remap.plane(&values, 1).values.into_iter().enumerate().map(point).collect();
    (remap, points)
}

fn spiral(count: usize) -> Vec<DVec3> {
    let lat = |at: usize| ((2 * at + 1) as f64 / count as f64 - 1.0).asin().to_degrees();
    (0..count).map(|at| direction([at as f64 * 137.507_764, lat(at)])).collect()
}

/// CAM-SE's nodes, with those on the cube's edges repeated. Both poles and 180° have nodes.
fn cubed_sphere(elements: u32) -> Vec<DVec3> {
    let nodes =
        (0..elements).flat_map(|element| [0.0, 0.276_393, 0.723_607].map(|at| f64::from(element) + at));
    let nodes =
        nodes.chain([elements.into()]).map(|at| (90.0 * at / f64::from(elements) - 45.0).to_radians().tan());
    let face = nodes.clone().flat_map(|u| nodes.clone().map(move |v| (u, v)));
    let faces = face.flat_map(|(u, v)| [1.0, -1.0].map(|w| [[u, v, w], [v, w, u], [w, u, v]])).flatten();
    faces.map(|node| DVec3::from(node).normalize()).collect()
}

/// The side of a triangle in [`patch`], in radians: 6.4 km.
const SIDE: f64 = 1e-3;

/// The centres of ICON's triangles within 40 sides of `middle`, and each place's coordinates in sides.
fn patch(middle: [f64; 2], is_kept: impl Fn([f64; 2]) -> bool) -> (Vec<DVec3>, impl Fn(DVec3) -> [f64; 2]) {
    let up = direction(middle);
    let across = up.cross(DVec3::new(1.0, 2.0, 0.5)).normalize();
    let along = up.cross(across);
    let lattice = (-80..80).flat_map(|i| (-50..50).map(move |j| [i, j].map(f64::from)));
    let centres = lattice.flat_map(|[i, j]| [1.0, 2.0].map(|third| [i + third / 3.0, j + third / 3.0]));
    let centres = centres.map(|[i, j]| [i + j / 2.0, j * 0.75f64.sqrt()]);
    let kept = centres.filter(|&[x, y]| x.abs().max(y.abs()) < 40.0 && is_kept([x, y]));
    let centres = kept.map(|[x, y]| (up + (across * x + along * y) * SIDE).normalize()).collect();
    (centres, move |place: DVec3| [across, along].map(|axis| place.dot(axis) / place.dot(up) / SIDE))
}

#[test]
fn a_global_mesh_has_no_seam_and_no_hole() {
    for (centres, cells) in [(spiral(3000), 3000.0), (cubed_sphere(8), 3458.0), (spiral(12), 12.0)] {
        let spacing = (4.0 * std::f64::consts::PI / cells).sqrt();
        let (remap, points) = checked(&centres, 1.2 * spacing);
        let grid = &remap.grid;
        assert!(points.iter().all(|point| point.1), "{cells} cells");
        assert_eq!(
            (grid.projection, grid.wraps, grid.x.first(), grid.y.first()),
            (Projection::LonLat, true, -180.0, -90.0)
        );
        assert!((grid.y.last() - 90.0).abs() < 1e-9);
        let steps = [&grid.x, &grid.y].map(|axis| axis.mean_step().to_radians() / spacing);
        assert!(steps.iter().all(|step| (0.55..=1.0).contains(step)), "{steps:?} for {cells} cells");
    }
}

#[test]
fn a_regional_mesh_gives_nothing_in_its_bay_or_its_hole() {
    // How far a place is within an L that has a round hole.
    let depth = |[x, y]: [f64; 2]| {
        let within = [40.0 - x.abs(), 40.0 - y.abs(), (-x).max(-y), (x + 20.0).hypot(y + 20.0) - 4.0];
        within.into_iter().fold(f64::INFINITY, f64::min)
    };
    for middle in [[10.0, 50.0], [180.0, -20.0], [0.0, 90.0], [-60.0, -89.0]] {
        let (centres, on_plane) = patch(middle, |place| depth(place) > 0.0);
        let (remap, points) = checked(&centres, SIDE);
        for &(place, has_value) in &points {
            let [x, y] = on_plane(place);
            // The bay's corner is cut off within a cell.
            let least = if x.hypot(y) < 2.0 { -0.7 } else { -0.2 };
            assert!(
                if has_value { depth([x, y]) > least } else { depth([x, y]) < 1.0 },
                "{x}, {y} about {middle:?}"
            );
        }
        let cell_side = SIDE * (0.75f64.sqrt() / 2.0).sqrt();
        assert!(remap.grid.y.mean_step().to_radians() <= cell_side);
        assert!(points.len() < 2 * centres.len(), "{} points about {middle:?}", points.len());
    }
}

#[test]
fn a_slanted_strip_gets_a_grid_along_it() {
    let (centres, _) = patch([140.0, 35.0], |[x, y]| (x - 0.3 * y).abs() < 6.0);
    let (remap, points) = checked(&centres, SIDE);
    assert!(matches!(remap.grid.projection, Projection::RotatedPole { .. }));
    assert!(points.len() < 2 * centres.len(), "{} for {}", points.len(), centres.len());
}

#[test]
fn a_refined_mesh_sets_the_step_by_its_finest_cells_up_to_the_limit() {
    for (stretch, is_resolved) in [(3.0, true), (12.0, false)] {
        // Schmidt's transformation makes the cells at the north pole so many times finer.
        let refined = |centre: DVec3| {
            let [lon, lat] = lon_lat(centre);
            direction([
                lon,
                90.0 - 2.0 * (((90.0 - lat) / 2.0).to_radians().tan() / stretch).atan().to_degrees(),
            ])
        };
        let centres = Vec::from_iter(spiral(4000).into_iter().map(refined));
        let spacing = (4.0 * std::f64::consts::PI / 4000.0).sqrt();
        let (remap, points) = checked(&centres, spacing * stretch);
        assert!(points.iter().all(|point| point.1) && points.len() <= 32 * 4000);
        assert_eq!(remap.grid.y.mean_step().to_radians() <= spacing / stretch, is_resolved);
        assert_eq!(remap.remark().reason.contains("no coarser"), is_resolved);
    }
}

#[test]
fn a_missing_cell_spoils_only_its_triangles_and_a_constant_stays_exact() {
    let (mut centres, mut values) = (spiral(1000), vec![0.1; 1000]);
    (centres[7], values[7], values[500]) = (DVec3::NAN, 5.0, f32::NAN);
    let remap = remap(&centres).unwrap();
    let (plane, nx) = (remap.plane(&values, 1).values, remap.grid.x.count());
    assert!(plane.iter().any(|value| value.is_nan()));
    for (at, value) in plane.into_iter().enumerate() {
        let distance = direction(remap.grid.lon_lat([at % nx, at / nx])).distance(centres[500]);
        assert!(value == 0.1 || value.is_nan() && distance < 0.18, "{value} at {at}");
    }
}

#[test]
fn a_mesh_is_worked_out_once() {
    let [first, again, other] = [500, 500, 501].map(|count| remap(&spiral(count)).unwrap());
    assert!(Arc::ptr_eq(&first, &again) && !Arc::ptr_eq(&first, &other));
}

#[test]
fn centres_that_make_no_surface_are_refused() {
    let line = Vec::from_iter((0..50u8).map(f32::from));
    let cases: [[&[f32]; 2]; 7] = [
        [&[], &[]],
        [&[0.0, 1.0, 0.0], &[0.0, 0.0, 1.0]],
        [&[3.0; 50], &[4.0; 50]],
        [&line, &[0.0; 50]],
        [&line, &[45.0; 50]],
        [&line, &[f32::NAN; 50]],
        [&line, &[91.0; 50]],
    ];
    for centres in cases {
        let refusal = Remap::of(centres).err().expect("a refusal").to_string();
        assert!(refusal.contains("its mesh cannot be used"), "{refusal}");
    }
}
