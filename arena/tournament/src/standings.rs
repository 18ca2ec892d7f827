//! What a tournament found. These types are the output of `--json` and part of the stored format.

use std::collections::BTreeMap;

use arena_core::{Payoff, Seat};
use arena_engine::MEAN_PAYOFF;
use arena_referee::{Spend, Thinking};
use arena_stats::Verdict;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Cause, Figure, GameBreakdowns};

/// The measure of a game that is not scored by its payoffs.
pub const WIN_SHARE: &str = "win share";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub standings: Standings,
    /// These differ between two runs of one seed, so they are kept apart.
    pub conduct: Vec<Conduct>,
    /// Of the pairs that are neighbours in a ranking.
    pub convergence: Vec<Convergence>,
    #[serde(default)]
    pub breakdowns: Vec<GameBreakdowns>,
}

/// The tables and verdicts of a tournament.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Standings {
    pub tournament_id: Uuid,
    /// The master seed. A server gives it only for a hosted tournament that has ended.
    pub seed: Option<String>,
    pub ending: Ending,
    /// While a hosted tournament with a limit of time is running, when that is up, in RFC 3339.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends_by: Option<String>,
    /// While a hosted tournament is running, the entrants who are not there to play.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting_for: Vec<String>,
    /// The season whose table it counts for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub season: Option<String>,
    /// The number of the hand-in with which each agent played throughout, if it played with one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: BTreeMap<String, u32>,
    pub matches: u64,
    #[serde(default)]
    pub spend: TotalSpend,
    /// The agents that were entered in every game, best first. The score is the share of comparisons won.
    pub overall: Vec<Row>,
    /// By game. An agent comes before those that it beats, unless that makes a cycle, and otherwise the
    /// score without luck decides.
    pub games: BTreeMap<String, Vec<Row>>,
    /// In the tournament's order.
    pub game_info: Vec<GameInfo>,
    pub pairs: Vec<Pair>,
    /// About how many more matches would decide the undecided pairs.
    pub more_matches: u64,
    /// Who beats whom, and what a reader should be wary of, in sentences.
    pub findings: Vec<String>,
    /// Why blocks in which a game failed count for nobody.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
}

/// All that the agents have spent on language models, in scored matches or not.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct TotalSpend {
    pub calls: u64,
    pub tokens: u64,
    /// Of the calls that have a price.
    pub usd: f64,
}

/// Why a tournament stopped, if it has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Every pair is decided.
    Decided,
    /// It played the blocks that were asked for.
    Blocks,
    MaxMatches,
    /// Its time was up, or the operator ended it.
    Until,
    /// What is undecided could not be played, for absence or for failing games.
    Stalled,
    /// The budget has no room for another block. It can be resumed.
    Budget,
    /// A model could not go on. It can be resumed.
    Outage,
    /// It is running, or was interrupted.
    Unfinished,
}

impl Ending {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Budget | Self::Outage | Self::Unfinished)
    }
}

/// One agent in one table.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// From 1. Agents that tie share the better place.
    pub place: usize,
    pub agent: String,
    /// On the Elo scale, about a mean of 1500.
    pub rating: f64,
    /// The 95% interval of the rating.
    pub low: f64,
    pub high: f64,
    /// The places that the verdicts leave open to it.
    pub best_place: usize,
    pub worst_place: usize,
    /// The game's own measure against the field, as the matches fell. Shares are from 0 to 1.
    pub score: f64,
    /// The 95% interval of the score.
    pub score_low: Option<f64>,
    pub score_high: Option<f64>,
    /// Whether it has played too few blocks for a verdict.
    pub provisional: bool,
    pub blocks: u64,
    pub matches: u64,
    pub faults: u64,
    /// The blocks that it was absent from.
    pub missed: u64,
    /// Whether it missed more blocks than it played, in any game. It is then placed after the others.
    pub absent: bool,
    /// Why it left before the end, if it did. What it had played by then counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<Cause>,
    /// The score with luck taken out, in a game that counts luck.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub without_luck: Option<Figure>,
    /// In a game that is scored by wins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean_place: Option<Figure>,
    /// Its score in each seat.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_seat: Vec<f64>,
    /// Its score in each role, in a game that has roles.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub by_role: BTreeMap<String, f64>,
    /// In a cooperative game, its score beside the other entrants. `score` is beside copies of itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cross_play: Option<Figure>,
    #[serde(default, skip_serializing_if = "Spend::is_nothing")]
    pub spend: Spend,
}

impl Row {
    /// Every role that one of `rows` has had.
    pub fn roles(rows: &[Self]) -> std::collections::BTreeSet<&String> {
        rows.iter().flat_map(|row| row.by_role.keys()).collect()
    }

    pub fn score(&self) -> Figure {
        Figure { value: self.score, low: self.score_low, high: self.score_high }
    }

    /// The score that it is placed by.
    pub fn merit(&self) -> Figure {
        self.without_luck.unwrap_or(self.score())
    }

    pub fn rating(&self) -> Figure {
        Figure::new(self.rating, Some((self.low, self.high)))
    }

    /// One word on why it did not play to the end, if that is so.
    pub fn status(&self) -> Option<&'static str> {
        match self.withdrawn {
            Some(Cause::Retired) => Some("retired"),
            Some(_) => Some("withdrawn"),
            None => self.absent.then_some("absent"),
        }
    }

    /// Its name, with its status.
    pub fn label(&self) -> String {
        self.status()
            .map_or_else(|| self.agent.clone(), |status| format!("{} ({status})", self.agent))
    }

    /// Such as `2`, or `1-3`.
    pub fn places(&self) -> String {
        match (self.best_place, self.worst_place) {
            (best, worst) if best == worst => best.to_string(),
            (best, worst) => format!("{best}-{worst}"),
        }
    }
}

/// How one game was played and judged.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GameInfo {
    pub game: String,
    pub seats: usize,
    /// What its scores are: `win share`, or a payoff such as `bb/100`.
    pub measure: String,
    pub weight: f64,
    pub margin: f64,
    /// The fewest blocks on which a pair is judged.
    pub min_blocks: u32,
    pub matches: u64,
    /// How many matches a turn limit ended.
    pub capped: u64,
    /// How many matches had house bots in spare seats.
    #[serde(default)]
    pub with_fillers: u64,
    /// How many matches were not scored, since they repeated earlier ones in a game without chance.
    #[serde(default)]
    pub copies: u64,
    /// The score of each seat, whoever sat in it.
    pub by_seat: Vec<Figure>,
}

impl GameInfo {
    pub fn is_payoff(&self) -> bool {
        self.measure != WIN_SHARE
    }

    pub fn heading(&self) -> &str {
        match &*self.measure {
            WIN_SHARE => "Wins",
            MEAN_PAYOFF => "Payoff",
            label => label,
        }
    }

    /// How many decimals its scores and leads are shown with. A mean payoff is often less than 1.
    pub fn decimals(&self) -> usize {
        if self.measure == MEAN_PAYOFF { 3 } else { 1 }
    }

    /// Such as `+12.5`, or `31.0%`.
    pub fn score(&self, score: f64) -> String {
        if self.is_payoff() {
            format!("{score:+.0$}", self.decimals())
        } else {
            format!("{:.1}%", 100.0 * score)
        }
    }

    /// A lead as a number of its lead unit.
    pub fn lead(&self, lead: f64) -> f64 {
        if self.is_payoff() { lead } else { 100.0 * lead }
    }

    pub fn lead_unit(&self) -> &str {
        match &*self.measure {
            WIN_SHARE => "points of win share",
            MEAN_PAYOFF => "a match",
            label => label,
        }
    }
}

/// Two agents at one game.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Pair {
    pub game: String,
    pub a: String,
    pub b: String,
    pub verdict: Verdict,
    /// How far `a` scores above `b` at the tables that they share; at two seats for a payoff, what it
    /// wins from `b`. Luck is taken out, in a game that counts it. The interval holds for all pairs at once,
    /// however often it is looked at. Null if they have not met.
    pub lead: Option<Figure>,
    /// The same as `lead`, in a game that counts luck.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub without_luck: Option<Figure>,
    /// In such a game, the lead as the matches fell. It decides nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw_lead: Option<f64>,
    /// In a cooperative game, what the two score when they play together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub together: Option<f64>,
    pub blocks: u32,
    /// Whether those are too few for a verdict.
    pub provisional: bool,
    /// Of an undecided pair, about how many more matches it needs. Null if one of them is withdrawn.
    pub more_matches: Option<u64>,
}

impl Pair {
    /// The lead of `agent`, which is one of the two.
    pub fn lead_of(&self, agent: &str) -> Option<Figure> {
        self.lead.map(|lead| if self.a == agent { lead } else { lead.negated() })
    }

    /// Whether it is undecided and will stay so, since one of the two is withdrawn.
    pub(crate) fn is_given_up(&self) -> bool {
        self.verdict == Verdict::Undecided && self.more_matches.is_none()
    }

    pub fn winner(&self) -> Option<&str> {
        match self.verdict {
            Verdict::A => Some(&self.a),
            Verdict::B => Some(&self.b),
            Verdict::Equal | Verdict::Undecided => None,
        }
    }
}

impl Standings {
    /// The agent that the verdicts put first overall, and alone.
    pub fn proven_first(&self) -> Option<&Row> {
        let [first, second, ..] = &self.overall[..] else { return None };
        (first.worst_place == 1 && second.place > 1).then_some(first)
    }

    /// Each game with its rows, in the tournament's order.
    pub fn tables(&self) -> impl Iterator<Item = (&GameInfo, &[Row])> {
        self.game_info
            .iter()
            .map(|info| (info, self.games.get(&info.game).map_or(&[][..], Vec::as_slice)))
    }

    /// Every agent once, with its overall row if it has one.
    pub fn agents(&self) -> impl Iterator<Item = &Row> {
        self.overall.iter().chain(self.games.values().flatten()).unique_by(|row| &row.agent)
    }

    pub(crate) fn scored_spend(&self) -> Spend {
        self.games.values().flatten().map(|row| row.spend).sum()
    }

    /// Raises the total to what was `paid` on this machine, or to what the scored matches show. Those know of
    /// what workers, and earlier releases, have spent.
    pub fn count_spend(&mut self, paid: Spend) {
        for spend in [paid, self.scored_spend()] {
            if spend.calls > self.spend.calls {
                // Rounding hides the order in which the calls were added.
                let usd = (spend.usd * 1e6).round() / 1e6;
                self.spend = TotalSpend { calls: spend.calls, tokens: spend.tokens(), usd };
            }
        }
    }

    /// The pairs of `game`, under both orders of their names.
    pub fn pairs_of(&self, game: &str) -> BTreeMap<(&str, &str), &Pair> {
        let pairs = self.pairs.iter().filter(|pair| pair.game == game);
        pairs
            .flat_map(|pair| [((&*pair.a, &*pair.b), pair), ((&*pair.b, &*pair.a), pair)])
            .collect()
    }
}

/// How one agent behaved at one game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conduct {
    pub game: String,
    pub agent: String,
    pub thinking: Thinking,
    /// How often its program was started, if that was anew for each match.
    #[serde(default)]
    pub starts: u64,
    /// A match in which it was at fault.
    pub faulty_match: Option<Uuid>,
    /// Its worst turns after luck or, in a game that does not score turns, its worst matches.
    pub costliest: Vec<Loss>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loss {
    pub match_id: Uuid,
    pub seat: Seat,
    pub rank: u32,
    pub payoff: Payoff,
    pub turns: u32,
    /// The turn that cost it most after luck, in a game that scores turns.
    #[serde(default)]
    pub turn: Option<u32>,
    /// The result of that turn, or else of the match, in the game's measure and less its luck.
    #[serde(default)]
    pub without_luck: Option<f64>,
}

/// The interval of `a`'s lead over `b` at each look.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Convergence {
    pub game: String,
    pub a: String,
    pub b: String,
    pub looks: Vec<Look>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Look {
    pub blocks: u32,
    pub low: f32,
    pub high: f32,
}
