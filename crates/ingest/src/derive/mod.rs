//! Fields that are computed from others, at their grid points.
//!
//! The fields of one time and member are sorted into families that share a grid and levels, and
//! each family gives what it can. Every step between is a lazy [`Field`], so reading a slab of a
//! result reads that slab of its ingredients, or a level more on each side for derivatives.

mod air;
mod combine;
mod family;
mod height;
mod radar;
mod wind;

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use self::family::Family;
use crate::{
    Quantity::{self, *},
    Standard,
    assemble::Field,
};

/// Every standard field that `fields`, which are of one time and member, allow. Nothing is read.
///
/// The caller drops those that are not wanted, or that a listed variable already is.
pub fn all(fields: &[Field]) -> Vec<Field> {
    let (mut derived, centred) = (Vec::new(), wind::centred(fields).unwrap_or_default());
    // What can be had without averaging comes first, and so is kept.
    for family in Family::sort(fields).into_iter().chain(Family::sort(&centred)) {
        derived.extend(Standard::ALL.into_iter().filter_map(|standard| {
            let mut field = family.get(standard.quantity)?;
            field.label.variable = Arc::new(standard.into());
            Some(field)
        }));
    }
    derived.extend(radar::all(fields));
    // Two grids may use one name for their levels, but a dataset has only one such field.
    let mut names = BTreeSet::new();
    derived.sort_by_key(|field| Reverse(field.levels.count()));
    derived
        .retain(|Field { label, .. }| names.insert((label.variable.name.clone(), label.level_type.clone())));
    derived
}

/// The quantities that `quantity` may be computed from, besides the coordinates.
pub fn ingredients(quantity: Quantity) -> Vec<Quantity> {
    let heat = &[Temperature, PotentialTemperature, Pressure][..];
    let moisture = &[SpecificHumidity, MixingRatio, DewPoint, RelativeHumidity][..];
    let wind = &[EastwardWind, NorthwardWind, GridXWind, GridYWind, WindSpeed, WindDirection][..];
    let others = match quantity {
        Temperature | PotentialTemperature => heat.into(),
        DewPoint | RelativeHumidity | EquivalentPotentialTemperature | GeopotentialHeight => {
            [heat, moisture].concat()
        }
        EastwardWind | NorthwardWind | WindSpeed => wind.into(),
        RelativeVorticity => [wind, &[Pressure]].concat(),
        PotentialVorticity => [wind, heat].concat(),
        _ => radar::ingredients(quantity),
    };
    [others, vec![quantity]].concat()
}
