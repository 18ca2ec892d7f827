//! Plays a history through the same betting and pots as a match.

use arena_core::{Seat, SeatSet};
use rs_poker::core::Rank;

use super::history::History;
use super::notation::{Cards, Step, whole_chips};
use crate::betting::Betting;
use crate::card::best_hand;
use crate::{Card, Chips, MAX_SEATS};

/// A live seat's claim to the pot, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// Thrown away after this many others; the last to muck a side pot has already won it.
    Mucked(usize),
    /// Not compared: the cards or the board are unknown.
    Unseen,
    Shown(Rank),
}

struct Replay {
    betting: Betting,
    holes: [Cards; MAX_SEATS],
    board: Cards,
    mucked: Vec<Seat>,
}

pub(super) fn play(history: &History) -> Result<Vec<Chips>, String> {
    let betting = post_forced_bets(history)?;
    let mut replay = Replay { betting, holes: Default::default(), board: vec![], mucked: vec![] };
    for (entry, number) in history.actions.iter().zip(1..) {
        let played = entry.parse().and_then(|step| replay.step(step));
        played.map_err(|problem| format!("action {number}, {entry:.60?}: {problem}"))?;
    }
    replay.finish()
}

fn post_forced_bets(history: &History) -> Result<Betting, String> {
    let seats = history.starting_stacks.len();
    if !(2..=MAX_SEATS).contains(&seats) {
        return Err(format!("starting_stacks: a hand has 2 to {MAX_SEATS} players, not {seats}"));
    }
    let per_seat = |field: &str, amounts: &[f64]| {
        if amounts.len() != seats {
            return Err(format!("{field}: {} amounts for {seats} players", amounts.len()));
        }
        let chips = amounts.iter().map(|&amount| whole_chips(amount));
        chips.collect::<Result<Vec<_>, _>>().map_err(|problem| format!("{field}: {problem}"))
    };
    let mut stacks = [0; MAX_SEATS];
    stacks[..seats].copy_from_slice(&per_seat("starting_stacks", &history.starting_stacks)?);
    let min_bet = whole_chips(history.min_bet).map_err(|problem| format!("min_bet: {problem}"))?;
    if min_bet == 0 || stacks[..seats].contains(&0) {
        return Err("min_bet and every starting stack must be at least 1".into());
    }

    let mut betting = Betting::new(stacks, Seat::new(seats - 1), min_bet);
    let payer = |index: usize| Seat::new(if seats == 2 { 1 - index } else { index });
    for (index, ante) in per_seat("antes", &history.antes)?.into_iter().enumerate() {
        if history.ante_trimming_status {
            betting.post_ante(payer(index), ante);
        } else {
            betting.post_dead_ante(payer(index), ante);
        }
    }
    betting.return_uncalled();
    let blinds = per_seat("blinds_or_straddles", &history.blinds_or_straddles)?;
    for (index, blind) in blinds.into_iter().enumerate().filter(|(_, blind)| *blind > 0) {
        betting.post_blind(payer(index), blind);
    }
    betting.open();
    Ok(betting)
}

impl Replay {
    fn step(&mut self, step: Step) -> Result<(), String> {
        match step {
            Step::Nothing => {}
            Step::DealHole(seat, cards) => {
                if !self.holes[self.in_hand(seat)?.index()].is_empty() {
                    return Err("that player already has cards".into());
                }
                self.learn_hole(seat, cards)?;
            }
            Step::DealBoard(cards) => self.deal_board(cards)?,
            Step::Fold(seat) => self.betting.fold(self.on_turn(seat)?),
            // Some writers record a check by the last seat with chips, which has nothing to decide.
            Step::CheckOrCall(seat)
                if self.betting.actor.is_none() && self.betting.able == seat.into() => {}
            Step::CheckOrCall(seat) => self.betting.call(self.on_turn(seat)?),
            Step::RaiseTo(seat, total) => {
                self.betting.raise_to(self.on_turn(seat)?, total).map_err(|why| why.to_string())?;
            }
            Step::Show(seat, cards) if cards.is_empty() => drop(self.in_hand(seat)?),
            Step::Show(seat, cards) => self.learn_hole(seat, cards)?,
            Step::Muck(seat) => {
                self.betting_is_closed()?;
                self.mucked.push(self.in_hand(seat)?);
            }
        }
        Ok(())
    }

    fn in_hand(&self, seat: Seat) -> Result<Seat, String> {
        let seated = self.betting.dealt.contains(seat).then_some(seat);
        seated.ok_or_else(|| format!("the hand has only {} players", self.betting.dealt.len()))
    }

    fn on_turn(&self, seat: Seat) -> Result<Seat, String> {
        match self.betting.actor {
            Some(actor) if actor == seat => Ok(seat),
            Some(actor) => Err(format!("p{} is to act", actor.index() + 1)),
            None => Err("nobody is to act".into()),
        }
    }

    fn betting_is_closed(&self) -> Result<(), String> {
        self.betting
            .actor
            .map_or(Ok(()), |seat| Err(format!("p{} is still to act", seat.index() + 1)))
    }

    /// Takes in a seat's two cards, which must agree with what is known of them.
    fn learn_hole(&mut self, seat: Seat, cards: Cards) -> Result<(), String> {
        if cards.len() != 2 {
            return Err("a player holds two cards".into());
        }
        let seat = self.in_hand(seat)?.index();
        let mut hole: Cards = self.holes[seat].iter().flatten().copied().map(Some).collect();
        hole.extend(
            cards.into_iter().filter(|card| card.is_some() && !self.holes[seat].contains(card)),
        );
        if hole.len() > 2 {
            return Err("those are not the cards that were dealt".into());
        }
        hole.resize(2, None);
        self.holes[seat] = hole;
        self.no_card_twice()
    }

    fn deal_board(&mut self, cards: Cards) -> Result<(), String> {
        self.betting_is_closed()?;
        self.betting.return_uncalled();
        let street = self.betting.next_street().ok_or("the hand is over")?;
        let due = street.board_len() - self.board.len();
        if cards.len() != due {
            return Err(format!(
                "the {} is {due} of the board's cards, not {}",
                street.name(),
                cards.len()
            ));
        }
        self.board.extend(cards);
        self.no_card_twice()
    }

    fn no_card_twice(&self) -> Result<(), String> {
        let known: Vec<&Card> = self.holes.iter().flatten().chain(&self.board).flatten().collect();
        match known.iter().enumerate().find(|(place, card)| known[..*place].contains(card)) {
            Some((_, card)) => Err(format!("{card} is dealt twice")),
            None => Ok(()),
        }
    }

    fn claim(&self, seat: Seat) -> Claim {
        let known = |cards: &Cards| cards.iter().flatten().copied().collect::<Vec<_>>();
        let (hole, board) = (known(&self.holes[seat.index()]), known(&self.board));
        match self.mucked.iter().position(|&mucked| mucked == seat) {
            Some(order) => Claim::Mucked(order),
            None if hole.len() == 2 && board.len() == 5 => Claim::Shown(best_hand(&hole, &board)),
            None => Claim::Unseen,
        }
    }

    fn finish(self) -> Result<Vec<Chips>, String> {
        self.betting_is_closed().map_err(|problem| format!("the actions end while {problem}"))?;
        let mut betting = self.betting.clone();
        if betting.live.len() > 1 && self.board.len() < 5 {
            return Err("the actions end before the board is complete".into());
        }
        betting.return_uncalled();
        let pots = betting.settle(|seat| self.claim(seat));
        let is_guess = |winners: SeatSet| {
            winners.len() > 1 && winners.iter().any(|seat| self.claim(seat) == Claim::Unseen)
        };
        if pots.iter().any(|pot| is_guess(pot.winners)) {
            return Err("the showdown cannot be decided, because its cards are unknown".into());
        }
        Ok(betting.stacks[..betting.dealt.len()].to_vec())
    }
}
