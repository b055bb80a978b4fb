//! The standard macros panic if standard error is full or closed. These take their place, and then say nothing.

macro_rules! eprint {
    ($($argument:tt)*) => {{
        let _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!($($argument)*));
    }};
}

macro_rules! eprintln {
    ($($argument:tt)*) => {
        eprint!("{}\n", format_args!($($argument)*))
    };
}
