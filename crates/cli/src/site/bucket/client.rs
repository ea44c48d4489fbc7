//! Signed requests to S3, or to a service like it.
//!
//! A signed URL is as good as a key, and a service may quote it. So a message takes no more from an
//! answer than its status and its code.

use std::{collections::BTreeMap, fmt, io, ops::Range, thread::sleep, time::Duration};

use anyhow::{Context, Result, ensure};
use rusty_s3::Credentials;
use ureq::{
    Agent,
    http::{self as wire, Method, StatusCode, header},
};

use super::CONNECTIONS;
use crate::{
    http::{self, Answer},
    listing::{child, read_page},
    s3::{self, Pairs, sign},
};

/// Before each repeat, in milliseconds. A bucket asks for patience while it adapts to a burst.
const PAUSES: [u64; 5] = [0, 200, 1000, 3000, 6000];
const IMMUTABLE: &str = "public, max-age=31536000, immutable";

pub struct Client {
    agent: Agent,
    bucket: rusty_s3::Bucket,
    credentials: Credentials,
    /// Empty, or with a slash at its end.
    prefix: String,
}

/// A state of a file.
pub struct Version {
    pub bytes: Vec<u8>,
    pub tag: String,
}

/// Is asked before each attempt at a change, and may forbid it.
pub type Permit<'a> = &'a dyn Fn() -> io::Result<()>;
pub const ALWAYS: Permit = &|| Ok(());

impl Client {
    /// `address` is `BUCKET` or `BUCKET/PREFIX`. All else comes from the environment.
    pub fn new(address: &str) -> Result<Self> {
        let (name, prefix) = address.split_once('/').unwrap_or((address, ""));
        let bucket = s3::bucket(name, None)?;
        let parts: Vec<_> = prefix.split('/').filter(|part| !part.is_empty()).collect();
        ensure!(
            !parts.iter().any(|part| matches!(*part, "." | "..")),
            "a prefix cannot have . or .. in its path"
        );
        let prefix = parts.iter().flat_map(|part| [part, "/"]).collect();

        let credentials = Credentials::from_env().context(
            "to write to a bucket, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, with AWS_REGION for \
             Amazon S3 or AWS_ENDPOINT_URL for another service",
        )?;
        // A signature is good for one host alone.
        let agent = http::settings(CONNECTIONS).max_redirects(0).build().new_agent();
        Ok(Self { agent, bucket, credentials, prefix })
    }

    pub fn get(&self, path: &str) -> io::Result<Option<Version>> {
        self.get_range(path, None)
    }

    pub fn get_range(&self, path: &str, range: Option<&Range<u32>>) -> io::Result<Option<Version>> {
        let range = range.map(http::byte_range);
        let header = range.as_deref().map(|range| ("range", range));
        let answer = self.send(Method::GET, &self.key(path), &[], header.as_slice(), &[], ALWAYS)?;
        if answer.status == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let tag = answer.header(header::ETAG);
        Ok(Some(Version { bytes: accepted(answer)?.file()?, tag }))
    }

    pub fn size(&self, path: &str) -> io::Result<Option<u64>> {
        let answer = self.send(Method::HEAD, &self.key(path), &[], &[], &[], ALWAYS)?;
        if answer.status == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        Ok(Some(accepted(answer)?.header(header::CONTENT_LENGTH).parse().unwrap_or(0)))
    }

    /// The sizes of the files below a folder by their paths in it. It may stop once it has `enough`.
    pub fn list(&self, folder: &str, enough: usize) -> io::Result<BTreeMap<String, u64>> {
        let (prefix, page_size) = (self.key(folder), enough.clamp(10, 1000).to_string());
        let (mut sizes, mut token) = (BTreeMap::new(), None::<String>);
        loop {
            let mut query = vec![("list-type", "2"), ("prefix", &prefix), ("max-keys", &page_size)];
            query.extend(token.as_deref().map(|token| ("continuation-token", token)));
            let answer = accepted(self.send(Method::GET, "", &query, &[], &[], ALWAYS)?)?;
            let next = read_page(&answer.file()?, &prefix, &mut sizes)
                .filter(|next| next.is_none() || *next != token)
                .ok_or_else(|| io::Error::other("the answer is no listing; check AWS_ENDPOINT_URL"))?;
            if next.is_none() || sizes.len() >= enough {
                return Ok(sizes);
            }
            token = next;
        }
    }

    /// Writes a file that never changes.
    pub fn put(&self, path: &str, bytes: &[u8], permit: Permit) -> io::Result<()> {
        let headers = [("content-type", media_type(path)), ("cache-control", IMMUTABLE)];
        accepted(self.send(Method::PUT, &self.key(path), &[], &headers, bytes, permit)?).map(drop)
    }

    /// Writes a file that changes, if it still is as it was `seen`. Tells whether it now has these bytes.
    pub fn swap(&self, path: &str, seen: Option<&Version>, bytes: &[u8], permit: Permit) -> io::Result<bool> {
        let condition = seen.map_or(("if-none-match", "*"), |seen| ("if-match", &seen.tag));
        let headers = [("content-type", media_type(path)), ("cache-control", "no-cache"), condition];
        let answer = self.send(Method::PUT, &self.key(path), &[], &headers, bytes, permit)?;
        // An attempt whose answer was lost may be what has changed it.
        if answer.status == StatusCode::PRECONDITION_FAILED {
            return Ok(self.get(path)?.is_some_and(|held| held.bytes == bytes));
        }
        accepted(answer).map(|_| true)
    }

    pub fn delete(&self, path: &str, permit: Permit) -> io::Result<()> {
        let answer = self.send(Method::DELETE, &self.key(path), &[], &[], &[], permit)?;
        if answer.status == StatusCode::NOT_FOUND { Ok(()) } else { accepted(answer).map(drop) }
    }

    fn key(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    fn send(
        &self,
        method: Method,
        key: &str,
        query: Pairs,
        headers: Pairs,
        body: &[u8],
        permit: Permit,
    ) -> io::Result<Answer> {
        let (bucket, keys) = (&self.bucket, Some(&self.credentials));
        let attempt = || {
            let url = match method {
                Method::PUT => sign(bucket.put_object(keys, key), query, headers),
                Method::DELETE => sign(bucket.delete_object(keys, key), query, headers),
                Method::HEAD => sign(bucket.head_object(keys, key), query, headers),
                _ => sign(bucket.get_object(keys, key), query, headers),
            };
            let request = wire::Request::builder().method(&method).uri(url);
            let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
            match method {
                Method::PUT => http::send(&self.agent, request.body(body)?),
                _ => http::send(&self.agent, request.body(())?),
            }
        };
        let mut pauses = PAUSES.into_iter();
        loop {
            permit()?;
            let outcome = attempt();
            match pauses.next().filter(|_| may_pass(&outcome)) {
                Some(pause) => sleep(Duration::from_millis(pause)),
                None => return outcome.map_err(|cause| self.no_answer(cause)),
            }
        }
    }

    fn no_answer(&self, cause: ureq::Error) -> io::Error {
        let cause = match cause {
            ureq::Error::Timeout(_) => http::stall(),
            cause => cause.into_io(),
        };
        let (host, cause) = (self.bucket.base_url().authority(), cause.to_string());
        // Should it quote the URL, the signature is in the query.
        io::Error::other(format!("{host}: {}", cause.split('?').next().unwrap_or_default()))
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "s3://{}/{}", self.bucket.name(), self.prefix)
    }
}

fn media_type(path: &str) -> &'static str {
    mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream")
}

fn may_pass(outcome: &Result<Answer, ureq::Error>) -> bool {
    match outcome {
        Ok(answer) if answer.status == StatusCode::NOT_IMPLEMENTED => false,
        // Two conditional writes have met.
        Ok(answer) if answer.status == StatusCode::CONFLICT => true,
        Ok(answer) if answer.status == StatusCode::BAD_REQUEST => code(answer) == "RequestTimeout",
        Err(ureq::Error::Timeout(_)) => true,
        outcome => http::may_pass(outcome),
    }
}

fn accepted(answer: Answer) -> io::Result<Answer> {
    // A file that is cut off is no failure of the service's.
    if answer.status.is_success() || answer.status == StatusCode::RANGE_NOT_SATISFIABLE {
        return Ok(answer);
    }
    let code = code(&answer);
    let advice = match (answer.status.as_u16(), &*code) {
        (_, "NoSuchBucket") => "; create the bucket first",
        (_, "ExpiredToken" | "InvalidToken") => "; renew the keys and AWS_SESSION_TOKEN",
        (301 | 307, _) | (_, "AuthorizationQueryParametersError") => {
            "; set AWS_REGION to the bucket's region"
        }
        (401 | 403, _) => {
            "; check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and this machine's clock, and that the keys \
             may list, read, write and delete there"
        }
        _ => "",
    };
    let code = if code.is_empty() { code } else { format!(" ({code})") };
    Err(io::Error::other(format!("HTTP {}{code}{advice}", answer.status)))
}

/// Such as `NoSuchBucket`; empty if there is none.
fn code(answer: &Answer) -> String {
    let text = String::from_utf8_lossy(&answer.body);
    let document = roxmltree::Document::parse(&text).ok();
    let code = document.as_ref().and_then(|document| child(document.root_element(), "Code"));
    code.filter(|code| code.bytes().all(|letter| letter.is_ascii_alphabetic())).unwrap_or_default().into()
}
