//! Houses and hotels: built evenly, sold evenly, and limited by the bank's stock.

use arena_core::{Refusal, Seat};

use crate::board::full_groups;
use crate::event::{Events, gain};
use crate::state::State;
use crate::{Cash, Event, Offer, Space, SpaceSet};

/// The level of a hotel, which replaces four houses.
pub(crate) const HOTEL: u8 = 5;

impl Space {
    /// What the bank pays for one house, or for stepping a hotel down.
    fn house_refund(self) -> Cash {
        self.house_cost() / 2
    }
}

impl State {
    #[inline]
    pub(crate) fn level(&self, space: Space) -> u8 {
        self.levels[space.index()]
    }

    /// The houses and the hotels on `spaces`.
    pub(crate) fn buildings_on(&self, spaces: SpaceSet) -> (u8, u8) {
        spaces.iter().fold((0, 0), |(houses, hotels), space| match self.level(space) {
            HOTEL => (houses, hotels + 1),
            level => (houses + level, hotels),
        })
    }

    /// What the buildings on `spaces` cost, a hotel being five houses.
    pub(crate) fn building_cost(&self, spaces: SpaceSet) -> Cash {
        let built = (spaces & self.developed).iter();
        built.map(|space| Cash::from(self.level(space)) * space.house_cost()).sum()
    }

    #[inline]
    pub(crate) fn build_offers(&self, seat: Seat, offers: &mut Vec<Offer>) {
        for space_id in full_groups(self[seat].deeds).iter() {
            if self.may_build(seat, space_id).is_ok() {
                offers.push(Offer::BuildHouse { space_id, count: 1, cost: space_id.house_cost() });
            }
        }
    }

    #[inline]
    pub(crate) fn sell_offers(&self, seat: Seat, offers: &mut Vec<Offer>) {
        for space_id in (self[seat].deeds & self.developed).iter() {
            if self.is_stuck_hotel(space_id) {
                let refund = self.building_cost(space_id.group()) / 2;
                offers.push(Offer::SellHouse { space_id, count: HOTEL, refund });
            } else if self.is_highest(space_id) {
                offers.push(Offer::SellHouse {
                    space_id,
                    count: 1,
                    refund: space_id.house_refund(),
                });
            }
        }
    }

    /// The rules for a street whose whole group `seat` owns.
    #[inline]
    fn may_build(&self, seat: Seat, space: Space) -> Result<(), Refusal> {
        let group = space.group();
        let level = self.level(space);
        Refusal::unless(level < HOTEL, "fully_built", "that street has a hotel")?;
        let is_clear = (group & self.mortgaged).is_empty();
        Refusal::unless(is_clear, "group_mortgaged", "a street of that group is mortgaged")?;
        self.can_pay(seat, space.house_cost())?;
        let stock = if level + 1 == HOTEL { self.bank_hotels } else { self.bank_houses };
        Refusal::unless(stock > 0, "building_shortage", "the bank has no such building left")?;
        let is_lowest = group.iter().all(|other| self.level(other) >= level);
        Refusal::unless(is_lowest, "uneven_building", "build on the group's other streets first")
    }

    pub(crate) fn build(
        &mut self,
        seat: Seat,
        space: Space,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        let has_group = full_groups(self[seat].deeds).contains(space);
        Refusal::unless(
            has_group,
            "incomplete_group",
            "you may build only on a whole colour group",
        )?;
        self.may_build(seat, space)?;
        let houses = self.level(space) + 1;
        let cost = space.house_cost();
        self[seat].cash -= cost;
        self.set_level(space, houses);
        events.public(seat, || {
            let place = self.place(space);
            let cash_changes = gain(seat, -cost);
            match houses {
                HOTEL => Event::HotelBuilt { place, cost, cash_changes },
                _ => Event::HouseBuilt { place, houses, cost, cash_changes },
            }
        });
        Ok(())
    }

    /// Sells one house, or steps a hotel down to four houses.
    pub(crate) fn sell(
        &mut self,
        seat: Seat,
        space: Space,
        events: &mut Events,
    ) -> Result<(), Refusal> {
        Refusal::unless(self.level(space) > 0, "no_buildings", "there is nothing to sell there")?;
        Refusal::unless(
            self.is_highest(space),
            "uneven_building",
            "sell from the group's other streets first",
        )?;
        Refusal::unless(
            !self.is_stuck_hotel(space),
            "building_shortage",
            "the bank lacks four houses for that hotel; a count of 5 sells the whole group's buildings",
        )?;
        self.sell_down_to(seat, space, self.level(space) - 1, events);
        Ok(())
    }

    /// Sells every building on `spaces` at once, which needs no houses from the bank.
    pub(crate) fn sell_outright(&mut self, seat: Seat, spaces: SpaceSet, events: &mut Events) {
        for space in spaces.iter() {
            if self.level(space) > 0 {
                self.sell_down_to(seat, space, 0, events);
            }
        }
    }

    /// Whether `space` has a hotel that cannot be stepped down for want of houses.
    #[inline]
    pub(crate) fn is_stuck_hotel(&self, space: Space) -> bool {
        self.level(space) == HOTEL && self.bank_houses < HOTEL - 1
    }

    #[inline]
    fn is_highest(&self, space: Space) -> bool {
        space.group().iter().all(|other| self.level(other) <= self.level(space))
    }

    fn sell_down_to(&mut self, seat: Seat, space: Space, level: u8, events: &mut Events) {
        let refund = Cash::from(self.level(space) - level) * space.house_refund();
        self[seat].cash += refund;
        self.set_level(space, level);
        events.public(seat, || Event::BuildingSold {
            place: self.place(space),
            refund,
            remaining_houses: level,
            cash_changes: gain(seat, refund),
        });
    }

    /// Swaps the buildings on `space` with the bank for those of `level`.
    pub(crate) fn set_level(&mut self, space: Space, level: u8) {
        let (old_houses, old_hotels) = self.buildings_on(space.into());
        self.levels[space.index()] = level;
        let (houses, hotels) = self.buildings_on(space.into());
        self.bank_houses = self.bank_houses + old_houses - houses;
        self.bank_hotels = self.bank_hotels + old_hotels - hotels;
        let group = space.group();
        let is_bare = self.buildings_on(group) == (0, 0);
        self.developed = if is_bare { self.developed - group } else { self.developed | group };
    }
}
