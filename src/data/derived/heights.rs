//! How pressures and heights are related, and fields on the other of the two axes.

use std::rc::Rc;

use serde::Serialize;
use skybrick_bricks::{FieldIndex, LoadedField};
use skybrick_field::{Column, Levels, VerticalAxis, level_position, standard_atmosphere};

use super::{
    BrickJob, Step, derived_id, extent_of, made_array, profile, regrid::load_over, scale_over, union,
};
use crate::{
    data::{DataCache, Field},
    error::Wait,
};

/// What puts a layer on the other vertical axis than its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Geopotential,
    StandardAtmosphere,
}

/// A column's pressures in Pa with their heights in m, from the lowest up. Beyond its ends, layers
/// are as thick as in the standard atmosphere; with no points, it is the standard atmosphere.
#[derive(Clone, Default, PartialEq)]
pub struct Heights(Vec<[f64; 2]>);

impl Heights {
    /// Of a model's geopotential height over a place.
    pub fn over(cache: &mut DataCache, model: Option<&Field>, lon_lat: [f64; 2]) -> Result<Self, Wait> {
        let Some(model) = model else { return Ok(Self::default()) };
        let points = profile(cache, model, lon_lat)?.points.into_iter();
        Ok(Self(points.filter_map(|(pa, height)| Some([pa, height.ok()?])).collect()))
    }

    fn of_column(model: &LoadedField, column: Column) -> Self {
        let point =
            |level| [level_position(&model.levels, model, column, level), model.values.at(column, level)];
        Self(model.region.levels.clone().map(point).filter(|[pa, m]| !(pa + m).is_nan()).collect())
    }

    pub fn relation(&self) -> Relation {
        if self.0.is_empty() { Relation::StandardAtmosphere } else { Relation::Geopotential }
    }

    pub fn height_m(&self, pa: f64) -> f64 {
        match self.around(self.0.partition_point(|point| point[0] >= pa)) {
            Ok([below, above]) => {
                below[1] + (above[1] - below[1]) * (pa / below[0]).ln() / (above[0] / below[0]).ln()
            }
            Err(excess) => standard_atmosphere::height_m(pa) + excess,
        }
    }

    pub fn pressure_pa(&self, m: f64) -> f64 {
        match self.around(self.0.partition_point(|point| point[1] <= m)) {
            Ok([below, above]) => {
                below[0] * (above[0] / below[0]).powf((m - below[1]) / (above[1] - below[1]))
            }
            Err(excess) => standard_atmosphere::pressure_pa(m - excess),
        }
    }

    /// A position in Pa or m on `axis`, as one on the other axis.
    pub fn leaving(&self, axis: VerticalAxis, position: f64) -> f64 {
        match axis {
            VerticalAxis::Pressure => self.height_m(position),
            VerticalAxis::Height => self.pressure_pa(position),
        }
    }

    /// The point `next` and the one before; else how much higher the nearest end is than standard.
    fn around(&self, next: usize) -> Result<[[f64; 2]; 2], f64> {
        match (self.0.get(next.wrapping_sub(1)), self.0.get(next)) {
            (Some(below), Some(above)) => Ok([*below, *above]),
            (below, above) => {
                Err(below.or(above).map_or(0.0, |[pa, m]| m - standard_atmosphere::height_m(*pa)))
            }
        }
    }
}

/// Bounds on the other axis for what lies between two positions on `axis`.
fn bounds_leaving(axis: VerticalAxis, positions: [f64; 2], is_standard: bool) -> [f64; 2] {
    // The eye of a typhoon and the polar night's stratosphere both stay within this.
    let stray = |m: f64| {
        if is_standard { [m; 2] } else { [-1.0, 1.0].map(|side| m + side * (1600.0 + 0.17 * m.abs())) }
    };
    let [a, b] = positions.map(|position| match axis {
        VerticalAxis::Pressure => stray(standard_atmosphere::height_m(position)),
        VerticalAxis::Height => {
            let [lowest, highest] = stray(position);
            [highest, lowest].map(standard_atmosphere::pressure_pa)
        }
    });
    union(a, b)
}

impl Field {
    /// This 3-D field on the other vertical axis. `model` is a geopotential height on pressures.
    pub fn lifted(&self, cache: &mut DataCache, model: Option<Field>) -> Result<Field, Wait> {
        let (own, is_standard) = (&*self.index, model.is_none());
        if own.levels.sweeps().is_some() {
            let site = own.grid.projection.inverse(own.grid.earth, [0.0; 2]);
            let heights = Heights::over(cache, model.as_ref(), site)?;
            let id = derived_id(self.id, &model.map_or(String::new(), |model| model.id.to_string()));
            let relation = Some(heights.relation());
            return Ok(Field { id, relation, heights: Some(Rc::new(heights)), ..self.clone() });
        }
        let (axis, count) = (own.levels.axis(), own.levels.count());
        let scale =
            |positions: Option<[f64; 2]>| Some(scale_over(bounds_leaving(axis, positions?, is_standard)));
        let describe = |index: &mut FieldIndex, id| {
            let standard =
                |list: &[f64]| list.iter().map(|&at| Heights::default().leaving(axis, at)).collect();
            index.levels = match &own.levels {
                Levels::Pressure { pa } if is_standard => Levels::Height { m: standard(pa) },
                Levels::Height { m } if is_standard => Levels::Pressure { pa: standard(m) },
                _ if axis == VerticalAxis::Pressure => Levels::AuxiliaryHeight { count },
                _ => Levels::AuxiliaryPressure { count },
            };
            let scales = (0..count).map(|level| scale(own.level_extent(level))).collect();
            index.coordinate = (index.levels.coordinate_levels() > 0).then(|| made_array(own, id, scales));
            index.ground = own.ground.as_ref().map(|ground| {
                let scales = vec![scale(ground.scales[0].map(|scale| scale.range()))];
                made_array(own, derived_id(id, "ground"), scales)
            });
        };
        let relation = Some(if is_standard { Relation::StandardAtmosphere } else { Relation::Geopotential });
        Ok(Field { relation, ..cache.derived.derive(self, Step::Lift(model), &describe) })
    }
}

/// The positions of a job's points, or of the ground, on the other axis than its base's.
pub(super) fn make(
    cache: &mut DataCache,
    job: &BrickJob,
    model: Option<&Field>,
    is_ground: bool,
) -> Result<Vec<f64>, Wait> {
    let (base, axis) = (job.base, job.base.levels.axis());
    let ground = base.ground.as_ref().filter(|_| is_ground);
    let on_pressures = if axis == VerticalAxis::Pressure { &base.index } else { job.index };
    let pressures = match on_pressures.ground.as_ref().filter(|_| is_ground) {
        Some(ground) => ground.scales[0].map_or([1.0; 2], |scale| scale.range()),
        None => extent_of(on_pressures, job.levels.clone()),
    };
    let model = model.map(|model| load_over(cache, job, model, pressures)).transpose()?;
    let mut values = vec![f64::NAN; job.area() * job.levels.len()];
    cache.scheduler.budget.spend()?;

    let mut shares = model.as_ref().map_or(&[][..], |(_, shares)| shares);
    // Neighbours mostly lie between the same columns of the model.
    let mut recent: Vec<(Column, Heights)> = Vec::new();
    for (at, own) in job.columns() {
        let here;
        (here, shares) = shares.split_at(shares.iter().take_while(|share| share.at == at).count());
        if let Some((model, _)) = &model
            && !here.iter().map(|share| share.other).eq(recent.iter().map(|known| known.0))
        {
            recent = here.iter().map(|share| (share.other, Heights::of_column(model, share.other))).collect();
        }
        for (value, level) in values[at..].iter_mut().step_by(job.area()).zip(job.levels.clone()) {
            let position =
                ground.map_or_else(|| level_position(&base.levels, base, own, level), |it| it.at(own, 0));
            let parts =
                here.iter().zip(&recent).map(|(share, it)| share.weight * it.1.leaving(axis, position));
            *value = if here.is_empty() { Heights::default().leaving(axis, position) } else { parts.sum() };
        }
    }
    Ok(values)
}
