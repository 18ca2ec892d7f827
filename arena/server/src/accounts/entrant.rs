//! An agent's place in a hosted tournament.

use std::sync::Arc;

use tokio::time::Instant;

use super::{Account, Accounts};

pub(crate) struct Entrant {
    accounts: Arc<Accounts>,
    pub(crate) account: Arc<Account>,
    /// Whether the matchmaker leaves the agent alone meanwhile.
    is_reserved: bool,
}

impl Entrant {
    pub(crate) fn new(accounts: Arc<Accounts>, account: Arc<Account>, is_reserved: bool) -> Self {
        let mut attendance = account.attendance.lock();
        if is_reserved {
            attendance.entries += 1;
        }
        attendance.last_seen = Instant::now();
        drop(attendance);
        Self { accounts, account, is_reserved }
    }

    pub(crate) fn has_room(&self) -> bool {
        let claims = self.account.attendance.lock().claims;
        let taken = claims + self.account.seats_outside_tournaments();
        taken < self.account.policy().max_concurrent as usize && self.account.is_present()
    }

    pub(crate) fn claim(&self) -> Claim {
        self.account.attendance.lock().claims += 1;
        Claim(self.account.clone())
    }
}

impl Drop for Entrant {
    fn drop(&mut self) {
        if self.is_reserved {
            self.account.attendance.lock().entries -= 1;
        }
        self.accounts.note_change(&self.account);
    }
}

/// Room for one block.
pub(crate) struct Claim(Arc<Account>);

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.attendance.lock().claims -= 1;
    }
}
