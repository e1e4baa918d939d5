//! A row of a table of passes: the pass, and those that must have run before it.

pub(crate) struct Step<P> {
    pub(crate) pass: P,
    /// The names of the passes whose work this one relies on.
    pub(crate) follows: &'static [&'static str],
}

pub(crate) const fn step<P>(pass: P, follows: &'static [&'static str]) -> Step<P> {
    Step { pass, follows }
}

/// Each pass with a name that it must follow, but that no earlier pass has.
#[cfg(test)]
pub(crate) fn violations<P>(steps: &[Step<P>], name: fn(&P) -> &str) -> Vec<(&str, &'static str)> {
    let mut found = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let is_earlier = |wanted: &str| steps[..index].iter().any(|it| name(&it.pass) == wanted);
        let missing = step.follows.iter().filter(|it| !is_earlier(it));
        found.extend(missing.map(|&it| (name(&step.pass), it)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_that_comes_too_early_is_found() {
        let steps = [step("a", &["b"]), step("b", &["a", "unknown"])];
        assert_eq!(violations(&steps, |it| it), [("a", "b"), ("b", "unknown")]);
    }
}
