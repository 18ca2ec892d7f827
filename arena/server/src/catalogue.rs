//! The games and the models that this server offers, as its operator has set them up.

use std::collections::BTreeMap;

use arena_agents::llm::{Model, Models};
use arena_core::Stakes;
use arena_engine::{GameType, Registry, Setup, SetupError};

use crate::Config;
use crate::config::GameConfig;

/// An opening balance is ten stakes, and must fit in 32 bits.
const MAX_STAKE: u32 = 100_000_000;

pub struct Catalogue {
    /// Every game of this binary, offered or not.
    pub(crate) registry: Registry,
    pub(crate) offered: Vec<OfferedGame>,
    pub(crate) models: Models,
    pub(crate) aliases: BTreeMap<String, Model>,
}

/// A game that agents may queue for.
pub(crate) struct OfferedGame {
    pub(crate) setup: Setup,
    pub(crate) stakes: Option<Stakes>,
}

impl OfferedGame {
    fn new(
        game: &GameType,
        GameConfig { seats, config, stake, .. }: GameConfig,
    ) -> Result<Self, String> {
        let manifest = game.manifest();
        let stakes = match (&manifest.stakes, stake) {
            (None, Some(_)) => return Err("it has no stakes".into()),
            (_, Some(MAX_STAKE..)) => return Err(format!("a stake is less than {MAX_STAKE}")),
            (Some(stakes), Some(stake)) => Some(Stakes::new(&stakes.currency, stake)),
            (stakes, None) => stakes.clone(),
        };
        let setup = game.set_up(&config, seats.unwrap_or(manifest.default_seats));
        Ok(Self { setup: setup.map_err(|error| error.to_string())?, stakes })
    }

    pub(crate) fn name(&self) -> &str {
        self.setup.game().name()
    }
}

impl Catalogue {
    /// `default_aliases` name models, unless the config has others by the same names.
    pub(crate) fn new<'a>(
        registry: Registry,
        config: &'a Config,
        default_aliases: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, String> {
        for name in config.games.keys() {
            registry.get(name).map_err(|error| format!("[games.{name}]: {error}"))?;
        }
        let mut offered = Vec::new();
        for game in registry.iter() {
            let chosen = config.game(game.name());
            if chosen.offered != Some(false) {
                let misconfigured = |problem| format!("[games.{}]: {problem}", game.name());
                offered.push(OfferedGame::new(game, chosen).map_err(misconfigured)?);
            }
        }
        let own_aliases = config.models.aliases.iter().map(|(alias, text)| (&**alias, &**text));
        let mut aliases = BTreeMap::new();
        for (alias, text) in default_aliases.chain(own_aliases).collect::<BTreeMap<_, _>>() {
            let misconfigured = |problem| format!("[models.aliases] {alias}: {problem}");
            aliases.insert(alias.into(), read_model(text, config).map_err(misconfigured)?);
        }
        let mut models = Models::new(registry.clone(), Some(config.models.concurrency));
        // Each model is tried out before a match starts with it.
        models.are_known = true;
        Ok(Self { registry, offered, models, aliases })
    }

    /// The offered game that is called `name`, in any letter case.
    pub(crate) fn game(&self, name: &str) -> Result<&OfferedGame, SetupError> {
        self.offered.iter().find(|game| game.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            SetupError::UnknownGame { name: format!("{name:.64}"), known: self.game_names() }
        })
    }

    pub(crate) fn game_names(&self) -> Vec<String> {
        self.offered.iter().map(|game| game.name().into()).collect()
    }

    /// The model that the operator, or else a game, calls `alias`.
    pub fn model(&self, alias: &str) -> Option<&Model> {
        self.aliases.get(&alias.to_lowercase())
    }
}

fn read_model(text: &str, config: &Config) -> Result<Model, String> {
    let model: Model = text.strip_prefix("llm:").unwrap_or(text).parse()?;
    config.models.budget.check(model.is_configured().then_some(&model))?;
    Ok(model)
}
