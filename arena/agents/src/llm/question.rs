//! One prompt: getting its answer from the archive or the provider, and paying for that.

use arena_engine::Call;
use arena_protocol::Tagged;
use serde_json::json;

use super::caller::{Allowance, Caller};
use super::failure::Failure;
use super::prompt::Prompt;
use super::{Completion, Model, Models, notation, reply_text};

/// For estimates, and for servers that report no usage.
const CHARS_PER_TOKEN: usize = 3;
/// What a dry run takes a reply to be, reasoning aside.
const TYPICAL_REPLY_TOKENS: u64 = 80;
/// This many refused prompts in a row are no accident, and must not be scored as play.
const MAX_REFUSED_PROMPTS: u32 = 4;

pub(super) struct Question {
    /// It is the same for the same question at the same point of the same deal.
    pub(super) key: String,
    pub(super) model: Model,
    pub(super) models: Models,
    pub(super) prompt: Prompt,
}

pub(super) struct Answer {
    /// Every call that may be billed. The last is the completion's, if there is one.
    pub(super) calls: Vec<Call>,
    pub(super) completion: Result<Completion, Failure>,
}

impl Question {
    pub(super) async fn put(self, caller: &Caller, allowance: Allowance) -> Answer {
        let mut calls = Vec::new();
        let stored = self.models.archive.as_ref().and_then(|archive| archive.take(&self.key));
        let completion = match stored {
            Some(completion) => Ok(completion),
            None => self.buy(caller, allowance, &mut calls).await,
        };
        let completion = match completion {
            Ok(completion) => {
                self.models.note_answer(&self.model);
                calls.push(self.call(&completion));
                Ok(completion)
            }
            Err(Failure::Prompt(why))
                if self.models.note_refused_prompt(&self.model) >= MAX_REFUSED_PROMPTS =>
            {
                Err(Failure::Lasting(format!(
                    "{MAX_REFUSED_PROMPTS} prompts in a row were refused. {why}"
                )))
            }
            failure => failure,
        };
        Answer { calls, completion }
    }

    /// Answers with `action` in a dry run. It goes through the prompt's notation, as a model's move would.
    pub(super) fn pretend(self, action: &Tagged) -> Answer {
        let text = json!({"action": notation::print(action)}).to_string();
        let mut completion = Completion { text, ..Completion::default() };
        completion.usage.output_tokens = TYPICAL_REPLY_TOKENS;
        let completion = self.with_usage(completion);
        Answer { calls: vec![self.call(&completion)], completion: Ok(completion) }
    }

    async fn buy(
        &self,
        caller: &Caller,
        allowance: Allowance,
        unanswered: &mut Vec<Call>,
    ) -> Result<Completion, Failure> {
        let mut written_off = Ok(());
        let write_off = || {
            let nothing = self.with_usage(Completion::default());
            unanswered.push(Call { reply: None, ..self.call(&nothing) });
            written_off = self.pay(None, &nothing);
        };
        let called = caller.call(&self.prompt, allowance, write_off).await;
        written_off?;
        let (completion, place) = called?;
        let completion = self.with_usage(completion);
        let is_all_reasoning =
            completion.is_cut_off() && reply_text::answer_in(&completion.text).is_empty();
        // Once the settings are mended, such a question must be put again.
        self.pay((!completion.is_cut_off_or_empty()).then_some(&self.key), &completion)?;
        place.succeed();
        if is_all_reasoning {
            return Err(Failure::Lasting(format!(
                "its reasoning used up the {} tokens that a reply may have; raise max_tokens, or lower \
                 reasoning_effort",
                completion.usage.output_tokens
            )));
        }
        Ok(completion)
    }

    fn pay(&self, key: Option<&str>, completion: &Completion) -> Result<(), Failure> {
        self.models.pay(key, completion, (&self.call(completion)).into()).map_err(Failure::Lasting)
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
            system: Some(self.prompt.system.clone()),
            prompt: Some(self.prompt.user.clone()),
            reply: Some(text.clone()),
        }
    }
}
