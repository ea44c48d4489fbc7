//! A stand-in for the providers of open data, and small GRIB files in their layouts.

use std::{
    collections::BTreeMap,
    io::Write,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard},
};

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::json;

use crate::host::serve;

/// What becomes of one request.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    Status(u16),
    /// Only half the body comes.
    Cut,
    IgnoresRange,
    /// Only half the file has been written.
    Unfinished,
}

/// Is told each key that is asked for and there.
type Faulty = Box<dyn FnMut(&str) -> Fault + Send>;

#[derive(Default)]
pub struct Bucket {
    pub files: BTreeMap<String, Vec<u8>>,
    fault: Option<Faulty>,
    /// Of a listing; by default two keys.
    pub page_length: Option<usize>,
    pub listings: usize,
    /// The longitude and latitude at which its grids begin.
    pub corner: [u32; 2],
    /// The bytes of each key that have been sent.
    pub sent: Vec<(String, Range<usize>)>,
}

pub struct Provider {
    pub url: String,
    bucket: Arc<Mutex<Bucket>>,
}

impl Bucket {
    fn listing(&mut self, query: &str) -> Vec<u8> {
        self.listings += 1;
        let query = BTreeMap::from_iter(form_urlencoded::parse(query.as_bytes()).into_owned());
        let token = query.get("continuation-token").and_then(|token| token.strip_prefix("+/= "));
        let (prefix, after) = (&query["prefix"], token.or(query.get("start-after").map(String::as_str)));
        let entry = |(key, bytes): (&String, &Vec<u8>)| match key
            .strip_prefix(&**prefix)?
            .split_once('/')
            .filter(|_| query.contains_key("delimiter"))
        {
            Some((name, _)) => {
                let key = format!("{prefix}{name}/");
                Some((key.clone(), format!("<CommonPrefixes><Prefix>{key}</Prefix></CommonPrefixes>")))
            }
            None => Some((
                key.clone(),
                format!("<Contents><Key>{key}</Key><Size>{}</Size></Contents>", bytes.len()),
            )),
        };
        let entries = self.files.iter().filter_map(entry).filter(|(key, _)| Some(key.as_str()) > after);
        let entries = Vec::from_iter(BTreeMap::from_iter(entries));
        let (page, rest) = entries.split_at(entries.len().min(self.page_length.unwrap_or(2)));
        let more = page.last().filter(|_| !rest.is_empty()).map(|(key, _)| {
            format!("<IsTruncated>true</IsTruncated><NextContinuationToken>+/= {key}</NextContinuationToken>")
        });
        let page = String::from_iter(page.iter().map(|(_, xml)| &**xml));
        format!("<ListBucketResult>{}{page}</ListBucketResult>", more.unwrap_or_default()).into()
    }

    /// The status, the stated length and the body.
    fn answer(&mut self, key: &str, range: Option<(usize, Option<usize>)>) -> (u16, usize, Vec<u8>) {
        if let Some(page) = key.strip_prefix('?').map(|query| self.listing(query)) {
            return (200, page.len(), page);
        }
        let Some(file) = self.files.get(key) else { return (404, 0, Vec::new()) };
        let fault = self.fault.as_mut().map_or(Fault::None, |fault| fault(key));
        let size = if fault == Fault::Unfinished { file.len() / 2 } else { file.len() };
        let (status, mut part) = match (fault, range) {
            (Fault::Status(status), _) => (status, 0..0),
            (Fault::IgnoresRange, _) | (_, None) => (200, 0..size),
            (_, Some((first, _))) if first >= size => (416, 0..0),
            (_, Some((first, last))) => (206, first..last.map_or(size, |last| size.min(last + 1))),
        };
        let length = part.len();
        part.end -= if fault == Fault::Cut { length / 2 } else { 0 };
        self.sent.push((key.into(), part.clone()));
        (status, length, file[part].into())
    }
}

impl Provider {
    pub fn new() -> Self {
        let bucket = Arc::<Mutex<Bucket>>::default();
        let own = bucket.clone();
        let url = serve(move |key, head, stream| {
            let range = head.iter().find_map(|line| {
                let line = line.to_lowercase();
                let (first, last) = line.strip_prefix("range: bytes=")?.split_once('-')?;
                Some((first.parse().unwrap(), last.parse().ok()))
            });
            let mut bucket = own.lock().unwrap();
            let (status, length, body) = match bucket.files.get(key) {
                Some(file) if head[0].starts_with("HEAD") => (200, file.len(), Vec::new()),
                _ => bucket.answer(key, range),
            };
            let head = format!("HTTP/1.0 {status} -\r\nRetry-After: 0\r\nContent-Length: {length}\r\n\r\n");
            stream.write_all(&[head.into_bytes(), body].concat()).ok();
        });
        Self { url, bucket }
    }

    pub fn bucket(&self) -> MutexGuard<'_, Bucket> {
        self.bucket.lock().unwrap()
    }

    pub fn fail(&self, fault: impl FnMut(&str) -> Fault + Send + 'static) {
        self.bucket().fault = Some(Box::new(fault));
    }

    /// How often the byte of a key has been sent that has been most often, of those that are no index.
    pub fn most_repeats(&self) -> usize {
        let mut counts = BTreeMap::<_, usize>::new();
        for (key, part) in self.bucket().sent.iter().filter(|(key, _)| !key.ends_with("idx")) {
            part.clone().for_each(|byte| *counts.entry((key.clone(), byte)).or_default() += 1);
        }
        counts.into_values().max().unwrap_or(0)
    }

    /// A step in the layout of `source`. Gives its key.
    pub fn publish(&self, source: &str, run: Timestamp, step: u8, member: Option<u8>) -> String {
        let [date, hour] = ["%Y%m%d", "%H"].map(|format| run.strftime(format).to_string());
        let key = match (source, member) {
            ("gfs", _) => format!("gfs.{date}/{hour}/atmos/gfs.t{hour}z.pgrb2.0p25.f{step:03}"),
            ("gfs 17", _) => {
                format!(
                    "gfs.{date}/{hour}/products/atmos/grib2/0p25/gfs.t{hour}z.pres_a.0p25.f{step:03}.grib2"
                )
            }
            ("gefs", Some(number)) => {
                let kind = if number == 0 { 'c' } else { 'p' };
                format!(
                    "gefs.{date}/{hour}/atmos/pgrb2ap5/ge{kind}{number:02}.t{hour}z.pgrb2a.0p50.f{step:03}"
                )
            }
            ("hrrr", _) => format!("hrrr.{date}/conus/hrrr.t{hour}z.wrfprsf{step:02}.grib2"),
            ("ifs", _) => format!("{date}/{hour}z/ifs/0p25/oper/{date}{hour}0000-{step}h-oper-fc.grib2"),
            _ => format!("{date}/{hour}z/aifs-single/0p25/oper/{date}{hour}0000-{step}h-oper-fc.grib2"),
        };
        let (mut file, mut noaa, mut ecmwf) = (Vec::new(), String::new(), String::new());
        let levels = [10, 500, 850].into_iter().flat_map(|hpa| FIELDS.map(|field| (field, hpa)));
        for (number, ((noaa_name, param, code, base), hpa)) in levels.enumerate() {
            let value = base + f32::from(step) + f32::from(member.unwrap_or(0)) + f32::from(hpa) / 100.0;
            let message = message(run, (step, member), code, hpa, self.bucket().corner, value);
            noaa += &format!(
                "{}:{}:d={date}{hour}:{noaa_name}:{hpa} mb:{step} hour fcst:\n",
                number + 1,
                file.len()
            );
            let line = json!({"levtype": "pl", "levelist": hpa.to_string(), "param": param,
                "_offset": file.len(), "_length": message.len()});
            ecmwf = format!("{line}\n{ecmwf}");
            file.extend(message);
        }
        let index = if source.ends_with("ifs") {
            (key.replace(".grib2", ".index"), ecmwf)
        } else {
            (format!("{key}.idx"), noaa)
        };
        self.bucket().files.extend([(key.clone(), file), (index.0, index.1.into())]);
        key
    }
}

/// The names of NOAA and ECMWF, WMO's category and number, and a value. Ozone is not wanted.
const FIELDS: [(&str, &str, [u8; 2], f32); 4] = [
    ("O3MR", "o3", [14, 1], 0.0),
    ("UGRD", "u", [2, 2], 10.0),
    ("VGRD", "v", [2, 3], -10.0),
    ("TMP", "t", [0, 0], 200.0),
];
pub const MESSAGE_BYTES: usize = 203;

/// The start of the run that is so many 6-hourly cycles before the present one.
pub fn cycle(back: i32) -> Timestamp {
    let length = SignedDuration::from_hours(6);
    Timestamp::from_second(Timestamp::now().as_second() / length.as_secs() * length.as_secs()).unwrap()
        - length * back
}

/// GRIB 2 on 4 × 3 points from a corner, where it has `value`. It rises by 1 from point to point.
fn message(
    run: Timestamp,
    (step, member): (u8, Option<u8>),
    [category, number]: [u8; 2],
    hpa: u16,
    corner: [u32; 2],
    value: f32,
) -> Vec<u8> {
    let words = |numbers: &[u32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_be_bytes()));
    let time = TimeZone::UTC.to_datetime(run);
    let clock = [time.month(), time.day(), time.hour(), 0, 0, 0, 1].map(|part| part as u8);
    let [lon, lat] = corner.map(|degrees| 1_000_000 * degrees);
    let shape = words(&[4, 3, 0, u32::MAX, lat, lon]);
    let ends = words(&[lat + 2_000_000, lon + 3_000_000, 1_000_000, 1_000_000]);
    let product =
        [0, 0, 0, member.is_some().into(), category, number, 2, 0, 96, 0, 0, 0, 1, 0, 0, 0, step, 100, 0];
    let ensemble = member.map_or(Vec::new(), |member| vec![3, member, 30]);
    let sections = [
        (1, [&[0, 7, 0, 0, 2, 1, 1][..], &time.year().to_be_bytes(), &clock].concat()),
        (3, [&[0, 0, 0, 0, 12, 0, 0, 0, 0, 6][..], &[0; 15], &shape, &[48], &ends, &[64]].concat()),
        (4, [&product[..], &words(&[100 * u32::from(hpa)]), &[255, 0, 0, 0, 0, 0], &ensemble].concat()),
        (5, [&[0, 0, 0, 12, 0, 0][..], &value.to_be_bytes(), &[0, 0, 0, 0, 16, 0]].concat()),
        (6, vec![255]),
        (7, (0..12).flat_map(u16::to_be_bytes).collect()),
    ];
    let body =
        sections.map(|(number, own)| [words(&[5 + own.len() as u32]), vec![number], own].concat()).concat();
    [&b"GRIB\0\0\0\x02"[..], &(20 + body.len() as u64).to_be_bytes(), &body, b"7777"].concat()
}
