//! A contest as files that any web host can serve. They hold only what a server shows to anyone.

mod agent_page;
mod index;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use arena_engine::Registry;
use arena_store::{Store, StoreError, StoredTournament, TournamentFilter};
use arena_tournament::{Results, Terms};
use maud::{Markup, PreEscaped, html};
use uuid::Uuid;

use crate::replay_page;
use crate::report::{self, Links, Sources};

/// The folders of a site, beside its `index.html`.
pub const FOLDERS: [&str; 3] = ["agents", "matches", "tournaments"];

/// How many pages of each kind a site has.
pub struct Written {
    pub tournaments: usize,
    pub agents: usize,
    pub matches: usize,
}

/// A finished tournament, as anyone may know it.
struct Finished {
    id: Uuid,
    /// The day on which it started, in UTC.
    date: String,
    results: Results,
    /// The agent behind each name in its results.
    agents: BTreeMap<String, AgentKey>,
}

/// A registered agent is known by its id, which stands if it is renamed, and any other by its name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum AgentKey {
    Registered(Uuid),
    Named(String),
}

impl AgentKey {
    fn file_name(&self) -> String {
        match self {
            Self::Registered(id) => format!("{id}.html"),
            Self::Named(name) => {
                format!("{}.html", Uuid::new_v5(&Uuid::NAMESPACE_OID, name.as_bytes()))
            }
        }
    }
}

struct Contest<'a> {
    store: &'a Store,
    registry: &'a Registry,
    /// Newest first.
    tournaments: Vec<Finished>,
    /// The agents that have a page, each with its name. One that is banned or removed has none.
    agents: BTreeMap<AgentKey, String>,
    /// The matches that have a replay.
    replays: BTreeSet<Uuid>,
}

/// Writes the finished tournaments, of one `season` or of all, into `folder`, which must exist.
pub fn write(
    store: &Store,
    registry: &Registry,
    season: Option<String>,
    folder: &Path,
) -> Result<Written, StoreError> {
    let filter = TournamentFilter { season, limit: u32::MAX, ..TournamentFilter::default() };
    let mut tournaments = Vec::new();
    for stored in store.tournaments::<Terms>(&filter)? {
        tournaments.extend(finished(store, stored?)?);
    }
    let registered =
        store.playing_names()?.into_iter().map(|(id, name)| (AgentKey::Registered(id), name));
    let entered = tournaments.iter().flat_map(|tournament| tournament.agents.clone());
    let others =
        entered.filter(|(_, key)| matches!(key, AgentKey::Named(_))).map(|(name, key)| (key, name));
    let agents = registered.chain(others).collect();
    let mut contest = Contest { store, registry, tournaments, agents, replays: BTreeSet::new() };

    FOLDERS.iter().try_for_each(|name| fs::create_dir(folder.join(name)))?;
    contest.replays = contest.write_replays(&folder.join("matches"))?;
    for conduct in contest.tournaments.iter_mut().flat_map(|it| &mut it.results.conduct) {
        conduct.costliest.retain(|loss| contest.replays.contains(&loss.match_id));
    }
    for tournament in &contest.tournaments {
        let body = report::body(&tournament.results, &contest.sources(tournament));
        let path = folder.join(format!("tournaments/{}.html", tournament.id));
        save(&path, "Tournament", PreEscaped(body))?;
    }
    for (key, name) in &contest.agents {
        save(&folder.join("agents").join(key.file_name()), name, contest.agent_page(key, name)?)?;
    }
    fs::write(folder.join("index.html"), report::document("Arena", contest.index()?))?;
    Ok(Written {
        tournaments: contest.tournaments.len(),
        agents: contest.agents.len(),
        matches: contest.replays.len(),
    })
}

fn finished(
    store: &Store,
    stored: StoredTournament<Terms>,
) -> Result<Option<Finished>, StoreError> {
    let Some((terms, Some(results))) = store.tournament::<Terms, Results>(stored.id)? else {
        return Ok(None);
    };
    let mut results = if terms.is_hosted() { results } else { results.published() };
    results.standings.seed = None;
    let mut agents = BTreeMap::new();
    for row in results.standings.agents() {
        let entered = terms.agents.iter().find(|agent| agent.name() == row.agent);
        // The terms of an earlier release have no ids.
        let by_name = entered
            .and_then(|agent| agent.remote_name())
            .map(|name| store.profile(name))
            .transpose()?;
        let id = entered
            .and_then(|agent| agent.agent_id)
            .or(by_name.flatten().map(|profile| profile.agent_id));
        agents.insert(
            row.agent.clone(),
            id.map_or(AgentKey::Named(row.agent.clone()), AgentKey::Registered),
        );
    }
    Ok(Some(Finished {
        id: stored.id,
        date: format!("{:.10}", stored.started_at),
        results,
        agents,
    }))
}

/// Writes a page that lies in one of the site's folders.
fn save(path: &Path, title: &str, main: Markup) -> io::Result<()> {
    let body = html! { nav.report { a href="../index.html" { "All standings" } } (main) };
    fs::write(path, report::document(&format!("{title} · Arena"), body))
}

impl Contest<'_> {
    fn sources(&self, tournament: &Finished) -> Sources<'_> {
        let listed = tournament.agents.iter().filter(|(_, key)| self.agents.contains_key(key));
        let pages =
            listed.map(|(name, key)| (name.clone(), format!("../agents/{}", key.file_name())));
        Sources {
            agent_pages: pages.collect(),
            ..Sources::new(self.store, self.registry, Links::StaticSite)
        }
    }

    /// Writes each agent's costliest matches, and returns their ids. One that today's rules cannot play
    /// again is left out.
    fn write_replays(&self, folder: &Path) -> Result<BTreeSet<Uuid>, StoreError> {
        let conduct = self.tournaments.iter().flat_map(|tournament| &tournament.results.conduct);
        let notable: BTreeSet<_> =
            conduct.flat_map(|it| &it.costliest).map(|loss| loss.match_id).collect();
        let mut written = BTreeSet::new();
        for id in notable {
            if let Some(Ok(record)) =
                self.store.load_match(id)?.map(|stored| stored.into_record(self.registry))
            {
                fs::write(
                    folder.join(format!("{id}.html")),
                    replay_page(self.registry, &record.published(None)).html,
                )?;
                written.insert(id);
            }
        }
        Ok(written)
    }

    /// An agent's name, as a link to its page if it has one. `root` leads from the page to the site's top.
    fn agent_link(&self, root: &str, key: &AgentKey, name: &str) -> Markup {
        html! {
            @match self.agents.get(key) {
                Some(name) => a href={ (root) "agents/" (key.file_name()) } { bdi { (name) } },
                None => bdi { (name) },
            }
        }
    }
}

fn headings(texts: &[&str], numbers: &[&str]) -> Markup {
    html! { thead { tr { @for text in texts { th { (text) } } @for text in numbers { th.number { (text) } } } } }
}
