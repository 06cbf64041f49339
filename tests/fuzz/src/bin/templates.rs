#![cfg_attr(fuzzing, no_main)]

toolfix_fuzz::target!(templates);
