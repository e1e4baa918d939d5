//! The names of functions: their spellings, their mangling, and the overloads of OpenCL C.

pub(crate) mod opencl_c;
pub(crate) mod overload;
pub(crate) mod symbol;
