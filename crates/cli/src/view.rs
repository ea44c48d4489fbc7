//! `skybrick view`

use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    sync::mpsc::{self, SendError},
    thread,
    time::{Duration, SystemTime},
};

use anyhow::{Result, bail};
use skybrick_bricks::{MANIFEST_PATH, ObjectId};
use skybrick_convert::Upkeep;
use skybrick_ingest::assemble::{Contents, Selection};
use walkdir::WalkDir;

use crate::{
    convert::{self, SelectionArgs},
    dataset,
    inputs::{self, InputFile},
    report::{Progress, tell, tell_once},
    serve::{PortArgs, Server},
    sources::{Feed, SourceArgs},
};

/// A cached dataset that has not been opened for this long is removed.
const KEPT_UNUSED: Duration = Duration::from_hours(7 * 24);

/// Between two looks for a radar's new scans.
const POLL: Duration = Duration::from_secs(20);

/// The demo obeys no equation, so its other derived fields would cost time and show little.
const DEMO_VARIABLES: [&str; 6] = ["u", "v", "t", "r", "wind_speed", "reflectivity"];

#[derive(clap::Args)]
pub struct Args {
    /// Files, Zarr stores, folders of them, one source or one dataset
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    port: PortArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

pub fn run(args: Args) -> Result<()> {
    convert::limit_threads()?;
    let mut selection = Selection::from(args.selection);
    if args.inputs.is_empty() && selection.variables.is_empty() {
        selection.variables = DEMO_VARIABLES.map(Into::into).into();
    }
    let feed = args.source.feed(&args.inputs, &selection)?;
    let is_growing = feed.is_some();
    let folder = match (feed, &args.inputs[..]) {
        (Some(feed), _) => arriving(feed)?,
        (None, [folder]) if dataset::is_at(folder) && selection == Selection::default() => folder.clone(),
        (None, inputs) => cached(inputs, &selection)?,
    };
    let server = Server::start(&folder, &args.port)?;
    if !args.no_open
        && let Err(cause) = open::that_detached(&server.url)
    {
        tell(&format!("No browser could be started ({cause}); open the address yourself."));
    }
    server.run(is_growing)
}

/// The dataset of a source, as soon as it has something to show. The rest goes on arriving.
fn arriving(mut feed: Feed) -> Result<PathBuf> {
    let (folder, _) = in_cache(&ObjectId::of(feed.pin()?.as_bytes()).to_string())?;
    let (own, (sender, receiver)) = (folder.clone(), mpsc::sync_channel(0));
    thread::spawn(move || {
        // Once the page is open, nobody listens.
        let end = |outcome| sender.send(outcome).or_else(|SendError(outcome): SendError<Result<()>>| outcome);
        let arrived = &mut |event: &str| {
            tell(event);
            end(Ok(()))
        };
        let mut outcome = feed.fill(&own, Upkeep::default(), true, arrived);
        loop {
            end(outcome).unwrap_or_else(|fault| tell_once(format!("error: {fault:#}")));
            if !feed.is_live() {
                return;
            }
            thread::sleep(POLL);
            outcome = feed.poll(&own, None, arrived);
        }
    });
    receiver.recv()?.map(|()| folder)
}

/// The place of a dataset in the cache, and whether it is there.
fn in_cache(key: &str) -> Result<(PathBuf, bool)> {
    let cache = dataset::cache("views")?;
    let folder = cache.join(key);
    if let Ok(manifest) = File::options().write(true).open(folder.join(MANIFEST_PATH)) {
        manifest.set_modified(SystemTime::now()).ok();
        return Ok((folder, true));
    }
    remove_unused(&cache);
    // A cleaner of caches may have taken it.
    if skybrick_convert::has_lost_manifest(&folder) {
        fs::remove_dir_all(&folder).ok();
    }
    Ok((folder, false))
}

/// The dataset of `paths`, which is converted unless the cache has it.
fn cached(paths: &[PathBuf], selection: &Selection) -> Result<PathBuf> {
    let files = inputs::list(paths)?;
    let (folder, is_there) = in_cache(&key(&files, selection)?)?;
    if is_there {
        return Ok(folder);
    }
    let progress = Progress::new();
    let mut contents: Contents = inputs::read(&files, &progress)?;
    match paths.first() {
        None => contents.add("the demo", skybrick_ingest::demo()),
        Some(first) => {
            contents.title = contents.title.or_else(|| Some(first.file_name()?.display().to_string()))
        }
    }
    let report = convert::write(contents, paths, selection, Upkeep::default(), &folder, progress)?;
    // The summary has said what they wait for.
    if report.manifest.variables.iter().all(|variable| variable.surface) && !report.waiting.is_empty() {
        fs::remove_dir_all(&folder).ok();
        bail!("there is no 3-D variable to draw; give all the files of the run together");
    }
    Ok(folder)
}

/// Changes with any input file, and with the program itself.
fn key(files: &[InputFile], selection: &Selection) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), format!("{selection:?}")).hash(&mut hasher);
    for path in files.iter().map(|file| &file.path).chain([&std::env::current_exe()?]) {
        for entry in WalkDir::new(path.canonicalize()?).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            let metadata = entry.metadata()?;
            (entry.path(), metadata.len(), metadata.modified()?).hash(&mut hasher);
            // A copy or a download may keep the modification time of what it replaces.
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                (metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
            }
        }
    }
    Ok(format!("{:016x}", hasher.finish()))
}

fn remove_unused(cache: &Path) {
    for folder in cache.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        let used = folder
            .join(MANIFEST_PATH)
            .metadata()
            .or_else(|_| folder.metadata())
            .and_then(|metadata| metadata.modified());
        if used.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_UNUSED)) {
            fs::remove_dir_all(folder).ok();
        }
    }
}
