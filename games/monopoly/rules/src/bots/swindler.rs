//! Whether lopsided offers get anything out of the house bot.

use arena_core::{Seed, Settings};
use arena_engine::{BotLimit, GameType};

use super::*;
use crate::trade::Lot;
use crate::{SpaceSet, Terms};

/// Plays as the house bot does, except that it asks for twice what it gives in every proposal.
#[derive(Clone)]
struct Swindler(Tycoon);

impl Swindler {
    fn swindle(view: &View<'_>, random: &mut Stream) -> Option<Action> {
        let state = view.state;
        let me = view.seat?;
        let partners: Vec<_> = state.trade_partners().collect();
        let partner = *partners.get(random.below(3) as usize)?;
        let mut lot = |seat: Seat| {
            let deeds = (state[seat].deeds - state.developed).iter().filter(|_| random.chance(25));
            let deeds = deeds.fold(SpaceSet::EMPTY, |all, deed| all | deed.into());
            Lot {
                deeds,
                cash: (random.below(3) * random.below(state[seat].cash as u32 / 2 + 1)) as Cash,
                jail_cards: 0,
            }
        };
        let worth = |lot: Lot| {
            lot.cash + lot.deeds.iter().map(Space::price).sum::<Cash>()
                - state.liabilities(lot.deeds)
        };
        let gives = lot(me);
        let gets = lot(partner);
        let terms = Terms::of(gives, gets);
        let is_lopsided =
            worth(gets) > 2 * worth(gives) && state.check_terms(me, partner, &terms).is_ok();
        is_lopsided.then_some(Action::ProposeTrade { to_agent_id: partner.index() as u8, terms })
    }
}

impl Bot<Monopoly> for Swindler {
    fn act(&mut self, view: &View<'_>, offers: &[Offer], random: &mut Stream) -> Action {
        let may_propose = matches!(view.state.decision, Decision::Turn);
        match (0..if may_propose { 10 } else { 0 }).find_map(|_| Self::swindle(view, random)) {
            Some(proposal) => proposal,
            None if view.proposal().is_some() => Action::RejectTrade,
            None => self.0.act(view, offers, random),
        }
    }
}

/// The share of matches that the swindler wins, at a table of `marks`.
fn swindlers_share(marks: &str) -> f64 {
    let quiet = Tycoon::new(Style { initiative: 0, ..style::HOUSE });
    let careless = Tycoon::new(Style { rivalry: 0, margin: -2000, ..style::HOUSE });
    let game = GameType::from(
        crate::monopoly().bot("swindler", Swindler(quiet)).bot("careless", careless),
    );
    let setup = game.set_up(&Settings::new(), 4).unwrap();
    let wins = (0..200).filter(|&seed| {
        let mut bots = [Some(marks); 4];
        bots[seed % 4] = Some("swindler");
        let mut table = setup.start(&Seed::from_number(seed as u64), &bots, false).unwrap();
        table.play_bots(BotLimit::NONE).unwrap();
        table.outcome().unwrap().standings[seed % 4].rank == 1
    });
    wins.count() as f64 / 200.0
}

#[test]
fn lopsided_offers_fleece_a_careless_bot_but_not_the_house() {
    let careless = swindlers_share("careless");
    let house = swindlers_share("house");
    assert!(careless > 0.6 && house < 0.25, "{careless} and {house}");
}
