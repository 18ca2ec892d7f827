//! Faults, time and tokens, and where each agent lost most.

use arena_core::Seat;
use arena_engine::Registry;
use arena_referee::Thinking;
use arena_referee::replay::costliest_turn;
use arena_store::Store;
use arena_tournament::{Loss, Results};
use maud::{Markup, html};
use uuid::Uuid;

use super::tables::scrolling;

/// Where the matches are that the report points to.
#[derive(Clone, Copy)]
pub struct Matches<'a> {
    pub store: &'a Store,
    pub registry: &'a Registry,
    /// Whether to link to a server's pages, or else to give commands.
    pub are_served: bool,
}

pub(super) fn section(results: &Results) -> Markup {
    let thinking = |agent: &str| {
        let mut sum = Thinking::default();
        results
            .conduct
            .iter()
            .filter(|conduct| conduct.agent == agent)
            .for_each(|conduct| sum.merge(conduct.thinking));
        sum
    };
    let time = |micros: u64| format!("{:.1} ms", micros as f64 / 1000.0);
    html! {
        section {
            h2 { "Faults, time and tokens" }
            p.muted { "Built-in bots are not timed." }
            (scrolling(html! {
                thead { tr {
                    th { "Agent" }
                    @for heading in ["Faults", "Decisions", "Mean time", "Longest", "Tokens", "Cost"] {
                        th.number { (heading) }
                    }
                } }
                tbody { @for row in &results.standings.overall { tr {
                    @let Thinking { decisions, micros, longest_micros } = thinking(&row.agent);
                    th scope="row" { (row.agent) }
                    td.number { (row.faults) }
                    @for (is_known, text) in [
                        (decisions > 0, decisions.to_string()),
                        (decisions > 0, time(micros / decisions.max(1))),
                        (decisions > 0, time(longest_micros)),
                        (!row.spend.is_nothing(), row.spend.tokens().to_string()),
                        (row.spend.usd > 0.0, format!("${:.2}", row.spend.usd)),
                    ] {
                        td.number { @if is_known { (text) } @else { span.muted { "–" } } }
                    }
                } } }
            }))
        }
    }
}

pub(super) fn costliest(results: &Results, matches: Matches<'_>) -> Markup {
    html! {
        section {
            h2 { "Costliest matches and hands" }
            p.muted { "Each agent's worst matches, and the hand or turn in each that cost it most." }
            @for row in &results.standings.overall {
                @let own = results.conduct.iter().filter(|conduct| conduct.agent == row.agent);
                @let losses = own.flat_map(|at| at.costliest.iter().map(|loss| (&at.game, loss)));
                @if losses.clone().next().is_some() {
                    details {
                        summary { (row.agent) }
                        (scrolling(html! {
                            thead { tr {
                                th { "Game" }
                                @for heading in ["Place", "Payoff", "Turns", "Worst turn", "It cost"] {
                                    th.number { (heading) }
                                }
                                th { "See it" }
                            } }
                            tbody { @for (game, loss) in losses {
                                tr { td { (game) } (cells(loss, matches)) }
                            } }
                        }))
                    }
                }
            }
        }
    }
}

fn cells(&Loss { match_id, seat, rank, payoff, turns }: &Loss, matches: Matches<'_>) -> Markup {
    // A match that today's rules cannot play again is still listed.
    let (turn, cost) = worst_turn(match_id, seat, matches).unzip();
    let at_turn = |prefix| turn.map(|turn| format!("{prefix}{turn}")).unwrap_or_default();
    html! {
        td.number { (rank) } td.number { (payoff) } td.number { (turns) }
        td.number { @if let Some(turn) = turn { (turn) } }
        td.number { @if let Some(cost) = cost { (cost) } }
        td {
            @if matches.are_served {
                a href={ "/matches/" (match_id) "#seat=" (seat) (at_turn("&turn=")) } { "Replay" }
            } @else {
                code { "arena replay " (match_id) " --seat " (seat) (at_turn(" --turn ")) }
            }
        }
    }
}

fn worst_turn(
    id: Uuid,
    seat: Seat,
    Matches { store, registry, .. }: Matches<'_>,
) -> Option<(u32, i64)> {
    let record = store.load_match(id).ok()??.into_record(registry).ok()?;
    costliest_turn(registry, &record, seat).ok()?
}
