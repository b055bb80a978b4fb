//! What tc does about the ends that it does not choose: fatal signals, and `exit` when memory has run out.

use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use libc::{SIGABRT, SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ, siginfo_t};

/// The signals by which users, time-outs and resource limits end a process.
const FATAL: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGTERM, SIGXCPU, SIGXFSZ];

static CLEAN_UP: OnceLock<fn()> = OnceLock::new();
static EXPLAIN_BUS_ERROR: OnceLock<fn(usize)> = OnceLock::new();

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

fn catch(signal: c_int, handler: Handler, flags: c_int) {
    // SAFETY: zeros are a valid `sigaction`, and `Handler` is the type that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_SIGINFO | flags;
        libc::sigaction(signal, &action, null_mut());
    }
}

fn has_default_action(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and this only asks.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal, null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
    }
}

extern "C" fn clean_up() {
    if let Some(action) = CLEAN_UP.get() {
        action();
    }
}

/// Runs `action`, which must neither wait nor allocate, if the process exits or gets a fatal signal.
pub fn before_any_end(action: fn()) {
    extern "C" fn clean_up_and_die(signal: c_int, _: *mut siginfo_t, _: *mut c_void) {
        clean_up();
        // SAFETY: a handler may call `raise`. The signal has its default action again.
        unsafe { libc::raise(signal) };
    }
    if CLEAN_UP.set(action).is_err() {
        return;
    }
    // SAFETY: `clean_up` may run at any time.
    unsafe { libc::atexit(clean_up) };
    for signal in FATAL.into_iter().filter(|&signal| has_default_action(signal)) {
        catch(signal, clean_up_and_die, libc::SA_RESETHAND);
    }
}

/// Makes a bus error end the run with status 1. `explain` gets its address, and must neither wait nor allocate.
pub fn fail_on_bus_error(explain: fn(usize)) {
    extern "C" fn explain_and_fail(_: c_int, details: *mut siginfo_t, _: *mut c_void) {
        if let Some(explain) = EXPLAIN_BUS_ERROR.get() {
            // SAFETY: the kernel passes the details of the fault.
            explain(unsafe { (*details).si_addr() }.addr());
        }
        clean_up();
        // SAFETY: a handler may call `_exit`.
        unsafe { libc::_exit(1) }
    }
    if EXPLAIN_BUS_ERROR.set(explain).is_ok() {
        catch(SIGBUS, explain_and_fail, 0);
    }
}

/// Holds back this thread's fatal signals until `work` is done.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: zeros are an empty set of signals.
    let mut previous: libc::sigset_t = unsafe { zeroed() };
    let mut fatal = previous;
    // SAFETY: both sets are valid.
    unsafe {
        for signal in FATAL {
            libc::sigaddset(&mut fatal, signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &fatal, &mut previous);
    }
    let result = work();
    // SAFETY: the set is valid.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &previous, null_mut()) };
    result
}
