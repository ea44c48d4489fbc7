//! An ensemble's members over a sheet. Each is bilinear between its samples, and the statistic comes last.

use std::rc::Rc;

use glam::DVec2;
use skybrick_field::{Missing, VerticalAxis};

use super::{
    DataCache, Field,
    derived::{Ensemble, MemberQuery, evaluate},
    raster::Raster,
    section_samples::{SectionKey, SectionSamples},
};
use crate::{
    error::Wait,
    world::{sheet::Sheet, space::Space},
};

pub struct MemberRasters {
    pub ensemble: Rc<Ensemble>,
    /// Each point's members together. The first is NaN where the point does not show.
    pub values: Vec<f32>,
    /// From one point's values to the next along the sheet's two axes.
    pub steps: [usize; 2],
}

impl MemberRasters {
    /// `None` unless `field` is an ensemble's.
    pub fn poll(
        cache: &mut DataCache,
        space: &Space,
        (field, key): (&Field, &SectionKey),
        axis: VerticalAxis,
    ) -> Result<Option<Self>, Wait> {
        let Some(ensemble) = field.ensemble() else { return Ok(None) };
        let (sheet, [nx, ny]) = (&key.sheet, key.sheet.size());
        let (places, rows, steps) = match sheet {
            Sheet::Level { lattice, .. } => {
                let corners = [lattice.origin, lattice.spacing, lattice.rect().high];
                (corners.map(|corner| corner.to_array()).concat(), 1, [1, nx])
            }
            Sheet::Wall { posts, .. } => {
                (posts.iter().flat_map(|post| post.point.lon_lat).collect(), ny, [ny, 1])
            }
        };
        let query = MemberQuery {
            field,
            key: &places,
            tier: (&field.pattern().index.grid, key.tier),
            places: (nx * ny / rows, &|n| sheet.lon_lat(space, [n % nx, n / nx])),
            positions: &Vec::from_iter((0..rows).map(|row| sheet.position_of(row, axis))),
            keeps_members: true,
        };
        let (mut ensemble, mut values) = (ensemble.clone(), query.run(cache)?);
        if let Some(presorted) = ensemble.presorted() {
            let result = |members| [evaluate(&ensemble.terms, members) as f32, 0.0, 0.0, 0.0];
            values = values.chunks(ensemble.stride()).flat_map(result).collect();
            ensemble = Rc::new(presorted);
        }
        Ok(Some(Self { steps: steps.map(|step| step * ensemble.stride()), ensemble, values }))
    }

    /// The statistic at a position on the sheet, or NaN. The twin of `sample_members` in `members.wgsl`.
    pub fn at(&self, DVec2 { x, y }: DVec2) -> f64 {
        let (i, j, count) = (x as usize, y as usize, self.ensemble.members.len());
        let (across, up) = ((x - i as f64) as f32, (y - j as f64) as f32);
        let corner = |east: bool, north: bool| {
            &self.values[(i + usize::from(east)) * self.steps[0] + (j + usize::from(north)) * self.steps[1]..]
                [..count]
        };
        let (east, north) = (across > 0.0, up > 0.0);
        let (a, b, c, d) =
            (corner(false, false), corner(east, false), corner(false, north), corner(east, north));
        let blend = |n: usize| {
            let (low, high) = (a[n] + (b[n] - a[n]) * across, c[n] + (d[n] - c[n]) * across);
            low + (high - low) * up
        };
        evaluate(&self.ensemble.terms, &Vec::from_iter((0..count).map(blend)))
    }
}

impl SectionSamples {
    /// Turns the samples of an ensemble's first member, which know the ground, into those of the statistic.
    pub async fn with_members(mut self, mut members: MemberRasters) -> Self {
        let (size, is_level) = (self.raster.size, self.key.sheet.posts().is_empty());
        self.raster = Raster::new(size, f64::MAX, &mut |[i, j]| {
            let (point, own) =
                (j * size[0] + i, &mut members.values[i * members.steps[0] + j * members.steps[1]..]);
            let is_hidden = is_level && self.raster.values[point].is_nan();
            let value = if is_hidden { f64::NAN } else { evaluate(&members.ensemble.terms, own) };
            if value.is_nan() || self.ground.get(i).is_some_and(|&ground| (j as f64) < ground) {
                own[0] = f32::NAN;
            }
            if let Some(gap) = self.gaps.get_mut(point) {
                let cause = gap.filter(|&gap| gap != Missing::NoEcho).unwrap_or(Missing::NoData);
                *gap = value.is_nan().then_some(cause);
            }
            value
        })
        .await;
        Self { members: Some(members), is_echo: false, ..self }
    }
}
