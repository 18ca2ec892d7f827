//! Compressed text.

use std::io::{self, BufWriter, Read};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

/// JSON is written in many small pieces, and the compressor is slow to take each.
const BUFFER_BYTES: usize = 32 * 1024;

pub type Packer = BufWriter<GzEncoder<Vec<u8>>>;

/// Compresses whatever `write` writes.
pub fn pack<E: From<io::Error>>(
    write: impl FnOnce(&mut Packer) -> Result<(), E>,
) -> Result<Vec<u8>, E> {
    let encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let mut packer = BufWriter::with_capacity(BUFFER_BYTES, encoder);
    write(&mut packer)?;
    Ok(packer.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?)
}

pub fn pack_json(value: &(impl serde::Serialize + ?Sized)) -> Vec<u8> {
    let write = |packer: &mut Packer| serde_json::to_writer(packer, value).map_err(io::Error::from);
    pack(write).expect("our types are plain JSON, and memory can be written")
}

pub fn unpack(bytes: &[u8]) -> impl Read {
    GzDecoder::new(bytes)
}
