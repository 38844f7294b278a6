// Rust with an allocator that never calls malloc. `work` makes 3 allocations, of 1,000, 5,000 (a
// resize) and 300 bytes, and leaves the last.
use std::alloc::{GlobalAlloc, Layout};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

#[repr(align(64))]
struct Arena([u8; 1 << 20]);
static mut ARENA: Arena = Arena([0; 1 << 20]);
struct Bump(AtomicUsize);

unsafe impl GlobalAlloc for Bump {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = self.0.fetch_add((layout.size() + 63) / 64 * 64, Ordering::Relaxed);
        std::ptr::addr_of_mut!(ARENA.0).cast::<u8>().add(start)
    }
    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

#[cfg_attr(not(feature = "system"), global_allocator)]
#[allow(dead_code)]
static BUMP: Bump = Bump(AtomicUsize::new(0));

#[no_mangle]
#[inline(never)]
fn work() {
    let mut bytes: Vec<u8> = black_box(Vec::with_capacity(1000));
    bytes.reserve_exact(5000);
    black_box(bytes);
    std::mem::forget(black_box(vec![0u8; 300]));
}

fn main() {
    work();
}
