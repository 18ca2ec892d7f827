//! `arena check` without an agent: the games of plug-ins and catalogues.

use std::io::{self, Write};

use anyhow::{Context as _, Result, anyhow, ensure};
use arena_agents::AgentSpec;
use arena_agents::llm::Models;
use arena_agents::match_loop::{Options, new_header, play};
use arena_core::{Seed, Settings};
use arena_engine::{Examination, GameType};
use arena_referee::replay::verify;

use crate::terminal::{print_lines, printable};
use crate::{Context, wrong_usage};

/// Checks the games that are `named`, or else those of every plug-in.
pub(super) fn check_games(context: &Context, named: &[String]) -> Result<()> {
    let mut games = named
        .iter()
        .map(|name| context.registry.get(name).map_err(wrong_usage))
        .collect::<Result<Vec<_>>>()?;
    if games.is_empty() {
        games.extend(context.registry.iter().filter(|game| game.is_plugin()));
    }
    let has_plugins = !games.is_empty() && games.iter().all(|game| game.is_plugin());
    ensure!(has_plugins, wrong_usage("name an agent to check, or a --plugin or a --catalogue"));
    let mut faulty = 0;
    for game in &games {
        let report = match examine(context, game)? {
            Ok(examination) => {
                let Examination { matches, moves, .. } = examination;
                format!(
                    "it conforms, in {matches} matches of {moves} moves in all. {}.",
                    secrecy(game, &examination)
                )
            }
            Err(failure) => {
                faulty += 1;
                format!("it FAILS: {failure}")
            }
        };
        print_lines(&format!("{}: {report}", game.name()))?;
    }
    ensure!(faulty == 0, "{faulty} of {} games have problems", games.len());
    Ok(())
}

/// A game that does not play is no error here, since no catalogue has only such as do.
pub(super) fn check_catalogue(context: &Context, prefix: &str) -> Result<()> {
    let unknown = || {
        let known: Vec<_> =
            context.registry.catalogues().map(|catalogue| catalogue.prefix()).collect();
        wrong_usage(format!(
            "there is no catalogue {prefix:?}; the catalogues are {}",
            known.join(", ")
        ))
    };
    let catalogue = context.registry.catalogue(prefix.trim_end_matches(':')).ok_or_else(unknown)?;
    let names = catalogue.names().map_err(|why| anyhow!("{prefix} cannot be loaded: {why}"))?;
    let width = names.iter().map(String::len).max().unwrap_or_default();
    let mut playing = 0;
    for name in &names {
        let examined = match catalogue.load(name) {
            Ok(game) => examine(context, context.registry.add(game)?)?,
            Err(why) => Err(why),
        };
        playing += usize::from(examined.is_ok());
        let report = match examined {
            Ok(examination) => {
                format!("plays. {}", secrecy(context.registry.get(name)?, &examination))
            }
            Err(why) => format!("does not play: {:.200}", why.lines().next().unwrap_or_default()),
        };
        writeln!(io::stdout(), "{name:width$}  {}", printable(&report))?;
    }
    Ok(writeln!(io::stdout(), "\n{playing} of {} games play.", names.len())?)
}

fn secrecy(game: &GameType, examination: &Examination) -> String {
    match examination.redeals {
        _ if game.manifest().abilities.perfect_information => "It has no secret views".into(),
        Some(redeals) => format!("The leak test is passed, in {redeals} redealt positions"),
        None => "The leak test was NOT run, as it cannot redeal".into(),
    }
}

/// Runs the suite, and then plays a tournament's match and verifies its record. The inner error is the game's.
fn examine(context: &Context, game: &GameType) -> Result<Result<Examination, String>> {
    let examined = async {
        let manifest = game.manifest();
        let setup = game.set_up(&Settings::new(), manifest.default_seats)?;
        let examination = setup.examine().context("it has no suite")??;

        let setup = game.set_up(&manifest.tournament_settings(), manifest.default_seats)?;
        let models = Models::new(context.registry.closed(), None);
        let bot = |seat| AgentSpec::bot(if seat == 0 { "house" } else { "random" }).seated(&models);
        let mut bots: Vec<_> = (0..setup.seats()).map(bot).collect();
        let header = new_header(
            &setup,
            Seed::from_number(1),
            bots.iter().map(|bot| bot.record.clone()).collect(),
        );
        let record =
            play(&setup, header, &mut bots.iter_mut().collect::<Vec<_>>(), Options::default())
                .await?;
        verify(&context.registry, &record)?;
        anyhow::Ok(examination)
    };
    let examined =
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(examined);
    Ok(examined.map_err(|error| format!("{error:#}")))
}
