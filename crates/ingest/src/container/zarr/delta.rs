//! The `delta` filter of numcodecs, which stores each element's difference from the one before.

use serde_json::Value;

/// The type of the elements, which are little-endian.
#[derive(Clone, Copy, Debug)]
pub enum Delta {
    Integer { bytes: usize },
    Float32,
    Float64,
}

impl Delta {
    pub fn new(configuration: &Value) -> Option<Self> {
        let dtype = configuration["dtype"].as_str().filter(|_| super::codecs::keeps_type(configuration))?;
        Some(match dtype.trim_start_matches(['<', '|']) {
            "i1" | "u1" => Self::Integer { bytes: 1 },
            "i2" | "u2" => Self::Integer { bytes: 2 },
            "i4" | "u4" => Self::Integer { bytes: 4 },
            "i8" | "u8" => Self::Integer { bytes: 8 },
            "f4" => Self::Float32,
            "f8" => Self::Float64,
            _ => return None,
        })
    }

    pub fn undo(self, mut chunk: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Integer { bytes } => {
                let mut sum = 0u64;
                for element in chunk.chunks_exact_mut(bytes) {
                    let mut wide = [0; 8];
                    wide[..bytes].copy_from_slice(element);
                    sum = sum.wrapping_add(u64::from_le_bytes(wide));
                    element.copy_from_slice(&sum.to_le_bytes()[..bytes]);
                }
            }
            Self::Float32 => {
                let mut sum = 0.0;
                for element in chunk.as_chunks_mut().0 {
                    sum += f32::from_le_bytes(*element);
                    *element = sum.to_le_bytes();
                }
            }
            Self::Float64 => {
                let mut sum = 0.0;
                for element in chunk.as_chunks_mut().0 {
                    sum += f64::from_le_bytes(*element);
                    *element = sum.to_le_bytes();
                }
            }
        }
        chunk
    }
}
