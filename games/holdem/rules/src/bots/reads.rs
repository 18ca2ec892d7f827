//! What a bot learns of its opponents in a match, and what their bets in this hand then mean.

use arena_core::Seat;

use crate::chips::MAX_SEATS;
use crate::{Street, View};

/// How many observations a first guess is worth.
const CONFIDENCE: f64 = 6.0;

#[derive(Clone, Copy, Default)]
struct Habit {
    times: u32,
    chances: u32,
}

impl Habit {
    fn note(&mut self, happened: bool) {
        self.times += u32::from(happened);
        self.chances += 1;
    }

    fn rate(self, guess: f64) -> f64 {
        (f64::from(self.times) + guess * CONFIDENCE) / (f64::from(self.chances) + CONFIDENCE)
    }
}

/// Habits before the flop, or after it.
#[derive(Clone, Copy, Default)]
struct Habits {
    /// By seat: betting when the bot had not.
    bets: [Habit; MAX_SEATS],
    /// Raising a bet of the bot's.
    raises: Habit,
    /// Giving up the pot to a bet of the bot's.
    folds: Habit,
}

#[derive(Clone, Default)]
pub(super) struct Reads {
    habits: [Habits; 2],
    hand: u32,
    /// The street of the bot's last move, if that was a raise; and whether it would see the answer.
    raised: Option<(Street, bool)>,
    /// The share of all hands, from the strongest, that the main opponent is put on.
    pub(super) range: f64,
}

fn phase(street: Street) -> usize {
    usize::from(street != Street::Preflop)
}

impl Reads {
    /// Takes in what has happened since the bot's last move.
    pub(super) fn update(&mut self, view: &View<'_>, me: Seat) {
        let street = view.street();
        let is_new_hand = view.hand() != self.hand;
        if is_new_hand {
            (self.hand, self.range) = (view.hand(), 1.0);
        }
        let forced = if street == Street::Preflop { view.big_blind() } else { 0 };
        let others = view.live().without(me);
        let bettor = others
            .iter()
            .find(|&seat| view.bet(seat) == view.current_bet() && view.bet(seat) > forced);

        if let Some((then, is_answer_seen)) = self.raised.take() {
            let habits = &mut self.habits[phase(then)];
            let is_raised_back = !is_new_hand && then == street;
            if is_answer_seen {
                habits.folds.note(is_new_hand);
                habits.raises.note(is_raised_back);
            }
            if is_raised_back {
                return self.narrow(view, self.habits[phase(then)].raises.rate(0.12));
            } else if !is_new_hand {
                // A call before the flop says little about who has hit it.
                self.range *= (1.0 - self.fold_rate(then)).powf(if then == Street::Preflop {
                    0.25
                } else {
                    1.0
                });
            }
        }
        let bets = &mut self.habits[phase(street)].bets;
        let have_acted =
            view.live().clockwise_from(view.last_to_act()).take_while(|&seat| seat != me);
        for seat in have_acted.filter(|&seat| Some(seat) != bettor).chain(bettor) {
            bets[seat.index()].note(Some(seat) == bettor);
        }
        if let Some(rate) = bettor.map(|seat| bets[seat.index()].rate(0.4)) {
            self.narrow(view, rate);
        }
    }

    /// An opponent has made a bet that it makes with this share of its hands.
    fn narrow(&mut self, view: &View<'_>, rate: f64) {
        let pot_before = view.pot().saturating_sub(view.current_bet()).max(1);
        let size = (view.current_bet() as f64 / pot_before as f64).clamp(1.0, 3.0);

        // A larger bet means a stronger hand. The same hands tend to bet again, so earlier cuts fade.
        self.range = self.range.sqrt() * rate.powf(0.75 * size.powf(0.25));
    }

    pub(super) fn note_raise(&mut self, street: Street, is_all_in: bool) {
        self.raised = Some((street, !is_all_in && street != Street::River));
    }

    /// How often a bet takes the pot.
    pub(super) fn fold_rate(&self, street: Street) -> f64 {
        self.habits[phase(street)].folds.rate(0.4)
    }
}
