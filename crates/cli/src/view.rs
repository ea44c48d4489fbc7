//! `skybrick view`

use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
    time::SystemTime,
};

use anyhow::{Result, bail};
use skybrick_bricks::MANIFEST_PATH;
use skybrick_convert::Upkeep;
use skybrick_ingest::assemble::{Contents, Selection};
use walkdir::WalkDir;

use crate::{
    arrival::Arrival,
    companions::{Companion, Companions, Lead},
    convert::{self, SelectionArgs},
    dataset,
    inputs::{self, InputFile},
    picker::Picker,
    remote,
    report::{Progress, tell},
    serve::{Host, PortArgs, Server},
    sources::SourceArgs,
};

/// The demo's other derived fields would keep a new user waiting.
const DEMO_VARIABLES: [&str; 11] =
    ["u", "v", "t", "gh", "r", "wind_speed", "refd", "prmsl", "2t", "prate", "reflectivity"];

#[derive(clap::Args)]
pub struct Args {
    /// Files and Zarr stores by path or URL, folders of them, sources and datasets; the first is on show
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
    let selection = Selection::from(args.selection);
    let (folder, host, companions) = if args.inputs.is_empty() {
        let picker = Picker::new(args.source, selection.clone())?;
        (demo(selection)?, Host::Picker(picker.into()), Companions::default())
    } else {
        open_all(&args.inputs, &args.source, &selection)?
    };
    let server = Server::start(&folder, &args.port)?;
    if !args.no_open
        && let Err(cause) = open::that_detached(&server.url)
    {
        tell(&format!("No browser could be started ({cause}); open the address yourself."));
    }
    server.run(host, companions)
}

/// Each source and each dataset stands alone, and all files go together. The first of those is on show.
fn open_all(
    inputs: &[PathBuf],
    source: &SourceArgs,
    selection: &Selection,
) -> Result<(PathBuf, Host, Companions)> {
    let (mut groups, mut files) = (Vec::<Vec<PathBuf>>::new(), None);
    for input in inputs {
        let is_file = !(source.is_source(input)? || dataset::is_at(input));
        let at = if is_file { *files.get_or_insert(groups.len()) } else { groups.len() };
        groups.resize(groups.len().max(at + 1), Vec::new());
        groups[at].push(input.clone());
    }
    source.check_use(inputs)?;
    let (folder, host, is_live) = match source.first_feed(&groups[0], selection)? {
        Some(feed) => {
            let (is_live, arrival) = (feed.is_live(), Arrival::start(feed));
            (arrival.wait()?, Host::Source(arrival), is_live)
        }
        None => (as_dataset(&groups[0], selection)?, Host::Dataset, false),
    };
    let mut companions = Companions::default();
    for group in &groups[1..] {
        let lead = Lead::of(&folder, selection, is_live)?;
        companions.0.push(match source.first_feed(group, &lead.selection)? {
            Some(feed) => lead.start(feed),
            None => Companion::Dataset(as_dataset(group, &Selection::default())?),
        });
    }
    Ok((folder, host, companions))
}

fn as_dataset(inputs: &[PathBuf], selection: &Selection) -> Result<PathBuf> {
    match inputs {
        [folder] if dataset::is_at(folder) && *selection == Selection::default() => Ok(folder.clone()),
        _ => cached(inputs, selection),
    }
}

fn demo(mut selection: Selection) -> Result<PathBuf> {
    if selection.variables.is_empty() {
        selection.variables = DEMO_VARIABLES.map(Into::into).into();
    }
    cached(&[], &selection)
}

/// The place of a dataset in the cache, and whether it is there.
pub fn in_cache(key: &str) -> Result<(PathBuf, bool)> {
    let cache = dataset::cache("views")?;
    let folder = cache.join(key);
    if let Ok(manifest) = File::options().write(true).open(folder.join(MANIFEST_PATH)) {
        manifest.set_modified(SystemTime::now()).ok();
        return Ok((folder, true));
    }
    dataset::remove_unused(&cache);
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
        if inputs::are_unchanged(&files, &folder)? {
            return Ok(folder);
        }
        fs::remove_dir_all(&folder)?;
    }
    let progress = Progress::new();
    inputs::fetch(&files, true, &progress)?;
    let mut contents: Contents = inputs::read(&files, Some(selection), &progress)?;
    match paths.first() {
        None => contents.add("the demo", skybrick_ingest::demo()),
        Some(first) => {
            contents.title =
                contents.title.or_else(|| Some(remote::public(first).file_name()?.display().to_string()))
        }
    }
    let report = convert::write(contents, paths, selection, Upkeep::default(), &folder, progress)?;
    inputs::hosted(&files).for_each(|remote| remote.note_in(&folder));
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
    inputs::hosted(files).for_each(|remote| remote.key().to_string().hash(&mut hasher));
    let local = files.iter().filter(|file| file.remote.is_none());
    for path in local.map(|file| &file.path).chain([&std::env::current_exe()?]) {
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
