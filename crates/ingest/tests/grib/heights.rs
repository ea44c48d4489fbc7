//! Heights above the ground, whose values are the height plus the point's index.

use skybrick_field::Plane;
use skybrick_ingest::{
    Remark,
    assemble::{Contents, Field, gather, place},
};

use super::{messages, open};

const HEIGHTS: &[u8] = include_bytes!("heights.grib");

fn placed(bytes: &[u8]) -> (Vec<Field>, Vec<Remark>) {
    let mut contents = Contents::default();
    contents.add("heights.grib", open(bytes));
    place(&gather(contents.parts, &[]).unwrap(), &[]).unwrap()
}

fn names(fields: &[Field]) -> Vec<String> {
    let name = |Field { label, .. }: &Field| format!("{}@{}", label.variable.name, label.level_type);
    fields.iter().map(|field| name(field).replace("heightAboveGround", "")).collect()
}

#[test]
fn both_editions_give_a_volume_beside_the_fields_near_the_ground() {
    let (fields, waiting) = placed(HEIGHTS);
    assert_eq!(waiting, []);
    assert_eq!(
        names(&fields),
        ["10u@:10", "2t@:2", "h@surface", "t@", "t@:10", "t@:100", "u@", "u@:100", "u@:2"]
    );
    for volume in [&fields[3], &fields[6]] {
        let at_point_5 = |planes: Vec<_>| planes.into_iter().map(|Plane { values, .. }| values[5]);
        assert!(at_point_5(volume.values.read(0..4).unwrap()).eq([15.0, 105.0, 505.0, 1005.0]));
        assert!(at_point_5(volume.positions().read(0..4).unwrap()).eq([315.0, 405.0, 805.0, 1305.0]));
    }
}

#[test]
fn a_repeated_message_is_one_more_flat_field() {
    let mut repeat = messages(HEIGHTS)[2].to_vec();
    let last_value = repeat.len() - 5;
    repeat[last_value] ^= 0x80;
    let (fields, _) = placed(&[HEIGHTS, &repeat].concat());
    assert!(names(&fields).contains(&"10u_2@:10".into()));
    assert!(fields.iter().all(|field| field.values.read(0..field.values.count()).is_ok()));
}
