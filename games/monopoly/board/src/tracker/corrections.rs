//! What the program states outright overrules what was worked out, with a warning.

use arena_monopoly::{Cash, Space};

use super::knowledge::{Listing, Stage, Tracker};
use super::line::{DeedRow, MAX_SEATS, Place, Rows, Token, Who};
use crate::game::{Player, Seat};
use crate::squares;
use crate::squares::nearest;

const STARTING_MONEY: Cash = 1500;

impl Tracker {
    pub(super) fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub(super) fn start_over(&mut self, reason: &str) {
        self.warn(format!("{reason}; `print`, `where` and `holdings` will show how it stands"));
        self.reset(Stage::Playing);
    }

    /// Makes sure that this player has this seat.
    pub(super) fn seat(&mut self, Who { name, seat }: Who<'_>) {
        while let Some(had) = self.game.seat_of(name).filter(|&had| had > seat) {
            self.presume_resignation(had);
        }
        let was_presumed_gone = self.presumed_gone.iter().any(|gone| gone == name);
        match (self.game.seat_of(name), self.game.player(seat)) {
            (Some(had), _) if had == seat => return,
            (None, None) if self.stage == Stage::Seating => {}
            (None, None) => self.warn(format!("{name} was playing before tracking began")),
            (None, Some(other)) if was_presumed_gone => {
                self.warn(format!("it was {} who resigned, not {name}", other.name));
                self.game.players.retain(|player| player.seat != seat);
                self.game.deeds.retain(|_, deed| deed.owner != seat);
            }
            _ if self.stage == Stage::Seating => {
                self.game.players.retain(|player| player.seat != seat && player.name != name);
            }
            _ => self.start_over("this is another game"),
        }
        let name = name.to_owned();
        let money = STARTING_MONEY;
        let location = Space::GO;
        self.presumed_gone.retain(|gone| *gone != name);
        self.game.players.push(Player { name, seat, money, location, jail: None, cards: 0 });
        self.game.players.sort_by_key(|player| player.seat);
    }

    /// Somebody before `seat` has left unseen. The poorest is the likeliest.
    fn presume_resignation(&mut self, seat: Seat) {
        let money = |&seat: &Seat| self.game.player(seat).map(|player| player.money);
        let gone = (1..seat).min_by_key(money).unwrap_or(seat);
        self.warn(format!("a resignation was missed, probably by {}", self.game.name_of(gone)));
        self.presumed_gone.extend(self.game.player(gone).map(|player| player.name.clone()));
        self.presumed_gone.truncate(MAX_SEATS.into());
        self.game.remove(gone);
    }

    pub(super) fn correct_player_count(&mut self, count: Seat) {
        while let Some(last) = self.game.players.last().filter(|last| last.seat > count) {
            let seat = last.seat;
            self.warn(format!("{} is no longer playing", last.name));
            self.game.remove(seat);
        }
    }

    pub(super) fn correct_money(&mut self, seat: Seat, money: Cash) {
        if let Some(player) = self.game.player_mut(seat).filter(|player| player.money != money) {
            let had = std::mem::replace(&mut player.money, money);
            self.warnings.push(format!("{} has ${money}, not ${had}", player.name));
        }
    }

    fn correct_cards(&mut self, seat: Seat, cards: u8) {
        if let Some(player) = self.game.player_mut(seat).filter(|player| player.cards != cards) {
            let had = std::mem::replace(&mut player.cards, cards);
            self.warnings.push(format!("{}'s jail cards number {cards}, not {had}", player.name));
        }
    }

    pub(super) fn correct_place(&mut self, seat: Seat, place: Place) {
        let Some(player) = self.game.player_mut(seat) else { return };
        let had = (player.location, player.jail);
        (player.location, player.jail) = match place {
            Place::Jail => (Space::JAIL, player.jail.or(Some(0))),
            Place::OneOf(squares) => (nearest(squares, had.0.index()).unwrap_or(had.0), None),
        };
        let has = (player.location, player.jail);
        if has != had {
            let [has, had] = [has, had].map(|(space, jail)| match jail {
                Some(_) => "in jail".to_owned(),
                None => format!("on {}", squares::name(space)),
            });
            self.warnings.push(format!("{} is {has}, not {had}", player.name));
        }
    }

    pub(super) fn correct_owner(&mut self, space: Space, owner: Option<Seat>) {
        let had = self.game.owner(space);
        if had != owner {
            let [has, had] = [owner, had]
                .map(|seat| seat.map_or("the bank".to_owned(), |seat| self.game.name_of(seat)));
            self.warn(format!("{} belongs to {has}, not {had}", squares::name(space)));
            self.game.convey(space, owner);
        }
    }

    pub(super) fn correct_owner_here(&mut self, owner: Option<Seat>) {
        if let Some(space) = self.here() {
            self.correct_owner(space, owner);
        }
    }

    pub(super) fn correct_mortgage(&mut self, space: Space, mortgaged: bool) {
        if let Some(deed) = self.game.deeds.get_mut(&space).filter(|it| it.mortgaged != mortgaged) {
            deed.mortgaged = mortgaged;
            let not = if mortgaged { "" } else { "not " };
            self.warn(format!("{} is {not}mortgaged", squares::name(space)));
        }
    }

    /// The program speaks of a street's houses only while its owner has the whole group.
    pub(super) fn correct_monopoly(&mut self, street: Space, owner: Seat, houses: u8) {
        street.group().iter().for_each(|space| self.correct_owner(space, Some(owner)));
        if let Some(deed) = self.game.deeds.get_mut(&street).filter(|it| it.houses != houses) {
            let had = std::mem::replace(&mut deed.houses, houses);
            self.warn(format!("{}'s houses number {houses}, not {had}", squares::name(street)));
        }
    }

    pub(super) fn read_purse(&mut self, money: Option<Cash>, cards: Option<u8>) {
        match (&self.listing, self.pending.offers.last_mut(), money) {
            (Some(Listing::Offer), Some((_, goods)), _) => {
                goods.money = money.unwrap_or(goods.money);
                goods.cards = cards.unwrap_or(goods.cards);
            }
            (&Some(Listing::Holdings { of, .. }), _, Some(money)) => {
                self.correct_money(of, money);
                self.correct_cards(of, cards.unwrap_or(0));
            }
            _ => {}
        }
    }

    pub(super) fn read_rows(&mut self, rows: &Rows<'_>) {
        if let Some(Token { who, place, is_current }) = rows.token {
            self.seat(who);
            self.correct_place(who.seat, place);
            self.game.current = is_current.then_some(who.seat).or(self.game.current);
            self.listing = Some(Listing::Tokens { last: who.seat });
        }
        for &DeedRow { space, owner, mortgaged, houses } in &rows.deeds {
            self.correct_owner(space, owner);
            self.correct_mortgage(space, mortgaged);
            if let Some((owner, houses)) = owner.zip(houses) {
                self.correct_monopoly(space, owner, houses);
            }
            match (&mut self.listing, self.pending.offers.last_mut()) {
                (Some(Listing::Holdings { listed, .. }), _) => *listed = listed.with(space),
                (Some(Listing::Offer), Some((_, goods))) => goods.deeds = goods.deeds.with(space),
                _ => {}
            }
        }
    }

    /// A whole table also tells by what it leaves out.
    pub(super) fn end_listing(&mut self) {
        match self.listing.take() {
            Some(Listing::Holdings { of, listed }) => {
                for space in (self.game.estate(of) - listed).iter() {
                    let owner = self.game.name_of(of);
                    let name = squares::name(space);
                    self.warn(format!("{name} does not belong to {owner}"));
                    self.game.convey(space, None);
                }
            }
            Some(Listing::Tokens { last: last @ 1.. }) => self.correct_player_count(last),
            _ => {}
        }
    }
}
