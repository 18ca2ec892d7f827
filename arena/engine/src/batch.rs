//! Thousands of matches that each take one action id per step, for training.

use std::sync::{Mutex, OnceLock, PoisonError};

use arena_core::{Layout, Refusal, Seat, Seed};

use crate::error::guarded;
use crate::{GameFailure, StepError};

/// Threads take this many rows at a time, so one that starts late or is slowed holds up no other.
/// Their observations also fit the processor's nearest cache.
const ROWS_IN_SHARD: usize = 32;
/// An error lists no more of the ids that are allowed.
const IDS_LISTED: usize = 12;

/// A match may end before the caller has a move, as when a bot folds at once. It is passed over, but
/// not for ever.
pub(crate) const MAX_EMPTY_MATCHES: usize = 1000;

pub(crate) fn no_move_to_make() -> GameFailure {
    GameFailure(format!(
        "{MAX_EMPTY_MATCHES} matches in a row ended before there was a move to make"
    ))
}

/// What tells one row of a batch from another.
pub struct RowSetup {
    /// The seeds of all its matches come from this one.
    pub seed: Seed,
    /// The seat that it plays, if built-in bots have the others.
    pub own_seat: Seat,
}

/// Where some rows of a step are written. All of each row must be written.
pub struct Rows<'a> {
    pub observations: &'a mut [f32],
    pub masks: &'a mut [bool],
    /// The seat that must act.
    pub seats: &'a mut [i64],
    /// What each seat has won since the last step, in the game's unit.
    pub rewards: &'a mut [f32],
    /// Whether the step ended a match. The rest of the row, but for the rewards, is then of the next.
    pub done: &'a mut [bool],
}

/// Some rows of a batch.
pub trait Shard: Send {
    /// Plays an action id in each row, which its mask allows. Without ids, each row starts a new match.
    fn step(&mut self, ids: Option<&[i64]>, rows: &mut Rows<'_>) -> Result<(), GameFailure>;
}

pub struct Batch {
    shards: Vec<Box<dyn Shard>>,
    size: usize,
    seats: usize,
    observation_size: usize,
    action_names: Vec<String>,
    /// A copy of the last masks, since the caller may change its own. It is empty until the first reset.
    masks: Vec<bool>,
    threads: usize,
}

impl Batch {
    pub(crate) fn new(
        layout: &Layout,
        seats: usize,
        size: usize,
        seed: &Seed,
        threads: usize,
        shard: impl Fn(Vec<RowSetup>) -> Result<Box<dyn Shard>, GameFailure>,
    ) -> Result<Self, GameFailure> {
        let row = |row: usize| RowSetup {
            seed: seed.derive("row", row as u64),
            own_seat: Seat::new(row % seats),
        };
        let rows_from = |first: usize| (first..size.min(first + ROWS_IN_SHARD)).map(row).collect();
        Ok(Self {
            shards: (0..size)
                .step_by(ROWS_IN_SHARD)
                .map(rows_from)
                .map(shard)
                .collect::<Result<_, _>>()?,
            size,
            seats,
            observation_size: layout.observation_size(),
            action_names: layout.actions.clone(),
            masks: Vec::new(),
            threads,
        })
    }

    /// Starts a new match in every row.
    pub fn reset(&mut self, rows: Rows<'_>) -> Result<(), GameFailure> {
        self.masks.resize(self.size * self.action_names.len(), false);
        self.run(None, rows)
    }

    /// Plays one action id in every row. If any is refused, none is played.
    pub fn step(&mut self, ids: &[i64], rows: Rows<'_>) -> Result<(), StepError> {
        assert_eq!(ids.len(), self.size, "there is one id for each row");
        Refusal::unless(!self.masks.is_empty(), "not_started", "call reset() before step()")?;
        for (row, (&id, mask)) in
            ids.iter().zip(self.masks.chunks_exact(self.action_names.len())).enumerate()
        {
            allowed_id(&self.action_names, mask, id).map_err(|refusal| {
                Refusal::new(refusal.code, format!("in row {row}, {refusal}"))
            })?;
        }
        Ok(self.run(Some(ids), rows)?)
    }

    fn run(&mut self, ids: Option<&[i64]>, mut rows: Rows<'_>) -> Result<(), GameFailure> {
        let mut kept_masks = &mut self.masks[..];
        let mut jobs = Vec::with_capacity(self.shards.len());
        for (shard, first) in self.shards.iter_mut().zip((0..).step_by(ROWS_IN_SHARD)) {
            let count = ROWS_IN_SHARD.min(self.size - first);
            let own_rows = Rows {
                observations: front(&mut rows.observations, count * self.observation_size),
                masks: front(&mut rows.masks, count * self.action_names.len()),
                seats: front(&mut rows.seats, count),
                rewards: front(&mut rows.rewards, count * self.seats),
                done: front(&mut rows.done, count),
            };
            let kept = front(&mut kept_masks, own_rows.masks.len());
            jobs.push((shard, ids.map(|ids| &ids[first..][..count]), own_rows, kept));
        }

        let helpers = self.threads.min(jobs.len()).saturating_sub(1);
        let jobs = Mutex::new(jobs.into_iter());
        let next_job = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        let failure = OnceLock::new();
        let work = || {
            while let Some((shard, ids, mut rows, kept_masks)) = next_job() {
                if let Err(error) = guarded(|| shard.step(ids, &mut rows)) {
                    failure.get_or_init(|| error);
                }
                kept_masks.copy_from_slice(rows.masks);
            }
        };
        // No thread outlives a step, so a batch survives a fork.
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (0..helpers).map(|_| scope.spawn(work)).collect();
            work();
            // Each has one shard left at most, which takes less time than sleeping and being woken.
            while !helpers.iter().all(|helper| helper.is_finished()) {
                std::thread::yield_now();
            }
        });
        // After a failure some rows have moved and others have not, so only a reset can follow.
        failure.into_inner().map_or(Ok(()), Err).inspect_err(|_| self.masks.clear())
    }
}

fn front<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    items.split_off_mut(..count).expect("the arrays have a row for each match")
}

/// `id` as an index, if `mask` allows it.
#[inline]
pub(crate) fn allowed_id(names: &[String], mask: &[bool], id: i64) -> Result<usize, Refusal> {
    let index = usize::try_from(id).ok().filter(|&index| mask.get(index) == Some(&true));
    index.ok_or_else(|| refusal_of(names, mask, id))
}

#[cold]
fn refusal_of(names: &[String], mask: &[bool], id: i64) -> Refusal {
    let Some(name) = usize::try_from(id).ok().and_then(|index| names.get(index)) else {
        return Refusal::new(
            "no_such_id",
            format!("there is no action {id}; the ids are 0 to {}", names.len() - 1),
        );
    };
    let mut allowed: Vec<_> =
        (0..mask.len()).filter(|&id| mask[id]).map(|id| id.to_string()).collect();
    if allowed.len() > IDS_LISTED {
        allowed.splice(IDS_LISTED.., ["…".into()]);
    }
    Refusal::new(
        "masked",
        format!("action {id} ({name}) is masked; the mask allows {}", allowed.join(", ")),
    )
}
