//! mimalloc, since the system's allocator hands each level's buffer back to the kernel and faults it
//! in again. Beside a large chunk of a file there is no room to hold on to what is free, though.

// All is passed on to mimalloc as it comes.
#![expect(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

/// More than a level of the largest grid.
const VAST_BYTES: usize = 128 << 20;

unsafe extern "C" {
    safe fn mi_collect(force: bool);
}

/// Gives free memory back to the kernel before it makes a vast block, and after it frees one.
pub struct Thrifty;

fn give_back_if_vast(bytes: usize) {
    if bytes >= VAST_BYTES {
        mi_collect(true);
    }
}

unsafe impl GlobalAlloc for Thrifty {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        give_back_if_vast(layout.size());
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        give_back_if_vast(layout.size());
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        give_back_if_vast(size);
        unsafe { MiMalloc.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) };
        give_back_if_vast(layout.size());
    }
}
