//! The conformance suite passes a sound game, and fails each deliberately broken copy of it.

use std::sync::atomic::{AtomicU32, Ordering};

use arena_core::conformance::{Invariant, Suite};
use arena_core::{
    Definition, Encoding, Events, Game, NoConfig, Observation, Outcome, Refusal, Rules, Seat,
    SeatSet, Seed, Stream, Viewer, Witness,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Three rounds in which everyone bids at once, sealed, for a prize that is drawn afterwards.
#[derive(Clone)]
struct SealedBids {
    flaw: Option<Flaw>,
    seed: Seed,
    round: u32,
    bids: Vec<Option<u32>>,
    coins: Vec<u32>,
    won: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Flaw {
    LeaksInView,
    LeaksInEvent,
    LeaksInOpening,
    LeaksInRefusal,
    RedealsNothing,
    OffersTooMuch,
    ChargesForRefusals,
    NeverEnds,
    AllowsStalling,
    ReadsAGlobal,
    BreaksItsSchema,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Config {
    flaw: Option<Flaw>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
enum Action {
    Bid { coins: u32 },
    Stall,
}

#[derive(Serialize, JsonSchema)]
struct View {
    #[schemars(range(max = 3))]
    round: u32,
    coins: Vec<u32>,
    bids: Vec<Option<u32>>,
    /// A view may hold more than its JSON shows.
    #[serde(skip)]
    prize: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
enum Event {
    Hint { prize: u32 },
    Opened { bids: Vec<u32>, prize: u32 },
}

impl SealedBids {
    fn has(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }

    fn prize(&self) -> u32 {
        self.seed.stream("prize", self.round).below(100)
    }

    fn open_bids(&mut self, events: &mut Events<Event>) {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let bids: Vec<u32> = self.bids.iter_mut().filter_map(Option::take).collect();
        let drift =
            if self.has(Flaw::ReadsAGlobal) { CALLS.fetch_add(1, Ordering::Relaxed) } else { 0 };
        let prize = self.prize() + drift;
        for (seat, bid) in bids.iter().enumerate() {
            self.coins[seat] -= bid;
            self.won[seat] += if bids.iter().max() == Some(bid) { prize } else { 0 };
        }
        events.reveal(None, || Event::Opened { bids, prize });
        self.round += u32::from(!self.has(Flaw::NeverEnds));
    }
}

impl Game for SealedBids {
    type Config = Config;
    type Action = Action;
    type Offer = Action;
    type View<'a> = View;
    type Event = Event;

    fn rules(_: &Config) -> Rules {
        Rules::new("Sealed bids", "The highest bid takes the prize.")
    }

    fn new(config: &Config, seats: usize, seed: &Seed, events: &mut Events<Event>) -> Self {
        let bids = vec![None; seats];
        let coins = vec![5; seats];
        let won = vec![0; seats];
        let game = Self { flaw: config.flaw, seed: *seed, round: 0, bids, coins, won };
        if game.has(Flaw::LeaksInOpening) {
            events.public(None, || Event::Hint { prize: game.prize() });
        }
        game
    }

    fn to_act(&self) -> SeatSet {
        let seats = SeatSet::all(self.bids.len()).iter();
        seats.filter(|seat| self.round < 3 && self.bids[seat.index()].is_none()).collect()
    }

    fn offers(&self, seat: Seat, offers: &mut Vec<Action>) {
        let most = self.coins[seat.index()] + u32::from(self.has(Flaw::OffersTooMuch));
        offers.extend((0..=most).map(|coins| Action::Bid { coins }));
        offers.extend(self.has(Flaw::AllowsStalling).then_some(Action::Stall));
    }

    fn apply(
        &mut self,
        seat: Seat,
        action: &Action,
        events: &mut Events<Event>,
    ) -> Result<(), Refusal> {
        let &Action::Bid { coins } = action else { return Ok(()) };
        if coins > self.coins[seat.index()] {
            if self.has(Flaw::ChargesForRefusals) {
                self.coins[seat.index()] /= 2;
            }
            let prize = if self.has(Flaw::LeaksInRefusal) { self.prize() } else { 0 };
            return Err(Refusal::new("too_few_coins", format!("you cannot pay that for {prize}")));
        }
        self.bids[seat.index()] = Some(coins);
        if self.has(Flaw::LeaksInEvent) {
            events.public(None, || Event::Hint { prize: self.prize() });
        }
        if self.to_act().is_empty() {
            self.open_bids(events);
        }
        Ok(())
    }

    fn default_action(&self, _: Seat) -> Action {
        Action::Bid { coins: 0 }
    }

    fn view(&self, viewer: Viewer) -> View {
        let open = |seat| viewer == Viewer::Seat(Seat::new(seat)) || self.has(Flaw::LeaksInView);
        let bids = self.bids.iter().enumerate().map(|(seat, bid)| bid.filter(|_| open(seat)));
        let round = self.round + u32::from(self.has(Flaw::BreaksItsSchema));
        View { round, coins: self.coins.clone(), bids: bids.collect(), prize: self.prize() }
    }

    fn turn(&self) -> u32 {
        self.round
    }

    fn outcome(&self) -> Option<Outcome> {
        (self.round == 3).then(|| Outcome::ranked(&self.won, 3))
    }

    fn redeal(&mut self, viewer: Viewer, random: &mut Stream) {
        if self.has(Flaw::RedealsNothing) {
            return;
        }
        self.seed = random.seed();
        for (seat, bid) in self.bids.iter_mut().enumerate() {
            if bid.is_some() && viewer != Viewer::Seat(Seat::new(seat)) {
                *bid = Some(random.below(self.coins[seat] + 1));
            }
        }
    }
}

fn suite() -> Suite<SealedBids> {
    Suite::new(Definition::new("sealed_bids", 2..=4)).max_moves(2000)
}

fn broken_by(flaw: Flaw) -> Invariant {
    suite().set("flaw", serde_json::json!(flaw)).run().unwrap_err().invariant
}

#[test]
fn a_game_of_sealed_moves_conforms() {
    let game =
        SealedBids::new(&Config { flaw: None }, 3, &Seed::from_number(0), &mut Events::kept());
    assert_eq!(game.to_act(), SeatSet::all(3));
    suite().run().unwrap();
}

#[test]
fn every_kind_of_leak_fails() {
    for flaw in [Flaw::LeaksInView, Flaw::LeaksInEvent, Flaw::LeaksInOpening, Flaw::LeaksInRefusal]
    {
        assert_eq!(broken_by(flaw), Invariant::SecretsAreKept);
    }
}

#[test]
fn a_redeal_that_changes_nothing_fails_unless_there_are_no_secrets() {
    assert_eq!(broken_by(Flaw::RedealsNothing), Invariant::SecretsAreKept);
    let open = Definition::<SealedBids>::new("open", 2..=2).without_secrets();
    Suite::new(open).set("flaw", "RedealsNothing").run().unwrap();
}

#[test]
fn an_illegal_offer_fails() {
    assert_eq!(broken_by(Flaw::OffersTooMuch), Invariant::OffersAreLegal);
}

#[test]
fn a_refusal_that_changes_the_match_fails() {
    assert_eq!(broken_by(Flaw::ChargesForRefusals), Invariant::RefusalsChangeNothing);
}

#[test]
fn a_game_that_need_not_end_fails() {
    assert_eq!(broken_by(Flaw::NeverEnds), Invariant::MatchesEnd);
    assert_eq!(broken_by(Flaw::AllowsStalling), Invariant::MatchesEnd);
}

#[test]
fn chance_from_outside_the_seed_fails() {
    assert_eq!(broken_by(Flaw::ReadsAGlobal), Invariant::Deterministic);
}

#[test]
fn a_view_outside_its_schema_fails() {
    assert_eq!(broken_by(Flaw::BreaksItsSchema), Invariant::SchemasHold);
}

/// An id is a bid of that many coins.
#[derive(Clone, Copy)]
enum Numbers {
    Sound,
    ShowsThePrize,
    AllowsTooMuch,
    ChangesItsLayout,
}

impl Encoding<SealedBids> for Numbers {
    fn action_names(&self) -> Vec<String> {
        (0..=5).map(|coins| format!("bid {coins}")).collect()
    }

    fn observe(&self, view: &View, observation: &mut Observation<'_>) {
        match self {
            Self::ShowsThePrize => observation.number("prize", view.prize as f32),
            Self::ChangesItsLayout => observation.ones("round", &[view.round as usize], None),
            _ => observation.ones("round", &[4], [view.round as usize]),
        }
    }

    fn mask(&self, _: &View, offers: &[Action], mask: &mut [bool]) {
        let allowed = if matches!(self, Self::AllowsTooMuch) { mask.len() } else { offers.len() };
        mask[..allowed].fill(true);
    }

    fn action(&self, _: &View, id: usize) -> Action {
        Action::Bid { coins: id as u32 }
    }
}

#[test]
fn an_encoding_that_leaks_or_breaks_its_word_fails() {
    let broken = |make: fn(NoConfig, usize) -> Result<Numbers, String>| {
        let game = Definition::<SealedBids>::new("encoded", 2..=4).encoding(1, make);
        Suite::new(game).run().err().map(|failure| failure.invariant)
    };
    assert_eq!(broken(|_, _| Ok(Numbers::Sound)), None);
    assert_eq!(broken(|_, _| Ok(Numbers::ShowsThePrize)), Some(Invariant::SecretsAreKept));
    assert_eq!(broken(|_, _| Ok(Numbers::AllowsTooMuch)), Some(Invariant::EncodingHolds));
    assert_eq!(broken(|_, _| Ok(Numbers::ChangesItsLayout)), Some(Invariant::EncodingHolds));
}

#[test]
fn a_witness_that_forgets_fails() {
    #[derive(Default)]
    struct Forgetful;

    impl Witness<SealedBids> for Forgetful {
        fn hear(&mut self, _: Option<Seat>, _: &Event) {}

        fn reconstruct(&self, config: &Config, state: &serde_json::Value) -> Option<SealedBids> {
            let seats = state["coins"].as_array()?.len();
            Some(SealedBids::new(config, seats, &Seed::from_number(0), &mut Events::discarded()))
        }
    }

    let game = Definition::<SealedBids>::new("witnessed", 2..=4).witness::<Forgetful>();
    assert_eq!(Suite::new(game).run().unwrap_err().invariant, Invariant::WitnessAgrees);
}
