//! Finds where a field is strongest.

use glam::{DVec2, DVec3};
use skybrick_bricks::LoadedField;

use crate::{
    data::raster::Raster,
    world::{
        lattice::Lattice,
        path::distance_km,
        space::{Rect, Space},
    },
};

/// The weather is sought at this many places each way.
const SURVEY_SIDE: usize = 80;
/// In m/s. A hurricane has such winds at 850 hPa, within that latitude, and that near to a calm.
const HURRICANE_SPEED: f64 = 40.0;
const TROPICS_LAT: f64 = 35.0;
const EYEWALL_KM: f64 = 120.0;

/// A field's strength at places all over the scene.
pub struct Survey {
    lattice: Lattice,
    raster: Raster,
}

impl Survey {
    /// `strength` is given a sampler of the field's column.
    pub async fn new(space: &Space, field: &LoadedField, strength: fn(&dyn Fn(f64) -> f64) -> f64) -> Self {
        let Rect { low, high } = space.extent.intersect(&space.usual_view(space.extent.centre()));
        let (spacing, size) = ((high - low) / (SURVEY_SIDE - 1) as f64, [SURVEY_SIDE; 2]);
        let lattice = Lattice { origin: low, spacing, size, wraps: false, aligned: false };
        let mut at = |index| {
            let lon_lat = space.lon_lat(lattice.point(index));
            strength(&|position| field.sample(lon_lat, position).unwrap_or(f64::NAN))
        };
        Self { raster: Raster::new(size, f64::MAX, &mut at).await, lattice }
    }

    fn points(&self) -> impl Iterator<Item = (DVec2, f64)> {
        let point = |(n, &value): (usize, &f32)| {
            (self.lattice.point([n % SURVEY_SIDE, n / SURVEY_SIDE]), f64::from(value))
        };
        self.raster.values.iter().enumerate().map(point).filter(|(_, value)| *value > 0.0)
    }

    /// The middle of the strength in the square of that side which holds most of it.
    pub fn heaviest(&self, side: f64) -> Option<DVec2> {
        let points = Vec::from_iter(self.points());
        let around = |&(middle, _): &(DVec2, f64)| {
            let within = points.iter().filter(|(at, _)| (*at - middle).abs().max_element() < side / 2.0);
            within.map(|&(at, weight)| at.extend(1.0) * weight).sum::<DVec3>()
        };
        let best =
            points.iter().step_by(points.len() / 150 + 1).map(around).max_by(|a, b| a.z.total_cmp(&b.z))?;
        Some(best.truncate() / best.z)
    }

    /// The calm beside the strongest wind, if that is a hurricane's.
    pub fn eye(&self, space: &Space) -> Option<DVec2> {
        let (peak, most) = self.points().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let place = space.lon_lat(peak);
        let near = self.points().filter(|(at, _)| distance_km(place, space.lon_lat(*at)) < EYEWALL_KM);
        let (eye, least) = near.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (most >= HURRICANE_SPEED && least < most / 2.0 && place[1].abs() < TROPICS_LAT).then_some(eye)
    }
}
