//! The calls in flight to one provider. Nobody says how many it allows, so the line widens while calls
//! succeed and narrows when they are refused.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(super) struct Line {
    permits: Arc<Semaphore>,
    widest: usize,
    width: Mutex<Width>,
}

struct Width {
    calls: usize,
    /// The successes since the line last changed, or `None` if no call has been refused yet.
    successes: Option<usize>,
}

/// A place among the calls in flight, for as long as it is held.
pub(super) struct Place {
    line: Arc<Line>,
    permit: OwnedSemaphorePermit,
}

impl Line {
    pub(super) fn new(first: usize, widest: usize) -> Self {
        let width = Width { calls: first, successes: None };
        Self { permits: Semaphore::new(first).into(), widest, width: width.into() }
    }

    pub(super) async fn enter(self: Arc<Self>) -> Place {
        let permit = self.permits.clone().acquire_owned().await.expect("a line is never closed");
        Place { line: self, permit }
    }
}

impl Place {
    /// Each success adds a place until the first refusal. After that it takes a whole line of them.
    pub(super) fn succeed(self) {
        let width = &mut *self.line.width.lock();
        width.successes = width.successes.map(|successes| successes + 1);
        let is_due = width.successes.is_none_or(|successes| successes >= width.calls);
        if is_due && width.calls < self.line.widest {
            width.calls += 1;
            width.successes = width.successes.map(|_| 0);
            self.line.permits.add_permits(1);
        }
    }

    /// Takes this place out of the line, unless it is the last.
    pub(super) fn meet_rate_limit(self) {
        let width = &mut *self.line.width.lock();
        width.successes = Some(0);
        if width.calls > 1 {
            width.calls -= 1;
            self.permit.forget();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_line_doubles_until_it_is_refused_and_then_grows_by_one() {
        let line = Arc::new(Line::new(2, 12));
        let all = || std::iter::from_fn(|| line.clone().enter().now_or_never()).collect::<Vec<_>>();
        let round = |end: fn(Place)| {
            all().into_iter().for_each(end);
            all().len()
        };
        assert_eq!([(); 3].map(|()| round(Place::succeed)), [4, 8, 12]);
        assert_eq!(round(Place::meet_rate_limit), 1);
        assert_eq!([(); 3].map(|()| round(Place::succeed)), [2, 3, 4]);
    }
}
