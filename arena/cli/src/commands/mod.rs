//! The commands that every `arena` binary has.

mod games;
mod list;
mod options;
mod play;
mod replay;
mod tournament;

use clap::Subcommand;

use crate::{Commands, Context};

#[derive(Subcommand)]
pub(crate) enum Standard {
    Games(games::Games),
    Play(play::Play),
    Tournament(tournament::Tournament),
    List(list::List),
    Replay(replay::Replay),
}

impl Commands for Standard {
    fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Games(command) => command.run(context),
            Self::Play(command) => command.run(context),
            Self::Tournament(command) => command.run(context),
            Self::List(command) => command.run(context),
            Self::Replay(command) => command.run(context),
        }
    }
}
