//! The native half of `spirv_mend`. Results cross as the JSON report, which Python gives types.

use pyo3::prelude::*;

pyo3::create_exception!(
    _native,
    Failure,
    pyo3::exceptions::PyException,
    "Holds the kind of an error, its text and its JSON report."
);

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use spirv_mend::{Error, Settings, Style, json, words_from_bytes};

    #[pymodule_export]
    use super::Failure;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Gives the mended module, the summary and the report.
    #[pyfunction]
    fn fix(
        py: Python,
        data: &[u8],
        options: Vec<(String, String)>,
    ) -> PyResult<(Vec<u8>, String, String)> {
        let fix = || {
            let (words, report) =
                spirv_mend::fix(&words_from_bytes(data)?, &settings(&options)?.for_fix()?)?;
            let binary = words.into_iter().flat_map(u32::to_le_bytes).collect();
            Ok((binary, format!("{report:#}"), json::of_fix(Ok(&report))))
        };
        py.detach(fix).map_err(|error| failure(&error, json::of_fix(Err(&error))))
    }

    /// Gives the findings as text, and the report.
    #[pyfunction]
    fn check(
        py: Python,
        data: &[u8],
        options: Vec<(String, String)>,
    ) -> PyResult<(String, String)> {
        let check = || {
            let checked =
                spirv_mend::check(&words_from_bytes(data)?, &settings(&options)?.for_check()?)?;
            Ok((format!("{checked:#}"), json::of_check(Ok(&checked))))
        };
        py.detach(check).map_err(|error| failure(&error, json::of_check(Err(&error))))
    }

    /// Gives the report.
    #[pyfunction]
    fn inspect(py: Python, data: &[u8]) -> PyResult<String> {
        let inspect = || Ok(json::of_inspect(Ok(&spirv_mend::inspect(&words_from_bytes(data)?)?)));
        py.detach(inspect).map_err(|error| failure(&error, json::of_inspect(Err(&error))))
    }

    #[pyfunction]
    fn disassemble(
        py: Python,
        data: &[u8],
        names: bool,
        function: Option<&str>,
    ) -> PyResult<String> {
        let style = if names { Style::default().names() } else { Style::default() };
        let style = function.into_iter().fold(style, Style::function);
        let disassemble = || spirv_mend::disassemble(&words_from_bytes(data)?, &style);
        py.detach(disassemble).map_err(|error| failure(&error, json::of_inspect(Err(&error))))
    }

    fn settings(options: &[(String, String)]) -> Result<Settings, Error> {
        let mut settings = Settings::default();
        options.iter().try_for_each(|(name, value)| settings.set(name, value))?;
        Ok(settings)
    }

    fn failure(error: &Error, report: String) -> PyErr {
        let kind = format!("{:?}", error.kind()).to_lowercase();
        Failure::new_err((kind, format!("{error:#}"), report))
    }
}
