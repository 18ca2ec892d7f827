//! A built-in bot at another arena's table, where it gets only messages like any agent.

use std::collections::VecDeque;

use arena_core::Seed;
use arena_engine::{PortableBot, Registry};
use arena_protocol::{ActionReply, GameStart, ServerMessage};
use arena_referee::Incoming;
use async_trait::async_trait;

use crate::{Agent, CannotStart, secret_seed};

struct PortableBotAgent {
    registry: Registry,
    bot: String,
    seed: Seed,
    seated: Option<Box<dyn PortableBot>>,
    answers: VecDeque<Incoming>,
}

/// It plays whichever game it is seated at.
pub fn portable_bot(registry: &Registry, bot: &str) -> Box<dyn Agent> {
    let registry = registry.clone();
    let bot = bot.to_owned();
    let seed = secret_seed();
    Box::new(PortableBotAgent { registry, bot, seed, seated: None, answers: VecDeque::new() })
}

impl PortableBotAgent {
    fn sit_down(&self, mut start: GameStart) -> Option<Box<dyn PortableBot>> {
        start.config.remove("seed_hash");
        let game = self.registry.get(&start.game).ok()?;
        let setup = game.set_up(&start.config, start.players.len()).ok()?;
        setup.portable_bot(game.bot(&self.bot).ok()?, start.your_player_id, &self.seed)
    }
}

#[async_trait]
impl Agent for PortableBotAgent {
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        (self.seed, self.answers) = (*seed, VecDeque::new());
        Ok(())
    }

    fn send(&mut self, message: ServerMessage) {
        match message {
            ServerMessage::GameStart(start) => self.seated = self.sit_down(start),
            ServerMessage::ActionRequest(request) => {
                let chosen = self
                    .seated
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
