//! The cards that take effect without another word. Moves and repairs announce themselves.

use arena_monopoly::Cash;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Card {
    FromBank(Cash),
    FromEachPlayer(Cash),
    GetOutOfJail,
    GoToJail,
}

/// How one line of each card begins. A negative sum is paid.
const CARDS: [(&str, Card); 19] = {
    use Card::*;
    [
        (">> GET OUT OF JAIL FREE <<", GetOutOfJail),
        (">> GO TO JAIL <<", GoToJail),
        (">> GO DIRECTLY TO JAIL <<", GoToJail),
        (">> GRAND OPERA OPENING <<", FromEachPlayer(50)),
        ("You have been elected Chairman", FromEachPlayer(-50)),
        ("Receive for Services", FromBank(25)),
        ("Bank Error", FromBank(200)),
        ("Income Tax Refund", FromBank(20)),
        ("Life Insurance", FromBank(100)),
        ("X-mas Fund", FromBank(100)),
        ("You inherit", FromBank(100)),
        ("From sale of Stock", FromBank(45)),
        ("You have won Second Prize", FromBank(11)),
        ("Bank pays you Dividend", FromBank(50)),
        ("Your Building and Loan", FromBank(150)),
        ("Pay Hospital", FromBank(-100)),
        ("Pay School Tax", FromBank(-150)),
        ("Doctor's Fee", FromBank(-50)),
        ("Pay Poor Tax", FromBank(-15)),
    ]
};

pub(super) fn identify(text: &str) -> Option<Card> {
    CARDS.iter().find(|(start, _)| text.starts_with(start)).map(|&(_, card)| card)
}
