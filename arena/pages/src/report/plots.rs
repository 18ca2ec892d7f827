//! Intervals, drawn.

use arena_tournament::{Convergence, Figure, GameInfo, Look};
use itertools::Itertools;
use maud::{Markup, html};

/// Maps a range of values to a range of coordinates.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    values: (f64, f64),
    coordinates: (f64, f64),
}

impl Scale {
    fn new(values: impl IntoIterator<Item = f64>, coordinates: (f64, f64)) -> Self {
        let (least, most) = values.into_iter().minmax().into_option().unwrap_or_default();
        Self {
            values: if least < most { (least, most) } else { (least - 1.0, most + 1.0) },
            coordinates,
        }
    }

    /// In per cent of a cell, with room for all of `figures` and for `par`.
    pub(super) fn across(figures: impl Iterator<Item = Figure>, par: f64) -> (Self, f64) {
        let ends =
            figures.flat_map(|figure| [Some(figure.value), figure.low, figure.high]).flatten();
        (Self::new(ends.chain([par]), (4.0, 96.0)), par)
    }

    fn at(self, value: f64) -> f64 {
        let ((least, most), (start, end)) = (self.values, self.coordinates);
        let coordinate = start + (end - start) * ((value - least) / (most - least)).clamp(0.0, 1.0);
        (coordinate * 10.0).round() / 10.0
    }
}

/// A dot on a bar, beside a line at par. The cell's text gives the same numbers.
pub(super) fn interval(figure: Figure, (scale, par): (Scale, f64), is_provisional: bool) -> Markup {
    let x = |value| format!("{}%", scale.at(value));
    html! {
        svg.interval.provisional[is_provisional] aria-hidden="true" {
            line.par x1=(x(par)) x2=(x(par)) y1="0" y2="100%" {}
            @if let Some((low, high)) = figure.interval() {
                line.range x1=(x(low)) x2=(x(high)) y1="50%" y2="50%" {}
            }
            circle cx=(x(figure.value)) cy="50%" r="3.5" {}
        }
    }
}

pub(super) fn convergence(info: &GameInfo, all: &[Convergence]) -> Markup {
    let plotted =
        all.iter().filter(|pair| pair.game == info.game && pair.looks.len() > 1).collect_vec();
    html! {
        @if !plotted.is_empty() {
            h3 { "Convergence" }
            p.muted {
                "The interval of a lead, in " (info.lead_unit()) ", as blocks are played. A pair is decided \
                once it leaves zero, or lies within the shaded margin."
            }
            div.plots { @for pair in plotted { (funnel(info, pair)) } }
        }
    }
}

fn funnel(info: &GameInfo, Convergence { a, b, looks, .. }: &Convergence) -> Markup {
    let first = looks[0];
    let last = looks[looks.len() - 1];
    let along = Scale::new([first, last].map(|look| f64::from(look.blocks).ln()), (46.0, 312.0));
    let x = |blocks: u32| along.at(f64::from(blocks).ln());
    // The first intervals are so wide that they would flatten the rest.
    let later = looks.iter().filter(|look| look.blocks * 8 >= last.blocks);
    let ends = later.flat_map(|look| [look.low, look.high]).map(f64::from);
    let y = Scale::new(ends.chain([info.margin, -info.margin]), (128.0, 8.0));
    let point = |look: &Look, value: f32| format!("{},{}", x(look.blocks), y.at(value.into()));
    let highs = looks.iter().map(|look| point(look, look.high));
    let band = highs.chain(looks.iter().rev().map(|look| point(look, look.low))).join(" ");
    let middle = looks.iter().map(|look| point(look, look.low.midpoint(look.high))).join(" ");
    let is_clear_of_zero = |value: &f64| (y.at(*value) - y.at(0.0)).abs() > 12.0;
    let ticks = [y.values.0, y.values.1].into_iter().filter(is_clear_of_zero).chain([0.0]);
    let low = info.lead(last.low.into());
    let high = info.lead(last.high.into());
    let label = format!("{low:.1} to {high:.1} after {} blocks", last.blocks);
    let top = y.at(info.margin);
    let bottom = y.at(-info.margin);
    html! {
        figure {
            figcaption { b { (a) } " over " b { (b) } }
            svg.funnel viewBox="0 0 320 148" role="img" aria-label=(label) {
                rect.margin x="46" width="266" y=(top) height=(format!("{:.1}", bottom - top)) {}
                polygon points=(band) {}
                line.par x1="46" x2="312" y1=(y.at(0.0)) y2=(y.at(0.0)) {}
                polyline points=(middle) {}
                @for tick in ticks {
                    text x="40" y=(y.at(tick) + 4.0) text-anchor="end" { (format!("{:.0}", info.lead(tick))) }
                }
                text x="46" y="144" { (first.blocks) }
                text x="312" y="144" text-anchor="end" { (last.blocks) " blocks" }
            }
        }
    }
}
