//! What a layer shows, in words and units: for its card, its legend and the read-outs.

use serde::Serialize;
use skybrick_bricks::Variable;

use super::{
    fields::MEDIAN,
    kind_of,
    resolve::{MAIN_DATASET, Resolver, height_of},
    text::{Text, phrase},
};
use crate::{
    scene::{Convention, Layer, Scene, ShownUnit, SliceAxis, Statistic, Units},
    world::map::coordinate_name,
};

/// As far as its dataset's manifest has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Description {
    /// With its statistic.
    pub name: Text,
    /// The isovalue, or the surface that it lies on.
    pub position: Text,
    /// Its member and datasets, where they are not the scene's.
    pub source: Text,
    /// Of its own values, which for a probability are not its variable's.
    pub units: String,
    pub shown: ShownUnit,
    pub variable: Option<Quantity>,
    pub color_by: Option<Quantity>,
    #[serde(rename = "where")]
    pub condition: Option<Quantity>,
}

/// A variable as its dataset describes it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quantity {
    pub name: String,
    pub long_name: String,
    pub caption: Text,
    pub units: String,
    pub shown: ShownUnit,
    pub standard_name: Option<String>,
    pub level_type: String,
    /// Whether it has no levels.
    pub surface: bool,
}

/// Its customary name, or else its dataset's.
pub fn caption_of(variable: &Variable) -> Text {
    let (id, english) = Convention::name_of(variable);
    phrase(&format!("standardNames.{id}"), english, [])
}

impl Quantity {
    pub fn new(variable: &Variable, units: Units) -> Self {
        Self {
            name: variable.name.clone(),
            long_name: variable.long_name.clone(),
            caption: caption_of(variable),
            units: variable.units.clone(),
            shown: units.of_variable(variable),
            standard_name: variable.standard_name.clone(),
            level_type: variable.level_type.clone(),
            surface: variable.surface,
        }
    }

    /// What a layer makes of its variable.
    pub fn of_layer(layer: &Layer, variable: &Variable, units: Units) -> Self {
        let own = if layer.is_probability() { "%" } else { &variable.units };
        Self { units: own.into(), shown: units.of_layer(layer, variable), ..Self::new(variable, units) }
    }
}

/// `name` is that of the layer's variable, and `unit` its own.
fn with_statistic(layer: &Layer, mut name: Text, unit: &ShownUnit) -> Text {
    let (key, english) = match layer.statistic {
        None => return name,
        Some(Statistic::Mean) => ("statistics.mean", "Mean"),
        Some(Statistic::Spread) => ("statistics.spread", "Spread"),
        Some(Statistic::Min) => ("statistics.min", "Minimum"),
        Some(Statistic::Max) => ("statistics.max", "Maximum"),
        Some(Statistic::Percentile) => {
            name.push(phrase(
                "percentileOf",
                "Percentile {}",
                [layer.percentile.unwrap_or(MEDIAN).to_string().into()],
            ));
            return name;
        }
        Some(side) => {
            let threshold = layer.threshold.map_or("…".into(), |it| unit.label(it).replace(' ', "\u{a0}"));
            let event = format!(" {}\u{a0}{threshold}", if side == Statistic::Above { '>' } else { '<' });
            return phrase("probabilityOf", "Probability: {}", [Text::Run(vec![name, event.into()])]);
        }
    };
    name.push(phrase(key, english, []));
    name
}

impl Resolver {
    pub fn describe(&mut self, scene: &Scene, layer: &Layer) -> Description {
        let manifest =
            self.dataset_of(scene, layer.dataset.as_ref()).and_then(|it| self.cache.manifest(it)).ok();
        let own = self.variable_of(scene, layer).ok().map(|(_, variable)| variable);
        let mut quantity = |name: &String| {
            Some(Quantity::new(&self.variable_of(scene, &layer.with_variable(name)).ok()?.1, scene.units))
        };
        let variable = own.as_ref().map(|it| Quantity::new(it, scene.units));
        let made = own.as_ref().map(|it| Quantity::of_layer(layer, it, scene.units));
        let (units, shown) = made.map(|it| (it.units, it.shown)).unwrap_or_default();
        let mut about = Description {
            name: match &variable {
                _ if layer.tropopause => phrase("tropopauseName", "Dynamic tropopause", []),
                Some(variable) => variable.caption.clone(),
                None => layer.variable.clone().unwrap_or_default().into(),
            },
            units,
            shown,
            condition: layer.condition.as_ref().and_then(|condition| quantity(&condition.variable)),
            color_by: layer.painter().and_then(|painter| quantity(&painter.variable?)),
            variable,
            ..Description::default()
        };
        match own.filter(|variable| variable.surface).zip(manifest.as_ref()) {
            // A long name such as "Temperature" does not tell the surface.
            Some((own, manifest))
                if manifest.variable(&own.name).is_ok()
                    && (own.name.contains('@') || manifest.variable_aloft(&own.name).is_err()) =>
            {
                about.name.push(own.name.split_once('@').map_or(&*own.level_type, |it| it.1).into())
            }
            None if kind_of(layer).options().surface => {
                about.position = self.surface_name(scene, layer).unwrap_or_default()
            }
            _ => {}
        }
        kind_of(layer).describe(layer, &mut about);
        let unit = about.variable.as_ref().map(|it| it.shown.clone()).unwrap_or_default();
        about.name = with_statistic(layer, about.name, &unit);
        if let Some(member) = layer.member.filter(|_| layer.statistic.is_none()) {
            let number = manifest.and_then(|it| Some(*it.members.get(member)? as usize));
            about.source = phrase("memberOf", "Member {}", [Text::Count(number.unwrap_or(member))]);
        }
        if let Some(id) = &layer.dataset {
            about.source.push(self.dataset_name(scene, id));
        }
        if let Some(id) = &layer.minus {
            about.name = phrase("differenceOf", "{} difference", [about.name]);
            about.source.push(phrase("minusOf", "Minus {}", [self.dataset_name(scene, id)]));
        }
        about
    }

    fn surface_name(&self, scene: &Scene, layer: &Layer) -> Option<Text> {
        Some(match layer.axis? {
            SliceAxis::Path => phrase("axes.path", "Path", []),
            SliceAxis::Sweep => format!("{:.1}°", layer.at?).into(),
            SliceAxis::Level => scene.units.altitude(height_of(scene)?.axis).label(layer.at?).into(),
            axis => coordinate_name(self.space.as_ref()?.km_per_degree(), layer.at?, axis == SliceAxis::Lon)
                .into(),
        })
    }

    /// Its title, and its folder where that title does not set it apart.
    pub(super) fn dataset_name(&mut self, scene: &Scene, id: &String) -> Text {
        let [own, main] = [self.dataset_of(scene, Some(id)), Ok(MAIN_DATASET)].map(|dataset| {
            dataset.and_then(|it| self.cache.manifest(it)).map_or(String::new(), |it| it.title.clone())
        });
        let mut folders = scene.datasets.get(id).into_iter().flat_map(|url| url.rsplit('/'));
        let folder =
            folders.find(|part| !["", "data"].contains(part)).filter(|_| own.is_empty() || own == main);
        let mut name = Text::from(own);
        name.push(folder.unwrap_or_default().into());
        name
    }
}
