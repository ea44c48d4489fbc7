//! What is checked of any file before it is parsed.

pub(crate) const WEB_PAGE: &str =
    "a web page came in its place; check the address, and that the host asks for no login";

/// Hosts, proxies and login portals send these with status 200. No file of a dataset starts so.
pub fn is_web_page(bytes: &[u8]) -> bool {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start().starts_with(b"<")
}

pub(crate) fn check_size(bytes: &[u8], most: usize) -> Result<(), String> {
    check_count(bytes.len() as u64, "bytes", most)
}

/// `count` is wide because a product of sizes may not fit a browser's `usize`.
pub(crate) fn check_count(count: u64, things: &str, most: usize) -> Result<(), String> {
    if count <= most as u64 {
        Ok(())
    } else {
        Err(format!("it has {count} {things}, and the limit is {most}"))
    }
}
