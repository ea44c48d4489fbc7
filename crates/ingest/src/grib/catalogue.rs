//! Turns the fields of a file into stacks, which share their grids and variables.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use skybrick_field::Plane;

use super::{
    Message,
    geometry::Geometry,
    level::Vertical,
    parameter::{Keys, Parameter},
    quantity,
    record::{GridSection, Record},
};
use crate::{Error, Input, Level, Skipped, Source, Stack, VariableInfo};

/// No ground has this geopotential, in m²/s², and no model's top has less.
const ABOVE_ANY_GROUND: f64 = 90_000.0;
/// Code table 4.10.
const AVERAGE: u8 = 0;

pub struct Catalogue {
    input: Input,
    centre: Option<u16>,
    /// Or the reason for which a grid is not read.
    geometries: HashMap<GridSection, Result<Arc<Geometry>, String>>,
    variables: HashMap<String, Vec<Arc<VariableInfo>>>,
    /// Each with its statistic over time, and the name that it would have without.
    stacks: Vec<(Stack, Option<u8>, String)>,
    skipped: BTreeSet<Skipped>,
}

impl Catalogue {
    pub fn new(input: Input) -> Self {
        let (geometries, variables) = Default::default();
        Self { input, centre: None, geometries, variables, stacks: Vec::new(), skipped: BTreeSet::new() }
    }

    pub fn add(&mut self, record: Record, message: Message) -> Result<(), Error> {
        self.centre.get_or_insert(record.keys.centre);
        let parameter = record.keys.parameter();
        let name = parameter.name.clone();
        match self.add_readable(record, parameter, message) {
            Err(Error::Unsupported(reason)) => {
                self.skipped.insert(Skipped { reason, name });
                Ok(())
            }
            result => result,
        }
    }

    fn add_readable(&mut self, record: Record, parameter: Parameter, message: Message) -> Result<(), Error> {
        let product = record.product?;
        let plain_name = Keys { statistic: None, ..record.keys }.parameter().name;
        let least = record.payload.as_ref().ok().and_then(|payload| payload.least());
        let (level_type, level) = place(product.vertical, &plain_name, least)?;
        let (geometry, payload) = (self.geometry(record.grid)?, record.payload?);

        let quantity = match level {
            _ if product.variant.is_some() || product.statistic.is_some_and(|code| code != AVERAGE) => None,
            _ if record.keys.is_height_above_ground() => None,
            Level::Surface => quantity::at_ground(&plain_name),
            _ => quantity::aloft(&plain_name, geometry.has_grid_winds),
        };
        let mut variable = VariableInfo {
            name: parameter.name,
            long_name: parameter.long_name,
            units: parameter.units.into(),
            quantity: quantity.map(|(quantity, scale)| (quantity, [scale, 0.0])),
            hidden: false,
        };
        if let Some(variant) = &product.variant {
            set_apart(&mut variable, variant);
        }
        let input = self.input.clone();
        let stack = Stack {
            variable: self.shared(variable),
            time: Some(product.time),
            run: Some(product.run),
            member: product.member,
            grid: geometry.grid.clone(),
            level_type: level_type.into(),
            levels: [level].into(),
            read: Arc::new(move |levels| {
                let read = |_| {
                    let plane =
                        payload.read(&input, geometry.point_count).map_err(|error| message.blame(error))?;
                    Ok(Plane { values: geometry.arrange(plane.values), ..plane })
                };
                levels.map(read).collect()
            }),
        };
        self.stacks.push((stack, product.statistic, plain_name));
        Ok(())
    }

    fn geometry(&mut self, section: GridSection) -> Result<Arc<Geometry>, Error> {
        if !self.geometries.contains_key(&section) {
            let geometry = match section.geometry() {
                Ok(geometry) => Ok(Arc::new(geometry)),
                Err(Error::Unsupported(reason)) => Err(reason),
                Err(error) => return Err(error),
            };
            self.geometries.insert(section.clone(), geometry);
        }
        self.geometries[&section].clone().map_err(Error::Unsupported)
    }

    fn shared(&mut self, variable: VariableInfo) -> Arc<VariableInfo> {
        let namesakes = self.variables.entry(variable.name.clone()).or_default();
        namesakes.iter().find(|known| ***known == variable).cloned().unwrap_or_else(|| {
            let variable = Arc::new(variable);
            namesakes.push(variable.clone());
            variable
        })
    }

    pub fn finish(mut self) -> Source {
        let stacks = std::mem::take(&mut self.stacks);
        let instants: HashSet<_> = stacks
            .iter()
            .filter(|(_, statistic, _)| statistic.is_none())
            .map(|(stack, _, name)| (name.clone(), stack.level_type.clone()))
            .collect();
        // Beside the same field at an instant, a statistic gives up its name and its part in derived fields.
        let stacks = stacks.into_iter().map(|(mut stack, statistic, plain_name)| {
            let is_named_alike = stack.variable.name == plain_name;
            if let Some(code) =
                statistic.filter(|_| instants.contains(&(plain_name, stack.level_type.clone())))
            {
                let mut variable = VariableInfo { quantity: None, ..(*stack.variable).clone() };
                if is_named_alike {
                    let words = ["avg", "accum", "max", "min", "diff"];
                    set_apart(&mut variable, words.get(usize::from(code)).unwrap_or(&"period"));
                }
                stack.variable = self.shared(variable);
            }
            stack
        });
        let stacks = stacks.collect();
        let title = self.centre.and_then(centre_name).map(String::from);
        Source { title, stacks, skipped: self.skipped.into_iter().collect() }
    }
}

fn set_apart(variable: &mut VariableInfo, variant: &str) {
    variable.name += &format!("_{variant}");
    variable.long_name += &format!(" ({variant})");
}

/// The type of level and the level of a field whose values are `least` or more.
fn place(vertical: Vertical, name: &str, least: Option<f64>) -> Result<(&'static str, Level), Error> {
    let is_orography = name == "z" && least.is_none_or(|least| least < ABOVE_ANY_GROUND);
    match vertical {
        Vertical::Placed(..) | Vertical::FirstHybrid(_) if name == "lnsp" => Ok(("surface", Level::Surface)),
        Vertical::FirstHybrid(_) if is_orography || name == "sp" => Ok(("surface", Level::Surface)),
        Vertical::Ground if quantity::at_ground(name).is_some() => Ok(("surface", Level::Surface)),
        Vertical::FirstHybrid(level) => Ok(("hybrid", level)),
        Vertical::Placed(level_type, level) => Ok((level_type, level)),
        Vertical::Unplaced(level_type) => Err(Error::Unsupported(format!(
            "levels of type {level_type} are not read; ask for pressure or model levels"
        ))),
        Vertical::Ground | Vertical::Flat => Err(Error::Unsupported("2-D field".into())),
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
        215 => "MeteoSwiss",
        _ => return None,
    })
}
