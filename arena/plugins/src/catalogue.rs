//! Loading the games of a plug-in: all at once, or from a catalogue as they are named.

use std::sync::{Arc, OnceLock};

use arena_core::is_name;
use arena_engine::{Catalogue, GameType};

use crate::Command;
use crate::engine::PluginEngine;
use crate::messages::{Description, Question};
use crate::plugin::Plugin;

const MAX_NAME_CHARS: usize = 200;

/// Starts a plug-in, and returns its games.
pub fn load(command: Command) -> Result<Vec<GameType>, String> {
    let (plugin, hello) =
        Plugin::start(command).map_err(|failure| failure.0.replacen("its plug-in", "it", 1))?;
    let plugin = Arc::new(plugin);
    if hello.games.is_empty() {
        return Err("it serves no game".into());
    }
    let game = |description: Description| {
        let name = description.name.clone();
        if !is_name(&name) || name.len() > MAX_NAME_CHARS {
            return Err(format!("the name {name:?} is not of small letters, digits and `_`"));
        }
        let engine = PluginEngine::new(name.clone(), plugin.clone(), description);
        engine.map(GameType::new).map_err(|problem| format!("{name}: {problem}"))
    };
    hello.games.into_iter().map(game).collect()
}

/// A plug-in that is started only once one of its games is named.
pub struct PluginCatalogue {
    prefix: &'static str,
    command: Command,
    started: OnceLock<Result<Started, String>>,
}

struct Started {
    plugin: Arc<Plugin>,
    names: Vec<String>,
}

impl PluginCatalogue {
    pub fn new(prefix: &'static str, command: Command) -> Self {
        Self { prefix, command, started: OnceLock::new() }
    }

    fn started(&self) -> Result<&Started, String> {
        let start = || {
            let (plugin, hello) = Plugin::start(self.command.clone()).map_err(|failure| {
                format!("it needs the Python package with its extra: pip install '.[{}]'. Here {failure}", self.prefix)
            })?;
            Ok(Started { plugin: plugin.into(), names: hello.catalogue })
        };
        self.started.get_or_init(start).as_ref().map_err(String::clone)
    }
}

impl Catalogue for PluginCatalogue {
    fn prefix(&self) -> &str {
        self.prefix
    }

    fn names(&self) -> Result<Vec<String>, String> {
        Ok(self.started()?.names.iter().map(|name| format!("{}:{name}", self.prefix)).collect())
    }

    fn load(&self, name: &str) -> Result<GameType, String> {
        let game = &name[self.prefix.len() + 1..];
        // A name stands in routes, flags and the names of files.
        let is_harmless = |c: char| c.is_ascii_alphanumeric() || "_-+.,=() ".contains(c);
        if game.len() > MAX_NAME_CHARS || !game.chars().all(is_harmless) {
            return Err(format!(
                "a name has at most {MAX_NAME_CHARS} letters, digits and `_-+.,=()`"
            ));
        }
        let plugin = &self.started()?.plugin;
        let description: Description = plugin
            .with_session(|session| session.ask(&Question::Describe { game }))
            .map_err(|failure| failure.0)?;
        let name = format!("{}:{}", self.prefix, description.name);
        PluginEngine::new(name, plugin.clone(), description).map(GameType::new)
    }
}
