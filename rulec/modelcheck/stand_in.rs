// The root of the crate that CBMC checks. It stands in for the `kani` crate and for `std`.

#![no_std]
#![allow(warnings)]

#[macro_use]
extern crate alloc;
extern crate core as std;
extern crate self as kani;

/// Only an answer's `digits` and the record are formatted, and no harness reads those.
macro_rules! format {
    ($($parts:tt)*) => {
        alloc::string::String::new()
    };
}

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

    /// The trace, or a list output. It keeps only its last item, as a heap is what makes CBMC slow.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

    impl<T> FromIterator<T> for Vec<T> {
        fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
            Self(items.into_iter().last())
        }
    }

    impl<T> IntoIterator for Vec<T> {
        type Item = T;
        type IntoIter = core::option::IntoIter<T>;

        fn into_iter(self) -> Self::IntoIter {
            self.0.into_iter()
        }
    }

    impl<T> core::ops::Deref for Vec<T> {
        type Target = [T];

        fn deref(&self) -> &[T] {
            self.0.as_ref().map_or(&[], core::slice::from_ref)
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

