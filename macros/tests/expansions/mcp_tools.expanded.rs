// What mcp_tools.rs expands to. src/snapshots.rs writes and checks this file.

impl Board {
    /// Find the notes that have all these tags.
    fn find(&self, tags: Vec<String>) -> Vec<Note> {
        self.notes().with_tags(&tags)
    }
    fn notes(&self) -> &Notes {
        &self.notes
    }
}
#[allow(deprecated)]
impl Board {
    #[doc(hidden)]
    #[allow(dead_code, non_upper_case_globals)]
    pub const __TOOLFIX_TOOL_find: ::toolfix::__private::Method = ::toolfix::__private::Method(
        ::core::concat!(::core::module_path!(), "::Board::find"),
    );
    /// The tools of this impl block, for `ToolsetBuilder::tools`.
    #[must_use]
    pub fn into_tools(self) -> ::toolfix::__private::Vec<::toolfix::Tool> {
        use ::toolfix::__private;
        #[allow(unused_mut)]
        let mut tools = {
            let value = __private::Arc::new(self);
            __private::Methods::of(
                __private::Arc::as_ptr(&value).addr(),
                __private::Arc::new(value),
            )
        };
        {
            tools
                .add({
                    use ::toolfix::__private;
                    #[allow(unused_imports)]
                    use __private::fallbacks::*;
                    let (run, probe) = __private::probe_blocking(|call, values| Self::find(
                        call.receiver::<Self>(),
                        values.take(0usize),
                    ));
                    __private::blocking(
                        const {
                            &__private::Declaration {
                                name: "find",
                                path: ::core::concat!(
                                    ::core::module_path!(), "::Board::find"
                                ),
                                title: ::core::option::Option::None,
                                description: "Find the notes that have all these tags.",
                                hints: __private::Hints {
                                    read_only: ::core::option::Option::Some(true),
                                    destructive: ::core::option::Option::None,
                                    idempotent: ::core::option::Option::None,
                                    open_world: ::core::option::Option::None,
                                },
                                scopes: &[],
                                rate: ::core::option::Option::None,
                                timeout: ::core::option::Option::None,
                                is_cancel_safe: false,
                                asks_first: false,
                                is_task: false,
                                hand_off_after: ::core::option::Option::None,
                                check_with: ::core::option::Option::None,
                                raw_output: false,
                                exactly_one_of: &[],
                                parameters: &[
                                    __private::Parameter {
                                        name: "tags",
                                        description: ::core::option::Option::None,
                                        ty: <Vec<String> as __private::ToolArgument>::TYPE,
                                        is_option: __private::TypeOf::<Vec<String>>::IS_OPTION,
                                        decode_clearable: __private::TypeOf::<
                                            Vec<String>,
                                        >::DECODE_CLEARABLE,
                                        rules: &[
                                            __private::Constraint::Each(const {
                                                &[
                                                    __private::Constraint::Length(__private::Bounds {
                                                        min: ::core::option::Option::Some(
                                                            __private::Number::Integer(1i128),
                                                        ),
                                                        max: ::core::option::Option::Some(
                                                            __private::Number::Integer(20i128),
                                                        ),
                                                        exclusive: false,
                                                    }),
                                                ]
                                            }),
                                        ],
                                        settings: &[],
                                    },
                                ],
                                states: &[],
                            }
                        },
                        probe
                            .split()
                            .screen(
                                <__private::Inferred<_> as __private::Explained>::PROOF,
                            )
                            .open()
                            .classify()
                            .returns(
                                <__private::Inferred<_> as __private::ToolResult>::SENDING,
                                <__private::Inferred<_> as __private::ToolError>::RAISING,
                            ),
                        run,
                    )
                });
        }
        tools.finish()
    }
}
