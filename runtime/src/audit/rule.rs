//! The audit's rules. An id never changes, since users allow findings by id.
//!
//! # Adding a rule
//!
//! 1. Add a line to `rules!` below: the variant, the id, and the fix that is shown to the server's
//!    author. Findings are reported in the order of these lines, so the more harm, the higher.
//!    It goes under `errors` if it finds a wrong result, a leak or a model left stuck, and under
//!    `advice` if it finds what works and could be better.
//! 2. Report it, as a `Fault` or with `Finding::new`, in the file that has the evidence:
//!
//!    | The rule is about | File |
//!    |---|---|
//!    | a tool's name, description or schema | `review/listing.rs` |
//!    | the list of tools as a whole | `review/whole_list.rs` |
//!    | a schema that some client refuses | `review/portability.rs` |
//!    | the words of a declared failure or of a refusal | `review/wording.rs` |
//!    | how a tool responds to probes | `review/responses.rs` |
//!    | how a tool responds to a valid call | `review/valid_calls.rs` |
//!    | a failure as the drill saw it | `review/rendered.rs` |
//!    | what only a `Toolset` knows, such as who sees a tool | `toolset.rs` |
//!    | what only a running server shows | `remote/` |
//!
//! 3. In `tests/tests/runtime/audit/`, test a tool that breaks the rule and one that keeps it.
//! 4. List the id in `runtime/src/docs/audit.md`.

/// Makes the enum `Rule`, with `ALL`, `id`, `fix` and `is_advice`, from lines of the form
/// `Variant "id" "fix",`.
macro_rules! rules {
    (
        errors { $($error:ident $error_id:literal $error_fix:literal,)* }
        advice { $($advice:ident $advice_id:literal $advice_fix:literal,)* }
    ) => {
        /// In the order in which findings are shown.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Rule {
            $($error,)*
            $($advice,)*
        }

        impl Rule {
            pub(crate) const ALL: &[Self] = &[$(Self::$error,)* $(Self::$advice,)*];

            pub(crate) fn id(self) -> &'static str {
                match self {
                    $(Self::$error => $error_id,)*
                    $(Self::$advice => $advice_id,)*
                }
            }

            pub(crate) fn is_advice(self) -> bool {
                matches!(self, $(Self::$advice)|*)
            }

            pub(crate) fn fix(self) -> &'static str {
                match self {
                    $(Self::$error => $error_fix,)*
                    $(Self::$advice => $advice_fix,)*
                }
            }
        }
    };
}

rules! {
    errors {
        LeaksInternals "leaks-internals" "Keep hosts, paths, exceptions, stack frames and schema text for the log, and give the rule in words.",
        NoAnswer "no-answer" "Check the arguments before using them, and answer every call.",
        AcceptsInvalid "accepts-invalid" "Enforce the schema before the tool runs, or advertise what it really takes.",
        FailureAsSuccess "failure-as-success" "Set `isError: true`, so that neither the client nor the model takes it for a result.",
        WrongChannel "wrong-channel" "Answer bad arguments and failed work with `isError: true`; clients may hide a protocol error from the model.",
        StdoutNoise "stdout-noise" "Write only protocol messages to stdout, and all else to stderr.",
        InvalidSchema "invalid-schema" "Give the root `\"type\": \"object\"`, and point each `$ref` inside the schema.",
        OutputNotObject "output-not-object" "Wrap the result in an object; a client on an older protocol drops the tool, or the whole list.",
        InvalidPattern "invalid-pattern" "Write a pattern that JavaScript takes with the flag `u`; a client that cannot compile it drops the tool.",
        InvalidHeader "invalid-header" "Put `x-mcp-header` on a string, integer or boolean property, with a name of its own; an HTTP client must drop the tool otherwise.",
        AccountHint "account-hint" "Give one answer whether the thing is absent or forbidden, and name no role or other account.",
        NeedsAPerson "needs-a-person" "Tell the model to ask the user (in toolfix, `then = ask_user`), or give it a step that it can take.",
        BareRetry "bare-retry" "Name the call to make after the wait, as in \"Wait 30 seconds, then call `search` again\".",
        ArgumentUnnamed "argument-unnamed" "Name the argument at fault in the text.",
        ValuesUnstated "rule-unstated" "State the values that work: the type, the range, the members or the layout.",
        NoNextStep "no-next-step" "Say what the argument must be, what to send instead, or which tool to call.",
        VagueFix "vague-fix" "Name the argument to change, the tool to call or the time to wait.",
        EmptyChoice "empty-choice" "Give the failure an `otherwise` fix, for when there is nothing to choose from.",
        AbsentTool "absent-tool" "Name a tool that the server has (in toolfix, with a link in square brackets, which is checked).",
        OnlyInternal "only-internal" "Give each error that an argument can cause a variant with a fix; `FileFailure`, `CommandFailure` and `Upstream` are ready-made.",
        UnknownParam "unknown-param" "Set `param` to the argument's name on the wire.",
        OddOneOut "odd-one-out" "Refuse bad arguments in one place that all the tools share.",
        NotProbed "not-probed" "Give a valid call with `--example NAME=JSON`.",
        ToolName "tool-name" "Use a name of its own, of up to 64 ASCII letters, digits, `_` and `-`.",
        Tuple "tuple" "Use an object with named fields, or a list of one type.",
        Recursion "recursion" "Use a flat list whose items refer to each other by id, or a fixed depth.",
        UntypedValue "untyped-value" "Give the value a type; if it can be any JSON, take it as a string.",
        UnknownTool "unknown-tool" "Answer a call to an unknown tool with JSON-RPC -32602.",
        MalformedRequest "malformed-request" "Answer a `tools/call` that has no `name` with JSON-RPC -32602.",
        LongDescription "long-description" "Keep to 1,024 characters, and move the detail to the arguments' descriptions.",
        LargeSchema "large-schema" "Keep to 4,000 bytes: split the tool, or shorten its descriptions and lists of members.",
        UndocumentedTool "undocumented-tool" "Say what the tool does, and when to use it.",
        UndocumentedArgument "undocumented-argument" "Describe each argument (in toolfix, with a doc comment).",
    }
    advice {
        DroppedKey "dropped-key" "Refuse a key that the schema does not declare, and name the one that was meant.",
        UnlistedTool "unlisted-tool" "Name a tool that the server lists; a model will try to call this one.",
        LargeList "large-list" "Keep to 128 tools and 100,000 bytes: merge tools, or let the user choose groups of them. OpenAI refuses more tools, and the list is sent with every request.",
        HiddenLink "hidden-link" "Give the failure an `otherwise` fix with no link, or show both tools to the same callers.",
        ArgumentName "argument-name" "Use 1 to 64 ASCII letters, digits, `_`, `.` and `-`; Anthropic refuses the whole request otherwise.",
        NameStart "name-start" "Start the name with a letter or `_`; Gemini refuses the whole request otherwise.",
        RefusedKeyword "refused-keyword" "Give the rule in the description, and go on enforcing it.",
        ExclusiveBound "exclusive-bound" "Use `minimum` or `maximum`; Gemini refuses exclusive bounds.",
        NumericEnum "numeric-enum" "Use strings as members, or a range; Gemini takes only enums of strings.",
        UnanchoredPattern "unanchored-pattern" "Start the pattern with `^` and end it with `$`; llama.cpp refuses any other.",
        ShorthandClass "shorthand-class" "Spell the class out, as in `[0-9]`; llama.cpp refuses `\\d`, `\\w` and `\\s`.",
        StringOrList "string-or-list" "Take a list only; a list that is sent as JSON text passes for the string.",
    }
}
