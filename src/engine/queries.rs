//! Questions about the data and the picture. Those that need data are answered by a later update.

use std::rc::Rc;

use futures_channel::oneshot;
use glam::{DVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use skybrick_field::{Altitude, Place, Time};

use super::{
    Pick, Viewer,
    extreme::{Extreme, Search},
};
use crate::{
    Error,
    error::Wait,
    gpu::{Staged, picture::LayerStyle},
    layers::{
        column::{Profile, Storm},
        particles::Particles,
        radar::cells::Cell,
        resolve::{Frame, Resolver},
        sounding::Sounding,
    },
    scene::{Layer, ResolvedScene},
};

/// What can be asked of a layer, which need not be one of the scene's.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The exact value of its own field. Either kind of altitude will do.
    Value(Place),
    /// The same, of the field that colours it.
    ColorValue(Place),
    /// Of what it shows in view.
    Maximum,
    Minimum,
    Storm(Place),
    /// At a longitude and latitude.
    Profile([f64; 2]),
    Sounding([f64; 2]),
    /// The strongest storms of its dataset.
    Cells,
    /// How the scene's model expects a supercell to move, at a longitude and latitude.
    ModelMotion([f64; 2]),
    /// Of all layers in the picture.
    Particles,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// `None` where it is missing.
    Value(Option<f64>),
    /// `None` if nothing is in view.
    Extreme(Option<Extreme>),
    Storm(Storm),
    Profile(Profile),
    Sounding(Box<Sounding>),
    Cells(Vec<Cell>),
    /// `None` without a model there.
    Motion(Option<[f64; 2]>),
    Particles(Vec<Particles>),
}

pub struct Query {
    pub(super) layer: Layer,
    pub(super) question: Question,
    /// As it was when this was asked, so that a loop that plays on does not change the answer.
    pub(super) scene: ResolvedScene,
    is_complete: bool,
    pub(super) search: Search,
    answer: oneshot::Sender<Result<Answer, Error>>,
}

/// Those that wait for data.
pub type Queries = Vec<Query>;

impl Viewer {
    /// At the member that the scene has now, and at `time` or else the scene's. The answer comes with a later
    /// [`Self::update`].
    pub fn ask(
        &mut self,
        layer: Layer,
        question: Question,
        time: Option<Time>,
    ) -> impl Future<Output = Result<Answer, Error>> + use<> {
        let ((answer, receiver), mut scene) = (oneshot::channel(), self.resolved.clone());
        if time.is_some() {
            (scene.time, scene.latest) = (time, false);
        }
        self.queries.push(Query {
            layer,
            question,
            scene,
            is_complete: false,
            search: Search::default(),
            answer,
        });
        async { receiver.await.unwrap_or_else(|_| Err(Error::Absent("the viewer was closed".into()))) }
    }

    /// What the GPU draws at a position in CSS pixels.
    pub fn pick(&mut self, at: [f64; 2]) -> impl Future<Output = Option<Pick>> + use<> {
        let stage = self.shown.as_ref().zip(self.resolver.space.clone()).zip(self.shown_camera());
        let panels = self.panels();
        let (panel, at) = (panels.at(at).0, DVec2::from(panels.local(at)));
        let is_inside = at.clamp(DVec2::ZERO, panels.size) == at;
        let asked = stage.filter(|_| is_inside).map(|(((Frame { picture, .. }, _), space), camera)| {
            let picture = picture.in_panel(panel);
            let staged =
                Staged { picture: &picture, space: &space, shown: space.shown_around(camera.target.xy()) };
            (self.renderer.pick(staged, &camera, at), picture, space)
        });
        async {
            let (picked, picture, space) = asked?;
            let picked = picked.await?;
            let layer = picture.layers.get(picked.layer)?;
            let [lon, lat] = space.lon_lat(picked.point.xy());
            let on_sweep = layer.style.sweep().map(|sweep| sweep.cone.level_over([lon, lat]));
            let altitude =
                Altitude::new(picture.height.axis, on_sweep.unwrap_or(picture.height.level(picked.point.z)));
            // A surface's very edge can lie a rounding error into missing data.
            let isovalue =
                if let LayerStyle::Isosurface { value, .. } = layer.style { Some(value) } else { None };
            let value = picked.value.map(|value| layer.regions.whole.unscaled(value)).or(isovalue)?;
            Some(Pick { layer: layer.index, place: Place { lon, lat, altitude }, value })
        }
    }

    pub(super) fn answer_queries(&mut self) {
        self.resolver.cache.priority = crate::data::Priority::Query;
        self.findings = self.find();
        for mut query in std::mem::take(&mut self.queries) {
            if !query.is_complete {
                let scene = &mut query.scene;
                let size = self.screen_size();
                let completed = self.resolver.complete(scene, size, self.screen.covered_right);
                // Its own layers do not matter, but `latest` can be followed only once the indices have come.
                let has_view = scene.time.is_some() && scene.camera.distance_km.is_some();
                query.is_complete = completed != Err(Wait::Pending) || has_view && !scene.latest;
                if !query.is_complete {
                    self.queries.push(query);
                    continue;
                }
            }
            match self.answer(&mut query) {
                Err(Wait::Pending) => self.queries.push(query),
                Err(Wait::Failed(error)) => _ = query.answer.send(Err(error)),
                Ok(answer) => _ = query.answer.send(Ok(answer)),
            }
        }
    }

    fn answer(&mut self, query: &mut Query) -> Result<Answer, Wait> {
        let (Query { layer, question, scene, .. }, resolver) = (&*query, &mut self.resolver);
        let time = resolver.time_of(scene)?;
        if let Question::Value(_) = question {
            resolver.check_aloft(scene, layer)?;
        }
        let mut value = |layer: &Layer, place| Ok(Answer::Value(resolver.value(scene, layer, place)?.ok()));
        match *question {
            Question::Value(place) => value(layer, place),
            Question::ColorValue(place) => {
                layer.painter().map_or(Ok(Answer::Value(None)), |it| value(&it, place))
            }
            Question::Storm(place) => resolver.storm(scene, layer, place).map(Answer::Storm),
            Question::Profile(lon_lat) => resolver.profile(scene, layer, lon_lat).map(Answer::Profile),
            Question::Sounding(lon_lat) => {
                Ok(Answer::Sounding(resolver.sounding(scene, layer, lon_lat)?.into()))
            }
            Question::Cells => resolver.cells(scene, layer).map(Answer::Cells),
            Question::ModelMotion(lon_lat) => resolver.model_motion(scene, lon_lat, time).map(Answer::Motion),
            Question::Particles => {
                let shown =
                    self.shown.as_ref().map(|(frame, _)| frame.marks.clone()).zip(self.shown_camera());
                let Some((marks, camera)) = shown else { return Ok(Answer::Particles(Vec::new())) };
                let (Resolver { mark_cache, cache, .. }, work) =
                    (&mut self.resolver, marks.clone().particles(camera));
                Ok(Answer::Particles(Rc::unwrap_or_clone(mark_cache.make((marks, camera), cache, work)?)))
            }
            Question::Maximum | Question::Minimum => self.extreme(query, time),
        }
    }
}
