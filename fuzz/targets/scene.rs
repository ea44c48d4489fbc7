//! Scenes as JSON and in links, and GR colour tables.

#![no_main]

use skybrick_viewer::{Palette, Scene};

const SCENES: [&str; 2] = [
    r##"{"time":"2031-11-15T18:00:00Z","member":3,"vertical":{"axis":"pressure","range":[1050,100],"exaggeration":170},
"camera":{"lon":-5.1,"lat":50.4,"distance_km":6012.5,"heading":312,"pitch":40},"units":{"speed":"kt","temperature":"C"},
"path":[[-20.3,44.1],[3.8,51.6]],"sounding":{"lon":8.5,"lat":50},"layers":[{"type":"isosurface","variable":"pv","value":2,
"color":"#e69632","opacity":0.8,"color_by":"t","palette":"spectral","range":[290,350],"clip":{"plane":{"lon":4,"lat":49,"facing":132}}}]}"##,
    r##"{"version":1,"datasets":{"b":"../b/"},"layers":[{"type":"volume","variable":"r","statistic":"mean",
"palette":[[0,"#000000"],[9,"#ffffff"]],"opacity":[[80,0],[100,0.6]],"where":{"variable":"t","range":[253,273]}},
{"type":"slice","variable":"w","dataset":"b","axis":"path","interval":5}]}"##,
];
const TABLE: &str = "Units: KTS\nScale: 2\nOffset: 1\nRF: 120 0 130\nColor: 10 0 0 16 0 0 32 ; note\r\n\
    Color4: 20 0 48 0 128\nSolidColor: 30 64 0 0\nSolidColor4: 40 80 0 0 255\n";

fn seeds() -> impl Iterator<Item = String> {
    let links = SCENES.map(|json| format!("page#a=1&{}", Scene::from_json(json).unwrap().to_fragment()));
    SCENES.into_iter().chain([TABLE]).map(String::from).chain(links)
}

fn draw(palette: &Palette) {
    _ = (palette.legend(), [0.0, 0.3, 1.0].map(|share| palette.at(share)));
}

libfuzzer_sys::fuzz_target!(init: skybrick_fuzz::start(seeds), |bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    _ = Palette::from_pal(&text).inspect(draw);
    if let Ok(scene) = Scene::from_link(&text).unwrap_or_else(|| Scene::from_json(&text)) {
        scene.layers().iter().filter_map(|layer| layer.palette.as_ref()).for_each(draw);
        assert_eq!(Scene::from_link(&scene.to_fragment()), Some(Ok(scene)));
    }
});
