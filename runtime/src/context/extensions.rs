//! The typed values that a transport attaches to a call. Their maps cannot be read through a trait object.

#[cfg(feature = "rmcp3")]
#[derive(Default)]
pub(crate) struct Extensions(pub(crate) rmcp::model::Extensions);

#[cfg(feature = "rmcp3")]
impl Extensions {
    pub(crate) fn http(&self) -> Option<&http::request::Parts> {
        self.0.get()
    }

    pub(crate) fn get<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.0.get().or_else(|| self.http()?.extensions.get())
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.http()?.headers.get(name)?.to_str().ok()
    }
}

#[cfg(not(feature = "rmcp3"))]
#[derive(Default)]
pub(crate) struct Extensions;

#[cfg(not(feature = "rmcp3"))]
impl Extensions {
    pub(crate) fn get<T>(&self) -> Option<&T> {
        None
    }

    pub(super) fn header(&self, _: &str) -> Option<&str> {
        None
    }
}
