//! One game of a plug-in, behind the engine's traits.

use std::sync::Arc;

use arena_core::{Layout, Rules, Section, Seed, Settings};
use arena_engine::{Dealer, Engine, Examination, GameFailure, Manifest, Match, Scoring, Variant};
use arena_protocol::Json;
use serde::Deserialize;
use serde_json::Value;

use crate::conformance;
use crate::messages::{Configuration, Description, Question};
use crate::plugin::Plugin;
use crate::plugin_match::PluginMatch;
use crate::variant::PluginVariant;

/// An observation has at most this many numbers, and there are at most as many action ids.
const MAX_ENCODING_SIZE: usize = 1 << 20;

pub(crate) struct PluginEngine {
    /// A game of a catalogue has its prefix here.
    name: String,
    plugin: Arc<Plugin>,
    description: Arc<Description>,
    manifest: Arc<Manifest>,
}

impl PluginEngine {
    pub(crate) fn new(
        name: String,
        plugin: Arc<Plugin>,
        description: Description,
    ) -> Result<Self, String> {
        let manifest = description.manifest(&plugin.version)?.into();
        Ok(Self { name, plugin, description: description.into(), manifest })
    }
}

fn layout_of(configuration: &Configuration) -> Option<Layout> {
    let fits = |size: &usize| (1..=MAX_ENCODING_SIZE).contains(size);
    let section = Section {
        name: "observation".into(),
        shape: vec![configuration.observation_size.filter(fits)?],
    };
    let actions = (0..configuration.action_ids.filter(fits)?).map(|id| id.to_string()).collect();
    Some(Layout { options: Settings::new(), sections: vec![section], actions })
}

impl Engine for PluginEngine {
    fn name(&self) -> &str {
        &self.name
    }

    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    fn configure(
        &self,
        settings: Value,
        seats: usize,
        encoding: Option<&Settings>,
    ) -> Result<Variant, GameFailure> {
        let description = &self.description;
        let chosen = |(key, schema): (&String, &Value)| {
            (key.clone(), settings.get(key).unwrap_or(&schema["default"]).clone())
        };
        let config: Settings = description.settings.iter().map(chosen).collect();
        // A stored config is read this way, and the plug-in must get the same both times.
        let config: Settings = self
            .manifest
            .schemas
            .config
            .parse(config.into())
            .map_err(|it| GameFailure(it.to_string()))?;
        let question = Question::Configure { game: &description.name, config: &config, seats };
        let configuration: Configuration = match description.configures {
            true => self.plugin.with_session(|session| session.ask(&question))?,
            false => Configuration::default(),
        };
        let payoff_range = configuration.payoff_range.or(description.payoff_range);
        if payoff_range.is_some_and(|(low, high)| low >= high) {
            return Err(GameFailure("its payoff_range must rise".into()));
        }
        let layout = encoding.and_then(|_| layout_of(&configuration));
        let mut rules = Rules::new(
            description.title.as_ref().unwrap_or(&description.name),
            &description.summary,
        );
        rules.key_rules = configuration.rules.unwrap_or_else(|| description.rules.clone());
        let is_payoff = description.scored_by_payoff || !self.manifest.has_opponents(seats);
        Ok(Variant {
            config: config.clone(),
            rules,
            scoring: if is_payoff {
                Scoring::Payoff { range: payoff_range }
            } else {
                Scoring::WinShare
            },
            turn_range: None,
            layout: layout.clone(),
            dealer: Box::new(PluginDealer(Arc::new(PluginVariant {
                plugin: self.plugin.clone(),
                description: description.clone(),
                manifest: self.manifest.clone(),
                config,
                seats,
                payoff_range,
                layout,
            }))),
        })
    }

    fn text_view(&self, state: &Json) -> Option<String> {
        #[derive(Deserialize)]
        struct View {
            text: String,
        }
        state.parse().ok().map(|View { text }| text)
    }
}

struct PluginDealer(Arc<PluginVariant>);

impl Dealer for PluginDealer {
    fn start(
        &self,
        seed: &Seed,
        bots: &[Option<&str>],
        is_logged: bool,
    ) -> Result<Box<dyn Match>, GameFailure> {
        let mut started = PluginMatch::start(&self.0, seed, is_logged)?;
        started.seat_bots(bots)?;
        Ok(Box::new(started))
    }

    fn examine(&self) -> Option<Result<Examination, GameFailure>> {
        Some(conformance::examine(&self.0))
    }
}
