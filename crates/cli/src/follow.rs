//! `skybrick follow`: keeps a site current. Each source has a thread, so that none holds up another.

use std::{
    fs::{self, File},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use skybrick_bricks::ObjectId;
use skybrick_ingest::assemble::Selection;

use crate::{
    convert::{self, SelectionArgs},
    dataset::{self, Dataset},
    remote,
    report::{begin_log, counted, tell},
    site,
    sources::{Feed, SourceArgs},
};

/// Of the folder of a forecast's run.
const RUN_FORMAT: &str = "%Y%m%d-%H%M";
const LOOP_FOLDER: &str = "loop";

#[derive(clap::Args)]
pub struct Args {
    /// Names that `skybrick sources` lists
    #[arg(required = true, value_name = "SOURCE")]
    names: Vec<String>,
    /// The site: a folder or s3://BUCKET/PREFIX
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// How many runs of each forecast to keep
    #[arg(long, value_name = "N", default_value = "2")]
    keep: NonZeroUsize,
    /// Look once, and end
    #[arg(long)]
    once: bool,
    /// The pause between two looks at a source
    #[arg(long, value_name = "N", default_value = "60", value_parser = clap::value_parser!(u32).range(1..))]
    poll_seconds: u32,
    /// Where the datasets are made [default: in the user's cache]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    work: Option<PathBuf>,
    /// Draw no picture for browsers that cannot run the viewer
    #[arg(long)]
    no_poster: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

pub fn run(args: Args) -> Result<()> {
    convert::limit_threads()?;
    let selection = Selection::from(args.selection.clone());
    ensure!(
        selection.run.is_none() && selection.times.is_empty(),
        "follow takes the newest data, and no --run or --times"
    );
    let feed = |name: &String| {
        let feed = args.source.named(name, &selection)?.map(Feed::kept_current);
        let name = remote::public(name.as_ref()).display().to_string();
        feed.with_context(|| format!("there is no source \"{name}\"; `skybrick sources` lists them"))
    };
    let feeds = args.names.iter().map(feed).collect::<Result<Vec<_>>>()?;
    for feed in &feeds {
        ensure!(
            !feed.is_archive(),
            "{} is an archive, with nothing to follow; convert its --times",
            feed.name
        );
    }
    let work = match &args.work {
        Some(work) => work.clone(),
        None => {
            let is_bucket = args.output.starts_with("s3:");
            let site = if is_bucket { args.output.clone() } else { std::path::absolute(&args.output)? };
            dataset::cache("follow")?.join(ObjectId::of(site.as_os_str().as_encoded_bytes()).to_string())
        }
    };
    begin_log();
    let failures = thread::scope(|scope| {
        let start = |feed| {
            let follower = Follower::new(&args, feed, &work);
            // It may draw a poster, and gets as much stack as a main thread.
            let thread = thread::Builder::new().stack_size(8 << 20);
            thread.spawn_scoped(scope, || follower.run())
        };
        let threads = feeds.iter().map(start).collect::<Result<Vec<_>, _>>()?;
        anyhow::Ok(
            threads.into_iter().map(|thread| thread.join()).filter(|end| !matches!(end, Ok(true))).count(),
        )
    })?;
    ensure!(failures == 0, "{} failed", counted(failures, "source"));
    Ok(())
}

struct Follower<'a> {
    args: &'a Args,
    feed: &'a Feed,
    /// Holds a dataset for each run, or a radar's loop.
    folder: PathBuf,
    is_published: bool,
}

impl<'a> Follower<'a> {
    fn new(args: &'a Args, feed: &'a Feed, work: &Path) -> Self {
        let name = feed.name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-");
        Self { args, feed, folder: work.join(name), is_published: false }
    }

    /// Ends only with `--once`, and then tells whether all went well.
    fn run(mut self) -> bool {
        let mut last_fault = None;
        loop {
            let fault = self.poll().err().map(|fault| format!("error: {}: {fault:#}", self.feed.name));
            // An outage is one event, however long it lasts.
            if fault != last_fault {
                tell(fault.as_ref().unwrap_or(&format!("{}: it works again", self.feed.name)));
            }
            if self.args.once {
                return fault.is_none();
            }
            last_fault = fault;
            thread::sleep(Duration::from_secs(self.args.poll_seconds.into()));
        }
    }

    fn poll(&mut self) -> Result<()> {
        let folder = self.folder.clone();
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
        // A schedule may start the next job before this one has ended.
        if lock.try_lock().is_err() {
            return Ok(());
        }
        let mut runs = self.runs();
        let newer = self.feed.newer_run(runs.first().copied());
        runs.splice(..0, newer.iter().flatten().copied());
        let runs = runs.into_iter().take(self.args.keep.get()).map(Some);
        let mut outcome = newer.map(drop);
        for run in runs.chain(self.feed.is_live().then_some(None)) {
            let feed = self.feed;
            outcome = outcome.and(feed.poll(&self.dataset(run), run, &mut |event| {
                tell(event);
                self.is_published = false;
                self.publish()
            }));
        }
        outcome.and(self.publish())
    }

    fn dataset(&self, run: Option<Timestamp>) -> PathBuf {
        self.folder.join(run.map_or(LOOP_FOLDER.into(), |run| run.strftime(RUN_FORMAT).to_string()))
    }

    /// Those that have a dataset here, the newest first.
    fn runs(&self) -> Vec<Timestamp> {
        let run = |folder: &Path| {
            let time = DateTime::strptime(RUN_FORMAT, folder.file_name()?.as_encoded_bytes()).ok()?;
            TimeZone::UTC.to_timestamp(time).ok()
        };
        let folders = self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut runs = Vec::from_iter(folders.filter_map(|folder| run(&folder)));
        runs.sort_by(|a, b| b.cmp(a));
        runs
    }

    fn publish(&mut self) -> Result<()> {
        let all = self.runs().into_iter().map(Some).chain([None]).map(|run| self.dataset(run));
        let (mut kept, mut retired) = (Vec::new(), Vec::new());
        for folder in all.filter(|folder| folder.exists()) {
            let is_full =
                kept.iter().filter(|it: &&PathBuf| dataset::is_at(it)).count() >= self.args.keep.get();
            if is_full { &mut retired } else { &mut kept }.push(folder);
        }
        kept.retain(|folder| dataset::is_at(folder));
        if self.is_published || kept.is_empty() {
            return Ok(());
        }
        // First, since the disk may be full.
        retired.iter().try_for_each(fs::remove_dir_all)?;
        let Args { output, keep, no_poster, .. } = self.args;
        let title = Dataset::open(&kept[0])?.manifest.title;
        site::add_series(kept, output, &title, *keep, *no_poster)?;
        self.is_published = true;
        Ok(())
    }
}
