// The root of a program that runs one harness on given integers, with the real `std`.
// Its arguments are the harness's index and then the integers.

#![allow(warnings)]

extern crate self as kani;

use std::sync::atomic::{AtomicUsize, Ordering};

static NEXT_ARGUMENT: AtomicUsize = AtomicUsize::new(1);

pub fn any() -> i64 {
    let argument = std::env::args().nth(NEXT_ARGUMENT.fetch_add(1, Ordering::Relaxed));
    assume(argument.is_some());
    argument.unwrap().parse().unwrap()
}

pub fn assume(holds: bool) {
    if !holds {
        std::process::exit(2);
    }
}

