//! Takes GRIB2 messages apart, and puts them together.

/// The sections of a GRIB2 message, by their numbers.
pub fn sections(message: &[u8]) -> [Vec<u8>; 8] {
    let (mut sections, mut rest) = (<[Vec<u8>; 8]>::default(), &message[16..]);
    while rest != b"7777" {
        let len = u32::from_be_bytes(rest[..4].try_into().unwrap());
        let section = rest.split_off(..len as usize).unwrap();
        sections[usize::from(section[4])] = section.into();
    }
    sections
}

pub fn section(number: u8, body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 5).to_be_bytes()[..], &[number], body].concat()
}

pub fn message(sections: &[&[u8]]) -> Vec<u8> {
    let body = sections.concat();
    [b"GRIB\0\0\0\x02", &(body.len() as u64 + 20).to_be_bytes()[..], &body, b"7777"].concat()
}

pub fn joined(sections: &[Vec<u8>; 8]) -> Vec<u8> {
    message(&sections.each_ref().map(Vec::as_slice))
}

/// Gives a field without a bitmap another size.
pub fn resize(sections: &mut [Vec<u8>; 8], [nx, ny]: [u32; 2]) {
    for (section, at, number) in [(3, 6, nx * ny), (3, 30, nx), (3, 34, ny), (5, 5, nx * ny)] {
        sections[section][at..at + 4].copy_from_slice(&number.to_be_bytes());
    }
}
