//! Where a bucket of S3, or of a service like it, is asked for. The environment tells.

use std::{env, time::Duration};

use anyhow::{Context, Result, ensure};
use rusty_s3::{Bucket, S3Action, UrlStyle};

/// As far as S3 lets clocks differ.
const SIGNATURE_LIFE: Duration = Duration::from_mins(15);

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

/// `region` goes before that of the environment.
pub fn bucket(name: &str, region: Option<&str>) -> Result<Bucket> {
    let is_name = |text: &str, marks: &str| {
        text.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && text.chars().all(|letter| letter.is_ascii_alphanumeric() || marks.contains(letter))
    };
    ensure!(is_name(name, ".-_"), "give s3://BUCKET/PREFIX, where BUCKET is just the bucket's name");
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let region =
        region.map(Into::into).or_else(|| variable("AWS_REGION")).unwrap_or_else(|| "us-east-1".into());
    ensure!(is_name(&region, "-_"), "AWS_REGION is not the name of a region");
    let (endpoint, style) = endpoint(variable("AWS_ENDPOINT_URL"), &region, name);
    (endpoint.parse().ok())
        .and_then(|endpoint| Bucket::new(endpoint, style, name.to_owned(), region).ok())
        .context("AWS_ENDPOINT_URL is not an http or https URL")
}

fn endpoint(given: Option<String>, region: &str, bucket: &str) -> (String, UrlStyle) {
    if let Some(given) = given {
        return (given, UrlStyle::Path);
    }
    let country = if region.starts_with("cn-") { ".cn" } else { "" };
    // Amazon's certificate covers a bucket's name only if that is one label of a host's.
    let is_label = !bucket.contains(|letter: char| letter.is_ascii_uppercase() || "._".contains(letter));
    let style = if is_label { UrlStyle::VirtualHost } else { UrlStyle::Path };
    (format!("https://s3.{region}.amazonaws.com{country}"), style)
}

pub fn sign<'a>(mut action: impl S3Action<'a>, query: Pairs<'a>, headers: Pairs<'a>) -> String {
    query.iter().for_each(|&(name, value)| action.query_mut().insert(name, value));
    headers.iter().for_each(|&(name, value)| action.headers_mut().insert(name, value));
    action.sign(SIGNATURE_LIFE).into()
}
