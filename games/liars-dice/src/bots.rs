//! The built-in players. Like any agent, they see only their [`View`].

use arena_core::{Bot, Remark, Stream};

use crate::config::FACES;
use crate::{Action, Bid, LiarsDice, Offer, View};

/// Bids only what its own dice show, and otherwise challenges.
pub(crate) fn honest(view: &View, _: &[Offer], _: &mut Stream) -> Action {
    bid_within(view, |bid| bid.count_in(view.your_dice()))
}

/// Counts on the dice that it cannot see to hold their fair share of each face.
pub(crate) fn hopeful(view: &View, _: &[Offer], _: &mut Stream) -> Action {
    let fair_share = |bid| (f64::from(unseen(view)) * chance_per_die(bid)) as u8;
    bid_within(view, |bid| bid.count_in(view.your_dice()) + fair_share(bid))
}

/// The raise that leaves most of the `expected` dice to spare, or a challenge if all need more.
fn bid_within(view: &View, expected: impl Fn(Bid) -> u8) -> Action {
    let spare = |bid: Bid| Some((expected(bid).checked_sub(bid.quantity)?, bid));
    let safest = lowest_raises(view).filter_map(spare).max();
    safest.map_or(Action::Challenge, |(_, bid)| Action::Bid(bid))
}

/// Makes the raise that is likeliest to be true, unless the last bid is likelier to be false.
#[derive(Clone)]
pub(crate) struct House;

/// How often the last bidder is taken to hold a die that backs their bid.
const TRUST: f64 = 0.6;
/// What a raise is worth beyond its odds, since a false one may go unchallenged.
const NERVE: f64 = 0.2;
/// The most that whim adds to a raise's odds, so that its bids do not give its dice away.
const WHIM: f64 = 0.2;

impl Bot<LiarsDice> for House {
    fn act(&mut self, view: &View, _: &[Offer], random: &mut Stream) -> Action {
        let appeal = |bid| (odds(view, bid) + WHIM * f64::from(random.below(100)) / 100.0, bid);
        let best = lowest_raises(view).map(appeal).max_by(|a, b| a.0.total_cmp(&b.0));
        let doubt = view.current_bid().map_or(0.0, |bid| 1.0 - odds(view, bid));
        match best {
            Some((_, bid)) if odds(view, bid) + NERVE >= doubt => Action::Bid(bid),
            _ => Action::Challenge,
        }
    }

    fn explain(&self, view: &View, action: &Action) -> Remark {
        let at_stake = match *action {
            Action::Bid(bid) => Some(bid),
            Action::Challenge => view.current_bid(),
        };
        let thought = |bid| format!("The chance of {bid} is {:.0}%.", 100.0 * odds(view, bid));
        at_stake.map(|bid| Remark::default().thinking("odds", thought(bid))).unwrap_or_default()
    }
}

/// The chance that `bid` is true.
fn odds(view: &View, bid: Bid) -> f64 {
    let needed = bid.quantity.saturating_sub(bid.count_in(view.your_dice()));
    let unseen = unseen(view);
    let by_luck = at_least(needed, unseen, chance_per_die(bid));
    let if_backed =
        at_least(needed.saturating_sub(1), unseen.saturating_sub(1), chance_per_die(bid));
    let was_just_bid = view.current_bid().is_some_and(|last| last.face == bid.face);
    if was_just_bid { TRUST * if_backed + (1.0 - TRUST) * by_luck } else { by_luck }
}

/// The chance that `needed` or more of `dice` count, if each does by `chance`.
fn at_least(needed: u8, dice: u8, chance: f64) -> f64 {
    // Unlike `powi`, plain products come out the same on every platform.
    let mut exactly: f64 = (0..dice).map(|_| 1.0 - chance).product();
    let mut fewer = 0.0;
    for hits in 0..needed {
        fewer += exactly;
        exactly *= f64::from(dice.saturating_sub(hits)) / f64::from(hits + 1);
        exactly *= chance / (1.0 - chance);
    }
    (1.0 - fewer).max(0.0)
}

fn chance_per_die(bid: Bid) -> f64 {
    f64::from(bid.count_in(&[1, 2, 3, 4, 5, 6])) / 6.0
}

fn unseen(view: &View) -> u8 {
    view.total_dice.saturating_sub(view.your_dice().len() as u8)
}

/// The lowest legal bid on each face.
fn lowest_raises(view: &View) -> impl Iterator<Item = Bid> {
    let quantity = |face| match view.current_bid() {
        Some(last) if face > last.face => last.quantity,
        Some(last) => last.quantity.saturating_add(1),
        None => 1,
    };
    let raises = (1..=FACES).map(move |face| Bid { quantity: quantity(face), face });
    raises.filter(|bid| bid.quantity <= view.total_dice)
}
