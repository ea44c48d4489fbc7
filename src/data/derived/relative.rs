//! Radial velocity as it would be if the radar moved with a storm.

use std::sync::Arc;

use glam::DVec2;
use skybrick_bricks::{
    BRICK_SHAPE, Brick, FieldIndex, LoadedArray, LoadedField, RANGE_FOLDED_CODE, Scale, code_range,
};

use super::{DerivedCache, Step, cache::remembered, derived_id, made_array, scale_over};
use crate::{
    data::{DataCache, Field},
    error::Wait,
};

impl DerivedCache {
    /// `velocity` is on sweeps, and does not fold. `motion` is eastward and northward, in its unit.
    pub fn relative(&mut self, velocity: &Field, motion: [f64; 2]) -> Field {
        let speed = DVec2::from(motion).length();
        let describe = |index: &mut FieldIndex, id| {
            let widened = |scale: Scale| scale_over([scale.offset - speed, scale.range()[1] + speed]);
            let scales = index.values.scales.iter().map(|scale| scale.map(widened)).collect();
            index.values = made_array(index, id, scales);
        };
        self.derive(velocity, Step::Relative(motion), &describe)
    }
}

/// Works on the codes themselves, since a volume has millions and the motion is dragged. A brick
/// without echoes stays the same brick.
pub(super) fn make(
    cache: &mut DataCache,
    index: &FieldIndex,
    base: &LoadedField,
    motion: [f64; 2],
) -> Result<LoadedArray, Wait> {
    let (scales, [across, down, _]) = (&index.values.scales, base.values.counts);
    let sweeps = base.levels.sweeps().map_or(&[][..], |volume| &volume.sweeps);
    let moved = |place: usize, brick: &Brick| {
        let (mut codes, [nx, ny, _]) = (brick.codes.clone(), brick.shape);
        for (codes, level) in codes.chunks_mut(nx * ny).zip(place / (across * down) * BRICK_SHAPE[2]..) {
            let Some((from, to)) = base.values.scales[level].zip(scales[level]) else { continue };
            let (sweep, step) = (&sweeps[level], to.step.max(f64::MIN_POSITIVE));
            let level_motion = DVec2::from(motion) * sweep.elevation_deg.to_radians().cos();
            for (codes, ray) in
                codes.chunks_mut(nx).zip(place / across % down * BRICK_SHAPE[1]..sweep.azimuths.len())
            {
                let along = level_motion.dot(sweep.azimuth_deg(ray).to_radians().sin_cos().into());
                let [factor, shift] =
                    [from.step / step, (from.offset - along - to.offset) / step + 0.5].map(|it| it as f32);
                for code in codes {
                    let new = ((f32::from(*code) * factor + shift) as u16).min(to.top);
                    *code = if *code < RANGE_FOLDED_CODE { new } else { *code };
                }
            }
        }
        Brick { shape: brick.shape, codes }
    };
    let (list, mut bricks) = (index.values.tiers[base.region.tier].id, Vec::new());
    for (place, own_id, brick) in &base.values.bricks {
        let id = derived_id(list, &format!("{} {place}", base.region.tier));
        let made = remembered(cache, id, |cache| {
            cache.scheduler.budget.spend()?;
            let made = code_range(&brick.codes).map(|_| Arc::new(moved(*place, brick)));
            Ok((made.as_ref().map_or(0, |it| size_of_val(&it.codes[..])), made))
        })?;
        bricks.push(Option::clone(&made).map_or((*place, *own_id, brick.clone()), |made| (*place, id, made)));
    }
    Ok(LoadedArray { counts: base.values.counts, bricks, scales: scales.clone() })
}
