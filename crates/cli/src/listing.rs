//! The XML in which S3 answers.

use std::collections::BTreeMap;

pub fn child<'a>(parent: roxmltree::Node<'a, '_>, name: &str) -> Option<&'a str> {
    parent.children().find(|node| node.has_tag_name(name))?.text()
}

/// Adds the files and folders of a `ListObjectsV2` answer, if it is one. Gives the token of the next page, if any.
pub fn read_page(xml: &[u8], prefix: &str, sizes: &mut BTreeMap<String, u64>) -> Option<Option<String>> {
    let document = roxmltree::Document::parse(str::from_utf8(xml).ok()?).ok()?;
    let page = Some(document.root_element()).filter(|root| root.has_tag_name("ListBucketResult"))?;
    for file in page.children().filter(|node| node.has_tag_name("Contents")) {
        let key = child(file, "Key")?;
        // Consoles make such keys to show an empty folder.
        if !key.ends_with('/') {
            sizes.insert(key.strip_prefix(prefix)?.into(), child(file, "Size")?.parse().ok()?);
        }
    }
    for folder in page.children().filter(|node| node.has_tag_name("CommonPrefixes")) {
        sizes.insert(child(folder, "Prefix")?.strip_prefix(prefix)?.into(), 0);
    }
    match child(page, "IsTruncated") {
        Some("true") => Some(Some(child(page, "NextContinuationToken")?.into())),
        _ => Some(None),
    }
}
