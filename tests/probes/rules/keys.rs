// Each of 100 keys is hashed once, into a table that never grows. Folded's hash makes one
// allocation a call, and Plain's none.
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::hint::black_box;
use std::sync::{Mutex, OnceLock, RwLock};

#[derive(PartialEq, Eq)]
struct Folded(String);

impl Hash for Folded {
    fn hash<H: Hasher>(&self, state: &mut H) {
        black_box(self.0.to_ascii_lowercase()).hash(state);
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Plain(String);

#[inline(never)]
fn low_once(index: usize) -> u32 {
    static TABLE: OnceLock<Vec<u32>> = OnceLock::new();
    // The index is checked, so this can panic too.
    TABLE.get_or_init(|| vec![1; 100])[index]
}

// Three locks a call.
#[inline(never)]
fn medium_locks() {
    static COUNT: Mutex<u32> = Mutex::new(0);
    static SHARED: RwLock<u32> = RwLock::new(0);
    *COUNT.lock().unwrap() += 1;
    *SHARED.write().unwrap() += 1;
    black_box(*SHARED.read().unwrap());
}

fn main() {
    let mut folded = HashSet::with_capacity(200);
    let mut plain = HashSet::with_capacity(200);
    for i in 0..100 {
        folded.insert(Folded(format!("Key {i}")));
        plain.insert(Plain(format!("Key {i}")));
        black_box(low_once(black_box(i)));
        medium_locks();
    }
    assert_eq!(folded.len() + plain.len(), 200);
}
