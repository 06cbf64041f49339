//! The library's log, captured for one test. The test must run on one thread, as `#[tokio::test]`
//! does.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, LazyLock, Mutex};

use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::{DefaultGuard, NoSubscriber};
use tracing::{Dispatch, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// An event's fields, with its text under `message` and its level under `level`.
pub type Event = BTreeMap<&'static str, String>;

type Spans = Arc<Mutex<Vec<(Id, Event)>>>;

/// Captures until it is dropped.
#[derive(Debug)]
pub struct Log {
    events: Arc<Mutex<Vec<Event>>>,
    spans: Spans,
    _subscriber: DefaultGuard,
}

impl Log {
    pub fn capture() -> Self {
        Self::panicking_on(&[])
    }

    /// What rmcp logs, in place of what toolfix does.
    pub fn of_rmcp() -> Self {
        Self::start("rmcp", &[])
    }

    /// A subscriber with a bug: it panics at each event that has one of these messages.
    pub fn panicking_on(messages: &'static [&'static str]) -> Self {
        Self::start("toolfix", messages)
    }

    fn start(library: &'static str, panics_on: &'static [&'static str]) -> Self {
        // While there is only one subscriber, tracing lets whichever thread first reaches an event
        // decide for all threads whether it is wanted. A second subscriber turns that off.
        static SECOND: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(NoSubscriber::new()));
        LazyLock::force(&SECOND);

        let events = Arc::default();
        let spans = Spans::default();
        let recorder = Recorder {
            events: Arc::clone(&events),
            spans: Arc::clone(&spans),
            library,
            panics_on,
        };
        let subscriber = tracing_subscriber::registry().with(recorder);
        Self {
            events,
            spans,
            _subscriber: tracing::subscriber::set_default(subscriber),
        }
    }

    /// The events so far that have this message.
    pub fn events(&self, message: &str) -> Vec<Event> {
        let mut events = self.all();
        events.retain(|event| event["message"] == message);
        events
    }

    /// The fields of each span so far.
    pub fn spans(&self) -> Vec<Event> {
        let spans = self.spans.lock().unwrap();
        spans.iter().map(|(_, fields)| fields.clone()).collect()
    }

    pub fn all(&self) -> Vec<Event> {
        self.events.lock().unwrap().clone()
    }
}

struct Recorder {
    events: Arc<Mutex<Vec<Event>>>,
    spans: Spans,
    library: &'static str,
    panics_on: &'static [&'static str],
}

impl Recorder {
    fn wants(&self, source: &Metadata<'_>) -> bool {
        source.target().split("::").next() == Some(self.library)
    }
}

impl<S: Subscriber> Layer<S> for Recorder {
    fn on_new_span(&self, span: &Attributes<'_>, id: &Id, _: Context<'_, S>) {
        if self.wants(span.metadata()) {
            let mut fields = Fields(Event::new());
            span.record(&mut fields);
            self.spans.lock().unwrap().push((id.clone(), fields.0));
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, _: Context<'_, S>) {
        let mut fields = Fields(Event::new());
        values.record(&mut fields);
        let mut spans = self.spans.lock().unwrap();
        if let Some((_, span)) = spans.iter_mut().rfind(|(known, _)| known == id) {
            span.extend(fields.0);
        }
    }

    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        if !self.wants(event.metadata()) {
            return;
        }
        let mut fields = Fields(Event::from([(
            "level",
            event.metadata().level().to_string(),
        )]));
        event.record(&mut fields);
        let message = fields.0.entry("message").or_default().as_str();
        assert!(
            !self.panics_on.contains(&message),
            "the subscriber has a bug"
        );
        self.events.lock().unwrap().push(fields.0);
    }
}

struct Fields(Event);

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name(), value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.0.insert(field.name(), format!("{value:?}"));
    }
}
