//! Making a field of programs ready to run, each apart from the others.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::command::{CommandLine, existing, is_code};
use crate::environment::{self, Environment};
use crate::version::Version;
use crate::view::{self, Secrets};
use crate::warden::Orders;
use crate::{Grants, Running, Stamps, Surroundings, WardenCommand, installations, kernel};

/// A program as the operator entered it.
pub struct Applicant<'a> {
    pub command: &'a str,
    pub grants: &'a Grants,
    pub is_trusted: bool,
}

/// Why the applicant with this index cannot be run as it was entered.
#[derive(Debug)]
pub enum Refusal {
    CannotConfine(usize, String),
    BadGrant(usize, String),
    NoWorkingFolder(io::Error),
}

/// A program that is ready to be started any number of times.
#[derive(Debug)]
pub struct Program {
    command: CommandLine,
    version: Version,
    /// The stamps that the files had when they last gave the version's digest.
    verified: Mutex<Stamps>,
    warden: WardenCommand,
    environment: Environment,
    /// The warden's [`Orders`], as a line of JSON.
    orders: String,
    is_confined: bool,
}

/// Returns a program for each applicant, which runs in the current folder.
pub fn prepare(
    applicants: &[Applicant<'_>],
    surroundings: &Surroundings,
) -> Result<Vec<Program>, Refusal> {
    let working_folder = std::env::current_dir().map_err(Refusal::NoWorkingFolder)?;
    let read = |applicant: &Applicant<'_>| CommandLine::read(applicant.command, &working_folder);
    let mut commands: Vec<_> = applicants.iter().map(read).collect();

    // Naming a file in a rival's folder does not make it one's own.
    let folders = commands.iter().filter(|command| command.entry_point.is_some());
    let owned = Secrets::new(surroundings, folders.map(|command| command.folder.clone()).collect());
    for CommandLine { arguments, folder, .. } in &mut commands {
        arguments.retain(|path| folder.starts_with(path) || owned.can_be_named(path, folder));
    }
    let places_of = |(command, applicant): (&CommandLine, &Applicant<'_>)| {
        let writable = existing(&applicant.grants.writable);
        command.places().map(Path::to_owned).chain(writable).collect::<Vec<_>>()
    };
    let places: Vec<_> = commands.iter().zip(applicants).map(places_of).collect();

    let mut programs = Vec::new();
    for (index, (command, applicant)) in commands.into_iter().zip(applicants).enumerate() {
        let rivals = places.iter().flatten().filter(|place| !places[index].contains(place));
        let secrets = Secrets::new(surroundings, rivals.cloned().collect());
        let (confinement, environment) = if applicant.is_trusted {
            (None, environment::of_trusted_program())
        } else {
            kernel::check_support().map_err(|why| Refusal::CannotConfine(index, why))?;
            let confinement =
                view::confinement(&command, applicant.grants, &secrets, &working_folder);
            let confinement = confinement.map_err(|why| Refusal::BadGrant(index, why))?;
            (Some(confinement), environment::of_confined_program(applicant.grants))
        };
        // A data file that a program can write is its memory, not its version.
        let can_write = |path: &Path| {
            let mut writable = confinement.iter().flat_map(|confinement| &confinement.writable);
            applicant.is_trusted || writable.any(|folder| path.starts_with(folder))
        };
        let counts = |path: &Path| {
            !secrets.is_secret(path) && (path.is_dir() || is_code(path) || !can_write(path))
        };
        let elsewhere = loads_from(applicant, &command, &secrets, &working_folder);
        let version = Version::of(&command, &elsewhere, &counts);
        let orders = Orders { words: command.words.clone(), confinement };
        programs.push(Program {
            orders: serde_json::to_string(&orders).expect("its paths are Unicode") + "\n",
            verified: Mutex::default(),
            warden: surroundings.warden.clone(),
            is_confined: !applicant.is_trusted,
            command,
            version,
            environment,
        });
    }
    Ok(programs)
}

/// Where a program may load files from, besides its own folder.
fn loads_from(
    applicant: &Applicant<'_>,
    command: &CommandLine,
    secrets: &Secrets,
    working_folder: &Path,
) -> Vec<PathBuf> {
    let mut places = installations::import_folders(command);
    places.extend(existing(&applicant.grants.readable));
    // A compiled program names its sources, but does not load them.
    let is_script = command.entry_point.as_ref().is_some_and(|path| path.extension().is_some());
    if applicant.is_trusted && is_script && command.folder.starts_with(working_folder) {
        places.push(working_folder.to_owned());
    }
    // From the home folder or the root, common words would lead all over the disk.
    places.retain(|place| !secrets.is_shared(place));
    places
}

impl Program {
    /// `streams` are its stdin, stdout and stderr.
    pub fn start(&self, seed: u32, streams: [OwnedFd; 3]) -> io::Result<Running> {
        let seed = ("ARENA_AGENT_SEED".into(), seed.to_string().into());
        let environment = self.environment.iter().cloned().chain([seed]);
        let mut warden = self.warden.command();
        warden.env_clear().envs(environment);
        Running::start(warden, &self.orders, streams)
    }

    pub fn is_confined(&self) -> bool {
        self.is_confined
    }

    /// The digest of its command and files, as they were when it was prepared.
    pub fn version(&self) -> &str {
        &self.version.digest
    }

    /// The names of the files that make its version.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.version.files.values().map(String::as_str)
    }

    /// The stamps of its files if those still make its version, and otherwise `None`.
    pub fn stamps_if_unchanged(&self) -> Option<Stamps> {
        let mut verified = self.verified.lock().unwrap_or_else(PoisonError::into_inner);
        let stamps = self.version.stamps();
        if stamps != *verified && self.version.digest_now(&self.command) != self.version.digest {
            return None;
        }
        *verified = stamps.clone();
        Some(stamps)
    }
}
