//! From a match's log to the specification's events. The same log always gives the same events, so
//! a `sequence` means the same on every socket, in the history, and after a restart.

use arena_core::Seat;
use arena_engine::Entry;
use arena_monopoly::{Assets, CashChanges, Deck, Event, Finish, Place, Space};
use arena_referee::{Line, Log, OUTAGE, SeatRecord, Spend, public_fault};
use arena_server::{ApiError, Frame};
use serde::Deserialize;
use serde_json::json;

use super::dialect::Dialect;
use super::events::{Estate, FinalStanding, Message, Movement, Payload, TradeDetails};
use super::game::{Game, SEATS};

const CONTEXTS: [&str; 4] = ["general", "negotiation", "reaction", "taunt"];
const CATEGORIES: [&str; 5] =
    ["strategy", "trade_evaluation", "valuation", "opponent_analysis", "risk_assessment"];

pub(super) struct Projection {
    dialect: Dialect,
    names: Vec<String>,
    seat_records: Vec<SeatRecord>,
    /// How much of the log has been read.
    lines: usize,
    pub(super) next_sequence: i64,
    spent: [Spend; SEATS],
    /// Cash that moved with no event of the specification's to carry it yet.
    unreported: CashChanges,
}

/// One move: the words before it, and the events that came of it.
#[derive(Default)]
struct Move<'a> {
    words: Vec<&'a Line>,
    is_trade: bool,
    events: Vec<(&'a Line, Option<Seat>, Event)>,
}

impl Projection {
    /// Also returns the events up to `frame`.
    pub(super) fn new(
        game: &Game,
        dialect: Dialect,
        frame: &Frame,
    ) -> Result<(Self, Vec<Message>), ApiError> {
        let names = game.seats.iter().map(|(role, _)| role.name.clone()).collect();
        let mut projection = Self {
            dialect,
            names,
            seat_records: game.seat_records.clone(),
            lines: 0,
            next_sequence: 1,
            spent: Default::default(),
            unreported: CashChanges::new(),
        };
        let board = game.state(frame)?.board.into_iter().map(|space| space.unowned()).collect();
        let started = Payload::GameStarted {
            game_id: game.id,
            players: game.starting_players(),
            board,
            seed: game.seed.clone(),
        };
        let mut messages = vec![Message::new(started, game.created_at.clone(), 0, 0)];
        messages.extend(projection.advance(&frame.log));
        Ok((projection, messages))
    }

    /// The events that `log` has gained. A frame never ends within a move.
    pub(super) fn advance(&mut self, log: &Log) -> Vec<Message> {
        let lines: Vec<_> = log.since(std::mem::replace(&mut self.lines, log.end())).collect();
        let mut messages = Vec::new();
        let mut current = Move::default();
        let mut is_played = false;
        for line in lines.iter().map(|line| &**line) {
            if is_played && !matches!(line.entry, Entry::Event { .. }) {
                self.tell(std::mem::take(&mut current), log, &mut messages);
            }
            is_played = matches!(line.entry, Entry::Action { .. } | Entry::Event { .. });
            match &line.entry {
                Entry::Action { action, .. } => current.is_trade = action.kind.contains("trade"),
                Entry::Event { player, event, .. } => {
                    current.events.extend(event.parse().ok().map(|event| (line, *player, event)))
                }
                _ => current.words.push(line),
            }
        }
        self.tell(current, log, &mut messages);
        messages
    }

    fn tell(
        &mut self,
        Move { words, is_trade, events }: Move<'_>,
        log: &Log,
        messages: &mut Vec<Message>,
    ) {
        let mut reason = None;
        for line in words {
            // The second label of each list is the one for trades.
            let label = |labels: &[&'static str], given: &Option<String>| {
                labels
                    .iter()
                    .find(|label| given.as_deref() == Some(label))
                    .copied()
                    .unwrap_or(labels[usize::from(is_trade)])
            };
            let payload = match &line.entry {
                Entry::Talk { seat, text, label: given, .. } => {
                    reason = Some(text.as_str());
                    Payload::AgentSpoke {
                        player_id: seat.index(),
                        message: text.clone(),
                        context: label(&CONTEXTS, given),
                    }
                }
                Entry::Thought { seat, text, label: given } => Payload::AgentThought {
                    player_id: seat.index(),
                    thought: text.clone(),
                    category: label(&CATEGORIES, given),
                },
                Entry::Fault { seat, code, message } => {
                    let played = if code == OUTAGE { "A random move" } else { "The default move" };
                    let message = public_fault(&self.seat_records[seat.index()], message);
                    let thought = format!("{code}: {message}. {played} was played.");
                    Payload::AgentThought {
                        player_id: seat.index(),
                        thought,
                        category: CATEGORIES[0],
                    }
                }
                Entry::Call { seat, call } => {
                    self.spent[seat.index()] += (&**call).into();
                    continue;
                }
                Entry::Action { .. } | Entry::Event { .. } | Entry::Answer { .. } => continue,
            };
            messages.push(self.number(payload, line, log));
        }

        let first = messages.len();
        for (line, player, event) in events {
            for (seat, change) in cash_changes(line) {
                *self.unreported.entry(seat).or_default() += change;
            }
            for payload in self.payloads(event, player.map_or(0, Seat::index), line, reason) {
                messages.push(self.number(payload, line, log));
            }
            // A card's cash and a transfer fee have no event, and go with the one that caused them.
            if let Some(Message(cause)) = messages[first..].last_mut() {
                for (seat, change) in std::mem::take(&mut self.unreported) {
                    let total = &mut cause["data"]["cash_changes"][seat.index().to_string()];
                    *total = json!(total.as_i64().unwrap_or(0) + i64::from(change));
                }
            }
        }
    }

    fn number(&mut self, payload: Payload, line: &Line, log: &Log) -> Message {
        let spent = if let Payload::AgentThought { player_id, .. } = payload {
            Some(self.spent[player_id])
        } else {
            None
        };
        self.next_sequence += 1;
        let mut message =
            Message::new(payload, log.time(line.ms), line.turn, self.next_sequence - 1);
        if let (Some(spent), Dialect::Ui) = (spent, self.dialect) {
            message.0["data"]["prompt_tokens"] = spent.input_tokens.into();
            message.0["data"]["completion_tokens"] = spent.output_tokens.into();
        }
        message
    }

    /// `reason` is what the player said with the move.
    fn payloads(
        &self,
        event: Event,
        player_id: usize,
        line: &Line,
        reason: Option<&str>,
    ) -> Vec<Payload> {
        let rejected = |proposer: Seat, unspoken: &str| Payload::TradeRejected {
            proposer_id: proposer.index(),
            receiver_id: player_id,
            reason: reason.unwrap_or(unspoken).into(),
        };
        vec![match event {
            Event::TurnStarted { turn_number, .. } => {
                Payload::TurnStarted { player_id, turn_number }
            }
            Event::DiceRolled(roll) => Payload::DiceRolled { player_id, roll },
            Event::PlayerMoved { place, steps, .. } => {
                let how = match steps {
                    Some(steps @ 0..) => Movement::SpacesMoved(steps.unsigned_abs()),
                    Some(steps) => Movement::WentBack(steps.unsigned_abs()),
                    None => Movement::DirectMove(true),
                };
                Payload::PlayerMoved { player_id, new_position: place.space_id, how }
            }
            Event::PassedGo { salary, .. } => Payload::PassedGo { player_id, salary },
            Event::PropertyPurchased {
                place: Place { space_id: position, name, .. },
                price,
                ..
            } => Payload::PropertyPurchased { player_id, position, price, name },
            Event::AuctionStarted { place, starting_bid, .. } => {
                Payload::AuctionStarted { position: place.space_id, name: place.name, starting_bid }
            }
            Event::AuctionBid { place, amount, .. } => {
                Payload::AuctionBid { player_id, position: place.space_id, amount }
            }
            Event::AuctionWon { place, bid, .. } => {
                Payload::AuctionWon { player_id, position: place.space_id, bid, name: place.name }
            }
            Event::RentPaid { place, amount, to_player, .. } => Payload::RentPaid {
                player_id,
                amount,
                to_player: to_player.index(),
                position: place.space_id,
                property_name: place.name,
            },
            Event::CardDrawn { deck, description, .. } => Payload::CardDrawn {
                player_id,
                description,
                deck: if deck == Deck::Chance { "CHANCE" } else { "COMMUNITY_CHEST" },
            },
            Event::CardEffect { .. } if self.dialect == Dialect::Ui => {
                Payload::CardEffect { player_id }
            }
            Event::TaxPaid { place, amount, .. } => {
                Payload::TaxPaid { player_id, amount, space: place.name }
            }
            Event::HouseBuilt { place, houses, cost, .. } => Payload::HouseBuilt {
                player_id,
                position: place.space_id,
                houses,
                name: place.name,
                cost,
            },
            Event::HotelBuilt { place, cost, .. } => {
                Payload::HotelBuilt { player_id, position: place.space_id, name: place.name, cost }
            }
            Event::BuildingSold { place, refund, remaining_houses, .. } => Payload::BuildingSold {
                player_id,
                position: place.space_id,
                refund,
                remaining_houses,
            },
            Event::PropertyMortgaged { place, value, .. } => Payload::PropertyMortgaged {
                player_id,
                position: place.space_id,
                value,
                name: place.name,
            },
            Event::PropertyUnmortgaged { place, cost, .. } => Payload::PropertyUnmortgaged {
                player_id,
                position: place.space_id,
                cost,
                name: place.name,
            },
            Event::TradeProposed { receiver, offered, requested, is_counter, .. } => {
                let proposal = Payload::TradeProposed {
                    proposer_id: player_id,
                    receiver_id: receiver.index(),
                    details: details(&offered, &requested),
                };
                let refusal =
                    is_counter.then(|| rejected(receiver, "Receiver made a counter-offer"));
                return refusal.into_iter().chain([proposal]).collect();
            }
            Event::TradeAccepted { proposer, offered, requested, .. } => Payload::TradeAccepted {
                proposer_id: proposer.index(),
                receiver_id: player_id,
                details: details(&offered, &requested),
            },
            Event::TradeRejected { proposer, .. } => {
                rejected(proposer, "Receiver declined the offer")
            }
            Event::PlayerJailed { reason, .. } => Payload::PlayerJailed { player_id, reason },
            Event::PlayerFreed { method, roll, .. } => {
                Payload::PlayerFreed { player_id, method, roll }
            }
            Event::PlayerBankrupt { creditor, estate, .. } => {
                let assets_transferred = Estate {
                    properties: positions(&estate),
                    cash: estate.cash,
                    jail_cards: estate.jail_cards,
                };
                Payload::PlayerBankrupt {
                    player_id,
                    creditor_id: creditor.map(Seat::index),
                    assets_transferred,
                }
            }
            Event::GameOver { winner, reason, total_turns, standings, .. } => Payload::GameOver {
                winner_id: winner.index(),
                winner_name: self.names[winner.index()].clone(),
                reason,
                total_turns,
                duration_seconds: line.ms / 1000,
                final_standings: standings.iter().map(|finish| self.standing(finish)).collect(),
            },
            _ => return Vec::new(),
        }]
    }

    fn standing(&self, finish: &Finish) -> FinalStanding {
        FinalStanding {
            rank: finish.rank,
            player_id: finish.player.index(),
            name: self.names[finish.player.index()].clone(),
            net_worth: finish.net_worth,
            properties_owned: finish.properties_owned,
            is_bankrupt: finish.eliminated_on_turn.is_some(),
            eliminated_on_turn: finish.eliminated_on_turn,
        }
    }
}

/// Every event of the game that moves cash has this one field.
fn cash_changes(line: &Line) -> CashChanges {
    #[derive(Deserialize)]
    struct Moving {
        cash_changes: CashChanges,
    }
    let Entry::Event { event, .. } = &line.entry else { return CashChanges::new() };
    event
        .data
        .as_ref()
        .and_then(|data| data.parse::<Moving>().ok())
        .map(|moving| moving.cash_changes)
        .unwrap_or_default()
}

fn positions(assets: &Assets) -> Vec<Space> {
    assets.deeds.iter().map(|deed| deed.space_id).collect()
}

fn details(offered: &Assets, requested: &Assets) -> TradeDetails {
    TradeDetails {
        offered_properties: positions(offered),
        requested_properties: positions(requested),
        offered_cash: offered.cash,
        requested_cash: requested.cash,
        offered_jail_cards: offered.jail_cards,
        requested_jail_cards: requested.jail_cards,
    }
}
