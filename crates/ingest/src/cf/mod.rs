//! NetCDF and Zarr by the CF conventions, and as the common tools really write them.
//!
//! Each variable is taken alone: its coordinates get a [`Role`], and from those come its grid, its
//! times and members, and its levels. A variable for which one of these fails is skipped with the reason.

pub mod calendar;
mod horizontal;
mod hybrid;
mod instances;
mod l137;
mod mapping;
mod quantity;
mod role;
mod units;
mod vertical;

use std::{collections::HashSet, sync::Arc};

use horizontal::{Grids, Horizontal};
use hybrid::Formula;
use instances::Labels;
pub use instances::check_count as check_instance_count;
use role::{Coordinates, Role};
use skybrick_field::{Plane, Projection};
use vertical::VerticalDimension;
pub use vertical::{Vertical, check_count as check_level_count};

use crate::{
    Error, Layout, Quantity, ReadPlanes, Skipped, Source, Stack, VariableInfo,
    container::{Container, Planes, Variable},
};

/// The old Climate Data Store keeps final and preliminary ERA5 along this; each time is in one of them.
const VERSIONS: &str = "expver";
/// No ground is this high, and the first of ECMWF's model levels is far higher.
const ABOVE_ANY_GROUND_M: f64 = 10_000.0;

pub fn read(container: &Container) -> Result<Source, Error> {
    let bounds =
        container.variables.iter().filter_map(|own| own.attributes.first_text(&["bounds", "climatology"]));
    let bounds: HashSet<&str> = bounds.collect();
    let is_data = |own: &Variable| {
        let is_label =
            !matches!(Role::of(own), None | Some(Role::Vertical)) && quantity::identify(own).is_none();
        own.is_numeric() && own.dimensions.len() > 1 && !is_label && !bounds.contains(own.name.as_str())
    };
    let mut reader =
        Reader { container, grids: Grids::default(), over_terrain: Vec::new(), doubts: Vec::new() };
    let mut source = container.describe(is_data, |variable| reader.stacks(variable))?;
    source.title = {
        let titles =
            ["source_id", "title", "institution", "source"].map(|name| container.attributes.text(name));
        titles.into_iter().find(|title| !matches!(*title, "" | "unknown")).map(String::from)
    };
    source.skipped.append(&mut reader.doubts);
    for (stack, rows) in reader.over_terrain {
        let is_ground = |own: &&Stack| own.grid == stack.grid && measures(&own.variable, Quantity::Orography);
        let heights = source.stacks.iter().find(is_ground).map(|ground| heights_over(ground, stack, rows));
        source.stacks.extend(heights);
    }
    Ok(source)
}

struct Reader<'a> {
    container: &'a Container,
    grids: Grids,
    /// One stack of each set of levels that follows the terrain, with their `[a, b]`.
    over_terrain: Vec<(Stack, Arc<[[f64; 2]]>)>,
    /// What had to be assumed.
    doubts: Vec<Skipped>,
}

impl Reader<'_> {
    fn stacks(&mut self, variable: &Arc<Variable>) -> Result<Vec<Stack>, Error> {
        let coordinates = Coordinates::of(self.container, variable);
        let Horizontal { dimensions, layout } = self.grids.of(self.container, variable, &coordinates)?;
        let labels = Labels::new(variable, &coordinates, &dimensions);
        let horizontal =
            dimensions.map(|name| variable.axis_of(&name).expect("a coordinate fits its variable"));
        let versions = variable.axis_of(VERSIONS);
        let is_free =
            |axis: &usize| !horizontal.contains(axis) && !labels.spans(*axis) && Some(*axis) != versions;
        let column =
            self.column(variable, &coordinates, (0..variable.dimensions.len()).filter(is_free).collect())?;
        let vertical = column.dimension.and_then(|own| variable.axis_of(&own.name));

        let instances = labels.instances()?;
        let reader = |at: Vec<usize>| {
            read_planes(
                Planes { variable: variable.clone(), horizontal, vertical, at },
                layout.clone(),
                versions,
            )
        };
        let measured = self.measured(variable, &column, &reader(instances[0].at.clone()))?;
        let levels = match measured {
            Some((Quantity::SurfacePressure | Quantity::LogSurfacePressure | Quantity::Orography, _)) => {
                Vertical::surface()
            }
            _ => column.levels()?,
        };
        let measured = measured.map(|(own, conversion)| (self.oriented(own, variable, &layout), conversion));
        let info = Arc::new(variable.info(measured));
        let stacks = instances.into_iter().map(|instance| Stack {
            variable: info.clone(),
            time: instance.time,
            run: instance.run,
            member: instance.member,
            grid: layout.grid.clone(),
            level_type: levels.level_type.clone(),
            levels: levels.levels.clone(),
            read: reader(instance.at),
        });
        let stacks: Vec<Stack> = stacks.collect();
        let is_known = |(known, _): &(Stack, _)| known.levels == levels.levels && known.grid == layout.grid;
        if let Some(rows) = levels.over_terrain.clone().filter(|_| !self.over_terrain.iter().any(is_known)) {
            self.over_terrain.push((stacks[0].clone(), rows));
        }
        Ok(stacks)
    }

    /// Which of the `free` dimensions is the vertical one; the others must have a single element.
    fn column<'a>(
        &'a self,
        data: &'a Variable,
        coordinates: &Coordinates<'a>,
        mut free: Vec<usize>,
    ) -> Result<VerticalDimension<'a>, Error> {
        let along = |axis: Option<usize>| -> Vec<&Variable> {
            let own = axis.map(|axis| &data.dimensions[axis]);
            let fits = |coordinate: &&Arc<Variable>| coordinate.dimensions.iter().eq(own);
            coordinates.with(Role::Vertical).filter(fits).map(|coordinate| &**coordinate).collect()
        };
        free.sort_by_key(|&axis| (data.dimensions[axis].len == 1, along(Some(axis)).is_empty()));
        if let Some(extra) = free.iter().skip(1).map(|&axis| &data.dimensions[axis]).find(|own| own.len != 1)
        {
            return Err(unknown_dimension(&extra.name));
        }
        let axis = free
            .first()
            .copied()
            .filter(|&axis| data.dimensions[axis].len != 1 || !along(Some(axis)).is_empty());
        let dimension = axis.map(|axis| &data.dimensions[axis]);
        Ok(VerticalDimension { container: self.container, data, dimension, coordinates: along(axis) })
    }

    /// The quantity, where the variable's place in the file may make it one of the ground.
    fn measured(
        &self,
        variable: &Variable,
        column: &VerticalDimension,
        read: &ReadPlanes,
    ) -> Result<Option<quantity::Measured>, Error> {
        let container = self.container;
        let is_term = |term| {
            let mut formulas = container.variables.iter().map(|coordinate| Formula { container, coordinate });
            formulas.any(|formula| formula.term(term).is_some_and(|own| own.name == variable.name))
        };
        let measured = quantity::identify(variable);
        let is_at_ground = variable.attributes.text("GRIB_typeOfLevel") == "surface";
        let is_flat = column.dimension.is_none() && column.coordinates.is_empty();
        let at_ground = match measured {
            Some((Quantity::LogSurfacePressure, _)) => None,
            _ if is_term("ps") => Some(Quantity::SurfacePressure),
            _ if is_term("orog") => Some(Quantity::Orography),
            Some((Quantity::Pressure, _)) if is_at_ground => Some(Quantity::SurfacePressure),
            Some((Quantity::GeopotentialHeight, [scale, _])) => {
                let is_ground = is_at_ground
                    || is_flat && self.has_flat_surface_pressure()
                    || column.coordinates.first().is_some_and(|own| vertical::is_model_level(own))
                        && scale != 1.0
                        && holds_only_ground(column, read, scale)?;
                is_ground.then_some(Quantity::Orography)
            }
            _ => None,
        };
        // Models leave the unit off a formula term, which is then that of its formula.
        let as_ground = |own| {
            quantity::measured_as(own, variable).or(variable.units().is_empty().then_some((own, [1.0, 0.0])))
        };
        Ok(at_ground.and_then(as_ground).or(measured))
    }

    /// True of ERA5's files of single levels, whose `z` is the ground's.
    fn has_flat_surface_pressure(&self) -> bool {
        self.container.variable("sp").is_some()
            && !self.container.variables.iter().any(|own| {
                Role::of(own) == Some(Role::Vertical) && own.dimensions.len() < 2 && own.units() != "m"
            })
    }

    fn oriented(&mut self, quantity: Quantity, variable: &Variable, layout: &Layout) -> Quantity {
        let along_grid =
            quantity::along_grid(quantity).filter(|_| layout.grid.projection != Projection::LonLat);
        let Some(along_grid) = along_grid else { return quantity };
        let follows_grid = quantity::follows_grid(variable).unwrap_or_else(|| {
            self.doubts.push(Skipped {
                name: format!("the orientation of {}", variable.name),
                reason: "not stated, so taken to be along the grid's axes, as most regional models have it; \
                         for true east and north, run `ncatted -a GRIB_uvRelativeToGrid,,o,s,0 FILE`"
                    .into(),
            });
            true
        });
        if follows_grid { along_grid } else { quantity }
    }
}

pub fn two_dimensional() -> Error {
    Error::Unsupported("2-D field".into())
}

pub fn unknown_dimension(name: &str) -> Error {
    Error::Unsupported(format!(
        "the dimension {name} is not known as a level, a time or a member; `ncks -d {name},0 IN OUT` picks one"
    ))
}

fn measures(variable: &VariableInfo, quantity: Quantity) -> bool {
    variable.quantity.is_some_and(|(own, _)| own == quantity)
}

fn is_empty(plane: &Plane) -> bool {
    plane.values.iter().all(|value| value.is_nan())
}

/// ECMWF keeps the ground's geopotential on model level 1, and nothing on the others.
fn holds_only_ground(column: &VerticalDimension, read: &ReadPlanes, to_metres: f64) -> Result<bool, Error> {
    let first = column.coordinates[0].coordinates()?.first().copied();
    if !first.is_some_and(|number| number <= 1.0) {
        return Ok(false);
    }
    let planes = read(0..column.dimension.map_or(1, |own| own.len.min(2)))?;
    let is_low = |value: &f32| f64::from(*value) * to_metres < ABOVE_ANY_GROUND_M;
    Ok(planes[0].values.iter().any(is_low) && planes[1..].iter().all(is_empty))
}

fn read_planes(planes: Planes, layout: Arc<Layout>, versions: Option<usize>) -> ReadPlanes {
    Arc::new(move |levels| {
        let mut read = planes.read(&layout, levels.clone())?;
        let Some(axis) = versions else { return Ok(read) };
        let mut other = planes.clone();
        for version in 1..planes.variable.dimensions[axis].len {
            if read.iter().all(is_empty) {
                other.at[axis] = version;
                read = other.read(&layout, levels.clone())?;
            }
        }
        Ok(read)
    })
}

/// The height above sea level of the levels of `stack`, each at `a + b · ground`.
fn heights_over(ground: &Stack, stack: Stack, rows: Arc<[[f64; 2]]>) -> Stack {
    let (read_ground, to_metres) =
        (ground.read.clone(), ground.variable.quantity.map_or(1.0, |(_, [scale, _])| scale));
    let read = move |levels: std::ops::Range<usize>| {
        let ground = read_ground(0..1)?.remove(0).values;
        let plane = |&[a, b]: &[f64; 2]| {
            Plane::from(
                ground.iter().map(|&own| (a + b * to_metres * f64::from(own)) as f32).collect::<Vec<_>>(),
            )
        };
        Ok(rows[levels].iter().map(plane).collect())
    };
    let variable = Arc::new(VariableInfo::ingredient("level_altitude", "m", Quantity::Height, 1.0));
    Stack { variable, time: None, run: None, member: None, read: Arc::new(read), ..stack }
}
