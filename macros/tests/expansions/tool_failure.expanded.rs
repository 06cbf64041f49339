// What tool_failure.rs expands to. src/snapshots.rs writes and checks this file.

const _: () = {
    use ::toolfix::__private;
    static SPECS: &[__private::FailureSpec] = &[
        __private::FailureSpec {
            code: "sold_out",
            template: ::core::option::Option::Some(__private::Template {
                variant: ::core::option::Option::Some("BookingError::SoldOut"),
                kind: ::toolfix::Kind::Input,
                then: ::toolfix::Then::CallAgain,
                message: &[
                    __private::Piece::Words("Only "),
                    __private::Piece::Field("left", 0usize),
                    __private::Piece::Words(" seats are left"),
                ],
                fixes: &[
                    __private::FixTemplate {
                        pieces: &[
                            __private::Piece::Words("book "),
                            __private::Piece::Field("left", 0usize),
                            __private::Piece::Words(" or fewer"),
                        ],
                        when: ::core::option::Option::Some(
                            ::core::stringify!(* left > 0),
                        ),
                        is_otherwise: false,
                    },
                    __private::FixTemplate {
                        pieces: &[
                            __private::Piece::Words("find another flight with "),
                            __private::Piece::Link({
                                #[allow(deprecated, unused_imports)]
                                use search as __Tool;
                                #[allow(deprecated)]
                                let _ = search;
                                {
                                    #[allow(unused_imports)]
                                    use __private::NotATool as search;
                                    {
                                        #[allow(deprecated, unused_imports)]
                                        use __Tool as search;
                                        <search as __private::DeclaredTool>::PATH
                                    }
                                }
                            }),
                        ],
                        when: ::core::option::Option::None,
                        is_otherwise: false,
                    },
                ],
                param: ::core::option::Option::Some(
                    __private::Source::Fixed(&["seats"]),
                ),
                retry_after: ::core::option::Option::None,
                fields: &[
                    __private::FieldSpec {
                        name: "left",
                        formats: &["", ""],
                        is_detail: false,
                        redaction: __private::Redaction::SecretsAndLeaks,
                    },
                ],
            }),
        },
        __private::FailureSpec {
            code: "no_confirmation",
            template: ::core::option::Option::Some(__private::Template {
                variant: ::core::option::Option::Some("BookingError::NoConfirmation"),
                kind: ::toolfix::Kind::Upstream,
                then: ::toolfix::Then::CheckFirst,
                message: &[__private::Piece::Words("No confirmation")],
                fixes: &[
                    __private::FixTemplate {
                        pieces: &[
                            __private::Piece::Words("see whether it is listed by "),
                            __private::Piece::Link({
                                #[allow(dead_code, non_upper_case_globals)]
                                trait __Fallback {
                                    const __TOOLFIX_TOOL_bookings: __private::NotATool = __private::NotATool;
                                }
                                impl<T: ?::core::marker::Sized> __Fallback for T {}
                                Account::__TOOLFIX_TOOL_bookings
                                    .name(<_ as __private::ToolMethod>::SAME)
                            }),
                        ],
                        when: ::core::option::Option::None,
                        is_otherwise: false,
                    },
                ],
                param: ::core::option::Option::None,
                retry_after: ::core::option::Option::None,
                fields: &[
                    __private::FieldSpec {
                        name: "0",
                        formats: &[],
                        is_detail: true,
                        redaction: __private::Redaction::SecretsAndLeaks,
                    },
                ],
            }),
        },
        __private::FailureSpec::internal("other"),
    ];
    #[automatically_derived]
    #[allow(deprecated)]
    impl ::toolfix::ToolFailure for BookingError {
        fn to_failure(&self) -> ::toolfix::Failure {
            match *self {
                #[allow(unused_variables)]
                Self::SoldOut { left: ref field_left } => {
                    __private::with_condition(
                        SPECS[0usize]
                            .fill(
                                &[
                                    <_ as __private::Placeholder>::show(
                                        field_left,
                                        __private::Redaction::SecretsAndLeaks,
                                    ),
                                ],
                            ),
                        0usize,
                        {
                            #[allow(
                                unused_variables,
                                non_snake_case,
                                clippy::just_underscores_and_digits
                            )]
                            let left = field_left;
                            let holds: ::core::primitive::bool = *left > 0;
                            holds
                        },
                    )
                }
                #[allow(unused_variables)]
                Self::NoConfirmation { 0: ref field_0 } => {
                    __private::with_detail(
                        SPECS[1usize].fill(&[]),
                        <String as __private::Detail>::text(field_0),
                        __private::Redaction::SecretsAndLeaks,
                    )
                }
                #[allow(unused_variables)]
                Self::Payment { 0: ref field_0 } => {
                    <PaymentError as __private::Transparent>::hand_over(field_0)
                }
                #[allow(unused_variables)]
                Self::Other { 0: ref field_0 } => {
                    __private::first_typed_failure(
                            <anyhow::Error as __private::OpaqueError>::outermost(
                                field_0,
                            ),
                            &[<toolfix::Upstream as __private::TypedFailure>::recognise],
                        )
                        .unwrap_or_else(|| SPECS[2usize].fill(&[]))
                }
            }
        }
        fn list_failures(list: &mut __private::FailureList) {
            list.extend(SPECS);
            <PaymentError as __private::Transparent>::list(list);
            <toolfix::Upstream as __private::TypedFailure>::list(list);
        }
    }
};
