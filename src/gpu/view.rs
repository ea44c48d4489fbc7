//! The camera as the shaders see it.

use glam::{DMat3, DMat4, DVec2, DVec3, Mat4, Vec3, Vec4};

use crate::world::{camera::Camera, space::Rect};

uniform! {
    /// `View` in `view.wgsl`, which explains its members.
    pub struct ViewUniform {
        clip_from_world: [f32; 16],
        directions: [[f32; 4]; 3],
        eye: [f32; 4],
        spread: [f32; 4],
        light: [f32; 3],
        near: f32,
        size: [f32; 2],
        pixel_width: [f32; 2],
    }
}

fn columns(matrix: DMat3) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|n| matrix.col(n).as_vec3().extend(0.0).into())
}

impl ViewUniform {
    /// The part `pixels` of the camera's picture, drawn at `size`.
    pub fn new(camera: &Camera, pixels: Rect, size: [usize; 2]) -> Self {
        let size = DVec2::from(size.map(|side| side as f64));
        let (scale, zoom) = (pixels.size() / size, camera.size / pixels.size());
        let pixel_from_drawn = DMat3::from_cols(
            DVec3::new(1.0, pixels.low.x, pixels.low.y),
            DVec3::Y * scale.x,
            DVec3::Z * scale.y,
        );
        let centre = (pixels.centre() / camera.size * 2.0 - 1.0) * DVec2::new(1.0, -1.0);
        let crop = DMat4::from_scale(zoom.extend(1.0)) * DMat4::from_translation(-centre.extend(0.0));
        let [right, _, forward] = camera.axes();
        Self {
            clip_from_world: (crop * camera.clip_from_world()).as_mat4().to_cols_array(),
            eye: camera.eye().as_vec3().extend(0.0).into(),
            spread: [0.0; 4],
            directions: columns(camera.directions() * pixel_from_drawn),
            // From above the viewer's left shoulder, wherever the camera turns.
            light: (DVec3::Z * 0.7 - right * 0.6 - forward * 0.4).normalize().as_vec3().into(),
            near: camera.near() as f32,
            size: size.as_vec2().into(),
            pixel_width: [0.0, (camera.pixel_angle() * scale.y) as f32],
        }
    }

    /// With each ray moved by so many pixels.
    pub fn jittered(mut self, [x, y]: [f32; 2]) -> Self {
        let [base, per_x, per_y] = self.directions.map(Vec4::from);
        self.directions[0] = (base + per_x * x + per_y * y).into();
        let shift = Mat4::from_translation(Vec3::new(-2.0 * x / self.size[0], 2.0 * y / self.size[1], 0.0));
        self.clip_from_world = (shift * Mat4::from_cols_array(&self.clip_from_world)).to_cols_array();
        self
    }

    pub fn clip_from_world(&self) -> DMat4 {
        DMat4::from_cols_array(&self.clip_from_world.map(f64::from))
    }

    pub fn eye(&self) -> DVec3 {
        Vec4::from(self.eye).truncate().as_dvec3()
    }

    /// The direction of the middle ray.
    pub fn forward(&self) -> DVec3 {
        let [base, per_x, per_y] = self.directions.map(|column| Vec4::from(column).truncate());
        (base + (per_x * self.size[0] + per_y * self.size[1]) / 2.0).as_dvec3()
    }

    /// A pixel's width at unit distance.
    pub fn pixel_angle(&self) -> f64 {
        self.pixel_width[1].into()
    }

    pub fn is_from_above(&self) -> bool {
        self.near == 0.0
    }

    /// Parallel rays straight down from `top_z` onto `rect`, whose low corner is the first pixel.
    pub fn from_above(rect: Rect, top_z: f64, size: [usize; 2]) -> Self {
        let step = rect.size() / DVec2::from(size.map(|side| side as f64));
        Self {
            clip_from_world: (DMat4::from_scale((DVec2::new(2.0, -2.0) / rect.size()).extend(0.0))
                * DMat4::from_translation(-rect.centre().extend(0.0)))
            .as_mat4()
            .to_cols_array(),
            eye: rect.low.extend(top_z * 1.01).as_vec3().extend(0.0).into(),
            spread: step.as_vec2().extend(0.0).extend(0.0).into(),
            directions: columns(DMat3::from_cols(DVec3::NEG_Z, DVec3::ZERO, DVec3::ZERO)),
            light: [0.0, 0.0, 1.0],
            size: size.map(|side| side as f32),
            // A shadow needs no precise depth.
            pixel_width: [(4.0 * step.max_element()) as f32, 0.0],
            ..Self::default()
        }
    }
}
