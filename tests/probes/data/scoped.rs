// Four threads each add 1,000 times to their element of an array of atomics: in one scope if there
// is an argument, and otherwise each in a scope of its own. Then main does the same to all four.
//
// Right result: false sharing on `COUNTERS` among threads 2 to 5, or else none.
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

#[repr(align(64))]
struct Line([AtomicU32; 4]);

const ZERO: AtomicU32 = AtomicU32::new(0);
static COUNTERS: Line = Line([ZERO; 4]);

fn count(counter: &AtomicU32) {
    for _ in 0..1000 {
        counter.fetch_add(1, Ordering::Relaxed);
    }
}

fn main() {
    let together = if std::env::args().len() > 1 { 4 } else { 1 };
    for counters in COUNTERS.0.chunks(together) {
        thread::scope(|scope| {
            for counter in counters {
                scope.spawn(move || count(counter));
            }
        });
    }
    COUNTERS.0.iter().for_each(count);
}
