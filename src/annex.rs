//! The code that a plain view of a model's fields does without. `docs/modules.md` lists it.
//!
//! A page's build has the feature `split`. All that is reached only through [`Annex`] then moves into
//! a file of its own, which is fetched once [`Library::annex`] is asked for it. A direct call of one
//! of these functions from outside the annex works too, but brings it back into every download.

use std::rc::Rc;

use skybrick_bricks::{LoadedField, Region, Variable};
use skybrick_field::{Missing, Place, Time, VerticalAxis};

use crate::{
    Device, Label, Layer, LayerStatus, Scene, Texture, Viewer,
    computed::{Ensemble, Members, Recipe, measure_scales},
    error::Wait,
    marks::{
        Marks,
        drawing::{Drawing, Page},
        survey::Survey,
    },
    picture::Picture,
    relief::Relief,
    render::{
        Shot, Staged,
        display::Bounds,
        ground::Ground,
        lines::Sheet,
        marks::MarkLines,
        members::{EnsembleUniform, MemberTexture},
        sweep_bounds::sweep_bounds,
        sweep_tables::SweepUniform,
        tables::Tables,
        terrain::Terrain,
        view::ViewUniform,
    },
    scene::MAX_LAYERS,
    space::{Height, Rect},
    stream::{Field, Job, Library, Plan, Polar, Window},
    viewer::{Answer, Query, Resolver, Setting},
};
#[cfg(target_arch = "wasm32")]
use {
    crate::{Palette, Section, marks::barb},
    glam::DVec2,
    skybrick_bricks::to_json,
};

/// Makes a table of functions, and a method that calls each.
macro_rules! entries {
    ($($(#[$only:meta])? fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? = $function:expr;)*) => {
        pub struct Annex {
            $($(#[$only])? $name: fn($($type),*) $(-> $result)?,)*
        }

        static ANNEX: Annex = Annex { $($(#[$only])? $name: $function,)* };

        impl Annex {
            $($(#[$only])? pub fn $name(&self, $($argument: $type),*) $(-> $result)? {
                (self.$name)($($argument),*)
            })*
        }
    };
}

type Stage<'a> = (&'a Ground, Rect);

entries! {
    // Computed fields
    fn complete_computed(resolver: &mut Resolver, scene: &Scene, layer: &mut Layer, height: Height)
        -> Result<(), Wait> = Resolver::complete_computed;
    fn statistic(resolver: &mut Resolver, scene: &Scene, layer: &Layer, source: (usize, &Variable), time: Time, axis: Option<VerticalAxis>)
        -> Result<Field, Wait> = Resolver::statistic;
    fn difference(resolver: &mut Resolver, scene: &Scene, layer: &Layer, variable: &Variable, field: Field, id: &String)
        -> Result<Field, Wait> = Resolver::difference;
    fn lifted(resolver: &mut Resolver, scene: &Scene, layer: &Layer, field: &Field)
        -> Result<Field, Wait> = Resolver::lifted;
    fn tropopause(library: &mut Library, vorticity: &Field, pvu: f64, theta: Option<&Field>)
        -> Field = Library::tropopause;
    fn load_computed(library: &mut Library, field: &Field, recipe: &Recipe, region: Region)
        -> Result<LoadedField, Wait> = Library::load_computed;
    fn measure_scales(field: &mut LoadedField) = measure_scales;
    fn sample_members(library: &mut Library, ensemble: &Rc<Ensemble>, lon_lat: [f64; 2], position: f64)
        -> Result<Result<f64, Missing>, Wait>
        = |library, ensemble, at, position| Ok(Members::over(library, ensemble, &[at], [position; 2])?.sample(at, position));
    fn surveys(resolver: &mut Resolver, setting: Setting, layer: &Layer, field: &Field)
        -> Result<Vec<Rc<Survey>>, Wait> = Resolver::surveys;
    fn member_texture(earlier: Option<MemberTexture>, device: &Device, picture: &Picture)
        -> Option<MemberTexture> = MemberTexture::of;
    fn member_uniforms(members: &MemberTexture, staged: Staged) -> [EnsembleUniform; MAX_LAYERS] = MemberTexture::uniforms;

    // Questions beyond a value
    fn extreme(viewer: &mut Viewer, query: &mut Query, time: Time) -> Result<Answer, Wait> = Viewer::extreme;
    fn profile(resolver: &mut Resolver, scene: &Scene, layer: &Layer, lon_lat: [f64; 2])
        -> Result<Answer, Wait> = |resolver, scene, layer, at| resolver.profile(scene, layer, at).map(Answer::Profile);
    fn storm(resolver: &mut Resolver, scene: &Scene, layer: &Layer, place: Place)
        -> Result<Answer, Wait> = |resolver, scene, layer, at| resolver.storm(scene, layer, at).map(Answer::Storm);

    // Marks
    fn add_marks(resolver: &mut Resolver, setting: Setting, time: Time, picture: &Picture, statuses: &mut [LayerStatus], marks: &mut Marks)
        -> Result<(), Wait> = Resolver::add_marks;
    fn add_labels(drawing: &Drawing, page: &Page, placed: &mut Vec<Label>) = Drawing::add_labels;
    fn mark_lines(earlier: Option<MarkLines>, device: &Device, shot: &Shot, relief: Option<&Rc<Relief>>)
        -> Option<MarkLines> = MarkLines::of;
    fn draw_marks(marks: &MarkLines, device: &Device, pass: &mut wgpu::RenderPass, sheet: &Sheet) = MarkLines::draw;

    // Terrain
    fn terrain(earlier: Option<Terrain>, device: &Device, relief: &Rc<Relief>, ground: &Ground)
        -> Terrain = Terrain::of;
    fn draw_terrain(terrain: &Terrain, device: &Device, pass: &mut wgpu::RenderPass, sheet: &Sheet, stage: Stage, shadows: Option<&Texture>)
        = Terrain::draw;
    fn hide_by_terrain(terrain: &Terrain, device: &Device, pass: &mut wgpu::RenderPass, view: &ViewUniform, stage: Stage)
        = Terrain::hide;

    // Polar volumes
    fn polar(source: &Field, field: &LoadedField, plan: &Plan) -> Option<Polar> = Polar::of;
    fn add_sweeps(tables: &mut Tables, window: &Window) -> SweepUniform = Tables::add_sweeps;
    fn gather_bounds(window: Rc<Window>) -> Job<Option<Bounds>> = |window| Job::new(async move { sweep_bounds(&window).await });

    // The page's own drawings, and its files
    #[cfg(target_arch = "wasm32")]
    fn section_chart(section: &Section, size: DVec2) -> String = |section, size| to_json(&section.chart(size));
    #[cfg(target_arch = "wasm32")]
    fn section_fill(section: &Section, size: [usize; 2], scale: f64) -> Vec<[u8; 4]> = Section::fill;
    #[cfg(target_arch = "wasm32")]
    fn section_place(section: &Section, shares: DVec2) -> String
        = |section, shares| to_json(&(section.place(shares), section.gap(shares)));
    #[cfg(target_arch = "wasm32")]
    fn barb(wind: [f64; 2], lat: f64) -> Vec<[DVec2; 2]> = barb::glyph;
    #[cfg(target_arch = "wasm32")]
    fn parse_pal(text: &str) -> Result<Palette, String> = Palette::from_pal;
}

impl Annex {
    pub const FILE: &str = "skybrick-annex.wasm";

    /// `None` until a page has fetched it.
    pub fn linked() -> Option<&'static Self> {
        #[cfg(feature = "split")]
        return split::LINKED.get().copied();
        #[cfg(not(feature = "split"))]
        Some(&ANNEX)
    }

    /// For work on something that was made only after the annex had come.
    pub fn get() -> &'static Self {
        Self::linked().expect("the annex has been waited for")
    }
}

/// `wasm-split-cli` knows this import and this export by their names, and joins them. All that only
/// the export reaches goes into the second file.
#[cfg(feature = "split")]
#[expect(unsafe_code)]
mod split {
    use std::{ffi::c_void, sync::OnceLock};

    use super::{ANNEX, Annex};

    pub static LINKED: OnceLock<&'static Annex> = OnceLock::new();

    #[unsafe(export_name = "__wasm_split_00annex00_export_00000000000000000000000000000000")]
    extern "C" fn export() -> *const c_void {
        (&raw const ANNEX).cast()
    }

    #[link(wasm_import_module = "__wasm_split_placeholder__")]
    unsafe extern "C" {
        #[link_name = "__wasm_split_00annex00_import_00000000000000000000000000000000"]
        fn import() -> *const c_void;
    }

    /// The page has instantiated the annex on this module's memory and table.
    #[wasm_bindgen::prelude::wasm_bindgen(js_name = linkAnnex)]
    pub fn link_annex() {
        // SAFETY: this calls `export`, or traps if the page has not.
        _ = LINKED.set(unsafe { &*import().cast() });
    }
}
