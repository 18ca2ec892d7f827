//! From a source to a program. The build runs in the jail's scratch folder, and what it leaves there comes
//! back as an archive that is trusted no more than the entrant's own.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arena_programs::{ENTRY_FOLDER, Ending, Jail, JailedProgram};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::{Files, Source};

/// How much of a build's output is kept. A compiler's first error is the one that matters.
const MAX_OUTPUT_BYTES: u64 = 16 * 1024;

pub struct Builder {
    pub jail: Arc<Jail>,
    /// Where each program gets a folder, for as long as it is in use.
    pub folder: PathBuf,
}

/// The operator's limits, which are the same on the server and on its workers.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BuildLimits {
    pub time: Duration,
    /// For the build, and for the program in each match.
    pub memory_bytes: u64,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    /// What is wrong with the entry, and what its build printed.
    #[error("{0}")]
    Entry(String),
    /// The machine failed, which says nothing of the entry.
    #[error("this machine cannot build entries: {0}")]
    Machine(String),
}

impl From<io::Error> for BuildError {
    fn from(error: io::Error) -> Self {
        Self::Machine(error.to_string())
    }
}

impl Builder {
    /// Returns the program, and what its build printed. The build runs only on `core`.
    pub async fn build(
        &self,
        source: Source,
        limits: BuildLimits,
        core: Option<usize>,
    ) -> Result<(JailedProgram, String), BuildError> {
        let Source { run, build, archive } = source;
        let files = off_thread(move || Files::unpack(&archive).map_err(io::Error::other)).await?;
        let (files, output) = match build {
            Some(command) => self.run_build(files, &command, limits, core).await?,
            None => (files, String::new()),
        };
        Ok((self.install(files, run, limits).await?, output))
    }

    async fn install(
        &self,
        files: Files,
        script: String,
        limits: BuildLimits,
    ) -> io::Result<JailedProgram> {
        let folder = TempDir::new_in(&self.folder)?;
        let folder = off_thread(move || files.write_to(folder.path()).map(|()| folder)).await?;
        Ok(JailedProgram {
            jail: self.jail.clone(),
            folder,
            script,
            memory_bytes: limits.memory_bytes,
        })
    }

    async fn run_build(
        &self,
        files: Files,
        command: &str,
        limits: BuildLimits,
        core: Option<usize>,
    ) -> Result<(Files, String), BuildError> {
        let command =
            shlex::try_quote(command).map_err(|error| BuildError::Entry(error.to_string()))?;
        let script = format!(
            "cp -R {ENTRY_FOLDER} \"$TMPDIR/build\" && cd \"$TMPDIR/build\" && sh -c {command} >&2 && \
             exec tar --create --dereference --hard-dereference --file - ."
        );
        let builder = self.install(files, script, limits).await?;
        let (stdin, _) = io::pipe()?;
        let (stdout, its_stdout) = io::pipe()?;
        let (mut stderr, its_stderr) = io::pipe()?;
        let mut running =
            builder.start(0, core, [stdin.into(), its_stdout.into(), its_stderr.into()])?;
        running.set_turn(true);
        let built = spawn_blocking(move || {
            let files = Files::of_tar(&stdout)?;
            // tar pads its archive, and would fail if it could not.
            io::copy(&mut &stdout, &mut io::sink())?;
            Ok::<_, crate::FilesError>(files)
        });
        let output = spawn_blocking(move || {
            let mut kept = Vec::new();
            stderr.by_ref().take(MAX_OUTPUT_BYTES).read_to_end(&mut kept)?;
            if io::copy(&mut stderr, &mut io::sink())? > 0 {
                kept.extend(b"\n[later output was dropped]");
            }
            io::Result::Ok(String::from_utf8_lossy(&kept).trim_end().to_owned())
        });
        let ending = timeout(limits.time, running.ending()).await;
        // This ends a build that is still running, and so closes its pipes.
        drop(running);
        let output = output.await.map_err(io::Error::from)??;
        let problem = match (ending, built.await.map_err(io::Error::from)?) {
            (Ok(Ending::Succeeded), Ok(files)) => return Ok((files, output)),
            (Ok(ending @ (Ending::NotStarted(_) | Ending::WardenLost(_))), _) => {
                return Err(BuildError::Machine(format!("the jail {ending}")));
            }
            (Err(_), _) => format!("The build did not end within {:?}.", limits.time),
            (Ok(Ending::Succeeded | Ending::Exited(_)), Err(why)) => {
                format!("What the build made cannot be kept: {why}.")
            }
            (Ok(ending), _) => format!("The build {ending}."),
        };
        Err(BuildError::Entry(format!("{problem}\n{output}").trim_end().into()))
    }
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    spawn_blocking(work).await?
}
