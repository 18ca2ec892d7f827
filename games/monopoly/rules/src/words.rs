//! The rules and the events in plain words.

use arena_core::{Names, Rules, Seat};

use crate::jail::BAIL;
use crate::managing::MAX_OPERATIONS;
use crate::movement::SALARY;
use crate::state::{HOTELS, HOUSES};
use crate::trade::{MAX_COUNTERS, MAX_PROPOSALS};
use crate::{Assets, Config, Edition, Ending, Event, JailCause, Place, Release};

pub(crate) fn rules(config: &Config) -> Rules {
    let Config { edition, max_turns, starting_cash, auctions, opening_deeds, raise_cash } = *config;
    let (name, buildings, gifts) = match edition {
        Edition::Classic => ("Monopoly", "their cost", ""),
        Edition::Clawpoly => ("Clawpoly", "half their cost", " Both sides must give something."),
    };
    let dealt =
        if opening_deeds > 0 { format!(" and {opening_deeds} deeds") } else { String::new() };
    let summary = format!(
        "Go round a board of 40 spaces, buy deeds, and charge rent until the others are bankrupt. \
         Everyone starts with ${starting_cash}{dealt}. After {max_turns} turns in all, the greatest \
         net worth wins."
    );
    Rules::new(name, summary)
        .phase("PRE_ROLL: manage property and trade, then roll.")
        .phase("ROLL: after doubles, roll again; the third doubles in a turn go to jail.")
        .phase("LANDED: buy or decline a deed, or pay rent, a tax or a card.")
        .phase("POST_ROLL: manage property and trade, then end the turn.")
        .phase("END_TURN: a bankrupt player's estate is settled, and the next turn begins.")
        .rule(format!("Passing space 0 pays ${SALARY}."))
        .rule(match auctions {
            true => "A declined deed is auctioned to all players; a pass is final.",
            false => "A declined deed stays with the bank.",
        })
        .rule(match raise_cash {
            true => "A purchase or a bid takes cash, which you may first raise by mortgaging and selling.",
            false => "A purchase or a bid takes the cash that you have; you cannot raise more for it.",
        })
        .rule(
            "A whole colour group doubles its bare rent, and may be built on if none of it is \
            mortgaged.",
        )
        .rule(
            "Railroads earn $25, $50, $100 or $200 by the number held; utilities 4 times the \
            dice, or 10 with both.",
        )
        .rule(format!(
            "Build and sell evenly. The bank has {HOUSES} houses and {HOTELS} hotels, \
            and buys back at half."
        ))
        .rule(
            "A mortgage lends half the price and costs 10% more to lift. A new owner pays that \
            10% at once, and again unless they lift it there and then.",
        )
        .rule(format!(
            "Leave jail by paying ${BAIL}, by a card or by doubles. After three failed \
            rolls you pay and move."
        ))
        .rule(format!("Trade cash, jail cards and deeds whose group has no buildings.{gifts}"))
        .rule(format!(
            "A turn allows {MAX_PROPOSALS} proposals with {MAX_COUNTERS} \
            counter-offers each, and {MAX_OPERATIONS} operations on property."
        ))
        .rule(
            "Owing more than your cash, you must sell and mortgage. If that cannot cover the \
            debt, you are bankrupt and your creditor takes what you have.",
        )
        .rule(format!(
            "Net worth is cash, deeds at their price (half if mortgaged) and buildings \
            at {buildings}."
        ))
}

pub(crate) fn narrate(event: &Event, player: Option<Seat>, names: &Names) -> String {
    let who = player.map_or("", |seat| &names[seat]);
    let whom = |seat: &Option<Seat>| seat.map_or("the bank", |seat| &names[seat]);
    match event {
        Event::OpeningDeal { deeds } => format!("{who} is dealt {}", list(deed_names(deeds))),
        Event::TurnStarted { turn_number, cash } => {
            format!("Turn {turn_number}: {who}, with ${cash}")
        }
        Event::DiceRolled(roll) => format!("{who} rolls {} and {}", roll.die1, roll.die2),
        Event::PlayerMoved { place, .. } => format!("{who} moves to {}", place.name),
        Event::PassedGo { salary, .. } => format!("{who} collects a salary of ${salary}"),
        Event::PropertyPurchased { place, price, .. } => {
            format!("{who} buys {} for ${price}", place.name)
        }
        Event::PropertyDeclined { place } => format!("{who} declines {}", place.name),
        Event::AuctionStarted { place, .. } => format!("{} is up for auction", place.name),
        Event::AuctionBid { amount, .. } => format!("{who} bids ${amount}"),
        Event::AuctionPassed { .. } => format!("{who} passes"),
        Event::AuctionWon { place, bid, .. } => format!("{who} wins {} for ${bid}", place.name),
        Event::RentPaid { amount, to_player, .. } => {
            format!("{who} pays {} ${amount} in rent", &names[*to_player])
        }
        Event::TaxPaid { amount, .. } => format!("{who} pays ${amount} in tax"),
        Event::CardDrawn { description, .. } => format!("{who} draws a card. {description}"),
        Event::CardEffect { cash_changes } => list(cash_changes.iter().map(|(&seat, change)| {
            let verb = if *change < 0 { "pays" } else { "receives" };
            format!("{} {verb} ${}", &names[seat], change.unsigned_abs())
        })),
        Event::HouseBuilt { place, houses, cost, .. } => {
            format!("{who} builds house {houses} on {} for ${cost}", place.name)
        }
        Event::HotelBuilt { place, cost, .. } => {
            format!("{who} builds a hotel on {} for ${cost}", place.name)
        }
        Event::BuildingSold { place, refund, remaining_houses, .. } => {
            format!(
                "{who} sells buildings on {} for ${refund}, leaving {remaining_houses}",
                place.name
            )
        }
        Event::PropertyMortgaged { place, value, .. } => {
            format!("{who} mortgages {} for ${value}", place.name)
        }
        Event::PropertyUnmortgaged { place, cost, .. } => {
            format!("{who} lifts the mortgage on {} for ${cost}", place.name)
        }
        Event::TransferFeePaid { amount, .. } => {
            format!("{who} pays ${amount} of interest on new deeds")
        }
        Event::TradeProposed { receiver, offered, requested, is_counter } => {
            let verb = if *is_counter { "counters, offering" } else { "offers" };
            format!(
                "{who} {verb} {} {} for {}",
                &names[*receiver],
                assets(offered),
                assets(requested)
            )
        }
        Event::TradeAccepted { proposer, offered, requested, .. } => format!(
            "{who} accepts {} from {} for {}",
            assets(offered),
            &names[*proposer],
            assets(requested)
        ),
        Event::TradeRejected { .. } => format!("{who} refuses the trade"),
        Event::PlayerJailed { reason: JailCause::ThreeDoubles } => {
            format!("{who} goes to jail for three doubles")
        }
        Event::PlayerJailed { .. } => format!("{who} goes to jail"),
        Event::PlayerFreed { method, .. } => match method {
            Release::PaidFine => format!("{who} pays ${BAIL} and leaves jail"),
            Release::UsedCard => format!("{who} plays a card and leaves jail"),
            Release::RolledDoubles => format!("{who} leaves jail on doubles"),
            Release::ForcedPayment => format!("{who} must pay ${BAIL}, and leaves jail"),
        },
        Event::DebtOpened { amount, creditor, cash } => {
            format!("{who} owes {} ${amount} and has ${cash}", whom(creditor))
        }
        Event::PlayerBankrupt { creditor, estate, .. } => {
            format!("{who} is bankrupt; {} takes {}", whom(creditor), assets(estate))
        }
        Event::GameOver { winner, reason, total_turns, standings } => {
            let how = if *reason == Ending::MaxTurnsReached {
                "on net worth"
            } else {
                "as the last one left"
            };
            let solvent = standings.iter().filter(|finish| finish.eliminated_on_turn.is_none());
            let worth =
                list(solvent.map(|finish| {
                    format!("{} is worth ${}", &names[finish.player], finish.net_worth)
                }));
            format!("{} wins {how} after {total_turns} turns: {worth}", &names[*winner])
        }
    }
}

fn deed_names(deeds: &[Place]) -> impl Iterator<Item = String> {
    deeds.iter().map(|deed| deed.name.to_string())
}

pub(crate) fn assets(Assets { cash, deeds, jail_cards }: &Assets) -> String {
    let cards = std::iter::repeat_n("a jail card".to_owned(), usize::from(*jail_cards));
    list(deed_names(deeds).chain(cards).chain((*cash > 0).then(|| format!("${cash}"))))
}

/// `a, b and c`.
fn list(items: impl Iterator<Item = String>) -> String {
    match &items.collect::<Vec<_>>()[..] {
        [] => "nothing".into(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}
