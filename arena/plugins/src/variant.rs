//! A plug-in's game with its settings chosen: what its matches share.

use std::sync::Arc;

use arena_core::{Layout, Settings};
use arena_engine::{GameFailure, Manifest};
use arena_protocol::{Json, Tagged};
use serde_json::Value;

use crate::messages::Description;
use crate::plugin::Plugin;

#[derive(Clone)]
pub(crate) struct PluginVariant {
    pub(crate) plugin: Arc<Plugin>,
    pub(crate) description: Arc<Description>,
    pub(crate) manifest: Arc<Manifest>,
    pub(crate) config: Settings,
    pub(crate) seats: usize,
    pub(crate) payoff_range: Option<(f64, f64)>,
    pub(crate) layout: Option<Layout>,
}

impl PluginVariant {
    /// An action that satisfies the schema, with its fields in one order whoever sent it.
    pub(crate) fn plain(&self, action: &Value) -> Tagged {
        let kind = action["type"].as_str().unwrap_or_default();
        let keys =
            self.description.actions.get(kind).into_iter().flat_map(|it| it.parameters.keys());
        let data: Settings = keys.map(|key| (key.clone(), action["data"][key].clone())).collect();
        Tagged { kind: kind.into(), data: (!data.is_empty()).then(|| Json::of(&data)) }
    }

    /// The plain form of an offer or a bot's move, which come from the plug-in.
    pub(crate) fn own_action(&self, action: &Tagged) -> Result<Tagged, GameFailure> {
        let broken = |refusal| {
            GameFailure(format!(
                "its plug-in gave the move {:.200}, which breaks its schema: {refusal}",
                action.to_string()
            ))
        };
        Ok(self.plain(&self.manifest.schemas.parse_action(action).map_err(broken)?))
    }
}
