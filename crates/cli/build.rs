fn main() {
    // The viewer's files are embedded, and Cargo would not notice that there are new ones.
    println!("cargo::rerun-if-changed=../../dist");
}
