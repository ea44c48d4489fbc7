//! Fields that are computed from others, at their grid points.

use rayon::prelude::*;
use skybrick_field::Plane;

use crate::{Quantity, assemble::Field};

/// Every standard field that `fields`, which are of one time and member, allow. Nothing is read.
///
/// The caller drops those that are not wanted, or that a listed variable already is.
pub fn all(fields: &[Field]) -> Vec<Field> {
    let measuring = |quantity| fields.iter().filter(move |field| field.label.variable.measures(quantity));
    let pairs =
        [[Quantity::EastwardWind, Quantity::NorthwardWind], [Quantity::GridXWind, Quantity::GridYWind]];
    let winds = pairs.into_iter().flat_map(|[along_x, along_y]| {
        measuring(along_x)
            .filter_map(move |u| measuring(along_y).find_map(|v| Field::on_common_levels([u, v])))
    });
    winds.filter_map(|[u, v]| wind_speed(&u, &v)).collect()
}

/// The quantities that `quantity` may be computed from, besides the coordinates.
pub fn ingredients(quantity: Quantity) -> Vec<Quantity> {
    match quantity {
        Quantity::WindSpeed => {
            vec![Quantity::EastwardWind, Quantity::NorthwardWind, Quantity::GridXWind, Quantity::GridYWind]
        }
        _ => Vec::new(),
    }
}

fn wind_speed(u: &Field, v: &Field) -> Option<Field> {
    let (along_x, along_y) = (u.in_standard_unit(), v.in_standard_unit());
    let speed = |(u, v): (Plane, Plane)| {
        Plane::from(u.values.iter().zip(v.values).map(|(u, v)| (u * u + v * v).sqrt()).collect::<Vec<_>>())
    };
    Some(Field::derived(Quantity::WindSpeed.standard()?, &[u, v], move |levels| {
        Ok(along_x.read(levels.clone())?.into_par_iter().zip(along_y.read(levels)?).map(speed).collect())
    }))
}
