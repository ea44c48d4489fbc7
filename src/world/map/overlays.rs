//! What a host adds to the map.

use glam::DVec2;

use super::{Segment, Stroke, Style, merge_short};
use crate::scene::Color;

/// Longitudes and latitudes. A NaN ends a line, and a line of one point is a dot.
pub type Polylines = Vec<[f32; 2]>;

#[derive(Default)]
pub struct Overlays {
    /// In place of the built-in ones.
    pub borders: Option<Polylines>,
    /// With their colour, or else the map's ink, and their width in CSS pixels.
    pub drawings: Vec<(Polylines, Option<Color>, f32)>,
}

/// One of [`Overlays::drawings`], on a scene's plane.
pub struct Drawing {
    pub segments: Vec<Segment>,
    pub dots: Vec<DVec2>,
    pub color: Option<Color>,
    pub width: f32,
}

impl Drawing {
    pub fn stroke(&self, style: Style) -> Stroke {
        let corner =
            |n: u8| DVec2::from_angle(f64::from(n) * std::f64::consts::TAU / 8.0) * 1.5 * style.shortest_km;
        let rings =
            self.dots.iter().flat_map(|&dot| (0..8).map(move |n| [dot + corner(n), dot + corner(n + 1)]));
        let color = self.color.map_or(style.theme.ink(0.9), |color| color.with_alpha(1.0));
        let lines = merge_short(&self.segments, style.shortest_km);
        Stroke::on_ground(lines.into_iter().chain(rings), color, self.width)
    }
}
