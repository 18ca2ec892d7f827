//! The commands that read what a server has of one agent, for its author or for the operator.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use arena_server::http::routes::{LogLine, MatchLog};
use arena_store::{HeadToHead, LeaderboardRow, VersionRow, VersionStatus};
use clap::Subcommand;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::remote::Remote;
use crate::terminal::{note, print_json, print_lines, print_list, to_the_minute};
use crate::wrong_usage;

#[derive(Subcommand)]
pub(super) enum AgentRecords {
    /// List its versions with their ratings, or show how one was built and checked
    Versions { version: Option<u32> },
    /// Show its stderr, faults and thoughts in one match, or in its latest five
    Logs {
        match_id: Option<Uuid>,

        /// Take the latest five in which it had a fault
        #[arg(long, conflicts_with = "match_id")]
        faults: bool,
    },
    /// List how it has done against each other agent
    Opponents {
        /// Count only the matches of this version
        #[arg(long, value_name = "N")]
        version: Option<u32>,
    },
    /// Write the files of a version to stdout, as a .tar.gz [default: the active one]
    Source { version: Option<u32> },
}

#[derive(Serialize, Deserialize)]
struct Versions {
    versions: Vec<VersionRow>,
    ratings: Vec<LeaderboardRow>,
}

impl AgentRecords {
    pub(super) async fn print(self, remote: &Remote, agent: &str, as_json: bool) -> Result<()> {
        let get = |what| remote.get(&["agents", agent, what]);
        match self {
            Self::Versions { version } => {
                print_versions(get("versions").json().await?, version, as_json)?
            }
            Self::Logs { match_id, faults } => {
                let logs: Vec<MatchLog> = get("logs")
                    .with("match_id", match_id)
                    .with("faults", Some(faults))
                    .field("logs")
                    .await?;
                match as_json {
                    true => print_json(&logs)?,
                    false if logs.is_empty() => note("It has played no such match."),
                    false => logs.iter().try_for_each(print_log)?,
                }
            }
            Self::Opponents { version } => {
                let rows: Vec<HeadToHead> =
                    get("opponents").with("version", version).field("opponents").await?;
                print_list(
                    &rows,
                    as_json,
                    ["Game", "Opponent", ">Ahead", ">Level", ">Behind", "Latest match"],
                    |row| {
                        let [ahead, level, behind] =
                            [row.ahead, row.level, row.behind].map(|count| count.to_string());
                        [
                            row.game.clone(),
                            row.opponent.clone(),
                            ahead,
                            level,
                            behind,
                            row.latest_match_id.to_string(),
                        ]
                    },
                )?;
            }
            Self::Source { version } => {
                ensure!(
                    !io::stdout().is_terminal(),
                    wrong_usage("send it to a file, as with > source.tar.gz")
                );
                io::stdout().write_all(&get("source").with("version", version).bytes().await?)?;
            }
        }
        Ok(())
    }
}

fn print_versions(all: Versions, only: Option<u32>, as_json: bool) -> Result<()> {
    if let Some(number) = only {
        let row = all.versions.iter().find(|row| row.version == number);
        let row = row.ok_or_else(|| wrong_usage(format!("there is no version {number}")))?;
        let commands = [("build", &row.build), ("run", &row.run)].into_iter();
        let commands = commands
            .filter_map(|(name, command)| Some(format!("{name}: {}\n", command.as_ref()?)))
            .join("");
        return Ok(if as_json {
            print_json(row)
        } else {
            print_lines(&(commands + row.report.as_deref().unwrap_or_default()))
        }?);
    } else if as_json {
        return Ok(print_json(&all)?);
    }
    Ok(print_list(
        &all.versions,
        false,
        [">Version", "Handed in", "State", "Passed in", "Ratings"],
        |row| {
            let state = match row.status {
                _ if row.active => "active",
                VersionStatus::Waiting => "waiting",
                VersionStatus::Passed => "passed",
                VersionStatus::Failed => "failed",
            };
            let own = all.ratings.iter().filter(|rated| rated.version == Some(row.version));
            let ratings = own
                .map(|it| format!("{} {:.0} ({:.0} to {:.0})", it.game, it.rating, it.low, it.high))
                .join(", ");
            [
                row.version.to_string(),
                to_the_minute(&row.submitted_at),
                state.into(),
                row.games.join(", "),
                ratings,
            ]
        },
    )?)
}

fn print_log(log: &MatchLog) -> io::Result<()> {
    let version = log.version.map(|number| format!(", version {number}")).unwrap_or_default();
    print_lines(&format!(
        "{} {}, seat {}{version}, {}",
        log.match_id,
        log.game,
        log.player_id,
        to_the_minute(&log.started_at)
    ))?;
    for LogLine { turn, kind, code, text } in &log.lines {
        let code = code.as_ref().map(|code| format!("{code}: ")).unwrap_or_default();
        text.lines().try_for_each(|line| {
            print_lines(&format!("  turn {turn:<3} {kind:<7}  {code}{line}"))
        })?;
    }
    Ok(())
}
