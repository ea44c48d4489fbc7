//! Reads a radar's moments sweep by sweep, and pairs those of one elevation.

use std::{
    hash::{DefaultHasher, Hasher},
    ops::Range,
    sync::Arc,
};

use skybrick_field::{Plane, Sweeps, radar::Ppi};

use crate::{
    Error, LazyPlane, Polar,
    assemble::{Field, Planes},
};

/// The halves of a split cut miss their elevation differently.
const SAME_ELEVATION_DEG: f64 = 0.3;

/// One moment on all its sweeps.
#[derive(Clone)]
pub struct Moment {
    polar: Arc<Polar>,
    /// A checksum of its sweeps. A polar grid only counts rays and gates, so their places belong to a recipe.
    places: u64,
    pub planes: Planes,
}

/// A level of a [`Moment`], with values that are yet to be read or have been.
pub struct OnSweep<P> {
    polar: Arc<Polar>,
    pub level: usize,
    pub plane: P,
}

impl Moment {
    /// `field` must be on sweeps.
    pub fn of(field: &Field) -> Self {
        let (polar, mut places) = (field.label.polar.clone().expect("it is on sweeps"), DefaultHasher::new());
        places.write(format!("{:?}", polar.sweeps).as_bytes());
        Self { polar, places: places.finish(), planes: field.in_standard_unit() }
    }

    pub fn sweeps(&self) -> &Sweeps {
        &self.polar.sweeps
    }

    pub fn lazily(&self, levels: Range<usize>) -> Result<Vec<OnSweep<LazyPlane>>, Error> {
        let planes = self.planes.lazily(levels.clone())?;
        Ok(levels
            .zip(planes)
            .map(|(level, plane)| OnSweep { polar: self.polar.clone(), level, plane })
            .collect())
    }

    /// Its sweep at the elevation of `other`, if it has one.
    pub fn beside<P>(&self, other: &OnSweep<P>) -> Result<Option<OnSweep<LazyPlane>>, Error> {
        let elevation_deg = other.polar.sweeps.sweeps[other.level].elevation_deg;
        let misses = self.sweeps().sweeps.iter().map(|sweep| (sweep.elevation_deg - elevation_deg).abs());
        let nearest = misses.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let level = nearest.filter(|(_, miss)| *miss <= SAME_ELEVATION_DEG);
        level.map_or(Ok(None), |(level, _)| Ok(self.lazily(level..level + 1)?.pop()))
    }

    /// Planes on the sweeps of the first of `inputs`, which decide them together with `how`.
    pub fn computed(
        how: &str,
        inputs: &[&Self],
        read: impl Fn(Range<usize>) -> Result<Vec<LazyPlane>, Error> + Send + Sync + 'static,
    ) -> Planes {
        let how = format!("{how} on {:?}", Vec::from_iter(inputs.iter().map(|input| input.places)));
        Planes::computed(&how, inputs.iter().map(|input| &input.planes), inputs[0].planes.count(), read)
    }
}

impl OnSweep<LazyPlane> {
    pub fn get(self) -> Result<OnSweep<Plane>, Error> {
        Ok(OnSweep { polar: self.polar, level: self.level, plane: self.plane.get()? })
    }
}

impl OnSweep<Plane> {
    pub fn ppi(&self) -> Ppi<'_> {
        let sweeps = &self.polar.sweeps;
        Ppi { sweep: &sweeps.sweeps[self.level], values: &self.plane.values, width: sweeps.shape()[0] }
    }
}
