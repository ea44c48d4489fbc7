//! `skybrick probe`

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use skybrick_bricks::{FieldIndex, Reference, VariableIndex, Wait, probe};
use skybrick_field::{Altitude, Missing, Place};

use crate::{
    dataset::Dataset,
    points::{self, Frame, Point, Table},
    report::{counted, tell},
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
    /// Its name in the file, or a standard name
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
}

struct Prober {
    dataset: Dataset,
    index: Arc<VariableIndex>,
    name: String,
    is_surface: bool,
    is_on_earth: bool,
    /// For points that give no time or member.
    default_indices: [usize; 2],
}

/// A value and its status, as they are printed.
type Answer = (String, &'static str);

pub fn run(args: Args) -> Result<()> {
    let mut dataset = Dataset::open(&args.folder)?;
    let variable = dataset.manifest.variable(&args.variable)?.clone();
    let index = dataset.ask(|store| store.fields_of(&variable))?;
    let is_on_earth = match index.fields.first() {
        Some(first) => {
            dataset.ask(|store| store.get::<FieldIndex>(first.field))?.grid.projection.is_on_earth()
        }
        None => true,
    };
    let mut prober = Prober {
        dataset,
        index,
        name: args.variable,
        is_surface: variable.surface,
        is_on_earth,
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
    /// The field that a point asks about, if there is one, and its place.
    fn locate(&self, point: &Point) -> Result<Option<(Reference, Place)>> {
        let [time, member] = [0, 1].map(|at| point.indices[at].unwrap_or(self.default_indices[at]));
        let manifest = &self.dataset.manifest;
        let beyond = |noun, index, count| {
            move || {
                format!(
                    "{noun}_index is {index}, but it counts from 0 and the dataset has {}",
                    counted(count, noun)
                )
            }
        };
        let time = *manifest.times.get(time).with_context(beyond("time", time, manifest.times.len()))?;
        let member =
            *manifest.members.get(member).with_context(beyond("member", member, manifest.members.len()))?;
        ensure!(
            point.frame == Frame::Degrees || !self.is_on_earth,
            "only an idealised run has places in km; give a longitude and a latitude"
        );
        if self.is_surface && point.altitude.is_some() {
            manifest.variable_aloft(&self.name)?;
        }
        let altitude =
            point.altitude.or(self.is_surface.then_some(Altitude::HeightM(0.0))).context(points::FORM)?;
        let place = Place { lon: point.lon_lat[0], lat: point.lon_lat[1], altitude };
        Ok(self.index.entry(time, member).map(|entry| (entry.field, place)))
    }

    fn answers<'a>(&mut self, points: impl IntoIterator<Item = &'a Point>) -> Result<Vec<Result<Answer>>> {
        let located: Vec<_> = points.into_iter().map(|point| self.locate(point)).collect();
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
                Ok(Ok(value)) => Ok((format!("{:?}", value as f32), "ok")),
                Ok(Err(status)) => Ok(("nan".into(), status)),
                Err(Wait::Failed(error)) => Err(self.dataset.blame(error)),
                Err(Wait::Pending) => unreachable!("all were waited for"),
            };
        Ok(located.into_iter().zip(samples).map(answer).collect())
    }

    /// Prints nothing unless every row is answered.
    fn answer_table(&mut self, path: &Path) -> Result<()> {
        let (name, table) = if path == Path::new("-") {
            ("standard input".into(), Table::read(io::stdin(), !self.is_surface))
        } else {
            (
                path.display().to_string(),
                File::open(path).map_err(Into::into).and_then(|file| Table::read(file, !self.is_surface)),
            )
        };
        let Table { header, rows } = table.context(name.clone())?;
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
