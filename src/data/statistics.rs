//! How a field's values are spread over the air in view, for default thresholds and histograms.

use serde::Serialize;
use skybrick_bricks::LoadedField;
use skybrick_field::{sample_column, union};

use crate::{
    scene::{
        ShownUnit,
        round::{nice_range, nice_step, round_to_step},
    },
    work::pause,
    world::space::Height,
};

const COLUMNS: usize = 1200;
const HEIGHTS: usize = 24;
const BINS: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Histogram {
    /// Round numbers that enclose all values in view.
    pub range: [f64; 2],
    /// Equal bins over the range, counting equal parts of the scene.
    pub counts: Vec<u32>,
}

pub struct Statistics {
    sorted: Vec<f32>,
    pub range: [f64; 2],
}

async fn sample_columns(field: &LoadedField, height: Height) -> Vec<f32> {
    let (grid, levels, axis) = (&field.grid, &field.levels, height.axis);
    let count = if height.top_z() > 0.0 { HEIGHTS } else { 1 };
    let position = |n| height.level(height.top_z() * (n as f64 + 0.5) / count as f64) * axis.si_per_unit();
    let positions: Vec<f64> = (0..count).map(position).collect();

    // This takes at most twice as many samples as are meant.
    let excess = (grid.point_count() * count).div_ceil(COLUMNS * HEIGHTS).max(1);
    let stride = excess.isqrt();
    let mut values = Vec::new();
    for j in (0..grid.y.count()).step_by(stride.max((excess - 1) / stride)) {
        for column in (0..grid.row_length(j)).step_by(stride).map(|i| [i, j]) {
            let ground = field.ground.as_ref().map_or(f64::NAN, |ground| axis.upward(ground.at(column, 0)));
            let above_ground =
                positions.iter().filter(|&&position| ground.is_nan() || axis.upward(position) >= ground);
            let samples = above_ground.filter_map(|&at| sample_column(levels, field, column, at).ok());
            values.extend(samples.map(|value| value as f32));
        }
        pause().await;
    }
    values
}

/// Most of the air around a radar is clear or unseen, so its gates are counted.
fn sample_gates(field: &LoadedField) -> Vec<f32> {
    let ([gates, _], count) = (field.grid.shape(), field.grid.point_count());
    let points = count * field.levels.count();
    // An odd stride does not keep to a few ranges.
    let values = (0..points)
        .step_by((points / (4 * COLUMNS * HEIGHTS)) | 1)
        .map(|n| field.values.at([n % count % gates, n % count / gates], n / count));
    values.filter(|value| !value.is_nan()).map(|value| value as f32).collect()
}

impl Statistics {
    /// Of a whole domain between the two levels of `height`, which may be equal.
    pub async fn new(field: &LoadedField, height: Height) -> Self {
        let (levels, axis) = (&field.levels, height.axis);
        let has_columns = levels.sweeps().is_none();
        let mut sorted = if has_columns { sample_columns(field, height).await } else { sample_gates(field) };
        sorted.sort_unstable_by(f32::total_cmp);
        pause().await;

        // The samples may miss a core, but the levels' own ranges come from every point.
        let in_view = height.upward(height.range[0])..=height.upward(height.range[1]);
        let is_in_view = |&level: &usize| {
            let is_within = |extent: [f64; 2]| extent.iter().all(|&at| in_view.contains(&axis.upward(at)));
            !has_columns || field.index.level_extent(level).is_none_or(is_within)
        };
        let whole_levels =
            (0..levels.count()).filter(is_in_view).filter_map(|level| field.index.values.scales[level]);
        let sampled = sorted.first().into_iter().chain(sorted.last()).map(|&value| f64::from(value));
        let extremes = whole_levels.flat_map(|scale| scale.range()).chain(sampled);
        let range = extremes.map(|value| [value; 2]).reduce(union);
        Self { sorted, range: range.unwrap_or([0.0, 1.0]) }
    }

    /// A value, round in `unit`, that about `quantile` of the air is below. Where most of the air has the
    /// least value, as with cloud water, only the rest counts.
    pub fn threshold(&self, quantile: f64, unit: &ShownUnit) -> f64 {
        let [low, high] = self.range;
        let at_floor = self.sorted.partition_point(|&value| f64::from(value) <= low + (high - low) * 1e-3);
        let counted = if at_floor > self.sorted.len() / 2 { &self.sorted[at_floor..] } else { &self.sorted };
        let found = counted
            .get((counted.len() as f64 * quantile) as usize)
            .map_or((low + high) / 2.0, |&value| value.into());
        if high <= low {
            return low;
        }
        let [low, found, high] = [low, found, high].map(|own| unit.shown(own));
        let step = nice_step(((high - low) / 14.0).min((found - low) / 3.0).max((high - low) * 1e-4));
        // A surface at the very maximum, such as 100 % humidity, would enclose nothing.
        unit.short_own(round_to_step(found.min(high - 0.6 * step), step))
    }

    /// For each side of zero, a round value that about `quantile` of the air on that side is nearer to
    /// zero than. A side without air mirrors the other.
    pub fn signed_thresholds(&self, quantile: f64, unit: &ShownUnit) -> [f64; 2] {
        let below = &self.sorted[..self.sorted.partition_point(|&value| value < 0.0)];
        let above = &self.sorted[self.sorted.partition_point(|&value| value <= 0.0)..];
        let at = |side: &[f32], share: f64| side.get((side.len() as f64 * share) as usize).map(|it| it.abs());
        let (below, above) = (at(below, 1.0 - quantile), at(above, quantile));
        let [below, above] = [below.or(above), above.or(below)].map(|size| {
            let size = size.map_or(1.0, |size| f64::from(size) * unit.scale);
            unit.short_own(unit.offset + round_to_step(size, nice_step(size / 8.0)))
        });
        [-below, above]
    }

    /// Of the samples, or else 0.
    pub fn least(&self) -> f64 {
        self.sorted.first().map_or(0.0, |&value| value.into())
    }

    pub fn histogram(&self) -> Histogram {
        let range @ [low, high] = nice_range(self.range);
        let mut counts = vec![0; BINS];
        for &value in &self.sorted {
            counts[(((f64::from(value) - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += 1;
        }
        Histogram { range, counts }
    }
}
