//! What a host adds to the map.

use earcut::Earcut;
use glam::DVec2;
use serde::Deserialize;
use skybrick_field::Time;

use super::{Align, Label, Segment, Stroke, Style, atlas::Vicinity, merge_short};
use crate::{scene::Color, world::space::Space};

/// Where a projection is cut open, neighbours on the Earth lie further apart than this many km.
const TORN_KM: f64 = 3000.0;

/// Longitudes and latitudes. A NaN ends a line, and a line of one point is a dot.
pub type Polylines = Vec<[f32; 2]>;

#[derive(Default)]
pub struct Overlays {
    /// In place of the built-in ones.
    pub borders: Option<Polylines>,
    pub drawings: Vec<Overlay>,
    /// The host's clock.
    pub now: Option<Time>,
}

/// Features that look alike, and are valid together.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Overlay {
    #[serde(skip)]
    pub lines: Polylines,
    #[serde(flatten)]
    pub look: Look,
    /// Those that are filled, each by the number of its first line and the count of its rings.
    pub polygons: Vec<[usize; 2]>,
    /// Each after its longitude and latitude.
    pub labels: Vec<([f64; 2], String)>,
    pub from: Option<Time>,
    /// At this time it has ended.
    pub until: Option<Time>,
}

/// Without a colour, the map's ink.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Look {
    pub color: Option<Color>,
    /// In CSS pixels.
    pub width: f32,
    pub fill: Option<Color>,
    pub fill_opacity: f32,
}

/// The valid overlays of one look, on a scene's plane.
#[derive(Default)]
pub struct Drawing {
    look: Look,
    segments: Vec<Segment>,
    dots: Vec<DVec2>,
    /// Three for each triangle of the fills.
    corners: Vec<DVec2>,
    /// Each after its point.
    pub labels: Vec<(DVec2, Label)>,
}

impl Overlays {
    /// For each drawing, whether it shows at a time.
    pub fn validity(&self, time: Option<Time>) -> Vec<bool> {
        let holds = |it: &Overlay| {
            it.from <= time && it.until.is_none_or(|until| time.is_some_and(|time| time < until))
        };
        self.drawings.iter().map(holds).collect()
    }

    pub fn on_plane(&self, space: &Space, vicinity: &Vicinity, validity: &[bool]) -> Vec<Drawing> {
        let mut drawings: Vec<Drawing> = Vec::new();
        for (overlay, _) in self.drawings.iter().zip(validity).filter(|(_, is_valid)| **is_valid) {
            let at = drawings.iter().position(|it| it.look == overlay.look).unwrap_or_else(|| {
                drawings.push(Drawing { look: overlay.look, ..Drawing::default() });
                drawings.len() - 1
            });
            drawings[at].add(overlay, space, vicinity);
        }
        drawings
    }
}

/// The corners of a polygon's triangles. One that the projection tears has none.
fn triangles(space: &Space, rings: &[&[[f32; 2]]]) -> Vec<DVec2> {
    let (mut points, mut starts, mut near): (Vec<DVec2>, _, _) = (Vec::new(), Vec::new(), 0.0);
    for ring in rings.iter().filter(|ring| ring.len() > 2) {
        starts.push(points.len());
        points.extend(ring.iter().map(|place| {
            let point = space.nearest(space.plane(place.map(f64::from)), near);
            near = point.x;
            point
        }));
        let own = &points[points.len() - ring.len()..];
        if !own.iter().zip(own.iter().cycle().skip(1)).all(|(a, b)| a.distance(*b) < TORN_KM) {
            return Vec::new();
        }
    }
    let mut indices: Vec<usize> = Vec::new();
    Earcut::new().earcut(
        points.iter().map(DVec2::to_array),
        starts.get(1..).unwrap_or_default(),
        &mut indices,
    );
    indices.into_iter().map(|index| points[index]).collect()
}

impl Drawing {
    fn add(&mut self, overlay: &Overlay, space: &Space, vicinity: &Vicinity) {
        let lines = Vec::from_iter(overlay.lines.split(|point| point[0].is_nan()));
        let is_near = |place: &[f64; 2]| !vicinity.is_far(*place, 0.0);
        let dots = lines.iter().filter(|line| line.len() == 1).map(|line| line[0].map(f64::from));
        self.dots.extend(dots.filter(is_near).map(|dot| space.plane(dot)));
        self.segments.extend(vicinity.project(&overlay.lines));
        for rings in overlay.polygons.iter().filter_map(|&[first, count]| lines.get(first..)?.get(..count)) {
            let corners = triangles(space, rings);
            let shifts = space.turn().map_or(vec![0.0], |turn| vec![-turn, 0.0, turn]);
            self.corners.extend(
                shifts.into_iter().flat_map(|shift| corners.iter().map(move |it| *it + DVec2::X * shift)),
            );
        }
        self.labels.extend(overlay.labels.iter().filter(|(place, _)| is_near(place)).map(|(place, text)| {
            (space.plane(*place), Label::new(text.clone(), DVec2::NEG_Y * 11.0, Align::Centre))
        }));
    }

    pub fn stroke(&self, style: Style) -> Stroke {
        let corner =
            |n: u8| DVec2::from_angle(f64::from(n) * std::f64::consts::TAU / 8.0) * 1.5 * style.shortest_km;
        let rings =
            self.dots.iter().flat_map(|&dot| (0..8).map(move |n| [dot + corner(n), dot + corner(n + 1)]));
        let color = self.look.color.map_or(style.theme.ink(0.9), |color| color.with_alpha(1.0));
        let lines = merge_short(&self.segments, style.shortest_km);
        Stroke::on_ground(lines.into_iter().chain(rings), color, self.look.width)
    }

    /// The corners of its triangles, and their colour.
    pub fn fill(&self, style: Style) -> (Vec<[f32; 2]>, [f32; 4]) {
        let Look { color, fill, fill_opacity, .. } = self.look;
        let color = fill.or(color).map_or(style.theme.ink(fill_opacity), |it| it.with_alpha(fill_opacity));
        (self.corners.iter().map(|corner| corner.as_vec2().into()).collect(), color)
    }
}
