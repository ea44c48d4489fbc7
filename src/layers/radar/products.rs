//! What is derived from a radar when it is shown, since it depends on the scene: on a storm's motion, or on a model.

use glam::DVec2;
use skybrick_bricks::{Manifest, Variable};
use skybrick_field::{Time, VerticalAxis};

use crate::{
    data::{Field, derived::Hail},
    error::{Wait, absent},
    layers::{
        resolve::Resolver,
        text::{Text, phrase},
    },
    scene::{Layer, Scene},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    RelativeVelocity,
    HailSize,
    HailProbability,
}

/// Each with its name, its long name, its unit, and the stored variable whose points it has.
const PRODUCTS: [(Product, [&str; 4]); 3] = [
    (
        Product::RelativeVelocity,
        ["storm_relative_velocity", "Storm-relative velocity", "m/s", "dealiased_velocity"],
    ),
    (Product::HailSize, ["hail_size", "Hail size (MESH)", "mm", "vil"]),
    (Product::HailProbability, ["hail_probability", "Probability of severe hail (POSH)", "%", "vil"]),
];

/// Without clutter, where the dataset allows. A model's reflectivity on pressures will not do.
pub fn echoes_of(manifest: &Manifest) -> Option<&Variable> {
    let found =
        ["clean_reflectivity", "reflectivity"].into_iter().find_map(|name| manifest.variable(name).ok());
    found.filter(|variable| !variable.surface && variable.axis == VerticalAxis::Height)
}

/// Those that a dataset allows.
pub fn offered(manifest: &Manifest) -> impl Iterator<Item = Variable> {
    PRODUCTS.into_iter().filter_map(|(_, [name, long_name, units, _])| {
        let (_, base) = Product::named(name, manifest)?;
        let (name, long_name, units) = (name.into(), long_name.into(), units.into());
        Some(Variable { name, long_name, units, standard_name: None, means: None, ..base.clone() })
    })
}

impl Product {
    /// With the variable whose points it has. A dataset's own variable of that name comes first.
    pub fn named<'a>(name: &str, manifest: &'a Manifest) -> Option<(Self, &'a Variable)> {
        let (product, [.., base]) = PRODUCTS.into_iter().find(|(_, words)| words[0] == name)?;
        let base = manifest.variable(base).ok().filter(|_| manifest.variable(name).is_err())?;
        let is_allowed = match product {
            Self::RelativeVelocity => base.level_type == "sweep",
            Self::HailSize | Self::HailProbability => base.surface && echoes_of(manifest).is_some(),
        };
        is_allowed.then_some((product, base))
    }
}

impl Resolver {
    /// A variable's field, be it stored or a product.
    pub(crate) fn stored_or_product(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        (dataset, variable): (usize, &Variable),
        time: Time,
        member: usize,
    ) -> Result<Field, Wait> {
        let manifest = self.cache.manifest(dataset)?;
        let found = Product::named(&variable.name, &manifest);
        let base = self.stored(scene, layer, (dataset, found.map_or(variable, |it| it.1)), time, member)?;
        match (found, echoes_of(&manifest)) {
            (Some((Product::RelativeVelocity, _)), _) => {
                let motion = self.motion_for(scene, &base)?;
                Ok(self.cache.derived.relative(&base, motion))
            }
            (Some((product, _)), Some(echoes)) => {
                let reflectivity = self.cache.field(dataset, echoes, time, member);
                let (isotherms, is_probability) =
                    (self.isotherms(scene, time)?, product == Product::HailProbability);
                Ok(self
                    .cache
                    .derived
                    .hail(&base, Hail { reflectivity: reflectivity?, isotherms, is_probability }))
            }
            _ => Ok(base),
        }
    }

    /// The scene's storm's, or else what a model expects of supercells over the radar.
    fn motion_for(&mut self, scene: &Scene, velocity: &Field) -> Result<[f64; 2], Wait> {
        if let Some(motion) = scene.storm.and_then(|storm| storm.motion) {
            return Ok(motion);
        }
        match self.model_motion(scene, middle_of(velocity), velocity.time)? {
            Some(motion) => Ok(motion),
            None => absent("it needs a storm's motion; choose a storm and drag its arrow, or add a model"),
        }
    }

    /// What a product's legend says that it rests on.
    pub(crate) fn product_remark(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        field: &Field,
    ) -> Result<Text, Wait> {
        let manifest = self.cache.manifest(field.dataset)?;
        Ok(match Product::named(layer.variable.as_deref().unwrap_or_default(), &manifest) {
            None => Text::default(),
            Some((Product::RelativeVelocity, _)) => {
                let (motion, unit) = (DVec2::from(self.motion_for(scene, field)?), scene.units.shown("m/s"));
                let from = format!(
                    "{:.0}°",
                    (-motion.x).atan2(-motion.y).to_degrees().round().rem_euclid(360.0) + 0.0
                );
                let speed = format!("{:.0} {}", unit.shown(motion.length()), unit.name);
                phrase("radar.relativeTo", "Storm motion from {} at {}", [from.into(), speed.into()])
            }
            Some(_) => {
                let place = scene.storm.map_or_else(|| middle_of(field), |storm| storm.place());
                let Some(heights) = self.isotherms(scene, field.time)?.over(&mut self.cache, place)? else {
                    return Ok(Text::default());
                };
                phrase(
                    "radar.isothermsAt",
                    "0 °C at {}, −20 °C at {}",
                    heights.map(|m| format!("{:.1} km", m / 1000.0).into()),
                )
            }
        })
    }
}

/// For a polar volume and its maps, the radar's site.
fn middle_of(field: &Field) -> [f64; 2] {
    let area = field.index.footprint();
    area.lon_lat(area.shape().map(|count| count / 2))
}
