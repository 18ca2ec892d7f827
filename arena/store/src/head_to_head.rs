//! How a registered agent has done against each other one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Store;
use crate::error::Result;
use crate::sql::{Id, Sql};

/// The finished matches of one game in which two agents were opponents, rated or not.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct HeadToHead {
    pub game: String,
    pub opponent_id: Uuid,
    pub opponent: String,
    /// The matches in which it finished ahead of the opponent.
    pub ahead: u32,
    pub level: u32,
    pub behind: u32,
    pub latest_match_id: Uuid,
}

impl Store {
    /// Of one `version` of the agent, or of all.
    pub fn head_to_head(&self, agent: Uuid, version: Option<u32>) -> Result<Vec<HeadToHead>> {
        let sql = "
            SELECT game, theirs.agent, name, sum(ours.rank < theirs.rank), sum(ours.rank = theirs.rank),
                   sum(ours.rank > theirs.rank), max(ours.match_id)
            FROM seats AS ours JOIN seats AS theirs USING (match_id)
            JOIN hosted ON hosted.id = match_id JOIN agents ON agents.id = theirs.agent
            WHERE ours.agent = ?1 AND theirs.agent != ?1 AND (?2 IS NULL OR ours.version = ?2)
              AND ours.rank + theirs.rank IS NOT NULL AND (ours.team = theirs.team) IS NOT TRUE AND agents.status != 'removed'
            GROUP BY game, theirs.agent ORDER BY game, lower_name";
        let row = |(game, Id(opponent_id), opponent, ahead, level, behind, Id(latest_match_id))| {
            HeadToHead { game, opponent_id, opponent, ahead, level, behind, latest_match_id }
        };
        Ok(self.db.rows(sql, (Id(agent), version))?.into_iter().map(row).collect())
    }
}
