//! Moments that are computed from others, on the same sweeps.
//!
//! Each is read more than once, since further fields are derived from it. So what takes long to find out
//! is put on a shelf, at a byte a gate.

use std::sync::{Arc, OnceLock};

use skybrick_field::radar::{
    self,
    clutter::{self, Storms},
};

use super::{
    polar::{Moment, OnSweep},
    remembered,
};
use crate::{
    Error, LazyPlane,
    assemble::Planes,
    memory::{Shelf, Shelved, in_batches, levels_at_once},
};

pub fn dealiased(velocity: Moment) -> Planes {
    if velocity.sweeps().sweeps.iter().all(|sweep| sweep.wrap.is_none()) {
        return velocity.planes;
    }
    let folds = Vec::from_iter((0..velocity.planes.count()).map(|_| OnceLock::new()));
    let shared = Arc::new((Shelf::default(), folds));
    Moment::computed("dealiased", &[&velocity.clone()], move |levels| {
        let lazy = |folded: OnSweep<LazyPlane>| {
            let shared = shared.clone();
            LazyPlane::new(move || {
                let (mut own, (shelf, folds)) = (folded.get()?, &*shared);
                let Some(wrap) = own.ppi().sweep.wrap else { return Ok(own.plane) };
                let folds = remembered(&folds[own.level], || Ok(shelf.put(radar::folds(own.ppi()))?))?;
                radar::unfold(&mut own.plane, &folds.all()?, wrap.period);
                Ok(own.plane)
            })
        };
        Ok(velocity.lazily(levels)?.into_iter().map(lazy).collect())
    })
}

pub fn shear(velocity: Moment, reflectivity: Option<Moment>) -> Planes {
    let inputs = Vec::from_iter([&velocity].into_iter().chain(&reflectivity).cloned());
    Moment::computed("azimuthal shear", &Vec::from_iter(&inputs), move |levels| {
        let lazy = |velocity: OnSweep<LazyPlane>| {
            let reflectivity = beside(&reflectivity, &velocity)?;
            Ok(LazyPlane::new(move || {
                let (velocity, reflectivity) = (velocity.get()?, reflectivity.map(OnSweep::get).transpose()?);
                Ok(radar::azimuthal_shear(velocity.ppi(), reflectivity.as_ref().map(OnSweep::ppi)))
            }))
        };
        velocity.lazily(levels)?.into_iter().map(lazy).collect()
    })
}

fn beside(moment: &Option<Moment>, other: &OnSweep<LazyPlane>) -> Result<Option<OnSweep<LazyPlane>>, Error> {
    moment.as_ref().map_or(Ok(None), |moment| moment.beside(other))
}

/// A reflectivity without clutter and insects.
pub struct Cleaned {
    reflectivity: Moment,
    correlation: Moment,
    zdr: Option<Moment>,
    /// For a repeat of the low sweeps: the volume, which sees the storms above them.
    volume: Option<Arc<Self>>,
    survey: OnceLock<Arc<Survey>>,
}

/// What all sweeps must be read for, before any is cleaned.
struct Survey {
    /// Those of a volume, for its repeats.
    storms: Option<Storms>,
    /// `None` for a sweep without a correlation coefficient.
    clutter: Vec<Option<Shelved<u8>>>,
}

impl Cleaned {
    pub fn new(
        reflectivity: Moment,
        correlation: Moment,
        zdr: Option<Moment>,
        volume: Option<Arc<Self>>,
    ) -> Arc<Self> {
        Arc::new(Self { reflectivity, correlation, zdr, volume, survey: OnceLock::new() })
    }

    fn inputs(&self) -> Vec<&Moment> {
        let own = [&self.reflectivity, &self.correlation].into_iter().chain(&self.zdr);
        own.chain(self.volume.iter().flat_map(|volume| volume.inputs())).collect()
    }

    pub fn planes(self: &Arc<Self>) -> Planes {
        let cleaned = self.clone();
        Moment::computed("without clutter", &self.inputs(), move |levels| {
            let survey = cleaned.survey()?;
            let lazy = |raw: OnSweep<LazyPlane>| {
                let survey = survey.clone();
                LazyPlane::new(move || {
                    let OnSweep { level, mut plane, .. } = raw.get()?;
                    if let Some(found) = &survey.clutter[level] {
                        clutter::clear(&mut plane.values, &found.all()?);
                    }
                    Ok(plane)
                })
            };
            Ok(cleaned.reflectivity.lazily(levels)?.into_iter().map(lazy).collect())
        })
    }

    fn survey(&self) -> Result<&Arc<Survey>, Error> {
        remembered(&self.survey, || {
            let (volume, shelf) = (self.reflectivity.sweeps(), Shelf::default());
            let (storms, mut suspects) = (Storms::new(volume.reach_m()), Vec::new());
            let of_sweep =
                |(raw, correlation, zdr): (OnSweep<LazyPlane>, Option<OnSweep<LazyPlane>>, Option<_>)| {
                    let Some(correlation) = correlation else { return Ok(None) };
                    let (raw, correlation, zdr) =
                        (raw.get()?, correlation.get()?, zdr.map(OnSweep::get).transpose()?);
                    let found = clutter::suspects(
                        raw.ppi(),
                        correlation.ppi(),
                        zdr.as_ref().map(OnSweep::ppi),
                        &storms,
                    );
                    Ok(Some(shelf.put(found)?))
                };
            for levels in self.reflectivity.planes.slabs() {
                let with_others = |raw| {
                    let (correlation, zdr) = (self.correlation.beside(&raw)?, beside(&self.zdr, &raw)?);
                    Ok::<_, Error>((raw, correlation, zdr))
                };
                let sweeps = self
                    .reflectivity
                    .lazily(levels)?
                    .into_iter()
                    .map(with_others)
                    .collect::<Result<_, _>>()?;
                suspects.extend(in_batches(
                    sweeps,
                    levels_at_once(volume.shape().iter().product()),
                    of_sweep,
                )?);
            }
            let above = self
                .volume
                .as_deref()
                .map(Self::survey)
                .transpose()?
                .and_then(|survey| survey.storms.as_ref());
            let all = Vec::from_iter([&storms].into_iter().chain(above));
            let spared = |(suspects, sweep): (Option<Shelved<u8>>, _)| {
                let Some(mut suspects) = suspects.map(Shelved::take).transpose()? else { return Ok(None) };
                clutter::spare(sweep, &mut suspects, volume.shape()[0], &all);
                Ok(Some(shelf.put(suspects)?))
            };
            let clutter =
                suspects.into_iter().zip(&volume.sweeps).map(spared).collect::<Result<_, Error>>()?;
            Ok(Arc::new(Survey { storms: above.is_none().then_some(storms), clutter }))
        })
    }
}
