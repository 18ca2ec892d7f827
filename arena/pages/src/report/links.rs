//! Where a report finds the matches and the agents that it names.

use std::collections::BTreeMap;

use arena_engine::Registry;
use arena_store::Store;
use maud::{Markup, html};

/// What a report needs besides the results.
pub struct Sources<'a> {
    pub store: &'a Store,
    pub registry: &'a Registry,
    pub links: Links<'a>,
    /// By name, the address of each agent that has a page.
    pub agent_pages: BTreeMap<String, String>,
    /// Whether a server is playing the tournament now.
    pub is_running: bool,
    /// Whether the costliest matches may be shown, which they may not while they are sealed.
    pub shows_matches: bool,
}

/// How a report leads to a replay.
#[derive(Clone, Copy)]
pub enum Links<'a> {
    /// By the command that goes over it.
    Commands,
    /// By a link to the pages of the server at this address.
    Server(&'a str),
    /// By a link to its file in a static site.
    StaticSite,
}

impl<'a> Sources<'a> {
    /// For a tournament that is not running, and whose agents have no pages.
    pub fn new(store: &'a Store, registry: &'a Registry, links: Links<'a>) -> Self {
        let agent_pages = BTreeMap::new();
        Self { store, registry, links, agent_pages, is_running: false, shows_matches: true }
    }

    pub(super) fn name(&self, agent: &str) -> Markup {
        html! {
            @match self.agent_pages.get(agent) {
                Some(page) => a href=(page) { (agent) },
                None => (agent),
            }
        }
    }
}
