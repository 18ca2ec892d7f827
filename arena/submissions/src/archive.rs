//! Reading and writing archives.

use std::io::{self, Cursor, Read};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use tar::EntryType;
use zip::ZipArchive;

use crate::files::{MAX_FILES, MAX_MIB, checked_path};
use crate::{Files, FilesError};

/// The longest tar stream: its files, and ample room for their headers. Headers alone could expand for ever.
const MAX_TAR_BYTES: u64 = (MAX_MIB << 20) + 4096 * MAX_FILES as u64;

impl Files {
    /// Reads a zip, a tar or a gzipped tar.
    pub(crate) fn unpack(archive: &[u8]) -> Result<Self, FilesError> {
        match archive {
            [b'P', b'K', 3 | 5, 4 | 6, ..] => Self::of_zip(archive),
            [0x1f, 0x8b, ..] => Self::of_tar(MultiGzDecoder::new(archive)),
            _ => Self::of_tar(archive),
        }
    }

    pub(crate) fn of_tar(stream: impl Read) -> Result<Self, FilesError> {
        let mut files = Self::default();
        let mut archive = tar::Archive::new(stream.take(MAX_TAR_BYTES));
        let read = archive.entries()?.try_for_each(|entry| {
            let entry = entry?;
            let path = entry.path_bytes().into_owned();
            match entry.header().entry_type() {
                EntryType::Regular => files.add(&path, entry),
                // `git archive` writes such a header.
                EntryType::Directory | EntryType::XGlobalHeader => checked_path(&path).map(drop),
                _ => Err(FilesError::NotPlain(checked_path(&path)?)),
            }
        });
        if archive.into_inner().limit() == 0 {
            Err(FilesError::TooLarge)
        } else {
            read.map(|()| files)
        }
    }

    fn of_zip(archive: &[u8]) -> Result<Self, FilesError> {
        let mut files = Self::default();
        let mut archive = ZipArchive::new(Cursor::new(archive)).map_err(io::Error::from)?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(io::Error::from)?;
            let path = checked_path(entry.name().map_err(io::Error::from)?.as_bytes())?;
            if entry.is_symlink() {
                return Err(FilesError::NotPlain(path));
            } else if !entry.is_dir() {
                files.add(path.as_bytes(), entry)?;
            }
        }
        Ok(files)
    }

    /// The files as a gzipped tar.
    pub fn pack(&self) -> Vec<u8> {
        let pack = || {
            let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
            for (path, contents) in self.iter() {
                let mut header = tar::Header::new_gnu();
                header.set_size(contents.len() as u64);
                header.set_mode(0o755);
                archive.append_data(&mut header, path, contents)?;
            }
            archive.into_inner()?.finish()
        };
        pack().expect("memory can be written, and the paths are checked")
    }
}
