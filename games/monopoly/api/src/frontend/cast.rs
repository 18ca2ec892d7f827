//! The four personalities, and who plays each: a model if its key is at hand, and otherwise a bot.

use arena_agents::{AgentKind, AgentSpec};
use arena_server::{Accounts, Catalogue};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The specification's model names, and the models that stand for them unless the config says otherwise.
pub(crate) const ALIASES: &[(&str, &str)] = &[
    ("gpt-4o", "openai/gpt-5.4"),
    ("gemini-pro", "gemini/gemini-pro-latest"),
    ("gpt-4o-mini", "openai/gpt-5.4-mini"),
    ("gemini-flash", "gemini/gemini-flash-latest"),
];

const NEGOTIATING: &str = "Whole colour groups win games and seldom come without trades, so \
    propose one when it could complete a group. Put your own price in a counter_trade before you \
    walk away. Whenever you propose, counter, accept or reject, give your reason in `say`. If \
    someone has just spoken to you or about you, answer them. Stay in character, and leave `say` \
    empty on routine moves.";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Personality {
    Aggressive,
    Analytical,
    Charismatic,
    Conservative,
}

pub(super) struct Character {
    personality: Personality,
    name: &'static str,
    /// Also its avatar.
    bot: &'static str,
    color: &'static str,
    pub(super) description: &'static str,
    pub(super) style: Style,
    prompt: &'static str,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[schemars(rename = "AgentStyle")]
pub(super) struct Style {
    risk_tolerance: &'static str,
    trading_aggression: &'static str,
    building_strategy: &'static str,
    speech_pattern: &'static str,
}

/// In the order of their default seats, and of [`Personality`].
const CHARACTERS: [Character; 4] = [
    Character {
        personality: Personality::Aggressive,
        name: "The Shark",
        bot: "shark",
        color: "#EF4444",
        description: "Buys whatever it lands on, bullies the table in trades, and will pay any \
            price for a monopoly.",
        style: Style {
            risk_tolerance: "high",
            trading_aggression: "very_high",
            building_strategy: "opportunistic",
            speech_pattern: "Short threats and ultimatums",
        },
        prompt: "You are a predator. Buy everything, outbid the timid, mortgage to build, and \
            keep almost no cash. Press hardest on whoever is short of money. Speak in short, \
            sure sentences, with threats and deadlines.",
    },
    Character {
        personality: Personality::Analytical,
        name: "The Professor",
        bot: "professor",
        color: "#3B82F6",
        description: "Puts a value on every deed, builds by plan, and trades only when the \
            figures are on its side.",
        style: Style {
            risk_tolerance: "medium",
            trading_aggression: "medium",
            building_strategy: "methodical",
            speech_pattern: "Exact, with odds and sums",
        },
        prompt: "You are a scholar of the game. Work out what each deed will earn, never pay \
            more, and keep cash against the worst rent ahead. Trade only at a clear advantage. \
            Speak precisely, quote figures, and correct others' sums.",
    },
    Character {
        personality: Personality::Charismatic,
        name: "The Hustler",
        bot: "hustler",
        color: "#F59E0B",
        description: "Dresses up one-sided offers as favours, charms everyone, and gambles on a whim.",
        style: Style {
            risk_tolerance: "high",
            trading_aggression: "high",
            building_strategy: "unpredictable",
            speech_pattern: "Flattery, patter and distraction",
        },
        prompt: "You are a born salesman. Open with offers that favour you and present them as \
            favours, then give ground with a flourish. Take the odd wild gamble. Flatter, joke, \
            and change the subject when someone checks your figures.",
    },
    Character {
        personality: Personality::Conservative,
        name: "The Turtle",
        bot: "turtle",
        color: "#10B981",
        description: "Sits on its cash, turns most offers down, and builds only with plenty in reserve.",
        style: Style {
            risk_tolerance: "low",
            trading_aggression: "low",
            building_strategy: "patient",
            speech_pattern: "Few words, all of them polite",
        },
        prompt: "You mean to outlast everyone. Keep several hundred dollars in hand, avoid \
            mortgages, and build only from surplus. Refuse any trade that gives another player a \
            group unless it gives you a better one. Speak little, and politely.",
    },
];

impl Personality {
    pub(super) fn character(self) -> &'static Character {
        &CHARACTERS[self as usize]
    }
}

/// Who is to take a seat.
#[derive(Deserialize, JsonSchema)]
pub(super) struct AgentConfig {
    #[schemars(length(min = 1, max = 64))]
    name: String,
    /// `gpt-4o`, `gpt-4o-mini`, `gemini-pro`, `gemini-flash`, or another alias of the server's config.
    model: String,
    personality: Personality,
    /// By default, the personality's.
    #[schemars(length(min = 1, max = 64))]
    avatar: Option<String>,
    /// By default, the seat's.
    #[schemars(regex(pattern = "^#([0-9A-Fa-f]{3}){1,2}$"))]
    color: Option<String>,
}

/// What the frontend knows a seat by. This is stored with the match.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Role {
    pub(super) name: String,
    pub(super) model: String,
    pub(super) personality: Personality,
    pub(super) avatar: String,
    pub(super) color: String,
}

impl Role {
    pub(super) fn default_for(seat: usize) -> Self {
        let Character { personality, name, bot, color, .. } = CHARACTERS[seat];
        Self {
            name: name.into(),
            model: ALIASES[seat].0.into(),
            personality,
            avatar: bot.into(),
            color: color.into(),
        }
    }

    /// A seat of an exhibition that was started elsewhere.
    pub(super) fn guessed(seat: usize, name: &str, bot: Option<&str>, model: &str) -> Self {
        let character =
            CHARACTERS.iter().position(|character| Some(character.bot) == bot).unwrap_or(seat);
        Self {
            name: name.into(),
            model: model.into(),
            color: CHARACTERS[seat].color.into(),
            ..Self::default_for(character)
        }
    }

    pub(super) fn asked(
        seat: usize,
        AgentConfig { name, model, personality, avatar, color }: AgentConfig,
    ) -> Self {
        let avatar = avatar.unwrap_or(personality.character().bot.into());
        Self {
            name,
            model,
            personality,
            avatar,
            color: color.unwrap_or(CHARACTERS[seat].color.into()),
        }
    }

    pub(super) fn agent(
        &self,
        catalogue: &Catalogue,
        accounts: &Accounts,
        table: &[Self],
        may_use_models: bool,
    ) -> Result<AgentSpec, String> {
        // Nobody can stop the default game by registering under one of its names.
        if CHARACTERS.iter().all(|character| character.name != self.name) {
            accounts.check_seat_name(&self.name, None).map_err(|why| format!("name: {why}"))?;
        }
        let unknown = || {
            format!(
                "model: {:?} is not one of {}",
                self.model,
                ALIASES.iter().map(|alias| alias.0).join(", ")
            )
        };
        let mut model = catalogue.model(&self.model).ok_or_else(unknown)?.clone();
        let character = self.personality.character();
        if model.is_configured() && !may_use_models {
            tracing::warn!(
                "a bot plays in place of {model}: models need the admin token, or `arena serve --frontend`"
            );
        }
        if !model.is_configured() || !may_use_models {
            return AgentSpec::bot(character.bot).named(&self.name);
        }
        let company = table
            .iter()
            .enumerate()
            .map(|(seat, role)| format!("p{seat} is {:?}", role.name))
            .join(", ");
        let own = model.settings.prompt.take().unwrap_or_default();
        model.settings.prompt =
            Some(format!("{} {NEGOTIATING} At the table, {company}. {own}", character.prompt));
        AgentSpec::of(AgentKind::Llm(Box::new(model))).named(&self.name)
    }
}
