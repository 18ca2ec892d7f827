//! What the programs of one command have in common.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use crate::warden;

pub struct Surroundings {
    pub warden: WardenCommand,
    pub data_folders: Vec<PathBuf>,
    /// Files and folders that no confined program may read, such as the store.
    pub secret_files: Vec<PathBuf>,
}

/// How a warden is started.
#[derive(Clone, Debug)]
pub enum WardenCommand {
    /// An executable that begins with [`crate::serve_as_warden_if_asked`].
    Executable(PathBuf),
    /// An interpreter, whose arguments have it load Arena and call [`crate::serve_as_warden`].
    Interpreter(PathBuf, Vec<OsString>),
}

impl WardenCommand {
    /// This very executable, even if its file is replaced meanwhile.
    pub fn this_executable() -> io::Result<Self> {
        let is_linux = cfg!(target_os = "linux");
        Ok(Self::Executable(if is_linux {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        }))
    }

    pub(crate) fn command(&self) -> Command {
        let (Self::Executable(executable) | Self::Interpreter(executable, _)) = self;
        let mut command = Command::new(executable);
        match self {
            Self::Executable(_) => command.arg0(warden::NAME),
            Self::Interpreter(_, arguments) => command.args(arguments),
        };
        command
    }
}
