//! Requests to web hosts, and plain GETs as a browser makes them.

use std::{
    env, io,
    net::IpAddr,
    ops::Range,
    sync::{LazyLock, Mutex, PoisonError},
    thread::sleep,
    time::Duration,
};

use flate2::read::MultiGzDecoder;
use skybrick_convert::files::read_limited;
use ureq::{
    Agent, AsSendBody, Body,
    config::ConfigBuilder,
    http::{HeaderMap, Request, Response, StatusCode, Uri, header, uri::Authority},
    tls::{Certificate, TlsConfig},
    typestate::AgentScope,
};

/// As many as a browser opens to one host.
pub const CONNECTIONS: usize = 6;
/// Before each repeat. The first is for a kept connection, which a host may close at any moment.
const PAUSES: [Duration; 2] = [Duration::ZERO, Duration::from_millis(300)];
const PATIENCE_VARIABLE: &str = "SKYBRICK_HTTP_SECONDS";

/// How long a host may take to connect, and then to answer. A whole file may take four times that.
pub static PATIENCE: LazyLock<Duration> = LazyLock::new(|| {
    let seconds = env::var(PATIENCE_VARIABLE).ok().and_then(|text| text.parse().ok());
    Duration::from_secs_f64(seconds.filter(|seconds| (0.01..1e6).contains(seconds)).unwrap_or(30.0))
});

/// These are not asked again, since waiting for each of a thousand bricks would take hours.
static STALLED: Mutex<Vec<Option<Authority>>> = Mutex::new(Vec::new());

static AGENT: LazyLock<Agent> = LazyLock::new(|| settings(CONNECTIONS).build().new_agent());

/// For an agent that makes so many requests at once.
pub fn settings(connections: usize) -> ConfigBuilder<AgentScope> {
    let roots = rustls_native_certs::load_native_certs().certs;
    #[expect(deprecated, reason = "it has no post-quantum ciphers, which public files do not need")]
    let tls = TlsConfig::builder()
        .root_certs(roots.iter().map(|root| Certificate::from_der(root).to_owned()).into())
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .user_agent(concat!("skybrick/", env!("CARGO_PKG_VERSION")))
        .max_idle_connections(2 * connections)
        .max_idle_connections_per_host(connections)
        .timeout_connect(Some(*PATIENCE))
        .timeout_recv_response(Some(*PATIENCE))
        .timeout_global(Some(4 * *PATIENCE))
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// As it was sent.
    pub body: Vec<u8>,
}

/// `origin` is that of the page that asks. A host may ignore `range`, and send the whole file.
pub fn get(url: &str, origin: Option<&str>, range: Option<&Range<u32>>) -> io::Result<Answer> {
    let uri: Uri = url.parse().map_err(|cause| io::Error::other(format!("it is no URL ({cause})")))?;
    let stalled = || STALLED.lock().unwrap_or_else(PoisonError::into_inner);
    let (host, mut pauses) = (uri.authority().cloned(), PAUSES.into_iter());
    while !stalled().contains(&host) {
        let outcome = attempt(&uri, origin, range);
        if matches!(outcome, Err(ureq::Error::Timeout(_))) {
            stalled().push(host);
            break;
        }
        match (pauses.next().filter(|_| may_pass(&outcome)), outcome) {
            (Some(pause), _) => sleep(pause),
            (None, Ok(answer)) => return Ok(answer),
            (None, Err(ureq::Error::Io(cause))) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                return Err(io::Error::other("the host cut its answer off"));
            }
            // Without its kind, which callers would take for the host's word on the file.
            (None, Err(cause)) => return Err(io::Error::other(cause.into_io().to_string())),
        }
    }
    Err(stall())
}

pub fn stall() -> io::Error {
    io::Error::other(format!(
        "the host has stalled; on a slow link, set {PATIENCE_VARIABLE} above {}",
        PATIENCE.as_secs_f64()
    ))
}

/// Whether it is a failure that a repeat may not meet.
pub fn may_pass(outcome: &Result<Answer, ureq::Error>) -> bool {
    match outcome {
        Ok(answer) => answer.status.is_server_error() || answer.status == StatusCode::TOO_MANY_REQUESTS,
        Err(ureq::Error::Io(cause)) => cause.kind() != io::ErrorKind::FileTooLarge,
        Err(_) => false,
    }
}

/// The value of a `Range` header, which names the last byte and not the one after it.
pub fn byte_range(range: &Range<u32>) -> String {
    format!("bytes={}-{}", range.start, range.end - 1)
}

fn attempt(uri: &Uri, origin: Option<&str>, range: Option<&Range<u32>>) -> Result<Answer, ureq::Error> {
    let mut request = match range {
        // As the Fetch standard has it, since a range would otherwise count the compressed bytes.
        Some(range) => Request::get(uri)
            .header(header::RANGE, byte_range(range))
            .header(header::ACCEPT_ENCODING, "identity"),
        None => Request::get(uri).header(header::ACCEPT_ENCODING, "gzip"),
    };
    if let Some(origin) = origin {
        request = request.header(header::ORIGIN, origin);
    }
    send(&AGENT, request.body(())?)
}

/// One attempt, up to the answer's head.
pub fn open(agent: &Agent, mut request: Request<impl AsSendBody>) -> Result<Response<Body>, ureq::Error> {
    if is_local(request.uri()) {
        request = agent.configure_request(request).proxy(None).build();
    }
    agent.run(request)
}

/// One attempt.
pub fn send(agent: &Agent, request: Request<impl AsSendBody>) -> Result<Answer, ureq::Error> {
    let (head, body) = open(agent, request)?.into_parts();
    let length = body.content_length().unwrap_or(0);
    Ok(Answer { status: head.status, headers: head.headers, body: read_limited(body.into_reader(), length)? })
}

pub fn is_local(uri: &Uri) -> bool {
    uri.host().is_some_and(|host| {
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}

impl Answer {
    /// All values of a header, joined as browsers join them; empty without one.
    pub fn header(&self, name: header::HeaderName) -> String {
        let values = self.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    }

    /// The file or the range that was asked for; nothing, if the file ends before the range.
    pub fn file(self) -> io::Result<Vec<u8>> {
        if self.status == StatusCode::RANGE_NOT_SATISFIABLE {
            return Ok(Vec::new());
        }
        if !self.status.is_success() {
            let kind = match self.status {
                StatusCode::NOT_FOUND | StatusCode::GONE => io::ErrorKind::NotFound,
                StatusCode::FORBIDDEN | StatusCode::UNAUTHORIZED => io::ErrorKind::PermissionDenied,
                _ => io::ErrorKind::Other,
            };
            return Err(io::Error::new(kind, format!("HTTP {}", self.status)));
        }
        if !self.header(header::CONTENT_ENCODING).eq_ignore_ascii_case("gzip") {
            return Ok(self.body);
        }
        read_limited(MultiGzDecoder::new(&self.body[..]), 0).map_err(|cause| match cause.kind() {
            io::ErrorKind::FileTooLarge => cause,
            _ => io::Error::other("the host says \"Content-Encoding: gzip\", but it is not gzip"),
        })
    }
}
