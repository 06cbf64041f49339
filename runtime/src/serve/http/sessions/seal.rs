//! Ties the session of an older client to the caller who opened it.
//!
//! rmcp lets anyone who sends a session's id use that session, and read the answers and questions on its streams. So
//! a client never gets rmcp's bare id. It gets that id sealed together with its owner, and the seal opens only in a
//! request from the same owner.

use http::{HeaderMap, HeaderValue};
use rmcp::model::{RequestStateCodec, SealOptions};

use super::SESSION_ID;

pub(in crate::serve::http) struct SessionSeal(RequestStateCodec);

impl Default for SessionSeal {
    /// A session lives in one process, so the key need not outlive it.
    fn default() -> Self {
        Self(RequestStateCodec::new_unchecked(crate::rmcp3::random_key()))
    }
}

impl SessionSeal {
    /// Seals the id in a response, if it has one.
    pub(in crate::serve::http) fn seal(&self, response: &mut HeaderMap, owner: &str) {
        if let Some(id) = response.get_mut(SESSION_ID) {
            let sealed = self.0.seal_with(
                id.as_bytes(),
                &SealOptions::new().associated_data(owner.as_bytes()),
            );
            *id = HeaderValue::try_from(sealed).expect("sealed state is printable ASCII");
        }
    }

    /// Opens the ids in a request. One that is not this owner's becomes an id that no session has.
    pub(in crate::serve::http) fn open(&self, request: &mut HeaderMap, owner: &str) {
        for (name, id) in request.iter_mut() {
            if name == SESSION_ID {
                *id = self
                    .open_id(id, owner)
                    .unwrap_or(HeaderValue::from_static("unknown"));
            }
        }
    }

    fn open_id(&self, sealed: &HeaderValue, owner: &str) -> Option<HeaderValue> {
        let id = self
            .0
            .open_with(sealed.to_str().ok()?, owner.as_bytes())
            .ok()?;
        id.try_into().ok()
    }
}
