//! Compressed text.

use std::io::{self, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

pub fn pack(text: &str) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(text.as_bytes()).and_then(|()| gzip.finish()).expect("memory can be written")
}

pub(crate) fn unpack(bytes: &[u8]) -> io::Result<String> {
    io::read_to_string(GzDecoder::new(bytes))
}
