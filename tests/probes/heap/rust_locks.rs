// Each function takes the number of locks that its name gives. Their work differs, so that the
// compiler cannot merge them.
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Mutex, RwLock};
use std::{thread, time::Duration};

static MUTEX: Mutex<u64> = Mutex::new(0);
static SHARED: RwLock<u64> = RwLock::new(0);
static WORD: AtomicU32 = AtomicU32::new(0);

#[inline(never)]
fn mutex_100() {
    for _ in 0..100 {
        *MUTEX.lock().unwrap() += 1;
        WORD.fetch_add(1, SeqCst);
        WORD.store(0, SeqCst);
    }
}

#[inline(never)]
fn read_and_write_60() {
    for _ in 0..20 {
        *SHARED.write().unwrap() += 1;
        let _both = (SHARED.read().unwrap(), SHARED.read().unwrap());
    }
}

#[inline(never)]
fn lock_free_0() {
    for step in 0..50 {
        WORD.compare_exchange(step, step + 1, SeqCst, SeqCst).unwrap();
    }
}

#[inline(never)]
fn contended_1() {
    *MUTEX.lock().unwrap() += 2;
}

fn main() {
    mutex_100();
    read_and_write_60();
    lock_free_0();
    let held = MUTEX.lock().unwrap();
    let waiter = thread::spawn(contended_1);
    thread::sleep(Duration::from_millis(100));
    drop(held);
    waiter.join().unwrap();
}
