//! Lays objects out in packs.
//!
//! An object waits in memory until something that names it is sealed. So what nothing came to name is
//! never written, and the packs are the same in whatever order threads have made their objects.

use std::{
    collections::{BTreeSet, HashMap},
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::Serialize;

use crate::{
    Error, Extent, Kind, ObjectId, PACK_BYTES, Reference, Stored, places::Places, record,
    untrusted::check_size,
};

/// For a pack of many arrays. A host that ignores ranges sends all of it for any one.
const SHARED_PACK_BYTES: usize = PACK_BYTES / 2;

pub struct Pack {
    pub id: ObjectId,
    pub bytes: Vec<u8>,
    /// The other packs in which its indexes place objects.
    pub needs: BTreeSet<ObjectId>,
}

/// Where packs go. The same one may come more than once.
pub trait Sink: Send + Sync {
    fn write(&self, pack: Pack) -> io::Result<()>;
}

pub struct Packer {
    sink: Arc<dyn Sink>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    waiting: HashMap<ObjectId, Arc<Waiting>>,
    placed: HashMap<ObjectId, Reference>,
}

struct Waiting {
    kind: Kind,
    content: Vec<u8>,
    references: Vec<Reference>,
}

/// A pack that is being filled.
#[derive(Default)]
pub(crate) struct OpenPack {
    bytes: Vec<u8>,
    /// The offset and length of each.
    objects: HashMap<ObjectId, (u32, u32)>,
    needs: BTreeSet<ObjectId>,
}

impl OpenPack {
    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn push(&mut self, id: ObjectId, bytes: &[u8]) {
        self.objects.entry(id).or_insert_with(|| {
            self.bytes.extend_from_slice(bytes);
            ((self.bytes.len() - bytes.len()) as u32, bytes.len() as u32)
        });
    }
}

/// No reader would take it.
pub(crate) fn too_large(what: &str, cause: &str) -> io::Error {
    io::Error::other(format!("{what} would be too large: {cause}; split the input over several datasets"))
}

impl Packer {
    pub fn new(sink: Arc<dyn Sink>) -> Self {
        Self { sink, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Learns of objects that are stored already, and so need not be again.
    pub fn learn(&self, stored: impl IntoIterator<Item = Reference>) {
        let mut state = self.state();
        for reference in stored {
            if !state.waiting.contains_key(&reference.id) {
                state.placed.entry(reference.id).or_insert(reference);
            }
        }
    }

    /// With its place, if this packer has given it one or learnt of one.
    pub fn locate(&self, reference: Reference) -> Reference {
        self.state().locate(reference)
    }

    /// `None` for an object that still waits, and that only this packer can read.
    pub fn sealed(&self, reference: Reference) -> Option<Reference> {
        let state = self.state();
        (!state.waiting.contains_key(&reference.id)).then(|| state.locate(reference))
    }

    /// The result has no place until it is sealed.
    pub fn put<T: Stored + Serialize>(&self, mut index: T) -> io::Result<Reference> {
        let json = serde_json::to_vec(&index)?;
        check_size(&json, Kind::Index.max_bytes()).map_err(|cause| too_large("an index", &cause))?;
        let references = index.references().into_iter().map(|reference| *reference).collect();
        Ok(self.wait(ObjectId::of(&json), Waiting { kind: Kind::Index, content: json, references }))
    }

    fn wait(&self, id: ObjectId, object: Waiting) -> Reference {
        let mut state = self.state();
        if !state.placed.contains_key(&id) {
            state.waiting.entry(id).or_insert_with(|| object.into());
        }
        state.locate(id.into())
    }

    /// Lets the bricks of a pack that would be too small wait for a shared one.
    pub(crate) fn put_bricks(&self, bricks: OpenPack) {
        for (id, (offset, length)) in bricks.objects {
            let content = bricks.bytes[offset as usize..][..length as usize].to_vec();
            self.wait(id, Waiting { kind: Kind::Brick, content, references: Vec::new() });
        }
    }

    /// `None` unless the object is waiting.
    pub fn get<T: Stored>(&self, id: ObjectId) -> Option<Result<T, Error>> {
        let waiting = self.state().waiting.get(&id).cloned()?;
        let object = T::decode(&waiting.content).map(|mut object| {
            object.references().into_iter().zip(&waiting.references).for_each(|(own, known)| *own = *known);
            object
        });
        Some(object.map_err(|cause| Reference::from(id).damaged(T::KIND, cause)))
    }

    /// Writes `roots` and all that waits below them, and gives them their places.
    pub fn seal<'a>(&self, roots: impl IntoIterator<Item = &'a mut Reference>) -> io::Result<()> {
        let (roots, mut state, mut open) = (Vec::from_iter(roots), self.state(), OpenPack::default());
        roots.iter().try_for_each(|root| self.lay_out(&mut state, &mut open, **root))?;
        state.placed.extend(self.close(open)?);
        roots.into_iter().for_each(|root| *root = state.locate(*root));
        Ok(())
    }

    /// An index follows what it names, so that it knows their places.
    fn lay_out(&self, state: &mut State, open: &mut OpenPack, reference: Reference) -> io::Result<()> {
        let Some(object) = state.waiting.remove(&reference.id) else { return Ok(()) };
        for &below in object.references.iter().filter(|below| below.extent.is_none()) {
            self.lay_out(state, open, below)?;
        }
        let mut bytes = state.encode(&object, open);
        if open.len() > 0 && open.len() + bytes.len() > SHARED_PACK_BYTES {
            state.placed.extend(self.close(std::mem::take(open))?);
            bytes = state.encode(&object, open);
        }
        open.needs
            .extend(object.references.iter().filter_map(|&below| Some(state.locate(below).extent?.pack)));
        open.push(reference.id, &bytes);
        Ok(())
    }

    /// Writes a pack, unless it is empty, and tells where its objects lie.
    pub(crate) fn close(&self, open: OpenPack) -> io::Result<Vec<(ObjectId, Reference)>> {
        let OpenPack { bytes, objects, needs } = open;
        let pack = ObjectId::of(&bytes);
        if !bytes.is_empty() {
            self.sink.write(Pack { id: pack, bytes, needs })?;
        }
        let placed =
            |(id, (offset, length))| (id, Reference { id, extent: Some(Extent { pack, offset, length }) });
        Ok(objects.into_iter().map(placed).collect())
    }
}

impl State {
    fn locate(&self, reference: Reference) -> Reference {
        *self.placed.get(&reference.id).filter(|_| reference.extent.is_none()).unwrap_or(&reference)
    }

    /// As `open` would hold it.
    fn encode(&self, object: &Waiting, open: &OpenPack) -> Vec<u8> {
        if object.kind != Kind::Index {
            return object.content.clone();
        }
        let place = |&reference: &Reference| {
            let beside =
                || open.objects.get(&reference.id).map(|&(at, length)| (reference.id, None, at, length));
            self.locate(reference).place().or_else(beside)
        };
        record::encode(&object.content, &Places::new(object.references.iter().filter_map(place)))
    }
}
