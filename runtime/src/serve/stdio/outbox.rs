//! The lines that wait to be written to stdout.
//!
//! Many calls answer at once, and the future that sends an answer may be dropped at any `await`. If
//! each wrote to the stream itself, one that was dropped could leave half a line, and every answer
//! would cost a system call. So there are two steps. [`Outbox::push`] adds a whole line to the
//! queue, and never waits. [`Outbox::drain`] takes the writer's lock, swaps the queue for its own
//! empty batch, and writes that batch, until the queue stays empty.
//!
//! Say that calls A, B and C end close together. A pushes its line and starts to write it.
//! Meanwhile B and C push theirs, and wait for the lock. A then finds both lines in the queue, and
//! writes them as one batch, so B and C find nothing left to do. Had A been dropped in the middle
//! of a line, the batch would have kept its position, and B would have written the rest of it
//! first.

use std::borrow::Cow;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use rmcp::model::ServerJsonRpcMessage;
use tokio::io::AsyncWriteExt;
use tokio::sync::Notify;

use super::streams::{BUFFER_BYTES, Output};
use crate::flag::Flag;
use crate::mutex::lock;
use crate::text::escape_separators;

/// Clones use the same queue and stream.
#[derive(Clone)]
pub(super) struct Outbox(Arc<OutboxState>);

struct OutboxState {
    /// Whole lines that no write has started on.
    queue: Mutex<Vec<u8>>,
    writer: tokio::sync::Mutex<Writer>,
    /// The bytes in the queue and in the batch.
    unsent: AtomicUsize,
    most_unsent: usize,
    on_room: Notify,
    is_broken: Flag,
}

struct Writer {
    output: Output,
    /// The lines being written, and how far that has got.
    batch: io::Cursor<Vec<u8>>,
}

impl Outbox {
    pub(super) fn new(output: Output, most_unsent: usize) -> Self {
        let writer = Writer {
            output,
            batch: io::Cursor::default(),
        };
        Self(Arc::new(OutboxState {
            queue: Mutex::default(),
            writer: tokio::sync::Mutex::new(writer),
            unsent: AtomicUsize::new(0),
            most_unsent,
            on_room: Notify::new(),
            is_broken: Flag::default(),
        }))
    }

    fn queue(&self) -> MutexGuard<'_, Vec<u8>> {
        lock(&self.0.queue)
    }

    /// Queues the message as one line, or leaves the queue as it was.
    pub(super) fn push(&self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        self.push_with(|line| serde_json::to_writer(line, message))
    }

    /// As [`push`](Self::push), for a message that `write` appends as JSON.
    pub(super) fn push_with(
        &self,
        write: impl FnOnce(&mut Vec<u8>) -> serde_json::Result<()>,
    ) -> io::Result<()> {
        let mut queue = self.queue();
        let start = queue.len();
        if let Err(error) = write(&mut queue) {
            queue.truncate(start);
            return Err(error.into());
        }
        if let Cow::Owned(escaped) = escape_separators(&queue[start..]) {
            queue.truncate(start);
            queue.extend(escaped);
        }
        queue.push(b'\n');
        self.0
            .unsent
            .fetch_add(queue.len() - start, Ordering::SeqCst);
        Ok(())
    }

    /// Writes all that is queued, and all that is queued meanwhile.
    pub(super) async fn drain(self) -> io::Result<()> {
        let Writer { output, batch } = &mut *self.0.writer.lock().await;
        loop {
            if let Err(error) = output.write_all_buf(batch).await {
                self.mark_broken();
                return Err(error);
            }
            let unsent_before = self
                .0
                .unsent
                .fetch_sub(batch.get_ref().len(), Ordering::SeqCst);
            if unsent_before > self.0.most_unsent {
                self.0.on_room.notify_one();
            }
            batch.set_position(0);
            batch.get_mut().clear();
            batch.get_mut().shrink_to(BUFFER_BYTES);
            std::mem::swap(batch.get_mut(), &mut self.queue());
            if batch.get_ref().is_empty() {
                return output.flush().await.inspect_err(|_| self.mark_broken());
            }
        }
    }

    /// Whether the client is so far behind that no more work should start. `push` still takes a
    /// line.
    pub(super) fn is_full(&self) -> bool {
        self.0.unsent.load(Ordering::SeqCst) > self.0.most_unsent
    }

    /// Resolves when a full outbox may have room again.
    pub(super) async fn room(&self) {
        self.0.on_room.notified().await;
    }

    /// Notes that nobody can read the stream any more.
    pub(super) fn mark_broken(&self) {
        self.0.is_broken.set();
    }

    pub(super) fn is_broken(&self) -> bool {
        self.0.is_broken.is_set()
    }

    pub(super) async fn broken(&self) {
        self.0.is_broken.wait().await;
    }
}
