//! What the response to a valid call shows: how a tool reports the failure of its own work.

use super::echoes::Echoes;
use super::person::asks_the_user;
use super::wording::{out_of_place, vague};
use crate::audit::calls::{ON_A_VALID_CALL, ValidCall};
use crate::audit::finding::{Fault, Finding};
use crate::audit::prose::{Prose, may_precede_order, without};
use crate::audit::response::{CallResponse, Obstacle, ResponseKind};
use crate::audit::rule::Rule;
use crate::grammar::VAGUE_PHRASES;
use crate::text::truncate;

const ARGUMENTS_CHARS: usize = 120;
const INTERNAL_ERROR: i64 = -32603;
/// SDKs send anything that is thrown as -32603. With these words it is a fault of the server's,
/// which belongs there.
const SERVER_FAULTS: &[&str] = &[
    "internal error",
    "internal server error",
    "unexpected error",
    "type error",
    "cannot read properties",
    "is not a function",
    "null pointer",
    "panic",
    "fetch failed",
    "econnrefused",
];
const FAILED_WORK: &[&str] = &[
    "not found",
    "no such",
    "does not exist",
    "already exists",
    "invalid",
];
/// These give no order, and yet say what would work.
const OFFERS: &[&str] = &[
    "expected",
    "one of",
    "available",
    "valid values",
    "allowed",
    "supported",
    "instead",
    "not absolute",
    "not an absolute",
];
/// A mistake in a text that the model wrote, which it has only to mend.
const SYNTAX_ERRORS: &[&str] = &[
    "syntax error",
    "parse error",
    "unexpected token",
    "unexpected end",
    "unexpected character",
];

/// With one of these, a text says which call to repeat without naming its tool.
const SAME_CALL: &[&str] = &[
    "same call",
    "same request",
    "same arguments",
    "repeat this call",
    "retry this call",
    "this call again",
    "this tool again",
];

/// `tools` are the names that the server lists.
pub(in crate::audit) fn valid_call(call: &ValidCall, tools: &[&str]) -> Vec<Finding> {
    let sent = call.arguments.to_string();
    let sent = truncate(&sent, ARGUMENTS_CHARS);
    let opening = format!("{ON_A_VALID_CALL} {sent}, ");
    Finding::of_faults(&call.tool, &opening, faults(call, tools))
}

fn faults(call: &ValidCall, tools: &[&str]) -> Vec<Fault> {
    if !call.has_failed() {
        return Vec::new();
    }
    let response = &call.response;
    let echoes = Echoes::of(&call.tool, &call.schema, &call.arguments);
    let is_fault = call.obstacle.is_none() && is_server_fault(response);
    let is_for_the_client = call.obstacle == Some(Obstacle::Capability);
    let mut faults = Vec::new();
    match response.kind {
        ResponseKind::Unanswered => {
            return vec![(Rule::NoAnswer, response.first_line().to_owned())];
        }
        ResponseKind::Accepted => {
            faults.push((
                Rule::FailureAsSuccess,
                "the text reports a failure, but the result has no `isError`".to_owned(),
            ));
        }
        ResponseKind::ProtocolError(code) if !is_fault && !is_for_the_client => {
            faults.push((Rule::WrongChannel, format!("the answer is JSON-RPC {code}")));
        }
        ResponseKind::ProtocolError(_) | ResponseKind::ToolError => {}
    }

    let mut wording = out_of_place(response, &echoes);
    let is_step = |(rule, _): &Fault| *rule == Rule::NeedsAPerson;
    // To call the same tool again logs nobody in.
    let others = Vec::from_iter(tools.iter().copied().filter(|tool| *tool != call.tool));
    let has_login_tool =
        call.obstacle == Some(Obstacle::Credentials) && orders_a_call(&response.text, &others);
    if is_for_the_client || has_login_tool || call.is_off_topic() {
        wording.retain(|fault| !is_step(fault));
    } else if !is_fault && !wording.iter().any(is_step) {
        wording.extend(lack_of_step(call, tools));
    }
    for (rule, words) in wording {
        faults.push((rule, format!("the text {words}")));
    }
    faults
}

fn is_server_fault(response: &CallResponse) -> bool {
    let prose = Prose::new(&response.text);
    response.kind == ResponseKind::ProtocolError(INTERNAL_ERROR)
        && prose.first_of(SERVER_FAULTS).is_some()
        && prose.first_of(FAILED_WORK).is_none()
}

fn lack_of_step(call: &ValidCall, tools: &[&str]) -> Option<Fault> {
    let text = &call.response.text;
    if call.response.then.is_some() || asks_the_user(text) {
        return None;
    }
    let is_limited = call.obstacle == Some(Obstacle::RateLimit);
    if is_limited && (orders_a_call(text, tools) || Prose::new(text).first_of(SAME_CALL).is_some())
    {
        return None;
    }
    if !gives_step(call, tools) {
        return vague(text).or(Some((
            Rule::NoNextStep,
            "does not say what to do".to_owned(),
        )));
    }
    let (rule, words) = match call.obstacle? {
        Obstacle::RateLimit => (
            Rule::BareRetry,
            "does not name the call to make after the wait",
        ),
        Obstacle::Credentials => (
            Rule::NeedsAPerson,
            "asks for credentials, which only a person has",
        ),
        Obstacle::Capability => return None,
    };
    Some((rule, words.to_owned()))
}

/// Whether it tells the model to call a listed tool, as in "then call `search` again".
fn orders_a_call(text: &str, tools: &[&str]) -> bool {
    const VERBS: &[&str] = &[
        "call",
        "calling",
        "retry",
        "retrying",
        "try",
        "repeat",
        "use",
        "using",
        "run",
        "rerun",
        "resend",
        "invoke",
        "with",
        "retry call to",
        "repeat call to",
    ];

    for sentence in text.split(['\n', ';', '!']).flat_map(|it| it.split(". ")) {
        let mut words = Vec::from_iter(sentence.split_whitespace());
        words.retain(|word| !matches!(*word, "the" | "your" | "tool"));
        for (at, word) in words.iter().enumerate() {
            let name = word
                .split('(')
                .find(|it| !it.is_empty())
                .unwrap_or_default();
            if !tools.contains(&name.trim_matches(|c: char| !c.is_alphanumeric())) {
                continue;
            }
            // The name comes right after its verb. In "run gh auth login", `login` is no tool.
            let before = words[..at].join(" ").to_lowercase();
            let follows = |verb: &&str| {
                let rest = before.trim_end_matches(':').strip_suffix(verb);
                rest.is_some_and(|it| !it.ends_with(char::is_alphanumeric) && may_precede_order(it))
            };
            // Or it is the verb: "then search again".
            let is_verb = ["then", "and"].iter().any(follows)
                && words.get(at + 1).is_some_and(|it| it.starts_with("again"));
            if is_verb || VERBS.iter().any(follows) {
                return true;
            }
        }
    }
    false
}

fn gives_step(call: &ValidCall, tools: &[&str]) -> bool {
    // "Please try again later" has the form of an order, and is no step.
    let text = without(
        &call.response.text,
        &[
            VAGUE_PHRASES,
            &["please", "not available", "not supported", "not allowed"],
        ]
        .concat(),
    );
    let prose = Prose::new(&text);
    // A name of one word, such as `search`, may be in the text by chance.
    let is_pointed_to =
        |tool: &&str| *tool != call.tool && tool.contains(['_', '-']) && text.contains(tool);
    prose.gives_instruction()
        || prose.first_of(&[OFFERS, SYNTAX_ERRORS].concat()).is_some()
        || tools.iter().any(is_pointed_to)
}
