//! What holds after every move of seeded random play.

use std::collections::BTreeSet;

use arena_core::Stream;

use super::*;
use crate::board::{self, full_groups};
use crate::state::State;
use crate::trade::Lot;
use crate::{Offer, Terms};

/// Plays rich, poor and crowded matches. Whole groups are dealt out, so that buildings run short.
fn play(mut after_move: impl FnMut(&State, &mut Scene, &mut Stream)) {
    for seed in 0..60 {
        let edition = ["classic", "clawpoly"][seed % 2];
        let cash = [300, 1500, 6000][seed % 3];
        let config = json!({"edition": edition, "starting_cash": cash, "max_turns": 150});
        let mut scene = scene(config, 2 + seed % 7, seed as u64);
        let mut random = Seed::from_number(seed as u64).stream("test", 0);
        for group in board::Group::BEST_FIRST.iter().filter(|_| seed % 5 > 1) {
            let owner = Seat::new(random.below(2 + seed as u32 % 7) as usize);
            scene.game.state.convey(group.streets(), Some(owner));
        }
        while let Some(seat) = scene.game.to_act().first() {
            let mut offers = Vec::new();
            scene.game.offers(seat, &mut offers);
            if random.chance(85) && offers.iter().any(|o| matches!(o, Offer::Roll | Offer::EndTurn))
            {
                offers.retain(|o| {
                    matches!(o, Offer::Roll | Offer::EndTurn | Offer::BuildHouse { .. })
                });
            }
            let before = scene.game.state.clone();
            let wild = random_trade(&before, &mut random);
            if !random.chance(20) || scene.game.apply(seat, &wild, &mut scene.events).is_err() {
                scene
                    .game
                    .apply(seat, &(*random.choose(&offers)).into(), &mut scene.events)
                    .unwrap();
            }
            after_move(&before, &mut scene, &mut random);
        }
    }
}

fn random_trade(state: &State, random: &mut Stream) -> Action {
    let to = Seat::new(random.below(state.players.len() as u32) as usize);
    let mut lot = |seat: Seat| Lot {
        cash: random.below(300) as Cash - 20,
        deeds: state[seat].deeds.iter().filter(|_| random.chance(20)).collect(),
        jail_cards: random.below(state[seat].jail_cards.len() as u32 + 1) as u8,
    };
    Action::ProposeTrade {
        to_agent_id: to.index() as u8,
        terms: Terms::of(lot(state.turn.seat), lot(to)),
    }
}

#[test]
fn events_account_for_every_dollar() {
    let between_players = ["rent_paid", "trade_accepted"];
    let mut kinds = BTreeSet::new();
    play(|before, scene, _| {
        let mut cash: Vec<i64> = before.players.iter().map(|player| player.cash.into()).collect();
        for event in scene.events.take().into_iter().map(|emitted| json!(emitted.event)) {
            let kind = event["type"].as_str().unwrap();
            let changes = event["data"]["cash_changes"].as_object();
            let mut total = 0;
            for (player, change) in changes.into_iter().flatten() {
                cash[player.parse::<Seat>().unwrap().index()] += change.as_i64().unwrap();
                total += change.as_i64().unwrap();
            }
            assert!(total == 0 || !between_players.contains(&kind), "{event}");
            assert!(cash.iter().all(|&cash| cash >= 0), "{event}");
            kinds.insert(kind.to_owned());
        }
        assert!(scene.game.state.players.iter().map(|player| i64::from(player.cash)).eq(cash));
    });
    assert_eq!(kinds.len(), 29, "every type of event must occur: {kinds:?}");
}

#[test]
fn deeds_buildings_and_jail_cards_are_conserved() {
    let mut fewest_houses = 32;
    let mut phases = BTreeSet::new();
    play(|_, scene, random| {
        let state = &scene.game.state;
        let luck = &scene.game.luck;
        for space in SpaceSet::ALL.iter() {
            let holders: Vec<_> =
                state.seats().iter().filter(|&seat| state[seat].deeds.contains(space)).collect();
            assert_eq!(holders, Vec::from_iter(state.owner(space)));
            assert!(holders.iter().all(|&seat| state.solvent.contains(seat) && space.price() > 0));
            assert!(!state.mortgaged.contains(space) || !holders.is_empty());

            let levels = space.group().iter().map(|street| state.level(street));
            let highest = levels.max().unwrap_or(0);
            assert!(highest <= state.level(space) + 1, "uneven at {space:?}");
            assert_eq!(state.developed.contains(space), highest > 0);
            if highest > 0 {
                assert!(
                    full_groups(state[holders[0]].deeds).contains(space)
                        && !state.mortgaged.contains(space)
                );
            }
        }
        let (houses, hotels) = state.buildings_on(SpaceSet::ALL);
        assert_eq!((houses + state.bank_houses, hotels + state.bank_hotels), (32, 12));
        for deck in Deck::BOTH {
            let held = state
                .players
                .iter()
                .flat_map(|player| &player.jail_cards)
                .filter(|&&card| card == deck);
            assert_eq!(held.count() + luck.pile_len(deck), 16);
        }
        fewest_houses = fewest_houses.min(state.bank_houses);
        if random.chance(5) || state.actor().is_none() {
            phases.insert(scene.view()["turn_phase"].to_string());
        }
    });
    assert_eq!((fewest_houses, phases.len()), (0, 5));
}

#[test]
fn an_action_is_legal_exactly_when_it_is_offered() {
    use Action::*;
    play(|_, scene, random| {
        let Some(seat) = scene.game.to_act().first().filter(|_| random.chance(10)) else { return };
        let mut offers = Vec::new();
        scene.game.offers(seat, &mut offers);
        let offered: Vec<Action> = offers.iter().map(|&offer| offer.into()).collect();
        let is_legal = |action: &Action| {
            scene.game.clone().apply(seat, action, &mut Events::discarded()).is_ok()
        };

        let plain = [Roll, PayBail, UseJailCard, EndTurn, BuyProperty, DeclineProperty, PassBid];
        let answers = [AcceptTrade, RejectTrade, RejectTradeForTurn, DeclareBankruptcy];
        let on_spaces = SpaceSet::ALL.iter().flat_map(|space_id| {
            let sales = [1, 5].map(|count| SellHouse { space_id, count });
            [BuildHouse { space_id, count: 1 }, Mortgage { space_id }, Unmortgage { space_id }]
                .into_iter()
                .chain(sales)
        });
        for action in plain.into_iter().chain(answers).chain(on_spaces) {
            assert_eq!(is_legal(&action), offered.contains(&action), "{action:?}");
        }
        if is_legal(&random_trade(&scene.game.state, random)) {
            assert!(offered.iter().any(|action| matches!(action, ProposeTrade { .. })));
        }
    });
}
