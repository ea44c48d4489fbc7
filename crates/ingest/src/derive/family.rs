//! Fields that can be combined, since they share a grid and levels.

use std::{
    cmp::Reverse,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use skybrick_field::{Bearings, Grid, Levels, Metric};

use super::{air, height, wind};
use crate::{Quantity, assemble::Field, memory::Lease};

/// How a grid lies on the Earth. Each part is measured on the first read that needs it, and only once.
pub struct Geometry {
    grid: Arc<Grid>,
    metric: OnceLock<(Metric, Lease)>,
    bearings: OnceLock<(Bearings, Lease)>,
}

impl Geometry {
    /// Measuring a large projected grid takes seconds, so the last one is kept for the next time step.
    fn of(grid: &Arc<Grid>) -> Arc<Self> {
        static LAST: Mutex<Option<Arc<Geometry>>> = Mutex::new(None);
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|known| known.grid != *grid);
        let unmeasured = || Self { grid: grid.clone(), metric: OnceLock::new(), bearings: OnceLock::new() };
        last.get_or_insert_with(|| unmeasured().into()).clone()
    }

    pub fn metric(&self) -> &Metric {
        let measure = || {
            let metric = Metric::new(&self.grid);
            let lease = Lease::needed(metric.memory());
            (metric, lease)
        };
        &self.metric.get_or_init(measure).0
    }

    pub fn bearings(&self) -> &Bearings {
        let lease = || Lease::needed(self.grid.point_count() * size_of::<[f32; 2]>());
        &self.bearings.get_or_init(|| (Bearings::new(&self.grid), lease())).0
    }
}

pub struct Family<'a> {
    /// Those with the most levels first.
    members: Vec<&'a Field>,
    pub geometry: Arc<Geometry>,
}

impl<'a> Family<'a> {
    pub fn sort(fields: &'a [Field]) -> Vec<Self> {
        let has_columns = |field: &Field| !matches!(field.levels, Levels::Surface | Levels::Sweeps(_));
        let mut measured: Vec<&Field> = fields
            .iter()
            .filter(|field| field.label.variable.quantity.is_some() && has_columns(field))
            .collect();
        measured.sort_by_key(|field| Reverse(field.levels.count()));
        let mut families: Vec<Self> = Vec::new();
        for field in measured {
            let shares_levels = |member: &&Field| Field::on_common_levels([member, field]).is_some();
            match families.iter_mut().find(|family| family.members.iter().any(shares_levels)) {
                Some(family) => family.members.push(field),
                None => {
                    families.push(Self { members: vec![field], geometry: Geometry::of(&field.label.grid) })
                }
            }
        }
        families
    }

    /// A standard quantity: as the file has it, or else computed.
    pub fn get(&self, quantity: Quantity) -> Option<Field> {
        self.own(quantity).or_else(|| match quantity {
            Quantity::Temperature => air::temperature(self),
            Quantity::PotentialTemperature => air::potential_temperature(self),
            Quantity::EquivalentPotentialTemperature => air::equivalent_potential_temperature(self),
            Quantity::DewPoint => air::dew_point(self),
            Quantity::RelativeHumidity => air::relative_humidity(self),
            Quantity::GeopotentialHeight => height::geopotential_height(self),
            Quantity::EastwardWind => wind::over_earth(self).map(|[east, _]| east),
            Quantity::NorthwardWind => wind::over_earth(self).map(|[_, north]| north),
            Quantity::WindSpeed => wind::speed(self),
            Quantity::RelativeVorticity => wind::relative_vorticity(self),
            Quantity::PotentialVorticity => wind::potential_vorticity(self),
            _ => None,
        })
    }

    /// The file's field of `quantity`, in that quantity's unit.
    pub fn own(&self, quantity: Quantity) -> Option<Field> {
        let field = self.members.iter().find(|field| field.label.variable.measures(quantity))?;
        Some(field.with_values(field.in_standard_unit()))
    }

    /// The pressure at the points of `field`: that of its levels, or else a variable.
    pub fn pressure_at(&self, field: &Field) -> Option<Field> {
        field.pressure().map(|pascals| field.with_values(pascals)).or_else(|| self.own(Quantity::Pressure))
    }
}
