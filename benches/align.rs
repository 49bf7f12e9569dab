mod shared;
fn main() {}
