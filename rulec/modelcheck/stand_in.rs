// The root of the crate that CBMC checks. It stands in for the `kani` crate and for `std`.

#![no_std]
#![allow(warnings)]

#[macro_use]
extern crate alloc;
extern crate core as std;
extern crate self as kani;

mod driver {
    #[link(wasm_import_module = "env")]
    extern "C" {
        pub fn draw() -> i64;
        pub fn discard() -> !;
        pub fn fail() -> !;
    }
}

pub fn any() -> i64 {
    unsafe { driver::draw() }
}

#[inline(always)]
pub fn assume(holds: bool) {
    if !holds {
        unsafe { driver::discard() }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { driver::fail() }
}

pub mod prelude {
    pub use alloc::string::{String, ToString};

    /// The trace. It keeps only its last row, as a heap is what makes CBMC slow.
    pub struct Vec<T>(Option<T>);

    impl<T> Vec<T> {
        pub fn new() -> Self {
            Self(None)
        }

        pub fn push(&mut self, item: T) {
            self.0 = Some(item);
        }

        pub fn last(&self) -> Option<&T> {
            self.0.as_ref()
        }
    }
}

/// A string that is answered and never read is not built. Any other use of the heap panics.
struct NoHeap;

unsafe impl core::alloc::GlobalAlloc for NoHeap {
    unsafe fn alloc(&self, _: core::alloc::Layout) -> *mut u8 {
        driver::fail()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: core::alloc::Layout) {}
}

#[global_allocator]
static HEAP: NoHeap = NoHeap;

