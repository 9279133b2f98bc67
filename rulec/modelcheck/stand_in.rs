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

    use core::mem::MaybeUninit;

    /// For `String::from`, which makes only an answer's text and the record.
    pub fn unread_text<T>(_: T) -> String {
        String::new()
    }

    /// An array, as a heap is what makes CBMC slow. It panics when it is full, and drops nothing.
    pub struct Vec<T> {
        items: [MaybeUninit<T>; crate::CAPACITY],
        length: usize,
    }

    impl<T> Vec<T> {
        #[inline(always)]
        pub fn new() -> Self {
            Self { items: unsafe { MaybeUninit::uninit().assume_init() }, length: 0 }
        }

        #[inline(always)]
        pub fn push(&mut self, item: T) {
            self.items[self.length].write(item);
            self.length += 1;
        }

        #[inline(always)]
        pub fn into_iter(self) -> impl Iterator<Item = T> {
            (0..self.length).map(move |at| unsafe { self.items[at].assume_init_read() })
        }
    }

    impl<T> FromIterator<T> for Vec<T> {
        #[inline(always)]
        fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
            let mut all = Self::new();
            items.into_iter().for_each(|item| all.push(item));
            all
        }
    }

    impl<T> core::ops::Deref for Vec<T> {
        type Target = [T];

        #[inline(always)]
        fn deref(&self) -> &[T] {
            unsafe { core::slice::from_raw_parts(self.items.as_ptr().cast(), self.length) }
        }
    }

    // What the module derives for an answer that holds a list.

    impl<T: Clone> Clone for Vec<T> {
        fn clone(&self) -> Self {
            self.iter().cloned().collect()
        }
    }

    impl<T: PartialEq> PartialEq for Vec<T> {
        fn eq(&self, other: &Self) -> bool {
            **self == **other
        }
    }

    impl<T: Eq> Eq for Vec<T> {}

    impl<T: core::hash::Hash> core::hash::Hash for Vec<T> {
        fn hash<State: core::hash::Hasher>(&self, state: &mut State) {
            (**self).hash(state)
        }
    }

    impl<T: core::fmt::Debug> core::fmt::Debug for Vec<T> {
        fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
            (**self).fmt(formatter)
        }
    }
}

/// Any use of the heap panics.
struct NoHeap;

unsafe impl core::alloc::GlobalAlloc for NoHeap {
    unsafe fn alloc(&self, _: core::alloc::Layout) -> *mut u8 {
        driver::fail()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: core::alloc::Layout) {}
}

#[global_allocator]
static HEAP: NoHeap = NoHeap;

