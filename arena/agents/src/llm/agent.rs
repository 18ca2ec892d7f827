//! A model in a seat.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use arena_core::{Remark, Seed};
use arena_engine::Call;
use arena_protocol::{ActionReply, ActionRequest, ServerMessage, Tagged, Usage};
use arena_referee::{Incoming, Spend, Stall};
use async_trait::async_trait;
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::caller::{Caller, Failure};
use super::prompt::{Briefing, Prompt};
use super::{Completion, Model, Models, notation};
use crate::{Agent, CannotStart};

/// For estimates, and for servers that report no usage.
const CHARS_PER_TOKEN: usize = 3;
/// What a dry run takes a reply to be, reasoning aside.
const TYPICAL_REPLY_TOKENS: u64 = 80;

type Heard = Result<Vec<Incoming>, CannotStart>;

pub(crate) struct ModelAgent {
    name: String,
    model: Model,
    models: Models,
    caller: Option<Arc<Caller>>,
    seed: Seed,
    briefing: Option<Briefing>,
    calls: u64,
    /// In a dry run, what the house bot would play.
    advice: Option<Tagged>,
    /// At most one call. Dropping the set ends it.
    calling: JoinSet<Heard>,
    heard: VecDeque<Incoming>,
}

impl ModelAgent {
    pub(crate) fn new(name: String, model: Model, models: Models) -> Self {
        let seed = Seed::from_number(0);
        let calling = JoinSet::new();
        let heard = VecDeque::new();
        Self {
            name,
            model,
            models,
            caller: None,
            seed,
            briefing: None,
            calls: 0,
            advice: None,
            calling,
            heard,
        }
    }

    fn ask(&mut self, request: ActionRequest) {
        let Some(briefing) = &mut self.briefing else { return };
        briefing.hear(&request.new_events);
        // A lone offer with data may be a range, which leaves a choice.
        if let [only @ Tagged { data: None, .. }] = &request.legal_actions[..] {
            return self.heard.push_back(answer(&request, only.clone(), Remark::default()));
        }
        let prompt = briefing.prompt(&request);
        self.calls += 1;
        let asked = json!([self.name, self.model.sampling(), prompt.system, prompt.user]);
        let question = Question {
            // The same question at the same point of the same deal.
            key: self.seed.derive(&asked.to_string(), self.calls).hash(),
            is_first: self.calls == 1,
            model: self.model.clone(),
            models: self.models.clone(),
            prompt,
            request,
        };
        self.calling = JoinSet::new();
        if let Some(advice) = self.advice.take() {
            return self.heard.extend(question.pretend(&advice));
        }
        let caller = self.caller();
        self.calling.spawn(async { question.put(caller?).await });
    }

    fn caller(&mut self) -> Result<Arc<Caller>, CannotStart> {
        if let Some(caller) = &self.caller {
            return Ok(caller.clone());
        }
        let caller = Caller::new(self.model.clone(), self.models.clone()).map_err(CannotStart)?;
        Ok(self.caller.insert(Arc::new(caller)).clone())
    }
}

fn answer(request: &ActionRequest, action: Tagged, remark: Remark) -> Incoming {
    let mut reply = ActionReply::new(request.match_id, request.request_id.clone(), action);
    (reply.say, reply.thought) = (remark.say, remark.thought);
    Incoming::Action(Box::new(reply))
}

struct Question {
    key: String,
    is_first: bool,
    model: Model,
    models: Models,
    prompt: Prompt,
    request: ActionRequest,
}

impl Question {
    async fn put(self, caller: Arc<Caller>) -> Heard {
        if let Some(completion) =
            self.models.archive.as_ref().and_then(|archive| archive.take(&self.key))
        {
            return Ok(self.read(completion));
        }
        // It gives up a little early, so that an outage is not taken for a missed deadline.
        let time = Duration::from_millis(self.request.timeout_ms);
        let deadline = Instant::now() + time - (time / 10).min(Duration::from_secs(1));
        let mut heard = Vec::new();
        let answered = async {
            // The next call in line must see what this one cost.
            let _turn = caller.turn(deadline).await?;
            let unanswered = || heard.push(self.write_off());
            let completion = caller.call(&self.prompt, deadline, unanswered).await?;
            let completion = self.with_usage(completion);
            self.pay(&self.key, &completion).map_err(Failure::Lasting)?;
            Ok(completion)
        };
        let last = match answered.await {
            Ok(completion) => self.read(completion),
            Err(Failure::Passing(why, _) | Failure::Unanswered(why)) => {
                vec![Incoming::Stalled(Stall::Outage(why))]
            }
            Err(Failure::Budget) => vec![Incoming::Stalled(Stall::Budget)],
            Err(Failure::Lasting(why)) => return Err(CannotStart(why)),
        };
        heard.into_iter().chain(last.into_iter().map(Ok)).collect()
    }

    fn pay(&self, key: &str, completion: &Completion) -> Result<(), String> {
        let spend = Spend::from(&self.call(completion));
        self.models.charge(spend);
        self.models.archive.as_ref().map_or(Ok(()), |archive| archive.keep(key, completion, spend))
    }

    /// Counts the prompt of a call that got no answer, under a key that no question has.
    fn write_off(&self) -> Result<Incoming, CannotStart> {
        let nothing = Completion { text: String::new(), flaw: None, usage: Usage::default() };
        let nothing = self.with_usage(nothing);
        self.pay("", &nothing).map_err(CannotStart)?;
        Ok(Incoming::Called(Box::new(Call { reply: None, ..self.call(&nothing) })))
    }

    /// The move goes through the prompt's notation, as a model's would.
    fn pretend(&self, action: &Tagged) -> Vec<Incoming> {
        let text = json!({"action": notation::print(action)}).to_string();
        let mut usage = Usage::default();
        usage.output_tokens = TYPICAL_REPLY_TOKENS;
        self.read(self.with_usage(Completion { text, flaw: None, usage }))
    }

    fn with_usage(&self, mut completion: Completion) -> Completion {
        let usage = &mut completion.usage;
        let estimate = |chars: usize| chars.div_ceil(CHARS_PER_TOKEN) as u64;
        usage.model = format!("{:.100}", self.model.name);
        if usage.input_tokens == 0 {
            usage.input_tokens = estimate(self.prompt.system.len() + self.prompt.user.len());
            usage.output_tokens = usage.output_tokens.max(estimate(completion.text.len()));
        }
        completion
    }

    fn call(&self, Completion { text, usage, .. }: &Completion) -> Call {
        Call {
            usage: usage.clone(),
            usd: self.model.cost(usage),
            system: self.is_first.then(|| self.prompt.system.clone()),
            prompt: Some(self.prompt.user.clone()),
            reply: Some(text.clone()),
        }
    }

    fn read(&self, completion: Completion) -> Vec<Incoming> {
        let call = Incoming::Called(Box::new(self.call(&completion)));
        match completion.flaw.map_or_else(|| notation::parse_reply(&completion.text), Err) {
            Ok((action, remark)) => vec![call, answer(&self.request, action, remark)],
            Err(problem) => vec![call, Incoming::Malformed(problem)],
        }
    }
}

#[async_trait]
impl Agent for ModelAgent {
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        (self.seed, self.calls, self.heard) = (*seed, 0, VecDeque::new());
        if self.models.is_dry_run { Ok(()) } else { self.caller().map(drop) }
    }

    fn wants_advice(&self) -> bool {
        self.models.is_dry_run
    }

    fn advise(&mut self, advice: Tagged) {
        self.advice = Some(advice);
    }

    fn send(&mut self, message: ServerMessage) {
        match message {
            ServerMessage::GameStart(start) => {
                let persona = self.model.settings.prompt.as_deref();
                self.briefing = Some(Briefing::new(&start, &self.models.registry, persona));
            }
            ServerMessage::ActionRequest(request) => self.ask(request),
            _ => {}
        }
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        loop {
            if let Some(incoming) = self.heard.pop_front() {
                return Ok(incoming);
            }
            match self.calling.join_next().await {
                Some(heard) => {
                    self.heard.extend(heard.map_err(|error| CannotStart(error.to_string()))??)
                }
                None => std::future::pending().await,
            }
        }
    }

    async fn end(&mut self, _responsive: bool) -> Result<String, CannotStart> {
        self.calling = JoinSet::new();
        Ok(String::new())
    }
}
