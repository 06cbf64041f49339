//! The memory of requests until there is room to run them. A large body takes it from its first
//! bytes.
//!
//! A body pays for its bytes as they arrive, so one that announces 16 MiB and then stalls holds
//! only what it has sent. That alone could deadlock. With a budget of 10 MiB, two bodies of 8 MiB
//! may each get 5, and then wait for each other. So one body at a time may have the *overdraft*,
//! with which it is read to its end without paying. The memory that bodies take is thus at most the
//! budget and one message.

use crate::Caller;
use crate::budget::{Budget, Held};

/// Bytes are paid for in steps of this many, so that a body in tiny pieces keeps no long list of
/// them.
const STEP_BYTES: usize = 16 << 10;

pub(super) struct WaitingRoom {
    budget: Budget,
    /// A budget that any reservation uses up.
    overdraft: Budget,
}

/// What one body holds of the [`WaitingRoom`], until it is dropped.
#[derive(Default)]
pub(super) struct Seat {
    paid_bytes: usize,
    paid: Vec<Held>,
    overdraft: Option<Held>,
}

impl WaitingRoom {
    pub(super) fn new(bytes: usize) -> Self {
        Self {
            budget: Budget::new(bytes),
            overdraft: Budget::new(1),
        }
    }

    /// For a small request, which has been read already. `None` if there is no room.
    pub(super) fn try_seat(&self, caller: &Caller, bytes: usize) -> Option<Seat> {
        Some(Seat {
            paid_bytes: bytes,
            paid: vec![self.budget.try_take(caller, bytes)?],
            overdraft: None,
        })
    }

    /// Waits until the seat holds a body of this length.
    pub(super) async fn grow(&self, caller: &Caller, seat: &mut Seat, length: usize) {
        if length <= seat.paid_bytes || seat.overdraft.is_some() {
            return;
        }
        let bytes = (length - seat.paid_bytes).next_multiple_of(STEP_BYTES);
        tokio::select! {
            biased;
            room = self.budget.take(caller, bytes) => {
                seat.paid_bytes += bytes;
                seat.paid.push(room);
            }
            overdraft = self.overdraft.take(caller, 1) => seat.overdraft = Some(overdraft),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const MIB: usize = 1 << 20;

    async fn grows(room: &WaitingRoom, seat: &mut Seat, length: usize) -> bool {
        let caller = Caller::local();
        let growing = room.grow(&caller, seat, length);
        tokio::time::timeout(Duration::from_secs(1), growing)
            .await
            .is_ok()
    }

    #[tokio::test(start_paused = true)]
    async fn bodies_that_use_up_the_budget_together_end_one_after_another() {
        let room = WaitingRoom::new(10 * MIB);
        let (mut first, mut second) = (Seat::default(), Seat::default());
        assert!(grows(&room, &mut first, 5 * MIB).await);
        assert!(grows(&room, &mut second, 5 * MIB).await);
        assert!(grows(&room, &mut first, 6 * MIB).await);
        assert!(!grows(&room, &mut second, 6 * MIB).await);
        assert!(grows(&room, &mut first, 8 * MIB).await);
        drop(first);
        assert!(grows(&room, &mut second, 8 * MIB).await);
    }
}
