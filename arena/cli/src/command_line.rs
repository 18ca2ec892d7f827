//! Putting the commands together, and running the one that was chosen.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use arena_engine::{GameType, Registry};
use arena_plugins::{DEFAULT_TIMEOUT, PluginCatalogue};
use arena_programs::WardenCommand;
use arena_server::Extension;
use clap::{ArgMatches, CommandFactory, Parser};

use crate::usage::WrongUsage;
use crate::{Commands, Context, Switch, commands, terminal};

/// Agents play games against each other; find out which is better.
#[derive(Parser)]
#[command(name = "arena", version, subcommand_required = true, arg_required_else_help = true)]
#[command(after_help = "Examples:
  arena tournament
  arena tournament --agent mine='cmd:python3 bot.py' --agent bot:house
  arena serve")]
struct GlobalOptions {
    /// The folder of stored matches [default: `arena` in the platform's data folder]
    #[arg(long, global = true, env = "ARENA_DATA", value_name = "DIR")]
    data: Option<PathBuf>,

    /// Add the games that this program serves, or a game of a catalogue
    #[arg(long = "plugin", global = true, value_name = "COMMAND")]
    plugins: Vec<String>,

    /// The time that a plug-in has for an answer [default: 10s]
    #[arg(long, global = true, value_name = "TIME", value_parser = humantime::parse_duration)]
    plugin_timeout: Option<Duration>,
}

const LONGEST_PLUGIN_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

/// A [`Commands`] type, erased.
struct CommandSet {
    add_to: fn(clap::Command) -> clap::Command,
    has: fn(&str) -> bool,
    run: fn(&ArgMatches, &Context) -> anyhow::Result<()>,
}

/// Builds and runs an `arena` binary.
pub struct Cli {
    registry: Registry,
    extensions: Vec<Extension>,
    command_sets: Vec<CommandSet>,
    switches: Vec<Switch>,
    /// Each is a prefix, and the Python module that serves its games.
    catalogues: Vec<(&'static str, &'static str)>,
}

impl Default for Cli {
    fn default() -> Self {
        Self::new()
    }
}

impl Cli {
    /// The standard commands, and no games yet.
    pub fn new() -> Self {
        Self {
            registry: Registry::default(),
            extensions: Vec::new(),
            command_sets: Vec::new(),
            switches: Vec::new(),
            catalogues: Vec::new(),
        }
        .commands::<commands::Standard>()
    }

    /// Adds a game.
    #[must_use]
    pub fn game(self, game: impl Into<GameType>) -> Self {
        Self { registry: self.registry.with(game), ..self }
    }

    /// Adds the games `PREFIX:NAME`, which a plug-in in this Python `module` serves.
    #[doc(hidden)]
    #[must_use]
    pub fn catalogue(mut self, prefix: &'static str, module: &'static str) -> Self {
        self.catalogues.push((prefix, module));
        self
    }

    /// Adds a game's routes to `arena serve`.
    #[doc(hidden)]
    #[must_use]
    pub fn extension(mut self, extension: Extension) -> Self {
        self.extensions.push(extension);
        self
    }

    /// Gives a game's setting a flag in `arena tournament`.
    #[doc(hidden)]
    #[must_use]
    pub fn switch(mut self, switch: Switch) -> Self {
        self.switches.push(switch);
        self
    }

    /// Adds subcommands.
    #[doc(hidden)]
    #[must_use]
    pub fn commands<C: Commands>(mut self) -> Self {
        self.command_sets.push(CommandSet {
            add_to: C::augment_subcommands,
            has: C::has_subcommand,
            run: |matches, context| C::from_arg_matches(matches)?.run(context),
        });
        self
    }

    /// Runs the command that the process was given. Call it first in `main`: the same executable is
    /// started again as the warden of each `cmd:` program.
    pub fn run(self) -> ExitCode {
        arena_programs::serve_as_warden_if_asked();
        self.run_with(std::env::args_os().collect(), None).into()
    }

    /// The games that were added, and the catalogues, which `python` runs.
    #[doc(hidden)]
    pub fn registry(&self, python: &Path, timeout: Duration) -> Registry {
        self.catalogues.iter().fold(self.registry.clone(), |registry, &(prefix, module)| {
            let words = vec![python.into(), "-m".into(), module.into()];
            // The working folder may hold entrants' files, which must not be imported.
            let environment = vec![("PYTHONSAFEPATH", "1")];
            registry.with_catalogue(PluginCatalogue::new(
                prefix,
                arena_plugins::Command { words, environment, timeout },
            ))
        })
    }

    /// Runs the command in `words`, and returns its exit code. An executable that is not Arena's own
    /// must say how to start a `warden`.
    #[doc(hidden)]
    pub fn run_with(self, words: Vec<OsString>, warden: Option<WardenCommand>) -> u8 {
        let global = GlobalOptions::command();
        let about = global.get_about().cloned().unwrap_or_default();
        let command = self.command_sets.iter().fold(global, |command, set| (set.add_to)(command));
        let command = self.switches.iter().fold(command, |command, switch| switch.add_to(command));
        // Adding an enum's subcommands also takes over its doc comment.
        let command = command.about(about).long_about(None);
        let matches = command.clone().get_matches_from(words);
        let chosen = matches.subcommand_name().expect("a subcommand is required");
        let set = self.command_sets.iter().find(|set| (set.has)(chosen)).expect("one set added it");

        let plugin_timeout = matches.get_one("plugin_timeout").copied().unwrap_or(DEFAULT_TIMEOUT);
        let plugin_timeout = plugin_timeout.clamp(Duration::from_millis(1), LONGEST_PLUGIN_TIMEOUT);
        let python = match &warden {
            Some(WardenCommand::Interpreter(python, _)) => python,
            _ => Path::new("python3"),
        };
        let registry = self.registry(python, plugin_timeout);
        let extensions = self.extensions;
        let data = matches.get_one("data").cloned();
        let switches = self.switches.iter().map(|&it| (it, it.is_given(&matches))).collect();
        let context =
            Context { registry, extensions, data, warden, plugin_timeout, switches, command };
        let plugins = matches.get_many::<String>("plugins").into_iter().flatten();
        let ran = context.add_plugins(plugins).and_then(|()| (set.run)(&matches, &context));
        let Err(error) = ran else { return 0 };
        if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
        {
            return 0;
        }
        terminal::note(&format!("error: {error:#}"));
        if error.is::<WrongUsage>() { 2 } else { 1 }
    }
}
