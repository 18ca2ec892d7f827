//! One poll: whether to answer it now, and with what.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::mailbox::Mailbox;
use super::reply::{Poll, Status};
use crate::ApiError;
use crate::accounts::Account;

/// How long after a poll its agent still counts as there to be seated.
const GRACE: Duration = Duration::from_secs(15);
/// How long a poll waits for the agent's matches to find a new mailbox. An answer without them
/// would say that they had ended.
const SETTLING: Duration = Duration::from_secs(5);

/// A client that hangs up on it is gone at once.
pub(super) struct Visit<'a> {
    mailbox: &'a Mailbox,
    account: &'a Account,
    present_for: Duration,
}

impl<'a> Visit<'a> {
    pub(super) fn new(mailbox: &'a Mailbox, account: &'a Account) -> Self {
        let mut contents = mailbox.contents.lock();
        contents.visits += 1;
        let missed =
            contents.seats.first_mut().is_some_and(|seat| std::mem::take(&mut seat.missed));
        drop(contents);
        if missed {
            account.reconnect();
        }
        Self { mailbox, account, present_for: Duration::ZERO }
    }

    /// Answers as soon as there is news or a turn to take, and otherwise after `wait`.
    pub(super) async fn collect(mut self, wait: Duration, resync: bool) -> Result<Poll, ApiError> {
        let began = Instant::now();
        loop {
            let news = self.mailbox.news.notified();
            let is_waiting = self.account.queue_request().is_some() || self.account.is_entered();
            let between = match (self.account.seats() > 0, is_waiting) {
                (true, _) => Status::Matched,
                (false, true) => Status::Waiting,
                (false, false) => Status::Idle,
            };
            let until = match self.answer(between, began, wait, resync)? {
                Ok(poll) => {
                    self.present_for =
                        if poll.status == Status::Finished { Duration::ZERO } else { GRACE };
                    return Ok(poll);
                }
                Err(until) => until,
            };
            let _ = timeout_at(until, news).await;
        }
    }

    /// The answer, or until when to hold it back.
    fn answer(
        &self,
        between: Status,
        began: Instant,
        wait: Duration,
        resync: bool,
    ) -> Result<Result<Poll, Instant>, ApiError> {
        let contents = &mut *self.mailbox.contents.lock();
        if let Some(why) = contents.closed {
            return Err(why.into());
        }
        if let Some((game, over, events)) = contents.endings.pop_front() {
            contents.told = Some((Status::Finished, Some(over.session_id)));
            let mut poll = Poll::finished(&game, self.mailbox.dialect(&game), over);
            poll.events = events;
            return Ok(Ok(poll));
        }
        let seat = contents.seats.first_mut();
        let now = seat
            .as_ref()
            .map_or((between, None), |seat| (Status::Playing, Some(seat.start.match_id)));
        let is_news = resync || contents.told != Some(now);
        let has_turn =
            seat.as_ref().is_some_and(|seat| seat.window.is_some() && seat.pending.is_none());
        let until = match now.0 {
            Status::Matched => began + SETTLING,
            _ if is_news || has_turn => began,
            _ => began + wait,
        };
        if Instant::now() < until {
            return Ok(Err(until));
        }
        contents.told = Some(now);
        let Some(seat) = seat else { return Ok(Ok(Poll::between_matches(between))) };
        let window = seat.window.as_mut().filter(|_| has_turn).map(|window| {
            window.is_shown = true;
            &*window
        });
        let mut poll = Poll::playing(&seat.start, seat.dialect, window);
        if is_news {
            (poll.game_rules_brief, poll.config) =
                (Some(seat.start.rules.clone()), Some(seat.start.config.clone()));
        }
        Ok(Ok(poll))
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let mut contents = self.mailbox.contents.lock();
        contents.visits -= 1;
        contents.present_until = Some(Instant::now() + self.present_for);
    }
}
