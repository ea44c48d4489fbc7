//! What is derived from a radar's moments, on its sweeps or in a mosaic.

mod columns;
mod moments;
mod mosaic;
mod polar;

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use skybrick_field::{Blend, Levels, radar::repeat_name};

use self::{moments::Cleaned, polar::Moment};
use crate::{
    Error, Polar,
    Quantity::{self, *},
    VariableInfo,
    assemble::{Field, Planes},
};

/// All that `fields`, which are of one time and member, allow. Nothing is read.
pub fn all(fields: &[Field]) -> Vec<Field> {
    let polar = Vec::from_iter(fields.iter().filter(|field| field.label.polar.is_some()));
    let (mut derived, mut of_volume) = (Vec::new(), None);
    for repeat in BTreeSet::from_iter(polar.iter().map(|field| field.label.variable.repeat())) {
        let find = |quantity| {
            let mut own = polar.iter().copied().filter(|field| field.label.variable.repeat() == repeat);
            own.find(|field| field.label.variable.measures(quantity))
        };
        let mut add = |quantity, like: &Field, values: Planes| {
            derived.push(on_sweeps(quantity, repeat, like, values));
            derived[derived.len() - 1].clone()
        };
        let mut reflectivity = find(Reflectivity).cloned();
        if let Some((raw, correlation)) = find(Reflectivity).zip(find(CorrelationCoefficient)) {
            let zdr = find(DifferentialReflectivity).map(Moment::of);
            let cleaned = Cleaned::new(Moment::of(raw), Moment::of(correlation), zdr, of_volume.clone());
            reflectivity = Some(add(CleanReflectivity, raw, cleaned.planes()));
            of_volume = of_volume.or(repeat.is_none().then_some(cleaned));
        }
        if let Some(raw) = find(RadialVelocity) {
            let dealiased = add(DealiasedVelocity, raw, moments::dealiased(Moment::of(raw)));
            add(
                AzimuthalShear,
                raw,
                moments::shear(Moment::of(&dealiased), reflectivity.as_ref().map(Moment::of)),
            );
        }
        derived.extend(reflectivity.filter(|_| repeat.is_none()).iter().flat_map(columns::products));
    }
    let gridded = || {
        fields
            .iter()
            .filter(|field| field.label.variable.measures(Reflectivity) && field.blend() == Blend::Echo)
    };
    let own = gridded().find(|field| is_composite(field)).map(columns::own_composite);
    let mosaic = gridded()
        .filter(|field| matches!(field.levels, Levels::Height { .. }))
        .max_by_key(|field| field.levels.count());
    // Of two with one name, the first is kept.
    derived.extend(own.into_iter().chain(mosaic.into_iter().flat_map(columns::products)));
    derived
}

/// The moments that `quantity` is computed from, or that improve it.
pub fn ingredients(quantity: Quantity) -> Vec<Quantity> {
    let clean = [Reflectivity, CorrelationCoefficient, DifferentialReflectivity];
    match quantity {
        CleanReflectivity | CompositeReflectivity | EchoTop | VerticallyIntegratedLiquid => clean.into(),
        DealiasedVelocity => vec![RadialVelocity],
        AzimuthalShear => [&clean[..], &[RadialVelocity]].concat(),
        _ => Vec::new(),
    }
}

fn is_composite(field: &Field) -> bool {
    let VariableInfo { name, long_name, .. } = &*field.label.variable;
    let says_so = format!("{name} {long_name}").to_lowercase().contains("composite");
    field.label.is_surface() && (says_so || name.eq_ignore_ascii_case("cref"))
}

fn variable(quantity: Quantity) -> VariableInfo {
    quantity.standard().expect("each derived quantity has a standard name").into()
}

/// Values that do not wrap, on the sweeps of `like`.
fn on_sweeps(quantity: Quantity, repeat: Option<usize>, like: &Field, values: Planes) -> Field {
    let (mut field, mut variable) = (like.with_values(values), variable(quantity));
    variable.name = repeat.map_or(variable.name.clone(), |n| repeat_name(&variable.name, n));
    field.label.variable = Arc::new(variable);
    if let Levels::Sweeps(volume) = &mut field.levels {
        volume.sweeps.iter_mut().for_each(|sweep| sweep.wrap = None);
        let blend = if quantity == CleanReflectivity { Blend::Echo } else { Blend::Moment };
        field.label.polar = Some(Arc::new(Polar { sweeps: volume.clone(), blend }));
    }
    field
}

/// What `cell` holds, once `make` has filled it. Nothing is locked meanwhile: a thread of the pool that
/// waits for its own work takes on other work, which may ask for the same.
fn remembered<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    match cell.get() {
        Some(known) => Ok(known),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}
