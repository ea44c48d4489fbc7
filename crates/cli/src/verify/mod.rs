//! `skybrick verify`

mod dataset;
mod findings;
mod headers;
mod ranges;

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind, Write},
};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use skybrick_bricks::{Fetch, Kind, MANIFEST_PATH, ObjectId, is_web_page};
use skybrick_convert::files;
use ureq::http::Uri;

use self::{
    findings::{Finding, Findings, Severity},
    headers::Asker,
};
use crate::{
    catalogue::{self, Catalogue},
    http,
    location::{Location, stays_inside},
    report::{counted, printable},
    site::CHECKSUMS,
    viewer_files::PAGE,
};

const MEND_SITE: &str = "Run `skybrick site` again, with the same datasets and `--repair`.";
const MEND_HOST: &str = "Verify the folder and upload it again, or for a bucket run `skybrick site` with \
    `--repair`. Then empty any cache in front of the host.";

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
                        MANIFEST_PATH => dataset::check(self, root, None),
                        catalogue::PATH => self.site(root),
                        _ => dataset::check(self, &root.join("data/")?, None),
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
        if let Some(finding) = http::get(&absent, None, None).ok().as_ref().and_then(headers::of_absent_file)
        {
            self.findings.add(&absent, finding);
        }
    }

    fn read(&self, root: &Location, request: &Fetch) -> io::Result<Vec<u8>> {
        let url = match root {
            Location::Folder(folder) => return files::fetch(folder, request),
            Location::Url(base) => format!("{base}{}", request.path),
        };
        let answer = http::get(&url, Some(self.asker.origin()), request.range.as_ref())?;
        self.note_headers(&url, &answer);
        answer.file()
    }

    fn note_headers(&self, url: &str, answer: &http::Answer) {
        headers::of_file(url, answer, &self.asker)
            .into_iter()
            .for_each(|found| self.findings.add(url, found));
    }

    fn site(&self, root: &Location) -> Result<()> {
        let catalogue = Catalogue::parse(&self.read(root, &Fetch::file(catalogue::PATH))?)?;
        self.viewer(root)?;
        if catalogue.datasets.is_empty() {
            let finding =
                Finding::error("The site has nothing to show.", "Add a dataset with `skybrick site`.");
            self.findings.add(&root.to_string(), finding);
        }
        for listing in &catalogue.datasets {
            let dataset = root.join(&listing.url)?;
            if let Err(cause) = dataset::check(self, &dataset, Some(listing)) {
                let remedy = if matches!(root, Location::Url(_)) { MEND_HOST } else { MEND_SITE };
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
            match self.read(root, &Fetch::file(name)) {
                Err(cause) => faults.push(format!("{name} could not be read: {cause}")),
                Ok(bytes) if id.is_some_and(|id| id != ObjectId::of(&bytes)) => {
                    faults.push(format!("{name} is altered, or of another version: its checksum is wrong"));
                }
                Ok(_) => {}
            }
        }
        self.report(root, &format!("{} of the viewer", counted(listed.len() + 1, "file")), faults, MEND_SITE)
    }

    /// `remedy` is that for a folder.
    fn report(&self, root: &Location, what: &str, faults: Vec<String>, remedy: &str) -> Result<()> {
        if faults.is_empty() {
            return say(&format!("{root}: {what}, all whole"));
        }
        let remedy = if matches!(root, Location::Url(_)) { MEND_HOST } else { remedy };
        self.findings.add(&root.to_string(), Finding::of_files(Severity::Error, faults, remedy));
        Ok(())
    }
}

/// A reader that has gone must not end the check, which would then pass.
fn say(line: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", printable(line)) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(()),
    }
}
