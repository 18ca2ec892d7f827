//! Faults, time and tokens, and where each agent lost most.

use arena_core::Seat;
use arena_referee::Thinking;
use arena_referee::replay::costliest_turn;
use arena_tournament::{GameInfo, Loss, Results};
use itertools::Itertools;
use maud::{Markup, html};
use uuid::Uuid;

use super::tables::scrolling;
use super::{Links, Sources};

pub(super) fn section(results: &Results, sources: &Sources<'_>) -> Markup {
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
                tbody { @for row in results.standings.agents() { tr {
                    @let Thinking { decisions, micros, longest_micros, .. } = thinking(&row.agent);
                    th scope="row" { (sources.name(&row.agent)) }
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

pub(super) fn costliest(results: &Results, sources: &Sources<'_>) -> Markup {
    let standings = &results.standings;
    html! {
        section {
            h2 { "Costliest hands and matches" }
            p.muted {
                "Where a game scores each turn, these are the turns that cost an agent most after luck. "
                "Otherwise they are the matches that it lost with the best luck, or the soonest, each with "
                "the turn in which its wealth fell most."
            }
            @for row in standings.agents() {
                @let own = results.conduct.iter().filter(|it| it.agent == row.agent && !it.costliest.is_empty());
                @if own.clone().next().is_some() {
                    details {
                        summary { (row.agent) }
                        @for (conduct, info) in own.cartesian_product(&standings.game_info) {
                            @if conduct.game == info.game { h4 { (info.game) } (losses(info, &conduct.costliest, sources)) }
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn losses(info: &GameInfo, losses: &[Loss], sources: &Sources<'_>) -> Markup {
    let are_turns = losses.iter().all(|loss| loss.turn.is_some());
    // A payoff is measured for 100 turns, and its label says so.
    let cost = match are_turns {
        true => format!("Cost after luck, in {}", info.measure.trim_end_matches("/100")),
        false => "Wealth lost".into(),
    };
    html! {
        (scrolling(html! {
            thead { tr {
                @for heading in ["Place", "Turns", "Worst turn", &cost] { th.number { (heading) } }
                th { "See it" }
            } }
            tbody { @for loss in losses { tr { (cells(loss, sources)) } } }
        }))
    }
}

fn cells(loss: &Loss, sources: &Sources<'_>) -> Markup {
    let Loss { match_id, seat, rank, turns, .. } = *loss;
    let worst = match loss.turn.zip(loss.without_luck) {
        Some((turn, result)) => Some((turn, format!("{:.1}", -result / 100.0))),
        None => worst_turn(match_id, seat, sources).map(|(turn, cost)| (turn, cost.to_string())),
    };
    // A match that today's rules cannot play again is still listed.
    let (turn, cost) = worst.unzip();
    let at_turn = |prefix| turn.map(|turn| format!("{prefix}{turn}")).unwrap_or_default();
    html! {
        td.number { (rank) } td.number { (turns) }
        td.number { @if let Some(turn) = turn { (turn) } }
        td.number { @if let Some(cost) = cost { (cost) } }
        td {
            @let moment = format!("#seat={seat}{}", at_turn("&turn="));
            @match sources.links {
                Links::Commands => code { "arena replay " (match_id) " --seat " (seat) (at_turn(" --turn ")) },
                Links::Server(base) => a href={ (base) "/matches/" (match_id) (moment) } { "Replay" },
                Links::StaticSite => a href={ "../matches/" (match_id) ".html" (moment) } { "Replay" },
            }
        }
    }
}

fn worst_turn(
    id: Uuid,
    seat: Seat,
    Sources { store, registry, .. }: &Sources<'_>,
) -> Option<(u32, i64)> {
    let record = store.load_match(id).ok()??.into_record(registry).ok()?;
    costliest_turn(registry, &record, seat).ok()?
}
