//! NetCDF and Zarr by the CF conventions, and as the common tools really write them.
//!
//! Each variable is taken alone: its coordinates get a [`Role`], and from those come its grid, its
//! times and members, and its levels. A variable for which one of these fails is skipped with the reason.

mod area;
pub mod calendar;
mod ground;
mod horizontal;
mod hybrid;
mod infer;
mod instances;
mod l137;
mod mapping;
mod model_levels;
#[cfg(feature = "zarr")]
pub mod narrow;
mod pyart;
mod quantity;
mod role;
mod survey;
mod times;
pub mod units;
mod vertical;
mod winds;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use area::Area;
use horizontal::{Arrangement, Grids, Horizontal};
use instances::Labels;
pub use instances::check_count as check_instance_count;
use role::{Coordinates, Role};
use skybrick_field::{Plane, Projection};
use survey::Survey;
use vertical::VerticalDimension;
pub use vertical::{Vertical, check_count as check_level_count};

use crate::{
    Error, LazyPlane, Level, Quantity, ReadPlanes, Remark, Source, Stack, VariableInfo,
    assemble::BoundingBox,
    container::{Container, Planes, Variable},
    memory::{Shelf, in_batches, levels_at_once},
    radar::moment::is_in_dbz,
};

/// The old Climate Data Store keeps final and preliminary ERA5 along this; each time is in one of them.
const VERSIONS: &str = "expver";

pub fn read(container: &Container) -> Result<Source, Error> {
    read_within(container, None)
}

/// Values outside `area` may be missing, which spares their chunks.
pub fn read_within(container: &Container, area: Option<BoundingBox>) -> Result<Source, Error> {
    let (container, inferred) = infer::complete(container);
    let container = &container;
    let bounds =
        container.variables.iter().filter_map(|own| own.attributes.first_text(&["bounds", "climatology"]));
    let bounds: HashSet<&str> = bounds.collect();
    let is_data = |own: &Variable| {
        let is_label =
            !matches!(Role::of(own), None | Some(Role::Vertical)) && quantity::identify(own).is_none();
        let is_field = own.dimensions.len() > 1 || horizontal::is_on_mesh(own);
        own.is_numeric() && is_field && !is_label && !bounds.contains(own.name.as_str())
    };
    let survey = Survey::of(container);
    let mut reader = Reader {
        survey: &survey,
        grids: Grids::default(),
        area: area.map(Area::new),
        over_terrain: HashMap::new(),
        unoriented: Vec::new(),
        inferred,
    };
    let mut source = container.describe(is_data, |variable| reader.stacks(variable))?;
    stand_on_terrain(&mut source, &reader.over_terrain);
    let titles = ["source_id", "title", "institution", "source"].map(|name| container.attributes.text(name));
    let radar = container
        .attributes
        .first_text(&["instrument_name", "radar_name"])
        .filter(|_| !survey.moments.is_empty());
    let title =
        titles.into_iter().find(|title| !matches!(*title, "" | "unknown" | "UNSET")).map(String::from);
    source.title = radar.map(|name| format!("{name} radar")).or(title);
    if let Some(remap) = reader.grids.remap() {
        source.title = Some(remap.title(source.title.as_deref()));
        source.inferred.push(remap.remark());
    }
    source.inferred.append(&mut reader.inferred);
    winds::orient(&mut source, &reader.unoriented)?;
    source.inferred.append(&mut reader.grids.inferred);
    Ok(source)
}

/// The `[a, b]` of the levels of each variable that follows the terrain, by its name.
type OverTerrain = HashMap<String, Arc<[[f64; 2]]>>;

/// Adds the heights of the levels that follow the terrain, where the file has the terrain. Heights above
/// the ground otherwise wait for another file's.
fn stand_on_terrain(source: &mut Source, over_terrain: &OverTerrain) {
    let mut heights: Vec<Stack> = Vec::new();
    let mut groundless = HashSet::new();
    for stack in source.stacks.chunk_by(|a, b| Arc::ptr_eq(&a.variable, &b.variable)).map(|stacks| &stacks[0])
    {
        let Some(rows) = over_terrain.get(&stack.variable.name) else { continue };
        let grounds = || source.stacks.iter().filter(|own| own.variable.measures(Quantity::Orography));
        let beside = || grounds().find(|own| crate::assemble::is_staggered(&stack.grid, &own.grid));
        let is_alike = |known: &Stack| known.level_type == stack.level_type && known.levels == stack.levels;
        match grounds().find(|own| own.grid == stack.grid).or_else(beside) {
            Some(ground) if heights.iter().any(|known| is_alike(known) && known.grid == ground.grid) => {}
            Some(ground) => heights.push(ground::heights_over(ground, stack, rows)),
            // Model levels may still get their pressure from another file.
            None if *stack.level_type != *Level::ABOVE_GROUND => {}
            None => groundless.extend([stack.variable.name.clone()]),
        }
    }
    for stack in source.stacks.iter_mut().filter(|stack| groundless.contains(&stack.variable.name)) {
        let rows = over_terrain[&stack.variable.name].iter();
        stack.levels = rows.map(|&[a_m, b]| Level::HybridHeight { a_m, b }).collect();
    }
    source.stacks.append(&mut heights);
}

struct Reader<'a> {
    survey: &'a Survey<'a>,
    grids: Grids,
    area: Option<Area>,
    over_terrain: OverTerrain,
    /// The winds that do not say which way they point.
    unoriented: Vec<String>,
    /// What had to be assumed.
    inferred: Vec<Remark>,
}

impl<'a> Reader<'a> {
    fn stacks(&mut self, variable: &Arc<Variable>) -> Result<Vec<Stack>, Error> {
        let coordinates = Coordinates::of(self.survey, variable);
        let Horizontal { dimensions, layout } =
            self.grids.of(self.survey.container, variable, &coordinates)?;
        let labels = Labels::new(self.survey.container, variable, &coordinates, &dimensions);
        let horizontal =
            dimensions.map(|name| variable.axis_of(&name).expect("a coordinate fits its variable"));
        let versions = variable.axis_of(VERSIONS);
        let is_free =
            |axis: &usize| !horizontal.contains(axis) && !labels.spans(*axis) && Some(*axis) != versions;
        let column =
            self.column(variable, &coordinates, (0..variable.dimensions.len()).filter(is_free).collect())?;
        let vertical = column.dimension.and_then(|own| variable.axis_of(&own.name));

        let (instances, dating) = labels.instances()?;
        self.inferred.extend(dating.filter(|own| !self.inferred.contains(own)));
        let needed = self.needed(variable, &layout, horizontal);
        let reader = |at: Vec<usize>, first_level: usize| {
            let planes = Planes { variable: needed.clone(), horizontal, vertical, at };
            read_planes(planes, layout.clone(), versions, first_level)
        };
        let (measured, levels, first_level) =
            match ground::identify(&column, &reader(instances[0].at.clone(), 0))? {
                Some((measured, level)) => (Some(measured), Vertical::surface(), level),
                None => {
                    let levels = column.levels()?;
                    // The 2 m temperature must not answer to `temperature`, nor be derived from.
                    let applies =
                        |(own, _): &_| levels.levels[0] != Level::Surface || *own == Quantity::Reflectivity;
                    (self.survey.measured(variable).filter(applies), levels, 0)
                }
            };
        self.over_terrain.extend(levels.over_terrain.clone().map(|rows| (variable.name.clone(), rows)));
        let measured = measured.map(|(own, conversion)| (self.oriented(own, variable, &layout), conversion));
        let info = Arc::new(match self.survey.moment(variable) {
            Some(moment) => VariableInfo { quantity: measured, ..moment.variable.clone() },
            None => variable.info(measured),
        });
        let is_mosaic = is_in_dbz(variable.units())
            && matches!(layout, Arrangement::Reordered(_))
            && matches!(levels.levels[0], Level::Height { .. } | Level::Surface);
        let reader = |at| {
            if is_mosaic {
                with_no_echo(reader(at, first_level), variable.clone())
            } else {
                reader(at, first_level)
            }
        };
        let stacks = instances.into_iter().map(|instance| Stack {
            variable: info.clone(),
            time: instance.time,
            run: instance.run,
            member: instance.member,
            grid: layout.grid().clone(),
            level_type: levels.level_type.clone(),
            levels: levels.levels.clone(),
            read: reader(instance.at),
        });
        Ok(stacks.collect())
    }

    /// Which of the `free` dimensions is the vertical one; the others must have a single element.
    fn column<'b>(
        &self,
        data: &'b Variable,
        coordinates: &Coordinates<'b>,
        mut free: Vec<usize>,
    ) -> Result<VerticalDimension<'b>, Error>
    where
        'a: 'b,
    {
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
        Ok(VerticalDimension { survey: self.survey, data, dimension, coordinates: along(axis) })
    }

    /// What the area needs of `variable`. A wind whose orientation must be told from its values stays whole.
    fn needed(&mut self, variable: &Arc<Variable>, layout: &Arrangement, axes: [usize; 2]) -> Arc<Variable> {
        let (Some(area), Arrangement::Reordered(layout)) = (&mut self.area, layout) else {
            return variable.clone();
        };
        let is_unoriented = layout.grid.projection != Projection::LonLat
            && self.survey.measured(variable).is_some_and(|(own, _)| winds::along_grid(own).is_some())
            && winds::follows_grid(variable).is_none();
        if is_unoriented { variable.clone() } else { variable.within(axes, area.runs(layout)) }
    }

    fn oriented(&mut self, quantity: Quantity, variable: &Variable, layout: &Arrangement) -> Quantity {
        let Arrangement::Reordered(layout) = layout else { return winds::over_earth(quantity) };
        let along_grid = winds::along_grid(quantity).filter(|_| layout.grid.projection != Projection::LonLat);
        let Some(along_grid) = along_grid else { return quantity };
        let follows_grid = winds::follows_grid(variable).unwrap_or_else(|| {
            self.unoriented.push(variable.name.clone());
            true
        });
        if follows_grid { along_grid } else { quantity }
    }
}

pub fn unknown_dimension(name: &str) -> Error {
    Error::Unsupported(format!(
        "the dimension {name} is not known as a level, a time or a member, so it may have only one element; \
         `ncks -d {name},0 IN OUT` picks the first"
    ))
}

fn with_no_echo(read: ReadPlanes, variable: Arc<Variable>) -> ReadPlanes {
    Arc::new(move |levels| {
        let marked = |plane: LazyPlane| {
            let variable = variable.clone();
            plane.map(move |mut plane| {
                variable.mark_no_echo(&mut plane.values);
                plane
            })
        };
        Ok(read(levels)?.into_iter().map(marked).collect())
    })
}

fn is_empty(plane: &Plane) -> bool {
    plane.values.iter().all(|value| value.is_nan())
}

/// The stack's level 0 is the variable's `first_level`.
fn read_planes(
    planes: Planes,
    layout: Arrangement,
    versions: Option<usize>,
    first_level: usize,
) -> ReadPlanes {
    Arc::new(move |levels| {
        let levels = first_level + levels.start..first_level + levels.end;
        let Some(axis) = versions else { return layout.read(&planes, levels) };
        let (shelf, at_once) = (Shelf::default(), levels_at_once(layout.grid().point_count()));
        let read_from = |planes: &Planes| {
            in_batches(layout.read(planes, levels.clone())?, at_once, |plane| {
                let plane = plane.get()?;
                Ok((is_empty(&plane), shelf.put_plane(plane)?))
            })
        };
        let (mut read, mut other) = (read_from(&planes)?, planes.clone());
        for version in 1..planes.variable.dimensions[axis].len {
            if read.iter().all(|(is_empty, _)| *is_empty) {
                other.at[axis] = version;
                read = read_from(&other)?;
            }
        }
        Ok(read.into_iter().map(|(_, plane)| plane.lazy()).collect())
    })
}
