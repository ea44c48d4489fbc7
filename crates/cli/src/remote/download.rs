//! Streams a file of any size from an [`Address`]. Unlike a provider's, one that is refused is not absent.

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
    sync::OnceLock,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use skybrick_ingest::Extent;
use ureq::{
    Body,
    http::{Request, Response, StatusCode, header},
};

use super::Address;
use crate::{
    http, listing,
    sources::{
        Gauge,
        client::{Client, Setback, persist, refusal},
    },
};

const BLOCK_BYTES: u64 = 1 << 20;
const MOST_LISTED: usize = 1 << 16;

/// What tells one state of a file from another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Version {
    tag: String,
    modified: String,
    pub size: Option<u64>,
}

pub enum Sight {
    File {
        version: Version,
        is_page: bool,
    },
    Absent,
    /// With why. A bucket that may not be listed says that of a file which it lacks, too.
    Refused(String),
}

pub struct Fetched {
    pub version: Version,
    /// A host may send all, whatever was asked for.
    pub extent: Extent,
}

/// One for the process, so that all inputs share its connections.
pub fn client() -> Result<&'static Client> {
    static CLIENT: OnceLock<Result<Client>> = OnceLock::new();
    CLIENT.get_or_init(Client::new).as_ref().map_err(|cause| anyhow::anyhow!("{cause}"))
}

fn text<'a>(response: &'a Response<Body>, name: &str) -> &'a str {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// The first byte of a partial answer, and the size of its file.
fn content_range(response: &Response<Body>) -> [Option<u64>; 2] {
    let range = text(response, "content-range").trim_start_matches("bytes ");
    [range.split('-').next(), range.rsplit('/').next()].map(|number| number?.parse().ok())
}

impl Version {
    fn of(response: &Response<Body>) -> Self {
        let size = match response.status() {
            StatusCode::PARTIAL_CONTENT => content_range(response)[1],
            _ => response.body().content_length(),
        };
        Self { tag: text(response, "etag").into(), modified: text(response, "last-modified").into(), size }
    }

    /// A size alone often stays when the values change.
    pub fn is_telling(&self) -> bool {
        !(self.tag.is_empty() && self.modified.is_empty())
    }

    /// Whether a host has said anything that tells them apart.
    pub fn contradicts(&self, other: &Self) -> bool {
        let differ = |a: &str, b: &str| !a.is_empty() && !b.is_empty() && a != b;
        differ(&self.tag, &other.tag)
            || differ(&self.modified, &other.modified)
            || self.size.zip(other.size).is_some_and(|(a, b)| a != b)
    }
}

pub const CHANGED: &str = "it changed while it was being fetched; try again";

/// One attempt, whatever its status.
fn ask(
    client: &Client,
    address: &Address,
    url: &str,
    range: Option<String>,
) -> Result<Response<Body>, Setback> {
    let request = Request::get(url).header(header::ACCEPT_ENCODING, "identity");
    let request = range.into_iter().fold(request, |request, range| request.header(header::RANGE, range));
    let request = request.body(()).map_err(|cause| Setback::Lasting(format!("it is no URL ({cause})")))?;
    // A large file may take any time, as long as it keeps coming.
    let settings = client.agent.configure_request(request).timeout_global(None);
    let settings = settings.timeout_per_read(Some(*http::PATIENCE));
    // A signature is good for one host alone.
    let request = if address.is_in_bucket() { settings.max_redirects(0) } else { settings }.build();
    let response = http::open(&client.agent, request).map_err(|cause| match cause {
        // Those quote a URL.
        ureq::Error::BadUri(_) | ureq::Error::Protocol(_) => {
            Setback::Unanswered("the answer is not understood".into())
        }
        ureq::Error::Timeout(_) => Setback::Unanswered(http::stall().to_string()),
        cause => Setback::Unanswered(cause.to_string()),
    })?;
    if !response.status().is_success() && address.learn_region(text(&response, "x-amz-bucket-region")) {
        return Err(Setback::Busy("the bucket is in another region".into(), Some(0.0)));
    }
    Ok(response)
}

/// Reads to the end of a `body` that has at most a byte left, so that its connection serves again.
fn finish(body: impl Read) {
    io::copy(&mut body.take(2), &mut io::sink()).ok();
}

/// Why, if the host refuses.
fn denial(address: &Address, response: &Response<Body>) -> Option<String> {
    let advice = "; if it is there and not public, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to keys that may read it";
    matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
        .then(|| format!("HTTP {}{}", response.status(), if address.is_in_bucket() { advice } else { "" }))
}

/// Asks for one byte, since a URL that is signed for GET is not for HEAD.
pub fn glance(address: &Address) -> Result<Sight> {
    let client = client()?;
    let attempt = || {
        let response = ask(client, address, &address.url(), Some("bytes=0-0".into()))?;
        let (version, is_page) =
            (Version::of(&response), text(&response, "content-type").starts_with("text/html"));
        match (response.status(), denial(address, &response)) {
            (_, Some(why)) => Ok(Sight::Refused(why)),
            // It is empty.
            (StatusCode::RANGE_NOT_SATISFIABLE, _) => {
                Ok(Sight::File { version: Version { size: Some(0), ..Version::default() }, is_page: false })
            }
            (status, _) if status.is_success() => {
                finish(response.into_body().into_reader());
                Ok(Sight::File { version, is_page })
            }
            _ => Err(refusal(&response)),
        }
    };
    Ok(persist(&address.to_string(), || attempt().map_err(|setback| (setback, false)))?
        .unwrap_or(Sight::Absent))
}

/// Writes `extent` of a file to `sink`, a block at a time. `None` if it is not there.
pub fn fetch(address: &Address, extent: Extent, sink: &mut dyn Write) -> Result<Option<Fetched>> {
    fetch_from(address, &|| address.url(), extent, sink)
}

fn fetch_from(
    address: &Address,
    url: &dyn Fn() -> String,
    extent: Extent,
    sink: &mut dyn Write,
) -> Result<Option<Fetched>> {
    let client = client()?;
    let mut transfer = Transfer { extent, count: 0, version: Version::default(), sink };
    let attempt = || {
        let before = transfer.count;
        let outcome = ask(client, address, &url(), transfer.range()).and_then(|response| {
            match denial(address, &response) {
                Some(why) => Err(Setback::Lasting(why)),
                None if response.status().is_success() => transfer.take(response, &client.gauge),
                None => Err(refusal(&response)),
            }
        });
        outcome.map_err(|setback| (setback, transfer.count > before))
    };
    let is_there = persist(&address.to_string(), attempt)?.is_some();
    ensure!(is_there || transfer.count == 0, "{address}: {CHANGED}");
    Ok(is_there.then_some(Fetched { version: transfer.version, extent: transfer.extent }))
}

struct Transfer<'a> {
    extent: Extent,
    /// Of the bytes that have come.
    count: u64,
    version: Version,
    sink: &'a mut dyn Write,
}

impl Transfer<'_> {
    /// What is still to come.
    fn range(&self) -> Option<String> {
        match self.extent {
            Extent::All => (self.count > 0).then(|| format!("bytes={}-", self.count)),
            Extent::At(first, len) => Some(format!("bytes={}-{}", first + self.count, first + len - 1)),
            Extent::Last(len) => Some(format!("bytes=-{}", len - self.count)),
        }
    }

    fn take(&mut self, response: Response<Body>, gauge: &Gauge) -> Result<(), Setback> {
        let (version, is_part) = (Version::of(&response), response.status() == StatusCode::PARTIAL_CONTENT);
        if self.count == 0 {
            self.extent = if is_part { self.extent } else { Extent::All };
            self.version = version;
        } else if version.contradicts(&self.version) {
            return Err(Setback::Lasting(CHANGED.into()));
        }
        let size = self.version.size;
        let (first, len) = match self.extent {
            Extent::All => (Some(0), size),
            Extent::At(first, len) => (Some(first), Some(len)),
            Extent::Last(len) => (size.map(|size| size.saturating_sub(len)), Some(len)),
        };
        let (next, at) = (
            first.map(|first| first + self.count),
            if is_part { content_range(&response)[0] } else { Some(0) },
        );
        let gap = next.zip(at).map_or(Some(0), |(next, at)| next.checked_sub(at));
        let gap = gap.ok_or_else(|| Setback::Lasting("the host sent another range".into()))?;
        let cut = |cause: io::Error| Setback::Unanswered(format!("the answer was cut off ({cause})"));
        let (mut body, mut block) = (gauge.counting(response.into_body().into_reader()), Vec::new());
        io::copy(&mut (&mut body).take(gap), &mut io::sink()).map_err(cut)?;
        loop {
            let wanted = len.map_or(BLOCK_BYTES, |len| BLOCK_BYTES.min(len - self.count));
            let outcome = (&mut body).take(wanted).read_to_end(&mut block);
            self.sink.write_all(&block).map_err(|cause| Setback::Lasting(cause.to_string()))?;
            self.count += block.len() as u64;
            block.clear();
            if len == Some(self.count) {
                finish(body);
                return Ok(());
            }
            if outcome.map_err(cut)? == 0 {
                return len.map_or(Ok(()), |_| Err(cut(io::ErrorKind::UnexpectedEof.into())));
            }
        }
    }
}

/// Fails once it is given more than `most` bytes.
pub struct Bounded<W> {
    pub inner: W,
    pub most: usize,
    pub count: usize,
}

impl<W: Write> Write for Bounded<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.count += bytes.len();
        if self.count > self.most {
            return Err(too_large(self.most));
        }
        self.inner.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub fn too_large(most: usize) -> io::Error {
    io::Error::other(format!("it has over {} MiB, which is the limit", most >> 20))
}

/// The names of the folders in one of a bucket.
pub fn folders(folder: &Address) -> Result<Vec<String>> {
    let (mut names, mut token) = (BTreeMap::new(), None::<String>);
    loop {
        let (mut page, count) = (Bounded { inner: Vec::new(), most: 16 << 20, count: 0 }, names.len());
        fetch_from(folder, &|| folder.listing_url(token.as_deref()), Extent::All, &mut page)?;
        let next = listing::read_page(&page.inner, folder.key(), &mut names);
        token = next.with_context(|| format!("{folder}: the answer is no listing"))?;
        ensure!(
            names.len() <= MOST_LISTED,
            "{folder}: it has over {MOST_LISTED} entries, which is the limit"
        );
        if token.is_none() || names.len() == count {
            return Ok(names.into_keys().filter_map(|name| Some(name.split_once('/')?.0.into())).collect());
        }
    }
}
