//! Memory that requests over HTTP share.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Part of a [`Budget`], which is given back when the last clone is dropped.
#[derive(Clone)]
pub(super) struct Room {
    _permit: Arc<OwnedSemaphorePermit>,
}

/// Memory that is handed out in the order of asking. It counts in KiB, since a semaphore counts in
/// 32 bits.
pub(super) struct Budget {
    free: Arc<Semaphore>,
    total_kib: u32,
}

impl Budget {
    pub(super) fn new(bytes: usize) -> Self {
        let kib = bytes.div_ceil(1024).clamp(1, Semaphore::MAX_PERMITS);
        let total_kib = u32::try_from(kib).unwrap_or(u32::MAX);
        Self {
            free: Arc::new(Semaphore::new(total_kib as usize)),
            total_kib,
        }
    }

    /// Asking for more than there is takes all of it.
    pub(super) async fn reserve(&self, bytes: usize) -> Room {
        let kib = u32::try_from(bytes.div_ceil(1024)).unwrap_or(u32::MAX);
        let permit = Arc::clone(&self.free).acquire_many_owned(kib.min(self.total_kib));
        Room {
            _permit: Arc::new(permit.await.expect("the semaphore is never closed")),
        }
    }
}
