// Depends on entropy, the date, the pid, a timer and the thread pool.
const values = Array.from({ length: 1000 }, Math.random).sort();
setTimeout(() => require('fs').stat('/', () => console.log(values[0], Date.now(), process.pid)), 5);
