//! One variable at one time, for one member, with all that places it in space.

use std::{mem::discriminant, sync::Arc};

use skybrick_field::{Blend, Levels, Plane, VerticalAxis};

use super::{Label, Part, Planes};
use crate::{LazyPlane, Level, Quantity, radar::moment::is_in_dbz};

#[derive(Clone)]
pub struct Field {
    /// Its levels are from the lowest up, one for each of [`Self::levels`].
    pub label: Label,
    pub levels: Levels,
    /// In the variable's own units.
    pub values: Planes,
    /// The coordinate array that [`Levels`] describes.
    pub coordinate: Option<Planes>,
    /// For levels that run through mountains: the ground's pressure in Pa, or its height in m.
    pub ground: Option<Planes>,
    /// The ground's height in m, from which the heights of hybrid levels are added up.
    pub orography: Option<Planes>,
    /// For levels with a 3-D coordinate, whose heights are known: the field as those place it.
    pub by_height: Option<Arc<Self>>,
}

impl Field {
    /// The values of `part` on `levels`, with nothing that places them.
    pub(super) fn new(Part { label, planes, .. }: Part, levels: Levels) -> Self {
        Self {
            label,
            levels,
            values: planes,
            coordinate: None,
            ground: None,
            orography: None,
            by_height: None,
        }
    }

    /// Other values at the same points. The label stays, so the caller must know what they are.
    pub fn with_values(&self, values: Planes) -> Self {
        Self { values, ..self.clone() }
    }

    /// Reflectivity on flat levels is a radar's. A model's has no point without echo.
    pub fn blend(&self) -> Blend {
        if let Some(polar) = &self.label.polar {
            return polar.blend;
        }
        let of_echoes = [Quantity::EchoTop, Quantity::VerticallyIntegratedLiquid];
        if of_echoes.into_iter().any(|quantity| self.label.variable.measures(quantity)) {
            return Blend::Moment;
        }
        let is_flat = matches!(self.levels, Levels::Height { .. } | Levels::Surface);
        if is_flat && is_in_dbz(&self.label.variable.units) { Blend::Echo } else { Blend::Linear }
    }

    /// Its values in its quantity's unit.
    pub fn in_standard_unit(&self) -> Planes {
        self.values.scaled(self.label.variable.conversion())
    }

    /// Each point's pressure in Pa, if the levels are on the pressure axis.
    pub fn pressure(&self) -> Option<Planes> {
        (self.levels.axis() == VerticalAxis::Pressure).then(|| self.positions())
    }

    /// Each point's pressure in Pa or height in m, as the levels' axis is.
    pub fn positions(&self) -> Planes {
        let (levels, coordinate) = (self.levels.clone(), self.coordinate.clone());
        if let (Levels::AuxiliaryPressure { .. } | Levels::AuxiliaryHeight { .. }, Some(own)) =
            (&levels, &coordinate)
        {
            return own.clone();
        }
        let points = self.label.grid.point_count();
        let planes =
            Planes::computed(&format!("{levels:?}"), &self.coordinate, levels.count(), move |range| {
                let surface = coordinate.as_ref().map(|coordinate| coordinate.read_one(0)).transpose()?;
                let levels = levels.clone();
                Ok(LazyPlane::each(range, move |level| {
                    let [a, b] = levels.coefficients(level);
                    let over = |surface: &Plane| {
                        surface.values.iter().map(|&pa| (a + b * f64::from(pa)) as f32).collect()
                    };
                    Ok(surface.as_ref().map_or_else(|| vec![a as f32; points], over).into())
                }))
            });
        planes.holding(self.coordinate.is_some().into())
    }

    /// Whether the two are on the same grid, and their levels of one kind.
    pub fn aligns_with(&self, other: &Self) -> bool {
        let (a, b) = (&self.label, &other.label);
        discriminant(&self.levels) == discriminant(&other.levels)
            && discriminant(&a.levels[0]) == discriminant(&b.levels[0])
            && (a.level_type == b.level_type || !matches!(a.levels[0], Level::Model { .. }))
            && super::same_columns(&a.grid, &b.grid)
    }

    /// The fields on only the levels that all have; `None` unless they align and share two.
    pub fn on_common_levels<const N: usize>(fields: [&Self; N]) -> Option<[Self; N]> {
        let shared = |level: &&Level| fields.iter().all(|field| field.label.levels.contains(level));
        let common: Vec<Level> = fields[0].label.levels.iter().filter(shared).copied().collect();
        let usable = common.len() > 1 && fields.iter().all(|field| field.aligns_with(fields[0]));
        usable.then(|| fields.map(|field| field.on_levels(&common)))
    }

    /// The field on those of its levels that are among `wanted`.
    pub fn on_levels(&self, wanted: &[Level]) -> Self {
        let kept: Vec<usize> =
            (0..self.levels.count()).filter(|&at| wanted.contains(&self.label.levels[at])).collect();
        let label =
            Label { levels: kept.iter().map(|&at| self.label.levels[at]).collect(), ..self.label.clone() };
        let levels = levels_of(&label.levels, self.levels.axis());
        let is_hybrid = matches!(levels, Levels::Hybrid { .. });
        let coordinate =
            self.coordinate.as_ref().map(|own| if is_hybrid { own.clone() } else { own.select(&kept) });
        Self { label, levels, values: self.values.select(&kept), coordinate, ..self.clone() }
    }
}

/// `axis` is that of the coordinate, for levels that have a 3-D one.
pub(super) fn levels_of(levels: &[Level], axis: VerticalAxis) -> Levels {
    let (a, b): (Vec<f64>, Vec<f64>) = (levels.iter())
        .map(|level| match *level {
            Level::Hybrid { a_pa, b } => (a_pa, b),
            Level::Pressure { pa: a } | Level::Height { m: a } => (a, 0.0),
            _ => (0.0, 0.0),
        })
        .unzip();
    match (levels.first(), axis) {
        (Some(Level::Pressure { .. }), _) => Levels::Pressure { pa: a },
        (Some(Level::Hybrid { .. }), _) => Levels::Hybrid { a_pa: a, b },
        (Some(Level::Height { .. }), _) => Levels::Height { m: a },
        (Some(Level::Surface), _) => Levels::Surface,
        (_, VerticalAxis::Pressure) => Levels::AuxiliaryPressure { count: levels.len() },
        (_, VerticalAxis::Height) => Levels::AuxiliaryHeight { count: levels.len() },
    }
}
