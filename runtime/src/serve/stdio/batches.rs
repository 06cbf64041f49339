//! Gathering the answers to a batch of requests, which go out as one list.

use std::collections::{HashMap, VecDeque};
use std::io;

use rmcp::model::{JsonRpcMessage, RequestId, ServerJsonRpcMessage};

use super::line::{BadLine, Message, Parsed};
use super::outbox::Outbox;

pub(super) struct Batches {
    outbox: Outbox,
    /// The messages of the latest batch that the transport has yet to take.
    unread: VecDeque<Parsed>,
    open: HashMap<Key, Batch>,
    batch_of: HashMap<RequestId, Key>,
    last_key: Key,
    held_bytes: usize,
    /// Past this, a batch sends the answers that it has, and the rest follow in another list.
    most_held: usize,
}

type Key = u64;

#[derive(Default)]
struct Batch {
    unanswered: usize,
    /// The answers so far as JSON, each after a comma.
    answers: Vec<u8>,
}

impl Batches {
    pub(super) fn new(outbox: Outbox, most_held: usize) -> Self {
        Self {
            outbox,
            unread: VecDeque::new(),
            open: HashMap::new(),
            batch_of: HashMap::new(),
            last_key: 0,
            held_bytes: 0,
            most_held,
        }
    }

    pub(super) fn open(&mut self, messages: Vec<Parsed>) -> io::Result<()> {
        self.last_key += 1;
        let mut batch = Batch::default();
        for parsed in messages {
            let id = match &parsed {
                Ok((Message::Other(JsonRpcMessage::Request(request)), _)) => Some(&request.id),
                Err(BadLine::Request(Some(id), _)) => Some(id),
                Err(BadLine::Request(None, error)) => {
                    self.held_bytes += batch.add(&JsonRpcMessage::error(*error.clone(), None))?;
                    continue;
                }
                _ => None,
            };
            if let Some(id) = id.filter(|id| !self.batch_of.contains_key(id)) {
                self.batch_of.insert(id.clone(), self.last_key);
                batch.unanswered += 1;
            }
            self.unread.push_back(parsed);
        }
        self.send_or_keep(self.last_key, batch)
    }

    pub(super) fn next_message(&mut self) -> Option<Parsed> {
        self.unread.pop_front()
    }

    pub(super) fn awaits(&self, id: &RequestId) -> bool {
        !self.batch_of.is_empty() && self.batch_of.contains_key(id)
    }

    /// A request that was cancelled has no answer.
    pub(super) fn settle(
        &mut self,
        id: &RequestId,
        answer: Option<&ServerJsonRpcMessage>,
    ) -> io::Result<()> {
        let key = self.batch_of.remove(id);
        let Some((key, mut batch)) = key.and_then(|key| self.open.remove_entry(&key)) else {
            return Ok(());
        };
        batch.unanswered -= 1;
        let added = answer.map_or(Ok(0), |answer| batch.add(answer));
        self.held_bytes += added.as_ref().unwrap_or(&0);
        self.send_or_keep(key, batch).and(added.map(drop))
    }

    fn send_or_keep(&mut self, key: Key, mut batch: Batch) -> io::Result<()> {
        let mut answers = Vec::new();
        if batch.unanswered == 0 || self.held_bytes > self.most_held {
            answers = std::mem::take(&mut batch.answers);
            self.held_bytes -= answers.len();
        }
        if batch.unanswered > 0 {
            self.open.insert(key, batch);
        }
        let Some(answers) = answers.strip_prefix(b",") else {
            return Ok(());
        };
        self.outbox.push_with(|line| {
            line.push(b'[');
            line.extend_from_slice(answers);
            line.push(b']');
            Ok(())
        })
    }
}

impl Batch {
    /// Gives how many bytes that has added.
    fn add(&mut self, answer: &ServerJsonRpcMessage) -> io::Result<usize> {
        let json = serde_json::to_vec(answer)?;
        self.answers.push(b',');
        self.answers.extend_from_slice(&json);
        Ok(json.len() + 1)
    }
}
