//! A URL that is an input. It prints without its user, password and query, which may be secret.

use std::{
    fmt,
    sync::{Arc, PoisonError, RwLock},
};

use anyhow::{Result, ensure};
use rusty_s3::{Bucket, Credentials};
use skybrick_bricks::ObjectId;
use ureq::http::Uri;

use crate::{
    location::is_url,
    s3::{self, Pairs},
};

#[derive(Clone)]
pub struct Address {
    place: Arc<Place>,
    /// Without a slash before it. That on the web is escaped, and a bucket's key is not.
    path: String,
}

enum Place {
    /// `user` is empty or ends in `@`, and `query` is empty or begins with `?`.
    Web { scheme: String, user: String, host: String, query: String },
    /// Without keys, requests are anonymous.
    Bucket(RwLock<Bucket>, Option<Credentials>),
}

impl Address {
    /// `None` if it is no URL, but a path.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let Some((scheme, rest)) = text.split_once("://") else { return Ok(None) };
        if scheme.eq_ignore_ascii_case("s3") {
            let (name, key) = rest.split_once('/').unwrap_or((rest, ""));
            let place = Place::Bucket(s3::bucket(name, None)?.into(), Credentials::from_env());
            return Ok(Some(Self { place: place.into(), path: key.into() }));
        }
        if !is_url(text) {
            return Ok(None);
        }
        let rest = rest.split('#').next().unwrap_or(rest).trim().replace(' ', "%20");
        let (rest, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let (user, host) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let port = host.rsplit_once(':').map(|(_, port)| port).filter(|port| !port.ends_with(']'));
        let [scheme, user, host, query] = [&scheme.to_lowercase(), user, host, query].map(String::from);
        let is_sound = !host.is_empty() && port.is_none_or(|port| port.parse::<u16>().is_ok());
        let address = Self { place: Place::Web { scheme, user, host, query }.into(), path: path.into() };
        // It is not quoted, since there is no telling which part is secret.
        ensure!(
            is_sound && address.url().parse::<Uri>().is_ok(),
            "a URL cannot be understood; check its host and port, and escape marks such as / as %2F"
        );
        Ok(Some(address))
    }

    /// The file `key` of this folder.
    pub fn join(&self, key: &str) -> Self {
        let escaped = || {
            let text = String::from_iter(form_urlencoded::byte_serialize(key.as_bytes()));
            text.replace('+', "%20").replace("%2F", "/")
        };
        let key = if self.is_in_bucket() { key.into() } else { escaped() };
        let path = format!("{}/{key}", self.path.trim_end_matches('/'));
        Self { place: self.place.clone(), path: path.strip_prefix('/').map_or(path.clone(), Into::into) }
    }

    /// The last part of its path, which is empty after a slash.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The folder that it is in.
    pub fn folder(&self) -> Self {
        Self { place: self.place.clone(), path: self.path[..self.path.len() - self.name().len()].into() }
    }

    pub fn is_in_bucket(&self) -> bool {
        matches!(*self.place, Place::Bucket(..))
    }

    /// What to ask for, with all secrets. A signature soon runs out, so each request needs its own.
    pub fn url(&self) -> String {
        self.url_with(&self.path, &[], true)
    }

    /// Tells it from any other.
    pub fn id(&self) -> ObjectId {
        ObjectId::of(self.url_with(&self.path, &[], false).as_bytes())
    }

    fn url_with(&self, path: &str, pairs: Pairs, is_signed: bool) -> String {
        match &*self.place {
            Place::Web { scheme, user, host, query } => format!("{scheme}://{user}{host}/{path}{query}"),
            Place::Bucket(bucket, keys) => {
                let bucket = bucket.read().unwrap_or_else(PoisonError::into_inner);
                s3::sign(bucket.get_object(keys.as_ref().filter(|_| is_signed), path), pairs, &[])
            }
        }
    }

    /// Of a bucket's key.
    pub fn key(&self) -> &str {
        &self.path
    }

    /// Asks its bucket for a page of what is in this folder.
    pub fn listing_url(&self, token: Option<&str>) -> String {
        let mut pairs = vec![("list-type", "2"), ("prefix", &self.path), ("delimiter", "/")];
        pairs.extend(token.map(|token| ("continuation-token", token)));
        self.url_with("", &pairs, true)
    }

    /// Takes a bucket's word on its region. Tells whether that is news.
    pub fn learn_region(&self, region: &str) -> bool {
        let Place::Bucket(bucket, _) = &*self.place else { return false };
        let mut bucket = bucket.write().unwrap_or_else(PoisonError::into_inner);
        let moved = s3::bucket(bucket.name(), Some(region)).ok().filter(|_| bucket.region() != region);
        moved.map(|moved| *bucket = moved).is_some()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.place {
            Place::Web { scheme, host, .. } => write!(f, "{scheme}://{host}/{}", self.path),
            Place::Bucket(bucket, _) => {
                write!(
                    f,
                    "s3://{}/{}",
                    bucket.read().unwrap_or_else(PoisonError::into_inner).name(),
                    self.path
                )
            }
        }
    }
}
