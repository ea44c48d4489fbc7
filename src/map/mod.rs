//! What makes a picture readable: coastlines, borders, the graticule and the vertical axis.

pub mod axis;
mod frame;
mod graticule;
mod label;
mod land;
mod outlines;
mod overlays;
mod theme;

pub use frame::{Frame, axis_foot};
use glam::{DVec2, DVec3};
pub use graticule::{angle_name, graticule_line, limits, path_line};
pub use label::{Align, Label};
pub use outlines::Outlines;
pub use overlays::Overlays;
pub use theme::Theme;

use self::{land::Land, overlays::Drawing};
use crate::{
    camera::Camera,
    space::{Rect, Space},
};

type Segment = [DVec2; 2];

/// Line segments of one colour and one width in CSS pixels.
#[derive(Clone, PartialEq)]
pub struct Stroke {
    pub segments: Vec<[[f32; 3]; 2]>,
    pub color: [f32; 4],
    pub width: f32,
}

impl Stroke {
    pub fn new(segments: impl IntoIterator<Item = [DVec3; 2]>, color: [f32; 4], width: f32) -> Self {
        Self {
            segments: segments.into_iter().map(|ends| ends.map(|end| end.as_vec3().into())).collect(),
            color,
            width,
        }
    }

    fn on_ground(segments: impl IntoIterator<Item = Segment>, color: [f32; 4], width: f32) -> Self {
        Self::new(segments.into_iter().map(|ends| ends.map(|end| end.extend(0.0))), color, width)
    }
}

/// What the map's lines depend on. It changes in steps, so that they are seldom rebuilt.
#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub theme: Theme,
    /// Shorter segments are merged.
    shortest_km: f64,
    graticule_degrees: f64,
}

impl Style {
    /// `camera` is sized in CSS pixels.
    pub fn new(theme: Theme, camera: &Camera, space: &Space) -> Self {
        let pixel_km = (camera.distance * camera.pixel_angle()).log2().round().exp2();
        let [[west, east], [south, north]] = space.lon_lat_limits();
        let least = (pixel_km * 0.7).max((east - west).max(north - south) / 80.0);
        let steps = [0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0];
        Self {
            theme,
            shortest_km: 2.0 * pixel_km,
            graticule_degrees: steps.into_iter().find(|&step| step >= least).unwrap_or(30.0),
        }
    }
}

/// The outlines on a scene's plane.
pub struct Map {
    pub rect: Rect,
    pub period: Option<f64>,
    pub land: Land,
    space: Space,
    coasts: Vec<Segment>,
    borders: Vec<Segment>,
    drawings: Vec<Drawing>,
}

impl Map {
    /// The outlines' file that suits the size of the domain.
    pub fn file_for(space: &Space) -> &'static str {
        if space.extent.size().max_element() < 1500.0 { "map-10m.bin" } else { "map-50m.bin" }
    }

    /// Without outlines, the map is a bare graticule.
    pub fn new(space: &Space, outlines: Option<&Outlines>, overlays: &Overlays) -> Self {
        let rect = space.map_rect();
        // Projecting is slow, so only points near the map are. No segment spans ten degrees.
        let [[west, east], [south, north]] = space.lon_lat_limits();
        let is_far = |&[lon, lat]: &[f32; 2]| {
            let from_middle = || skybrick_field::wrap_degrees(f64::from(lon) - (west + east) / 2.0).abs();
            !(south - 12.0..north + 12.0).contains(&lat.into()) || from_middle() > 0.7 * (east - west) + 10.0
        };
        let project = |lines: &[Vec<[f32; 2]>]| -> Vec<Segment> {
            let near = lines.iter().flat_map(|line| line.split(is_far)).filter(|run| run.len() > 1);
            near.flat_map(|run| segments_in(space, rect, run.iter().map(|point| point.map(f64::from))))
                .collect()
        };
        let coasts = outlines.map(|all| project(&all.coasts)).unwrap_or_default();
        let own_borders = overlays.borders.as_ref().map(std::slice::from_ref);
        let borders = own_borders.or(outlines.map(|all| &all.borders[..])).map(project).unwrap_or_default();
        let drawings = overlays.drawings.iter().map(|(lines, color, width)| {
            let dots =
                lines.split(|point| point[0].is_nan()).filter(|line| line.len() == 1 && !is_far(&line[0]));
            Drawing {
                segments: project(std::slice::from_ref(lines)),
                dots: dots.map(|line| space.plane(line[0].map(f64::from))).collect(),
                color: *color,
                width: *width,
            }
        });
        let drawings = drawings.collect();
        let land =
            Land::new(rect, &coasts, |point| outlines.is_some_and(|all| all.is_land(space.lon_lat(point))));
        Self { rect, period: space.period, land, space: space.clone(), coasts, borders, drawings }
    }

    pub fn strokes(&self, style: Style) -> Vec<Stroke> {
        let graticule =
            graticule::lines(&self.space, self.rect, style.graticule_degrees).flat_map(|line| line.segments);
        let mut strokes = vec![
            Stroke::on_ground(graticule, style.theme.ink(0.16), 1.0),
            Stroke::on_ground(merge_short(&self.borders, style.shortest_km), style.theme.ink(0.36), 0.8),
            Stroke::on_ground(merge_short(&self.coasts, style.shortest_km), style.theme.ink(0.72), 1.0),
        ];
        strokes.extend(self.drawings.iter().map(|drawing| drawing.stroke(style)));
        strokes
    }
}

/// The parts of a line of longitudes and latitudes that lie in `rect`.
fn segments_in(space: &Space, rect: Rect, lon_lats: impl Iterator<Item = [f64; 2]>) -> Vec<Segment> {
    let points: Vec<DVec2> = lon_lats.map(|lon_lat| space.plane(lon_lat)).collect();
    let turn = space.turn().unwrap_or(0.0);
    let mut segments = Vec::new();
    for pair in points.windows(2) {
        let a = pair[0].with_x(space.nearest_x(pair[0].x, rect.centre().x));
        let b = pair[1].with_x(space.nearest_x(pair[1].x, a.x));
        // Where a projection is cut open, neighbours on the Earth lie far apart.
        if a.distance(b) < 3000.0 {
            let copies = if (b.x - rect.centre().x).abs() > turn / 2.0 && turn > 0.0 { 2 } else { 1 };
            let shifts = [DVec2::ZERO, DVec2::X * (space.nearest_x(b.x, rect.centre().x) - b.x)];
            segments.extend(shifts[..copies].iter().filter_map(|&shift| clip([a + shift, b + shift], rect)));
        }
    }
    segments
}

pub fn clip([a, b]: Segment, rect: Rect) -> Option<Segment> {
    if a.max(b).cmplt(rect.low).any() || a.min(b).cmpgt(rect.high).any() {
        return None;
    }
    let (to_low, to_high) = ((rect.low - a) / (b - a), (rect.high - a) / (b - a));
    // Along an axis that the segment does not move on, it is inside all the way.
    let along =
        |share: DVec2, otherwise: f64| share.map(|share| if share.is_finite() { share } else { otherwise });
    let (enter, leave) =
        (along(to_low.min(to_high), 0.0).max_element(), along(to_low.max(to_high), 1.0).min_element());
    (enter.max(0.0) < leave.min(1.0)).then(|| {
        [if enter > 0.0 { a.lerp(b, enter) } else { a }, if leave < 1.0 { a.lerp(b, leave) } else { b }]
    })
}

fn merge_short(segments: &[Segment], shortest: f64) -> Vec<Segment> {
    let mut merged: Vec<Segment> = Vec::new();
    for &[a, b] in segments {
        match merged.last_mut() {
            Some([start, end]) if *end == a && start.distance(a) < shortest => *end = b,
            _ => merged.push([a, b]),
        }
    }
    merged.retain(|[a, b]| a.distance(*b) > shortest / 16.0);
    merged
}
