//! `skybrick verify`

mod findings;
mod headers;

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, ErrorKind, Write},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use skybrick_bricks::{Fetch, Kind, MANIFEST_PATH, Manifest, ObjectId, is_web_page};
use skybrick_convert::{
    files,
    walk::{MOST_FAULTS, Walk},
};
use ureq::http::Uri;

use self::{
    findings::{Finding, Findings, Severity},
    headers::Asker,
};
use crate::{
    catalogue::{self, Catalogue, Listing},
    http,
    location::{Location, stays_inside},
    report::{counted, printable},
    site::CHECKSUMS,
    viewer_files::PAGE,
};

/// The objects of each kind that `--quick` reads.
const SAMPLE: usize = 4;

const MEND_DATASET: &str = "Convert the same input into the dataset again, which mends it.";
const MEND_SITE: &str = "Delete the file, and run `skybrick site` again.";
const MEND_HOST: &str = "Verify the folder, upload it again, and empty any cache in front of the host.";

#[derive(clap::Args)]
pub struct Args {
    /// A dataset or a site
    #[arg(value_name = "DIR_OR_URL", value_hint = ValueHint::DirPath)]
    location: Location,
    /// The address of a page on another host that must be able to read the URL
    #[arg(long, value_name = "URL", value_parser = headers::parse_origin)]
    origin: Option<String>,
    /// Read only a few objects of each dataset
    #[arg(long)]
    quick: bool,
}

struct Check {
    asker: Asker,
    is_quick: bool,
    findings: Findings,
}

pub fn run(Args { location, origin, quick }: Args) -> Result<()> {
    let check = Check { asker: Asker::new(origin), is_quick: quick, findings: Findings::default() };
    // Requests wait rather than compute; 0 is a thread a core.
    let threads = if matches!(location, Location::Url(_)) { http::CONNECTIONS } else { 0 };
    let checked =
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| check.all(&location));
    let errors = check.findings.print()?;
    checked.with_context(|| location.to_string())?;
    ensure!(errors == 0, "{location} has {}", counted(errors, "error"));
    Ok(())
}

impl Check {
    fn all(&self, root: &Location) -> Result<()> {
        if let Location::Folder(path) = root {
            path.metadata()?;
        }
        // `skybrick serve` has its dataset under data/.
        let mut refusal = None;
        for entry in [MANIFEST_PATH, catalogue::PATH, &format!("data/{MANIFEST_PATH}")] {
            match root.read(entry) {
                Ok(bytes) if is_web_page(&bytes) => {
                    refusal = Some(
                        "The host answers with a web page; check the path, and that it asks for no login.",
                    );
                }
                Ok(_) => {
                    self.host(root);
                    return match entry {
                        MANIFEST_PATH => self.dataset(root, None),
                        catalogue::PATH => self.site(root),
                        _ => self.dataset(&root.join("data/")?, None),
                    };
                }
                // A bucket that may not be listed says the same of a file that it lacks.
                Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                    refusal = Some("Reading is forbidden; check the path, and let everyone read the files.");
                }
                Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(cause) => return Err(cause).context(format!("{entry} could not be read")),
            }
        }
        let advice = refusal.unwrap_or("Give what `skybrick convert` or `skybrick site` has written.");
        bail!("there is neither a dataset's {MANIFEST_PATH} nor a site's {}. {advice}", catalogue::PATH)
    }

    /// What concerns a host as a whole.
    fn host(&self, root: &Location) {
        let Location::Url(url) = root else { return };
        if url.parse().is_ok_and(|uri: Uri| uri.scheme_str() == Some("http") && !http::is_local(&uri)) {
            self.findings.add(url, headers::insecure());
        }
        let absent = format!("{url}{}", ObjectId::of(b"absent").path(Kind::Brick));
        if let Some(finding) = http::get(&absent, None).ok().as_ref().and_then(headers::of_absent_file) {
            self.findings.add(&absent, finding);
        }
    }

    fn read(&self, root: &Location, path: &str) -> io::Result<Vec<u8>> {
        let Location::Url(base) = root else { return root.read(path) };
        let url = format!("{base}{path}");
        let answer = http::get(&url, Some(self.asker.origin()))?;
        headers::of_file(&url, &answer, &self.asker)
            .into_iter()
            .for_each(|found| self.findings.add(&url, found));
        answer.file()
    }

    fn site(&self, root: &Location) -> Result<()> {
        let catalogue = Catalogue::parse(&self.read(root, catalogue::PATH)?)?;
        self.viewer(root)?;
        if catalogue.datasets.is_empty() {
            let finding =
                Finding::error("The site has nothing to show.", "Add a dataset with `skybrick site`.");
            self.findings.add(&root.to_string(), finding);
        }
        for listing in &catalogue.datasets {
            let dataset = root.join(&listing.url)?;
            if let Err(cause) = self.dataset(&dataset, Some(listing)) {
                let remedy =
                    if matches!(root, Location::Url(_)) { MEND_HOST } else { "Run `skybrick site` again." };
                self.findings.add(&dataset.to_string(), Finding::error(format!("{cause:#}"), remedy));
            }
        }
        Ok(())
    }

    fn viewer(&self, root: &Location) -> Result<()> {
        // A catalogue that was written by hand comes without a viewer.
        let listed = root.read(CHECKSUMS).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let Some::<BTreeMap<String, ObjectId>>(listed) = listed else {
            return say(&format!("{root}: no {CHECKSUMS}, so the viewer is not checked"));
        };
        let mut faults = Vec::new();
        for (name, id) in listed.iter().map(|(name, id)| (&**name, Some(*id))).chain([(PAGE, None)]) {
            ensure!(stays_inside(name), "{CHECKSUMS} names {name}, which is outside the site");
            match self.read(root, name) {
                Err(cause) => faults.push(format!("{name} could not be read: {cause}")),
                Ok(bytes) if id.is_some_and(|id| id != ObjectId::of(&bytes)) => {
                    faults.push(format!("{name} is altered, or of another version: its checksum is wrong"));
                }
                Ok(_) => {}
            }
        }
        self.report(root, &format!("{} of the viewer", counted(listed.len() + 1, "file")), faults, MEND_SITE)
    }

    fn dataset(&self, root: &Location, listing: Option<&Listing>) -> Result<()> {
        let manifest = self.read(root, MANIFEST_PATH);
        let manifest =
            Manifest::parse(&manifest.with_context(|| format!("{MANIFEST_PATH} could not be read"))?)?;
        let read = |request: &Fetch| match root {
            Location::Folder(folder) => files::fetch(folder, request),
            Location::Url(_) => self.read(root, &request.path),
        };
        let mut walk = Walk::new(&read);
        (walk.most_of_a_kind, walk.reads_bricks) = (if self.is_quick { SAMPLE } else { usize::MAX }, true);
        walk.manifest(&manifest);
        let folder =
            if let (Location::Folder(folder), false) = (root, self.is_quick) { Some(folder) } else { None };
        manifest.ledger.into_iter().filter(|_| folder.is_some()).for_each(|ledger| walk.ledger(ledger));
        let mut faults: Vec<String> = walk.faults.iter().map(ToString::to_string).collect();
        let mut seen: BTreeSet<ObjectId> = walk.files.iter().map(|(id, _)| *id).collect();
        if let Some(folder) = folder.filter(|_| faults.len() < MOST_FAULTS) {
            faults.extend(check_rest(folder, &mut seen));
        }
        if let Some([_, last]) = listing.map(|listing| listing.times)
            && manifest.times.last() < Some(&last)
        {
            faults.push(format!("{MANIFEST_PATH} is out of date: it lacks {last}, which the catalogue has"));
        }
        let remedy = if listing.is_some() { MEND_SITE } else { MEND_DATASET };
        self.report(root, &format!("{} of {}", counted(seen.len(), "object"), manifest.title), faults, remedy)
    }

    fn report(
        &self,
        root: &Location,
        what: &str,
        mut faults: Vec<String>,
        remedy: &'static str,
    ) -> Result<()> {
        if faults.is_empty() {
            return say(&format!("{root}: {what}, all whole"));
        }
        let remedy = if matches!(root, Location::Url(_)) { MEND_HOST } else { remedy };
        if faults.len() >= MOST_FAULTS {
            faults.truncate(MOST_FAULTS);
            faults.push("There may be more.".into());
        }
        let finding = Finding { severity: Severity::Error, problems: faults, remedy: remedy.into() };
        self.findings.add(&root.to_string(), finding);
        Ok(())
    }
}

/// Checks the files that nothing leads to.
fn check_rest(folder: &Path, seen: &mut BTreeSet<ObjectId>) -> Vec<String> {
    let check = |(path, id): (String, ObjectId)| match files::read(folder.join(&path)) {
        Ok(bytes) if ObjectId::of(&bytes) == id => None,
        Ok(_) => Some(format!("{path} is damaged: its checksum is wrong")),
        Err(cause) => Some(format!("{path} could not be read: {cause}")),
    };
    files::objects_in(folder).filter(|(_, id)| seen.insert(*id)).filter_map(check).collect()
}

/// A reader that has gone must not end the check, which would then pass.
fn say(line: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", printable(line)) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(()),
    }
}
