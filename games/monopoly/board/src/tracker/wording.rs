//! How the program words its lines. A few plainer forms, such as `You owe bob $6`, are read too.

use arena_monopoly::{Cash, Space, SpaceSet};

use super::fields::{field, fields, houses, nick, seat, who};
use super::line::{Line, Place, Question, Rejection, Who};
use super::{cards, table};
use crate::game::HOTEL;
use crate::squares::{self, Kind};

const BAIL: Cash = 50;
const FLAT_INCOME_TAX: Cash = 200;

fn squares_called(text: &str) -> Option<SpaceSet> {
    Some(squares::called(text)).filter(|found| !found.is_empty())
}

fn deed(text: &str) -> Option<Space> {
    squares::called(text).iter().find(|space| space.price() > 0)
}

/// The digits that `text` starts with.
fn sum(text: &str) -> Option<Cash> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl<'a> Line<'a> {
    /// `text` has single spaces between its words, and none around them.
    pub(super) fn parse(text: &'a str) -> Self {
        let readers = [Self::fixed, Self::dialogue, Self::turns, Self::moves, Self::dealings];
        (readers.iter().find_map(|read| read(text)))
            .or_else(|| cards::identify(text).map(Self::Card))
            .or_else(|| Self::listings(text))
            .unwrap_or(Self::Remark)
    }

    fn fixed(text: &'a str) -> Option<Self> {
        use Question::*;
        Some(match text {
            "-- Command:" | "How are you going to fix it up?" => Self::Asks(Command),
            "How many players?" => Self::Asks(PlayerCount),
            "Do you want to buy?" => Self::Asks(Buy),
            "Is that ok?" => Self::Asks(ConfirmBuilding),
            "Do you want to mortgage it?"
            | "Do you want to unmortgage it?"
            | "Do you really want to resign?"
            | "Abort the WHOLE GAME and start over? [y/n]" => Self::Asks(YesOrNo),
            "Which property do you want to mortgage?"
            | "Which property do you want to unmortgage?"
            | "Which property do you wish to trade?" => Self::Asks(Deed),
            "Who do you wish to resign to?" => Self::Asks(Heir),
            "Whose holdings do you want to see?"
            | "Which player do you wish to trade with?"
            | "Which property do you wish to buy houses for?"
            | "Which property do you wish to sell houses from?" => Self::Asks(Choice),
            "I can't understand that" => Self::NotANumber,
            "How many houses do you wish to buy for" => Self::Building { is_buying: true },
            "How many houses do you wish to sell from" => Self::Building { is_buying: false },
            "That's 3 doubles. You go to jail" => Self::Jailed,
            "Sorry, that doesn't get you out" => Self::StaysInJail,
            "Double roll gets you out." => Self::LeavesJail { bail: 0 },
            "That cost you $50"
            | "It's your third turn and you didn't roll doubles. You have to pay $50" => {
                Self::LeavesJail { bail: BAIL }
            }
            "(This is your 1st turn in JAIL)" => Self::FailedRollsSoFar(0),
            "(This is your 2nd turn in JAIL)" => Self::FailedRollsSoFar(1),
            "(This is your 3rd (and final) turn in JAIL)" => Self::FailedRollsSoFar(2),
            "You own it." => Self::OwnedByMover,
            "Trade is done!" => Self::TradeDone,
            "resigning to player" => Self::Resigns { to_bank: false },
            "resigning to bank" => Self::Resigns { to_bank: true },
            "The party is over." | "Then NOBODY wins (not even YOU!)" => Self::Abandoned,
            "------------------------------" | "-- Nothing --" => Self::Filler,
            _ => return None,
        })
    }

    fn dialogue(text: &'a str) -> Option<Self> {
        let one = |template| field(template, text);
        Some(if let Some([_, name]) = fields("Illegal action: bad player ({}, not {})", text) {
            Self::Rejects(Rejection::From(name))
        } else if let Some(rest) = one("Illegal response: \"{}") {
            Self::Rejects(Rejection::Of(rest.rsplit_once("\". Use").map_or(rest, |(it, _)| it)))
        } else if text.starts_with("Valid inputs are:") {
            Self::Rejects(Rejection::Help)
        } else if text.starts_with("But you") {
            Self::Refuses
        } else if let Some(number) = one("Player {}, say ''me'' please.") {
            Self::Asks(Question::Name(seat(number)?))
        } else if text.starts_with("Do you wish to lose 10%") {
            Self::Asks(Question::Choice)
        } else if text.starts_with("You have ") && text.ends_with("are you trading?") {
            Self::Asks(Question::Number)
        } else if let Some(rest) = one("Which file do you wish to {}") {
            Self::AskedFile { has_restored: rest.starts_with("restore from? \"") }
        } else if let Some(name) = one("{}, is the trade ok?") {
            Self::AsksConsent(nick(name)?)
        } else if let Some((street, count)) =
            text.strip_suffix("):").and_then(|it| it.rsplit_once(" ("))
        {
            match deed(street).filter(|&street| squares::kind(street) == Kind::Property) {
                Some(street) => Self::AsksHouses(street, houses(count)?),
                None => return text.starts_with("player ").then_some(Self::Filler),
            }
        } else {
            Self::AsksBid(nick(text.strip_suffix(':')?)?)
        })
    }

    fn turns(text: &'a str) -> Option<Self> {
        let one = |template| field(template, text);
        Some(if let Some([player, money, place]) = fields("{} (cash ${}) on {}", text) {
            let place = match place {
                "JAIL" => Place::Jail,
                square => Place::OneOf(squares_called(square)?),
            };
            Self::Banner { who: who(player)?, money: money.parse().ok()?, place }
        } else if let Some([player, _]) = fields("{} rolls {}", text) {
            Self::RollsForStart(who(player)?)
        } else if let Some(player) = one("{} goes first") {
            Self::GoesFirst(who(player)?)
        } else if let Some([name, number]) =
            fields("{} is player {}", text).or_else(|| fields("{} was player {}", text))
        {
            Self::Seated(Who { name: nick(name)?, seat: seat(number)? })
        } else if let Some(name) = one("{}'s turn") {
            Self::TurnOf(nick(name)?)
        } else {
            Self::Wins(nick(one("Then {} WINS!!!!!")?)?)
        })
    }

    fn moves(text: &'a str) -> Option<Self> {
        let one = |template| field(template, text);
        let rent = |amount, houses| Some(Self::Rent { amount: sum(amount)?, houses });
        Some(if let Some([first, second]) = fields("roll is {}, {}", text) {
            Self::Rolls(first.parse::<u8>().ok()?.checked_add(second.parse().ok()?)?)
        } else if let Some(square) = one("That puts you on {}") {
            Self::Lands(squares_called(square)?)
        } else if let Some([_, amount]) = fields("You pass {} and get ${}", text) {
            Self::Gains(sum(amount)?)
        } else if let Some(rest) = one("You were worth ${}") {
            let tenth = rest.split_once(", so you pay $");
            Self::Loses(tenth.map_or(Some(FLAT_INCOME_TAX), |(_, amount)| sum(amount))?)
        } else if let Some(amount) = one("You lose ${}") {
            Self::Loses(sum(amount)?)
        } else if let Some([_, amount]) = fields("You had {} so that cost you ${}", text) {
            Self::Loses(sum(amount)?)
        } else if text.starts_with("You're in jail") {
            Self::Jailed
        } else if text.starts_with("That would cost $") {
            Self::ForSale
        } else if text.starts_with("So it goes up for auction.") {
            Self::Auction
        } else if let Some([player, price]) = fields("It goes to {} for ${}", text) {
            Self::SoldTo(who(player)?, sum(price)?)
        } else if let Some(name) = one("Owned by {}") {
            Self::OwnedBy(nick(name)?)
        } else if text.starts_with("The thing is mortgaged.") {
            Self::Mortgaged
        } else if let Some([name, amount]) = fields("You owe {} ${}", text) {
            Self::Owes(nick(name)?, sum(amount)?)
        } else if let Some([count, amount]) = fields("with {} houses, rent is {}", text) {
            rent(amount, Some(houses(count)?))?
        } else if let Some(amount) = one("with a hotel, rent is {}") {
            rent(amount, Some(HOTEL))?
        } else {
            rent(one("rent is {}")?.rsplit(" = ").next()?, None)?
        })
    }

    fn dealings(text: &'a str) -> Option<Self> {
        let one = |template| field(template, text);
        Some(if let Some([_, square]) = fields("Your only {} property is {}", text) {
            Self::OnlyChoice(deed(square)?)
        } else if let Some(amount) = one("That got you ${}") {
            Self::Mortgages(sum(amount)?)
        } else if let Some(amount) = one("That cost you ${}") {
            Self::Unmortgages(sum(amount)?)
        } else if let Some([_, amount]) = fields("You asked {} houses for ${}", text) {
            Self::BuildingTotal(sum(amount)?)
        } else if text.contains(") (") && text.ends_with(')') {
            // A group's streets with their houses, which the questions go on to repeat.
            Self::Filler
        } else if let Some(player) = one("Player {} gives:") {
            Self::Gives(who(player)?)
        } else {
            Self::WouldResignTo(one("You would resign to {}")?)
        })
    }

    fn listings(text: &'a str) -> Option<Self> {
        let one = |template| field(template, text);
        Some(if let Some([name, number, _]) = fields("{}'s ({}) holdings ({}", text) {
            Self::Holdings(Who { name: nick(name)?, seat: seat(number)? })
        } else if text.starts_with("Name Own Price") {
            Self::Header { lists_players: text.ends_with("Player") }
        } else if let Some([money, cards, _]) = fields("${}, {} get-out-of-jail-free{}", text) {
            Self::Purse { money: Some(money.parse().ok()?), cards: Some(cards.parse().ok()?) }
        } else if let Some(money) = one("${}") {
            Self::Purse { money: Some(money.parse().ok()?), cards: None }
        } else if let Some(cards) = one("{} get-out-of-jail-free card(s)") {
            Self::Purse { money: None, cards: Some(cards.parse().ok()?) }
        } else {
            Self::Rows(table::parse(text)?)
        })
    }
}
