//! How a host answers for a part of a pack, which is how the viewer reads one.

use ureq::http::{StatusCode, header};

use super::findings::Finding;
use crate::http::Answer;

const UNCOMPRESSED: &str =
    "Turn off compression for .bin files, at the host and at any CDN; they are compressed already.";

/// What is wrong with the `answer` for a range, and the whole file if that is what has come. `is_right`
/// tells whether the host is blameless if it gives these bytes.
pub fn judge(answer: Answer, is_right: impl FnOnce(&[u8]) -> bool) -> (Option<Finding>, Option<Vec<u8>>) {
    let status = answer.status;
    let is_compressed = !matches!(&*answer.header(header::CONTENT_ENCODING).to_lowercase(), "" | "identity");
    let bytes = answer.file();
    if status.is_success() && status != StatusCode::PARTIAL_CONTENT {
        let problem =
            "The host ignores ranges. The viewer works, but fetches a whole pack for any part of it.";
        let remedy =
            if is_compressed { UNCOMPRESSED } else { "Use a host that answers `Range` with status 206." };
        return (Some(Finding::warning(problem, remedy)), bytes.ok());
    }
    let finding = match (is_right(bytes.as_deref().unwrap_or_default()), is_compressed) {
        (true, true) if status.is_success() => Some(Finding::warning(
            "The host compresses ranges, which not every browser or cache takes.",
            UNCOMPRESSED,
        )),
        (true, _) => None,
        (false, true) => Some(Finding::error(
            "The host sends a range of the compressed file, which no reader can use.",
            UNCOMPRESSED,
        )),
        (false, false) if status.is_success() => Some(Finding::error(
            "The host answers a range with other bytes than the file has there.",
            "Let the host and any proxy pass `Range` and its answer unchanged, and empty any cache.",
        )),
        (false, false) => Some(Finding::error(
            format!("The host has the file, but answers a range of it with HTTP {status}."),
            "Let the host and any proxy take requests with `Range`.",
        )),
    };
    (finding, None)
}
