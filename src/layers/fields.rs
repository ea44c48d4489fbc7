//! Finds the field that a layer shows. Its steps come in this order: the tropopause, the difference, and
//! the scene's vertical axis. For a statistic, each member is put on that axis first.

use std::rc::Rc;

use skybrick_bricks::{Manifest, Variable};
use skybrick_field::{Altitude, Levels, Missing, Place, Time, VerticalAxis};

use super::{
    defaults,
    radar::products,
    resolve::{MAIN_DATASET, Resolver, is_layer_problem},
    times,
};
use crate::{
    Error,
    data::{Field, derived::has_columns, together},
    error::{Wait, absent},
    scene::{Convention, FORMULA, Layer, Scene, ShownUnit, Statistic, conversion},
    world::space::Height,
};

/// Of its greatest value: by this much a total may seem to fall, since files round it.
const PACKING_ERROR: f64 = 0.004;

pub const MEDIAN: f64 = 50.0;

/// What the data lack is no failure.
pub fn if_present<T>(found: Result<T, Wait>) -> Result<Option<T>, Wait> {
    match found {
        Err(Wait::Failed(error)) if is_layer_problem(&error) => Ok(None),
        found => found.map(Some),
    }
}

/// One PVU in a variable's unit, if that is one of potential vorticity.
pub fn pvu_in(units: &str) -> Option<f64> {
    Some(Convention::with_id("potential_vorticity")?.conversion(units)?.own(1.0))
}

impl Resolver {
    pub(super) fn dataset_of(&mut self, scene: &Scene, id: Option<&String>) -> Result<usize, Wait> {
        let Some(id) = id else { return Ok(MAIN_DATASET) };
        let url =
            scene.datasets.get(id).ok_or_else(|| Error::Scene(format!("\"{id}\" is not in datasets")))?;
        Ok(self.cache.open(url))
    }

    /// A dataset that cannot be read has no title, and its URL tells a reader nothing, so it is called `role`.
    fn manifest_of(&self, dataset: usize, role: &str) -> Result<Rc<Manifest>, Wait> {
        match self.cache.manifest(dataset) {
            Err(Wait::Failed(Error::Absent(cause))) => {
                absent(cause.replace(&self.cache.manifest_request(dataset).url, role))
            }
            manifest => manifest,
        }
    }

    pub fn variable_of(&mut self, scene: &Scene, layer: &Layer) -> Result<(usize, Variable), Wait> {
        let dataset = self.dataset_of(scene, layer.dataset.as_ref())?;
        let manifest = self.manifest_of(dataset, "the layer's dataset")?;
        let name =
            layer.variable.as_ref().or(defaults::lead_variable(&manifest).map(|variable| &variable.name));
        let name = name.map_or("", String::as_str);
        let variable = match manifest.variable(name) {
            Ok(stored) => stored.clone(),
            Err(unknown) => match products::offered(&manifest).find(|product| product.name == name) {
                Some(product) => product,
                None => self.formula(scene, dataset, name)?.ok_or(unknown)?.1,
            },
        };
        Ok((dataset, variable))
    }

    /// That in which the layer's values are shown.
    pub fn unit_of(&mut self, scene: &Scene, layer: &Layer) -> Result<ShownUnit, Wait> {
        Ok(scene.units.of_layer(layer, &self.variable_of(scene, layer)?.1))
    }

    /// On the scene's vertical axis. `time` is one of the element's own dataset.
    pub fn field_of(&mut self, scene: &Scene, layer: &Layer, time: Time) -> Result<Field, Wait> {
        self.field_on(scene, layer, time, scene.vertical.axis)
    }

    /// On `axis`, or else on its own.
    pub fn field_on(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        time: Time,
        axis: Option<VerticalAxis>,
    ) -> Result<Field, Wait> {
        if let Some(flight) = scene.flight_of(layer) {
            return self.en_route(scene, (layer, flight), time, axis);
        }
        let (dataset, variable) = self.variable_of(scene, layer)?;
        let own_time =
            if dataset == MAIN_DATASET { time } else { self.nearest_time(dataset, &variable, time)? };
        let mut field = self.field_in(scene, layer, (dataset, &variable), own_time, axis)?;
        if let Some(id) = &layer.minus {
            field = self.difference(scene, layer, &variable, field, id)?;
        } else if layer.per_interval == Some(true) && layer.statistic.is_none_or(|it| it == Statistic::Mean) {
            field = self.increase(scene, layer, (dataset, &variable), field)?;
        }
        self.put_on(scene, layer, field, axis)
    }

    /// The exact value at the scene's time. Either kind of altitude will do.
    pub fn value(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        place: Place,
    ) -> Result<Result<f64, Missing>, Wait> {
        let (axis, position) = match place.altitude {
            Altitude::PressureHpa(hpa) => (VerticalAxis::Pressure, 100.0 * hpa),
            Altitude::HeightM(m) => (VerticalAxis::Height, m),
        };
        let field = self.field_on(scene, layer, self.time_of(scene)?, Some(axis))?;
        field.sample(&mut self.cache, [place.lon, place.lat], position)
    }

    /// What a 2-D `total` has gained since the time before. Files do not all say when a total starts anew, but
    /// it then falls somewhere. Such a one, and the first of its run, is left as it is.
    fn increase(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        source: (usize, &Variable),
        total: Field,
    ) -> Result<Field, Wait> {
        let entries = &self.cache.store(source.0).fields_of(source.1)?.fields;
        let before =
            entries.iter().rfind(|entry| entry.time < total.time).filter(|entry| entry.run == total.run);
        let Some(since) = before.map(|entry| entry.time).filter(|_| source.1.surface) else {
            return Ok(total);
        };
        let Some(earlier) = if_present(self.field_in(scene, layer, source, since, None))? else {
            return Ok(total);
        };
        let most = total.index.values.scales[0].map_or(0.0, |scale| scale.range()[1]);
        let gain = self.cache.derived.difference([total.clone(), earlier], [1.0, 0.0]);
        let ground = Height { axis: source.1.axis, range: [1.0; 2], exaggeration: 1.0 };
        let has_fallen = self.statistics(&gain, ground)?.least() < -PACKING_ERROR * most;
        Ok(if has_fallen { total } else { Field { since: Some(since), members: total.members, ..gain } })
    }

    pub(super) fn times_of(&mut self, dataset: usize, variable: &Variable) -> Result<Vec<Time>, Wait> {
        let index = self.cache.store(dataset).fields_of(variable)?;
        let mut times = Vec::from_iter(index.fields.iter().map(|entry| entry.time));
        times.sort();
        times.dedup();
        Ok(times)
    }

    fn nearest_time(&mut self, dataset: usize, variable: &Variable, wanted: Time) -> Result<Time, Wait> {
        let name = &variable.name;
        match times::nearest(&self.times_of(dataset, variable)?, wanted) {
            Some(Ok(time)) => Ok(time),
            Some(Err(nearest)) => {
                absent(format!("there is no {name} near {wanted}; the nearest is at {nearest}"))
            }
            None => absent(format!("{name} has no data")),
        }
    }

    /// The layer's member or statistic, of a variable of any dataset at one of its times. A statistic is on `axis`.
    fn field_in(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        source @ (dataset, variable): (usize, &Variable),
        time: Time,
        axis: Option<VerticalAxis>,
    ) -> Result<Field, Wait> {
        let (count, name) = (self.cache.manifest(dataset)?.members.len(), &variable.name);
        let is_layers_own = dataset == self.dataset_of(scene, layer.dataset.as_ref())?;
        match layer.statistic {
            Some(statistic) if count > 1 => {
                let is_as_stored =
                    !layer.tropopause && (variable.surface || axis.is_none_or(|it| it == variable.axis));
                if statistic == Statistic::Mean
                    && is_as_stored
                    && let Some(mean) = self.cache.stored_mean(dataset, variable, time)?
                {
                    return Ok(mean);
                }
                self.statistic(scene, layer, (statistic, count), source, time, axis)
            }
            // A single run can be taken from an ensemble's mean, but it has no spread.
            Some(statistic)
                if is_layers_own || statistic == Statistic::Spread || statistic.is_probability() =>
            {
                absent(format!("a statistic needs an ensemble, and {name} has only one member"))
            }
            _ => {
                // A radar or a single run goes with every member of an ensemble in the same scene.
                let member = match count {
                    1 if !is_layers_own => 0,
                    1 if dataset != MAIN_DATASET => layer.member.unwrap_or(0),
                    _ => layer.member.unwrap_or(scene.member),
                };
                self.member_of(scene, layer, source, time, member)
            }
        }
    }

    /// Over the `count` members of an ensemble.
    fn statistic(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        (statistic, count): (Statistic, usize),
        (dataset, variable): (usize, &Variable),
        time: Time,
        axis: Option<VerticalAxis>,
    ) -> Result<Field, Wait> {
        let name = &variable.name;
        let threshold = match layer.threshold {
            _ if statistic == Statistic::Percentile => layer.percentile.unwrap_or(MEDIAN),
            _ if !statistic.is_probability() => 0.0,
            Some(threshold) => threshold,
            None => return absent("a probability needs a threshold"),
        };
        let has_data = |field: &Field| {
            let arrays = [Some(&field.index.values), field.index.coordinate.as_ref()];
            arrays.into_iter().flatten().all(|array| array.scales.iter().any(Option::is_some))
        };
        let member = |n| {
            let field =
                if_present(self.member_of(scene, layer, (dataset, variable), time, n))?.filter(has_data);
            let own = Layer { member: Some(n), ..Layer::default() };
            field.map(|field| self.put_on(scene, &own, field, axis)).transpose()
        };
        let members: Vec<Field> = together((0..count).map(member))?.into_iter().flatten().collect();
        let (count, Some(Field { index, .. })) = (members.len(), members.first()) else {
            return absent(format!("no member has {name} at {time}"));
        };
        if index.levels.sweeps().is_some() {
            return absent(format!("{name} is on a radar's sweeps, which have no statistics"));
        }
        let axis = index.levels.axis();
        let range = scene.vertical.range.filter(|_| scene.vertical.axis == Some(axis) && !variable.surface);
        let within = range.map(|range| range.map(|level| level * axis.si_per_unit()));
        let field = self.cache.derived.statistic((statistic, threshold), members, within);
        Ok(Field { members: Some(count), ..field })
    }

    fn member_of(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        source @ (dataset, variable): (usize, &Variable),
        time: Time,
        member: usize,
    ) -> Result<Field, Wait> {
        let field = match &*variable.level_type {
            FORMULA => self.calculate(scene, source, time, member)?,
            _ => self.stored_or_product(scene, layer, source, time, member)?,
        };
        let Some(pvu) = pvu_in(&variable.units).filter(|_| layer.tropopause && has_columns(&field.index))
        else {
            return Ok(field);
        };
        let manifest = self.cache.manifest(dataset)?;
        let fits = |theta: &&Variable| !theta.surface && theta.axis == variable.axis;
        let theta = manifest.variable("potential_temperature").ok().filter(fits);
        let theta =
            theta.map(|theta| if_present(self.cache.field(dataset, theta, time, member))).transpose()?;
        Ok(self.cache.derived.tropopause(&field, pvu, theta.flatten().as_ref()))
    }

    /// `field`, which is of `variable`, less the same of the dataset `id` at the same valid time.
    fn difference(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        variable: &Variable,
        field: Field,
        id: &String,
    ) -> Result<Field, Wait> {
        let dataset = self.dataset_of(scene, Some(id))?;
        let (manifest, name, time) =
            (self.manifest_of(dataset, "the dataset to subtract")?, &variable.name, field.time);
        let names = [Some(name), variable.standard_name.as_ref()].into_iter().flatten();
        let counterpart = |other: &Variable| match other.standard_name == variable.standard_name {
            _ if other.surface != variable.surface => None,
            true if other.standard_name.is_some() => Some([1.0, 0.0]),
            _ => conversion(&other.units, &variable.units),
        };
        let formula = if variable.level_type == FORMULA {
            if_present(self.formula(scene, dataset, name))?
        } else {
            None
        };
        let formula = formula.flatten().map(|(_, variable)| variable);
        let mut candidates = names.filter_map(|name| manifest.variable(name).ok()).chain(&formula);
        let Some((other, [scale, offset])) = candidates.find_map(|other| Some((other, counterpart(other)?)))
        else {
            let title = self.dataset_name(scene, id);
            return absent(format!(
                "the dataset \"{title}\" has no {name} in {} to subtract",
                variable.units
            ));
        };
        if !self.times_of(dataset, other)?.contains(&time) {
            let title = self.dataset_name(scene, id);
            return absent(format!("the dataset \"{title}\" has no {name} at {time} to subtract"));
        }
        let threshold = layer.threshold.map(|threshold| (threshold - offset) / scale);
        let axis = Some(field.index.levels.axis());
        let theirs =
            self.field_in(scene, &Layer { threshold, ..layer.clone() }, (dataset, other), time, axis)?;
        let theirs = self.put_on(scene, layer, theirs, axis)?;
        let units = match layer.statistic {
            Some(Statistic::Above | Statistic::Below) => [1.0, 0.0],
            Some(Statistic::Spread) => [scale, 0.0],
            _ => [scale, offset],
        };
        let relation = field.relation.or(theirs.relation);
        Ok(Field { relation, ..self.cache.derived.difference([field, theirs], units) })
    }

    pub(super) fn put_on(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        field: Field,
        axis: Option<VerticalAxis>,
    ) -> Result<Field, Wait> {
        let levels = &field.index.levels;
        if matches!(levels, Levels::Surface) || axis.is_none_or(|axis| axis == levels.axis()) {
            return Ok(field);
        }
        let area = field.index.footprint();
        let model =
            self.model_for(scene, layer, &field, area.lon_lat(area.shape().map(|count| count / 2)))?;
        field.lifted(&mut self.cache, model)
    }

    /// The geopotential height that relates the pressures and heights of `field`: the first that reaches
    /// `lon_lat` near the field's time, from its own dataset, the element's, and those of the layers.
    pub fn model_for(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        field: &Field,
        lon_lat: [f64; 2],
    ) -> Result<Option<Field>, Wait> {
        let mut datasets = vec![field.dataset, MAIN_DATASET];
        for id in scene.layers().iter().filter_map(|layer| layer.dataset.as_ref()) {
            datasets.push(self.dataset_of(scene, Some(id))?);
        }
        for dataset in datasets {
            let Some(manifest) = if_present(self.cache.manifest(dataset))? else { continue };
            let is_model = |height: &&Variable| !height.surface && height.axis == VerticalAxis::Pressure;
            let Some(height) = manifest.variable("geopotential_height").ok().filter(is_model) else {
                continue;
            };
            let member = layer.member.filter(|_| dataset == field.dataset).unwrap_or(scene.member);
            let member = if member < manifest.members.len() { member } else { 0 };
            let time = self.nearest_time(dataset, height, field.time);
            let model = if_present(time.and_then(|time| self.cache.field(dataset, height, time, member)))?;
            let is_usable = |model: &Field| {
                model.index.grid.stencil(lon_lat).is_some()
                    && model.index.values.scales.iter().any(Option::is_some)
            };
            if let Some(model) = model.filter(is_usable) {
                return Ok(Some(model));
            }
        }
        Ok(None)
    }
}
