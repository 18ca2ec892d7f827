//! The entries of a hand's `actions`.

use std::str::FromStr;

use arena_core::Seat;

use crate::Card;
use crate::chips::MAX_SEATS;

/// Cards as a history writes them; `??` is one that was not seen.
pub(super) type Cards = Vec<Option<Card>>;

#[derive(Debug, PartialEq)]
pub(super) enum Step {
    /// An empty entry, or only a comment.
    Nothing,
    DealHole(Seat, Cards),
    DealBoard(Cards),
    Fold(Seat),
    CheckOrCall(Seat),
    RaiseTo(Seat, f64),
    /// With no cards, those that were dealt are shown.
    Show(Seat, Cards),
    Muck(Seat),
}

impl FromStr for Step {
    type Err = String;

    fn from_str(entry: &str) -> Result<Self, String> {
        let entry = entry.split('#').next().unwrap_or_default().to_ascii_lowercase();
        Ok(match entry.split_whitespace().collect::<Vec<_>>()[..] {
            [] => Self::Nothing,
            ["d", "dh", player, ref rest @ ..] => Self::DealHole(seat(player)?, cards(rest)?),
            ["d", "db", ref rest @ ..] => Self::DealBoard(cards(rest)?),
            [player, "f"] => Self::Fold(seat(player)?),
            [player, "cc"] => Self::CheckOrCall(seat(player)?),
            [player, "cbr", amount] => Self::RaiseTo(seat(player)?, number(amount)?),
            [player, "sm"] => Self::Muck(seat(player)?),
            [player, "sm", "-"] => Self::Show(seat(player)?, Vec::new()),
            [player, "sm", ref rest @ ..] => Self::Show(seat(player)?, cards(rest)?),
            _ => return Err(FORMS.into()),
        })
    }
}

const FORMS: &str = "the forms are `d dh p1 CARDS`, `d db CARDS`, `p1 f`, `p1 cc`, `p1 cbr AMOUNT` \
                     and `p1 sm [CARDS]`";

fn seat(player: &str) -> Result<Seat, String> {
    match player.strip_prefix('p').and_then(|number| number.parse::<usize>().ok()) {
        Some(number @ 1..=MAX_SEATS) => Ok(Seat::new(number - 1)),
        _ => Err(format!("{player:?} is not a player: they are p1 to p{MAX_SEATS}")),
    }
}

fn cards(words: &[&str]) -> Result<Cards, String> {
    let letters: Vec<char> = words.concat().chars().collect();
    let card = |pair: &[char]| match pair {
        ['?', '?'] => Ok(None),
        _ => String::from_iter(pair).parse::<Card>().map(Some).map_err(|error| error.to_string()),
    };
    letters.chunks(2).map(card).collect()
}

fn number(amount: &str) -> Result<f64, String> {
    amount.parse().map_err(|_| format!("{amount:?} is not an amount"))
}
