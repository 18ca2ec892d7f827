//! What a tournament found of one agent, for that agent's page.

use arena_tournament::Results;
use maud::html;

use super::{Sources, breakdowns, conduct};

/// For each game: its place, its faults, how it plays and its costliest matches.
pub fn agent_part(results: &Results, agent: &str, sources: &Sources<'_>) -> String {
    let part = html! {
        div.findings {
            @for (info, rows) in results.standings.tables() {
                @if let Some(row) = rows.iter().find(|row| row.agent == agent && row.blocks > 0) {
                    h3 { (info.game) }
                    p {
                        "Place " b { (row.place) } " of " (rows.len())
                        @if row.best_place < row.worst_place { " (it could be " (row.places()) ")" }
                        " · " (info.heading()) " " b { (info.score(row.merit().value)) }
                        " · rating " b { (row.rating.round()) }
                        " · " (row.matches) " matches · faults: " b { (row.faults) }
                    }
                    @if let Some(tables) = breakdowns::of_agent(info, rows, &results.breakdowns, agent, sources) {
                        details { summary { "How it plays" } (tables) }
                    }
                    @let own = results.conduct.iter().find(|it| it.agent == agent && it.game == info.game);
                    @if let Some(own) = own.filter(|own| sources.shows_matches && !own.costliest.is_empty()) {
                        details open { summary { "Its costliest" } (conduct::losses(info, &own.costliest, sources)) }
                    }
                }
            }
        }
    };
    part.into_string()
}
