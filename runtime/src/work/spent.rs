//! The sealed states that have been used, so that none starts a write twice.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::context::elicitation::StateId;

const MOST_STATES: usize = 100_000;

#[derive(Default)]
pub(super) struct SpentStates {
    states: BTreeSet<StateId>,
    /// The newest that had to be forgotten before it expired. Any up to this one counts as spent.
    forgotten: Option<StateId>,
}

impl SpentStates {
    /// Says whether this is the state's first use.
    pub(super) fn spend(&mut self, state: StateId, lifetime: Duration) -> bool {
        let has_expired = |it: &StateId| it.issued.elapsed().is_ok_and(|age| age > lifetime);
        while self.states.first().is_some_and(has_expired) || self.states.len() >= MOST_STATES {
            self.forgotten = self.states.pop_first();
        }
        self.forgotten < Some(state) && self.states.insert(state)
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_state_that_had_to_be_forgotten_is_still_spent() {
        let (issued, lifetime) = (SystemTime::now(), Duration::from_secs(3600));
        let state = |random| StateId { issued, random };
        let mut spent = SpentStates::default();
        let all = 0..MOST_STATES as u64 + 10;
        for is_first_use in [true, false] {
            for random in all.clone() {
                assert_eq!(spent.spend(state(random), lifetime), is_first_use);
            }
        }
        assert!(spent.states.len() <= MOST_STATES);
    }
}
