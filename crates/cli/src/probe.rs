//! `skybrick probe`

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use skybrick_bricks::{VariableIndex, Wait, probe};
use skybrick_field::{Altitude, Missing, Place};
use skybrick_viewer::{Reader, Storm};

use crate::{
    dataset::Dataset,
    points::{self, Point, Table},
    reader::{StormArgs, parse_pair},
    report::tell,
};

const CACHE_BYTES: usize = 256 << 20;
/// Their bricks are read together.
const ROWS_AT_ONCE: usize = 64;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true))]
pub struct Args {
    /// A dataset
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Its name in the file, a standard name, or a formula
    #[arg(long, value_name = "NAME")]
    variable: String,
    /// One place, such as 5,50,500hPa or 5,50,3000m; for a 2-D field, 5,50; in an idealised run, 5km,-10km,3000m
    #[arg(long, group = "where", value_name = "LON,LAT,LEVEL", allow_hyphen_values = true, value_parser = points::parse_point)]
    at: Option<Point>,
    /// A table of lon, lat, and pressure_hpa or height_m; - is standard input
    #[arg(long, group = "where", value_name = "CSV")]
    points: Option<PathBuf>,
    /// Counts valid times from 0; for points that give none
    #[arg(long, value_name = "N", default_value_t = 0)]
    time_index: usize,
    /// Counts members from 0; for points that give none
    #[arg(long, value_name = "N", default_value_t = 0)]
    member_index: usize,
    #[command(flatten)]
    storm: StormArgs,
    /// For storm_relative_velocity: the storm's eastward and northward motion in m/s
    #[arg(long, value_name = "U,V", allow_hyphen_values = true, value_parser = parse_pair)]
    motion: Option<[f64; 2]>,
}

enum Source {
    Stored(Arc<VariableIndex>),
    Formula(Box<Reader>),
}

struct Prober {
    dataset: Dataset,
    source: Source,
    name: String,
    is_surface: bool,
    is_on_earth: bool,
    /// For points that give no time or member.
    default_indices: [usize; 2],
}

/// A value and its status, as they are printed.
type Answer = (String, &'static str);

fn printed(sample: Result<f64, &'static str>) -> Answer {
    sample.map_or_else(|status| ("nan".into(), status), |value| (format!("{:?}", value as f32), "ok"))
}

pub fn run(args: Args) -> Result<()> {
    let mut dataset = Dataset::open(&args.folder)?;
    let (source, is_surface) = match dataset.manifest.variable(&args.variable).cloned() {
        Ok(variable) => (Source::Stored(dataset.ask(|store| store.fields_of(&variable))?), variable.surface),
        Err(_) => {
            let mut reader = dataset.reader()?;
            reader.scene.storm = args.motion.map(|motion| Storm { motion: Some(motion), ..Storm::default() });
            args.storm.apply(&mut reader.scene)?;
            let is_flat = reader.is_flat(&args.variable)?;
            (Source::Formula(reader.into()), is_flat)
        }
    };
    let mut prober = Prober {
        is_on_earth: dataset.is_on_earth()?,
        dataset,
        source,
        name: args.variable,
        is_surface,
        default_indices: [args.time_index, args.member_index],
    };
    if let Some(point) = args.at {
        let (value, status) = prober.answers(&[point])?.remove(0)?;
        writeln!(io::stdout(), "{value}")?;
        if status != "ok" {
            tell(status);
        }
    }
    args.points.map_or(Ok(()), |path| prober.answer_table(&path))
}

impl Prober {
    /// The indices of the time and the member that a point asks about, and its place.
    fn locate(&self, point: &Point) -> Result<([usize; 2], Place)> {
        point.check_frame(self.is_on_earth)?;
        if self.is_surface && point.altitude.is_some() && matches!(self.source, Source::Stored(_)) {
            self.dataset.manifest.variable_aloft(&self.name)?;
        }
        let altitude =
            point.altitude.or(self.is_surface.then_some(Altitude::HeightM(0.0))).context(points::FORM)?;
        let place = Place { lon: point.lon_lat[0], lat: point.lon_lat[1], altitude };
        Ok(([0, 1].map(|at| point.indices[at].unwrap_or(self.default_indices[at])), place))
    }

    fn answers<'a>(&mut self, points: impl IntoIterator<Item = &'a Point>) -> Result<Vec<Result<Answer>>> {
        let located = Vec::from_iter(points.into_iter().map(|point| self.locate(point))).into_iter();
        let index = match &mut self.source {
            Source::Stored(index) => index,
            Source::Formula(reader) => {
                let mut calculate = |(indices, place): ([usize; 2], _)| {
                    (reader.scene.time, reader.scene.member) =
                        (Some(self.dataset.at(indices)?.0), indices[1]);
                    Ok(printed(reader.value(&self.name, place)?.map_err(Missing::status)))
                };
                return Ok(located.map(|located| located.and_then(&mut calculate)).collect());
            }
        };
        let field = |(indices, place)| {
            let (time, member) = self.dataset.at(indices)?;
            Ok(index.entry(time, member).map(|entry| (entry.field, place)))
        };
        let located: Vec<Result<_>> = located.map(|located| located.and_then(field)).collect();
        let mut samples = vec![Err(Wait::Pending); located.len()];
        self.dataset.ask(|store| {
            for (sample, located) in
                samples.iter_mut().zip(&located).filter(|(sample, _)| **sample == Err(Wait::Pending))
            {
                *sample = match *located {
                    Ok(Some((field, place))) => {
                        probe(store, field, place).map(|value| value.map_err(Missing::status))
                    }
                    _ => Ok(Err("no_field")),
                };
            }
            if samples.contains(&Err(Wait::Pending)) { Err(Wait::Pending) } else { Ok(()) }
        })?;
        self.dataset.store.trim(CACHE_BYTES);
        let answer =
            |(located, sample): (Result<_>, Result<Result<f64, _>, _>)| match located.map(|_| sample)? {
                Ok(sample) => Ok(printed(sample)),
                Err(Wait::Failed(error)) => Err(self.dataset.blame(error)),
                Err(Wait::Pending) => unreachable!("all were waited for"),
            };
        Ok(located.into_iter().zip(samples).map(answer).collect())
    }

    /// Prints nothing unless every row is answered.
    fn answer_table(&mut self, path: &Path) -> Result<()> {
        let (name, Table { header, rows }) = Table::open(path, !self.is_surface)?;
        let mut output = csv::Writer::from_writer(Vec::new());
        output.write_record(header.iter().map(as_text).chain([b"value".into(), b"status".into()]))?;
        for rows in rows.chunks(ROWS_AT_ONCE) {
            for (row, answer) in rows.iter().zip(self.answers(rows.iter().map(|row| &row.point))?) {
                let (value, status) = answer.with_context(|| format!("{name}: line {}", row.line))?;
                output.write_record(row.cells.iter().map(as_text).chain([value.into(), status.into()]))?;
            }
        }
        Ok(io::stdout().write_all(&output.into_inner()?)?)
    }
}

/// A cell that neither a spreadsheet runs as a formula, nor a terminal obeys. Numbers stay as they
/// are, and so does text in an old code page.
fn as_text(cell: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(cell);
    let text = text.trim();
    let is_formula = text.len() > 1
        && text.starts_with(['=', '+', '-', '@'])
        && text.replace(',', ".").parse::<f64>().is_err();
    let mut plain = if is_formula { b"'".to_vec() } else { Vec::new() };
    for chunk in cell.utf8_chunks() {
        let is_command = |letter: char| letter.is_control() && !letter.is_ascii_whitespace();
        plain.extend(chunk.valid().replace(is_command, "\u{fffd}").bytes());
        plain.extend(chunk.invalid());
    }
    plain
}
