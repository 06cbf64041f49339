//! What it costs to check and decode a call's arguments, and to free all that was made on the way.

use std::hint::black_box;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::__private::{Arguments, admitter};

use crate::booking::{self, Request};
use crate::client::request;
use crate::measure::{finish, instructions, marginal, this_program};

pub fn beside_jsonschema() -> Result<()> {
    let count = |decoder: &str| {
        marginal(2000, |times| {
            let command = this_program(&["decode", decoder, &times.to_string()])?;
            let only_decoding = ["--toggle-collect=*decode::measured*"];
            instructions(decoder, &only_decoding, &command, finish)
        })
    };
    println!("serde alone: {:.0}", count("serde")?);
    let jsonschema = count("jsonschema")?;
    println!("jsonschema, then serde: {jsonschema:.0}");
    for decoder in ["toolfix-list", "toolfix-tree"] {
        let ours = count(decoder)?;
        println!("{decoder}: {ours:.0} ({:.2})", ours / jsonschema);
    }
    Ok(())
}

/// Each decoder starts from arguments that are parsed, into the form that it takes.
pub fn repeat(decoder: &str, times: usize) -> Result<()> {
    let toolset = booking::toolset(1)?;
    let ours = admitter(&toolset, "book_flight").context("no such tool")?;
    let schema = schemars::schema_for!(Request).to_value();
    let options = jsonschema::options().should_validate_formats(true);
    let validator = options.build(&schema).ok().context("a bad schema")?;
    let serde = |tree: Value| black_box(Request::deserialize(tree)).is_ok();

    let accepts = |arguments: &Value| {
        let tree = arguments.clone();
        Ok(match decoder {
            "serde" => measured(&serde, tree),
            "jsonschema" => measured(&|tree| validator.is_valid(&tree) && serde(tree), tree),
            "toolfix-list" => {
                let params = json!({ "name": "book_flight", "arguments": arguments });
                let message = request(1, "tools/call", params);
                let decode = |fields| ours(Arguments::of_message(&message, fields));
                measured(&decode, as_our_transports_parse(&message, arguments)?)
            }
            "toolfix-tree" => measured(&ours, tree.into()),
            _ => bail!("no decoder is called {decoder}"),
        })
    };
    ensure!(
        !accepts(&booking::three_problems())?,
        "{decoder} checks nothing"
    );
    let good = booking::good(2);
    for _ in 0..times {
        ensure!(accepts(&good)?, "{decoder} refused good arguments");
    }
    Ok(())
}

/// A list of the arguments, whose keys are slices of the message.
fn as_our_transports_parse<'m>(
    message: &'m str,
    arguments: &Value,
) -> Result<Vec<(&'m str, Value)>> {
    let mut fields = Vec::new();
    for (key, value) in arguments.as_object().context("no object")? {
        let start = message.find(key).context("no such key")?;
        fields.push((&message[start..start + key.len()], value.clone()));
    }
    Ok(fields)
}

/// callgrind counts only inside this, so that making the input does not count.
#[inline(never)]
fn measured<T>(decode: &dyn Fn(T) -> bool, arguments: T) -> bool {
    black_box(decode(black_box(arguments)))
}
