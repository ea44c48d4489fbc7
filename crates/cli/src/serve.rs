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
    response::{IntoResponse, Redirect, Response},
    routing::get,
    serve::ListenerExt,
};
use flate2::{Compression, bufread::GzEncoder};
use http_range::{HttpRange, HttpRangeParseError};
use serde_json::{Value, json};
use skybrick_bricks::{MANIFEST_PATH, ObjectId};
use skybrick_convert::files;
use skybrick_ingest::assemble::Selection;

use crate::{
    arrival::Arrival,
    companions::Companions,
    dataset::Dataset,
    picker::{PICKED, Picker},
    report::tell,
    viewer_files,
};

const DEFAULT_PORT: u16 = 8642;
const IMMUTABLE: &str = "public, max-age=31536000, immutable";
/// Beside a page of `view`: what can be fetched, and how the page's own source is coming on.
const SOURCES_PATH: &str = "sources";
const DEMO_SCENE: &str = include_str!("demo-scene.json");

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
    Server::start(&args.folder, &args.port)?.run(Host::Dataset, Companions::default())
}

/// What stands behind the page.
#[derive(Clone)]
pub enum Host {
    Dataset,
    /// Its dataset is still growing.
    Source(Arc<Arrival>),
    Picker(Arc<Picker>),
}

impl Host {
    fn picker(&self) -> Option<&Picker> {
        if let Self::Picker(picker) = self { Some(picker) } else { None }
    }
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

    pub fn run(self, host: Host, companions: Companions) -> Result<()> {
        let (root, has_picker, companions) = (self.root, host.picker().is_some(), Arc::new(companions));
        let handler = async move |method: Method, uri: Uri, mut headers: HeaderMap| {
            // RFC 9110 defines ranges for GET alone.
            if method != Method::GET {
                headers.remove(header::RANGE);
            }
            let response = tokio::task::spawn_blocking(move || {
                respond(&root, &host, &companions, &method, &uri, &headers)
            })
            .await;
            // In a frame, another page could have the user click on the picker unawares.
            let unframed =
                has_picker.then_some([(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")]);
            (unframed, response.unwrap_or(Err(StatusCode::INTERNAL_SERVER_ERROR)))
        };
        let routes = if has_picker { get(handler.clone()).post(handler) } else { get(handler) };
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_multi_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            Ok(axum::serve(listener, Router::new().fallback(routes)).await?)
        })
    }
}

fn respond(
    root: &Path,
    host: &Host,
    companions: &Companions,
    method: &Method,
    uri: &Uri,
    request: &HeaderMap,
) -> Result<Response, StatusCode> {
    // Any web page can point a name of its own at this machine, and so read what is served.
    let is_local = |host: Authority| {
        ["localhost", "127.0.0.1", "[::1]"].contains(&host.host().to_ascii_lowercase().as_str())
    };
    if !text(request, header::HOST).parse().is_ok_and(is_local) {
        return Ok(
            (StatusCode::MISDIRECTED_REQUEST, "Use the address localhost or 127.0.0.1.\n").into_response()
        );
    }
    let (path, picker) = (uri.path().trim_start_matches('/'), host.picker());
    if let Some((folder, name)) = companions.find(path) {
        return file(&folder, name, "", request);
    }
    let picked = path.strip_prefix(PICKED).and_then(|rest| rest.split_once('/')).zip(picker);
    let (name, root, arrival) = match (picked, host) {
        (Some(((id, name), picker)), _) => match picker.picked(id) {
            Some(pick) => (name, pick.folder(), Some(pick.arrival)),
            // The command has been started anew. A mere address must not fetch anything.
            None if name.is_empty() => return Ok(Redirect::to("/#").into_response()),
            None => return Err(StatusCode::NOT_FOUND),
        },
        (None, Host::Source(arrival)) => (path, Some(root.into()), Some(arrival.clone())),
        (None, _) => (path, Some(root.into()), None),
    };
    if method == Method::POST {
        let picker = picker.filter(|_| name == SOURCES_PATH).ok_or(StatusCode::METHOD_NOT_ALLOWED)?;
        if !picker.admits(request) {
            return Err(StatusCode::FORBIDDEN);
        }
        return Ok(match picker.pick(uri.query().unwrap_or_default()) {
            Ok(answer) => fresh(&answer),
            Err(fault) => {
                (StatusCode::BAD_REQUEST, fresh(&json!({ "error": format!("{fault:#}") }))).into_response()
            }
        });
    }
    let mut attributes =
        companions.scene().map_or(String::new(), |scene| format!("default-scene='{scene}' "));
    if !matches!(host, Host::Dataset) {
        if name == SOURCES_PATH {
            let offers = picker.map_or(&[][..], |picker| &picker.offers);
            return Ok(fresh(&json!({ "offers": offers, "own": arrival.map(|arrival| arrival.state()) })));
        }
        attributes += &format!("data-sources=\"{}\" ", picker.map_or("", |picker| &picker.secret));
        // A part of the demo may lack what the scene shows.
        if arrival.is_none() && picker.is_some_and(|picker| picker.selection == Selection::default()) {
            attributes += &format!("default-scene='{DEMO_SCENE}' ");
        }
        attributes.extend(arrival.map(|_| "poll-seconds=\"5\" "));
    }
    file(&root.ok_or(StatusCode::NOT_FOUND)?, name, &attributes, request)
}

fn text(request: &HeaderMap, name: HeaderName) -> &str {
    request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn fresh(json: &Value) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, json.to_string()).into_response()
}

/// One of the viewer's or the dataset's. The page's element gets `attributes`.
fn file(root: &Path, name: &str, attributes: &str, request: &HeaderMap) -> Result<Response, StatusCode> {
    let text = |name| text(request, name);
    let name = if name.is_empty() { viewer_files::PAGE } else { name };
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
    if name == viewer_files::PAGE {
        body = String::from_utf8_lossy(&body)
            .replace("<skybrick-viewer ", &format!("<skybrick-viewer {attributes}"))
            .into();
    }

    let kind = mime_guess::from_path(name).first_or_octet_stream();
    let mut encoding = None;
    if accepts_gzip(text(header::ACCEPT_ENCODING)) {
        let mut packed = Vec::new();
        GzEncoder::new(&body[..], Compression::default())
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
