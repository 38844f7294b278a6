// Right result: inlined::shapes::inner takes 70 instructions, inside inlined::host.
mod shapes {
    #[inline(always)]
    pub fn inner() {
        unsafe { std::arch::asm!(".rept 70", "nop", ".endr") } // inner work
    }
}

#[inline(never)]
fn host() {
    shapes::inner();
}

fn main() {
    host();
}
