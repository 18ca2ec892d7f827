//! Where each agent wins and loses, and how it plays, against each opponent.

use arena_core::{Breakdown, Unit};
use arena_tournament::{BreakdownRow, GameBreakdowns, GameInfo, Row};
use itertools::Itertools;
use maud::{Markup, html};

use super::Sources;
use super::tables::{figure, scrolling};

pub(super) fn of_game(
    info: &GameInfo,
    rows: &[Row],
    all: &[GameBreakdowns],
    sources: &Sources<'_>,
) -> Markup {
    html! {
        @if all.iter().any(|game| game.game == info.game) {
            h3 { "How each agent plays" }
            p.muted { "These figures are as the matches fell, with their luck." }
            @for Row { agent, .. } in rows {
                @if let Some(tables) = of_agent(info, rows, all, agent, sources) {
                    details.breakdowns { summary { (agent) } (tables) }
                }
            }
        }
    }
}

pub(super) fn of_agent(
    info: &GameInfo,
    ranking: &[Row],
    all: &[GameBreakdowns],
    agent: &str,
    sources: &Sources<'_>,
) -> Option<Markup> {
    let game = all.iter().find(|game| game.game == info.game)?;
    let against =
        in_order(&game.rows.iter().filter(|row| row.agent == agent).collect_vec(), ranking);
    let groups = game.breakdowns.iter().enumerate().chunk_by(|(_, it)| &it.group);
    let tables = || html! { @for (_, group) in &groups { (table(info, &group.collect_vec(), &against, sources)) } };
    (!against.is_empty()).then(tables)
}

/// The whole field, unless that is one opponent, and then each opponent in the order of the ranking.
fn in_order<'a>(own: &[&'a BreakdownRow], ranking: &[Row]) -> Vec<&'a BreakdownRow> {
    let place = |row: &&BreakdownRow| {
        ranking.iter().position(|it| Some(&it.agent) == row.opponent.as_ref())
    };
    own.iter().copied().sorted_by_key(place).skip(usize::from(own.len() == 2)).collect()
}

/// `group` has breakdowns of one heading and unit, each with its place among a row's figures.
fn table(
    info: &GameInfo,
    group: &[(usize, &Breakdown)],
    rows: &[&BreakdownRow],
    sources: &Sources<'_>,
) -> Markup {
    let Breakdown { group: heading, unit, .. } = group[0].1;
    let in_unit = match unit {
        Unit::Payoff => format!(", in {}", info.measure),
        Unit::PerMatch(name) => format!(", in {name} a match"),
        _ => String::new(),
    };
    let format = |value: f64| match unit {
        Unit::Share => format!("{:.1}%", 100.0 * value),
        Unit::Payoff => info.score(value),
        _ => format!("{value:.0}"),
    };
    html! {
        h4 { (heading) (in_unit) }
        (scrolling(html! {
            thead { tr { th { "Against" } @for (_, breakdown) in group { th.number { (breakdown.name) } } } }
            tbody { @for row in rows { tr {
                th scope="row" {
                    @if let Some(opponent) = &row.opponent { (sources.name(opponent)) } @else { i { "The whole field" } }
                }
                @for &(place, _) in group {
                    @match row.figures.get(place).copied().flatten() {
                        Some(found) => (figure(found, false, format)),
                        None => td.number { span.muted { "–" } },
                    }
                }
            } } }
        }))
    }
}
