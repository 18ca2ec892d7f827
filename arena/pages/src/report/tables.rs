//! Rankings, and who beats whom.

use arena_stats::{Rating, Verdict};
use arena_tournament::{Figure, GameInfo, Pair, Row, Standings};
use maud::{Markup, html};

use super::Sources;
use super::plots::{Scale, interval};

pub(crate) fn scrolling(table: Markup) -> Markup {
    html! { div.scrolling tabindex="0" { table { (table) } } }
}

pub(super) fn figure(
    figure: Figure,
    is_provisional: bool,
    format: impl Fn(f64) -> String,
) -> Markup {
    html! {
        td.number {
            (format(figure.value))
            @if let Some((low, high)) = figure.interval() {
                small.provisional[is_provisional] { (format(low)) " to " (format(high)) }
            }
        }
    }
}

/// A row's place and name, and then its `merit` with a plot of that on `scale`.
fn opening(
    row: &Row,
    sources: &Sources<'_>,
    merit: Figure,
    scale: (Scale, f64),
    format: impl Fn(f64) -> String,
) -> Markup {
    html! {
        td.number { (row.place) @if row.best_place < row.worst_place { small { (row.places()) } } }
        th scope="row" { (sources.name(&row.agent)) @if let Some(status) = row.status() { " " span.tag { (status) } } }
        @if row.blocks == 0 {
            td.muted colspan="2" { "No matches" }
        } @else {
            (figure(merit, row.provisional, format))
            td.plot { (interval(merit, scale, row.provisional)) }
        }
    }
}

fn opening_headings(merit: &str) -> Markup {
    html! { th.number { "#" } th { "Agent" } th.number { (merit) } td.plot {} }
}

fn elo(rating: f64) -> String {
    format!("{rating:.0}")
}

pub(super) fn overall(rows: &[Row], sources: &Sources<'_>) -> Markup {
    let scale = Scale::across(rows.iter().map(Row::rating), Rating::UNKNOWN.value);
    scrolling(html! {
        thead { tr { (opening_headings("Rating")) th.number { "Matches" } } }
        tbody { @for row in rows { tr {
            (opening(row, sources, row.rating(), scale, elo))
            td.number { (row.matches) }
        } } }
    })
}

pub(super) fn ranking(info: &GameInfo, rows: &[Row], sources: &Sources<'_>) -> Markup {
    let par = if info.is_payoff() { 0.0 } else { 1.0 / info.seats as f64 };
    let scale = Scale::across(rows.iter().map(Row::merit), par);
    let score = |score| info.score(score);
    let roles = Row::roles(rows);
    scrolling(html! {
        thead { tr {
            (opening_headings(info.heading()))
            @if rows.iter().any(|row| row.without_luck.is_some()) { th.number { "With luck" } }
            @if rows.iter().any(|row| row.mean_place.is_some()) { th.number { "Mean place" } }
            @if rows.iter().any(|row| row.cross_play.is_some()) { th.number { "Cross-play" } }
            @for role in &roles { th.number { "As " (role) } }
            th.number { "Rating" }
        } }
        tbody { @for row in rows { tr {
            (opening(row, sources, row.merit(), scale, score))
            @if row.without_luck.is_some() { (figure(row.score(), row.provisional, score)) }
            @if let Some(place) = row.mean_place {
                (figure(place, row.provisional, |place| format!("{place:.2}")))
            }
            @if let Some(cross_play) = row.cross_play { (figure(cross_play, row.provisional, score)) }
            @for role in roles.iter().filter(|_| row.blocks > 0) { td.number { (row.by_role.get(*role).map_or("-".into(), |&it| score(it))) } }
            @if row.blocks > 0 { (figure(row.rating(), row.provisional, elo)) }
        } } }
    })
}

pub(super) fn head_to_head(
    standings: &Standings,
    info: &GameInfo,
    rows: &[Row],
    sources: &Sources<'_>,
) -> Markup {
    let pairs = standings.pairs_of(&info.game);
    let against = |row: &Row| {
        rows.iter()
            .map(|other| pairs.get(&(&*row.agent, &*other.agent)).copied())
            .collect::<Vec<_>>()
    };
    html! {
        @if !pairs.is_empty() {
            h3 { "Head to head" }
            p.muted {
                "The lead of each row over each column, in " (info.lead_unit())
                ": ▲ beats it, ▼ loses to it, = is equal, ? is undecided."
            }
            div.matrix { (scrolling(html! {
                thead { tr { td {} @for row in rows { th scope="col" title=(row.agent) { (row.agent) } } } }
                tbody { @for row in rows { tr {
                    th scope="row" { (sources.name(&row.agent)) }
                    @for pair in against(row) {
                        @if let Some(pair) = pair { (lead(info, pair, &row.agent)) } @else { td {} }
                    }
                } } }
            })) }
        }
    }
}

fn lead(info: &GameInfo, pair: &Pair, agent: &str) -> Markup {
    let (class, sign) = match (pair.winner(), pair.verdict) {
        (Some(winner), _) if winner == agent => ("beats", "▲"),
        (Some(_), _) => ("loses", "▼"),
        (None, Verdict::Equal) => ("equal", "="),
        (None, _) => ("open", "?"),
    };
    let format = |lead| format!("{:+.1$}", info.lead(lead), info.decimals());
    html! {
        td class=(class) {
            (sign)
            @if let Some(lead) = pair.lead_of(agent) {
                " " (format(lead.value))
                @if let Some((low, high)) = lead.interval() {
                    small.provisional[pair.provisional] { (format(low)) " to " (format(high)) }
                }
            }
        }
    }
}

pub(super) fn by_seat(info: &GameInfo, rows: &[Row], sources: &Sources<'_>) -> Markup {
    html! {
        @if !info.by_seat.is_empty() {
            details {
                summary { (info.heading()) " by seat" }
                (scrolling(html! {
                    thead { tr { td {} @for seat in 0..info.seats { th.number { "p" (seat) } } } }
                    tbody {
                        tr {
                            th scope="row" { i { "Whoever sat there" } }
                            @for &seat in &info.by_seat { (figure(seat, false, |score| info.score(score))) }
                        }
                        @for row in rows { tr {
                            th scope="row" { (sources.name(&row.agent)) }
                            @for &score in &row.by_seat { td.number { (info.score(score)) } }
                        } }
                    }
                }))
            }
        }
    }
}
