//! The table that tells where the objects lie that an index or the manifest names.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Extent, Kind, ObjectId, Reference};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Places(Vec<InPack>);

#[derive(Serialize, Deserialize)]
struct InPack {
    /// `None` is the pack of the table itself, which cannot hold its own checksum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pack: Option<ObjectId>,
    /// Each with its offset and length.
    objects: Vec<(ObjectId, u32, u32)>,
}

/// An object's id, its pack as [`InPack`] has it, its offset and its length.
#[cfg(feature = "write")]
pub(crate) type Place = (ObjectId, Option<ObjectId>, u32, u32);

#[cfg(feature = "write")]
impl Reference {
    pub(crate) fn place(self) -> Option<Place> {
        self.extent.map(|Extent { pack, offset, length }| (self.id, Some(pack), offset, length))
    }
}

#[cfg(feature = "write")]
impl Places {
    pub(crate) fn new(places: impl IntoIterator<Item = Place>) -> Self {
        let mut places = Vec::from_iter(places);
        places.sort_unstable_by_key(|&(id, pack, offset, _)| (pack, offset, id));
        places.dedup();
        let in_pack = |own: &[Place]| InPack {
            pack: own[0].1,
            objects: own.iter().map(|&(id, _, offset, length)| (id, offset, length)).collect(),
        };
        Self(places.chunk_by(|a, b| a.1 == b.1).map(in_pack).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Places {
    /// Gives their extents to those of `references` that it has. The table lies in the pack `own`.
    pub(crate) fn locate(self, references: Vec<&mut Reference>, own: Option<ObjectId>) -> Result<(), String> {
        let mut extents = HashMap::new();
        for InPack { pack, objects } in self.0 {
            let pack = pack.or(own).ok_or("its places name no pack")?;
            for (id, offset, length) in objects {
                if length == 0 || u64::from(offset) + u64::from(length) > Kind::Pack.max_bytes() as u64 {
                    return Err(format!("it places {id} where no pack reaches"));
                }
                extents.insert(id, Extent { pack, offset, length });
            }
        }
        references.into_iter().for_each(|reference| reference.extent = extents.get(&reference.id).copied());
        Ok(())
    }
}
