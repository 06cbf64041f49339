// What tools_list.rs expands to. src/snapshots.rs writes and checks this file.

fn tools() -> Vec<Tool> {
    use toolfix::__private;
    const __TOOLS: &[__private::ListedTool] = &[
        {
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
                    <search as __private::DeclaredTool>::LISTED
                }
            }
        },
        {
            #[allow(deprecated, unused_imports)]
            use flights::book as __Tool;
            {
                #[allow(unused_imports)]
                use __private::NotATool as book;
                {
                    #[allow(deprecated, unused_imports)]
                    use __Tool as book;
                    <book as __private::DeclaredTool>::LISTED
                }
            }
        },
    ];
    const _: () = if let ::core::option::Option::Some(clash) = __private::name_clash(
        __TOOLS,
    ) {
        ::core::panic!("{}", clash)
    };
    __private::make_all(__TOOLS)
}
