use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;

/// Who is calling, and what they may use. It is cheap to clone.
///
/// A scope is a named permission, such as `flights:write`, that a tool may demand.
///
/// The manual has more under [Callers](crate::manual::guards#callers).
///
/// ```
/// let caller = toolfix::Caller::new("user-7").scopes(["flights:write"]);
/// assert!(caller.has_scope("flights:write") && !caller.has_scope("admin"));
/// ```
#[derive(Clone, Eq)]
pub struct Caller {
    identity: Identity,
    /// `None` is every scope.
    scopes: Option<Arc<[String]>>,
    /// The server will send them for a better token, so they may see tools whose scopes they lack.
    pub(crate) may_step_up: bool,
}

impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller")
            .field("identity", &self.identity)
            .field("scopes", &self.scopes)
            .finish()
    }
}

impl PartialEq for Caller {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity && self.scopes == other.scopes
    }
}

/// Whose calls count together, against a rate limit or a share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Local,
    Anonymous(Option<IpAddr>),
    Named(Arc<str>),
}

impl Caller {
    /// An authenticated caller with no scopes. Handles and rate limits go by this id.
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            identity: Identity::Named(id.into().into()),
            scopes: Some(Arc::default()),
            may_step_up: false,
        }
    }

    /// Whoever started the process, as on stdio. This caller has every scope.
    pub fn local() -> Self {
        Self {
            identity: Identity::Local,
            scopes: None,
            may_step_up: false,
        }
    }

    /// A caller who has not authenticated, and has no scopes.
    pub fn anonymous() -> Self {
        Self {
            identity: Identity::Anonymous(None),
            scopes: Some(Arc::default()),
            may_step_up: false,
        }
    }

    /// An anonymous caller with a rate limit of its own: that of its IPv4 address, or of its IPv6
    /// /64.
    pub fn anonymous_at(address: IpAddr) -> Self {
        let network = match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        Self {
            identity: Identity::Anonymous(Some(network)),
            ..Self::anonymous()
        }
    }

    /// Gives the caller these scopes, and no others.
    #[must_use]
    pub fn scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.scopes = Some(scopes.into_iter().map(Into::into).collect());
        self
    }

    /// The id given to [`new`](Self::new). Local and anonymous callers have none.
    pub fn id(&self) -> Option<&str> {
        if let Identity::Named(id) = &self.identity {
            Some(id)
        } else {
            None
        }
    }

    /// Whether the caller may use tools that need this scope.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes
            .as_ref()
            .is_none_or(|scopes| scopes.iter().any(|held| held == scope))
    }

    /// `None` is every scope.
    pub(crate) fn held_scopes(&self) -> Option<&[String]> {
        self.scopes.as_deref()
    }

    pub(crate) fn is_anonymous(&self) -> bool {
        matches!(self.identity, Identity::Anonymous(_))
    }

    /// Gives the caller one more scope.
    pub(crate) fn grant(&mut self, scope: &str) {
        if let Some(scopes) = &mut self.scopes {
            *scopes = scopes.iter().cloned().chain([scope.to_owned()]).collect();
        }
    }

    /// Whose handles and sealed answers these are. Redis stores it, so its spelling is frozen.
    ///
    /// Anonymous callers are one owner, since their addresses change. For them the handle is the
    /// credential.
    pub(crate) fn owner(&self) -> String {
        match &self.identity {
            Identity::Local => "local".to_owned(),
            Identity::Anonymous(_) => "anonymous".to_owned(),
            Identity::Named(id) => format!("id:{id}"),
        }
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.identity
    }

    /// As [`identity`](Self::identity), for a log or another process.
    pub(crate) fn label(&self) -> String {
        if let Identity::Anonymous(Some(address)) = self.identity {
            format!("address:{address}")
        } else {
            self.owner()
        }
    }
}
