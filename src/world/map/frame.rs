//! The box around the scene, its vertical axis, and the labels of both. They follow the camera.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Align, Label, Map, Stroke, Style, axis, graticule};
use crate::{
    scene::Units,
    world::{
        camera::Camera,
        space::{Height, Rect, Space},
    },
};

/// Between two labels, in CSS pixels.
const GAP: DVec2 = DVec2::new(12.0, 2.0);

/// The sine of the greatest pitch, 80°, at which a plane has an axis.
const STEEPEST: f64 = 0.985;

pub struct Frame {
    /// The part of the plane that the map fills.
    pub rect: Rect,
    pub behind: [Stroke; 2],
    pub in_front: [Stroke; 1],
    pub labels: Vec<Label>,
}

struct Labels<'a> {
    camera: &'a Camera,
    placed: Vec<Label>,
}

impl Labels<'_> {
    fn add(&mut self, text: String, point: DVec3, offset: DVec2, align: Align) {
        let label = |at| Label { faint: align == Align::Centre, ..Label::new(text, at + offset, align) };
        let label = self.camera.project(point).map(label);
        self.placed.extend(label.filter(|label| label.fits(self.camera.size, &self.placed, GAP)));
    }
}

impl Frame {
    /// `camera` is sized in CSS pixels.
    pub fn new(map: &Map, camera: &Camera, height: Height, style: Style, units: Units) -> Self {
        let rect = map.space.shown_around(camera.target.xy());
        let (top, eye) = (height.top_z(), camera.eye().xy());
        // The globe has no edges.
        let edges = &rect.edges()[..if camera.globe.is_some() { 0 } else { 4 }];
        let is_far = |[a, b]: &[DVec2; 2]| !camera.is_chart && (*b - *a).perp_dot(eye - *a) > 0.0;

        let (mut labels, mut ticks) = (Labels { camera, placed: Vec::new() }, Vec::new());
        let (pole, altitude) = (axis_foot(camera, rect, top), axis::altitude(units, height.axis));
        if let Some(pole) = pole {
            labels.add(altitude.name().into(), pole.extend(top), DVec2::new(-9.0, -18.0), Align::End);
            let ends = camera.project(pole.extend(0.0)).zip(camera.project(pole.extend(top)));
            for (level, number) in axis::ticks(height, altitude, ends.map_or(400.0, |(a, b)| a.distance(b))) {
                labels.add(number, pole.extend(height.z(level)), DVec2::new(-9.0, 0.0), Align::End);
                ticks.push(height.z(level));
            }
        }
        for line in
            graticule::lines(&map.space, rect, style.graticule_degrees).take_while(|_| !edges.is_empty())
        {
            for edge in edges.iter().filter(|[a, b]| (*b - *a).normalize().dot(camera.axes()[0].xy()) > -0.5)
            {
                label_crossing(&mut labels, &map.space, &line, *edge);
            }
        }

        let level = |z: f64, edge: [DVec2; 2]| edge.map(|end| end.extend(z));
        let walls = edges.iter().copied().filter(is_far);
        let rulings = walls.clone().flat_map(|edge| ticks.iter().map(move |&z| level(z, edge)));
        let uprights = walls.clone().flatten().map(|corner| [0.0, top].map(|z| corner.extend(z)));
        let floor = edges.iter().copied().map(|edge| level(0.0, edge));
        let outline = floor.chain(walls.map(|edge| level(top, edge))).chain(uprights);
        let tick = |foot: DVec3| {
            let bent = camera.bent(foot);
            [foot, foot - camera.stretch(foot).inverse() * camera.axes()[0] * 5.0 * camera.pixel_km_at(bent)]
        };
        let axis = pole.into_iter().flat_map(|pole| {
            ticks.iter().map(move |&z| tick(pole.extend(z))).chain([[0.0, top].map(|z| pole.extend(z))])
        });
        Self {
            rect,
            behind: [
                Stroke::new(rulings, style.theme.ink(0.11), 1.0),
                Stroke::new(outline, style.theme.ink(0.24), 1.0),
            ],
            in_front: [Stroke::new(axis, style.theme.ink(0.85), 1.2)],
            labels: labels.placed,
        }
    }
}

/// Where the axis stands: on the leftmost corner, which hides nothing, else at the left of the view, or on the
/// globe's rim. Seen from above it would be a stray line, so there is none.
pub fn axis_foot(camera: &Camera, map: Rect, top: f64) -> Option<DVec2> {
    let screen = Rect { low: DVec2::new(30.0, 0.0), high: camera.size };
    let ends = |corner: DVec2| [0.0, top].map(|z| camera.project(corner.extend(z)).unwrap_or(DVec2::MIN));
    let is_in_view = |corner: &DVec2| ends(*corner).into_iter().all(|at| screen.contains(at));
    let (left, is_slanted) = (camera.size.x * 0.45 - 48.0, camera.axes()[2].z > -STEEPEST);
    if let Some(globe) = camera.globe.filter(|_| !camera.is_chart) {
        // A line of sight grazes the globe this far from the point under the eye.
        let (outward, [right, up, _]) = (camera.eye() - globe.centre(), camera.axes());
        let angle = 0.97 * (globe.radius / outward.length()).min(1.0).acos();
        let toward = (0.8 * up - 0.6 * right).reject_from(outward).normalize();
        let rim = globe.centre() + (outward.normalize() * angle.cos() + toward * angle.sin()) * globe.radius;
        let near_rim = globe.unbent(rim).xy();
        let aside = camera.hit([camera.size.x / 2.0 - left, camera.size.y / 2.0], camera.target.z);
        return Some(near_rim).filter(is_in_view).or(aside.filter(|_| is_slanted).map(DVec3::xy));
    }
    let leftmost = map.corners().into_iter().min_by(|a, b| ends(*a)[0].x.total_cmp(&ends(*b)[0].x));
    let aside = camera.target - camera.axes()[0] * camera.pixel_km() * left;
    is_slanted.then(|| leftmost.filter(is_in_view).unwrap_or(aside.xy()))
}

/// Names a meridian or parallel just outside the edge where it leaves the map.
fn label_crossing(labels: &mut Labels, space: &Space, line: &graticule::Line, [a, b]: [DVec2; 2]) {
    let outward = -(b - a).perp().normalize();
    let is_on_edge = |point: DVec2| (point - a).dot(outward).abs() < 2e-5 * a.distance(b);
    let leaves = |&&[from, to]: &&[DVec2; 2]| {
        is_on_edge(from) != is_on_edge(to) && (to - from).normalize().dot(outward).abs() > 0.6
    };
    let Some(&point) = line.segments.iter().filter(leaves).flatten().find(|&&point| is_on_edge(point)) else {
        return;
    };
    let [here, beyond] =
        [point, point + outward * 1e-3 * a.distance(b)].map(|point| labels.camera.project(point.extend(0.0)));
    if let Some((here, beyond)) = here.zip(beyond) {
        let reach = DVec2::new(if space.km_per_degree().is_some() { 44.0 } else { 24.0 }, 12.0);
        let name = graticule::coordinate_name(space.km_per_degree(), line.degrees, line.is_meridian);
        labels.add(name, point.extend(0.0), (beyond - here).normalize_or_zero() * reach, Align::Centre);
    }
}
