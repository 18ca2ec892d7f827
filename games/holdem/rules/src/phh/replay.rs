//! Plays a history through the same betting and pots as a match.

use arena_core::{Seat, SeatSet};
use rs_poker::core::Rank;

use super::amount::Denomination;
use super::history::{History, Played};
use super::notation::{Cards, Step};
use super::seating::{Seating, seat_players};
use crate::betting::Betting;
use crate::card::best_hand;
use crate::chips::{MAX_SEATS, PerSeat};
use crate::{Card, Chips};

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
    denomination: Denomination,
    betting: Betting,
    /// An unknown stack is lowered here and in the betting once the player turns out to be all in.
    starting_stacks: PerSeat,
    unknown_stacks: SeatSet,
    holes: [Cards; MAX_SEATS],
    board: Cards,
    mucked: Vec<Seat>,
}

pub(super) fn play(history: &History) -> Result<Played, String> {
    let steps: Vec<Result<Step, String>> =
        history.actions.iter().map(|entry| entry.parse()).collect();
    let raises = steps.iter().filter_map(|step| match step {
        Ok(Step::RaiseTo(_, total)) => Some(total),
        _ => None,
    });
    let fields = [&history.antes, &history.blinds_or_straddles, &history.starting_stacks];
    let amounts = fields.into_iter().flatten().chain([&history.min_bet]).chain(raises);
    let denomination = Denomination::for_amounts(amounts.copied());

    let Seating { stacks, unknown, betting } = seat_players(history, denomination)?;
    let mut replay = Replay {
        denomination,
        betting,
        starting_stacks: stacks,
        unknown_stacks: unknown,
        holes: Default::default(),
        board: Vec::new(),
        mucked: Vec::new(),
    };
    for ((entry, step), number) in history.actions.iter().zip(steps).zip(1..) {
        let played = step.and_then(|step| replay.step(step));
        played.map_err(|problem| format!("action {number}, {entry:.60?}: {problem}"))?;
    }
    Ok(replay.finish())
}

impl Replay {
    fn step(&mut self, step: Step) -> Result<(), String> {
        match step {
            Step::Nothing | Step::DealHole(..) => {}
            Step::Fold(seat) | Step::CheckOrCall(seat) | Step::RaiseTo(seat, _) => {
                self.pass_over_all_ins(Some(seat))
            }
            Step::DealBoard(_) | Step::Show(..) | Step::Muck(_) => self.pass_over_all_ins(None),
        }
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
            Step::RaiseTo(seat, total) => self.raise_to(self.on_turn(seat)?, total)?,
            Step::Show(seat, cards) if cards.is_empty() => drop(self.in_hand(seat)?),
            Step::Show(seat, cards) => self.learn_hole(seat, cards)?,
            Step::Muck(seat) => {
                self.betting_is_closed()?;
                self.mucked.push(self.in_hand(seat)?);
            }
        }
        Ok(())
    }

    /// A history without stacks shows that a player is all in only by leaving out their later turns.
    fn pass_over_all_ins(&mut self, next_to_act: Option<Seat>) {
        while let Some(seat) = self.betting.actor.filter(|&seat| Some(seat) != next_to_act) {
            let left = self.betting.stacks[seat.index()];
            if !self.unknown_stacks.contains(seat) || left == self.starting_stacks[seat.index()] {
                return;
            }
            self.starting_stacks[seat.index()] -= left;
            self.betting.find_all_in(seat);
        }
    }

    fn raise_to(&mut self, seat: Seat, total: f64) -> Result<(), String> {
        let total = self.denomination.chips(total)?;
        let (min, max) =
            self.betting.raise_range(seat).map_err(|why| why.to_string())?.into_inner();
        let is_short = self.betting.current_bet < total && total < min;
        if is_short && self.unknown_stacks.contains(seat) {
            // Only a player who is all in may raise so little.
            self.starting_stacks[seat.index()] -= max - total;
            self.betting.stacks[seat.index()] -= max - total;
        }
        let amount = |chips: Chips| self.denomination.amount(chips);
        self.betting.raise_to(seat, total).map_err(|_| match total > max {
            true => format!("the most is a raise to {}", amount(max)),
            false => format!("the minimum raise is to {}", amount(min)),
        })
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
        let hole = known(&self.holes[seat.index()]);
        let board = known(&self.board);
        match self.mucked.iter().position(|&mucked| mucked == seat) {
            Some(order) => Claim::Mucked(order),
            None if hole.len() == 2 && board.len() == 5 => Claim::Shown(best_hand(&hole, &board)),
            None => Claim::Unseen,
        }
    }

    fn finish(mut self) -> Played {
        let unfinished = self.settle().err();
        let seats = self.betting.dealt.iter();
        let stack = |seat: Seat| self.betting.stacks[seat.index()];
        let known_stack = |seat| {
            (!self.unknown_stacks.contains(seat)).then(|| self.denomination.amount(stack(seat)))
        };
        let gain =
            |seat: Seat| i128::from(stack(seat)) - i128::from(self.starting_stacks[seat.index()]);
        Played {
            stacks: self.betting.dealt.iter().map(known_stack).collect(),
            gains: seats.map(|seat| self.denomination.amount(gain(seat))).collect(),
            unfinished,
            pot: self.denomination.amount(self.betting.pot()),
        }
    }

    /// Pays the pots, or says why the history does not tell who wins them.
    fn settle(&mut self) -> Result<(), String> {
        // With the whole board out, a player whose stack is unknown may have been all in.
        if self.board.len() == 5 && self.betting.current_bet == 0 {
            self.pass_over_all_ins(None);
        }
        self.betting_is_closed().map_err(|problem| format!("the actions end while {problem}"))?;
        self.betting.return_uncalled();
        if self.betting.live.len() > 1 && self.board.len() < 5 {
            return Err("the actions end before the board is complete".into());
        }
        let mut settled = self.betting.clone();
        let pots = settled.settle(|seat| self.claim(seat));
        let is_guess = |winners: SeatSet| {
            winners.len() > 1 && winners.iter().any(|seat| self.claim(seat) == Claim::Unseen)
        };
        if pots.iter().any(|pot| is_guess(pot.winners)) {
            return Err("the cards of the showdown are unknown".into());
        }
        self.betting = settled;
        Ok(())
    }
}
