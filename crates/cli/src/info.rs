//! `skybrick info`

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::Serialize;
use skybrick_bricks::FieldIndex;
use skybrick_field::{Grid, Levels, Projection, Sweep, Sweeps, Time, radar::repeat_of, union};
use skybrick_ingest::{
    Level, Remark, Site,
    assemble::{Contents, Label, Part, Selection, Wanted, derived, gather, place},
};

use crate::{
    dataset::{self, Dataset},
    inputs,
    report::{Progress, counted, is_steering, printable, summary},
    sources::{Feed, SourceArgs},
};

/// To tell what can be derived, any time's coordinates will do.
const CONTEXT_PARTS: usize = 8;
/// Longer text sticks out, and does not pad every other row.
const WIDEST_COLUMN: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    /// An input file or its URL, a folder of them, a source or a dataset
    #[arg(value_name = "PATH")]
    path: PathBuf,
    /// For programs
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Default, Serialize)]
struct Description {
    /// `input` or `dataset`.
    kind: &'static str,
    title: Option<String>,
    /// Of a radar's polar volumes.
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<Site>,
    times: BTreeSet<Time>,
    runs: BTreeSet<Time>,
    members: BTreeSet<u32>,
    variables: Vec<VariableDescription>,
    /// The fields that a conversion would add.
    derived: BTreeSet<String>,
    inferred: BTreeSet<Remark>,
    skipped: BTreeSet<Remark>,
}

/// Grid and levels are those of its first field.
#[derive(Serialize)]
struct VariableDescription {
    name: String,
    long_name: String,
    units: String,
    standard_name: Option<String>,
    level_type: String,
    level_kind: &'static str,
    levels: usize,
    projection: &'static str,
    shape: [usize; 2],
    fields: usize,
    /// Of a polar volume, whose `shape` is the most gates and rays of any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sweeps: Vec<SweepDescription>,
}

#[derive(Serialize)]
struct SweepDescription {
    elevation_deg: f64,
    /// When its scan began.
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Time>,
    rays: usize,
    gates: usize,
    first_gate_m: f64,
    gate_spacing_m: f64,
    /// Over which a velocity or a phase wraps.
    #[serde(skip_serializing_if = "Option::is_none")]
    period: Option<f64>,
}

fn describe_sweeps(volume: Option<&Sweeps>) -> Vec<SweepDescription> {
    let describe = |sweep: &Sweep| SweepDescription {
        elevation_deg: sweep.elevation_deg,
        time: sweep.time,
        rays: sweep.azimuths.len(),
        gates: sweep.gates,
        first_gate_m: sweep.first_gate_m,
        gate_spacing_m: sweep.gate_spacing_m,
        period: sweep.wrap.map(|wrap| wrap.period),
    };
    volume.iter().flat_map(|volume| &volume.sweeps).map(describe).collect()
}

pub fn run(args: Args) -> Result<()> {
    let paths = [args.path];
    let description = match args.source.feed(&paths, &Selection::default())? {
        Some(feed) => of_source(feed)?,
        None if dataset::is_at(&paths[0]) => of_dataset(&paths[0])?,
        None => of_input(inputs::read(&inputs::list(&paths)?, None, &Progress::new())?)?,
    };
    let lines: Vec<String> = if args.json {
        // JSON itself escapes only the controls below the space.
        let escaped = |letter: char| {
            if is_steering(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
        };
        let json = serde_json::to_string_pretty(&description)?;
        json.lines().map(|line| line.chars().map(escaped).collect()).collect()
    } else {
        description.lines().iter().map(|line| printable(line)).collect()
    };
    let text = lines.join("\n") + "\n";
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn of_dataset(folder: &Path) -> Result<Description> {
    let mut dataset = Dataset::open(folder)?;
    let manifest = dataset.manifest.clone();
    let mut description = Description {
        kind: "dataset",
        title: Some(manifest.title),
        times: manifest.times.into_iter().collect(),
        members: manifest.members.into_iter().collect(),
        ..Description::default()
    };
    for variable in manifest.variables {
        let index = dataset.ask(|store| store.fields_of(&variable))?;
        let Some(first) = index.fields.first() else { continue };
        let field = dataset.ask(|store| store.get::<FieldIndex>(first.field))?;
        description.runs.extend(index.fields.iter().filter_map(|entry| entry.run));
        description.site = description.site.or_else(|| Site::of(&field.grid, field.levels.sweeps()?));
        description.variables.push(VariableDescription {
            name: variable.name,
            long_name: variable.long_name,
            units: variable.units,
            standard_name: variable.standard_name,
            level_type: variable.level_type,
            level_kind: match field.levels {
                Levels::Pressure { .. } => "pressure",
                Levels::Hybrid { .. } => "hybrid",
                Levels::Height { .. } => "height",
                Levels::AuxiliaryPressure { .. } | Levels::AuxiliaryHeight { .. } => "model",
                Levels::Sweeps(_) => "sweep",
                Levels::Surface => "surface",
            },
            levels: field.levels.count(),
            projection: projection_name(&field.grid, field.levels.sweeps()),
            sweeps: describe_sweeps(field.levels.sweeps()),
            shape: field.grid.shape(),
            fields: index.fields.len(),
        });
    }
    Ok(description)
}

fn of_source(mut feed: Feed) -> Result<Description> {
    feed.pin()?;
    let (contents, times) = feed.sample()?;
    Ok(Description { times: times.into_iter().collect(), ..of_input(contents)? })
}

fn of_input(mut contents: Contents) -> Result<Description> {
    let is_unplaced = contents.volumes.iter().any(|(_, volume)| volume.site.is_none());
    if is_unplaced {
        let reason =
            "it is not in the file, nor is a known station's code; convert needs --site LON,LAT,ALT_M".into();
        contents.skipped.insert(Remark { reason, name: "the radar's position".into() });
    }
    contents.join_volumes(is_unplaced.then(Site::default), |_| true)?;
    let mut description = Description {
        kind: "input",
        title: contents.title,
        site: contents.parts.iter().find_map(|part| part.label.site()).filter(|_| !is_unplaced),
        inferred: contents.inferred,
        skipped: contents.skipped,
        ..Description::default()
    };
    // Runs are kept apart, since this is where people look up which to choose.
    let mut steps = BTreeMap::<_, Vec<Part>>::new();
    for part in contents.parts {
        steps.entry((part.label.time, part.label.member, part.label.run)).or_default().push(part);
    }
    let mut steps: Vec<Vec<Part>> =
        steps.into_values().map(|parts| gather(parts, &[])).collect::<Result<_, _>>()?;
    description.skipped.extend(vet(&mut steps)?);
    let coordinates: Vec<Part> = steps
        .iter()
        .flatten()
        .filter(|part| part.label.is_coordinate())
        .take(CONTEXT_PARTS)
        .cloned()
        .collect();
    let mut variables = BTreeMap::new();
    for parts in steps {
        let derived = derived(&place(&parts, &coordinates)?.0, &Wanted::All);
        let derived = derived.iter().map(|field| &field.label.variable).filter(|own| own.repeat().is_none());
        description.derived.extend(derived.map(|variable| variable.name.clone()));
        for Part { label, .. } in parts {
            if label.variable.hidden || label.is_in_reserve() {
                continue;
            }
            let label = &label.as_lone_level().unwrap_or(label);
            description.times.extend(label.time);
            description.runs.extend(label.run);
            description.members.insert(label.member.unwrap_or(0));
            variables
                .entry((label.variable.name.clone(), label.level_type.clone()))
                .or_insert_with(|| describe(label))
                .fields += 1;
        }
    }
    description.variables = variables.into_values().collect();
    description.variables.sort_by_key(|variable| Reverse(variable.levels));
    let mut taken = BTreeSet::new();
    for variable in description.variables.iter_mut().filter(|variable| !taken.insert(variable.name.clone())) {
        variable.name = format!("{}@{}", variable.name, variable.level_type);
    }
    Ok(description)
}

/// Judges each quantity by one level of its first field, where a conversion judges all values.
fn vet(steps: &mut [Vec<Part>]) -> Result<Vec<Remark>> {
    let (mut judged, mut remarks) = (BTreeMap::new(), Vec::new());
    for part in steps.iter_mut().flatten().filter(|part| part.label.variable.quantity.is_some()) {
        let key = (part.label.variable.name.clone(), part.label.level_type.clone());
        if !judged.contains_key(&key) {
            let values = part.planes.read_one(0)?.values.into_iter().filter(|value| value.is_finite());
            let remark = part.label.vet([values.map(|value| [value.into(); 2]).reduce(union)]);
            judged.insert(key.clone(), remark.is_some().then(|| part.label.variable.clone()));
            remarks.extend(remark);
        }
        if let Some(impossible) = &judged[&key] {
            part.label.variable = impossible.clone();
        }
    }
    Ok(remarks)
}

fn describe(label: &Label) -> VariableDescription {
    let sweeps = label.polar.as_ref().map(|polar| &polar.sweeps);
    VariableDescription {
        name: label.variable.name.clone(),
        long_name: label.variable.long_name.clone(),
        units: label.variable.units.clone(),
        standard_name: label.variable.standard_name().map(Into::into),
        level_type: label.level_type.to_string(),
        level_kind: match label.levels[0] {
            Level::Pressure { .. } => "pressure",
            Level::Hybrid { .. } => "hybrid",
            Level::Height { .. } | Level::AboveGround { .. } => "height",
            Level::Model { .. } | Level::HybridHeight { .. } => "model",
            Level::Surface => "surface",
            Level::Sweep { .. } => "sweep",
        },
        levels: label.levels.len(),
        projection: projection_name(&label.grid, sweeps),
        sweeps: describe_sweeps(sweeps),
        shape: label.grid.shape(),
        fields: 0,
    }
}

fn projection_name(grid: &Grid, sweeps: Option<&Sweeps>) -> &'static str {
    match grid.projection {
        _ if sweeps.is_some() => "polar",
        Projection::LonLat if grid.row_lengths.is_some() => "reduced",
        projection => projection.name(),
    }
}

fn span<T: std::fmt::Display + Ord>(items: &BTreeSet<T>) -> Option<String> {
    let (first, last) = items.first().zip(items.last())?;
    Some(if items.len() == 1 { first.to_string() } else { format!("{}, {first} to {last}", items.len()) })
}

impl VariableDescription {
    fn repeat(&self) -> Option<usize> {
        repeat_of(&self.name).map(|(_, n)| n)
    }
}

impl Description {
    /// The elevations of the volume or of a `repeat` of its low sweeps, each with its time of day.
    fn sweeps(&self, repeat: Option<usize>) -> Option<String> {
        let all = self.variables.iter().filter(|own| own.repeat() == repeat && !own.sweeps.is_empty());
        let sweeps = &all.min_by_key(|own| (Reverse(own.sweeps.len()), own.sweeps[0].time))?.sweeps;
        let describe = |sweep: &SweepDescription| {
            let clock = sweep.time.map(|at| format!(" at {:02}:{:02}:{:02}", at.hour, at.minute, at.second));
            format!("{:.1}°{}", sweep.elevation_deg, clock.unwrap_or_default())
        };
        Some(Vec::from_iter(sweeps.iter().map(describe)).join(", "))
    }

    fn lines(&self) -> Vec<String> {
        let derived = (!self.derived.is_empty()).then(|| Vec::from_iter(self.derived.clone()).join(", "));
        let members = span(&self.members).filter(|_| self.members.len() > 1);
        let site =
            self.site.map(|Site { lon, lat, altitude_m }| format!("{lon:.4}, {lat:.4}, {altitude_m:.0} m"));
        let repeats = BTreeSet::from_iter(self.variables.iter().filter_map(VariableDescription::repeat));
        let repeats = Vec::from_iter(repeats.into_iter().filter_map(|n| self.sweeps(Some(n))));
        let facts = [
            ("Title", self.title.clone()),
            ("Site", site),
            ("Sweeps", self.sweeps(None)),
            ("Repeats", (!repeats.is_empty()).then(|| repeats.join("; "))),
            ("Runs", span(&self.runs)),
            ("Times", span(&self.times)),
            ("Members", members),
            ("Derived", derived),
        ];
        let mut lines: Vec<String> =
            facts.into_iter().filter_map(|(heading, fact)| Some(format!("{heading:8} {}", fact?))).collect();
        let row = |variable: &VariableDescription| {
            let [nx, ny] = variable.shape;
            [
                variable.name.clone(),
                variable.units.clone(),
                match variable.level_kind {
                    "surface" => format!("2-D, {}", variable.level_type),
                    "sweep" => counted(variable.levels, "sweep"),
                    kind => counted(variable.levels, &format!("{kind} level")),
                },
                format!("{nx} × {ny} {}", variable.projection),
                variable.long_name.clone(),
            ]
        };
        let rows: Vec<[String; 5]> =
            self.variables.iter().filter(|own| own.repeat().is_none()).map(row).collect();
        let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let [a, b, c, d] = [0, 1, 2, 3].map(|column| widest(column).min(WIDEST_COLUMN));
        lines.push(String::new());
        for [name, units, levels, grid, long_name] in &rows {
            lines.push(format!("{name:a$}  {units:b$}  {levels:>c$}  {grid:d$}  {long_name}"));
        }
        let remarks = [summary("Inferred", &self.inferred), summary("Skipped", &self.skipped)].concat();
        if !remarks.is_empty() {
            lines.push(String::new());
            lines.extend(remarks);
        }
        lines
    }
}
