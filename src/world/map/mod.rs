//! What makes a picture readable: coastlines, borders, places, the graticule and the vertical axis.

mod atlas;
pub mod axis;
pub mod compass;
pub mod counties;
mod drape;
mod frame;
mod graticule;
mod label;
mod land;
mod outlines;
mod overlays;
pub mod places;
mod theme;

use std::rc::Rc;

pub use atlas::Atlas;
pub use drape::{DRAPE_TABLE_SIDE, Drape};
pub use frame::{Frame, axis_foot};
use glam::{DVec2, DVec3};
pub use graticule::{coordinate_name, graticule_line, graticule_places, limits, path_line};
pub use label::{Align, Label};
pub use outlines::Outlines;
pub use overlays::{Look, Overlay, Overlays};
pub use theme::Theme;

use self::{atlas::Vicinity, overlays::Drawing};
use super::{
    camera::Camera,
    space::{Rect, Space},
};

pub type Segment = [DVec2; 2];

/// Line segments of one colour and one width in CSS pixels.
#[derive(Clone, PartialEq)]
pub struct Stroke {
    pub segments: Vec<[[f32; 3]; 2]>,
    pub color: [f32; 4],
    pub width: f32,
}

impl Stroke {
    pub fn new(segments: impl IntoIterator<Item = [DVec3; 2]>, color: [f32; 4], width: f32) -> Self {
        let segments = segments.into_iter().map(|ends| ends.map(|end| end.as_vec3().into())).collect();
        Self { segments, color, width }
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
        let pixel_km = camera.pixel_km().log2().round().exp2();
        let [[west, east], [south, north]] = space.map_limits();
        let least = (pixel_km * 0.7).max((east - west).max(north - south) / 80.0);
        Self { theme, shortest_km: 2.0 * pixel_km, graticule_degrees: graticule::step(space, least) }
    }

    /// Whether a county is some tens of pixels across.
    pub fn has_counties(self) -> bool {
        self.shortest_km <= 2.0
    }
}

/// The outlines and a host's lines on a scene's plane.
pub struct Map {
    pub rect: Rect,
    pub period: Option<f64>,
    pub atlas: Rc<Atlas>,
    /// Empty until a view has needed them.
    pub counties: Rc<[Segment]>,
    pub space: Space,
    own_borders: Option<Vec<Segment>>,
    pub drawings: Vec<Drawing>,
    /// Which of the host's drawings it has.
    pub validity: Vec<bool>,
}

impl Map {
    /// The outlines' file that suits the size of the domain.
    pub fn file_for(space: &Space) -> &'static str {
        if space.map_rect().size().max_element() < 1500.0 { "map-10m.bin" } else { "map-50m.bin" }
    }

    /// With an empty atlas, the map is a bare graticule. Off the Earth it is one whatever the atlas.
    pub fn new(space: &Space, atlas: Rc<Atlas>, overlays: &Overlays, validity: Vec<bool>) -> Self {
        let vicinity = Vicinity::of(space);
        Self {
            rect: space.map_rect(),
            period: space.period,
            atlas: if space.km_per_degree().is_some() { Rc::new(Atlas::plain()) } else { atlas },
            counties: Rc::default(),
            space: space.clone(),
            own_borders: overlays.borders.as_ref().map(|lines| vicinity.project(lines)),
            drawings: overlays.on_plane(space, &vicinity, &validity),
            validity,
        }
    }

    pub fn strokes(&self, style: Style) -> Vec<Stroke> {
        let graticule =
            graticule::lines(&self.space, self.rect, style.graticule_degrees).flat_map(|line| line.segments);
        let borders = self.own_borders.as_ref().unwrap_or(&self.atlas.borders);
        let counties = if style.has_counties() { &self.counties[..] } else { &[] };
        let mut strokes = vec![
            Stroke::on_ground(graticule, style.theme.ink(0.16), 1.0),
            Stroke::on_ground(merge_short(counties, style.shortest_km), style.theme.ink(0.2), 0.7),
            Stroke::on_ground(merge_short(borders, style.shortest_km), style.theme.ink(0.36), 0.8),
            Stroke::on_ground(merge_short(&self.atlas.coasts, style.shortest_km), style.theme.ink(0.72), 1.0),
        ];
        strokes.extend(self.drawings.iter().map(|drawing| drawing.stroke(style)));
        strokes
    }
}

/// The parts of a line of longitudes and latitudes that lie in `rect`.
fn segments_in(space: &Space, rect: Rect, lon_lats: impl IntoIterator<Item = [f64; 2]>) -> Vec<Segment> {
    let points: Vec<DVec2> = lon_lats.into_iter().map(|lon_lat| space.plane(lon_lat)).collect();
    let turn = space.turn().unwrap_or(0.0);
    let mut segments = Vec::new();
    for pair in points.windows(2) {
        let a = space.nearest(pair[0], rect.centre().x);
        let b = space.nearest(pair[1], a.x);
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

pub fn merge_short(segments: &[Segment], shortest: f64) -> Vec<Segment> {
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

#[cfg(test)]
mod tests {
    use skybrick_field::{Axis, Earth, Grid, Projection};

    use super::*;

    #[test]
    fn an_idealised_run_has_plain_ground_and_lines_in_km() {
        let side = Axis::Regular { start: -19e3, step: 2e3, count: 20 };
        let plane = Projection::Cartesian { coriolis: 0.0, beta: 0.0 };
        let grid = Grid::new(plane, Earth::sphere(6_371_000.0), side.clone(), side);
        let space = Space::new(&grid, &grid);
        let coast = Atlas { coasts: vec![[DVec2::ZERO, DVec2::X]], ..Atlas::default() };
        let map = Map::new(&space, Rc::new(coast), &Overlays::default(), Vec::new());
        assert!(map.atlas.coasts.is_empty() && map.atlas.land.texels().iter().all(|&texel| texel == u8::MAX));

        let lines = graticule::lines(&space, map.rect, graticule::step(&space, 0.07));
        let crossing = lines.filter(|line| line.is_meridian && !line.segments.is_empty());
        let named: Vec<_> = crossing
            .map(|line| {
                (
                    graticule::coordinate_name(space.km_per_degree(), line.degrees, true),
                    line.segments[0][0].x.round(),
                )
            })
            .collect();
        assert_eq!(named, [-10.0, 0.0, 10.0].map(|km| (format!("x = {km} km"), km)));
    }
}
