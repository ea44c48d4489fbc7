//! Places as people write them: on the command line, or in a table from a spreadsheet.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use csv::{ByteRecord, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytesBuilder;
use skybrick_field::{Altitude, VerticalAxis, beam::EARTH_RADIUS_M};

const MAX_BYTES: u64 = 64 << 20;
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_ROWS: usize = 2_000_000;
/// Short rows count as filled up to the header's length.
const MAX_CELLS: usize = 1 << 24;
/// Put after the text. Unless it comes back as a row, a quoted cell has swallowed it.
const END_MARK: &str = "#end";
/// Titles and notes may stand above the header.
const HEADER_WITHIN_ROWS: usize = 50;
const LON: &[&str] = &["lon", "longitude"];
const LAT: &[&str] = &["lat", "latitude"];
const X_KM: &[&str] = &["x_km"];
const Y_KM: &[&str] = &["y_km"];

/// What a place's two numbers are.
#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    Degrees,
    /// On the plane of an idealised run.
    Kilometres,
}

impl Frame {
    fn columns(self) -> [&'static [&'static str]; 2] {
        match self {
            Self::Degrees => [LON, LAT],
            Self::Kilometres => [X_KM, Y_KM],
        }
    }

    /// The first whose columns `header` has.
    fn of(header: &ByteRecord) -> Option<Self> {
        let fits = |frame: &Self| frame.columns().iter().all(|names| !positions(header, names).is_empty());
        [Self::Degrees, Self::Kilometres].into_iter().find(fits)
    }

    fn lon_lat(self, [x, y]: [f64; 2]) -> Result<[f64; 2]> {
        if self == Self::Kilometres {
            let [lon, lat] = [x, y].map(|km| (1000.0 * km / EARTH_RADIUS_M).to_degrees());
            ensure!(lon.abs() <= 180.0 && lat.abs() <= 90.0, "{x} km, {y} km lies beyond any run's domain");
            return Ok([lon, lat]);
        }
        ensure!(x.abs() <= 720.0, "the longitude {x} is not in degrees");
        ensure!(y.abs() <= 90.0, "the latitude {y} is not between -90 and 90");
        Ok([x, y])
    }
}

#[derive(Clone)]
pub struct Point {
    pub lon_lat: [f64; 2],
    /// In which it was given.
    pub frame: Frame,
    /// A 2-D field needs none.
    pub altitude: Option<Altitude>,
    /// Of time and member.
    pub indices: [Option<usize>; 2],
}

pub struct Row {
    pub line: u64,
    pub cells: ByteRecord,
    pub point: Point,
}

/// Every row has as many cells as the header.
pub struct Table {
    pub header: ByteRecord,
    pub rows: Vec<Row>,
}

pub const FORM: &str = "give LON,LAT and a level with its unit, such as 5,50,500hPa or 5,50,3000m";

pub fn parse_point(text: &str) -> Result<Point> {
    let text = text.to_ascii_lowercase();
    let number = |text: &str| text.trim().parse::<f64>().ok().context(FORM);
    let (x, y, level) = match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [x, y] => (x, y, None),
        [x, y, level] => (x, y, Some(level)),
        _ => bail!(FORM),
    };
    let (frame, place) = match x.strip_suffix("km").zip(y.strip_suffix("km")) {
        Some((x, y)) => (Frame::Kilometres, [number(x)?, number(y)?]),
        None => (Frame::Degrees, [number(x)?, number(y)?]),
    };
    let Some(level) = level else { return point(frame, place, None) };
    let units = [("hpa", VerticalAxis::Pressure), ("m", VerticalAxis::Height)];
    let (level, axis) =
        units.into_iter().find_map(|(unit, axis)| Some((level.strip_suffix(unit)?, axis))).context(FORM)?;
    point(frame, place, Some((axis, number(level)?)))
}

fn point(frame: Frame, place: [f64; 2], level: Option<(VerticalAxis, f64)>) -> Result<Point> {
    let lon_lat = frame.lon_lat(place)?;
    if let Some((axis, level)) = level {
        ensure!(
            level.is_finite() && (level > 0.0 || axis == VerticalAxis::Height),
            "{level} is not a possible level"
        );
    }
    let altitude = level.map(|(axis, level)| Altitude::new(axis, level));
    Ok(Point { lon_lat, frame, altitude, indices: [None; 2] })
}

fn cell_text(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).trim().to_owned()
}

fn positions(header: &ByteRecord, names: &[&str]) -> Vec<usize> {
    let is_named =
        |cell: &[u8]| names.contains(&cell_text(cell).to_lowercase().replace([' ', '-'], "_").as_str());
    (0..header.len()).filter(|&at| is_named(&header[at])).collect()
}

fn records(text: &[u8], delimiter: u8) -> impl Iterator<Item = csv::Result<ByteRecord>> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
        .into_byte_records()
}

impl Table {
    /// From a file or `-`, with the name that messages give it.
    pub fn open(path: &Path, needs_level: bool) -> Result<(String, Self)> {
        let (name, table) = if path == Path::new("-") {
            ("standard input".into(), Self::read(io::stdin(), needs_level))
        } else {
            let file = File::open(path).map_err(Into::into);
            (path.display().to_string(), file.and_then(|file| Self::read(file, needs_level)))
        };
        table.context(name.clone()).map(|table| (name, table))
    }

    pub fn read(input: impl Read, needs_level: bool) -> Result<Self> {
        let mut text = Vec::new();
        DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .utf8_passthru(true)
            .build(input)
            .take(MAX_BYTES + 1)
            .read_to_end(&mut text)?;
        ensure!(text.len() as u64 <= MAX_BYTES, "it is larger than {} MB; split it", MAX_BYTES >> 20);

        ensure!(
            text.split(|byte| b"\r\n".contains(byte)).all(|line| line.len() <= MAX_LINE_BYTES),
            "it has a line of more than {} MB, so it is no table",
            MAX_LINE_BYTES >> 20
        );
        text.extend(format!("\n{END_MARK}").bytes());

        let header_with = |delimiter| {
            let found = records(&text, delimiter)
                .take(HEADER_WITHIN_ROWS)
                .flatten()
                .enumerate()
                .find_map(|(at, record)| Some((at, Frame::of(&record)?, record)));
            found.map(|(at, frame, header)| (delimiter, at, frame, header))
        };
        let (delimiter, at, frame, header) = (b",;\t|".iter().copied().find_map(header_with)).context(
            "no line names the columns lon and lat; start the table with one like lon,lat,pressure_hpa",
        )?;
        let columns = Columns::new(&header, frame, needs_level)?;

        let is_data = |record: &ByteRecord| {
            let is_remark = record.iter().skip(1).all(|cell| cell.is_empty()) && record[0].starts_with(b"#");
            !(is_remark
                || record.iter().all(|cell| cell_text(cell).is_empty())
                || Frame::of(record).is_some())
        };
        let mut data = Vec::new();
        let mut lines = Lines { text: &text, counted_to: 0, line: 1 };
        let (mut last_line, mut has_ended) = (lines.of(&header), false);
        for record in records(&text, delimiter).skip(at + 1) {
            let record = record?;
            (last_line, has_ended) = (lines.of(&record), &record[0] == END_MARK.as_bytes());
            if is_data(&record) {
                data.push((last_line, record));
                ensure!(data.len() <= MAX_ROWS, "it has more than {MAX_ROWS} rows; split it");
                ensure!(
                    data.len() * header.len() <= MAX_CELLS,
                    "it has more than {MAX_CELLS} cells; split it"
                );
            }
        }
        ensure!(has_ended, "line {last_line}: a quotation mark opens a cell, and none closes it");
        // A level or a distance of `1,500` may be a thousand and a half, but no longitude or latitude can be.
        let proves_decimal = |mark: char, record: &ByteRecord| {
            let text = |at: usize| cell_text(record.get(at).unwrap_or_default());
            let proves = |at: usize| {
                let is_degrees = frame == Frame::Degrees && columns.place.contains(&at);
                text(at).split_once(mark).is_some_and(|(_, digits)| is_degrees || digits.len() != 3)
            };
            columns.place.into_iter().chain(columns.level.map(|(_, at)| at)).any(proves)
        };
        let is_decimal = |mark| data.iter().any(|(_, record)| proves_decimal(mark, record));
        let style = if is_decimal(',') {
            Style::DecimalComma
        } else if delimiter != b';' || is_decimal('.') {
            Style::DecimalPoint
        } else {
            Style::Unknown
        };

        let row = |(line, mut cells): (u64, ByteRecord)| {
            let point = columns.point(&cells, &header, style).with_context(|| format!("line {line}"))?;
            cells.truncate(header.len());
            (cells.len()..header.len()).for_each(|_| cells.push_field(b""));
            Ok(Row { line, cells, point })
        };
        let rows = data.into_iter().map(row).collect::<Result<_>>()?;
        Ok(Self { header, rows })
    }
}

/// Numbers lines as an editor does. The parser's own count is off after CR LF and blank lines.
struct Lines<'a> {
    text: &'a [u8],
    counted_to: usize,
    line: u64,
}

impl Lines<'_> {
    /// Records must come in their order.
    fn of(&mut self, record: &ByteRecord) -> u64 {
        let after_last = record.position().map_or(0, csv::Position::byte) as usize;
        let start =
            after_last + self.text[after_last..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let ends_a_line = |&at: &usize| {
            matches!(self.text[at..], [b'\n', ..] | [b'\r', ..]) && !self.text[at..].starts_with(b"\r\n")
        };
        self.line += (self.counted_to..start).filter(ends_a_line).count() as u64;
        self.counted_to = start;
        self.line
    }
}

/// How a table writes its numbers.
#[derive(Clone, Copy)]
enum Style {
    DecimalPoint,
    DecimalComma,
    /// Where tables have semicolons, either mark may part the thousands.
    Unknown,
}

impl Style {
    fn number(self, text: &str) -> Option<f64> {
        let text = text.replace('\u{2212}', "-");
        match self {
            Self::DecimalPoint => text.parse().ok(),
            Self::DecimalComma if !text.contains('.') => text.replace(',', ".").parse().ok(),
            // An index of `0.0` leaves no doubt.
            Self::Unknown if text.split_once('.').is_none_or(|(_, digits)| digits.len() != 3) => {
                text.parse().ok()
            }
            _ => None,
        }
    }
}

struct Columns {
    frame: Frame,
    place: [usize; 2],
    level: Option<(VerticalAxis, usize)>,
    /// Time and member.
    indices: [Option<usize>; 2],
}

impl Columns {
    fn new(header: &ByteRecord, frame: Frame, needs_level: bool) -> Result<Self> {
        let find = |names: &[&str]| {
            let found = positions(header, names);
            ensure!(found.len() < 2, "there are {} columns {}; keep one", found.len(), names[0]);
            Ok(found.first().copied())
        };
        let level = match (find(&["pressure_hpa"])?, find(&["height_m"])?) {
            _ if !needs_level => None,
            (Some(at), None) => Some((VerticalAxis::Pressure, at)),
            (None, Some(at)) => Some((VerticalAxis::Height, at)),
            _ => bail!("the table must have one of the columns pressure_hpa and height_m"),
        };
        let [x, y] = frame
            .columns()
            .map(|names| find(names)?.with_context(|| format!("there is no column {}", names[0])));
        Ok(Self {
            frame,
            place: [x?, y?],
            level,
            indices: [find(&["time_index"])?, find(&["member_index"])?],
        })
    }

    fn point(&self, cells: &ByteRecord, header: &ByteRecord, style: Style) -> Result<Point> {
        ensure!(
            cells.iter().skip(header.len()).all(|cell| cell_text(cell).is_empty()),
            "it has {} cells, but the header has {}; write numbers with a decimal point",
            cells.len(),
            header.len()
        );
        let text = |at: usize| cell_text(cells.get(at).unwrap_or_default());
        let number = |at: usize| {
            let example = if matches!(style, Style::DecimalComma) { "1234,5" } else { "1234.5" };
            style.number(&text(at)).with_context(|| {
                format!("{} is \"{}\", not a number like {example}", cell_text(&header[at]), text(at))
            })
        };
        let index = |at: usize| {
            let index = number(at)?;
            ensure!(
                index >= 0.0 && index.fract() == 0.0,
                "{} is {index}, not a count from 0",
                cell_text(&header[at])
            );
            Ok(index as usize)
        };
        let [x, y] = self.place.map(number);
        let level = self.level.map(|(axis, at)| number(at).map(|level| (axis, level))).transpose();
        let [time, member] =
            self.indices.map(|at| at.filter(|&at| !text(at).is_empty()).map(index).transpose());
        let place = point(self.frame, [x?, y?], level?)?;
        Ok(Point { indices: [time?, member?], ..place })
    }
}
