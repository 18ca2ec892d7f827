//! How a bot builds, borrows and repays.

use super::{Mind, worth};
use crate::board::full_groups;
use crate::building::HOTEL;
use crate::{Action, Cash, Offer, Space, SpaceSet};

/// Cash beyond its reserve that a bot keeps before it lifts a mortgage that blocks no building.
const COMFORT: Cash = 150;

impl Mind<'_> {
    /// The best use of its cash, if there is one.
    pub(super) fn improvement(&self, offers: &[Offer]) -> Option<Action> {
        let state = self.state;
        let deeds = self.state[self.me].deeds;
        let groups = full_groups(deeds);
        if groups.is_empty() && (deeds & state.mortgaged).is_empty() {
            return None;
        }
        let spare = self.cash() - self.reserve();
        let next_house = self.next_house(groups);
        let loose = state.mortgageable(self.me) - groups;
        let borrowable = || loose.iter().map(Space::mortgage_value).sum::<Cash>();
        let borrows = self.style.borrows_to_build
            && next_house.is_some_and(|street| {
                let shortfall = street.house_cost() - spare;
                state.level(street) < 3 && shortfall > 0 && shortfall <= borrowable()
            });

        let merit = |offer: &Offer| match *offer {
            Offer::Unmortgage { space_id, cost } if groups.contains(space_id) => {
                (cost <= spare).then_some((3, 0))
            }
            Offer::BuildHouse { space_id, cost, .. } => {
                (cost <= spare).then(|| (2, self.return_on_house(space_id)))
            }
            Offer::Mortgage { space_id, .. } if borrows && loose.contains(space_id) => {
                Some((1, -self.use_of(space_id)))
            }
            Offer::Unmortgage { space_id, cost } if next_house.is_none() => {
                (cost + COMFORT <= spare).then(|| (0, self.use_of(space_id)))
            }
            _ => None,
        };
        let wanted = offers.iter().filter_map(|offer| Some((merit(offer)?, offer)));
        wanted.max_by_key(|(merit, _)| *merit).map(|(_, offer)| (*offer).into())
    }

    /// In debt: spare deeds are mortgaged first, then bare groups, and houses go last.
    pub(super) fn least_loss(&self, offers: &[Offer]) -> Action {
        let groups = full_groups(self.state[self.me].deeds);
        let loss = |offer: &&Offer| match **offer {
            Offer::Mortgage { space_id, .. } => {
                (u8::from(groups.contains(space_id)), self.use_of(space_id))
            }
            Offer::SellHouse { space_id, count, .. } => {
                let level = self.state.level(space_id);
                let lost = worth::income(space_id, level) - worth::income(space_id, level - 1);
                (1 + count, lost / space_id.house_cost())
            }
            _ => (u8::MAX, 0),
        };
        offers.iter().min_by_key(loss).map_or(Action::DeclareBankruptcy, |offer| (*offer).into())
    }

    /// The street on which it would build next if it had the cash.
    fn next_house(&self, groups: SpaceSet) -> Option<Space> {
        let state = self.state;
        let in_stock = |level| {
            if level + 1 == HOTEL {
                state.bank_hotels > 0
            } else {
                level < HOTEL && state.bank_houses > 0
            }
        };
        let open = groups.iter().filter(|&street| {
            let level = state.level(street);
            let group = street.group();
            in_stock(level)
                && (group & state.mortgaged).is_empty()
                && group.iter().all(|other| state.level(other) >= level)
        });
        open.max_by_key(|&street| self.return_on_house(street))
    }

    /// Rent gained per dollar. The first houses are judged by the third, which they lead to.
    fn return_on_house(&self, street: Space) -> Cash {
        let level = self.state.level(street);
        let goal = (level + 1).max(3);
        let gained = worth::income(street, goal) - worth::income(street, level);
        gained / (Cash::from(goal - level) * street.house_cost())
    }

    /// How much it minds having `deed` mortgaged.
    fn use_of(&self, deed: Space) -> Cash {
        (self.state[self.me].deeds & deed.group()).len() as Cash * 100
            + if deed.house_cost() == 0 { 150 } else { deed.price() / 10 }
    }
}
