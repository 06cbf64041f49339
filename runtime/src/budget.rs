//! Something that callers share, such as memory, threads or connections.
//!
//! One rule keeps a caller from starving the rest: it may hold three quarters of what the others
//! have left. Of 512 threads, the first caller can fill 384, the second 96 and the third 24.
//!
//! - A caller who holds nothing may take whatever is free.
//! - Nobody counts as holding more than a *full share*, which is three quarters of the whole. So an
//!   amount that is over the whole can be had, and still leaves a quarter.
//! - The local caller has no rivals, and its share is all there is.
//!
//! One caller's waits end in the order of asking. Different callers take turns.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;

use crate::Caller;
use crate::caller::Identity;
use crate::mutex::lock;

/// It is cheap to clone, and the clones are one budget.
#[derive(Clone)]
pub(crate) struct Budget(Arc<Mutex<Ledger>>);

/// Part of a [`Budget`], which is given back when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Held {
    _claim: Arc<Claim>,
}

/// An amount that is held, or waited for.
struct Claim {
    budget: Budget,
    caller: Identity,
    amount: usize,
    /// Its key in the caller's queue, if it had to wait.
    ticket: Option<u64>,
}

#[derive(Default)]
struct Ledger {
    total: usize,
    /// The sum of what each caller counts as holding.
    used: usize,
    /// Only callers who hold something are here.
    held: HashMap<Identity, usize>,
    /// Only callers who wait are here, the next in turn first.
    queues: VecDeque<Queue>,
    last_ticket: u64,
}

struct Queue {
    caller: Identity,
    waiters: BTreeMap<u64, Waiter>,
}

struct Waiter {
    amount: usize,
    granted: oneshot::Sender<()>,
}

impl Budget {
    /// The least total is 1.
    pub(crate) fn new(total: usize) -> Self {
        Self(Arc::new(Mutex::new(Ledger {
            total: total.max(1),
            ..Ledger::default()
        })))
    }

    /// Whether the caller could take anything more.
    pub(crate) fn has_room(&self, caller: &Caller) -> bool {
        lock(&self.0).fits(caller.identity(), 1)
    }

    /// Waits as long as it takes. Dropping the future gives up its place in the queue.
    pub(crate) async fn take(&self, caller: &Caller, amount: usize) -> Held {
        let (ticket, granted) = {
            let mut ledger = lock(&self.0);
            if ledger.try_add(caller.identity(), amount) {
                return self.claim(caller, amount, None);
            }
            ledger.enqueue(caller.identity(), amount)
        };
        let held = self.claim(caller, amount, Some(ticket));
        // This cannot fail, since a waiter leaves its queue only by a grant or by dropping `held`.
        let _ = granted.await;
        held
    }

    pub(crate) fn try_take(&self, caller: &Caller, amount: usize) -> Option<Held> {
        let was_added = lock(&self.0).try_add(caller.identity(), amount);
        was_added.then(|| self.claim(caller, amount, None))
    }

    /// For what is in use already, and cannot be given up.
    pub(crate) fn take_anyway(&self, caller: &Caller, amount: usize) -> Held {
        lock(&self.0).change(caller.identity(), |held| held.saturating_add(amount));
        self.claim(caller, amount, None)
    }

    /// What is held stays held, even if it no longer fits.
    #[cfg(feature = "http")]
    pub(crate) fn resize(&self, total: usize) {
        let (mut ledger, total) = (lock(&self.0), total.max(1));
        if ledger.total == total {
            return;
        }
        ledger.total = total;
        let holdings = ledger.held.iter();
        ledger.used = holdings.fold(0, |used, (caller, held)| {
            used.saturating_add(ledger.counted(caller, *held))
        });
        ledger.grant();
    }

    fn claim(&self, caller: &Caller, amount: usize, ticket: Option<u64>) -> Held {
        let claim = Claim {
            budget: self.clone(),
            caller: caller.identity().clone(),
            amount,
            ticket,
        };
        Held {
            _claim: Arc::new(claim),
        }
    }
}

/// Three quarters, rounded down, but at least 1.
pub(crate) fn share_of(amount: usize) -> usize {
    (amount - amount.div_ceil(4)).max(1)
}

fn share(caller: &Identity, amount: usize) -> usize {
    match caller {
        Identity::Local => amount,
        _ => share_of(amount),
    }
}

impl Ledger {
    fn counted(&self, caller: &Identity, held: usize) -> usize {
        held.min(share(caller, self.total))
    }

    fn fits(&self, caller: &Identity, amount: usize) -> bool {
        let held = self.held.get(caller).copied().unwrap_or(0);
        let others = self.used.saturating_sub(self.counted(caller, held));
        let left = self.total.saturating_sub(others);
        if held == 0 {
            return self.counted(caller, amount) <= left;
        }
        held.saturating_add(amount) <= share(caller, left)
    }

    /// Changes what the caller holds.
    fn change(&mut self, caller: &Identity, change: impl FnOnce(usize) -> usize) {
        let before = self.held.remove(caller).unwrap_or(0);
        let after = change(before);
        if after > 0 {
            self.held.insert(caller.clone(), after);
        }
        let others = self.used.saturating_sub(self.counted(caller, before));
        self.used = others.saturating_add(self.counted(caller, after));
    }

    fn queue_of(&self, caller: &Identity) -> Option<usize> {
        self.queues.iter().position(|it| it.caller == *caller)
    }

    /// It passes none of the caller's own waits, or small amounts could starve a large one.
    fn try_add(&mut self, caller: &Identity, amount: usize) -> bool {
        let may_add = self.fits(caller, amount) && self.queue_of(caller).is_none();
        if may_add {
            self.change(caller, |held| held.saturating_add(amount));
        }
        may_add
    }

    fn enqueue(&mut self, caller: &Identity, amount: usize) -> (u64, oneshot::Receiver<()>) {
        let index = self.queue_of(caller).unwrap_or_else(|| {
            self.queues.push_back(Queue {
                caller: caller.clone(),
                waiters: BTreeMap::new(),
            });
            self.queues.len() - 1
        });
        self.last_ticket += 1;
        let (granted, on_granted) = oneshot::channel();
        let waiters = &mut self.queues[index].waiters;
        waiters.insert(self.last_ticket, Waiter { amount, granted });
        (self.last_ticket, on_granted)
    }

    /// Says whether this ticket was still waiting.
    fn withdraw(&mut self, caller: &Identity, ticket: u64) -> bool {
        let Some(index) = self.queue_of(caller) else {
            return false;
        };
        let was_waiting = self.queues[index].waiters.remove(&ticket).is_some();
        if self.queues[index].waiters.is_empty() {
            self.queues.remove(index);
        }
        was_waiting
    }

    /// Ends every wait that can end. A caller who is served goes to the back.
    fn grant(&mut self) {
        while let Some(index) = self.queues.iter().position(|it| self.can_serve(it))
            && let Some(mut queue) = self.queues.remove(index)
            && let Some((_, waiter)) = queue.waiters.pop_first()
        {
            self.change(&queue.caller, |held| held.saturating_add(waiter.amount));
            // If nobody listens, the claim is being dropped, and gives the amount back.
            let _ = waiter.granted.send(());
            if !queue.waiters.is_empty() {
                self.queues.push_back(queue);
            }
        }
    }

    fn can_serve(&self, queue: &Queue) -> bool {
        let first = queue.waiters.values().next();
        first.is_some_and(|waiter| self.fits(&queue.caller, waiter.amount))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut ledger = lock(&self.budget.0);
        let was_waiting = (self.ticket).is_some_and(|it| ledger.withdraw(&self.caller, it));
        if !was_waiting {
            ledger.change(&self.caller, |held| held.saturating_sub(self.amount));
        }
        ledger.grant();
    }
}

#[cfg(test)]
mod tests {
    use std::pin::Pin;
    use std::task::{Context, Poll, Waker};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Wait = Pin<Box<dyn Future<Output = Held>>>;

    fn wait(budget: &Budget, name: &str, amount: usize) -> Wait {
        let (budget, caller) = (budget.clone(), Caller::new(name));
        Box::pin(async move { budget.take(&caller, amount).await })
    }

    fn poll(wait: &mut Wait) -> Option<Held> {
        match wait.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(held) => Some(held),
            Poll::Pending => None,
        }
    }

    fn fill(budget: &Budget, caller: &Caller) -> Vec<Held> {
        std::iter::from_fn(|| budget.try_take(caller, 1)).collect()
    }

    #[test]
    fn each_caller_gets_three_quarters_of_what_is_left() {
        let budget = Budget::new(512);
        let held = ["a", "b", "c"].map(|name| fill(&budget, &Caller::new(name)));
        assert_eq!(held.each_ref().map(Vec::len), [384, 96, 24]);
        drop(held);
        assert_eq!(fill(&budget, &Caller::local()).len(), 512);
    }

    #[test]
    fn more_than_the_whole_still_leaves_a_quarter() {
        let (budget, ann, bob) = (Budget::new(100), Caller::new("ann"), Caller::new("bob"));
        let _huge = budget.try_take(&ann, 1000).unwrap();
        let _more = budget.take_anyway(&ann, 1000);
        assert!(!budget.has_room(&ann));
        assert!(budget.try_take(&bob, 26).is_none());
        assert!(budget.try_take(&bob, 25).is_some());
    }

    #[test]
    fn callers_take_turns() {
        let budget = Budget::new(1);
        let mut held = budget.try_take(&Caller::new("ann"), 1);
        let mut waits = ["ann", "ann", "ann", "bob"].map(|name| wait(&budget, name, 1));
        assert!(waits.iter_mut().all(|wait| poll(wait).is_none()));
        for next in [0, 3, 1, 2] {
            drop(held);
            held = poll(&mut waits[next]);
            assert!(held.is_some(), "{next}");
        }
    }

    #[test]
    fn a_wait_holds_up_only_its_own_caller_and_only_until_it_is_given_up() {
        let budget = Budget::new(100);
        let _held = budget.try_take(&Caller::new("ann"), 50);
        let (mut large, mut small) = (wait(&budget, "ann", 50), wait(&budget, "ann", 1));
        assert!(poll(&mut large).is_none() && poll(&mut small).is_none());
        assert!(poll(&mut wait(&budget, "bob", 10)).is_some());
        drop(large);
        assert!(poll(&mut small).is_some());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// Each step asks for an amount, and may drop an earlier claim, granted or not.
        #[test]
        fn the_total_holds_and_nothing_stays_behind(
            total in 1_usize..40,
            steps in prop::collection::vec(("[abc]", 0_usize..50, 0_usize..12), 0..60),
        ) {
            let budget = Budget::new(total);
            let mut claims = Vec::new();
            for (name, amount, dropped) in steps {
                let mut asked = wait(&budget, &name, amount);
                claims.push((poll(&mut asked), asked));
                if dropped < claims.len() {
                    drop(claims.remove(dropped));
                }
                let ledger = lock(&budget.0);
                assert!(ledger.used <= total);
                assert!(!ledger.queues.iter().any(|queue| ledger.can_serve(queue)));
            }
            drop(claims);
            let ledger = lock(&budget.0);
            assert!(ledger.used == 0 && ledger.held.is_empty() && ledger.queues.is_empty());
        }
    }
}
