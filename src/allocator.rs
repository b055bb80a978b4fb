//! The process's memory allocator. The optimiser makes millions of small lists, for which `malloc` took a fifth of
//! its time.
//!
//! Each thread carves small blocks from its own chunk, and keeps a list of freed ones for each size. Their memory is
//! reused but never given back. Other blocks are the system's.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::ptr::{self, null_mut};

/// Sizes are rounded up to this, which is also the alignment of every small block.
const GRAIN: usize = 16;
const LARGEST_SMALL: usize = 1024;
const CHUNK: Layout = Layout::new::<[u128; 2048]>();

struct Heap {
    /// For each number of grains. A free block starts with the address of the next.
    free: [Cell<*mut u8>; LARGEST_SMALL / GRAIN + 1],
    /// What is left of the latest chunk.
    rest: Cell<(*mut u8, usize)>,
}

thread_local! {
    // With no destructor, it can be used at any time, and using it allocates nothing.
    static HEAP: Heap = const { Heap { free: [const { Cell::new(null_mut()) }; _], rest: Cell::new((null_mut(), 0)) } };
}

#[inline]
fn grains(layout: Layout) -> Option<usize> {
    (layout.size() <= LARGEST_SMALL && layout.align() <= GRAIN).then(|| layout.size().div_ceil(GRAIN))
}

impl Heap {
    #[inline]
    fn take(&self, grains: usize) -> *mut u8 {
        let block = self.free[grains].get();
        if block.is_null() {
            return self.carve(grains * GRAIN);
        }
        // SAFETY: `dealloc` has written an address at the start of every block on a list.
        self.free[grains].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    fn carve(&self, size: usize) -> *mut u8 {
        let (start, left) = match self.rest.get() {
            // SAFETY: a chunk is not empty.
            (_, left) if left < size => (granted(unsafe { System.alloc(CHUNK) }), CHUNK.size()),
            rest => rest,
        };
        self.rest.set((start.wrapping_add(size), left - size));
        start
    }
}

/// A limit on memory is the user's to raise, so it is reported as their faults are. This allocates nothing.
#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        let _ = std::io::stderr().write_all(b"tc: error: out of memory\n");
        std::process::exit(1);
    }
    block
}

pub struct Allocator;

// SAFETY: a block's layout alone says whose it is. A small one lies in a chunk that is never freed, is aligned as
// that is, and is either in use or on the list of exactly one thread.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match grains(layout) {
            Some(grains) => HEAP.with(|heap| heap.take(grains)),
            None => granted(unsafe { System.alloc(layout) }),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if grains(layout).is_none() {
            return granted(unsafe { System.alloc_zeroed(layout) });
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match grains(layout) {
            Some(grains) => {
                HEAP.with(|heap| unsafe { block.cast::<*mut u8>().write(heap.free[grains].replace(block)) })
            }
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        if grains(layout).is_none() && grains(wanted).is_none() {
            return granted(unsafe { System.realloc(block, layout, size) });
        }
        let moved = unsafe { self.alloc(wanted) };
        unsafe {
            ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
            self.dealloc(block, layout);
        }
        moved
    }
}
