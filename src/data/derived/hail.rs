//! Hail on a map, from the reflectivity above the melting level.

use std::rc::Rc;

use glam::DVec2;
use skybrick_bricks::{BRICK_SHAPE, FieldIndex, Region};
use skybrick_field::{
    Blend, Missing, VerticalAxis,
    radar::{Verticals, hail},
};

use super::{
    BrickJob, DerivedCache, Heights, Step, cache::remembered, derived_id, made_array, profile, scale_over,
};
use crate::{
    data::{DataCache, Field, together},
    error::Wait,
};

/// In kg/m². One layer of 40 dBZ that is 120 m deep holds more, so no hail is overlooked.
const LEAST_VIL: f64 = 0.05;
const MOST_MM: f64 = 400.0;
/// 0 and −20 °C.
const ISOTHERMS_K: [f64; 2] = [273.15, 253.15];

/// What gives the heights of 0 and −20 °C.
#[derive(Clone)]
pub enum Isotherms {
    /// In m above sea level.
    Given([f64; 2]),
    /// `to_kelvin` is a scale and an offset. `heights` is a geopotential height.
    Model { temperature: Field, to_kelvin: [f64; 2], heights: Option<Field> },
}

pub struct Hail {
    /// On sweeps or heights.
    pub reflectivity: Field,
    pub isotherms: Isotherms,
    /// POSH in %, or else MESH in mm.
    pub is_probability: bool,
}

impl Isotherms {
    /// Where the air is that warm for the last time, or the lowest level if it never is. `None` outside the model.
    pub fn over(&self, cache: &mut DataCache, lon_lat: [f64; 2]) -> Result<Option<[f64; 2]>, Wait> {
        let (temperature, [scale, offset], heights) = match self {
            Self::Given(heights) => return Ok(Some(*heights)),
            Self::Model { temperature, to_kelvin, heights } => (temperature, *to_kelvin, heights),
        };
        let column = profile(cache, temperature, lon_lat);
        let (heights, axis) =
            (Heights::over(cache, heights.as_ref(), lon_lat)?, temperature.index.levels.axis());
        let in_metres = |at| if axis == VerticalAxis::Pressure { heights.height_m(at) } else { at };
        let known = column?
            .points
            .into_iter()
            .filter_map(|(at, value)| Some([in_metres(at), value.ok()? * scale + offset]));
        // The stratosphere warms again.
        let air = Vec::from_iter(known.take_while(|[m, _]| *m < 20_000.0));
        let [melting, cold] = ISOTHERMS_K.map(|kelvin| {
            let Some(last) = air.iter().rposition(|point| point[1] >= kelvin) else {
                return Some(air.first()?[0]);
            };
            let (below, above) = (air[last], air.get(last + 1)?);
            Some(below[0] + (above[0] - below[0]) * (below[1] - kelvin) / (below[1] - above[1]))
        });
        Ok(melting.zip(cold).map(Into::into))
    }
}

impl Hail {
    /// Tells it from any other of the same map.
    pub(super) fn name(&self) -> String {
        let isotherms = match &self.isotherms {
            Isotherms::Given(heights) => format!("{heights:?}"),
            Isotherms::Model { temperature, heights, .. } => {
                String::from_iter([temperature].into_iter().chain(heights).map(|it| it.id.to_string()))
            }
        };
        format!("hail {} {isotherms}", self.is_probability)
    }
}

impl DerivedCache {
    /// On the map of `vil`, which tells where to look.
    pub fn hail(&mut self, vil: &Field, hail: Hail) -> Field {
        let scale = scale_over([0.0, if hail.is_probability { 100.0 } else { MOST_MM }]);
        let describe = |index: &mut FieldIndex, id| {
            (index.values, index.blend) = (made_array(index, id, vec![Some(scale)]), Blend::Linear);
        };
        self.derive(vil, Step::Hail(Rc::new(hail)), &describe)
    }
}

pub(super) fn make(cache: &mut DataCache, job: &BrickJob, hail: &Hail) -> Result<Vec<f64>, Wait> {
    let (map, mut values, mut stormy) = (&job.base.grid, vec![f64::NAN; job.area()], Vec::new());
    for (at, column) in job.columns() {
        match job.base.values.point(column, 0) {
            Ok(vil) if vil >= LEAST_VIL => stormy.push((at, column)),
            Ok(_) | Err(Missing::NoEcho) => values[at] = 0.0,
            Err(_) => {}
        }
    }
    if stormy.is_empty() {
        return Ok(values);
    }
    let (index, tier) = (&*hail.reflectivity.index, job.base.region.tier);
    let (levels, volume) = (0..index.levels.count(), index.levels.sweeps());
    let region = match volume {
        None if index.grid == job.index.grid => Region { tier, stacks: vec![job.stack], levels },
        _ => Region::whole(index, 0, levels),
    };
    // The isotherms are taken as flat between a stack's corners, which neighbours share.
    let corner = |n: usize| {
        [0, 1]
            .map(|axis| ((job.stack[axis] + (n >> axis & 1)) * BRICK_SHAPE[axis]).min(map.shape()[axis] - 1))
    };
    let corners = together((0..4).map(|n| hail.isotherms.over(cache, map.lon_lat(corner(n)))));
    let (echoes, corners) = (hail.reflectivity.load(cache, region)?, corners?);
    cache.scheduler.budget.spend()?;
    let verticals =
        remembered(cache, derived_id(hail.reflectivity.id, &format!("verticals {tier}")), |_| {
            Ok((1 << 19, Verticals::new(&echoes.grid, &echoes.levels, map)))
        })?;

    let [first, last] = [0, 3].map(|n| DVec2::from(corner(n).map(|index| index as f64)));
    let mut vertical = Vec::new();
    for (at, column) in stormy {
        let share = (DVec2::from(column.map(|index| index as f64)) - first) / (last - first).max(DVec2::ONE);
        let weighted = corners.iter().enumerate().filter_map(|(n, heights)| {
            let own = DVec2::new((n & 1) as f64, (n >> 1) as f64);
            Some(DVec2::from((*heights)?).extend(1.0) * (1.0 - (own - share).abs()).element_product())
        });
        let sum: glam::DVec3 = weighted.sum();
        // Beyond the model, hail is missing.
        if sum.z >= 0.5 {
            verticals.over(&echoes, column, &mut vertical);
            let heights = sum.truncate() / sum.z;
            let index = hail::severe_hail_index(&vertical, heights.into());
            values[at] = match hail.is_probability {
                true => hail::posh(index, heights.x - volume.map_or(0.0, |volume| volume.altitude_m)),
                false => hail::mesh_mm(index),
            };
        }
    }
    Ok(values)
}
