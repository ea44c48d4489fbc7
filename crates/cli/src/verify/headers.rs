//! What a host's headers do to the viewer, by the Fetch standard and RFC 9111.

use skybrick_bricks::MANIFEST_PATH;
use ureq::http::{Uri, header};

use super::findings::{Finding, Severity};
use crate::{catalogue, http::Answer, site};

/// Stands for any page on another host.
const ANY_PAGE: &str = "https://portal.example";
/// In seconds: a delay that goes without saying, and one past which an hourly model's run is missed.
const SLIGHT_DELAY: u64 = 300;
const LONGEST_DELAY: u64 = 3600;
/// An object should be kept for at least a day.
const SHORTEST_FOR_OBJECTS: u64 = 86_400;
/// Those that browsers run a module with, but for some that have long been out of use.
const SCRIPT_TYPES: [&str; 5] = [
    "text/javascript",
    "application/javascript",
    "application/x-javascript",
    "application/ecmascript",
    "text/ecmascript",
];

/// The page that asks for the files.
pub struct Asker(Option<String>);

impl Asker {
    pub fn new(origin: Option<String>) -> Self {
        Self(origin)
    }

    pub fn origin(&self) -> &str {
        self.0.as_deref().unwrap_or(ANY_PAGE)
    }
}

/// As a browser writes it.
pub fn parse_origin(url: &str) -> Result<String, String> {
    let parse = || {
        let uri: Uri = url.to_lowercase().parse().ok()?;
        let (scheme, host) = (uri.scheme_str()?, uri.host()?);
        let usual_port = if scheme == "https" { 443 } else { 80 };
        let port = uri.port_u16().filter(|&port| port != usual_port).map(|port| format!(":{port}"));
        Some(format!("{scheme}://{host}{}", port.unwrap_or_default()))
    };
    parse().ok_or_else(|| format!("give it like {ANY_PAGE}"))
}

pub fn insecure() -> Finding {
    Finding::warning(
        "The host is on plain HTTP: its pages get no WebGPU, and pages on HTTPS cannot read from it.",
        "Serve it over HTTPS.",
    )
}

pub fn of_absent_file(answer: &Answer) -> Option<Finding> {
    if answer.status.is_success() {
        return Some(Finding::warning(
            "A file that does not exist comes with status 200, so a retired run looks like damage.",
            "Answer 404 under this path, in place of a fallback page.",
        ));
    }
    lifetime(answer).filter(|&seconds| seconds > SLIGHT_DELAY).map(|seconds| {
        Finding::warning(
            format!("Caches may keep a 404 for {seconds} s, even when the file has since arrived."),
            "Send Cache-Control only with files that exist; in nginx, leave `always` off that header.",
        )
    })
}

pub fn of_file(url: &str, answer: &Answer, asker: &Asker) -> Vec<Finding> {
    if !answer.status.is_success() {
        return Vec::new();
    }
    let of_page = url.ends_with(".html").then(|| policy(answer));
    let access = of_page.unwrap_or_else(|| cors(url, answer, asker));
    [access, content_type(url, answer), caching(url, answer), compression(url, answer)]
        .into_iter()
        .flatten()
        .collect()
}

fn cors(url: &str, answer: &Answer, asker: &Asker) -> Option<Finding> {
    let (origin, allowed) = (asker.origin(), answer.header(header::ACCESS_CONTROL_ALLOW_ORIGIN));
    if allowed == "*" || parse_origin(url).is_ok_and(|own| own == origin) {
        return None;
    }
    if allowed == origin {
        let varies = answer.header(header::VARY).to_lowercase();
        let is_said = varies.split(',').any(|name| matches!(name.trim(), "origin" | "*"));
        return (!is_said).then(|| {
            Finding::warning(
                "CORS allows the page by name, so a cache may hand that answer to a page of another origin.",
                "If several origins read the files, send `Vary: Origin` too.",
            )
        });
    }
    if allowed.contains([',', ' ']) {
        return Some(Finding::error(
            format!("Access-Control-Allow-Origin is \"{allowed}\", and browsers refuse more than one value."),
            "Send that CORS header once; a proxy may be adding it to the host's own.",
        ));
    }
    let said = match &*allowed {
        "" => "There is no Access-Control-Allow-Origin".into(),
        other => format!("Access-Control-Allow-Origin is \"{other}\""),
    };
    let (severity, readers) = match &asker.0 {
        Some(origin) => (Severity::Error, format!("pages of {origin}")),
        None => (Severity::Warning, "pages of other origins; the host's own are fine".into()),
    };
    Some(Finding {
        severity,
        problems: vec![format!("{said}, so CORS keeps the files from {readers}.")],
        remedy:
            "Send `Access-Control-Allow-Origin: *`, or the page's origin; on S3, add a CORS rule for GET."
                .into(),
    })
}

fn content_type(url: &str, answer: &Answer) -> Option<Finding> {
    let sent = answer.header(header::CONTENT_TYPE).to_lowercase();
    let sent = sent.split(';').next().unwrap_or_default().trim();
    let ending = url.rsplit('.').next().unwrap_or_default();
    let (severity, right, effect) = match ending {
        "js" if !SCRIPT_TYPES.contains(&sent) => {
            (Severity::Error, SCRIPT_TYPES[0], "browsers refuse to run it")
        }
        "html" if sent != "text/html" => (Severity::Error, "text/html", "browsers do not show it as a page"),
        "html" => return None,
        _ if sent == "text/html" => {
            return Some(Finding::warning(
                "Its Content-Type is text/html: the host may have sent a page of its own in place of the file.",
                "Exempt this path from fallback and login pages.",
            ));
        }
        "wasm" if sent != "application/wasm" => (
            Severity::Warning,
            "application/wasm",
            "hosts seldom compress it, and browsers cannot compile it as it arrives",
        ),
        _ => return None,
    };
    Some(Finding {
        severity,
        problems: vec![format!("Its Content-Type is \"{sent}\", so {effect}.")],
        remedy: format!("Send `Content-Type: {right}` for .{ending} files."),
    })
}

fn caching(url: &str, answer: &Answer) -> Option<Finding> {
    let lifetime = lifetime(answer);
    if url.rsplit('/').nth(2) == Some("objects") && !url.ends_with(MANIFEST_PATH) {
        return lifetime.is_none_or(|seconds| seconds < SHORTEST_FOR_OBJECTS).then(|| {
            Finding::warning(
                "Objects never change, but caches are not told to keep them, so each visit asks for them again.",
                "Send `Cache-Control: public, max-age=31536000, immutable` under objects/.",
            )
        });
    }
    // The viewer's own files are in a folder that is named by their checksum.
    if url.rsplit('/').nth(2) == Some(site::VIEWERS) && !url.ends_with(MANIFEST_PATH) {
        return None;
    }
    let remedy = "Send `Cache-Control: no-cache` for all that is not under objects/.";
    let Some(seconds) = lifetime else {
        let problem = "It changes, but has no Cache-Control, so caches guess how long to keep it.";
        return Some(Finding::warning(problem, remedy));
    };
    let kept = |effect| format!("Caches may keep it for {seconds} s, so {effect}.");
    if !url.ends_with(MANIFEST_PATH) && !url.ends_with(catalogue::PATH) {
        let effect = "after an upgrade, visitors get an old viewer, whose files are deleted a day later";
        return (seconds > LONGEST_DELAY).then(|| Finding::warning(kept(effect), remedy));
    }
    // The viewer asks past the browser's own cache, but a shared one need not heed that.
    match seconds {
        _ if seconds <= SLIGHT_DELAY || directives(answer).iter().any(|it| it == "private") => None,
        ..=LONGEST_DELAY => Some(Finding::warning(
            kept("visitors behind a CDN or proxy may get new times and runs that much later"),
            format!("{remedy} Where that cannot be set, as on GitHub Pages, the site works with this delay."),
        )),
        _ => Some(Finding::error(kept("visitors behind a CDN or proxy miss new times and runs"), remedy)),
    }
}

fn directives(answer: &Answer) -> Vec<String> {
    answer.header(header::CACHE_CONTROL).split(',').map(|text| text.trim().to_lowercase()).collect()
}

/// The longest that any cache may use the answer without asking, in seconds.
fn lifetime(answer: &Answer) -> Option<u64> {
    let directives = directives(answer);
    if directives.iter().any(|directive| matches!(&**directive, "no-cache" | "no-store")) {
        return Some(0);
    }
    let ages =
        directives.iter().filter_map(|text| text.strip_prefix("max-age=").or(text.strip_prefix("s-maxage=")));
    ages.filter_map(|seconds| seconds.trim_matches('"').parse().ok()).max()
}

fn compression(url: &str, answer: &Answer) -> Option<Finding> {
    (url.ends_with(".wasm") && answer.header(header::CONTENT_ENCODING).is_empty()).then(|| {
        Finding::warning(
            "The viewer comes uncompressed, which about triples its download.",
            "Turn on gzip for application/wasm, text/javascript and application/json, at the host or a CDN.",
        )
    })
}

fn policy(answer: &Answer) -> Option<Finding> {
    let forbids_wasm = |policy: &str| {
        let directive = |name| policy.split(';').find(|text| text.split_whitespace().next() == Some(name));
        directive("script-src")
            .or(directive("default-src"))
            .is_some_and(|text| !text.contains("unsafe-eval'"))
    };
    answer.header(header::CONTENT_SECURITY_POLICY).to_lowercase().split(',').any(forbids_wasm).then(|| {
        Finding::error(
            "Its Content-Security-Policy forbids WebAssembly, which the viewer is.",
            "Add 'wasm-unsafe-eval' to script-src.",
        )
    })
}
