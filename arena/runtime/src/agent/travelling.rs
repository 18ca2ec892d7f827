//! A built-in bot at another arena's table, where it gets only messages like any agent.

use std::collections::VecDeque;

use arena_core::{Registry, Seed, Traveller};
use arena_protocol::{ActionReply, GameStart, ServerMessage};
use async_trait::async_trait;

use super::{Agent, CannotStart, Incoming};

struct Travelling {
    registry: Registry,
    bot: String,
    seed: Seed,
    traveller: Option<Box<dyn Traveller>>,
    answers: VecDeque<Incoming>,
}

/// It plays whichever game it is seated at.
pub fn travelling_bot(registry: &Registry, bot: &str) -> Box<dyn Agent> {
    let (registry, bot, seed) = (registry.clone(), bot.to_owned(), crate::secret_seed());
    Box::new(Travelling { registry, bot, seed, traveller: None, answers: VecDeque::new() })
}

impl Travelling {
    fn sit_down(&self, mut start: GameStart) -> Option<Box<dyn Traveller>> {
        start.config.remove("seed_hash");
        let game = self.registry.get(&start.game).ok()?;
        let setup = game.set_up(&start.config, start.players.len()).ok()?;
        setup.traveller(game.bot(&self.bot).ok()?, start.your_player_id, &self.seed)
    }
}

#[async_trait]
impl Agent for Travelling {
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        (self.seed, self.answers) = (*seed, VecDeque::new());
        Ok(())
    }

    fn send(&mut self, message: ServerMessage) {
        match message {
            ServerMessage::GameStart(start) => self.traveller = self.sit_down(start),
            ServerMessage::ActionRequest(request) => {
                let chosen = self
                    .traveller
                    .as_mut()
                    .and_then(|bot| bot.act(&request.state, &request.legal_actions));
                let answer = |(action, remark): (_, arena_core::Remark)| {
                    let mut reply = ActionReply::new(request.match_id, request.request_id, action);
                    (reply.say, reply.say_kind) = (remark.say, remark.say_kind);
                    (reply.thought, reply.thought_kind) = (remark.thought, remark.thought_kind);
                    Incoming::Action(Box::new(reply))
                };
                let lost = || {
                    Incoming::Gone(format!(
                        "bot:{} cannot play the game that it is seated at",
                        self.bot
                    ))
                };
                self.answers.push_back(chosen.map_or_else(lost, answer));
            }
            _ => {}
        }
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        match self.answers.pop_front() {
            Some(answer) => Ok(answer),
            None => std::future::pending().await,
        }
    }
}
