//! An agent's page in a static site.

use arena_store::StoreError;
use arena_tournament::Row;
use itertools::Itertools;
use maud::{Markup, PreEscaped, html};
use uuid::Uuid;

use super::{AgentKey, Contest, Finished, headings};
use crate::report::{agent_part, scrolling};

impl Contest<'_> {
    pub(super) fn agent_page(&self, key: &AgentKey, name: &str) -> Result<Markup, StoreError> {
        let is_own =
            |tournament: &Finished, name: &String| tournament.agents.get(name) == Some(key);
        let entries = self.tournaments.iter().filter_map(|tournament| {
            Some((
                tournament,
                tournament.results.standings.agents().find(|row| is_own(tournament, &row.agent))?,
            ))
        });
        let entries = entries.collect_vec();
        let hosted = match key {
            AgentKey::Registered(id) => Some(self.hosted_record(*id)?),
            AgentKey::Named(_) => None,
        };
        Ok(html! {
            main.report {
                h1 { bdi { (name) } }
                section {
                    h2 { "Tournaments" }
                    @if entries.is_empty() { p.muted { "It has played in none." } } @else {
                        (scrolling(html! {
                            (headings(&["Date"], &["Place", "Version", "Matches", "Faults", "Costliest matches"]))
                            tbody { @for (tournament, row) in &entries { (tournament_row(tournament, row)) } }
                        }))
                    }
                }
                @if let Some((latest, row)) = entries.first() {
                    section {
                        h2 { "In its latest tournament" }
                        (PreEscaped(agent_part(&latest.results, &row.agent, &self.sources(latest))))
                    }
                }
                @if let Some(hosted) = hosted { (hosted) }
            }
        })
    }

    /// The ratings and the opponents of a registered agent.
    fn hosted_record(&self, agent: Uuid) -> Result<Markup, StoreError> {
        let ratings = self.store.ratings_of(agent)?;
        let opponents = self.store.head_to_head(agent, None)?;
        Ok(html! {
            @if !ratings.is_empty() {
                section {
                    h2 { "Ladder" }
                    (scrolling(html! {
                        (headings(&["Game"], &["Version", "Rating", "95% interval", "Matches"]))
                        tbody { @for row in ratings { tr {
                            th scope="row" { (row.game) }
                            td.number { @if let Some(version) = row.version { (version) } }
                            td.number { (row.rating.round()) }
                            td.number { (row.low.round()) " to " (row.high.round()) }
                            td.number { (row.matches) }
                        } } }
                    }))
                }
            }
            @if !opponents.is_empty() {
                section {
                    h2 { "Head to head" }
                    (scrolling(html! {
                        (headings(&["Opponent", "Game"], &["Ahead", "Level", "Behind"]))
                        tbody { @for row in opponents { tr {
                            th scope="row" { (self.agent_link("../", &AgentKey::Registered(row.opponent_id), &row.opponent)) }
                            td { (row.game) }
                            @for count in [row.ahead, row.level, row.behind] { td.number { (count) } }
                        } } }
                    }))
                }
            }
        })
    }
}

fn tournament_row(Finished { id, date, results, agents }: &Finished, row: &Row) -> Markup {
    let losses =
        results.conduct.iter().filter(|it| it.agent == row.agent).flat_map(|it| &it.costliest);
    html! {
        tr {
            th scope="row" { a href={ "../tournaments/" (id) ".html" } { (date) } }
            td.number { (row.place) " of " (agents.len()) }
            td.number { @if let Some(version) = results.standings.versions.get(&row.agent) { (version) } }
            td.number { (row.matches) }
            td.number { (row.faults) }
            td.number { @for (index, loss) in losses.enumerate() {
                a href={ "../matches/" (loss.match_id) ".html#seat=" (loss.seat) } { (index + 1) } " "
            } }
        }
    }
}
