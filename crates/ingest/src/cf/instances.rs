//! The times and members of a variable.

use skybrick_field::Time;

use super::{
    calendar::{Instants, counts_from_a_date},
    role::{Coordinates, Role},
    units,
};
use crate::{
    Error,
    container::{Container, Variable, element_count, limits::MAX_STACKS},
};

/// One time of one member.
pub struct Instance {
    /// An index along each of the variable's dimensions; 0 along those of space.
    pub at: Vec<usize>,
    pub time: Option<Time>,
    pub run: Option<Time>,
    pub member: Option<u32>,
}

/// The coordinates that tell a variable's instances apart.
pub struct Labels<'a> {
    variable: &'a Variable,
    time: Option<&'a Variable>,
    run: Option<&'a Variable>,
    lead: Option<&'a Variable>,
    member: Option<&'a Variable>,
    /// The dimension of members that have no numbers.
    unnumbered_members: Option<usize>,
    /// The one member, where CDO or CMIP name it in an attribute.
    only_member: Option<u32>,
}

impl<'a> Labels<'a> {
    pub fn new(
        container: &Container,
        variable: &'a Variable,
        coordinates: &Coordinates<'a>,
        horizontal: &[String; 2],
    ) -> Self {
        let is_label = |own: &&Variable| horizontal.iter().all(|name| own.axis_of(name).is_none());
        let all = |role| coordinates.with(role).map(|own| &**own).filter(is_label);
        // Of several times, the one over most dimensions is the valid time.
        // A lone time that is no date says nothing, and is not needed to tell stacks apart.
        let is_needed = |own: &&Variable| {
            counts_from_a_date(own.units()) || own.dimensions.iter().any(|along| along.len > 1)
        };
        let mut times: Vec<_> = all(Role::Time).filter(is_needed).collect();
        times.sort_by_key(|own| (own.name != "valid_time", usize::MAX - own.dimensions.len()));
        let member = all(Role::Member).find(|own| own.is_numeric() && own.dimensions.len() < 2);
        let names_members = |name: &str| Role::by_name(&name.to_lowercase()) == Some(Role::Member);
        let unnumbered_members = variable.dimensions.iter().position(|own| {
            names_members(&own.name) || all(Role::Member).any(|member| member.axis_of(&own.name).is_some())
        });
        let stated = variable.attributes.number("realization").or_else(|| {
            ["realization_index", "realization"].iter().find_map(|name| container.attributes.number(name))
        });
        // cfgrib numbers a lone forecast 0.
        let is_lone =
            variable.attributes.number("GRIB_totalNumber") == Some(0.0) && unnumbered_members.is_none();
        Self {
            variable,
            time: times.first().copied(),
            run: all(Role::Run).next(),
            lead: all(Role::Lead).next(),
            member: member.filter(|_| !is_lone),
            unnumbered_members,
            only_member: stated.map(|number| number as u32),
        }
    }

    /// Whether times or members run along one of the variable's dimensions.
    pub fn spans(&self, axis: usize) -> bool {
        let name = &self.variable.dimensions[axis].name;
        self.unnumbered_members == Some(axis)
            || [self.time, self.run, self.lead].into_iter().flatten().any(|own| own.axis_of(name).is_some())
    }

    pub fn instances(&self) -> Result<Vec<Instance>, Error> {
        let dimensions = self.variable.dimensions.iter().enumerate();
        let shape: Vec<usize> =
            dimensions.map(|(axis, own)| if self.spans(axis) { own.len } else { 1 }).collect();
        check_count(element_count(shape.iter().copied()))?;

        // A time that does not move with the lead is the start of the forecast, whatever its name.
        let follows_lead = |time: &&Variable| {
            self.lead.is_none_or(|lead| {
                lead.dimensions.iter().all(|own| own.len == 1 || time.dimensions.contains(own))
            })
        };
        let valid = self.time.filter(follows_lead);
        let read = |own: Option<&'a Variable>| {
            own.map(|own| Ok::<_, Error>((own, Instants::read(own)?))).transpose()
        };
        let (times, runs) = (read(valid)?, read(self.run.or(self.time.filter(|_| valid.is_none())))?);
        let numbers =
            |own: Option<&'a Variable>| own.map(|own| Ok::<_, Error>((own, own.coordinates()?))).transpose();
        let leads = numbers(self.lead)?;
        let members = numbers(self.member)?
            .filter(|(_, numbers)| numbers.iter().all(|&number| f64::from(number as u32) == number));

        let mut instances = Vec::new();
        for index in ndarray::indices(shape.clone()) {
            let at: Vec<usize> = (0..shape.len()).map(|axis| index[axis]).collect();
            let lead_s = leads.as_ref().map_or(0.0, |(own, values)| {
                values[self.position(own, &at)] * units::factor(own.units(), "s").unwrap_or(f64::NAN)
            });
            let pick = |(own, instants): &(&Variable, Instants), later_s: f64| {
                instants.calendar.time(instants.seconds[self.position(own, &at)] + later_s)
            };
            let time =
                times.as_ref().map(|times| pick(times, 0.0)).or(runs.as_ref().map(|runs| pick(runs, lead_s)));
            // Collections of forecasts pad their table of times with missing ones.
            if time == Some(None) {
                continue;
            }
            let member = match &members {
                Some((own, numbers)) => Some(numbers[self.position(own, &at)] as u32),
                None => self.unnumbered_members.map(|axis| at[axis] as u32).or(self.only_member),
            };
            let run = runs.as_ref().and_then(|runs| pick(runs, 0.0));
            instances.push(Instance { at, time: time.flatten(), run, member });
        }
        if instances.is_empty() {
            return Err(Error::Unsupported("no times within the years 0 to 9999".into()));
        }
        Ok(instances)
    }

    /// Where a coordinate keeps its value for the variable's element `at`.
    fn position(&self, coordinate: &Variable, at: &[usize]) -> usize {
        let along = |name: &str| self.variable.axis_of(name).map_or(0, |axis| at[axis]);
        coordinate.dimensions.iter().fold(0, |position, own| position * own.len + along(&own.name))
    }
}

pub fn check_count(instances: usize) -> Result<(), Error> {
    if instances > MAX_STACKS {
        return Err(Error::Unsupported(format!(
            "over {MAX_STACKS} times and members; `ncks -d` takes a part"
        )));
    }
    Ok(())
}
