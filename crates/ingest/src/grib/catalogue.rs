//! Turns the fields of a file into stacks, which share their grids and variables.

use std::{
    collections::{BTreeSet, HashMap, HashSet, hash_map::Entry},
    ops::Range,
    sync::Arc,
};

use super::{
    Message,
    geometry::{Geometry, misfit_rows},
    level::Vertical,
    limits::Tally,
    meshes::{self, MeshFile, MeshId, Meshes},
    mrms,
    parameter::{Keys, Parameter},
    quantity,
    record::{GridSection, Record},
    surfaces,
};
use crate::{Error, Input, LazyPlane, Level, Quantity, Remark, Source, Stack, VariableInfo, assemble::Claim};

/// No ground has this geopotential, in m²/s², and no model's top has less.
const ABOVE_ANY_GROUND: f64 = 90_000.0;
/// Code table 4.10.
const AVERAGE: u8 = 0;
/// From the difference to the standardised anomaly, none of which is the parameter itself.
const UNLIKE_PARAMETER: Range<u8> = 4..11;
const STATISTICS: [&str; 11] =
    ["avg", "accum", "max", "min", "diff", "rms", "sd", "cov", "negdiff", "ratio", "anomaly"];

/// Or the reason for which the grid is not read.
pub type ReadGeometry = Result<Arc<Geometry>, String>;

pub struct Catalogue {
    input: Input,
    centre: Option<u16>,
    /// With these, it takes only the fields on meshes. Without, it only notes those.
    meshes: Option<Arc<Meshes>>,
    on_meshes: Option<MeshFile>,
    geometries: HashMap<GridSection, ReadGeometry>,
    /// The fields of one message share a grid section, which may be long.
    latest_grid: Option<(GridSection, ReadGeometry)>,
    variables: HashMap<String, Vec<Arc<VariableInfo>>>,
    /// Each with its statistic over time, and the name that it would have without.
    stacks: Vec<(Stack, Option<u8>, String)>,
    /// The fields at a height above the ground once more, each as a level.
    heights: Vec<Stack>,
    skipped: BTreeSet<Remark>,
    tally: Tally,
}

impl Catalogue {
    pub fn new(input: Input) -> Self {
        let (geometries, variables, stacks, heights, skipped, tally) = Default::default();
        Self {
            input,
            centre: None,
            meshes: None,
            on_meshes: None,
            geometries,
            latest_grid: None,
            variables,
            stacks,
            heights,
            skipped,
            tally,
        }
    }

    pub fn on_meshes(input: Input, meshes: Arc<Meshes>) -> Self {
        Self { meshes: Some(meshes), ..Self::new(input) }
    }

    pub fn note_unread(&mut self, bytes: Range<u64>) {
        self.skipped.insert(Remark {
            name: format!("bytes {} to {}", bytes.start, bytes.end),
            reason: "a message that is damaged at its start, or is not GRIB 1 or 2".into(),
        });
    }

    pub fn add(&mut self, record: Record, message: Message) -> Result<(), Error> {
        self.centre.get_or_insert(record.keys.centre);
        let parameter = record.keys.parameter();
        let name = parameter.name.clone();
        match self.add_readable(record, parameter, message) {
            Err(Error::Unsupported(reason)) => {
                self.skipped.insert(Remark { reason, name });
            }
            result => result?,
        }
        self.tally.fields += 1;
        self.tally.check(self.input.packed_len())
    }

    fn add_readable(&mut self, record: Record, parameter: Parameter, message: Message) -> Result<(), Error> {
        match (MeshId::of(&record.grid)?, &self.meshes) {
            (Some(mesh), None) => {
                let file = self.on_meshes.get_or_insert_with(|| MeshFile::new(self.input.clone()));
                return file.note(mesh, record, message);
            }
            (Some(mesh), Some(meshes)) if meshes::axis_of(&record).is_some() => {
                return meshes.geometry(mesh).map(drop);
            }
            (None, Some(_)) => return Ok(()),
            _ => {}
        }
        let product = record.product?;
        let plain_name = Keys { statistic: None, ..record.keys }.parameter().name;
        let least = record.payload.as_ref().ok().and_then(|payload| payload.least());
        let is_mosaic = mrms::is_mosaic(&record.keys);
        let is_flat = is_mosaic && !mrms::is_on_levels(&record.keys);
        let (level_type, level) =
            place(if is_flat { &Vertical::Ground } else { &product.vertical }, &plain_name, least)?;
        let (geometry, payload) = (self.geometry(record.grid)?, record.payload?);
        if geometry.is_thinned() && payload.count.is_none() && !payload.suits(geometry.point_count) {
            return Err(misfit_rows());
        }
        self.tally.values += geometry.grid.point_count() as u64;

        let is_plain = product.variants.is_empty()
            && product.statistic.is_none_or(|code| code == AVERAGE)
            && !record.keys.is_height_above_ground();
        let has_grid_winds = geometry.has_grid_winds;
        let describe = |parameter: Parameter, quantity: Option<(Quantity, f64)>| VariableInfo {
            name: parameter.name,
            long_name: parameter.long_name,
            units: parameter.units.into(),
            quantity: quantity.filter(|_| is_plain).map(|(quantity, scale)| (quantity, [scale, 0.0])),
            hidden: false,
        };
        let variable = match level {
            _ if is_mosaic => mrms::variable(&record.keys).ok_or_else(|| {
                Error::Unsupported("of MRMS, only the 3-D mosaics and the composite are read".into())
            })?,
            Level::Surface => {
                describe(parameter, quantity::at_ground(&plain_name).filter(|_| &*level_type == "surface"))
            }
            _ => describe(parameter, quantity::aloft(&plain_name, has_grid_winds)),
        };
        let input = self.input.clone();
        let stack = Stack {
            variable: self.shared(variable, &product.variants),
            time: Some(product.time),
            run: (!is_mosaic).then_some(product.run),
            member: product.member,
            grid: geometry.grid.clone(),
            level_type,
            levels: [level].into(),
            read: LazyPlane::reader(move |_| {
                let mut plane =
                    payload.read(&input, geometry.point_count).map_err(|error| message.blame(error))?;
                if is_mosaic {
                    mrms::mark_flags(&mut plane.values);
                }
                Ok(geometry.arrange(plane))
            }),
        };
        if let (&Vertical::AboveGround(m), None, false) = (&product.vertical, product.statistic, is_mosaic) {
            let parameter = record.keys.at_any_height().parameter();
            let quantity = quantity::aloft(&parameter.name, has_grid_winds);
            let variable = self.shared(describe(parameter, quantity), &product.variants);
            let (level_type, levels) = (Level::ABOVE_GROUND.into(), [Level::AboveGround { m }].into());
            self.heights.push(Stack { variable, level_type, levels, ..stack.clone() });
        }
        let plain_name = [&[plain_name][..], &product.variants].concat().join("_");
        self.stacks.push((stack, product.statistic, plain_name));
        Ok(())
    }

    fn geometry(&mut self, section: GridSection) -> Result<Arc<Geometry>, Error> {
        let geometry = match &self.latest_grid {
            Some((latest, geometry)) if latest.is_shared_with(&section) => geometry.clone(),
            _ => match self.geometries.entry(section.clone()) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => {
                    self.tally.grids += 1;
                    let geometry = match MeshId::of(&section)?.zip(self.meshes.as_ref()) {
                        Some((mesh, meshes)) => meshes.geometry(mesh),
                        None => section.geometry().map(Arc::new),
                    };
                    let geometry = match geometry {
                        Err(Error::Unsupported(reason)) => Err(reason),
                        geometry => Ok(geometry?),
                    };
                    new.insert(geometry).clone()
                }
            },
        };
        self.latest_grid = Some((section, geometry.clone()));
        geometry.map_err(Error::Unsupported)
    }

    /// `variable`, set apart by each of `variants`.
    fn shared(&mut self, mut variable: VariableInfo, variants: &[String]) -> Arc<VariableInfo> {
        for variant in variants {
            variable.name += &format!("_{variant}");
            variable.long_name += &format!(" ({variant})");
        }
        let namesakes = self.variables.entry(variable.name.clone()).or_default();
        namesakes.iter().find(|known| ***known == variable).cloned().unwrap_or_else(|| {
            let variable = Arc::new(variable);
            namesakes.push(variable.clone());
            variable
        })
    }

    /// Sets apart 2-D fields that differ only in what is not read, such as the period of a sum. Models
    /// write them in the same order at every time.
    fn number_repeats(&mut self, stacks: &mut [Stack]) {
        let mut counts = HashMap::new();
        let is_plain =
            |stack: &&mut Stack| stack.levels[0] == Level::Surface && stack.variable.quantity.is_none();
        for stack in stacks.iter_mut().filter(is_plain) {
            let key =
                (stack.variable.name.clone(), stack.level_type.clone(), stack.time, stack.run, stack.member);
            let count = counts.entry(key).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                stack.variable = self.shared((*stack.variable).clone(), &[count.to_string()]);
            }
        }
    }

    pub fn finish(mut self) -> Result<Source, Error> {
        let stacks = std::mem::take(&mut self.stacks);
        let instants: HashSet<_> = stacks
            .iter()
            .filter(|(_, statistic, _)| statistic.is_none())
            .map(|(stack, ..)| (stack.variable.name.clone(), stack.level_type.clone()))
            .collect();
        // Beside the same field at an instant, a statistic gives up its name and its part in derived fields.
        let stacks = stacks.into_iter().map(|(mut stack, statistic, plain_name)| {
            let is_named_alike = stack.variable.name == plain_name;
            let is_beside_instant = instants.contains(&(plain_name, stack.level_type.clone()));
            if let Some(code) = statistic.filter(|code| is_beside_instant || UNLIKE_PARAMETER.contains(code))
            {
                let variable = VariableInfo { quantity: None, ..(*stack.variable).clone() };
                let variant = STATISTICS.get(usize::from(code)).copied().unwrap_or("period");
                stack.variable = self.shared(variable, is_named_alike.then(|| variant.into()).as_slice());
            }
            stack
        });
        let mut stacks: Vec<Stack> = stacks.collect();
        self.number_repeats(&mut stacks);
        // A repeat is only a 2-D field.
        let mut seen = HashSet::new();
        stacks.extend(self.heights.into_iter().filter(
            |Stack { variable, time, run, member, levels, .. }| {
                seen.insert((variable.name.clone(), *time, *run, *member, format!("{levels:?}")))
            },
        ));
        let variables: HashSet<_> =
            stacks.iter().map(|stack| (&stack.variable.name, &stack.level_type)).collect();
        self.tally.variables = variables.len();
        self.tally.check(self.input.packed_len())?;
        let centre = self.centre.and_then(centre_name);
        let remaps = || self.geometries.values().flatten().filter_map(|geometry| geometry.remap());
        let is_plain = self.meshes.is_none() && self.on_meshes.is_none();
        let title = remaps().map(|remap| remap.title(centre)).min();
        let title = title.or(centre.filter(|_| is_plain || !stacks.is_empty()).map(String::from));
        let is_thinned = self.geometries.values().flatten().any(|geometry| geometry.is_thinned());
        let mut inferred = Vec::from_iter(is_thinned.then(|| {
            Remark {
                name: "the values of the grid's shorter rows".into(),
                reason:
                    "the grid is reduced, so each row is interpolated linearly to the points of the longest"
                        .into(),
            }
        }));
        inferred.extend(remaps().map(|remap| remap.remark()));
        Ok(Source {
            title,
            claims: centre.into_iter().map(|name| Claim::Centre(name.into())).collect(),
            on_meshes: self.on_meshes,
            stacks,
            skipped: self.skipped.into_iter().collect(),
            inferred,
            ..Source::default()
        })
    }
}

/// The type of level and the level of a field whose values are `least` or more.
fn place(vertical: &Vertical, name: &str, least: Option<f64>) -> Result<(Arc<str>, Level), Error> {
    let is_orography = name == "z" && least.is_none_or(|least| least < ABOVE_ANY_GROUND);
    let flat = |level_type: &str| Ok((level_type.into(), Level::Surface));
    match *vertical {
        Vertical::Placed(..) | Vertical::FirstHybrid(_) if name == "lnsp" => flat("surface"),
        Vertical::FirstHybrid(_) if is_orography || name == "sp" => flat("surface"),
        Vertical::Ground => flat("surface"),
        Vertical::AboveGround(m) => flat(&surfaces::level_type(103, &[m])),
        Vertical::FirstHybrid(level) => Ok(("hybrid".into(), level)),
        Vertical::Placed(level_type, level) => Ok((level_type.into(), level)),
        Vertical::Unplaced(level_type) => Err(Error::Unsupported(format!(
            "levels of type {level_type} are not read; ask for pressure or model levels"
        ))),
        Vertical::Flat(ref level_type) => flat(level_type),
    }
}

/// From common code table C-11.
fn centre_name(centre: u16) -> Option<&'static str> {
    Some(match centre {
        1 => "Bureau of Meteorology",
        7 => "NCEP",
        34 => "JMA",
        38 => "CMA",
        40 => "KMA",
        54 => "Environment Canada",
        59 => "NOAA GSL",
        74 => "Met Office",
        78 => "DWD",
        82 => "SMHI",
        84 | 85 => "Météo-France",
        86 => "FMI",
        88 => "MET Norway",
        94 => "DMI",
        98 => "ECMWF",
        99 => "KNMI",
        161 => "MRMS",
        215 => "MeteoSwiss",
        _ => return None,
    })
}
