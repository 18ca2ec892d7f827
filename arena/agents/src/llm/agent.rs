//! A model in a seat.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use arena_core::Seed;
use arena_protocol::{ActionRequest, ServerMessage, Tagged};
use arena_referee::{Incoming, Stall};
use async_trait::async_trait;
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::caller::{Allowance, Caller};
use super::failure::Failure;
use super::prompt::Briefing;
use super::question::{Answer, Question};
use super::{Completion, Model, Models};
use crate::{Agent, CannotStart};

/// These are all the tries of one move, so a model that can never finish a reply is not scored for that.
const MAX_STUNTED_REPLIES: u32 = 3;

pub(crate) struct ModelAgent {
    name: String,
    model: Model,
    models: Models,
    /// How long each call may take, where the models are patient.
    call_time: Duration,
    caller: Option<Arc<Caller>>,
    playing: Playing,
}

/// What it keeps for one match.
struct Playing {
    seed: Seed,
    briefing: Option<Briefing>,
    questions: u64,
    has_logged_system: bool,
    /// In a dry run, what the house bot would play.
    advice: Option<Tagged>,
    /// At most one call. Dropping the set ends it.
    calling: JoinSet<(ActionRequest, Answer)>,
    heard: VecDeque<Incoming>,
}

impl Playing {
    fn new(seed: Seed) -> Self {
        Self {
            seed,
            briefing: None,
            questions: 0,
            has_logged_system: false,
            advice: None,
            calling: JoinSet::new(),
            heard: VecDeque::new(),
        }
    }
}

impl ModelAgent {
    pub(crate) fn new(name: String, model: Model, models: Models, call_time: Duration) -> Self {
        let playing = Playing::new(Seed::from_number(0));
        Self { name, model, models, call_time, caller: None, playing }
    }

    fn ask(&mut self, request: ActionRequest) {
        let playing = &mut self.playing;
        let Some(briefing) = &mut playing.briefing else { return };
        if let Some(forced) = briefing.hear(&request) {
            return playing.heard.push_back(forced);
        }
        let prompt = briefing.prompt(&request);
        playing.questions += 1;
        let asked = json!([self.name, self.model.sampling(), prompt.system, prompt.user]);
        let question = Question {
            key: playing.seed.derive(&asked.to_string(), playing.questions).hash(),
            model: self.model.clone(),
            models: self.models.clone(),
            prompt,
        };
        playing.calling = JoinSet::new();
        if let Some(advice) = playing.advice.take() {
            playing.calling.spawn(async move { (request, question.pretend(&advice)) });
            return;
        }
        let allowance = self.allowance(&request);
        let caller = self.caller();
        self.playing.calling.spawn(async move {
            let answer = match caller {
                Ok(caller) => question.put(&caller, allowance).await,
                Err(why) => Answer { calls: Vec::new(), completion: Err(Failure::Lasting(why)) },
            };
            (request, answer)
        });
    }

    fn hear(&mut self, request: &ActionRequest, answer: Answer) -> Result<(), CannotStart> {
        let playing = &mut self.playing;
        for mut call in answer.calls {
            // The system part never changes, so the log has it once.
            call.system.take_if(|_| std::mem::replace(&mut playing.has_logged_system, true));
            playing.heard.push_back(Incoming::Called(Box::new(call)));
        }
        let last = match answer.completion {
            Ok(completion) => self.read(request, completion)?,
            Err(Failure::Prompt(why)) => {
                playing.briefing.iter_mut().for_each(|briefing| briefing.memory.forget_words());
                Incoming::PromptRefused(why)
            }
            Err(Failure::Passing(outage)) => Incoming::Stalled(Stall::Outage(outage.why)),
            Err(Failure::Budget) => Incoming::Stalled(Stall::Budget),
            Err(Failure::Lasting(why)) => return Err(CannotStart(why)),
        };
        self.playing.heard.push_back(last);
        Ok(())
    }

    fn read(
        &mut self,
        request: &ActionRequest,
        completion: Completion,
    ) -> Result<Incoming, CannotStart> {
        let briefing = self.playing.briefing.as_mut().expect("a question comes from the briefing");
        let found = briefing.read(request, &completion.text, completion.is_cut_off());
        let is_stunted = completion.is_cut_off_or_empty();
        if self.models.note_reply(&self.model, found.is_ok(), is_stunted) >= MAX_STUNTED_REPLIES {
            return Err(CannotStart(
                "its replies are cut off or empty, and none has had a move; raise max_tokens, or see that \
                 its server sends the answer as the content"
                    .into(),
            ));
        }
        Ok(found.unwrap_or_else(|problem| Incoming::Malformed(completion.flaw.unwrap_or(problem))))
    }

    fn allowance(&self, request: &ActionRequest) -> Allowance {
        if self.models.is_patient {
            return Allowance::PerAttempt(self.call_time);
        }
        // It gives up a little early, so that an outage is not taken for a missed deadline.
        let time = Duration::from_millis(request.timeout_ms);
        Allowance::Until(Instant::now() + time - (time / 10).min(Duration::from_secs(1)))
    }

    fn caller(&mut self) -> Result<Arc<Caller>, String> {
        if let Some(caller) = &self.caller {
            return Ok(caller.clone());
        }
        let caller = Caller::new(self.model.clone(), self.models.clone())?;
        Ok(self.caller.insert(Arc::new(caller)).clone())
    }
}

#[async_trait]
impl Agent for ModelAgent {
    fn begin(&mut self, seed: &Seed) -> Result<(), CannotStart> {
        self.playing = Playing::new(*seed);
        if self.models.is_dry_run { Ok(()) } else { self.caller().map(drop).map_err(CannotStart) }
    }

    fn wants_advice(&self) -> bool {
        self.models.is_dry_run
    }

    fn advise(&mut self, advice: Tagged) {
        self.playing.advice = Some(advice);
    }

    fn send(&mut self, message: ServerMessage) {
        match message {
            ServerMessage::GameStart(start) => {
                let briefing = Briefing::new(&start, &self.models.registry, &self.model.settings);
                self.playing.briefing = Some(briefing);
            }
            ServerMessage::ActionRequest(request) => self.ask(request),
            _ => {}
        }
    }

    async fn receive(&mut self) -> Result<Incoming, CannotStart> {
        loop {
            if let Some(incoming) = self.playing.heard.pop_front() {
                return Ok(incoming);
            }
            let Some(called) = self.playing.calling.join_next().await else {
                return std::future::pending().await;
            };
            let (request, answer) = called.map_err(|error| CannotStart(error.to_string()))?;
            self.hear(&request, answer)?;
        }
    }

    async fn end(&mut self, _responsive: bool) -> Result<String, CannotStart> {
        self.playing.calling = JoinSet::new();
        Ok(String::new())
    }
}
