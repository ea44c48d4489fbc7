//! A host's own picture of the ground, in Web Mercator as XYZ tiles are.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::world::space::{Rect, Space};

/// The plane finds its way into the picture through a table of this many points each way.
pub const DRAPE_TABLE_SIDE: usize = 129;

pub struct Drape {
    pub size: [usize; 2],
    /// Rows of RGBA from the north, not premultiplied.
    pub pixels: Vec<u8>,
    /// In shares of the world's square, from 180°W and its northern edge. Its east may lie beyond 1.
    pub bounds: Rect,
}

impl Drape {
    /// The part of the plane that it may cover.
    pub fn rect(&self, space: &Space) -> Rect {
        let place = |at: DVec2| [360.0 * at.x - 180.0, (TAU * (0.5 - at.y)).sinh().atan().to_degrees()];
        let (map, middle) = (space.map_rect(), space.plane(place(self.bounds.centre())));
        let reached =
            Rect::around(self.bounds.mesh(17).map(|at| space.wrapped(space.plane(place(at)), middle.x)));
        let reached = reached.grown(reached.size() / 50.0);
        let is_wide = self.bounds.size().x > 0.4;
        if is_wide { map } else { reached.intersect(&map.grown(DVec2::X * space.period.unwrap_or(0.0))) }
    }

    /// For each point of a mesh over `rect`: its shares of the picture, and how many widths make a turn.
    pub fn table(&self, space: &Space, rect: Rect) -> Vec<[f32; 4]> {
        let entry = |point| {
            let [lon, lat] = space.lon_lat(point);
            let at =
                DVec2::new(lon / 360.0 + 0.5, 0.5 - lat.clamp(-89.0, 89.0).to_radians().tan().asinh() / TAU);
            let shares = (at - self.bounds.low) / self.bounds.size();
            [shares.x, shares.y, 1.0 / self.bounds.size().x, 0.0].map(|number| number as f32)
        };
        rect.mesh(DRAPE_TABLE_SIDE).map(entry).collect()
    }
}
