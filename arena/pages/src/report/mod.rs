//! A tournament as one HTML page, which needs no script and no other file.

mod agent_part;
mod breakdowns;
mod conduct;
mod links;
mod plots;
mod tables;

use arena_tournament::{Results, Standings, who_is_first};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::assets::REPORT_STYLE;
pub use agent_part::agent_part;
pub use links::{Links, Sources};
pub(crate) use tables::scrolling;

/// A longer list would push the tables off the screen, so it starts closed.
const MAX_OPEN_FINDINGS: usize = 6;

fn games(standings: &Standings) -> String {
    standings.game_info.iter().map(|info| &*info.game).collect::<Vec<_>>().join(", ")
}

pub fn page(results: &Results, sources: &Sources<'_>) -> String {
    document(
        &format!("Arena tournament: {}", games(&results.standings)),
        PreEscaped(body(results, sources)),
    )
}

/// A page in the report's style, which can run no script.
pub(crate) fn document(title: &str, body: Markup) -> String {
    let policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(REPORT_STYLE)) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// The page's `main` element.
pub fn body(results: &Results, sources: &Sources<'_>) -> String {
    let standings = &results.standings;
    let is_running = sources.is_running;
    let body = html! {
        main.report data-running[is_running] {
            header {
                h1 {
                    "Tournament "
                    @if is_running { span.tag.live { "live" } }
                    @else if !standings.ending.is_final() { span.tag { "unfinished" } }
                }
                p.muted {
                    (standings.agents().count()) " agents · " (standings.matches) " matches · "
                    (games(standings))
                    @if let Some(end) = &standings.ends_by { " · ends by " time { (end) } }
                    @if let Some(season) = &standings.season { " · season " (season) }
                }
                @if !standings.waiting_for.is_empty() {
                    p.waiting { "It is waiting for " (standings.waiting_for.join(", ")) " to connect." }
                }
            }
            (findings(standings))
            (notes(results))
            @if standings.games.len() > 1 && standings.overall.len() > 1 {
                section {
                    h2 { "Overall" }
                    p.muted { "One fit to all the games, weighted " (weights(standings)) "." }
                    (tables::overall(&standings.overall, sources))
                }
            }
            @for (info, rows) in standings.tables() {
                section {
                    h2 { (info.game) }
                    p.muted {
                        (info.matches) " matches of " (info.seats) " seats"
                        @if info.capped > 0 { ", " (info.capped) " ended by the turn limit" } "."
                        @for note in info.notes(rows) { " " (note) }
                    }
                    (tables::ranking(info, rows, sources))
                    (tables::head_to_head(standings, info, rows, sources))
                    (plots::convergence(info, &results.convergence))
                    (tables::by_seat(info, rows, sources))
                    (breakdowns::of_game(info, rows, &results.breakdowns, sources))
                }
            }
            (conduct::section(results, sources))
            @if sources.shows_matches { (conduct::costliest(results, sources)) }
            footer.muted {
                p { "Intervals are 95%; " span.provisional { "provisional" } " ones rest on too few blocks." }
                @if !standings.versions.is_empty() {
                    @let versions = standings.versions.iter().map(|(agent, number)| format!("{agent}: {number}"));
                    p { "The versions that played: " (versions.collect::<Vec<_>>().join(" · ")) }
                }
                p { "Tournament " code { (standings.tournament_id) } }
                @if let Some(seed) = &standings.seed { p { "Seed " code { (seed) } } }
            }
        }
    };
    body.into_string()
}

/// The answer, how settled it is, and the verdicts behind it.
fn findings(standings: &Standings) -> Markup {
    let Some((conclusion, verdicts)) = standings.findings.split_last() else { return html! {} };
    let so_far = if standings.ending.is_final() { "" } else { "So far: " };
    html! {
        section.findings {
            @match who_is_first(&standings.overall) {
                Some(first) => { h2 { (so_far) (first) } p { (conclusion) } }
                None => h2 { (conclusion) }
            }
            @if standings.games.len() > 1 {
                ul { @for (info, rows) in standings.tables() {
                    @if let Some(first) = who_is_first(rows) { li { (info.game) ": " (first) } }
                } }
            }
            @if !verdicts.is_empty() {
                details open[verdicts.len() <= MAX_OPEN_FINDINGS] {
                    summary { "The verdicts" }
                    ul { @for verdict in verdicts { li { (verdict) } } }
                }
            }
        }
    }
}

fn notes(results: &Results) -> Markup {
    let notes = results.notes();
    html! {
        @if !notes.is_empty() {
            section.findings { h2 { "Notes" } ul { @for note in notes { li { (note) } } } }
        }
    }
}

fn weights(standings: &Standings) -> String {
    match standings.game_info.windows(2).all(|two| two[0].weight == two[1].weight) {
        true => "equally".into(),
        false => standings
            .game_info
            .iter()
            .map(|info| format!("{} {}", info.game, info.weight))
            .collect::<Vec<_>>()
            .join(", "),
    }
}
