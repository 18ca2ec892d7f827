//! What each line and each answer does to the game.

use arena_monopoly::{Cash, Space, SpaceSet};

use super::cards::Card;
use super::knowledge::{Listing, Pending, Stage, Tracker};
use super::line::{Line, MAX_SEATS, Question, Who};
use super::questions::{Input, Questions};
use crate::game::{Goods, Player, Seat};
use crate::squares::{self, Kind, nearest};

impl Tracker {
    pub(super) fn answered(&mut self, question: Question, answer: Input, next: &Line<'_>) {
        match question {
            Question::Name(seat) => self.seat(Who { name: &answer.nick, seat }),
            Question::Command if answer.means("card") && *next != Line::Refuses => {
                self.note("Uses a get-out-of-jail-free card".to_owned());
                self.change_mover(|player| {
                    (player.jail, player.cards) = (None, player.cards.saturating_sub(1));
                });
            }
            Question::Buy if answer.means("yes") => {
                if let Some(&Player { seat, location, .. }) = self.game.mover() {
                    self.note(format!("Buys {}", squares::name(location)));
                    self.buy(seat, location.price());
                }
            }
            Question::ConfirmBuilding if answer.means("yes") => self.build(),
            Question::ConfirmTrade if answer.means("yes") || answer.means("no") => {
                self.pending.consenting = None;
            }
            Question::Deed => self.pending.deeds_meant = answer.deeds_meant(),
            Question::Heir => self.name_heir(&answer),
            Question::Houses(street) => self.order_houses(street, &answer),
            _ => {}
        }
    }

    pub(super) fn apply(&mut self, line: Line<'_>, text: &str) {
        match line {
            Line::Asks(question @ (Question::PlayerCount | Question::Name(_))) => {
                // The bridge starts the program again at once. The final board stays up until
                // somebody wants to play.
                let is_idle = question == Question::PlayerCount && self.stage == Stage::Over;
                let is_next_seat = matches!(question, Question::Name(2..));
                if !(is_idle || is_next_seat && self.stage == Stage::Seating) {
                    self.reset(Stage::Seating);
                }
                self.questions.ask(question, None);
            }
            Line::Asks(question) => self.ask(question),
            Line::AsksBid(name) => self.questions.ask(Question::Number, Some(name.to_owned())),
            Line::AsksConsent(name) => {
                self.pending.consenting = Some(name.to_owned());
                self.ask(Question::ConfirmTrade);
            }
            Line::AsksHouses(street, houses) => self.ask_houses(street, houses),
            Line::AskedFile { has_restored } => {
                self.questions.skip();
                if has_restored {
                    self.start_over("a saved game was restored");
                } else if text.ends_with("overwrite?") {
                    self.ask(Question::YesOrNo);
                }
            }

            Line::RollsForStart(who) => {
                if self.stage != Stage::Seating {
                    self.reset(Stage::Seating);
                }
                self.seat(who);
            }
            Line::Seated(who) => self.seat(who),
            Line::GoesFirst(who) => self.begin_command(who),
            Line::Banner { who, money, place } => {
                let was_known = self.game.seat_of(who.name).is_some();
                self.begin_command(who);
                let warned = self.warnings.len();
                self.correct_money(who.seat, money);
                self.correct_place(who.seat, place);
                if !was_known {
                    self.warnings.truncate(warned);
                }
            }
            Line::TurnOf(name) => {
                let free = || (1..=MAX_SEATS).find(|&seat| self.game.player(seat).is_none());
                if let Some(seat) = self.game.seat_of(name).or_else(free) {
                    self.begin_command(Who { name, seat });
                }
            }
            Line::Wins(name) => {
                self.begin_command(Who { name, seat: 1 });
                self.correct_player_count(1);
                self.end_game();
            }
            Line::Abandoned => self.end_game(),

            Line::Rolls(total) => self.pending.roll = total,
            Line::Lands(squares) => self.land(squares),
            Line::Gains(amount) => self.credit_mover(amount),
            Line::Loses(amount) => self.credit_mover(-amount),
            Line::Card(card) => self.draw(card),
            Line::Jailed => self.jail(),
            Line::FailedRollsSoFar(count) => self.change_mover(|player| {
                (player.location, player.jail) = (Space::JAIL, Some(count));
            }),
            Line::StaysInJail => self.change_mover(|player| {
                player.jail = player.jail.map(|failed| failed.saturating_add(1));
            }),
            Line::LeavesJail { bail } => {
                self.credit_mover(-bail);
                self.change_mover(|player| player.jail = None);
            }

            Line::ForSale => self.correct_owner_here(None),
            Line::SoldTo(who, price) => {
                self.seat(who);
                self.buy(who.seat, price);
            }
            Line::OwnedByMover => self.correct_owner_here(self.game.current),
            Line::OwnedBy(name) => self.meet_landlord(name),
            Line::Mortgaged => {
                self.here().into_iter().for_each(|it| self.correct_mortgage(it, true))
            }
            Line::Rent { amount, houses } => self.pay_rent(amount, houses),
            Line::Owes(name, amount) => {
                self.meet_landlord(name);
                self.pay_rent(amount, None);
            }

            Line::OnlyChoice(space) => self.pending.deeds_meant = space.into(),
            Line::Mortgages(amount) => self.mortgage(true, amount),
            Line::Unmortgages(amount) => self.mortgage(false, amount),
            Line::Building { is_buying } => self.begin_building(is_buying),
            Line::BuildingTotal(amount) => self.price_building(amount),
            Line::Gives(who) => self.begin_offer(who),
            Line::TradeDone => self.trade(),
            Line::WouldResignTo(name) => self.pending.heir = self.game.seat_of(name),
            Line::Resigns { to_bank } => self.resign(to_bank),

            Line::Holdings(who) => {
                self.seat(who);
                self.listing = Some(Listing::Holdings { of: who.seat, listed: SpaceSet::EMPTY });
            }
            Line::Header { lists_players: true } => {
                self.listing = Some(Listing::Tokens { last: 0 })
            }
            Line::Purse { money, cards } => self.read_purse(money, cards),
            Line::Rows(rows) => self.read_rows(&rows),

            Line::Header { .. } | Line::Rejects(_) | Line::NotANumber | Line::Refuses => {}
            Line::Auction | Line::Filler | Line::Remark => {}
        }
    }

    pub(super) fn ask(&mut self, question: Question) {
        let mover = self.game.mover().map(|player| player.name.clone());
        self.questions.ask(question, self.pending.consenting.clone().or(mover));
    }

    fn begin_command(&mut self, who: Who<'_>) {
        if self.stage == Stage::Over {
            self.start_over("another game has begun");
        }
        self.seat(who);
        self.game.current = Some(who.seat);
        (self.stage, self.pending) = (Stage::Playing, Pending::default());
    }

    /// Inputs that the program had not read end with it.
    fn end_game(&mut self) {
        (self.stage, self.questions) = (Stage::Over, Questions::default());
    }

    /// The deed that the mover stands on.
    pub(super) fn here(&self) -> Option<Space> {
        self.game.mover().map(|player| player.location).filter(|space| space.price() > 0)
    }

    fn change_mover(&mut self, change: impl FnOnce(&mut Player)) {
        if let Some(player) = self.game.mover_mut() {
            change(player);
        }
    }

    pub(super) fn credit_mover(&mut self, amount: Cash) {
        if let Some(seat) = self.game.current {
            self.game.credit(seat, amount);
        }
    }

    fn land(&mut self, squares: SpaceSet) {
        let roll = usize::from(std::mem::take(&mut self.pending.roll));
        self.change_mover(|player| {
            let reached = nearest(squares, player.location.index() + roll);
            (player.location, player.jail) = (reached.unwrap_or(player.location), None);
        });
        if squares.iter().any(|space| squares::kind(space) == Kind::GoToJail) {
            self.jail();
        }
    }

    fn jail(&mut self) {
        self.change_mover(|player| {
            (player.location, player.jail) = (Space::JAIL, player.jail.or(Some(0)));
        });
    }

    fn draw(&mut self, card: Card) {
        match card {
            Card::FromBank(amount) => self.credit_mover(amount),
            Card::FromEachPlayer(money) => {
                let Some(mover) = self.game.current else { return };
                let seats: Vec<_> = self.game.players.iter().map(|player| player.seat).collect();
                for seat in seats {
                    self.game.hand_over(seat, mover, Goods { money, ..Goods::default() });
                }
            }
            Card::GetOutOfJail => self.change_mover(|it| it.cards = it.cards.saturating_add(1)),
            Card::GoToJail => self.jail(),
        }
    }

    fn buy(&mut self, buyer: Seat, price: Cash) {
        self.game.charge(buyer, price);
        if let Some(space) = self.here() {
            self.game.convey(space, Some(buyer));
        }
    }

    fn meet_landlord(&mut self, name: &str) {
        self.pending.landlord = self.game.seat_of(name);
        if self.pending.landlord.is_some() {
            self.correct_owner_here(self.pending.landlord);
        }
    }

    fn pay_rent(&mut self, amount: Cash, houses: Option<u8>) {
        self.credit_mover(-amount);
        let Some(landlord) = self.pending.landlord.take() else { return };
        self.game.credit(landlord, amount);
        let Some(space) = self.here() else { return };
        self.correct_mortgage(space, false);
        let is_doubled = squares::kind(space) == Kind::Property && amount == 2 * space.rents()[0];
        if let Some(houses) = houses.or(is_doubled.then_some(0)) {
            self.correct_monopoly(space, landlord, houses);
        }
    }
}
