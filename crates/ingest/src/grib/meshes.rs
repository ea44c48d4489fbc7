//! Fields on an unstructured mesh (template 3.101), whose cells two other fields place.
//!
//! Those may be in any file of a job. So opening a file only notes them, and once all files are known,
//! each that has fields on a mesh is read again for these.

use std::{
    collections::{BTreeMap, BTreeSet},
    f32::consts::{FRAC_PI_2, TAU},
    sync::Arc,
};

use super::{
    Message,
    catalogue::{Catalogue, ReadGeometry},
    geometry::Geometry,
    octets::Octets,
    record::{GridSection, Record},
    unpack::Payload,
};
use crate::{Error, Input, Remark, Source, assemble::without_panic, unstructured::Remap};

/// Of one job. ICON's nests have one each.
const MAX_MESHES: usize = 16;
/// The codes of the geographical longitude and latitude, which DWD calls CLON and CLAT.
const CENTRES: [[u8; 3]; 2] = [[0, 191, 2], [0, 191, 1]];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MeshId {
    uuid: u128,
    cell_count: usize,
    /// Else the values are on the corners or the edges.
    is_on_cells: bool,
}

/// What a file holds on meshes.
pub struct MeshFile {
    input: Input,
    /// The meshes of its fields.
    meshes: BTreeSet<MeshId>,
    /// By their mesh and their place in [`CENTRES`].
    centres: BTreeMap<(MeshId, usize), (Payload, Message)>,
}

/// The meshes of a job.
pub struct Meshes(BTreeMap<MeshId, ReadGeometry>);

impl MeshId {
    pub(super) fn of(section: &GridSection) -> Result<Option<Self>, Error> {
        let GridSection::Edition2(section) = section else { return Ok(None) };
        if Octets(section).unsigned(13..=14) != 101 {
            return Ok(None);
        }
        let section = Octets(section).require(35, "grid section")?;
        Ok(Some(Self {
            uuid: u128::from(section.unsigned(20..=27)) << 64 | u128::from(section.unsigned(28..=35)),
            cell_count: section.unsigned(7..=10) as usize,
            is_on_cells: !matches!(section.byte(19), 2 | 3),
        }))
    }
}

/// 0 for longitudes, and 1 for latitudes.
pub(super) fn axis_of(record: &Record) -> Option<usize> {
    CENTRES.iter().position(|code| *code == record.keys.code)
}

impl MeshFile {
    pub(super) fn new(input: Input) -> Self {
        Self { input, meshes: BTreeSet::new(), centres: BTreeMap::new() }
    }

    pub(super) fn note(&mut self, mesh: MeshId, record: Record, message: Message) -> Result<(), Error> {
        self.meshes.insert(mesh);
        if let Some(axis) = axis_of(&record) {
            self.centres.insert((mesh, axis), (record.payload?, message));
        }
        Ok(())
    }
}

impl Meshes {
    pub(super) fn geometry(&self, mesh: MeshId) -> Result<Arc<Geometry>, Error> {
        let geometry =
            self.0.get(&mesh).ok_or_else(|| Error::Damaged("it has changed while it was read".into()))?;
        geometry.clone().map_err(Error::Unsupported)
    }
}

/// The fields on meshes of each of `files`, with its name.
pub fn join(files: Vec<(Arc<str>, MeshFile)>) -> Result<Vec<(Arc<str>, Source)>, Error> {
    let (mut meshes, mut inferred) = (Meshes(BTreeMap::new()), Vec::new());
    for (origin, file) in &files {
        for &mesh in &file.meshes {
            if meshes.0.contains_key(&mesh) {
                continue;
            }
            if meshes.0.len() == MAX_MESHES {
                return Err(Error::Unsupported(format!(
                    "{origin}: the input has over {MAX_MESHES} different meshes, which is the limit"
                )));
            }
            let geometry = match without_panic(|| remap(mesh, &files, &mut inferred)) {
                Err(Error::Unsupported(reason)) => Err(reason),
                remap => Ok(Arc::new(Geometry::of_mesh(remap?, mesh.cell_count))),
            };
            meshes.0.insert(mesh, geometry);
        }
    }
    let meshes = Arc::new(meshes);
    let read = |(origin, MeshFile { input, .. }): (Arc<str>, MeshFile)| {
        let catalogue = Catalogue::on_meshes(input.clone(), meshes.clone());
        let mut source =
            without_panic(|| super::read_into(input, catalogue)).map_err(|why| blame(&origin, &why))?;
        source.inferred.append(&mut inferred);
        Ok((origin, source))
    };
    files.into_iter().map(read).collect()
}

fn remap(
    mesh: MeshId,
    files: &[(Arc<str>, MeshFile)],
    inferred: &mut Vec<Remark>,
) -> Result<Arc<Remap>, Error> {
    let MeshId { uuid, cell_count, is_on_cells } = mesh;
    if !is_on_cells {
        return Err(Error::Unsupported(
            "it is on the edges or corners of a mesh, and only cells are read".into(),
        ));
    }
    Remap::check_count(cell_count)?;
    let read = |axis| {
        let found =
            files.iter().find_map(|(origin, file)| Some((origin, file, file.centres.get(&(mesh, axis))?)));
        let (origin, file, (payload, message)) = found.ok_or_else(|| {
            Error::Unsupported(format!(
                "its unstructured mesh ({cell_count} cells, UUID {uuid:032x}) is placed by the fields CLAT and \
                 CLON; give the files that hold both for this mesh in the same job"
            ))
        })?;
        let plane =
            payload.read(&file.input, cell_count).map_err(|why| blame(origin, &message.blame(why)))?;
        Ok::<_, Error>(plane.values)
    };
    let (mut lons, mut lats) = (read(0)?, read(1)?);
    let passes = |values: &[f32], most: f32| values.iter().any(|value| value.abs() > most * 1.001);
    if !passes(&lons, TAU) && !passes(&lats, FRAC_PI_2) {
        lons.iter_mut().chain(&mut lats).for_each(|angle| *angle = angle.to_degrees());
        inferred.push(Remark {
            name: "the unit of CLAT and CLON".into(),
            reason: "radians, by their values".into(),
        });
    }
    Remap::of([&lons, &lats])
}

fn blame(origin: &str, why: &Error) -> Error {
    Error::Damaged(format!("{origin}: {why}"))
}
