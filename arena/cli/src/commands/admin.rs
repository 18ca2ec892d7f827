//! `arena admin`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use arena_server::http::routes::RosterAgent;
use arena_server::{InvitedList, ScheduleRow};
use arena_store::{AccountStatus, InvitationRow};
use arena_tournament::Season;
use clap::{Args, Subcommand};
use reqwest::{Method, Url};
use serde_json::{Value, json};

use super::agent_records::AgentRecords;
use crate::Context;
use crate::remote::{self, Remote};
use crate::signals::until_interrupted;
use crate::terminal::{note, print_json, print_lines, print_list, table, to_the_minute};

/// Run a contest on your server: invitations, agents, schedules and seasons
#[derive(Args)]
#[command(
    after_help = "It needs the admin token: ARENA_ADMIN_TOKEN or, on the server's machine, its --data folder.

Examples:
  arena admin http://localhost:8000 invite class.csv > codes.csv
  arena admin http://localhost:8000 agents
  arena admin http://localhost:8000 agent ada logs --faults"
)]
pub(crate) struct Admin {
    /// The server, such as http://localhost:8000
    #[arg(value_parser = remote::base_url)]
    url: Url,

    /// Print JSON
    #[arg(long, global = true)]
    json: bool,

    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a code for each newcomer in a list, and print them as CSV. They are shown only once
    Invite {
        /// A name on each line, or a spreadsheet's CSV with a column that is headed `name`
        file: PathBuf,
    },
    /// Give one entrant a new code, in place of any that they had
    Reinvite { entrant: String },
    /// List the invitations
    Invitations,
    /// Let an invitation register no more agents and hand in no more code
    Withdraw { entrant: String },
    /// List each agent with its entrant, its versions and whether it is connected
    Agents,
    /// Read one agent's versions, logs or code
    Agent {
        agent: String,

        #[command(subcommand)]
        records: AgentRecords,
    },
    /// Give an agent another name
    Rename { agent: String, name: String },
    /// Give an agent a new key, in place of one that was lost
    NewKey { agent: String },
    /// Stop an agent from playing, refuse its key, and withdraw its invitation
    Ban { agent: String },
    /// Let a banned agent play again
    Unban { agent: String },
    /// Remove an agent for good, with its code and its ratings. Its matches stay
    Remove { agent: String },
    /// List the tournaments that are to come, and whom they wait for
    Schedules,
    /// Call off the tournaments of a schedule that have not begun
    Unschedule { schedule: u32 },
    /// Show a season's table
    Season {
        #[arg(default_value = "main")]
        name: String,
    },
}

fn word(is_so: bool, word: &str) -> String {
    if is_so { word.into() } else { String::new() }
}

impl Admin {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let remote = Remote::new(self.url.clone())?.into_admin(&context.data_folder()?);
        until_interrupted(self.act(context, &remote))?.context("interrupted")?
    }

    async fn act(self, context: &Context, remote: &Remote) -> Result<()> {
        let delete =
            async |segments: &[&str]| remote.call(Method::DELETE, segments).bytes().await.map(drop);
        let change = async |agent: &str, change: Value| {
            remote
                .call(Method::PATCH, &["agents", agent])
                .with_json(&change)
                .bytes()
                .await
                .map(drop)
        };
        match self.action {
            Action::Invite { file } => {
                let names = json!({"names": context.read_text(&file)?});
                let invited = remote.post(&["invitation-lists"], &names).json().await;
                print_invited(
                    &invited
                        .with_context(|| format!("nobody in {} was invited", file.display()))?,
                    self.json,
                )?;
            }
            Action::Reinvite { entrant } => {
                print_lines(
                    &remote
                        .post(&["invitations"], &json!({"entrant": entrant}))
                        .field::<String>("invitation")
                        .await?,
                )?;
            }
            Action::Invitations => {
                let rows: Vec<InvitationRow> =
                    remote.get(&["invitations"]).field("invitations").await?;
                print_list(&rows, self.json, ["Entrant", ">Agents", ""], |row| {
                    [row.entrant.clone(), row.agents.to_string(), word(row.withdrawn, "withdrawn")]
                })?;
            }
            Action::Withdraw { entrant } => delete(&["invitations", &entrant]).await?,
            Action::Agents => {
                print_roster(&remote.get(&["roster"]).field::<Vec<_>>("agents").await?, self.json)?
            }
            Action::Agent { agent, records } => records.print(remote, &agent, self.json).await?,
            Action::Rename { agent, name } => change(&agent, json!({"name": name})).await?,
            Action::NewKey { agent } => print_lines(
                &remote
                    .call(Method::POST, &["agents", &agent, "key"])
                    .field::<String>("api_key")
                    .await?,
            )?,
            Action::Ban { agent } => change(&agent, json!({"banned": true})).await?,
            Action::Unban { agent } => change(&agent, json!({"banned": false})).await?,
            Action::Remove { agent } => delete(&["agents", &agent]).await?,
            Action::Schedules => print_schedules(
                &remote.get(&["schedules"]).field::<Vec<_>>("schedules").await?,
                self.json,
            )?,
            Action::Unschedule { schedule } => {
                delete(&["schedules", &schedule.to_string()]).await?
            }
            Action::Season { name } => {
                print_season(&remote.get(&["seasons", &name]).json().await?, self.json)?
            }
        }
        Ok(())
    }
}

fn print_invited(invited: &InvitedList, as_json: bool) -> io::Result<()> {
    if !invited.skipped.is_empty() {
        note(&format!(
            "These were invited before, and keep their codes: {}",
            invited.skipped.join(", ")
        ));
    }
    if as_json {
        print_json(&invited.invitations)
    } else {
        io::stdout().write_all(invited.csv.as_bytes())
    }
}

fn print_roster(agents: &[RosterAgent], as_json: bool) -> io::Result<()> {
    let headings = ["Agent", "Entrant", ">Versions", ">Active", "Connected", "Entered", ""];
    print_list(agents, as_json, headings, |RosterAgent { row, connected }| {
        [
            row.name.clone(),
            row.entrant.clone().unwrap_or_default(),
            row.versions.to_string(),
            row.active_version.map(|number| number.to_string()).unwrap_or_default(),
            word(*connected, "yes"),
            word(row.is_entry, "yes"),
            word(row.status == AccountStatus::Banned, "banned"),
        ]
    })
}

fn print_schedules(schedules: &[ScheduleRow], as_json: bool) -> io::Result<()> {
    print_list(
        schedules,
        as_json,
        [">Schedule", "Next", "Every", "Season", ">Ready", "Waiting for", ""],
        |row| {
            [
                row.schedule_id.to_string(),
                row.next_at.as_deref().map(to_the_minute).unwrap_or_default(),
                row.every.clone().unwrap_or_default(),
                row.season.clone().unwrap_or_default(),
                row.ready.len().to_string(),
                row.waiting_for.join(", "),
                row.problem
                    .as_ref()
                    .map(|why| format!("It last failed to start: {why}"))
                    .unwrap_or_default(),
            ]
        },
    )
}

fn print_season(season: &Season, as_json: bool) -> io::Result<()> {
    if as_json {
        return print_json(season);
    }
    let dates =
        season.tournaments.iter().map(|tournament| format!(">{:.10}", tournament.started_at));
    let headings: Vec<_> =
        [">#", "Agent", ">Points"].map(String::from).into_iter().chain(dates).collect();
    let rows = season.table.iter().map(|row| {
        let places =
            row.places.iter().map(|place| place.map(|place| place.to_string()).unwrap_or_default());
        [row.place.to_string(), row.agent.clone(), row.points.to_string()].into_iter().chain(places)
    });
    writeln!(io::stdout(), "{}", table(&headings, rows))
}
