//! A seat's observation. Whatever is given for each player starts with that seat, and goes clockwise.

use arena_core::{Observation, Seat};

use crate::board::{DEED_COUNT, deeds};
use crate::building::HOTEL;
use crate::decision::Decision;
use crate::jail::TRIES;
use crate::managing::MAX_OPERATIONS;
use crate::rent::AVERAGE_ROLL;
use crate::space::SPACES;
use crate::state::{HOTELS, HOUSES, State};
use crate::trade::{MAX_COUNTERS, MAX_PROPOSALS};
use crate::{Cash, Space, SpaceSet};

const DOLLARS_IN_UNIT: f32 = 1000.0;
const DECISIONS: usize = 6;

fn money(cash: Cash) -> f32 {
    cash as f32 / DOLLARS_IN_UNIT
}

fn share(part: u8, whole: u8) -> f32 {
    f32::from(part) / f32::from(whole)
}

fn deed_numbers(deeds: SpaceSet) -> impl Iterator<Item = usize> {
    deeds.iter().map(Space::deed_number)
}

/// The players in the order in which one seat is shown them.
#[derive(Clone, Copy)]
struct Rows {
    me: Seat,
    count: usize,
}

impl Rows {
    fn of(self, seat: Seat) -> usize {
        (seat.index() + self.count - self.me.index()) % self.count
    }

    fn seats(self) -> impl Iterator<Item = Seat> {
        (self.me.index()..self.count).chain(0..self.me.index()).map(Seat::new)
    }
}

pub(super) fn write(state: &State, me: Seat, observation: &mut Observation<'_>) {
    let rows = Rows { me, count: state.players.len() };
    write_players(state, rows, observation);
    write_board(state, rows, observation);
    write_turn(state, rows, observation);
    write_decision(state, rows, observation);
}

fn write_players(state: &State, rows: Rows, observation: &mut Observation<'_>) {
    let count = rows.count;
    let players = || rows.seats().map(|seat| &state[seat]);
    observation.ones("solvent", &[count], state.solvent.iter().map(|seat| rows.of(seat)));
    observation.numbers("cash", count, players().map(|player| money(player.cash)));
    observation.numbers("net_worth", count, rows.seats().map(|seat| money(state.net_worth(seat))));
    let stay = |failed_rolls: u8| share(failed_rolls + 1, TRIES);
    observation.numbers("jail", count, players().map(|player| player.jail.map_or(0.0, stay)));
    observation.numbers(
        "jail_cards",
        count,
        players().map(|player| player.jail_cards.len() as f32),
    );
    let positions =
        players().enumerate().map(|(row, player)| row * SPACES + player.position.index());
    observation.ones("positions", &[count, SPACES], positions);
}

fn write_board(state: &State, rows: Rows, observation: &mut Observation<'_>) {
    let owned = rows.seats().enumerate().flat_map(|(row, seat)| {
        deed_numbers(state[seat].deeds).map(move |deed| row * DEED_COUNT + deed)
    });
    observation.ones("owners", &[rows.count, DEED_COUNT], owned);
    observation.ones("mortgaged", &[DEED_COUNT], deed_numbers(state.mortgaged));
    observation.numbers("houses", DEED_COUNT, deeds().map(|deed| share(state.level(deed), HOTEL)));
    observation.numbers(
        "rents",
        DEED_COUNT,
        deeds().map(|deed| money(state.rent(deed, AVERAGE_ROLL))),
    );
    observation.numbers(
        "bank",
        2,
        [share(state.bank_houses, HOUSES), share(state.bank_hotels, HOTELS)],
    );
}

fn write_turn(state: &State, rows: Rows, observation: &mut Observation<'_>) {
    let turn = &state.turn;
    observation.ones("turn", &[rows.count], [rows.of(turn.seat)]);
    observation.number("progress", turn.number as f32 / state.config.max_turns as f32);
    observation.number("must_roll", turn.must_roll);
    observation.number("doubles", turn.doubles);
    observation.number("operations", share(turn.operations, MAX_OPERATIONS));
    observation.number("proposals", share(turn.proposals, MAX_PROPOSALS));
    observation.number("auctions", state.config.auctions);
}

/// What is pending, in the terms that all kinds of decision share.
#[derive(Default)]
struct Pending {
    kind: Option<usize>,
    deeds: SpaceSet,
    amount: Cash,
    other_party: Option<Seat>,
}

fn pending(decision: Decision) -> Pending {
    let of_kind = |kind| Pending { kind: Some(kind), ..Pending::default() };
    match decision {
        Decision::Turn => of_kind(0),
        Decision::Buy(deed) => Pending { deeds: deed.into(), amount: deed.price(), ..of_kind(1) },
        Decision::Auction(auction) => Pending {
            deeds: auction.space.into(),
            amount: auction.high_bid,
            other_party: auction.leader,
            ..of_kind(2)
        },
        Decision::Debt(debt) => {
            Pending { amount: debt.amount, other_party: debt.creditor, ..of_kind(3) }
        }
        Decision::Trade(proposal) => Pending { other_party: Some(proposal.from), ..of_kind(4) },
        Decision::Transfer(_, deeds) => Pending { deeds, ..of_kind(5) },
        Decision::Over => Pending::default(),
    }
}

fn write_decision(state: &State, rows: Rows, observation: &mut Observation<'_>) {
    let pending = pending(state.decision);
    observation.ones("decision", &[DECISIONS], pending.kind);
    observation.ones("at_stake", &[DEED_COUNT], deed_numbers(pending.deeds));
    observation.number("amount", money(pending.amount));
    observation.ones("other_party", &[rows.count], pending.other_party.map(|seat| rows.of(seat)));

    let bidders = if let Decision::Auction(it) = state.decision { Some(it.bidders) } else { None };
    observation.ones(
        "bidders",
        &[rows.count],
        bidders.unwrap_or_default().iter().map(|seat| rows.of(seat)),
    );

    let proposal = if let Decision::Trade(it) = state.decision { Some(it) } else { None };
    let terms = proposal.map(|proposal| proposal.terms).unwrap_or_default();
    observation.ones("offered_deeds", &[DEED_COUNT], deed_numbers(terms.offer_space_ids));
    observation.ones("requested_deeds", &[DEED_COUNT], deed_numbers(terms.request_space_ids));
    observation.numbers("trade_cash", 2, [terms.offer_cash, terms.request_cash].map(money));
    observation.numbers("trade_jail_cards", 2, [terms.offer_jail_cards, terms.request_jail_cards]);
    observation.number("counters", proposal.map_or(0.0, |it| share(it.counters, MAX_COUNTERS)));
}
