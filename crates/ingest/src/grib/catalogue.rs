//! Turns the fields of a file into stacks, which share their grids and variables.

use std::{
    collections::{BTreeSet, HashMap, HashSet, hash_map::Entry},
    ops::Range,
    sync::Arc,
};

use skybrick_field::Plane;

use super::{
    Message,
    geometry::Geometry,
    level::Vertical,
    limits::Tally,
    mrms,
    parameter::{Keys, Parameter},
    quantity,
    record::{GridSection, Record},
};
use crate::{Error, Input, LazyPlane, Level, Remark, Source, Stack, VariableInfo};

/// No ground has this geopotential, in m²/s², and no model's top has less.
const ABOVE_ANY_GROUND: f64 = 90_000.0;
/// Code table 4.10.
const AVERAGE: u8 = 0;
/// From the difference to the standardised anomaly, none of which is the parameter itself.
const UNLIKE_PARAMETER: Range<u8> = 4..11;
const STATISTICS: [&str; 11] =
    ["avg", "accum", "max", "min", "diff", "rms", "sd", "cov", "negdiff", "ratio", "anomaly"];

/// Or the reason for which the grid is not read.
type ReadGeometry = Result<Arc<Geometry>, String>;

pub struct Catalogue {
    input: Input,
    centre: Option<u16>,
    geometries: HashMap<GridSection, ReadGeometry>,
    /// The fields of one message share a grid section, which may be long.
    latest_grid: Option<(GridSection, ReadGeometry)>,
    variables: HashMap<String, Vec<Arc<VariableInfo>>>,
    /// Each with its statistic over time, and the name that it would have without.
    stacks: Vec<(Stack, Option<u8>, String)>,
    skipped: BTreeSet<Remark>,
    tally: Tally,
}

impl Catalogue {
    pub fn new(input: Input) -> Self {
        let (geometries, variables, stacks, skipped, tally) = Default::default();
        Self { input, centre: None, geometries, latest_grid: None, variables, stacks, skipped, tally }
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
        let product = record.product?;
        let plain_name = Keys { statistic: None, ..record.keys }.parameter().name;
        let least = record.payload.as_ref().ok().and_then(|payload| payload.least());
        let is_mosaic = mrms::is_mosaic(&record.keys);
        let is_flat = is_mosaic && !mrms::is_on_levels(&record.keys);
        let (level_type, level) =
            place(if is_flat { &Vertical::Ground } else { &product.vertical }, &plain_name, least)?;
        let (geometry, payload) = (self.geometry(record.grid)?, record.payload?);
        self.tally.values += geometry.grid.point_count() as u64;

        let quantity = match level {
            _ if !product.variants.is_empty() || product.statistic.is_some_and(|code| code != AVERAGE) => {
                None
            }
            _ if record.keys.is_height_above_ground() => None,
            Level::Surface => quantity::at_ground(&plain_name).filter(|_| level_type == "surface"),
            _ => quantity::aloft(&plain_name, geometry.has_grid_winds),
        };
        let mut variable = VariableInfo {
            name: parameter.name,
            long_name: parameter.long_name,
            units: parameter.units.into(),
            quantity: quantity.map(|(quantity, scale)| (quantity, [scale, 0.0])),
            hidden: false,
        };
        if is_mosaic {
            let unknown =
                || Error::Unsupported("of MRMS, only the 3-D mosaics and the composite are read".into());
            variable = mrms::variable(&record.keys).ok_or_else(unknown)?;
        }
        for variant in &product.variants {
            set_apart(&mut variable, variant);
        }
        let input = self.input.clone();
        let stack = Stack {
            variable: self.shared(variable),
            time: Some(product.time),
            run: (!is_mosaic).then_some(product.run),
            member: product.member,
            grid: geometry.grid.clone(),
            level_type: level_type.into(),
            levels: [level].into(),
            read: LazyPlane::reader(move |_| {
                let mut plane =
                    payload.read(&input, geometry.point_count).map_err(|error| message.blame(error))?;
                if is_mosaic {
                    mrms::mark_flags(&mut plane.values);
                }
                Ok(Plane { values: geometry.arrange(plane.values), ..plane })
            }),
        };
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
                    let geometry = match section.geometry() {
                        Err(Error::Unsupported(reason)) => Err(reason),
                        geometry => Ok(Arc::new(geometry?)),
                    };
                    new.insert(geometry).clone()
                }
            },
        };
        self.latest_grid = Some((section, geometry.clone()));
        geometry.map_err(Error::Unsupported)
    }

    fn shared(&mut self, variable: VariableInfo) -> Arc<VariableInfo> {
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
                let mut variable = (*stack.variable).clone();
                set_apart(&mut variable, &count.to_string());
                stack.variable = self.shared(variable);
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
                let mut variable = VariableInfo { quantity: None, ..(*stack.variable).clone() };
                if is_named_alike {
                    set_apart(&mut variable, STATISTICS.get(usize::from(code)).unwrap_or(&"period"));
                }
                stack.variable = self.shared(variable);
            }
            stack
        });
        let mut stacks: Vec<Stack> = stacks.collect();
        self.number_repeats(&mut stacks);
        let variables: HashSet<_> =
            stacks.iter().map(|stack| (&stack.variable.name, &stack.level_type)).collect();
        self.tally.variables = variables.len();
        self.tally.check(self.input.packed_len())?;
        let title = self.centre.and_then(centre_name).map(String::from);
        Ok(Source { title, stacks, skipped: self.skipped.into_iter().collect(), ..Source::default() })
    }
}

fn set_apart(variable: &mut VariableInfo, variant: &str) {
    variable.name += &format!("_{variant}");
    variable.long_name += &format!(" ({variant})");
}

/// The type of level and the level of a field whose values are `least` or more.
fn place<'a>(vertical: &'a Vertical, name: &str, least: Option<f64>) -> Result<(&'a str, Level), Error> {
    let is_orography = name == "z" && least.is_none_or(|least| least < ABOVE_ANY_GROUND);
    match *vertical {
        Vertical::Placed(..) | Vertical::FirstHybrid(_) if name == "lnsp" => Ok(("surface", Level::Surface)),
        Vertical::FirstHybrid(_) if is_orography || name == "sp" => Ok(("surface", Level::Surface)),
        Vertical::Ground => Ok(("surface", Level::Surface)),
        Vertical::FirstHybrid(level) => Ok(("hybrid", level)),
        Vertical::Placed(level_type, level) => Ok((level_type, level)),
        Vertical::Unplaced(level_type) => Err(Error::Unsupported(format!(
            "levels of type {level_type} are not read; ask for pressure or model levels"
        ))),
        Vertical::Flat(ref level_type) => Ok((level_type, Level::Surface)),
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
