//! Winds and their vorticity.

use skybrick_field::{Bearings, Levels, axes_turn};

use super::{
    combine::{by_layer, by_level, by_point},
    family::Family,
};
use crate::{
    Quantity::{self, *},
    assemble::Field,
};

const OVER_EARTH: [Quantity; 2] = [EastwardWind, NorthwardWind];
const ALONG_GRID: [Quantity; 2] = [GridXWind, GridYWind];

/// `fields` with their staggered winds averaged to the points of the temperature, or without one,
/// to those of u. `None` if no wind is staggered.
pub fn centred(fields: &[Field]) -> Option<Vec<Field>> {
    let measures =
        |field: &Field, any: &[Quantity]| any.iter().any(|&one| field.label.variable.measures(one));
    let moved = |wind: &Field| {
        let on_same_levels = |other: &&Field| {
            other.coordinate.is_none()
                && other.label.levels.iter().any(|level| wind.label.levels.contains(level))
        };
        let first =
            |any: [Quantity; 2]| fields.iter().filter(on_same_levels).find(|other| measures(other, &any));
        wind.at_centres(
            first([Temperature, PotentialTemperature]).or_else(|| first([EastwardWind, GridXWind]))?,
        )
    };
    let is_wind = |field: &&Field| measures(field, [OVER_EARTH, ALONG_GRID].as_flattened());
    let winds: Vec<Option<Field>> =
        fields.iter().map(|field| Some(field).filter(is_wind).and_then(moved)).collect();
    (winds.iter().any(Option::is_some)).then(|| {
        winds.into_iter().zip(fields).map(|(wind, field)| wind.unwrap_or_else(|| field.clone())).collect()
    })
}

fn own_pair(family: &Family, [u, v]: [Quantity; 2]) -> Option<[Field; 2]> {
    Some([family.own(u)?, family.own(v)?])
}

/// The eastward and northward wind, of a file that gives a speed and a direction.
fn resolved(family: &Family) -> Option<[Field; 2]> {
    let polar = own_pair(family, [WindSpeed, WindDirection])?;
    let part = |how, share: fn(f32) -> f32| {
        // A calm may have no direction.
        let formula =
            move |[speed, from]: [f32; 2]| if speed == 0.0 { 0.0 } else { -speed * share(from.to_radians()) };
        by_point(how, polar.each_ref(), formula)
    };
    Some([part("eastward part", f32::sin)?, part("northward part", f32::cos)?])
}

/// The components that `turn` makes of `pair`, which are the quantities `from`.
fn turned(
    family: &Family,
    pair: [Field; 2],
    from: [Quantity; 2],
    turn: fn(&Bearings, usize, [&[f32]; 2]) -> Vec<f32>,
) -> Option<[Field; 2]> {
    if !axes_turn(pair[0].label.grid.projection) {
        return Some(pair);
    }
    let [first, second] = [0, 1].map(|part| {
        let geometry = family.geometry.clone();
        by_level(&format!("part {part} of turned {from:?}"), pair.each_ref(), move |pair| {
            turn(geometry.bearings(), part, pair)
        })
    });
    Some([first?, second?])
}

pub fn over_earth(family: &Family) -> Option<[Field; 2]> {
    match own_pair(family, ALONG_GRID) {
        Some(pair) => turned(family, pair, ALONG_GRID, Bearings::to_earth),
        None => resolved(family),
    }
}

fn along_grid(family: &Family) -> Option<[Field; 2]> {
    own_pair(family, ALONG_GRID).or_else(|| {
        let pair = own_pair(family, OVER_EARTH).or_else(|| resolved(family))?;
        turned(family, pair, OVER_EARTH, Bearings::to_grid)
    })
}

pub fn speed(family: &Family) -> Option<Field> {
    let pair = own_pair(family, OVER_EARTH).or_else(|| own_pair(family, ALONG_GRID))?;
    by_point("speed", pair.each_ref(), |[u, v]| (u * u + v * v).sqrt())
}

/// At constant pressure; without any pressure, at constant height.
pub fn relative_vorticity(family: &Family) -> Option<Field> {
    let ([u, v], geometry) = (along_grid(family)?, family.geometry.clone());
    let coordinate = match (&u.levels, family.pressure_at(&u)) {
        (Levels::Pressure { .. }, _) | (Levels::Height { .. }, None) => {
            return by_level("vorticity", [&u, &v], move |[u, v]| geometry.metric().vorticity(u, v));
        }
        (_, pressure) => pressure.unwrap_or_else(|| u.with_values(u.positions())),
    };
    by_layer("vorticity across", [&u, &v, &coordinate], move |layers| {
        geometry.metric().vorticity_across_levels(layers)
    })
}

pub fn potential_vorticity(family: &Family) -> Option<Field> {
    let ([u, v], geometry) = (along_grid(family)?, family.geometry.clone());
    let inputs = [&u, &v, &family.get(PotentialTemperature)?, &family.pressure_at(&u)?];
    by_layer("potential vorticity", inputs, move |layers| geometry.metric().potential_vorticity(layers))
}
