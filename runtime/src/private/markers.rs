//! How `tools![]` and links find a tool by the name of its function.

use std::marker::PhantomData;

use crate::Tool;
use crate::tool::invoke::{AnyState, Receiver};

/// Implemented by the hidden type that has a tool's name.
#[diagnostic::on_unimplemented(
    message = "this names something that is not a tool",
    label = "expected a function with `#[mcp_tool]`",
    note = "add `#[mcp_tool]` to the function",
    note = "in a fix, name anything else in plain backticks, with no brackets"
)]
pub trait DeclaredTool: Sized {
    const NAME: &'static str;
    const PATH: &'static str;
    /// The error for a second tool of this name. A constant cannot format one.
    const CLASH: &'static str;
    const LISTED: ListedTool = entry::<Self>();

    fn make() -> Tool;
}

/// Stands in for what is not a tool.
#[derive(Debug)]
pub struct NotATool;

#[derive(Debug)]
pub struct ListedTool {
    name: &'static str,
    clash: &'static str,
    make: fn() -> Tool,
    hash: u64,
}

const fn entry<T: DeclaredTool>() -> ListedTool {
    let (mut hash, mut at) = (0_u64, 0);
    while at < T::NAME.len() {
        hash = hash
            .wrapping_mul(131)
            .wrapping_add(T::NAME.as_bytes()[at] as u64);
        at += 1;
    }
    ListedTool {
        name: T::NAME,
        clash: T::CLASH,
        make: T::make,
        hash,
    }
}

/// The error for the first name that two entries share. A hash table keeps the compiler's work
/// linear.
pub const fn name_clash(entries: &[ListedTool]) -> Option<&'static str> {
    const BUCKETS: usize = 4093;
    let mut table = [usize::MAX; BUCKETS];
    let mut at = 0;
    // Any entries past a full table are left to `build()`.
    while at < entries.len() && at < BUCKETS {
        let entry = &entries[at];
        let mut bucket = (entry.hash % BUCKETS as u64) as usize;
        while table[bucket] != usize::MAX {
            let other = &entries[table[bucket]];
            if other.hash == entry.hash && is_same(other.name.as_bytes(), entry.name.as_bytes()) {
                return Some(entry.clash);
            }
            bucket = (bucket + 1) % BUCKETS;
        }
        table[bucket] = at;
        at += 1;
    }
    None
}

const fn is_same(a: &[u8], b: &[u8]) -> bool {
    let mut at = 0;
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len() && at == b.len()
}

pub fn make_all(entries: &[ListedTool]) -> Vec<Tool> {
    entries.iter().map(|entry| (entry.make)()).collect()
}

/// The path of a method that is a tool.
#[derive(Debug)]
pub struct Method(pub &'static str);

#[diagnostic::on_unimplemented(
    message = "this links to a method that is not a tool",
    label = "expected a method with `#[mcp_tool]`",
    note = "check its spelling, and that it has `#[mcp_tool]` in an impl block with `#[mcp_tools]`"
)]
pub trait ToolMethod {
    /// Ties this bound to the type of a marker.
    const SAME: PhantomData<Self> = PhantomData;
}

#[diagnostic::do_not_recommend]
impl ToolMethod for Method {}

impl Method {
    pub const fn name(self, _: PhantomData<Self>) -> &'static str {
        self.0
    }
}

impl NotATool {
    /// Like [`Method::name`], so that the unmet bound is the only error.
    pub const fn name(self, _: PhantomData<Self>) -> &'static str {
        ""
    }
}

/// The tools of one impl block, and the value that they share.
#[derive(Debug)]
pub struct Methods {
    receiver: Receiver,
    tools: Vec<Tool>,
}

impl Methods {
    /// `value` holds an `Arc<Self>`, and `address` is what that points to.
    pub fn of(address: usize, value: AnyState) -> Self {
        Self {
            receiver: Receiver { value, address },
            tools: Vec::new(),
        }
    }

    pub fn add(&mut self, tool: Tool) {
        self.tools.push(Tool {
            receiver: Some(self.receiver.clone()),
            ..tool
        });
    }

    pub fn finish(self) -> Vec<Tool> {
        self.tools
    }
}
