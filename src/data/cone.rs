//! The surface that one sweep of a radar lies on.

use std::{f64::consts::TAU, rc::Rc};

use glam::{DVec2, DVec3};
use skybrick_field::{Earth, Projection, Sweeps, beam};

use super::{Field, derived::Heights};
use crate::world::space::{Height, Space};

/// Its mesh strays from it by a few m in height. Gates are found from the place on the map, whatever the mesh.
const SECTORS: u32 = 48;
const RINGS: u32 = 16;

#[derive(Clone, PartialEq)]
pub struct Cone {
    /// Among its field's sweeps.
    pub sweep: usize,
    pub elevation_deg: f64,
    site: (Projection, Earth),
    altitude_m: f64,
    /// Along the ground.
    reach_m: f64,
    /// As [`Field::heights`].
    heights: Option<Rc<Heights>>,
}

/// The lower of two that are as near.
pub fn nearest_sweep(volume: &Sweeps, elevation_deg: f64) -> usize {
    let pairs = volume.sweeps.windows(2);
    pairs.filter(|pair| pair[0].elevation_deg + pair[1].elevation_deg < 2.0 * elevation_deg).count()
}

impl Cone {
    /// Of the sweep that is nearest to an elevation, if the field has sweeps.
    pub fn of(field: &Field, elevation_deg: f64) -> Option<Self> {
        let (volume, grid) = (field.index.levels.sweeps()?, &field.index.grid);
        let sweep = nearest_sweep(volume, elevation_deg);
        let elevation_deg = volume.sweeps[sweep].elevation_deg;
        Some(Self {
            sweep,
            elevation_deg,
            site: (grid.projection, grid.earth),
            altitude_m: volume.altitude_m,
            reach_m: beam::distance_and_height(volume.sweeps[sweep].reach_m(), elevation_deg)[0],
            heights: field.heights.clone(),
        })
    }

    /// The hPa or m of the scene's axis at which it passes over a place.
    pub fn level_over(&self, lon_lat: [f64; 2]) -> f64 {
        self.level_at(DVec2::from(self.site.0.forward(self.site.1, lon_lat)).length())
    }

    fn level_at(&self, distance_m: f64) -> f64 {
        let height_m = self.altitude_m + beam::height_at(distance_m, self.elevation_deg);
        self.heights.as_ref().map_or(height_m, |heights| heights.pressure_pa(height_m) / 100.0)
    }

    /// Four-cornered pieces of the world that cover it up to the scene's top. They lie around `near_x`.
    pub fn mesh(&self, space: &Space, height: Height, near_x: f64) -> Vec<Vec<DVec3>> {
        let top = height.range[1];
        let top_m = self.heights.as_ref().map_or(top, |heights| heights.height_m(100.0 * top));
        let reach_m =
            beam::distance_at((top_m - self.altitude_m).max(0.0), self.elevation_deg).min(self.reach_m);
        // The rim's chords must not cut off the last gates.
        let reach_m = reach_m / (TAU / 2.0 / f64::from(SECTORS)).cos();
        let on_plane = |from_site: DVec2, near| {
            space.nearest(space.plane(self.site.0.inverse(self.site.1, from_site.into())), near)
        };
        let site_x = on_plane(DVec2::ZERO, near_x).x;
        let ring = |n: u32| {
            let distance_m = reach_m * f64::from(n) / f64::from(RINGS);
            let way = |sector: u32| DVec2::from_angle(TAU * f64::from(sector % SECTORS) / f64::from(SECTORS));
            let z = height.z(self.level_at(distance_m));
            Vec::from_iter((0..=SECTORS).map(|sector| on_plane(way(sector) * distance_m, site_x).extend(z)))
        };
        let (rings, mut pieces) = (Vec::from_iter((0..=RINGS).map(ring)), Vec::new());
        for [inner, outer] in rings.array_windows() {
            pieces.extend(inner.windows(2).zip(outer.windows(2)).map(|(a, b)| vec![a[0], b[0], b[1], a[1]]));
        }
        pieces
    }
}
