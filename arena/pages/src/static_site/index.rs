//! The first page of a static site: seasons, tournaments and leaderboards.

use arena_store::StoreError;
use arena_tournament::Season;
use itertools::Itertools;
use maud::{Markup, html};

use super::{AgentKey, Contest, headings};
use crate::report::scrolling;

impl Contest<'_> {
    pub(super) fn index(&self) -> Result<Markup, StoreError> {
        let names = self.tournaments.iter().filter_map(|it| it.results.standings.season.as_deref());
        let seasons: Vec<_> = names
            .unique_by(|name| name.to_ascii_lowercase())
            .map(|name| Season::load(self.store, name))
            .try_collect()?;
        let ladders: Vec<_> =
            self.registry.iter().map(|game| self.leaderboard(game.name())).try_collect()?;
        let agents = self.agents.iter().sorted_by_key(|(_, name)| name.to_lowercase());
        Ok(html! {
            main.report {
                h1 { "Standings" }
                @for season in seasons.iter().flatten() { (self.season(season)) }
                section { h2 { "Tournaments" } (self.tournament_list()) }
                @for ladder in ladders { (ladder) }
                section {
                    h2 { "Agents" }
                    p { @for (key, name) in agents { (self.agent_link("", key, name)) " " } }
                }
            }
        })
    }

    fn season(&self, season: &Season) -> Markup {
        html! {
            section {
                h2 { "Season " (season.season) }
                p.muted { "Each column has the places in one tournament, which gives its number of entrants less the place as points." }
                (scrolling(html! {
                    thead { tr {
                        th.number { "#" } th { "Agent" } th.number { "Points" }
                        @for tournament in &season.tournaments {
                            th.number { a href={ "tournaments/" (tournament.tournament_id) ".html" } { (format!("{:.10}", tournament.started_at)) } }
                        }
                    } }
                    tbody { @for row in &season.table { tr {
                        @let key = row.agent_id.map_or(AgentKey::Named(row.agent.clone()), AgentKey::Registered);
                        td.number { (row.place) }
                        th scope="row" { (self.agent_link("", &key, &row.agent)) }
                        td.number { b { (row.points) } }
                        @for place in &row.places { td.number { (place.map_or("–".into(), |place| place.to_string())) } }
                    } } }
                }))
            }
        }
    }

    fn tournament_list(&self) -> Markup {
        scrolling(html! {
            (headings(&["Date", "Games", "Proven first"], &["Agents", "Matches"]))
            tbody { @for tournament in &self.tournaments { tr {
                @let standings = &tournament.results.standings;
                th scope="row" { a href={ "tournaments/" (tournament.id) ".html" } { (tournament.date) } }
                td { (standings.games.keys().join(", ")) }
                td { @match standings.proven_first() {
                    Some(row) => (self.agent_link("", &tournament.agents[&row.agent], &row.agent)),
                    None => span.muted { "Nobody" },
                } }
                td.number { (tournament.agents.len()) }
                td.number { (standings.matches) }
            } } }
        })
    }

    fn leaderboard(&self, game: &str) -> Result<Markup, StoreError> {
        let rows = self.store.leaderboard(game, 0, u32::MAX)?;
        Ok(html! {
            @if !rows.is_empty() {
                section {
                    h2 { "Ladder: " (game) }
                    (scrolling(html! {
                        (headings(&["Agent"], &["Rating", "95% interval", "Matches"]))
                        tbody { @for row in rows { tr {
                            th scope="row" { (self.agent_link("", &AgentKey::Registered(row.agent_id), &row.agent)) }
                            td.number { (row.rating.round()) }
                            td.number { (row.low.round()) " to " (row.high.round()) }
                            td.number { (row.matches) }
                        } } }
                    }))
                }
            }
        })
    }
}
