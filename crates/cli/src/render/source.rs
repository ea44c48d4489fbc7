//! Which dataset a link means. `web/datasets.js` writes the parts that say so.

use anyhow::{Context, Result, bail};
use skybrick_bricks::{MANIFEST_PATH, Manifest, is_web_page};
use skybrick_field::Time;
use skybrick_viewer::Scene;

use crate::{
    catalogue::{self, Catalogue, Listing},
    dataset::Dataset,
    location::Location,
};

pub fn manifest(dataset: &Location) -> Result<Manifest> {
    if let Location::Folder(folder) = dataset {
        return Ok(Dataset::open(folder)?.manifest);
    }
    let bytes = dataset.read(MANIFEST_PATH).with_context(|| format!("{dataset}{MANIFEST_PATH}"))?;
    Manifest::parse(&bytes).with_context(|| dataset.to_string())
}

/// The dataset that a page at `root` would show for a link, whose other datasets are made readable.
pub fn choose(root: &Location, link: &str, scene: &mut Scene) -> Result<Location> {
    let read = |path: &str| root.read(path).ok().filter(|bytes| !is_web_page(bytes));
    let catalogue = read(catalogue::PATH).map(|bytes| Catalogue::parse(&bytes)).transpose();
    let listings = catalogue.with_context(|| root.to_string())?.map(|catalogue| catalogue.datasets);

    // In a dataset's folder there is no page, so other folders are as the shell names them.
    if listings.is_some() || matches!(root, Location::Url(_)) {
        for url in scene.datasets.values_mut() {
            let folder = format!("/{}/", url.trim_end_matches(MANIFEST_PATH).trim_end_matches('/'));
            // A site's own, under whatever address the link knows the site.
            let own =
                listings.iter().flatten().find(|listing| folder.ends_with(&format!("/{}", listing.url)));
            *url = root.join(own.map_or(url, |listing| &listing.url))?.to_string();
        }
    }
    match listings {
        Some(listings) => root.join(&listing(&listings, link, scene.latest)?.url),
        // As `skybrick serve` has it.
        None if read(&format!("data/{MANIFEST_PATH}")).is_some() && read(MANIFEST_PATH).is_none() => {
            root.join("data/")
        }
        None => Ok(root.clone()),
    }
}

fn listing<'a>(listings: &'a [Listing], link: &str, is_latest: bool) -> Result<&'a Listing> {
    let Some(keys) = part(link, "data") else { return listings.first().context("the site has no dataset") };
    let (series, dataset) = keys.split_once('.').unwrap_or((&keys, ""));
    let mut runs = listings.iter().filter(|listing| key(&listing.title) == series);
    let is_pinned = |Listing { url, run, .. }: &Listing| {
        let folder = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        key(&format!("{folder} {}", run.map(String::from).unwrap_or_default())) == dataset
    };
    runs.find(|listing| is_latest || is_pinned(listing))
        .context("the link's run has expired: the site's catalogue no longer has it")
}

/// Fails unless `run` is the one that the link pins, if it pins any.
pub fn check_run(link: &str, run: Option<Time>) -> Result<()> {
    if let Some((wanted, run)) = part(link, "run").zip(run) {
        let digits = run.to_string().replace(|letter: char| !letter.is_ascii_digit(), "");
        if digits.strip_suffix("00").unwrap_or(&digits) != wanted {
            bail!("the link is to the run {wanted}, but the dataset has the run of {run}");
        }
    }
    Ok(())
}

/// Mail breaks long lines, and a sentence's punctuation sticks to the end.
fn part(link: &str, name: &str) -> Option<String> {
    let link: String = link.split_whitespace().collect();
    let own = link.rsplit_once("scene=")?.1;
    let value = own.split('&').find_map(|part| part.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric()).into())
}

/// 32-bit FNV-1a, in base 36.
fn key(name: &str) -> String {
    let hash =
        name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let places = (0..=hash.checked_ilog(36).unwrap_or(0)).rev();
    places.filter_map(|place| char::from_digit(hash / 36_u32.pow(place) % 36, 36)).collect()
}
