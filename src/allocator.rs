//! The process's memory allocator. The optimiser makes millions of small lists, for which `malloc` took a fifth of
//! its time, and page faults took a tenth of every compilation.
//!
//! | Block | Comes from | Is reused by |
//! |---|---|---|
//! | small | its thread's chunk, which is a medium block | the thread that frees it |
//! | medium | a region of huge pages, where the kernel grants them | any thread |
//! | large | the system | the system |

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::ptr::{self, null_mut};
use std::sync::{Mutex, PoisonError};

use rustix::mm::{Advice, madvise};

/// Sizes are rounded up to this, which is also the alignment of every small and medium block.
const GRAIN: usize = 16;
const LARGEST_SMALL: usize = 1024;
/// A smaller block of the system's would hardly hold a whole huge page.
const LARGEST_MEDIUM: usize = 2 * HUGE_PAGE;
const CHUNK: usize = 32 << 10;
const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
const REGION: usize = 8 * HUGE_PAGE;
/// Each doubling of a medium size is parted into this many steps.
const STEPS: usize = 4;

struct Heap<const CLASSES: usize> {
    /// For each class of sizes. A free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// What is left of the latest chunk or region.
    rest: Cell<(*mut u8, usize)>,
}

// SAFETY: the blocks that a heap points to belong to it alone, and to no thread.
unsafe impl<const CLASSES: usize> Send for Heap<CLASSES> {}

thread_local! {
    // With no destructor, it can be used at any time, and using it allocates nothing.
    static SMALL: Heap<{ LARGEST_SMALL / GRAIN + 1 }> = const { Heap::new() };
}

static MEDIUM: Mutex<Heap<{ STEPS * (LARGEST_MEDIUM.ilog2() as usize + 1) + 1 }>> = Mutex::new(Heap::new());

impl<const CLASSES: usize> Heap<CLASSES> {
    const fn new() -> Self {
        Self { free: [const { Cell::new(null_mut()) }; CLASSES], rest: Cell::new((null_mut(), 0)) }
    }

    #[inline]
    fn take(&self, class: usize, size: usize, more: fn() -> (*mut u8, usize)) -> *mut u8 {
        let block = self.free[class].get();
        if block.is_null() {
            let (start, left) = Some(self.rest.get()).filter(|&(_, left)| left >= size).unwrap_or_else(more);
            self.rest.set((start.wrapping_add(size), left - size));
            return start;
        }
        // SAFETY: `give` has written an address at the start of every block on a list.
        self.free[class].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    /// The block must have come from `take` for this class, and be out of use.
    #[inline]
    unsafe fn give(&self, class: usize, block: *mut u8) {
        unsafe { block.cast::<*mut u8>().write(self.free[class].replace(block)) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    /// In grains.
    Small(usize),
    /// A class, and its bytes.
    Medium(usize, usize),
    Large,
}

impl Size {
    #[inline]
    fn of(layout: Layout) -> Self {
        match layout.size() {
            _ if layout.align() > GRAIN => Self::Large,
            size @ ..=LARGEST_SMALL => Self::Small(size.div_ceil(GRAIN)),
            size @ ..=LARGEST_MEDIUM => {
                let power = (size - 1).ilog2() as usize;
                let steps = size.div_ceil((1 << power) / STEPS);
                Self::Medium(STEPS * power + steps - STEPS, steps * (1 << power) / STEPS)
            }
            _ => Self::Large,
        }
    }
}

#[inline(never)]
fn take_medium(class: usize, size: usize) -> *mut u8 {
    MEDIUM.lock().unwrap_or_else(PoisonError::into_inner).take(class, size, new_region)
}

#[inline(never)]
unsafe fn give_medium(class: usize, block: *mut u8) {
    unsafe { MEDIUM.lock().unwrap_or_else(PoisonError::into_inner).give(class, block) }
}

#[cold]
fn new_chunk() -> (*mut u8, usize) {
    // SAFETY: a chunk is not empty.
    (unsafe { Allocator.alloc(Layout::new::<[u128; CHUNK / GRAIN]>()) }, CHUNK)
}

#[cold]
fn new_region() -> (*mut u8, usize) {
    let layout = Layout::from_size_align(REGION, HUGE_PAGE).expect("the alignment is a power of two");
    // SAFETY: a region is not empty.
    (granted(unsafe { System.alloc(layout) }, REGION), REGION)
}

/// Takes a block of the system's, and asks for huge pages in it. A limit on memory is the user's to raise, so it is
/// reported as their faults are. This allocates nothing.
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        let _ = std::io::stderr().write_all(b"tc: error: out of memory\n");
        std::process::exit(1);
    }
    if size >= LARGEST_MEDIUM {
        let before = block.addr() % PAGE;
        // SAFETY: this advice changes no contents. If the kernel refuses it, the pages are merely small.
        let _ = unsafe { madvise(block.wrapping_sub(before).cast(), before + size, Advice::LinuxHugepage) };
    }
    block
}

pub struct Allocator;

// SAFETY: a block's layout alone says whose it is. One of ours lies in a region that is never freed, at a multiple of
// `GRAIN`, and is either in use or on exactly one list.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Size::of(layout) {
            Size::Small(grains) => SMALL.with(|heap| heap.take(grains, grains * GRAIN, new_chunk)),
            Size::Medium(class, size) => take_medium(class, size),
            Size::Large => granted(unsafe { System.alloc(layout) }, layout.size()),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if Size::of(layout) == Size::Large {
            return granted(unsafe { System.alloc_zeroed(layout) }, layout.size());
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match Size::of(layout) {
            Size::Small(grains) => SMALL.with(|heap| unsafe { heap.give(grains, block) }),
            Size::Medium(class, _) => unsafe { give_medium(class, block) },
            Size::Large => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (Size::of(layout), Size::of(wanted)) {
            (Size::Large, Size::Large) => return granted(unsafe { System.realloc(block, layout, size) }, size),
            (old, new) if old == new => return block,
            _ => {}
        }
        let moved = unsafe { self.alloc(wanted) };
        unsafe {
            ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
            self.dealloc(block, layout);
        }
        moved
    }
}
