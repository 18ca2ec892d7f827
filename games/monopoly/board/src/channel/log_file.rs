//! Reading a log, to its end or for as long as it grows.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Heard, Reports, Splitter};

const POLL_EVERY: Duration = Duration::from_millis(200);

pub(crate) struct LogFile {
    file: File,
    /// Where to look for more at the end.
    followed: Option<PathBuf>,
}

impl LogFile {
    /// `-` is standard input, which ends when it is closed.
    pub(crate) fn open(path: &Path, follow: bool) -> io::Result<Self> {
        if path == Path::new("-") {
            let file = io::stdin().as_fd().try_clone_to_owned()?.into();
            return Ok(Self { file, followed: None });
        }
        let file = File::open(path)?;
        if file.metadata()?.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        Ok(Self { file, followed: follow.then(|| path.to_owned()) })
    }

    /// Blocks until the log ends, or nobody takes the reports.
    pub(crate) fn read(mut self, reports: &Reports) -> io::Result<()> {
        let mut splitter = Splitter::default();
        let mut buffer = vec![0; 64 << 10];
        let report = |heard| reports.blocking_send(heard).is_ok();
        let mut is_there = true;
        report(Heard::Listening(is_there));
        while !reports.is_closed() {
            let count = self.file.read(&mut buffer)?;
            if count > 0 {
                report(Heard::LogLines(splitter.lines(&buffer[..count])));
            } else if self.followed.is_none() {
                report(Heard::LogLines(splitter.lines(b"\n")));
                break;
            } else if let Some(successor) = self.successor()? {
                (self.file, splitter) = (successor, Splitter::default());
                report(Heard::NewLog);
            } else {
                if self.followed.as_deref().is_some_and(Path::is_file) != is_there {
                    is_there = !is_there;
                    report(Heard::Listening(is_there));
                }
                std::thread::sleep(POLL_EVERY);
            }
        }
        Ok(())
    }

    /// The file that has taken this one's place, or this one afresh if it was cut short.
    fn successor(&mut self) -> io::Result<Option<File>> {
        let Some(path) = &self.followed else { return Ok(None) };
        // During a rotation there is a moment with no file.
        let Some(named) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else {
            return Ok(None);
        };
        let is_new = named.ino() != self.file.metadata()?.ino()
            || named.len() < self.file.stream_position()?;
        Ok(is_new.then(|| File::open(path).ok()).flatten())
    }
}
