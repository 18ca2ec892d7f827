//! Settings of a game that have a flag of their own in `arena tournament`.

use anyhow::{Result, ensure};
use arena_core::Settings;
use arena_engine::Registry;
use arena_tournament::GameSpec;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::wrong_usage;

const COMMAND: &str = "tournament";

/// A setting that is true or false. Its flag, or its key at the top of a tournament file, turns it on in every
/// game that has it.
#[derive(Clone, Copy)]
pub struct Switch {
    /// The name of the setting.
    pub key: &'static str,
    /// The flag, without its dashes.
    pub flag: &'static str,
    /// What `--help` says of it.
    pub help: &'static str,
}

impl Switch {
    pub(crate) fn add_to(self, command: Command) -> Command {
        let flag = Arg::new(self.key).long(self.flag).help(self.help).action(ArgAction::SetTrue);
        command.mut_subcommand(COMMAND, |it| it.arg(flag.conflicts_with_all(["resume", "show"])))
    }

    pub(crate) fn is_given(self, matches: &ArgMatches) -> bool {
        matches.subcommand_matches(COMMAND).is_some_and(|matches| matches.get_flag(self.key))
    }
}

pub(crate) fn turn_on(key: &str, games: &mut [GameSpec], registry: &Registry) -> Result<()> {
    let setting = Settings::from_iter([(key.to_owned(), true.into())]);
    let has_it = |game: &&mut GameSpec| {
        let game = registry.get(&game.name);
        game.is_ok_and(|game| game.set_up(&setting, game.manifest().default_seats).is_ok())
    };
    let changed = games.iter_mut().filter(has_it).map(|game| game.config.extend(setting.clone()));
    ensure!(changed.count() > 0, wrong_usage(format!("none of these games has the setting {key}")));
    Ok(())
}
