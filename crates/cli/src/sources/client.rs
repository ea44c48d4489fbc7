//! Fetches files, listings and GRIB messages from a provider, and bears with its faults.

use std::{
    collections::{BTreeMap, HashMap},
    io::{self, Read},
    sync::{Arc, Mutex, PoisonError},
    thread::sleep,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use ureq::{
    Agent, Body,
    http::{Request, Response, StatusCode, header, request::Builder},
};

use super::gauge::Gauge;
use crate::{http, listing};

/// Well within what the providers allow.
const CONNECTIONS: usize = 8;
/// In seconds, before each repeat of a request that has brought nothing.
const PAUSES: [f64; 5] = [0.0, 0.5, 2.0, 8.0, 16.0];
/// A host that does not answer at all gets only so many of those.
const REPEATS_UNANSWERED: usize = 2;
const LONGEST_PAUSE: f64 = 60.0;
/// Of a file or a range, which is held in memory.
const MOST_BYTES: u64 = 256 << 20;
/// Of the files that are needed more than once: indexes, and a mesh's coordinates.
const SHARED_BYTES: usize = 32 << 20;

pub struct Client {
    pub gauge: Arc<Gauge>,
    pub agent: Agent,
    pub pool: ThreadPool,
    shared: Mutex<HashMap<String, Arc<Vec<u8>>>>,
}

/// A part of a file, and what has come of it.
pub struct Piece {
    start: u64,
    /// `None` is the end of the file.
    end: Option<u64>,
    /// It is made of whole GRIB messages, which tells whether the file has been written that far.
    is_grib: bool,
    bytes: Vec<u8>,
    is_whole: bool,
}

/// Why an attempt has failed.
pub enum Setback {
    Absent,
    /// With the pause in seconds that the host asks for.
    Busy(String, Option<f64>),
    Unanswered(String),
    Lasting(String),
}

impl Piece {
    pub fn of_messages(start: u64, end: Option<u64>) -> Self {
        Self { start, end, is_grib: true, bytes: Vec::new(), is_whole: false }
    }

    fn of_file() -> Self {
        Self { is_grib: false, ..Self::of_messages(0, None) }
    }

    pub fn size(&self) -> u64 {
        self.end.map_or(0, |end| end - self.start)
    }

    fn next(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// Reads on from a `body` that stands at the byte `at` of the file.
    fn read(&mut self, body: &mut impl Read, at: &mut u64) -> Result<(), Setback> {
        let cut = |cause: io::Error| Setback::Unanswered(format!("the answer was cut off ({cause})"));
        let gap =
            self.next().checked_sub(*at).ok_or(Setback::Lasting("the host sent another range".into()))?;
        io::copy(&mut body.take(gap), &mut io::sink()).map_err(cut)?;
        let end = self.end.unwrap_or(u64::MAX).min(self.start.saturating_add(MOST_BYTES));
        body.take(end - self.next()).read_to_end(&mut self.bytes).map_err(cut)?;
        *at = self.next();
        if self.bytes.len() as u64 >= MOST_BYTES {
            return Err(Setback::Lasting(format!("it is larger than {} MB", MOST_BYTES >> 20)));
        }
        let ends_well = !self.is_grib || self.bytes.ends_with(b"7777");
        if self.end.map_or(!ends_well, |end| *at < end) {
            return Err(ahead());
        }
        if !(ends_well && (!self.is_grib || self.bytes.starts_with(b"GRIB"))) {
            return Err(Setback::Lasting(format!("its index is wrong of the bytes from {}", self.start)));
        }
        self.is_whole = true;
        Ok(())
    }
}

fn ahead() -> Setback {
    Setback::Busy("the file is shorter than its index says".into(), None)
}

impl Client {
    pub fn new() -> Result<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(CONNECTIONS).build()?;
        let agent = http::settings(CONNECTIONS).build().new_agent();
        Ok(Self { gauge: Arc::default(), agent, pool, shared: Mutex::default() })
    }

    /// `work` on each of `items`, several at once.
    pub fn each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.pool.install(|| items.into_par_iter().with_max_len(1).map(&work).collect())
    }

    /// `None` if it is not there.
    pub fn file(&self, url: &str) -> Result<Option<Vec<u8>>> {
        let mut pieces = [Piece::of_file()];
        let is_there = self.complete_last(url, &mut pieces)?;
        let [piece] = pieces;
        Ok(is_there.then_some(piece.bytes))
    }

    /// As [`Self::file`], and it is kept for a while. One that is empty is not there yet.
    pub fn shared_file(&self, url: &str) -> Result<Option<Arc<Vec<u8>>>> {
        let shared = || self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = shared().get(url) {
            return Ok(Some(bytes.clone()));
        }
        let Some(bytes) = self.file(url)?.filter(|bytes| !bytes.is_empty()).map(Arc::new) else {
            return Ok(None);
        };
        let mut shared = shared();
        if shared.values().map(|bytes| bytes.len()).sum::<usize>() > SHARED_BYTES {
            shared.clear();
        }
        shared.insert(url.into(), bytes.clone());
        Ok(Some(bytes))
    }

    /// `None` if it is not there.
    pub fn size(&self, url: &str) -> Result<Option<u64>> {
        persist(url, || {
            let size = self.ask(Request::head(url)).map(|response| {
                let length = response.headers().get(header::CONTENT_LENGTH);
                length.and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0)
            });
            size.map_err(|setback| (setback, false))
        })
    }

    /// The bytes of `pieces`, which ascend, one after the other.
    pub fn pieces(&self, url: &str, mut pieces: Vec<Piece>) -> Result<Vec<u8>> {
        let complete = |pieces: &mut [Piece]| {
            ensure!(self.complete_last(url, pieces)?, "{url}: it has an index, but is not there");
            Ok(())
        };
        // Alone, the last tells whether the file is all there, and whether the host sends ranges.
        complete(&mut pieces)?;
        self.each(pieces.chunks_mut(1).collect(), complete)?;
        let mut bytes = Vec::with_capacity(pieces.iter().map(|piece| piece.bytes.len()).sum());
        pieces.into_iter().for_each(|piece| bytes.extend(piece.bytes));
        Ok(bytes)
    }

    /// The sizes of the keys that begin with `prefix` and follow `after`, by the rest of their names.
    pub fn list(&self, root: &str, prefix: &str, after: &str) -> Result<BTreeMap<String, u64>> {
        self.listing(root, prefix, ("start-after", after))
    }

    /// The names of those in the folder `prefix`.
    pub fn folders(&self, root: &str, prefix: &str) -> Result<Vec<String>> {
        let names = self.listing(root, prefix, ("delimiter", "/"))?.into_keys();
        Ok(names.filter_map(|name| Some(name.split_once('/')?.0.into())).collect())
    }

    fn listing(&self, root: &str, prefix: &str, option: (&str, &str)) -> Result<BTreeMap<String, u64>> {
        let (mut sizes, mut token) = (BTreeMap::new(), None::<String>);
        loop {
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.extend_pairs([("list-type", "2"), ("prefix", prefix), option]);
            query.extend_pairs(token.iter().map(|token| ("continuation-token", token)));
            let (url, count) = (format!("{root}?{}", query.finish()), sizes.len());
            let next = self.file(&url)?.and_then(|page| listing::read_page(&page, prefix, &mut sizes));
            token = next.with_context(|| format!("{url}: the answer is no listing"))?;
            if token.is_none() || sizes.len() == count {
                return Ok(sizes);
            }
        }
    }

    /// Completes the last of `pieces`, and all of them if the host sends the whole file. What has come is
    /// never asked for again. False if the file is not there.
    fn complete_last(&self, url: &str, pieces: &mut [Piece]) -> Result<bool> {
        let count = |pieces: &[Piece]| pieces.iter().map(|piece| piece.bytes.len()).sum::<usize>();
        let attempt = || {
            let before = count(pieces);
            self.attempt(url, pieces).map_err(|setback| (setback, count(pieces) > before))
        };
        Ok(persist(url, attempt)?.is_some())
    }

    fn ask(&self, request: Builder) -> Result<Response<Body>, Setback> {
        let request = request.header(header::ACCEPT_ENCODING, "identity").body(());
        let request = request.map_err(|cause| Setback::Lasting(format!("it is no URL ({cause})")))?;
        let response =
            http::open(&self.agent, request).map_err(|cause| Setback::Unanswered(cause.to_string()))?;
        if response.status().is_success() { Ok(response) } else { Err(refusal(&response)) }
    }

    fn attempt(&self, url: &str, pieces: &mut [Piece]) -> Result<(), Setback> {
        let Some(last) = pieces.last().filter(|last| !last.is_whole) else { return Ok(()) };
        let (next, end, mut request) =
            (last.next(), last.end.map(|end| (end - 1).to_string()), Request::get(url));
        if next > 0 || end.is_some() {
            request = request.header(header::RANGE, format!("bytes={next}-{}", end.unwrap_or_default()));
        }
        let response = self.ask(request)?;
        let is_part = response.status() == StatusCode::PARTIAL_CONTENT;
        let (mut at, first) = if is_part { (next, pieces.len() - 1) } else { (0, 0) };
        let mut body = self.gauge.counting(response.into_body().into_reader());
        pieces[first..]
            .iter_mut()
            .filter(|piece| !piece.is_whole)
            .try_for_each(|piece| piece.read(&mut body, &mut at))
    }
}

/// Repeats `attempt`, whose failure also tells whether it has got any further. `None` if `url` is not there.
pub fn persist<T>(url: &str, mut attempt: impl FnMut() -> Result<T, (Setback, bool)>) -> Result<Option<T>> {
    let mut failures = 0;
    loop {
        let (setback, has_gained) = match attempt() {
            Ok(answer) => return Ok(Some(answer)),
            Err(failure) => failure,
        };
        let (cause, asked, most) = match setback {
            Setback::Absent => return Ok(None),
            Setback::Busy(cause, asked) => (cause, asked, PAUSES.len()),
            Setback::Unanswered(cause) => (cause, None, REPEATS_UNANSWERED),
            Setback::Lasting(cause) => (cause, None, 0),
        };
        failures = if has_gained { 0 } else { failures };
        ensure!(failures < most, "{url}: {cause}");
        sleep(Duration::from_secs_f64(asked.unwrap_or(PAUSES[failures]).min(LONGEST_PAUSE)));
        failures += 1;
    }
}

pub fn refusal(response: &Response<Body>) -> Setback {
    let (status, pause) = (response.status(), response.headers().get(header::RETRY_AFTER));
    match status {
        // A bucket that may not be listed says that of a file which it lacks.
        StatusCode::NOT_FOUND | StatusCode::FORBIDDEN => Setback::Absent,
        StatusCode::RANGE_NOT_SATISFIABLE => ahead(),
        _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
            let pause = pause.and_then(|pause| pause.to_str().ok()?.parse::<u16>().ok());
            Setback::Busy(format!("HTTP {status}"), pause.map(f64::from))
        }
        _ => Setback::Lasting(format!("HTTP {status}")),
    }
}
