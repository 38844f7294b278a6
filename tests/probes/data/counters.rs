// Four threads each add 1,000 times to their element of an array of atomics.
//
// Right result: false sharing on `COUNTERS`.
use std::sync::atomic::{AtomicU32, Ordering};

const ZERO: AtomicU32 = AtomicU32::new(0);
static COUNTERS: [AtomicU32; 4] = [ZERO; 4];

fn count(counter: &AtomicU32) {
    for _ in 0..1000 {
        counter.fetch_add(1, Ordering::Relaxed);
    }
}

fn main() {
    let threads: Vec<_> = COUNTERS.iter().map(|counter| std::thread::spawn(move || count(counter))).collect();
    for thread in threads {
        thread.join().unwrap();
    }
}
