//! `skybrick serve`: the viewer at `/` and one dataset under `/data/`, for this machine only.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use axum::{
    Router,
    http::{HeaderMap, HeaderName, Method, StatusCode, Uri, header, uri::Authority},
    response::{IntoResponse, Response},
    routing::get,
    serve::ListenerExt,
};
use flate2::{Compression, bufread::GzEncoder};
use http_range::{HttpRange, HttpRangeParseError};
use skybrick_bricks::{MANIFEST_PATH, ObjectId};
use skybrick_convert::files;

use crate::{dataset::Dataset, report::tell, viewer_files};

const DEFAULT_PORT: u16 = 8642;
const IMMUTABLE: &str = "public, max-age=31536000, immutable";

#[derive(clap::Args)]
pub struct Args {
    /// A dataset
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    port: PortArgs,
}

#[derive(clap::Args)]
pub struct PortArgs {
    /// 0 picks a free one [default: 8642, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

pub fn run(args: Args) -> Result<()> {
    Server::start(&args.folder, &args.port)?.run(false)
}

pub struct Server {
    pub url: String,
    listener: TcpListener,
    root: Arc<Path>,
}

impl Server {
    /// Listens, and prints the address.
    pub fn start(folder: &Path, port: &PortArgs) -> Result<Self> {
        Dataset::open(folder)?;
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port.port {
            Some(port) => bind(port)
                .with_context(|| format!("cannot listen on port {port}; --port 0 picks a free one"))?,
            None => bind(DEFAULT_PORT).or_else(|_| bind(0))?,
        };
        let url = format!("http://{}/", listener.local_addr()?);
        writeln!(io::stdout(), "{url}")?;
        tell("Serving; stop with Ctrl-C.");
        Ok(Self { url, listener, root: std::path::absolute(folder)?.into() })
    }

    /// The page of a dataset that `is_growing` looks for more as often as it may.
    pub fn run(self, is_growing: bool) -> Result<()> {
        let root = self.root;
        let handler = async move |method: Method, uri: Uri, mut headers: HeaderMap| {
            // RFC 9110 defines ranges for GET alone.
            if method != Method::GET {
                headers.remove(header::RANGE);
            }
            let response =
                tokio::task::spawn_blocking(move || respond(&root, is_growing, uri.path(), &headers)).await;
            response.unwrap_or(Err(StatusCode::INTERNAL_SERVER_ERROR))
        };
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_multi_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            Ok(axum::serve(listener, Router::new().fallback(get(handler))).await?)
        })
    }
}

fn respond(root: &Path, is_growing: bool, path: &str, request: &HeaderMap) -> Result<Response, StatusCode> {
    let text = |name: HeaderName| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    // Any web page can point a name of its own at this machine, and so read what is served.
    let is_local = |host: Authority| {
        ["localhost", "127.0.0.1", "[::1]"].contains(&host.host().to_ascii_lowercase().as_str())
    };
    if !text(header::HOST).parse().is_ok_and(is_local) {
        return Ok(
            (StatusCode::MISDIRECTED_REQUEST, "Use the address localhost or 127.0.0.1.\n").into_response()
        );
    }
    let name = if path == "/" { viewer_files::PAGE } else { path.trim_start_matches('/') };
    if name.split('/').any(|part| part.is_empty() || part.starts_with('.') || part.contains(['\\', ':'])) {
        return Err(StatusCode::NOT_FOUND);
    }
    let found = match name.strip_prefix("data/") {
        Some(name) if name.ends_with(".bin") => {
            let answer = |path: PathBuf| pack(&path, text(header::RANGE), text(header::IF_RANGE));
            return dataset_file(root, name).and_then(answer).ok_or(StatusCode::NOT_FOUND);
        }
        Some(name) => dataset_file(root, name).and_then(|path| files::read(path).ok()),
        None => viewer_files::get(name).map(Into::into),
    };
    let mut body = found.ok_or(StatusCode::NOT_FOUND)?;
    if is_growing && name == viewer_files::PAGE {
        body = String::from_utf8_lossy(&body)
            .replace("<skybrick-viewer ", "<skybrick-viewer poll-seconds=\"5\" ")
            .into();
    }

    let kind = mime_guess::from_path(name).first_or_octet_stream();
    let mut encoding = None;
    if accepts_gzip(text(header::ACCEPT_ENCODING)) {
        let mut packed = Vec::new();
        GzEncoder::new(&body[..], Compression::fast())
            .read_to_end(&mut packed)
            .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
        (body, encoding) = (packed, Some([(header::CONTENT_ENCODING, "gzip")]));
    }
    let caching = if name.starts_with("data/objects/") { IMMUTABLE } else { "no-cache" };
    let headers = [
        (header::CONTENT_TYPE, kind.as_ref()),
        (header::CACHE_CONTROL, caching),
        (header::VARY, "Accept-Encoding"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, encoding, body).into_response())
}

/// A pack, or a brick of version 1. Both are compressed already. Gives all of it unless one `range` is asked for.
fn pack(path: &Path, range: &str, if_range: &str) -> Option<Response> {
    // Its name is its checksum. Browsers keep no range that lacks a tag.
    let (tag, size) = (format!("\"{}\"", path.file_stem()?.display()), path.metadata().ok()?.len());
    let range = if if_range.is_empty() || if_range == tag { range } else { "" };
    let (status, place, body) = match HttpRange::parse(range, size).as_deref() {
        Ok(&[HttpRange { start, length: length @ 1.. }]) => {
            let part = start.try_into().ok()?..(start + length).try_into().ok()?;
            let place = [(header::CONTENT_RANGE, format!("bytes {start}-{}/{size}", part.end - 1))];
            (StatusCode::PARTIAL_CONTENT, Some(place), files::read_range(path, Some(part)))
        }
        Err(HttpRangeParseError::NoOverlap) => {
            let place = [(header::CONTENT_RANGE, format!("bytes */{size}"))];
            return Some((StatusCode::RANGE_NOT_SATISFIABLE, place).into_response());
        }
        _ => (StatusCode::OK, None, files::read(path)),
    };
    let headers = [
        (header::ACCEPT_RANGES, "bytes"),
        (header::CACHE_CONTROL, IMMUTABLE),
        (header::ETAG, &tag),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Some((status, headers, place, body.ok()?).into_response())
}

fn accepts_gzip(accepted: &str) -> bool {
    accepted.split(',').any(|choice| {
        let (coding, weight) = choice.split_once(";q=").unwrap_or((choice, "1"));
        coding.trim() == "gzip" && weight.trim().parse() != Ok(0.0)
    })
}

/// Only the dataset's own files, and none that a link leads to outside its folder.
fn dataset_file(root: &Path, name: &str) -> Option<PathBuf> {
    if name != MANIFEST_PATH {
        ObjectId::at_path(name)?;
    }
    let (root, path) = (root.canonicalize().ok()?, root.join(name).canonicalize().ok()?);
    path.starts_with(root).then_some(path)
}
