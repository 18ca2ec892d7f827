//! The rules.

use arena_core::{
    Events, Game, Names, Outcome, Refusal, Rules, Seat, SeatSet, Seed, Stream, Viewer,
};

use crate::config::{Cup, FACES, MAX_SEATS};
use crate::view::{Bids, Phase, PlacedBid, Player, Status};
use crate::{Action, Bid, Config, Event, Offer, View, words};

/// A match of Liar's Dice.
#[derive(Clone, Debug)]
pub struct LiarsDice {
    pub(crate) seed: Seed,
    pub(crate) seats: SeatSet,
    pub(crate) round: u32,
    pub(crate) cups: [Cup; MAX_SEATS],
    /// The round in which each seat lost its last die.
    pub(crate) out_in_round: [Option<u32>; MAX_SEATS],
    pub(crate) bids: Bids,
    /// Nobody, once the match is over.
    pub(crate) actor: Option<Seat>,
}

impl LiarsDice {
    fn cup(&self, seat: Seat) -> &Cup {
        &self.cups[seat.index()]
    }

    fn dice_count(&self, seat: Seat) -> u8 {
        self.cup(seat).len() as u8
    }

    fn total_dice(&self) -> u8 {
        self.seats.iter().map(|seat| self.dice_count(seat)).sum()
    }

    /// How many dice on the table count towards `bid`.
    fn count_of(&self, bid: Bid) -> u8 {
        self.cups.iter().map(|cup| bid.count_in(cup)).sum()
    }

    /// Who made the last bid, and whether it is true.
    pub(crate) fn last_bid_and_its_truth(&self) -> Option<(Seat, bool)> {
        self.bids.last().map(|last| (last.bidder, self.count_of(last.bid) >= last.bid.quantity))
    }

    fn alive(&self) -> SeatSet {
        self.seats.iter().filter(|&seat| self.dice_count(seat) > 0).collect()
    }

    fn winner(&self) -> Option<Seat> {
        let alive = self.alive();
        alive.first().filter(|_| alive.len() == 1)
    }

    fn start_round(&mut self, opener: Seat, events: &mut Events<Event>) {
        self.round += 1;
        self.actor = Some(opener);
        events.begin_turn(self.round);
        let alive = self.alive().iter();
        if self.round > 1 {
            events.public(None, || Event::RoundStart {
                round: self.round,
                dice_counts: alive.clone().map(|seat| (seat, self.dice_count(seat))).collect(),
            });
        }
        for seat in alive {
            // A stream for each round and seat: however the agents play, the seat rolls the same.
            let stream = self.round * MAX_SEATS as u32 + seat.index() as u32;
            roll(&mut self.cups[seat.index()], &mut self.seed.stream("dice", stream));
            events.private(seat, || Event::DiceRolled { dice: self.cup(seat).to_vec() });
        }
    }

    fn bid(&mut self, bidder: Seat, bid: Bid, events: &mut Events<Event>) -> Result<(), Refusal> {
        let is_face = (1..=FACES).contains(&bid.face);
        Refusal::unless(is_face, "no_such_face", "a face is from 1 to 6")?;
        let fits = bid.quantity <= self.total_dice();
        Refusal::unless(fits, "bid_too_high", "there are not that many dice in play")?;
        let rises = self.bids.last().map_or(bid >= Bid::LOWEST, |last| bid > last.bid);
        Refusal::unless(rises, "bid_too_low", "raise the quantity, or keep it and raise the face")?;

        self.bids.push(PlacedBid { bidder, bid });
        self.actor = self.alive().after(bidder);
        events.public(bidder, || Event::Bid(bid));
        Ok(())
    }

    fn challenge(&mut self, challenger: Seat, events: &mut Events<Event>) -> Result<(), Refusal> {
        let Some(&PlacedBid { bidder, bid }) = self.bids.last() else {
            return Err(Refusal::new("nothing_to_challenge", "open the round with a bid"));
        };
        let actual_count = self.count_of(bid);
        let bid_met = actual_count >= bid.quantity;
        let loser = if bid_met { challenger } else { bidder };
        events.reveal(challenger, || Event::Challenge {
            challenger,
            bidder,
            bid_quantity: bid.quantity,
            bid_face: bid.face,
            actual_count,
            bid_met,
            all_dice: self.alive().iter().map(|seat| (seat, self.cup(seat).to_vec())).collect(),
            loser,
        });
        self.end_round(loser, events);
        Ok(())
    }

    fn end_round(&mut self, loser: Seat, events: &mut Events<Event>) {
        self.bids.clear();
        self.cups[loser.index()].pop();
        let mut opener = loser;
        if self.cup(loser).is_empty() {
            self.out_in_round[loser.index()] = Some(self.round);
            events.public(loser, || Event::PlayerEliminated { player: loser });
            opener = self.alive().after(loser).expect("the other side of the challenge has dice");
        }
        if let Some(winner) = self.winner() {
            self.actor = None;
            events.public(None, || Event::GameOver { winner });
        } else {
            self.start_round(opener, events);
        }
    }
}

fn roll(cup: &mut Cup, random: &mut Stream) {
    cup.fill_with(|| 1 + random.below(FACES.into()) as u8);
}

impl Game for LiarsDice {
    type Config = Config;
    type Action = Action;
    type Offer = Offer;
    type View<'a> = View;
    type Event = Event;

    fn rules(config: &Config) -> Rules {
        words::rules(config)
    }

    fn new(config: &Config, seats: usize, seed: &Seed, events: &mut Events<Event>) -> Self {
        let mut game = Self {
            seed: *seed,
            seats: SeatSet::all(seats),
            round: 0,
            cups: Default::default(),
            out_in_round: Default::default(),
            bids: Bids::new(),
            actor: None,
        };
        game.cups[..seats].fill(std::iter::repeat_n(1, config.dice.into()).collect());
        game.start_round(Seat::new(0), events);
        game
    }

    fn to_act(&self) -> SeatSet {
        self.actor.into()
    }

    fn offers(&self, _: Seat, offers: &mut Vec<Offer>) {
        let bids_from = |lowest| Offer::bids_from(lowest, self.total_dice());
        let Some(&PlacedBid { bid, .. }) = self.bids.last() else {
            return offers.extend(bids_from(Bid::LOWEST));
        };
        offers.push(Offer::Challenge);
        offers.extend(bids_from(Bid { face: bid.face + 1, ..bid }));
        offers.extend(bids_from(Bid { quantity: bid.quantity + 1, face: 1 }));
    }

    fn apply(
        &mut self,
        seat: Seat,
        action: &Action,
        events: &mut Events<Event>,
    ) -> Result<(), Refusal> {
        match *action {
            Action::Bid(bid) => self.bid(seat, bid, events),
            Action::Challenge => self.challenge(seat, events),
        }
    }

    fn default_action(&self, _: Seat) -> Action {
        if self.bids.is_empty() { Action::Bid(Bid::LOWEST) } else { Action::Challenge }
    }

    fn view(&self, viewer: Viewer) -> View {
        let player = |id| {
            let dice_count = self.dice_count(id);
            let status = if dice_count > 0 { Status::Alive } else { Status::Eliminated };
            Player { id, status, dice_count }
        };
        let you = viewer.seat();
        View {
            phase: if self.actor.is_some() { Phase::Bidding } else { Phase::Done },
            round: self.round,
            total_dice: self.total_dice(),
            current_turn: self.actor,
            current_bid: self.bids.last().copied(),
            round_bids: self.bids.clone(),
            players: self.seats.iter().map(player).collect(),
            your_player_id: you,
            your_dice: you.map(|you| self.cup(you).clone()).unwrap_or_default(),
            your_dice_count: you.map(|you| self.dice_count(you)).filter(|&count| count > 0),
            winner: self.winner(),
        }
    }

    fn turn(&self) -> u32 {
        self.round
    }

    fn outcome(&self) -> Option<Outcome> {
        let lasted = |seat: Seat| self.out_in_round[seat.index()].unwrap_or(u32::MAX);
        self.actor.is_none().then(|| Outcome::ranked(self.seats.iter().map(lasted), self.round))
    }

    fn redeal(&mut self, viewer: Viewer, random: &mut Stream) {
        self.seed = random.seed();
        for seat in self.seats.iter().filter(|&seat| viewer != Viewer::Seat(seat)) {
            roll(&mut self.cups[seat.index()], random);
        }
    }

    fn status(&self, seat: Seat) -> &'static str {
        if self.cup(seat).is_empty() { "eliminated" } else { "alive" }
    }

    fn wealth(&self, seat: Seat) -> Option<i64> {
        Some(self.dice_count(seat).into())
    }

    fn narrate(event: &Event, player: Option<Seat>, names: &Names) -> String {
        words::narrate(event, player, names)
    }
}
