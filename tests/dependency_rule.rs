//! Every crate can be used alone: it depends on the foundation and on no other component.

use std::process::Command;

use serde_json::Value;

#[test]
fn components_depend_only_on_the_foundation() {
    let mut metadata = Command::new(env!("CARGO"));
    metadata.args(["metadata", "--no-deps", "--offline", "--format-version", "1"]);
    let metadata: Value = serde_json::from_slice(&metadata.output().unwrap().stdout).unwrap();
    let name = |item: &Value| item["name"].as_str().unwrap().to_owned();

    for package in metadata["packages"].as_array().unwrap() {
        let allowed: &[&str] = match name(package).as_str() {
            "mynah-examples" => continue,
            "mynah-vocab" => &[],
            "mynah-normalize" => &["mynah-vocab", "mynah-io", "mynah-text"],
            _ => &["mynah-vocab", "mynah-io"],
        };
        for dependency in package["dependencies"].as_array().unwrap().iter().map(name) {
            let is_allowed = !dependency.starts_with("mynah-") || allowed.contains(&&*dependency);
            assert!(is_allowed, "{} depends on {dependency}", name(package));
        }
    }
}
