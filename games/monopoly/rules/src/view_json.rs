//! The view as agents receive it.

use std::borrow::Cow;

use arena_core::Seat;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

use crate::board::{self, Group, Kind};
use crate::decision::{Cause, Decision, Task};
use crate::managing::MAX_OPERATIONS;
use crate::rent::AVERAGE_ROLL;
use crate::state::State;
use crate::trade::{MAX_COUNTERS, MAX_PROPOSALS};
use crate::{Cash, Deck, Roll, Space, SpaceSet, Terms, View};

/// A Monopoly or Clawpoly match. All of it is public; a spectator's state lacks only `you`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct MonopolyState {
    /// Counted over all players, from 0.
    turn_number: u32,
    /// After this many turns the greatest net worth wins.
    max_turns: u32,
    /// Whose turn it is. Another player may have to act: in an auction, a trade or a debt.
    current_player_id: Seat,
    turn_phase: Phase,
    /// The doubles rolled in this turn.
    consecutive_doubles: u8,
    /// The latest roll by anyone.
    last_roll: Option<Roll>,
    /// What is to be decided now; null once the match is over.
    pending: Option<Pending>,
    turn: TurnSoFar,
    /// Your own situation.
    #[serde(skip_serializing_if = "Option::is_none")]
    you: Option<You>,
    /// Every player, in seat order.
    players: Vec<Player>,
    /// The deeds that the bank still has.
    available_space_ids: SpaceSet,
    /// The buildings that the bank still has.
    bank: Bank,
    /// All 40 spaces, in order.
    board: Vec<BoardSpace>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Phase {
    /// Before the turn's first roll.
    PreRoll,
    /// A roll is under way: another is due after doubles, or bail is owed before moving.
    Roll,
    /// The space that was reached is being dealt with: a purchase, an auction or a debt.
    Landed,
    /// After the last roll, until the player ends the turn.
    PostRoll,
    /// The turn is over: the player's estate is being settled, or the match has ended.
    EndTurn,
}

/// The rest of this turn's state, which a program needs only to play the match forward itself.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct TurnSoFar {
    pub(crate) has_rolled: bool,
    /// Whether a roll is due before the turn can end.
    pub(crate) must_roll: bool,
    /// The houses built or sold, and the mortgages made or lifted.
    pub(crate) operations: u8,
    pub(crate) proposals: u8,
    /// Who will hear no more proposals. Absent if that is nobody.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) closed_to_trade: Vec<Seat>,
    /// What the pending debt is for, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) debt_cause: Option<Cause>,
    /// What follows the pending decision, in order. Absent if nothing does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) agenda: Vec<Task>,
}

#[derive(Serialize, JsonSchema)]
struct Pending {
    /// Who must act.
    player: Seat,
    #[serde(flatten)]
    question: Question,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Question {
    /// Manage property and trade, then roll or end the turn.
    Turn {
        /// How many more houses may be built or sold, and mortgages made or lifted, in this turn.
        operations_left: u8,
        /// How many more trades may be proposed in this turn.
        proposals_left: u8,
        /// Who will hear a proposal.
        trade_partners: Vec<Seat>,
    },
    /// Buy or decline a deed.
    Buy { space_id: Space, price: Cash },
    /// Bid or pass.
    Auction {
        space_id: Space,
        /// 0 before the first bid.
        high_bid: Cash,
        high_bidder: Option<Seat>,
        /// Who has not passed.
        bidders: Vec<Seat>,
    },
    /// Raise cash. The debt is paid as soon as it is covered.
    Debt {
        amount: Cash,
        /// Who is owed; null for the bank.
        creditor: Option<Seat>,
    },
    /// Accept, reject or counter a trade. The terms are from the proposer's side.
    TradeResponse {
        proposer: Seat,
        #[serde(flatten)]
        terms: Terms,
        /// How many more counter-offers may be made.
        counters_left: u8,
    },
    /// Lift the mortgages on deeds just received without more interest, or decline to.
    MortgageTransfer { space_ids: SpaceSet },
}

#[derive(Serialize, JsonSchema)]
struct You {
    /// Your player id.
    id: Seat,
    /// Your cash.
    cash: Cash,
    /// Where your token is.
    position: Space,
    /// The cash that you would have after selling and mortgaging everything.
    liquid_value: Cash,
    liabilities: Liabilities,
    rent_exposure: Exposure,
}

/// What you owe.
#[derive(Serialize, JsonSchema)]
struct Liabilities {
    /// A debt that is due now.
    debt: Cash,
    /// The cost of lifting all your mortgages.
    mortgages: Cash,
}

/// The rent that you may have to pay.
#[derive(Serialize, JsonSchema)]
struct Exposure {
    /// The average over the 36 throws from your space, rounded, leaving out cards and jail.
    next_roll_expected: Cash,
    /// The most that one throw from your space could cost.
    next_roll_max: Cash,
    /// The highest rent of any other player; on a utility, after a roll of 12.
    board_max: Cash,
}

#[derive(Serialize, JsonSchema)]
struct Player {
    id: Seat,
    /// The seat number, which `to_agent_id` takes.
    agent_id: usize,
    cash: Cash,
    position: Space,
    /// What decides the match at the turn limit.
    net_worth: Cash,
    /// The deeds held.
    owned_space_ids: SpaceSet,
    /// Those of them that are mortgaged.
    mortgaged_space_ids: SpaceSet,
    in_jail: bool,
    /// The failed rolls of this stay in jail.
    jail_turns: u8,
    /// The cards held that get a player out of jail.
    jail_cards: usize,
    bankrupt: bool,
}

#[derive(Serialize, JsonSchema)]
struct Bank {
    houses_available: u8,
    hotels_available: u8,
}

#[derive(Serialize, JsonSchema)]
struct BoardSpace {
    space_id: Space,
    name: &'static str,
    /// `go`, `property`, `railroad`, `utility`, `tax`, `chance`, `community_chest`, `jail`,
    /// `free_parking` or `go_to_jail`.
    space_type: &'static str,
    /// On a tax space, the tax.
    #[serde(skip_serializing_if = "Option::is_none")]
    tax_amount: Option<Cash>,
    #[serde(flatten)]
    deed: Option<Deed>,
    #[serde(flatten)]
    street: Option<Street>,
}

#[derive(Serialize, JsonSchema)]
struct Deed {
    /// The printed price. This and the next three fields are on deeds only.
    price: Cash,
    /// Null while the bank has it.
    owner: Option<Seat>,
    mortgaged: bool,
    /// What a visitor owes now; on a utility, after a roll of 7.
    rent: Cash,
}

#[derive(Serialize, JsonSchema)]
struct Street {
    color_group: Group,
    /// 5 is a hotel. This, the next two fields and `color_group` are on streets only.
    houses: u8,
    house_cost: Cash,
    /// The rent with no house, one to four, and a hotel. A whole group doubles the first.
    rent_schedule: [Cash; 6],
}

impl From<View<'_>> for MonopolyState {
    fn from(View { state, seat }: View<'_>) -> Self {
        Self {
            turn_number: state.turn.number,
            max_turns: state.config.max_turns,
            current_player_id: state.turn.seat,
            turn_phase: phase(state),
            consecutive_doubles: state.turn.doubles,
            last_roll: state.last_roll,
            pending: state
                .actor()
                .zip(question(state))
                .map(|(player, question)| Pending { player, question }),
            turn: turn_so_far(state),
            you: seat.map(|seat| you(state, seat)),
            players: state.seats().iter().map(|seat| player(state, seat)).collect(),
            available_space_ids: board::deeds()
                .filter(|&deed| state.owner(deed).is_none())
                .collect(),
            bank: Bank { houses_available: state.bank_houses, hotels_available: state.bank_hotels },
            board: SpaceSet::ALL.iter().map(|space| board_space(state, space)).collect(),
        }
    }
}

fn phase(state: &State) -> Phase {
    match state.decision {
        Decision::Over => Phase::EndTurn,
        _ if !state.solvent.contains(state.turn.seat) => Phase::EndTurn,
        _ if !state.turn.has_rolled => Phase::PreRoll,
        Decision::Debt(debt) if debt.cause == Cause::Bail => Phase::Roll,
        Decision::Buy(_) | Decision::Auction(_) | Decision::Debt(_) => Phase::Landed,
        _ if state.turn.must_roll => Phase::Roll,
        _ => Phase::PostRoll,
    }
}

fn turn_so_far(state: &State) -> TurnSoFar {
    TurnSoFar {
        has_rolled: state.turn.has_rolled,
        must_roll: state.turn.must_roll,
        operations: state.turn.operations,
        proposals: state.turn.proposals,
        closed_to_trade: state.turn.closed_to_trade.iter().collect(),
        debt_cause: if let Decision::Debt(debt) = state.decision { Some(debt.cause) } else { None },
        agenda: state.agenda.iter().copied().collect(),
    }
}

fn question(state: &State) -> Option<Question> {
    Some(match state.decision {
        Decision::Turn => Question::Turn {
            operations_left: MAX_OPERATIONS - state.turn.operations,
            proposals_left: MAX_PROPOSALS - state.turn.proposals,
            trade_partners: state.trade_partners().collect(),
        },
        Decision::Buy(space_id) => Question::Buy { space_id, price: space_id.price() },
        Decision::Auction(auction) => Question::Auction {
            space_id: auction.space,
            high_bid: auction.high_bid,
            high_bidder: auction.leader,
            bidders: auction.bidders.iter().collect(),
        },
        Decision::Debt(debt) => Question::Debt { amount: debt.amount, creditor: debt.creditor },
        Decision::Trade(proposal) => Question::TradeResponse {
            proposer: proposal.from,
            terms: proposal.terms,
            counters_left: MAX_COUNTERS - proposal.counters,
        },
        Decision::Transfer(_, space_ids) => Question::MortgageTransfer { space_ids },
        Decision::Over => return None,
    })
}

fn you(state: &State, seat: Seat) -> You {
    let me = &state[seat];
    let next_roll = state.rents_ahead(seat);
    let debt = match state.decision {
        Decision::Debt(debt) if debt.debtor == seat => debt.amount,
        _ => 0,
    };
    You {
        id: seat,
        cash: me.cash,
        position: me.position,
        liquid_value: state.liquid_value(seat),
        liabilities: Liabilities { debt, mortgages: state.liabilities(me.deeds) },
        rent_exposure: Exposure {
            next_roll_expected: (next_roll.clone().sum::<Cash>() + 18) / 36,
            next_roll_max: next_roll.max().unwrap_or_default(),
            board_max: board::deeds()
                .map(|deed| state.owed(seat, deed, 12))
                .max()
                .unwrap_or_default(),
        },
    }
}

fn player(state: &State, seat: Seat) -> Player {
    let player = &state[seat];
    Player {
        id: seat,
        agent_id: seat.index(),
        cash: player.cash,
        position: player.position,
        net_worth: state.net_worth(seat),
        owned_space_ids: player.deeds,
        mortgaged_space_ids: player.deeds & state.mortgaged,
        in_jail: player.jail.is_some(),
        jail_turns: player.jail.unwrap_or_default(),
        jail_cards: player.jail_cards.len(),
        bankrupt: player.bankruptcy.is_some(),
    }
}

fn board_space(state: &State, space: Space) -> BoardSpace {
    let kind = *space.kind();
    BoardSpace {
        space_id: space,
        name: space.name(state.config.edition),
        space_type: match kind {
            Kind::Go => "go",
            Kind::Street { .. } => "property",
            Kind::Railroad => "railroad",
            Kind::Utility => "utility",
            Kind::Tax(_) => "tax",
            Kind::Draw(Deck::Chance) => "chance",
            Kind::Draw(Deck::CommunityChest) => "community_chest",
            Kind::Jail => "jail",
            Kind::FreeParking => "free_parking",
            Kind::GoToJail => "go_to_jail",
        },
        tax_amount: if let Kind::Tax(amount) = kind { Some(amount) } else { None },
        deed: (space.price() > 0).then(|| Deed {
            price: space.price(),
            owner: state.owner(space),
            mortgaged: state.mortgaged.contains(space),
            rent: state.rent(space, AVERAGE_ROLL),
        }),
        street: match kind {
            Kind::Street { group, rents, .. } => Some(Street {
                color_group: group,
                houses: state.level(space),
                house_cost: group.house_cost(),
                rent_schedule: rents,
            }),
            _ => None,
        },
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        MonopolyState::from(*self).serialize(serializer)
    }
}

impl JsonSchema for View<'_> {
    fn schema_name() -> Cow<'static, str> {
        MonopolyState::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        MonopolyState::json_schema(generator)
    }
}
