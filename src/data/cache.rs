//! Everything that is fetched, and the requests that the host is to serve.
//!
//! Asking never blocks: it queues the object at the current [`Priority`], and answers that it is pending.
//! Each dataset's [`Store`] has the states of its objects, and `gpu::cache` those of what is uploaded.

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use serde::{Deserialize, Serialize};
use skybrick_bricks::{
    Brick, Fetch, FieldEntry, FieldIndex, MANIFEST_PATH, Manifest, Means, ObjectId, Priority, Store, Variable,
};
use skybrick_field::Time;

use super::{Field, derived::DerivedCache};
use crate::{Error, error::Wait, work::Scheduler};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    /// May change, so caches must revalidate it.
    Manifest,
    /// Indexes or bricks.
    Objects,
    /// One of the viewer's own files; its URL is relative to the viewer.
    Map,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// Tells it from the others in flight. For a whole file it is the URL.
    pub key: String,
    pub url: String,
    pub resource: Resource,
    /// Which part of the file, and which objects that holds.
    pub fetch: Fetch,
    dataset: usize,
}

impl Request {
    fn new(root: &str, fetch: Fetch, resource: Resource, dataset: usize) -> Self {
        let url = format!("{root}{}", fetch.path);
        let key =
            fetch.range.as_ref().map_or(url.clone(), |range| format!("{url}#{}-{}", range.start, range.end));
        Self { key, url, resource, fetch, dataset }
    }
}

/// A file that is not named by its checksum.
type File<T> = Result<Rc<T>, Wait>;

/// A dataset's manifest or the cause of its failure, as one cache hands it to another.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ManifestState {
    pub url: String,
    /// `None` until it has come.
    manifest: Option<Result<Rc<Manifest>, String>>,
}

struct Dataset {
    /// Ends in a slash.
    url: String,
    manifest: File<Manifest>,
    store: Store,
}

impl Dataset {
    fn at(url: &str) -> Self {
        let url = format!("{}/", url.trim_end_matches(MANIFEST_PATH).trim_end_matches('/'));
        Self { url, manifest: Err(Wait::Pending), store: Store::default() }
    }
}

#[derive(Default)]
pub struct DataCache {
    datasets: Vec<Dataset>,
    /// Those of the map's files that have been asked for, by name.
    maps: BTreeMap<&'static str, File<Vec<u8>>>,
    in_flight: Vec<Request>,
    /// That of the objects that are asked for from now on. Each round starts with the highest.
    pub(crate) priority: Priority,
    pub(crate) derived: DerivedCache,
    pub(crate) scheduler: Scheduler,
}

impl DataCache {
    /// The number by which the dataset at `url` is known here.
    pub fn open(&mut self, url: &str) -> usize {
        let new = Dataset::at(url);
        self.datasets.iter().position(|dataset| dataset.url == new.url).unwrap_or_else(|| {
            self.datasets.push(new);
            self.datasets.len() - 1
        })
    }

    /// Gives a dataset's number to another URL. What is in flight for the old one is ignored.
    pub fn replace(&mut self, dataset: usize, url: &str) {
        self.datasets[dataset] = Dataset::at(url);
        self.in_flight.retain(|request| request.dataset != dataset || request.resource == Resource::Map);
    }

    /// Takes a manifest that was fetched again from `url`, and tells whether it has changed.
    pub fn renew(&mut self, url: &str, manifest: Manifest) -> bool {
        self.in_flight.retain(|request| request.url != url);
        self.set_manifest(&ManifestState { url: Dataset::at(url).url, manifest: Some(Ok(manifest.into())) })
    }

    /// Tells whether it has changed. Objects are named by their content, so none goes stale.
    pub fn set_manifest(&mut self, ManifestState { url, manifest }: &ManifestState) -> bool {
        let failure = |cause| Error::Absent(cause).into();
        let manifest = manifest.clone().map_or(Err(Wait::Pending), |it| it.map_err(failure));
        let mut has_changed = false;
        for dataset in self.datasets.iter_mut().filter(|it| it.url == *url && it.manifest != manifest) {
            (dataset.manifest, has_changed) = (manifest.clone(), true);
            dataset.store.forget_failures();
        }
        has_changed
    }

    /// The viewer's own comes last, since it outranks another of the same URL.
    pub fn manifests(&self) -> Vec<ManifestState> {
        let state = |Dataset { url, manifest, .. }: &Dataset| ManifestState {
            url: url.clone(),
            manifest: match manifest {
                Ok(manifest) => Some(Ok(manifest.clone())),
                Err(Wait::Failed(error)) => Some(Err(error.to_string())),
                Err(Wait::Pending) => None,
            },
        };
        self.datasets.iter().rev().map(state).collect()
    }

    pub fn manifest_request(&self, dataset: usize) -> Request {
        Request::new(&self.datasets[dataset].url, Fetch::file(MANIFEST_PATH), Resource::Manifest, dataset)
    }

    pub fn manifest(&self, dataset: usize) -> File<Manifest> {
        self.datasets[dataset].manifest.clone()
    }

    pub fn store(&mut self, dataset: usize) -> &mut Store {
        let store = &mut self.datasets[dataset].store;
        store.priority = self.priority;
        store
    }

    pub(crate) fn map_file(&mut self, file: &'static str) -> File<Vec<u8>> {
        self.maps.entry(file).or_insert(Err(Wait::Pending)).clone()
    }

    /// The damage of a map's file shows only when it is used.
    pub(crate) fn reject_map_file(&mut self, file: &'static str, cause: String) -> Wait {
        let failure = Wait::from(skybrick_bricks::Error::Unreadable { path: file.into(), cause });
        self.maps.insert(file, Err(failure.clone()));
        failure
    }

    /// `member` counts the dataset's members from 0.
    pub fn field(
        &mut self,
        dataset: usize,
        variable: &Variable,
        time: Time,
        member: usize,
    ) -> Result<Field, Wait> {
        let members = &self.manifest(dataset)?.members;
        let name = &variable.name;
        let absent = || match members.len() {
            1 if member == 0 => Error::Absent(format!("there is no {name} at {time}")),
            count => Error::Absent(format!(
                "there is no {name} at {time} for member {member} of 0 to {}",
                count.max(1) - 1
            )),
        };
        let fields = self.store(dataset).fields_of(variable)?;
        let entry = members.get(member).and_then(|&number| fields.entry(time, number)).ok_or_else(absent)?;
        self.field_at(dataset, entry)
    }

    fn field_at(&mut self, dataset: usize, entry: &FieldEntry) -> Result<Field, Wait> {
        let (index, id) = (self.store(dataset).get(entry.field)?, entry.field.id);
        let (FieldEntry { time, run, .. }, (members, relation, heights, recipe)) =
            (*entry, Default::default());
        Ok(Field { dataset, id, index, time, run, since: None, members, relation, heights, recipe })
    }

    /// The mean over all members at `time`, if the dataset holds it.
    pub fn stored_mean(
        &mut self,
        dataset: usize,
        variable: &Variable,
        time: Time,
    ) -> Result<Option<Field>, Wait> {
        let Some(means) = variable.means else { return Ok(None) };
        let store = self.store(dataset);
        let (fields, means) = (store.fields_of(variable), store.get::<Means>(means));
        let (fields, means) = (fields?, means?);
        let members = fields.at(time);
        let field = means.find(members).and_then(|mean| mean.field);
        let Some((field, first)) = field.zip(members.first()) else { return Ok(None) };
        let mean = self.field_at(dataset, &FieldEntry { field, ..*first })?;
        Ok(Some(Field { members: Some(members.len()), ..mean }))
    }

    /// A variable's earliest and latest field.
    pub fn end_fields(
        &mut self,
        dataset: usize,
        variable: &Variable,
    ) -> Result<[(Time, Arc<FieldIndex>); 2], Wait> {
        let store = self.store(dataset);
        let fields = &store.fields_of(variable)?.fields;
        let ends =
            [fields.iter().min_by_key(|entry| entry.time), fields.iter().max_by_key(|entry| entry.time)];
        let [first, last] = ends.map(|entry| {
            let entry = entry.ok_or_else(|| Error::Absent(format!("{} has no data", variable.name)))?;
            Ok::<_, Wait>((entry.time, store.get(entry.field)?))
        });
        Ok([first?, last?])
    }

    /// New requests, most urgent first, such that at most `limit` are in flight.
    pub fn take_requests(&mut self, limit: usize) -> Vec<Request> {
        let is_pending = |wait: Option<&Wait>| wait == Some(&Wait::Pending);
        let manifests = (0..self.datasets.len()).filter(|&n| is_pending(self.manifest(n).as_ref().err()));
        let manifests = manifests.map(|n| self.manifest_request(n));
        let maps = self.maps.iter().filter(|(_, map)| is_pending(map.as_ref().err()));
        let maps = maps.map(|(file, _)| Request::new("", Fetch::file(file), Resource::Map, 0));
        let mut requests: Vec<Request> =
            manifests.chain(maps).filter(|request| !self.in_flight.contains(request)).collect();
        let urgency = |(n, dataset): (usize, &Dataset)| Some((dataset.store.most_urgent()?, n));
        while let room @ 1.. = limit.saturating_sub(self.in_flight.len() + requests.len())
            && let Some((_, n)) = self.datasets.iter().enumerate().filter_map(urgency).min()
        {
            let dataset = &mut self.datasets[n];
            let fetches = dataset.store.take_requests(room).into_iter();
            requests.extend(fetches.map(|fetch| Request::new(&dataset.url, fetch, Resource::Objects, n)));
        }
        self.in_flight.extend(requests.iter().cloned());
        requests
    }

    /// The keys of the requests in flight that are no longer wanted.
    pub fn take_cancelled(&mut self) -> Vec<String> {
        let is_unwanted = |request: &mut Request| {
            request.resource == Resource::Objects
                && !self.datasets[request.dataset].store.wants(&request.fetch)
        };
        self.in_flight.extract_if(.., is_unwanted).map(|request| request.key).collect()
    }

    pub fn pending(&self) -> usize {
        self.datasets.iter().map(|dataset| dataset.store.pending()).sum()
    }

    /// Hands in a request's range or its whole file, or why there is neither.
    pub fn receive(&mut self, key: &str, fetched: Result<&[u8], String>) {
        let Some(request) = self.position(key).map(|at| self.in_flight.remove(at)) else { return };
        let unreadable = |cause| skybrick_bricks::Error::Unreadable { path: key.into(), cause };
        let dataset = &mut self.datasets[request.dataset];
        if request.resource == Resource::Objects {
            dataset.store.receive(&request.fetch, fetched.as_deref().map_err(String::as_str));
        } else if request.resource == Resource::Manifest {
            // Without a second dataset, such as a run that has expired, the other layers can still be drawn.
            let wait = |error: skybrick_bricks::Error| match request.dataset {
                0 => Wait::from(error),
                _ => Error::Absent(error.to_string()).into(),
            };
            dataset.manifest =
                fetched.map_err(unreadable).and_then(Manifest::parse).map(Rc::new).map_err(wait);
        } else if let Some(map) = self.maps.get_mut(key) {
            *map = fetched.map(|bytes| Rc::new(bytes.to_vec())).map_err(|cause| unreadable(cause).into());
        }
    }

    /// Before [`Self::receive`], hands in one of its bricks that has been checked and decoded on another thread.
    pub fn receive_brick(&mut self, key: &str, id: ObjectId, brick: Brick) {
        if let Some(at) = self.position(key) {
            self.store(self.in_flight[at].dataset).receive_brick(id, brick);
        }
    }

    /// Lets all that failed be fetched again.
    pub fn retry(&mut self) {
        for dataset in &mut self.datasets {
            dataset.manifest = dataset.manifest.clone().map_err(|_| Wait::Pending);
        }
        self.maps.retain(|_, map| !matches!(map, Err(Wait::Failed(_))));
        self.retry_objects();
    }

    pub(crate) fn retry_objects(&mut self) {
        self.datasets.iter_mut().for_each(|dataset| dataset.store.forget_failures());
    }

    /// Of all datasets, and of what was derived from them.
    pub(crate) fn stores(&self) -> impl Iterator<Item = &Store> {
        self.datasets.iter().map(|dataset| &dataset.store).chain([&self.derived.made])
    }

    pub(crate) fn end_round(&mut self, cache_bytes: usize) {
        self.priority = Priority::default();
        self.scheduler.end_round();
        self.derived.end_round(cache_bytes / 4);
        // Each keeps its part of the whole, so that one that is no longer shown dwindles away.
        let (room, sizes) =
            (cache_bytes.saturating_sub(self.derived.made.bytes()), self.stores().map(Store::bytes));
        let share = room as f64 / sizes.take(self.datasets.len()).sum::<usize>().max(1) as f64;
        for Dataset { store, .. } in &mut self.datasets {
            store.end_round((share * store.bytes() as f64) as usize);
        }
    }

    /// Among the requests in flight.
    pub fn position(&self, key: &str) -> Option<usize> {
        self.in_flight.iter().position(|request| request.key == key)
    }
}
