//! What it costs to check and decode a call's arguments, and to free all that was made on the way.

use std::hint::black_box;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use toolfix::__private::{admitter, parse_arguments};

use crate::booking::{self, Request};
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
    let ours = count("toolfix")?;
    println!("toolfix: {ours:.0} ({:.2})", ours / jsonschema);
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
            "toolfix" => measured(&ours, parse_arguments(&tree.to_string())?),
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

/// callgrind counts only inside this, so that making the input does not count.
#[inline(never)]
fn measured<T>(decode: &dyn Fn(T) -> bool, arguments: T) -> bool {
    black_box(decode(black_box(arguments)))
}
