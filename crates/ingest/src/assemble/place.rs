//! Joins the parts of one time and member to what says where their levels lie.

use std::sync::Arc;

use skybrick_field::{Levels, VerticalAxis};

use super::{
    Field, Label, Part, Planes, Wanted, field::levels_of, ground, same_columns, stagger::is_staggered,
    terrain,
};
use crate::{Error, Level, Quantity, Remark, VariableInfo, derive};

/// ICON and COSMO give heights only on half levels. The type of the full levels between ends so.
const LAYER_SUFFIX: &str = "Layer";

/// The fields that the gathered `parts` of one time and member make, and why the others make none.
///
/// `context` holds coordinates of no particular time or member, the most fitting first.
pub fn place(parts: &[Part], context: &[Part]) -> Result<(Vec<Field>, Vec<Remark>), Error> {
    let parts: Vec<&Part> = parts.iter().filter(|part| !part.label.is_in_reserve()).collect();
    check_one_run(&parts)?;
    let known: Vec<&Part> = parts.iter().copied().chain(context).collect();
    let (mut fields, mut waiting) = (Vec::new(), Vec::new());
    for part in &parts {
        let Label { variable, level_type, .. } = &part.label;
        let is_one_of_several =
            parts.iter().filter(|other| other.label.variable.name == variable.name).count() > 1;
        let name =
            if is_one_of_several { format!("{}@{level_type}", variable.name) } else { variable.name.clone() };
        let at_centres = || {
            let coordinates = known.iter().filter(|other| other.label.is_coordinate());
            coordinates
                .filter_map(|other| part.at_centres(&other.label))
                .find_map(|moved| field_of(&moved, &known).ok())
        };
        match field_of(part, &known).or_else(|reason| at_centres().ok_or(reason)) {
            Ok(field) => fields.push(field),
            Err(_) if part.label.variable.hidden && part.label.is_coordinate() => {}
            Err(reason) => waiting.push(Remark { reason, name }),
        }
    }
    Ok((fields, waiting))
}

/// The `wanted` fields that can be computed from `fields`, and that no listed one already is.
pub fn derived(fields: &[Field], wanted: &Wanted) -> Vec<Field> {
    let is_new = |derived: &Field| {
        let name = &derived.label.variable.name;
        !fields.iter().filter(|field| !field.label.variable.hidden).any(|field| {
            let variable = &field.label.variable;
            let are_flat = field.label.is_surface() && derived.label.is_surface();
            variable.name == *name && (are_flat || field.label.level_type == derived.label.level_type)
                || variable.standard_name() == Some(name) && field.aligns_with(derived)
        })
    };
    derive::all(fields).into_iter().filter(|field| wanted.includes(&field.label) && is_new(field)).collect()
}

fn check_one_run(parts: &[&Part]) -> Result<(), Error> {
    let mut dated = parts
        .iter()
        // Reanalyses put sums from a forecast beside their analysed fields.
        .filter(|part| !part.label.is_constant() && (!part.label.is_surface() || part.label.is_ground()))
        .filter_map(|part| Some((part, part.label.run?)));
    let Some((first, run)) = dated.next() else { return Ok(()) };
    let Some((second, other)) = dated.find(|(_, other)| *other != run) else { return Ok(()) };
    Err(Error::Ambiguous(format!(
        "{} holds {} from the run of {run}, but {} holds {} from the run of {other}; choose one with --run",
        first.origin, first.label, second.origin, second.label.variable.name
    )))
}

/// Whether `coordinate` is a 3-D pressure or height for the model levels of `label`.
pub(super) fn can_place(coordinate: &Label, label: &Label) -> bool {
    matches!(label.levels[0], Level::Model { .. })
        && coordinate.is_coordinate()
        && !coordinate.is_surface()
        && (coordinate.level_type == label.level_type
            || label.level_type.strip_suffix(LAYER_SUFFIX) == Some(&coordinate.level_type))
        && (same_columns(&coordinate.grid, &label.grid) || is_staggered(&label.grid, &coordinate.grid))
}

impl Label {
    /// A single level makes no volume. Until there are more, it is this 2-D field.
    pub fn as_lone_level(&self) -> Option<Self> {
        let position = match self.levels[..] {
            [Level::Pressure { pa }] => pa / 100.0,
            // As a share of the pressure at a ground of 1000 hPa.
            [Level::Hybrid { a_pa, b }] => a_pa / 1e5 + b,
            [Level::Height { m: at } | Level::HybridHeight { a_m: at, .. } | Level::Model { number: at }] => {
                at
            }
            _ => return None,
        };
        Some(Self {
            variable: Arc::new(VariableInfo { quantity: None, ..(*self.variable).clone() }),
            level_type: format!("{}:{}", self.level_type, (position * 1e5).round() / 1e5).into(),
            levels: [Level::Surface].into(),
            ..self.clone()
        })
    }
}

fn field_of(part: &Part, known: &[&Part]) -> Result<Field, String> {
    let label = &part.label;
    if let Some(label) = label.as_lone_level() {
        return Ok(Field::new(Part { label, ..part.clone() }, Levels::Surface));
    }
    let on_grid = |quantity| {
        let fits = move |other: &&&Part| {
            other.label.variable.measures(quantity) && same_columns(&other.label.grid, &label.grid)
        };
        known.iter().filter(fits).copied()
    };
    // Where there are both, `lnsp` belongs to the model's levels and `sp` to the others.
    let surface_pressure = on_grid(Quantity::SurfacePressure)
        .min_by_key(|other| (other.label.member != label.member, other.label.level_type != label.level_type))
        .map(|part| part.planes.clone());
    let orography = on_grid(Quantity::Orography).next().map(|part| part.planes.clone());
    let levels = label.polar.as_ref().map_or_else(
        || levels_of(&label.levels, VerticalAxis::Height),
        |polar| Levels::Sweeps(polar.sweeps.clone()),
    );
    let mut field = Field { orography: orography.clone(), ..Field::new(part.clone(), levels) };
    match label.levels[0] {
        Level::Hybrid { .. } => {
            let lack = "no surface pressure (sp or lnsp) of the same time and grid so far; convert it too";
            field.coordinate = Some(surface_pressure.ok_or(lack)?);
        }
        Level::Pressure { .. } => {
            let heights = on_grid(Quantity::GeopotentialHeight)
                .filter(|part| matches!(part.label.levels[..], [Level::Pressure { .. }, _, ..]))
                .max_by_key(|part| part.planes.count());
            field.ground = surface_pressure.or_else(|| Some(ground::pressure(&orography?, heights)));
        }
        Level::Height { .. } => field.ground = orography,
        Level::AboveGround { .. } | Level::HybridHeight { .. } => {
            let lack = "its levels stand on the ground, and there is no orography of the same grid so far; \
                        convert it too";
            field.coordinate = Some(terrain::heights(&label.levels, &orography.ok_or(lack)?));
            field.by_height = Some(Arc::new(field.clone()));
        }
        Level::Surface | Level::Sweep { .. } => {}
        Level::Model { .. } => {
            let placed_by = |quantity| {
                on_grid(quantity)
                    .filter(|coordinate| can_place(&coordinate.label, label))
                    .find_map(|coordinate| on_model_levels(part, coordinate))
            };
            let placed = [Quantity::Pressure, Quantity::Height, Quantity::GeopotentialHeight]
                .into_iter()
                .find_map(placed_by);
            field = placed
                .ok_or("no 3-D pressure or height of the same levels and grid so far; convert it too")?;
            field.by_height = placed_by(Quantity::Height).map(Arc::new);
        }
    }
    field.levels.check().map_err(|cause| format!("the levels are unusable: {cause}"))?;
    Ok(field)
}

/// The part on those of its levels that `coordinate` has, if they are at least two.
fn on_model_levels(part: &Part, coordinate: &Part) -> Option<Field> {
    let is_pressure = coordinate.label.variable.measures(Quantity::Pressure);
    let between = coordinate.label.level_type != part.label.level_type;
    let find = |number| coordinate.label.levels.iter().position(|level| *level == Level::Model { number });
    let (kept, (own, next)): (Vec<usize>, (Vec<usize>, Vec<usize>)) = (part.label.levels.iter().enumerate())
        .filter_map(|(at, level)| {
            let Level::Model { number } = *level else { return None };
            Some((at, (find(number)?, find(number + if between { 1.0 } else { 0.0 })?)))
        })
        .unzip();
    if kept.len() < 2 {
        return None;
    }
    let (part, positions) = (part.select(&kept), coordinate.in_standard_unit());
    let positions = if between {
        midway(positions.select(&own), positions.select(&next))
    } else {
        positions.select(&own)
    };
    let axis = if is_pressure { VerticalAxis::Pressure } else { VerticalAxis::Height };
    let levels = levels_of(&part.label.levels, axis);
    Some(Field { coordinate: Some(positions), ..Field::new(part, levels) })
}

fn midway(first: Planes, second: Planes) -> Planes {
    Planes::combined("midway", [first, second], |[a, b]| {
        a.values.iter().zip(b.values).map(|(a, b)| a.midpoint(b)).collect::<Vec<_>>().into()
    })
}
