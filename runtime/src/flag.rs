//! Something that happens at most once, and that tasks can wait for.

use tokio::sync::watch;

#[derive(Default)]
pub(crate) struct Flag(watch::Sender<bool>);

impl Flag {
    pub(crate) fn set(&self) {
        self.0.send_replace(true);
    }

    pub(crate) fn is_set(&self) -> bool {
        *self.0.borrow()
    }

    pub(crate) async fn wait(&self) {
        // This cannot fail, since `self` holds the sender.
        let _ = self.0.subscribe().wait_for(|is_set| *is_set).await;
    }
}
