// What mcp_tool.rs expands to. src/snapshots.rs writes and checks this file.

/// Book seats on a flight.
pub async fn book(
    airline: &Airline,
    cx: &ToolContext,
    flight: &str,
    seats: u8,
) -> Result<Booking, BookingError> {
    airline.book(cx.caller(), flight, seats).await
}
const _: () = {
    #[allow(unused_imports)]
    use ::toolfix::__private::{self, fallbacks::*};
    __private::assert!(
        __private::Number::Integer(0i128).is_below(__private::Constant(MOST_SEATS)
        .number(), false) && __private::Constant(MOST_SEATS).number()
        .is_below(__private::Number::Integer(255i128), false), "{}",
        "the argument's type holds only 0 to 255; narrow the range, or use a wider type"
    );
    __private::assert!(
        __private::Number::Integer(1i128).is_below(__private::Constant(MOST_SEATS)
        .number(), false), "{}",
        "this range is empty, so no call could pass; put the lower bound first; `a..=b` includes `b`, and `a..b` does not"
    );
    __private::assert!(
        __private::Number::Integer(1i128).is_below(__private::Constant(MOST_SEATS)
        .number(), false), "{}",
        "this default is outside the argument's `range`; change one of them"
    );
};
#[doc(hidden)]
#[allow(
    dead_code,
    missing_debug_implementations,
    missing_copy_implementations,
    non_camel_case_types
)]
pub struct book {}
#[automatically_derived]
#[allow(deprecated)]
impl ::toolfix::__private::DeclaredTool for book {
    const NAME: &'static str = "book";
    const PATH: &'static str = ::core::concat!(::core::module_path!(), "::book");
    const CLASH: &'static str = "two tools in this list are named `book`; rename one with `#[mcp_tool(name = \"…\")]`";
    fn make() -> ::toolfix::Tool {
        {
            use ::toolfix::__private;
            #[allow(unused_imports)]
            use __private::fallbacks::*;
            let (run, probe) = __private::probe_asynchronous(|call, values| __private::run_on_any_thread(
                book(
                    <Airline as __private::StateParameter>::of(call, 0usize),
                    <__private::Inferred<_> as __private::ContextParameter>::of(call),
                    call.text(0usize).unwrap_or_default(),
                    values.take(1usize),
                ),
            ));
            __private::asynchronous(
                const {
                    &__private::Declaration {
                        name: "book",
                        path: ::core::concat!(::core::module_path!(), "::book"),
                        title: ::core::option::Option::None,
                        description: "Book seats on a flight.",
                        hints: __private::Hints {
                            read_only: ::core::option::Option::None,
                            destructive: ::core::option::Option::Some(false),
                            idempotent: ::core::option::Option::None,
                            open_world: ::core::option::Option::None,
                        },
                        scopes: &[],
                        rate: ::core::option::Option::Some(
                            ::toolfix::Rate::new(
                                10u32,
                                ::core::time::Duration::from_millis(60000u64),
                            ),
                        ),
                        timeout: ::core::option::Option::Some(
                            ::core::time::Duration::from_millis(30000u64),
                        ),
                        is_cancel_safe: false,
                        asks_first: false,
                        is_task: false,
                        hand_off_after: ::core::option::Option::None,
                        check_with: ::core::option::Option::None,
                        raw_output: false,
                        exactly_one_of: &[],
                        parameters: &[
                            __private::Parameter {
                                name: "flight",
                                description: ::core::option::Option::Some(
                                    "The flight's number.",
                                ),
                                ty: <__private::String as __private::ToolArgument>::TYPE,
                                is_option: __private::TypeOf::<
                                    __private::String,
                                >::IS_OPTION,
                                decode_clearable: __private::TypeOf::<
                                    __private::String,
                                >::DECODE_CLEARABLE,
                                rules: &[],
                                settings: &[
                                    __private::Setting::Alias("number"),
                                    __private::Setting::Check(|| <__private::Inferred<
                                        _,
                                    > as __private::CheckResult>::check(
                                        __private::TypeOf::<__private::String>::NEW.inner(),
                                        |value| is_scheduled(value),
                                    )),
                                ],
                            },
                            __private::Parameter {
                                name: "seats",
                                description: ::core::option::Option::None,
                                ty: <u8 as __private::ToolArgument>::TYPE,
                                is_option: __private::TypeOf::<u8>::IS_OPTION,
                                decode_clearable: __private::TypeOf::<u8>::DECODE_CLEARABLE,
                                rules: &[
                                    __private::Constraint::Range(__private::Bounds {
                                        min: ::core::option::Option::Some(
                                            __private::Number::Integer(1i128),
                                        ),
                                        max: ::core::option::Option::Some(
                                            __private::Constant(MOST_SEATS).number(),
                                        ),
                                        exclusive: false,
                                    }),
                                ],
                                settings: &[
                                    __private::Setting::Default(
                                        __private::DefaultKind::Constant,
                                        || {
                                            let value: u8 = 1;
                                            <__private::Inferred<
                                                _,
                                            > as __private::DefaultValue>::to_json(&value)
                                        },
                                    ),
                                ],
                            },
                        ],
                        states: &[<Airline as __private::StateParameter>::TYPE],
                    }
                },
                probe
                    .split()
                    .screen(<__private::Inferred<_> as __private::Explained>::PROOF)
                    .open()
                    .classify()
                    .returns(
                        <__private::Inferred<_> as __private::ToolResult>::SENDING,
                        <__private::Inferred<_> as __private::ToolError>::RAISING,
                    ),
                run,
            )
        }
    }
}
